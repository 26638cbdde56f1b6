"""Design-based intervals after adding an adverse observation, which a sample with unequal weights often lacks.

They adapt the gamma interval of Fay and Feuer (Stat Med 1997;16:791), which adds the largest weight to a weighted
rate. The catalogue fixes the constants of each metric's `Guard`.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from planlock.catalogue.guards import Guard, GuardTable
from planlock.catalogue.specs import Scale, Side
from planlock.stats.design_variance import compute_design_variance
from planlock.stats.inference import (
    IDENTITY,
    LOG,
    Inference,
    Link,
    NoIntervalError,
    apply_t_distribution,
    combine_sides,
    transform_inference,
)
from planlock.stats.intervals.adverse_influence import (
    AdverseInfluence,
    compute_added_influence,
    compute_adverse_influence,
)
from planlock.stats.intervals.proportion import invert_binomial_test
from planlock.stats.intervals.ranged import build_rescaling_link
from planlock.stats.intervals.weighted import BOUNDS_BY_LINK, build_t_inference, compute_estimate
from planlock.stats.metrics.weighted import WeightedStatistic

_UNIT_RANGE = (0.0, 1.0)
ROUNDING_ERROR = 1e-12
_ZERO_ERROR = "The standard error is zero, so this method gives no interval."


class Linearisation(NamedTuple):
    """What a guarded t interval needs of one estimate or of a contrast."""

    estimate: float
    standard_error: float
    df: int
    adverse: Mapping[Side, AdverseInfluence]


def compute_linearisation(statistics: Sequence[WeightedStatistic], scale: Scale, guard: Guard) -> Linearisation:
    estimate, variance = compute_estimate(statistics, scale), compute_design_variance(statistics, scale)
    return Linearisation(estimate, *variance, compute_adverse_influence(statistics, scale, guard.cluster_factor))


def infer_with_guard(
    infer: Callable[..., Inference], guards: GuardTable, statistic: WeightedStatistic, *arguments: object
) -> Inference:
    """Return the inference of `infer` with the guard of the metric of `statistic`."""
    return infer(statistic, *arguments, guard=guards.get_guard(statistic.metric.name))


def infer_beta(statistic: WeightedStatistic, bounds: tuple[float, float] = _UNIT_RANGE, *, guard: Guard) -> Inference:
    """Quantiles of the beta distribution on `bounds` with the mean and standard error of `_add_adverse_rows`.

    For a proportion with equal weights and c = 1 it is close to the Clopper-Pearson interval. Unlike a logit limit,
    the quantile does not rise when an estimate near 1 falls.
    """
    link, width = build_rescaling_link(bounds), bounds[1] - bounds[0]
    estimate = link.forward(statistic.estimate)
    # Sums of weights leave rounding error in an estimate that is at a bound.
    if not ROUNDING_ERROR < estimate < 1 - ROUNDING_ERROR:
        estimate = float(estimate > 0.5)
    standard_error, df = compute_design_variance([statistic])
    adverse, inferences = compute_adverse_influence([statistic], "difference", guard.cluster_factor), {}
    for side, influence in compute_added_influence(adverse, guard).items():
        mean, error = _add_adverse_rows(estimate, standard_error / width, influence / width, guard, _UNIT_RANGE)
        if estimate == (0 if side is Side.ABOVE else 1):
            inferences[side] = _build_bound_inference(estimate)
        elif error and 0 < mean < 1:
            # A sandwich variance of few clusters can exceed that of any beta distribution.
            size = max(mean * (1 - mean) / error**2 - 1, 1.0)
            shapes = size * mean - (side is Side.BELOW), size * (1 - mean) - (side is Side.ABOVE)
            inferences[side] = apply_t_distribution(invert_binomial_test(*shapes), df, _UNIT_RANGE)
        else:
            raise NoIntervalError(_ZERO_ERROR)
    return transform_inference(combine_sides(inferences), link)


def infer_signed_beta(statistic: WeightedStatistic, *, guard: Guard) -> Inference:
    """`infer_beta` on the range from -1 to 1."""
    return infer_beta(statistic, (-1.0, 1.0), guard=guard)


def infer_t(statistic: WeightedStatistic, *, guard: Guard) -> Inference:
    """θ ± t(df) SE, with θ and SE from `_add_adverse_rows`."""
    return infer_guarded_t(compute_linearisation([statistic], "difference", guard), IDENTITY, guard)


def infer_log_t(statistic: WeightedStatistic, *, guard: Guard) -> Inference:
    """log θ ± t(df) SE / θ, with θ and SE from `_add_adverse_rows`."""
    return infer_guarded_t(compute_linearisation([statistic], "difference", guard), LOG, guard)


def infer_guarded_t(parts: Linearisation, link: Link, guard: Guard) -> Inference:
    """The t interval on the scale of `link` for one estimate or a contrast, after `_add_adverse_rows`."""
    estimate, standard_error, df, adverse = parts
    influence_by_side = compute_added_influence(adverse, guard)
    if not (standard_error or any(influence_by_side.values())):
        raise NoIntervalError(_ZERO_ERROR)
    inferences, bounds = {}, BOUNDS_BY_LINK[link]
    for side, influence in influence_by_side.items():
        if estimate == bounds[side is Side.BELOW] or not (standard_error or influence):
            inferences[side] = _build_bound_inference(bounds[side is Side.BELOW])
        else:
            centre, error = _add_adverse_rows(estimate, standard_error, influence, guard, bounds)
            inferences[side] = build_t_inference(centre, error, df, link)
    return combine_sides(inferences)


def _add_adverse_rows(
    estimate: float, standard_error: float, influence: float, guard: Guard, bounds: tuple[float, float]
) -> tuple[float, float]:
    """Return θ + c s g and sqrt(s² SE² + c s⁴ g²), for c rows with the `influence` g.

    s = 1 / (1 + c |g| / d), where d is the distance from θ to the bound toward which g points. For a proportion,
    s is the exact dilution of the other rows.
    """
    added_count, distance = guard.added_count, abs(bounds[influence > 0] - estimate)
    dilution = 1 / (1 + added_count * abs(influence) / distance) if distance else 1.0
    error = dilution * math.sqrt(standard_error**2 + added_count * (dilution * influence) ** 2)
    return estimate + added_count * dilution * influence, error


def _build_bound_inference(bound: float) -> Inference:
    return Inference(lambda alpha, side: bound, lambda null, side: 1.0)
