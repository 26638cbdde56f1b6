"""Intervals for the readers' average, and for the comparison of two."""

import math
from collections.abc import Callable

import numpy as np

from planlock.catalogue.specs import NON_NEGATIVE, UNBOUNDED, ReaderEffects, Scale, Side
from planlock.stats.comparisons.contrast import build_wald_contrast, compute_gradient
from planlock.stats.comparisons.mover import build_mover_inference, nest_intervals
from planlock.stats.detection.metrics import DetectionStatistic
from planlock.stats.inference import (
    Inference,
    NoIntervalError,
    apply_t_distribution,
    build_wald_inference,
    combine_widest,
)
from planlock.stats.intervals.delta import build_link_inference, is_inside_bounds
from planlock.stats.intervals.effective_size import compute_guarded_size
from planlock.stats.intervals.mean import build_hall_inference, infer_hall
from planlock.stats.intervals.proportion import invert_wilson_test
from planlock.stats.intervals.ranged import cap_limit
from planlock.stats.metrics.curve import Auc
from planlock.stats.metrics.readers import ReaderAverage
from planlock.stats.readers.matched_point import MatchedPoint
from planlock.stats.readers.variance import Jackknife
from planlock.stats.statistic import RowMean, Statistic

_UNIT_RANGE = (0.0, 1.0)


def _has_unit_range(average: ReaderAverage) -> bool:
    part = next(iter(average.by_reader.values()))
    return not isinstance(part, RowMean) or part.values.dtype == np.bool_


def infer_average(readers: ReaderEffects, average: ReaderAverage) -> Inference:
    """The average ± t SE, from this condition's reads alone."""
    variance, df = Jackknife.from_averages(average).estimate_variance(readers)
    return build_wald_inference(
        average.estimate, math.sqrt(variance), df=df, bounds=_UNIT_RANGE if _has_unit_range(average) else UNBOUNDED
    )


def infer_average_hall(readers: ReaderEffects, average: ReaderAverage) -> Inference:
    """The wider, on each side, of the textbook interval and of Hall's over the cases, for skewed values."""
    return combine_widest(infer_average(readers, average), infer_hall(average))


def infer_average_skew(readers: ReaderEffects, average: ReaderAverage) -> Inference:
    """The wider, on each side, of `infer_average` and the interval that refers T + a T² + a² T³ / 3 + a / 2 to t.

    T and the degrees of freedom are those of `infer_average`, and a = skewness / (3 √K) of the K cases' influences.
    Hall (J R Stat Soc B 1992;54:221) derives the transformation for independent values; its use here is planlock's own.
    """
    variance, df = Jackknife.from_averages(average).estimate_variance(readers)
    standard_error, influence = math.sqrt(variance), average.compute_unit_influence()
    t_inference = build_wald_inference(average.estimate, standard_error, df=df)
    if not influence.any():
        return t_inference
    return combine_widest(t_inference, build_hall_inference(average.estimate, standard_error, df, influence))


def _count_reader_cases(average: ReaderAverage) -> list[int]:
    """Each reader's, of the smaller class for an AUC."""
    return [_count_cases(part) for part in average.by_reader.values()]


def _count_cases(statistic: Statistic) -> int:
    if isinstance(statistic, DetectionStatistic):
        return statistic.limiting_unit_count
    if isinstance(statistic, MatchedPoint):
        return int(min(statistic.positives.sum(), statistic.negatives.sum()))
    return min(map(len, statistic.placements)) if isinstance(statistic, Auc) else len(statistic.unit)


def _compute_worst_case_size(average: ReaderAverage) -> int:
    is_auc = isinstance(next(iter(average.by_reader.values())), Auc)
    return min(_count_reader_cases(average)) * (2 if is_auc else 1)


def _build_score_inference(average: ReaderAverage, variance: float, df: float) -> Inference:
    """At `compute_guarded_size` with c = 1/8, for an unobserved difficult case, which changes an AUC half as much."""
    size = compute_guarded_size(average.estimate, variance, _compute_worst_case_size(average), 1 / 8)
    case_df = max(_count_reader_cases(average)) - 1
    return apply_t_distribution(invert_wilson_test(average.estimate, size), min(df, case_df), _UNIT_RANGE)


def infer_average_wilson(readers: ReaderEffects, average: ReaderAverage) -> Inference:
    """Wilson's interval at the size that the same variance implies, which widens toward one half as the truth would."""
    return _build_score_inference(average, *Jackknife.from_averages(average).estimate_variance(readers))


def _build_logit_inference(average: ReaderAverage, variance: float, df: float) -> Inference:
    """The Wald interval on the logit scale or, where it does not exist, the score interval.

    The lower limit is at most that of an average of 1, and the upper limit at least that of an average of 0.
    """
    if not (variance and is_inside_bounds([average.estimate], _UNIT_RANGE)):
        return _build_score_inference(average, variance, df).mark_fallback("obuchowski_rockette_wilson")
    inference = build_link_inference(average.estimate, variance, df, _UNIT_RANGE)
    size, case_df = _compute_worst_case_size(average), max(_count_reader_cases(average)) - 1
    for side in Side:
        inference = cap_limit(inference, side, _UNIT_RANGE, size, case_df)
    return inference


def infer_average_logit(readers: ReaderEffects, average: ReaderAverage) -> Inference:
    """logit(A) ± t SE / (A (1 - A)), with the standard error and degrees of freedom of `infer_average`."""
    return _build_logit_inference(average, *Jackknife.from_averages(average).estimate_variance(readers))


def infer_average_log(readers: ReaderEffects, average: ReaderAverage) -> Inference:
    """log(A) ± t SE / A, with the standard error and degrees of freedom of `infer_average`."""
    variance, df = Jackknife.from_averages(average).estimate_variance(readers)
    if average.estimate <= 0:
        raise NoIntervalError(f"The logarithm needs an average above 0; found {average.estimate:g}.")
    return build_link_inference(average.estimate, variance, df, NON_NEGATIVE)


def infer_comparison_logit(
    readers: ReaderEffects, first: ReaderAverage, second: ReaderAverage, scale: Scale
) -> Inference:
    """MOVER on the sides' logit intervals. Like `infer_comparison`, it needs a variance of the contrast above zero."""
    infer_comparison(readers, first, second, scale)
    return nest_intervals(_combine_sides(readers, first, second, scale, _build_logit_inference))


def infer_comparison_mover(
    readers: ReaderEffects, first: ReaderAverage, second: ReaderAverage, scale: Scale
) -> Inference:
    """The wider, on each side, of the textbook interval and MOVER on the sides' Wilson intervals."""
    return combine_widest(
        infer_comparison(readers, first, second, scale),
        _combine_sides(readers, first, second, scale, _build_score_inference),
    )


def _combine_sides(
    readers: ReaderEffects,
    first: ReaderAverage,
    second: ReaderAverage,
    scale: Scale,
    build_side_inference: Callable[[ReaderAverage, float, float], Inference],
) -> Inference:
    """MOVER, with the difference's degrees of freedom and the correlation that gives the difference its variance."""
    variance, df = Jackknife.from_averages(first, second).estimate_variance(readers)
    first_variance, second_variance = (
        Jackknife.from_averages(side).estimate_variance(readers).variance for side in (first, second)
    )
    correlation = (
        (first_variance + second_variance - variance) / (2 * math.sqrt(first_variance * second_variance))
        if first_variance * second_variance
        else 0.0
    )
    sides = build_side_inference(first, first_variance, df), build_side_inference(second, second_variance, df)
    return build_mover_inference((first.estimate, second.estimate), sides, min(max(correlation, -1.0), 1.0), scale)


def infer_comparison(readers: ReaderEffects, first: ReaderAverage, second: ReaderAverage, scale: Scale) -> Inference:
    """The difference, or the log of the ratio, ± t SE. The sides share their readers, and any of their cases."""
    variance, df = Jackknife.from_averages(first, second).estimate_variance(
        readers, compute_gradient(first.estimate, second.estimate, scale)
    )
    return build_wald_contrast(first.estimate, second.estimate, scale, variance, df=df)
