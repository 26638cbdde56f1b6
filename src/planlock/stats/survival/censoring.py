"""Inverse probability of censoring weights, and the part of a gradient that comes from their estimation."""

import math

import numpy as np

from planlock.stats.statistic import BoolArray, FloatArray, Sample

# The values of `Sample.truth`.
CENSORED, EVENT, COMPETING = 0, 1, 2
TIME_COLUMN = "time"
"""The key of the follow-up times in `Sample.columns`."""


def divide_or_zero(numerator: FloatArray, denominator: FloatArray) -> FloatArray:
    """Return `numerator` / `denominator`, and 0 where `denominator` is not positive."""
    return np.divide(numerator, denominator, out=np.zeros(np.shape(numerator)), where=denominator > 0)


def sum_from_end(values: FloatArray) -> FloatArray:
    """Return, for each index of the first axis, the sum of `values` from that index to the end."""
    return values[::-1].cumsum(axis=0)[::-1]


class TimeGrid:
    """The distinct values of `time`, with each row's `index` among them."""

    def __init__(self, time: FloatArray, is_censored: BoolArray) -> None:
        self.times, self.index = np.unique(time, return_inverse=True)
        self.is_censored = is_censored

    def sum_by_time(self, row_values: FloatArray) -> FloatArray:
        return np.bincount(self.index, row_values, len(self.times)).astype(np.float64, copy=False)


class CensoringDistribution:
    """G, the reverse Kaplan-Meier estimate under `case_weights`. At a tied time, events leave the risk set first."""

    def __init__(self, grid: TimeGrid, case_weights: FloatArray) -> None:
        self._grid = grid
        self._remaining = np.append(sum_from_end(grid.sum_by_time(case_weights))[1:], 0.0)[: len(grid.times)]
        self._at_risk = self._remaining + grid.sum_by_time(case_weights * grid.is_censored)
        self.survival = np.cumprod(1 - divide_or_zero(self._at_risk - self._remaining, self._at_risk))
        """G(t) at each time of the grid."""
        self.row_survival: FloatArray = np.append(1.0, self.survival)[grid.index]
        """G(T-) at each row's own time."""

    def propagate_gradient(self, log_gradient: FloatArray) -> FloatArray:
        """Return dθ/dw for each case weight w through G alone, given dθ/d log G(T-) for each row.

        log G(T-) sums log(remaining) - log(at risk) over the earlier times, and both are sums of case weights.
        """
        grid = self._grid
        later_gradient = np.append(sum_from_end(grid.sum_by_time(log_gradient))[1:], 0.0)
        by_at_risk = divide_or_zero(later_gradient, self._at_risk)
        passed = np.append(0.0, np.cumsum(divide_or_zero(later_gradient, self._remaining) - by_at_risk))
        return np.asarray(passed[grid.index] - grid.is_censored * by_at_risk[grid.index])


class HorizonOutcome:
    """Each row's outcome at `horizon`.

    A case has the event at T <= horizon. A control has T > horizon, or a competing event by then. The other rows are
    censored and have no weight. If more rows are censored exactly at the horizon than are followed beyond it, as
    where follow-up ends there by design, those rows are controls.
    """

    def __init__(self, sample: Sample, horizon: float) -> None:
        time, status = sample.columns[TIME_COLUMN], sample.truth
        self.is_beyond = time > horizon
        self.reaches_horizon = time >= horizon
        censored_at_horizon = (time == horizon) & (status == CENSORED)
        self.ends_at_horizon = bool(censored_at_horizon.sum() > self.is_beyond.sum())
        if self.ends_at_horizon:
            self.is_beyond |= censored_at_horizon
        self.is_case: BoolArray = (status == EVENT) & ~self.is_beyond
        self.is_control: BoolArray = (status == COMPETING) | self.is_beyond
        self.grid = TimeGrid(np.where(self.is_beyond, math.inf, time), ~(self.is_case | self.is_control))


class CensoringWeights:
    """u = w / G(T-) for a case or a control with the case weight w, and 0 for a censored row."""

    def __init__(self, outcome: HorizonOutcome, case_weights: FloatArray) -> None:
        self.distribution = CensoringDistribution(outcome.grid, case_weights)
        self._factors = divide_or_zero(np.where(outcome.grid.is_censored, 0.0, 1.0), self.distribution.row_survival)
        self.values = case_weights * self._factors
        self.total = float(self.values.sum())
        self.is_complete = self.total > (1 - 1e-9) * float(case_weights.sum())
        """Whether the product-limit curve is defined up to the horizon. The u then have the same sum as the w."""

    def propagate_gradient(self, gradient: FloatArray) -> FloatArray:
        """Return dθ/dw for each row, given the partial derivatives dθ/du."""
        return gradient * self._factors + self.distribution.propagate_gradient(-gradient * self.values)
