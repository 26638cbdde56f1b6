"""Text that denotes a range of numbers, such as `>89`, `90+`, `under 40` or `18-39`."""

import math
import re
from typing import NamedTuple

import numpy as np

from planlock.protocol.scalars import normalize_label
from planlock.tables.cells.arrays import BoolArray, FloatArray

# `1,000` is excluded: its comma could be a decimal mark or a thousands mark.
_NUMBER = r"(?![1-9][0-9]{0,2},[0-9]{3}(?![0-9]))([+-]?[0-9]+(?:[.,][0-9]+)?)"
_LESS = re.compile(rf"(?:<|under|below|less than) ?{_NUMBER}")
_LESS_OR_EQUAL = re.compile(rf"(?:<=|=<|≤|at most|up to) ?{_NUMBER}|{_NUMBER} (?:or|and) (?:less|under|below|younger)")
_GREATER = re.compile(rf"(?:>|over|above|more than|greater than) ?{_NUMBER}")
_GREATER_OR_EQUAL = re.compile(
    rf"(?:>=|=>|≥|at least) ?{_NUMBER}|{_NUMBER}(?: ?\+| (?:or|and) (?:more|over|above|older))"
)
_BETWEEN = re.compile(rf"{_NUMBER} ?(?:-|to|\.\.) ?{_NUMBER}")


class NumberRange(NamedTuple):
    """A closed interval. A strict bound is stored as the adjacent float."""

    lower: float
    upper: float

    def contains_values(self, values: FloatArray) -> BoolArray:
        return np.asarray((values >= self.lower) & (values <= self.upper))

    @property
    def is_one_sided(self) -> bool:
        return math.isinf(self.lower) or math.isinf(self.upper)


def parse_number_range(text: str) -> NumberRange | None:
    """Return the range that `text` denotes, or None if it denotes none."""
    text = normalize_label(text)
    if bounds := _match_bounds(_LESS, text):
        return NumberRange(-math.inf, math.nextafter(bounds[0], -math.inf))
    if bounds := _match_bounds(_LESS_OR_EQUAL, text):
        return NumberRange(-math.inf, bounds[0])
    if bounds := _match_bounds(_GREATER, text):
        return NumberRange(math.nextafter(bounds[0], math.inf), math.inf)
    if bounds := _match_bounds(_GREATER_OR_EQUAL, text):
        return NumberRange(bounds[0], math.inf)
    if bounds := _match_bounds(_BETWEEN, text):
        return NumberRange(*bounds)
    return None


def _match_bounds(pattern: re.Pattern[str], text: str) -> list[float]:
    match = pattern.fullmatch(text)
    return [float(group.replace(",", ".")) for group in match.groups() if group] if match else []
