"""One column of cells. Each interpretation of it is computed once and cached."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from planlock.tables.cells.arrays import (
    BoolArray,
    Cells,
    build_cells,
    compute_lengths,
    contains_character,
    encode_dictionary,
    filter_cells,
    match_first_character,
    match_pattern,
    to_arrow,
    to_numpy,
)
from planlock.tables.cells.labels import MISSING, UNLISTED, compute_label_codes, parse_label_number
from planlock.tables.cells.metadata import ColumnMetadata
from planlock.tables.cells.numbers import ParsedNumbers, mark_typed_cells, parse_numbers
from planlock.tables.cells.ranks import compute_ranks
from planlock.tables.data_file import FileRole

type CodeArray = NDArray[np.int32]

_SPREADSHEET_ERROR_PATTERN = (
    r"^#(N/A|DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|SPILL!|CALC!|#+|NV|WERT!|BEZUG!|ZAHL!|VALEUR!|NOMBRE!|NOM\?)$"
)
_SENTINEL_PATTERN = re.compile(r"-[0-9]+|[6-9]{2,}")
_CARDINALITY_SAMPLE_SIZE = 1000
ROUNDED_IDENTIFIER_ERROR = (
    "is a long identifier that was rounded as a number.",
    "Export the file again, with this column formatted as text.",
)


@dataclass(eq=False)
class Column:
    cells: Cells
    role: FileRole
    get_location: Callable[[int], tuple[str, int]]
    """Maps a row index to its file and line number."""
    metadata: ColumnMetadata = field(default_factory=ColumnMetadata)

    @cached_property
    def ranks(self) -> CodeArray:
        return compute_ranks(self.cells)

    @cached_property
    def numbers(self) -> ParsedNumbers:
        if self.has_high_cardinality:
            numbers = parse_numbers(self.cells)
        else:
            texts, indices = self._dictionary
            numbers = parse_numbers(build_cells(texts)).select_rows(indices)
        typed_mask = self.metadata.typed_mask
        return numbers if typed_mask is None else mark_typed_cells(numbers, self.cells, typed_mask)

    @cached_property
    def has_high_cardinality(self) -> bool:
        """Whether many of the first cells are distinct, as measurements are, even if a subject's rows repeat them."""
        return len(self.cells[:_CARDINALITY_SAMPLE_SIZE].unique()) > _CARDINALITY_SAMPLE_SIZE // 8

    @cached_property
    def _dictionary(self) -> tuple[list[str], NDArray[np.int32]]:
        return encode_dictionary(self.cells)

    @cached_property
    def spreadsheet_error_mask(self) -> BoolArray:
        """The cells that hold an error value such as `#DIV/0!`."""
        if not contains_character(self.cells, "#"):
            return np.zeros(len(self.cells), bool)
        return match_pattern(self.cells, _SPREADSHEET_ERROR_PATTERN, match_first_character(self.cells, "#"))

    @cached_property
    def rounded_identifier_mask(self) -> BoolArray:
        """The cells in the form to which a spreadsheet rounds a long identifier, such as 1.23457E+15."""
        candidate_mask = np.full(len(self.cells), contains_character(self.cells, "+"))
        return match_pattern(self.cells, r"^[1-9]([.,][0-9]+)?[Ee]\+[0-9]{2}$", candidate_mask)

    @cached_property
    def sentinel_mask(self) -> BoolArray:
        """Among otherwise unlabelled values, the cells such as 999 or -1 that have a value label."""
        texts, indices = self._dictionary
        value_labels = self.metadata.value_labels
        if all(text in value_labels for text in texts if text):
            return np.zeros(len(self.cells), bool)
        return np.array([text in value_labels and bool(_SENTINEL_PATTERN.fullmatch(text)) for text in texts])[indices]

    def fill_cache(self, is_identifier: bool) -> None:
        """Compute the cached property that is most likely to be used."""
        if is_identifier:
            _ = self.ranks
        elif self.has_high_cardinality:
            _ = self.numbers
        else:
            _ = self._dictionary

    def encode_exact_labels(self, listed: Sequence[str], missing: Sequence[str]) -> CodeArray:
        """As `encode_labels`, for identifiers: only identical text matches."""
        missing = [*missing, *self.metadata.missing_values]
        codes = np.full(len(self.cells), UNLISTED, np.int32)
        codes[compute_lengths(self.cells) == 0] = MISSING
        if listed or missing:
            known_texts = build_cells([*listed, *missing])
            known_mask = to_numpy(pc.is_in(self.cells, known_texts))
            indices = to_numpy(pc.index_in(filter_cells(self.cells, known_mask), known_texts))
            codes[known_mask] = np.where(indices < len(listed), indices, MISSING)
        return codes

    def encode_labels(self, listed: Sequence[str], missing: Sequence[str]) -> CodeArray:
        """Return each cell's index in `listed`, or `MISSING` for an empty cell or one of `missing`, or `UNLISTED`."""
        missing = [*missing, *self.metadata.missing_values]
        if self.metadata.value_labels or not self.has_high_cardinality:
            texts, indices = self._dictionary
            return to_numpy(to_arrow(self._encode_texts(texts, listed, missing)).take(to_arrow(indices)))
        # Among measurements, only a cell that is no number, or is a listed one, can be a label.
        values = self.numbers.values
        candidate_mask = np.isnan(values)
        labels = [*listed, *missing]
        if candidate_mask.any() and all(
            parse_label_number(label) is not None for label in labels if label[:1].isdigit()
        ):
            # No label is spelt like a date or a time.
            candidate_mask &= ~match_first_character(self.cells, "0123456789") | (compute_lengths(self.cells) == 0)
        if labels:
            candidate_mask |= np.isin(values, [0, 1, *parse_numbers(build_cells(labels)).values])
        codes = np.full(len(self.cells), UNLISTED, np.int32)
        if candidate_mask.any():
            texts, indices = encode_dictionary(filter_cells(self.cells, candidate_mask))
            codes[candidate_mask] = self._encode_texts(texts, listed, missing)[indices]
        return codes

    def _encode_texts(self, texts: Sequence[str], listed: Sequence[str], missing: Sequence[str]) -> CodeArray:
        """Match each of the distinct `texts` by itself or by its value label. Listed takes precedence over missing."""
        codes = np.array(compute_label_codes(texts, listed, missing), np.int32)
        if not self.metadata.value_labels:
            return codes
        value_labels = [self.metadata.value_labels.get(text, text) for text in texts]
        label_codes = np.array(compute_label_codes(value_labels, listed, missing), np.int32)
        return np.where((codes >= 0) | (label_codes == UNLISTED), codes, label_codes)
