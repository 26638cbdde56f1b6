"""Tests of a linear trend in a binary outcome. `Sample.output` is the score of each row's ordered category."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from planlock.stats.design_variance import compute_design_variance
from planlock.stats.inference import NoIntervalError
from planlock.stats.intervals.variance import Sandwich
from planlock.stats.metrics.bands import build_trend_slope
from planlock.stats.metrics.weighted import WeightedSumsStatistic
from planlock.stats.statistic import ONE_CLASS, Sample


class TrendResult(NamedTuple):
    statistic: float
    p_value: float
    """Two-sided."""


def compute_cochran_armitage_test(sample: Sample) -> TrendResult:
    """z = r √n, for the correlation r of score and outcome (Armitage, Biometrics 1955;11:375)."""
    _validate_variation(sample)
    score, outcome = sample.output - sample.output.mean(), sample.truth - sample.truth.mean()
    z = float((score * outcome).sum() / np.sqrt((score**2).sum() * (outcome**2).mean()))
    return TrendResult(z, 2 * float(special.ndtr(-abs(z))))


def compute_slope_test(sample: Sample) -> TrendResult:
    """The t test of the least-squares slope, with the design-based variance or else the cluster sandwich."""
    _validate_variation(sample)
    slope = build_trend_slope(sample)
    if sample.design:
        slope = WeightedSumsStatistic(slope, sample.design.weight[sample.unit])
        slope.design = sample.design
        standard_error, df = compute_design_variance([slope])
    else:
        sandwich = Sandwich.from_statistic(slope)
        standard_error, df = math.sqrt(sandwich.variance), sandwich.df
    # A perfect fit leaves only the error of the numerical derivative.
    if standard_error <= 1e-7:
        raise NoIntervalError("The standard error of the slope is zero.")
    t = slope.estimate / standard_error
    return TrendResult(t, 2 * float(special.stdtr(df, -abs(t))))


def _validate_variation(sample: Sample) -> None:
    if len(np.unique(sample.output)) < 2:
        raise NoIntervalError("Fewer than two bands have rows.")
    if sample.truth.all() or not sample.truth.any():
        raise NoIntervalError(ONE_CLASS)
