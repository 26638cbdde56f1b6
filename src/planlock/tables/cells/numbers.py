"""Numbers as people write them: with a decimal point or comma, grouped digits or a percent sign."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from planlock.tables.cells.arrays import (
    BoolArray,
    Cells,
    FloatArray,
    compute_lengths,
    contains_character,
    encode_dictionary,
    filter_cells,
    get_buffers,
    match_first_character,
    match_pattern,
    to_numpy,
)

# About eight units in the last place of a 32-bit float at 1.
PROBABILITY_TOLERANCE = 1e-6

_PLAIN_PATTERN = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"
# `1,234` and `1.234` are each a little over one in some countries and over a thousand in others.
_AMBIGUOUS_PATTERN = r"^[+−-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
_DATE_TIME_PATTERN = r"[0-9][-:/][0-9]"
# The typographic minus, and the full-width forms of East Asian keyboards.
_TO_ASCII = {ord("−"): ord("-")} | {0xFEE0 + ord(char): ord(char) for char in "0123456789+-.%"}
_GROUPED_PATTERN = re.compile(
    r"[+-]?[1-9][0-9]{0,2}([.,'’ \u00a0\u2009\u202f])[0-9]{3}(\1[0-9]{3})*((?!\1)[.,][0-9]+)?"
)


@dataclass(frozen=True)
class ParsedNumbers:
    values: FloatArray
    """NaN where a cell is no number. An ambiguous mark is taken as decimal, and a percentage as a proportion."""
    decimal_comma_mask: BoolArray
    """Where a comma was taken as the decimal mark."""
    percent_mask: BoolArray
    ambiguous_mask: BoolArray
    decimal_marks: frozenset[str]
    """The marks that some cell shows to be decimal, as `0,5` does."""
    grouping_marks: frozenset[str]
    """The marks that some cell shows to group digits, as `1,234.5` does."""
    has_typed_ambiguous_text: bool = False
    """Whether a cell stored as a number would be ambiguous as text."""

    def select_rows(self, indices: NDArray[np.int32]) -> Self:
        def select_mask(mask: BoolArray) -> BoolArray:
            return mask.take(indices) if mask.any() else np.zeros(len(indices), bool)

        return replace(
            self,
            values=self.values.take(indices),
            decimal_comma_mask=select_mask(self.decimal_comma_mask),
            percent_mask=select_mask(self.percent_mask),
            ambiguous_mask=select_mask(self.ambiguous_mask),
        )


def parse_numbers(cells: Cells) -> ParsedNumbers:
    lengths = compute_lengths(cells)
    nonempty_mask = lengths > 0
    normalized, comma_mask = _replace_commas(cells)
    values = _parse_plain_numbers(normalized, nonempty_mask)
    percent_mask = np.zeros(len(cells), bool)
    grouping_marks: set[str] = set()
    formatted_mask = nonempty_mask & ~np.isfinite(values)
    # Each remaining text is parsed in Python, which is too slow for a column of distinct times.
    formatted_mask &= ~match_pattern(cells, _DATE_TIME_PATTERN, formatted_mask)
    if formatted_mask.any():
        texts, indices = encode_dictionary(filter_cells(cells, formatted_mask))
        numbers, has_commas, are_percentages, marks = zip(*map(_parse_formatted_number, texts), strict=True)
        values = values.copy()
        values[formatted_mask] = np.array(numbers)[indices]
        comma_mask[formatted_mask] = np.array(has_commas)[indices]
        percent_mask[formatted_mask] = np.array(are_percentages)[indices]
        values[np.isinf(values)] = np.nan
        grouping_marks = set(marks) - {""}
    candidate_mask = ((values >= 1) | (values <= -1)) & (lengths > 4) & (lengths < 12)
    ambiguous_mask = match_pattern(cells, _AMBIGUOUS_PATTERN, candidate_mask)
    evidence_masks = {
        ",": comma_mask & ~ambiguous_mask,
        ".": (values > np.floor(values)) & ~(ambiguous_mask | comma_mask | percent_mask),
    }
    decimal_marks = frozenset(mark for mark, mask in evidence_masks.items() if mask.any())
    return ParsedNumbers(values, comma_mask, percent_mask, ambiguous_mask, decimal_marks, frozenset(grouping_marks))


def mark_typed_cells(numbers: ParsedNumbers, cells: Cells, typed_mask: BoolArray) -> ParsedNumbers:
    """Return `numbers`, parsed from `cells`, with those in `typed_mask` neither ambiguous nor evidence of a mark."""
    if not typed_mask.any():
        return numbers
    text_mask = ~typed_mask & ~np.isnan(numbers.values)
    return replace(
        numbers,
        ambiguous_mask=numbers.ambiguous_mask & text_mask,
        decimal_marks=parse_numbers(filter_cells(cells, text_mask)).decimal_marks if text_mask.any() else frozenset(),
        has_typed_ambiguous_text=bool((numbers.ambiguous_mask & typed_mask).any()),
    )


def clip_rounded_probabilities(values: FloatArray) -> FloatArray:
    """Return `values` with those at most `PROBABILITY_TOLERANCE` outside [0, 1] moved to the nearer bound."""
    rounded_mask = (values >= -PROBABILITY_TOLERANCE) & (values <= 1 + PROBABILITY_TOLERANCE)
    return np.where(rounded_mask, np.clip(values, 0, 1), values)


def _replace_commas(cells: Cells) -> tuple[Cells, BoolArray]:
    """Return `cells` with a point for each comma, and the mask of those that had one."""
    if not contains_character(cells, ","):
        return cells, np.zeros(len(cells), bool)
    bounds, data = get_buffers(cells)
    commas = (data == ord(",")).view(np.uint8)
    swapped = data + commas * np.uint8(ord(".") - ord(","))
    normalized = pa.LargeStringArray.from_buffers(len(cells), pa.py_buffer(bounds), pa.py_buffer(swapped))
    return normalized, to_numpy(pc.not_equal(cells, normalized)).copy()


def _parse_plain_numbers(cells: Cells, nonempty_mask: BoolArray) -> FloatArray:
    """Return NaN for all but plain numbers. One invalid cell fails a cast, so slower filters are tried in turn."""

    def cast_cells(plain_mask: BoolArray) -> FloatArray:
        candidates = filter_cells(cells, plain_mask)
        # A cast that fails for most cells is slow to do so, so a prefix is tried first.
        candidates[:1000].cast(pa.float64())
        numbers = to_numpy(candidates.cast(pa.float64()))
        if len(numbers) == len(cells):
            return numbers
        values = np.full(len(cells), np.nan)
        values[plain_mask] = numbers
        return values

    with suppress(pa.ArrowInvalid):
        return cast_cells(nonempty_mask)
    with suppress(pa.ArrowInvalid):
        return cast_cells(nonempty_mask & match_first_character(cells, "0123456789+-."))
    return cast_cells(match_pattern(cells, _PLAIN_PATTERN))


def _parse_formatted_number(text: str) -> tuple[float, bool, bool, str]:
    """Return the value, whether it has a decimal comma, whether it is a percentage, and its thousands mark."""
    text = text.translate(_TO_ASCII)
    normalized = text.replace(",", ".")
    if re.fullmatch(_PLAIN_PATTERN, normalized):
        return float(normalized), "," in text, False, ""
    if grouped := _GROUPED_PATTERN.fullmatch(text):
        digits = text.replace(grouped[1], "")
        return float(digits.replace(",", ".")), "," in digits, False, grouped[1]
    if percentage := re.fullmatch(r"([+-]?[0-9]+(?:[.,][0-9]+)?)\s*%", text):
        # Moving the point, unlike dividing by 100, gives the same float as 0.07.
        return float(f"{percentage[1].replace(',', '.')}e-2"), "," in text, True, ""
    return np.nan, False, False, ""
