"""Summaries of one value for each row: an event, a per-case measure, or an error against a numeric reference."""

import math
from functools import cached_property

import numpy as np

from planlock.stats.statistic import (
    NO_ROWS,
    FloatArray,
    GroupedWeightedSums,
    ResampleCounts,
    RowMean,
    Sample,
    Statistic,
    SumsStatistic,
)
lazy from planlock.stats.resampling import kernels


def build_mean(sample: Sample) -> RowMean:
    """The mean output, which for events is their proportion."""
    return RowMean(sample.output, sample.unit)


def build_bias(sample: Sample) -> RowMean:
    """The mean of model minus reference (Bland and Altman, Lancet 1986;1:307)."""
    return RowMean(sample.output - sample.truth, sample.unit)


def build_mae(sample: Sample) -> RowMean:
    """The mean of |model - reference|."""
    return RowMean(np.abs(sample.output - sample.truth), sample.unit)


def build_rmse(sample: Sample) -> SumsStatistic:
    """The square root of the mean of (model - reference)²."""
    squares = GroupedWeightedSums(sample.unit, (sample.output - sample.truth) ** 2)
    return SumsStatistic(squares, lambda totals: np.sqrt(totals[1, 0] / totals[0, 0]), NO_ROWS)


class Median(Statistic):
    """The middle value, or the mean of the two middle values."""

    def __init__(self, sample: Sample) -> None:
        self.values = sample.output
        self.undefined_reason = "At least half of the values are infinite." if len(self.values) else NO_ROWS
        self.unit = sample.unit
        order = np.argsort(self.values, kind="stable")
        # The last entry stands for the middle of no rows.
        self._ascending = np.append(self.values[order], math.nan)
        self._ascending_unit = self.unit[order]
        self._weight = GroupedWeightedSums(self.unit)

    def __call__(self, weights: ResampleCounts) -> FloatArray:
        middle = kernels.find_middle_rows(weights, self._ascending_unit, self._weight(weights)[0, 0])
        return np.asarray(self._ascending[middle].mean(axis=0))

    @cached_property
    def estimate(self) -> float:
        rows = len(self.values)
        return float(self._ascending[[(rows - 1) // 2, rows // 2]].mean())

    @cached_property
    def row_influence(self) -> FloatArray:
        """sign(x - median) / (2 n f), with the density f from the spacing of the quantiles around the median."""
        rows = len(self.values)
        bandwidth = min(0.5, rows ** (-1 / 3))
        # An infinite value has no spacing, so it takes that of the nearest finite one.
        finite_values = self.values[np.isfinite(self.values)]
        clipped_values = self.values.clip(finite_values.min(), finite_values.max())
        low, high = np.quantile(clipped_values, [0.5 - bandwidth, 0.5 + bandwidth])
        signs = np.sign(self.values - self.estimate)
        return np.asarray((signs - signs.mean()) * (high - low) / (4 * bandwidth * rows))
