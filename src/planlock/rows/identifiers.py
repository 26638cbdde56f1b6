"""Identifiers that would merge different subjects or split one subject."""

from collections.abc import Collection, Iterator

import numpy as np
import pyarrow.compute as pc

from planlock.rows.errors import RowErrors
from planlock.rows.reading_changes import RowReadingChange
from planlock.stats.statistic import BoolArray, IndexArray
from planlock.tables.cells.arrays import (
    Cells,
    build_cells,
    compute_lengths,
    contains_character,
    filter_cells,
    get_buffers,
    to_numpy,
)
from planlock.tables.cells.ranks import compute_ranks
from planlock.tables.table import Table

# How R, pandas, SQL, SAS, Stata and people write a missing value, in lower case. -1 is pandas' code for one.
PLACEHOLDERS = frozenset(
    {"na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "(null)", "\\n", "none", "nil", "missing", "unknown", "unk"}
    | {"undefined", "(blank)", ".", "-", "--", "---", "–", "—", "?", "??", "???", "-1", "-99", "-999", "-9999"}
    | {"not recorded", "not available", "not known", "no data", "tbd", "anonymous", "anonymized", "anonymised"}
)
_MAX_PLACEHOLDER_BYTES = max(len(placeholder.encode()) for placeholder in PLACEHOLDERS)


def read_identifier_codes(table: Table, column: str, placeholders: Collection[str] = PLACEHOLDERS) -> IndexArray:
    """Return a code from 0 for each distinct identifier in `column`, in the order of their exact text."""
    codes = table.parse_identifiers(column)
    for row_mask, message, hint in iter_identifier_errors(table.get_cells(column), codes, placeholders):
        if row_mask.any():
            table.record_reading_change(RowReadingChange.IDENTIFIER)
            table.add_cell_errors(row_mask, column, message, hint)
    return codes


def iter_identifier_errors(
    cells: Cells, codes: IndexArray, placeholders: Collection[str] = PLACEHOLDERS
) -> Iterator[RowErrors]:
    """Yield the `placeholders`, and the identifiers that equal another but for letter case or a zero fraction.

    `codes` numbers the distinct `cells` from 0. Leading zeros are significant: `007` and `7` are two identifiers.
    """
    message = "stands for a missing value, and is no identifier."
    yield RowErrors(_find_placeholders(cells, placeholders), message, "Fill in the identifier.")

    hint = "Write each identifier in one way or, if they are different, give one a prefix."
    if not _is_upper_case_ascii(cells) and not cells.equals(lower_cells := _convert_to_lower_case(cells)):
        message = "differs from another identifier only in letter case or in the encoding of an accent."
        yield RowErrors(_find_collisions(codes, lower_cells), message, hint)
    if contains_character(cells, ".") or contains_character(cells, ","):
        integer_cells = pc.replace_substring_regex(cells, r"^([0-9]+)[.,]0+$", r"\1")
        if not cells.equals(integer_cells):
            message = "differs from another identifier only by a zero fraction, as `7.0` does from `7`."
            yield RowErrors(_find_collisions(codes, integer_cells), message, hint)


def _is_upper_case_ascii(cells: Cells) -> bool:
    """Return whether no byte of `cells` is a lower-case letter or lies outside ASCII."""
    return bool(get_buffers(cells)[1].max(initial=0) < ord("a"))


def _convert_to_lower_case(cells: Cells) -> Cells:
    is_ascii = get_buffers(cells)[1].max(initial=0) < 128
    return pc.ascii_lower(cells) if is_ascii else pc.utf8_lower(pc.utf8_normalize(cells, "NFC"))


def _find_placeholders(cells: Cells, placeholders: Collection[str]) -> BoolArray:
    # The first byte rules out most identifiers, which spares them the conversion and the look-up.
    is_first_byte = np.arange(256) >= 128
    is_first_byte[[text.encode()[0] for word in placeholders for text in (word, word.upper())]] = True
    offsets, data = get_buffers(cells)
    lengths = compute_lengths(cells)
    row_mask = (lengths > 0) & (lengths <= _MAX_PLACEHOLDER_BYTES)
    if row_mask.any():
        row_mask &= is_first_byte[data.take(offsets[:-1], mode="clip")]
    if row_mask.any():
        candidates = _convert_to_lower_case(filter_cells(cells, row_mask))
        row_mask[row_mask] = to_numpy(pc.is_in(candidates, build_cells(list(placeholders))))
    return row_mask


def _find_collisions(codes: IndexArray, normalized_cells: Cells) -> BoolArray:
    """Return the mask of rows whose normalized text is shared by two or more distinct `codes`."""
    normalized_codes = compute_ranks(normalized_cells)
    normalized_by_code = np.zeros(codes.max() + 1, np.intp)
    normalized_by_code[codes] = normalized_codes
    return np.asarray(np.bincount(normalized_by_code)[normalized_codes] > 1)
