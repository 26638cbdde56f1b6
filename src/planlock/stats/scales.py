"""One estimate, or the difference or ratio of two: its value, its range and its influence."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from planlock.catalogue.specs import NON_NEGATIVE, UNBOUNDED, Scale
from planlock.stats.statistic import FloatArray, Statistic, zero_cancellation_error


def compute_contrast(sides: Sequence[ArrayLike], scale: Scale) -> FloatArray:
    """Return the only side, or the first minus, or over, the second. A ratio with a negative denominator is NaN."""
    first, *others = (np.asarray(side, np.float64) for side in sides)
    if not others:
        return first
    with np.errstate(divide="ignore", invalid="ignore"):
        if scale == "difference":
            return first - others[0]
        if scale == "odds_ratio":
            return first * (1 - others[0]) / (others[0] * (1 - first))
        return np.where(others[0] >= 0, first / np.abs(others[0]), math.nan)


def compute_log_gradient(first: float, second: float, scale: Scale) -> tuple[float, float]:
    """Return the absolute derivative by each value of their difference, or of the log of their ratio or odds ratio."""
    if scale == "difference":
        return 1.0, 1.0
    if scale == "odds_ratio":
        return 1 / (first * (1 - first)), 1 / (second * (1 - second))
    return 1 / first, 1 / second


def compute_contrast_gradient(statistics: Sequence[Statistic], scale: Scale) -> tuple[float, ...]:
    """Return the derivative by each estimate of the only one, or of the difference or ratio of two."""
    if scale != "ratio":
        return (1.0, -1.0)[: len(statistics)]
    numerator, denominator = (statistic.estimate for statistic in statistics)
    return 1 / denominator, -numerator / denominator**2


def compute_contrast_bounds(bounds: tuple[float, float], scale: Scale) -> tuple[float, float]:
    """Return the range of the contrast on `scale` of two values within `bounds`."""
    low, high = bounds
    if scale == "difference":
        return low - high, high - low
    return NON_NEGATIVE if low >= 0 else UNBOUNDED


def compute_contrast_influence(statistics: Sequence[Statistic], scale: Scale, unit_count: int = 0) -> FloatArray:
    """Return each unit's influence on the contrast, padded to `unit_count`. The sides may share any units."""
    unit_count = max(unit_count, *(int(statistic.unit.max(initial=0)) + 1 for statistic in statistics))
    first, *others = (statistic.compute_unit_influence(unit_count) for statistic in statistics)
    if not others:
        return first
    if scale == "difference":
        return zero_cancellation_error(first - others[0], np.abs(first))
    numerator, denominator = (statistic.estimate for statistic in statistics)
    if scale == "odds_ratio":
        first, others = first / (1 - numerator) ** 2, [others[0] / (1 - denominator) ** 2]
        numerator, denominator = numerator / (1 - numerator), denominator / (1 - denominator)
    return zero_cancellation_error(first - others[0] * (numerator / denominator), np.abs(first)) / denominator
