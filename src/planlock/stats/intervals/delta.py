"""Delta-method intervals: Wald intervals on a sandwich variance, on a scale without bounds."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from planlock.catalogue.specs import NON_NEGATIVE
from planlock.stats.inference import LOG, LOGIT, Inference, build_wald_inference, transform_inference
from planlock.stats.intervals.effective_size import count_subjects
from planlock.stats.intervals.max_influence import split_units_by_class
from planlock.stats.intervals.ranged import build_rescaling_link
from planlock.stats.intervals.variance import Sandwich
from planlock.stats.metrics.classes import ClassAverage
from planlock.stats.statistic import Statistic

MIN_SUBJECT_COUNT = 20
"""With fewer subjects in a class, a sample too often lacks the failures that determine an empirical variance."""
_ROUNDING = 1e-12


def count_smallest_class_subjects(statistic: Statistic) -> int:
    """Return the subjects of the smallest reference class that `statistic` depends on, or all if it has no classes."""
    if isinstance(statistic, ClassAverage):
        truth = statistic.sample.truth
        return min(count_subjects(statistic.unit[truth == code]) for code in np.unique(truth))
    return min(map(count_subjects, split_units_by_class(statistic)))


def is_inside_bounds(estimates: Iterable[float], bounds: tuple[float, float]) -> bool:
    """Return whether every estimate is farther from both `bounds` than rounding error."""
    return all(bounds[0] + _ROUNDING < estimate < bounds[1] - _ROUNDING for estimate in estimates)


def build_link_inference(estimate: float, variance: float, df: float, bounds: tuple[float, float]) -> Inference:
    """Return the t interval on the log scale if `bounds` is `NON_NEGATIVE`, otherwise on the logit scale within them.

    For bounds of -1 and 1 that is Fisher's z transformation. `variance` is on the scale of `estimate`.
    """
    if bounds == NON_NEGATIVE:
        return build_wald_inference(estimate, math.sqrt(variance) / estimate, df=df, link=LOG)
    rescaling = build_rescaling_link(bounds)
    position = rescaling.forward(estimate)
    standard_error = math.sqrt(variance) / ((bounds[1] - bounds[0]) * position * (1 - position))
    return transform_inference(build_wald_inference(position, standard_error, df=df, link=LOGIT), rescaling)


def infer_delta_method[T: Statistic](
    bounds: tuple[float, float],
    infer_fallback: Callable[[T], Inference],
    statistic: T,
    fallback_name: str = "guarded_wilson",
) -> Inference:
    """`build_link_inference` on the sandwich variance over K subjects, with K - 1 degrees of freedom.

    `infer_fallback` applies on a bound, without variance, or with fewer than `MIN_SUBJECT_COUNT` subjects in a class.
    """
    if is_inside_bounds([statistic.estimate], bounds) and count_smallest_class_subjects(statistic) >= MIN_SUBJECT_COUNT:
        sandwich = Sandwich.from_statistic(statistic)
        if sandwich.variance:
            return build_link_inference(statistic.estimate, sandwich.variance, sandwich.df, bounds)
    return infer_fallback(statistic).mark_fallback(fallback_name)
