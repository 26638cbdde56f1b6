"""Resolving cells such as `1,234`, whose mark can be a decimal mark or a thousands mark."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from planlock.tables.cells.arrays import BoolArray, FloatArray
from planlock.tables.cells.numbers import ParsedNumbers

DECIMAL_MARKS = {"point": ".", "comma": ","}


@dataclass(frozen=True)
class ResolvedNumbers:
    values: FloatArray
    unresolved_mask: BoolArray
    has_decimal_comma: bool


def resolve_decimal_marks(
    numbers: ParsedNumbers, declared_mark: str | None, file_columns: Iterable[ParsedNumbers], separator: str | None
) -> ResolvedNumbers:
    """Resolve the ambiguous cells of `numbers` by `declared_mark`, or else by the evidence of other cells.

    `file_columns` yields every column of the same file, and is consumed only if `numbers` holds no evidence.
    `separator` is the file's field separator.
    """
    values, comma_mask = numbers.values, numbers.decimal_comma_mask
    unresolved_mask = numbers.ambiguous_mask
    if not unresolved_mask.any():
        return ResolvedNumbers(values, unresolved_mask, bool(comma_mask.any()))
    observed_marks = set(numbers.decimal_marks)
    if not (declared_mark or observed_marks):
        observed_marks = {mark for column in file_columns for mark in column.decimal_marks}
    for mark, cell_mask in ((",", unresolved_mask & comma_mask), (".", unresolved_mask & ~comma_mask)):
        is_decimal = _is_decimal_mark(mark, numbers, declared_mark, observed_marks, separator)
        if is_decimal is None:
            continue
        unresolved_mask = unresolved_mask & ~cell_mask
        if not is_decimal:
            values = np.where(cell_mask, np.rint(values * 1000), values)
            comma_mask = comma_mask & ~cell_mask
    return ResolvedNumbers(values, unresolved_mask, bool(comma_mask.any()))


def _is_decimal_mark(
    mark: str, numbers: ParsedNumbers, declared_mark: str | None, observed_marks: set[str], separator: str | None
) -> bool | None:
    """Return True for a decimal mark, False for a thousands mark, and None if the evidence is absent or conflicts."""
    if declared_mark:
        is_contradicted = declared_mark in numbers.grouping_marks or numbers.decimal_marks - {declared_mark}
        return None if is_contradicted else mark == declared_mark
    if mark in numbers.grouping_marks:
        return None if mark in numbers.decimal_marks else False
    if observed_marks:
        return True if observed_marks == {mark} else None
    # Locales that separate fields with semicolons group thousands with a point.
    return True if mark == "." and separator != ";" else None
