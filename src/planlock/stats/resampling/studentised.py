"""The studentised bootstrap (bootstrap-t) interval for a mean."""

from dataclasses import replace

import numpy as np

from planlock.stats.inference import Inference, NoIntervalError
from planlock.stats.intervals.variance import validate_cluster_sizes
from planlock.stats.resampling.bootstrap import infer_percentile
from planlock.stats.resampling.replicates import Replicates
from planlock.stats.statistic import (
    NO_ROWS,
    FloatArray,
    GroupedWeightedSums,
    Statistic,
    SumsStatistic,
    zero_cancellation_error,
)


def _compute_standard_error(totals: FloatArray) -> FloatArray:
    """Return sqrt(Σ (T - m n)²) / Σ n with m = Σ T / Σ n, from the sums over units of 1, T, n, T², T n and n²."""
    _, total, size, total_squares, products, size_squares = totals[:, 0]
    mean = total / size
    squares = zero_cancellation_error(total_squares - 2 * mean * products + mean**2 * size_squares, total_squares)
    return np.asarray(np.sqrt(squares.clip(0)) / size)


def build_standard_error(mean: Statistic) -> SumsStatistic:
    """Return the sandwich standard error of `mean` as a statistic, so that it can be resampled with it."""
    row_counts = np.bincount(mean.unit)
    units = np.flatnonzero(row_counts)
    sizes = row_counts[units].astype(np.float64)
    totals = mean.compute_unit_influence()[units] * len(mean.unit)
    sums = GroupedWeightedSums(units, totals, sizes, totals**2, totals * sizes, sizes**2)
    return SumsStatistic(sums, _compute_standard_error, NO_ROWS)


def infer_studentised(replicates: Replicates) -> Inference:
    """The percentile interval of m - SE (m* - m) / SE*, for the mean m and its standard error in each resample (*).

    Davison and Hinkley, Bootstrap Methods and their Application, 1997, section 5.2.
    """
    (mean,) = replicates.statistics
    if replicates.standard_errors is None:
        raise NoIntervalError("This method needs the standard error of each resample, and none was computed.")
    validate_cluster_sizes(mean.unit)
    standard_error = float(np.linalg.norm(mean.compute_unit_influence()))
    if not standard_error:
        raise NoIntervalError("The standard error is zero, so this method gives no interval.")
    deviations = zero_cancellation_error(replicates.values - mean.estimate, standard_error)
    # A resample of equal values has a standard error of zero, and so an infinite pivot unless it equals the estimate.
    with np.errstate(divide="ignore", invalid="ignore"):
        pivots = np.where(deviations == 0, 0.0, deviations / replicates.standard_errors)
    values = np.where(np.isnan(replicates.values), np.nan, mean.estimate - standard_error * pivots)
    return infer_percentile(replace(replicates, sides=(values.clip(*replicates.bounds),)))
