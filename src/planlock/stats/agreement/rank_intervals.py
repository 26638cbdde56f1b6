"""Intervals for the Passing-Bablok slope and intercept."""

import math
from functools import lru_cache

import numpy as np
from scipy import special

from planlock.catalogue.specs import Side
from planlock.stats.agreement.passing_bablok import REFERENCE_ALPHA, PassingBablokIntercept, PassingBablokSlope
from planlock.stats.agreement.robust_intervals import compute_leverage_df
from planlock.stats.agreement.rounding import split_rounded_pairs
from planlock.stats.inference import (
    Inference,
    NoIntervalError,
    build_wald_inference,
    combine_sides,
    combine_widest,
    invert_limits,
)
from planlock.stats.intervals.variance import Sandwich

# The slope and the intercept of a sample share one split sample, and so its pairwise slopes.
_split_sample = lru_cache(maxsize=2)(split_rounded_pairs)


def _correct_for_rounding[T: (PassingBablokSlope, PassingBablokIntercept)](statistic: T) -> T:
    """Return the coefficient of `split_rounded_pairs`, or `statistic` itself if its values need no correction."""
    split_sample = _split_sample(statistic.sample)
    corrected = statistic if split_sample is None else type(statistic)(split_sample, 2)
    if not math.isfinite(corrected.estimate):
        raise NoIntervalError("The coefficient is undefined after the correction for rounding.")
    return corrected


def _include_estimate(inference: Inference, estimate: float) -> Inference:
    """Return `inference` with each limit extended to `estimate` if necessary."""
    point = Inference(lambda alpha, side: estimate, lambda null, side: 0.0 if side * (estimate - null) > 0 else 0.5)
    return combine_widest(inference, point)


def _build_rank_inference(slope: PassingBablokSlope) -> Inference:
    def compute_p_value(null: float, side: Side) -> float:
        below_count, cumulative_count = slope.slopes.count_slopes(null)
        contrary_count = cumulative_count if side is Side.ABOVE else slope.slopes.count - below_count
        return float(special.ndtr((2 * contrary_count + 1 - slope.slopes.count) / slope.score_sd))

    return Inference(lambda alpha, side: slope.slopes.select_slope(slope.get_limit_rank(alpha, side)), compute_p_value)


def infer_slope_ranks(slope: PassingBablokSlope) -> Inference:
    """The slopes of ranks M and N - M + 1 among N, where M = round((N - z sqrt(n (n - 1) (2n + 5) / 18)) / 2)."""
    lower, upper = slope.reference_limits
    if lower == upper:
        raise NoIntervalError("So many pairwise slopes are tied that the interval would have no width.")
    return _build_rank_inference(slope)


def infer_corrected_ranks(slope: PassingBablokSlope) -> Inference:
    """The union of the rank interval and that of `split_rounded_pairs`, whose score has 4 times the SD."""
    return combine_widest(_build_rank_inference(slope), infer_slope_ranks(_correct_for_rounding(slope)))


def infer_intercept_ranks(intercept: PassingBablokIntercept) -> Inference:
    """The intercepts at the two rank limits of the slope. They omit the sampling error of the median residual."""
    reference = intercept.sample.truth
    if reference.min() < 0 < reference.max():
        raise NoIntervalError("This interval needs reference values of one sign, and they have both.")
    slope_inference, reference_sign = infer_slope_ranks(intercept.slope), 1 if reference.max() > 0 else -1

    def compute_limit(alpha: float, side: Side) -> float:
        slope = slope_inference.limit(alpha, Side(-side * reference_sign))
        return intercept.compute_intercept(slope) if math.isfinite(slope) else -side * math.inf

    return invert_limits(compute_limit)


def infer_intercept_mover(intercept: PassingBablokIntercept) -> Inference:
    """MOVER at 95%: the distance to a limit is sqrt(d1² + d2² + 2 r d1 d2). Other levels scale it by t(n - 2).

    d1 is the distance to the rank limit, d2 is t times the standard error of the median residual, and r is the
    correlation of the two parts of the influence. All are computed after `split_rounded_pairs`, and the interval is
    extended to the uncorrected estimate if necessary.
    """
    corrected, df = _correct_for_rounding(intercept), len(intercept.unit) - 2
    median_part, slope_part = (np.bincount(corrected.unit, part) for part in corrected.influence_parts)
    median_norm, slope_norm = math.sqrt(median_part @ median_part), math.sqrt(slope_part @ slope_part)
    if not median_norm:
        raise NoIntervalError("The slope has no finite rank interval, or the residuals do not vary.")
    correlation = float(median_part @ slope_part) / (median_norm * slope_norm) if slope_norm else 0.0
    median_error = median_norm * math.sqrt((df + 2) / (df + 1))
    shifts = [corrected.compute_intercept(slope) - corrected.estimate for slope in corrected.slope.reference_limits]

    def build_side_inference(side: Side) -> Inference:
        rank_error = max(0.0, *(-side * shift for shift in shifts)) / -float(special.stdtrit(df, REFERENCE_ALPHA))
        variance = rank_error**2 + median_error**2 + 2 * correlation * rank_error * median_error
        return build_wald_inference(corrected.estimate, math.sqrt(max(variance, 0.0)), df=df)

    inference = combine_sides({side: build_side_inference(side) for side in Side})
    return _include_estimate(inference, intercept.estimate)


def infer_sandwich[T: (PassingBablokSlope, PassingBablokIntercept)](statistic: T) -> Inference:
    """The coefficient ± t times its sandwich standard error over subjects, with `compute_leverage_df` of x + y.

    It is computed after `split_rounded_pairs`, and extended to the uncorrected estimate if necessary.
    """
    corrected = _correct_for_rounding(statistic)
    df = compute_leverage_df(statistic.unit, statistic.sample.truth + statistic.sample.output)
    inference = build_wald_inference(corrected.estimate, math.sqrt(Sandwich.from_statistic(corrected).variance), df=df)
    return _include_estimate(inference, statistic.estimate)
