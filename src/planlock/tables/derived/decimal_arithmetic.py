"""Arithmetic on decimal numbers that are stored as floats, so that 1.1 - 1.0 is the float that `0.1` parses to.

Each result is rounded to 14 or 15 significant digits. The rounding error of one binary operation is less than half a
unit of that digit, so the result is exact whenever the decimal result has no more digits.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from planlock.tables.cells.arrays import FloatArray

_SIGNIFICANT_DIGIT_COUNT = 15
# The powers of ten that a float holds exactly.
_MAX_EXACT_POWER = 22


def _build_scale_table() -> FloatArray:
    """Return, by biased binary exponent, the power of ten that keeps 15 digits, or NaN if it is not exact."""
    upper_exponents = np.arange(2048) - 1022
    powers = _SIGNIFICANT_DIGIT_COUNT - np.ceil(upper_exponents * np.log10(2)).astype(int)
    return np.array([float(10**power) if 0 <= power <= _MAX_EXACT_POWER else np.nan for power in powers.tolist()])


_SCALE_BY_EXPONENT = _build_scale_table()


def _round_to_magnitude(values: FloatArray, magnitudes: FloatArray) -> FloatArray:
    """Round `values` at the 15th digit of the non-negative `magnitudes`. Outside 1e-8 to 1e15, they are unchanged."""
    scales = _SCALE_BY_EXPONENT.take(magnitudes.view(np.int64) >> 52, mode="clip")
    rounded: FloatArray = values * scales
    np.rint(rounded, out=rounded)
    rounded /= scales
    np.copyto(rounded, values, where=np.isnan(scales))
    # Turns a negative zero into 0.
    rounded += 0.0
    return rounded


def round_decimals(values: FloatArray) -> FloatArray:
    return _round_to_magnitude(values, np.abs(values))


def add_decimals(first: FloatArray, second: FloatArray) -> FloatArray:
    return _round_to_magnitude(first + second, np.abs(first) + np.abs(second))


def sum_decimals(terms: Sequence[FloatArray]) -> FloatArray:
    return reduce(add_decimals, terms)


def divide_decimals(numerator: FloatArray, denominator: FloatArray | float) -> FloatArray:
    return round_decimals(numerator / denominator)
