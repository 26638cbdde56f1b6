"""Guarded design-based comparisons that also allow for rare failures on one side.

If two models are nearly identical or two sides nearly perfect, the sample can lack the rows on which one fails. The
difference and its variance are then both too small, so the guarded t interval is widened.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import special

from planlock.catalogue.guards import DEFAULT_CLUSTER_FACTOR, MAX_SPREAD_FACTOR, FailureFloor, Guard
from planlock.catalogue.specs import Scale, Side
from planlock.stats.design_variance import get_sampling_design
from planlock.stats.inference import Inference, combine_sides, combine_widest
from planlock.stats.intervals.adverse_influence import AdverseInfluence, compute_adverse_influence
from planlock.stats.intervals.guarded_survey import ROUNDING_ERROR, compute_linearisation, infer_guarded_t
from planlock.stats.intervals.weighted import get_contrast_link
from planlock.stats.metrics.weighted import WeightedStatistic
from planlock.stats.scales import compute_contrast_gradient, compute_contrast_influence
from planlock.stats.statistic import FloatArray


def infer_contrast(first: WeightedStatistic, second: WeightedStatistic, scale: Scale, *, guard: Guard) -> Inference:
    """The widest, on each side, of the guarded t interval and `_build_discordance_inference`.

    Binary results take the k of `_compute_pair_influence`. A floor adds a test that measures δ from the estimate if
    that is on the adverse side of equality. Its k is u q for binary results, and else `_compute_failure_influence`.
    """
    statistics = first, second
    parts = compute_linearisation(statistics, scale, guard)
    estimate, standard_error, _, adverse = parts
    tests = {side: list(_iter_score_tests(statistics, scale, estimate, side, adverse[side], guard)) for side in Side}
    # Two perfect rankings have no error and can have no adverse influence. The floor alone then gives the limits.
    has_variance = standard_error or any(influence.extreme for influence in adverse.values())
    if has_variance or not all(tests.values()) or max(map(_compute_loss, statistics)) > ROUNDING_ERROR:
        guarded = infer_guarded_t(parts, get_contrast_link(scale), guard)
        tests = {side: [guarded, *others] for side, others in tests.items()}
    return combine_sides({side: combine_widest(*inferences) for side, inferences in tests.items()})


def _iter_score_tests(
    statistics: Sequence[WeightedStatistic],
    scale: Scale,
    estimate: float,
    side: Side,
    adverse: AdverseInfluence,
    guard: Guard,
) -> Iterator[Inference]:
    equality, has_binary_outputs = float(scale == "ratio"), statistics[0].sample.output.dtype == np.bool_
    if has_binary_outputs:
        observed = np.maximum(-side * _compute_discordant_influence(statistics, scale), 0)
        if influence := _compute_pair_influence(observed, adverse.compute_magnitude(guard), guard.added_count):
            yield _build_discordance_inference(estimate, equality, influence)
    if guard.floor:
        influence = guard.floor.extreme_factor * adverse.extreme
        if not has_binary_outputs:
            influence = _compute_failure_influence(statistics, scale, side, adverse.spread, guard.floor)
        if influence:
            yield _build_discordance_inference(estimate, side * min(side * equality, side * estimate), influence)


def _compute_discordant_influence(statistics: Sequence[WeightedStatistic], scale: Scale) -> FloatArray:
    """Return the contrast's influence values. For two models, omit the rows on which their results agree."""
    first, second = (statistic.sample for statistic in statistics)
    influence = compute_contrast_influence(statistics, scale, len(get_sampling_design(statistics[0]).weight))
    is_paired = np.array_equal(first.unit, second.unit)
    return influence[first.unit[first.output != second.output]] if is_paired else influence


def _compute_pair_influence(observed: FloatArray, added: float, added_count: float) -> float:
    """Return (Σ z² + c g²) / (Σ z + c g), the typical influence of an adverse discordant pair.

    z are the `observed` adverse influence values, g is `added` and c is `added_count`.
    """
    total = float(observed.sum()) + added_count * added
    return (float(observed @ observed) + added_count * added**2) / total if total else 0.0


def _compute_failure_influence(
    statistics: Sequence[WeightedStatistic], scale: Scale, side: Side, spread: float, floor: FailureFloor
) -> float:
    """Return (max(u q₁, p q₁ - L₁ / 5) + min(v h₁, 4 h)) min(1, f q₁ / L₂), for a failure of the favoured side.

    That is the side that a claim on `side` favours. q₁ and h₁ are those of its own unfavourable limit, and h is the
    `spread` of the comparison. L₁ and L₂ are its and the other side's distances from the best value: the more failures
    a sample has, the better it shows how the sides share them.
    """
    better = Side.from_better(statistics[0].metric.better)
    favoured_index = int(side is not better)
    favoured, other = statistics[favoured_index], statistics[1 - favoured_index]
    own = compute_adverse_influence([favoured], "difference", DEFAULT_CLUSTER_FACTOR)[better]
    slope = abs(compute_contrast_gradient(statistics, scale)[favoured_index])
    # The term p q₁ shrinks by a fifth of the side's own loss, so that at 95% a failure does not improve the limit.
    perfect_influence = floor.perfect_factor * own.extreme - _compute_loss(favoured) / 5
    influence = slope * max(floor.extreme_factor * own.extreme, perfect_influence)
    influence += min(slope * floor.spread_factor * own.spread, MAX_SPREAD_FACTOR * spread)
    loss = _compute_loss(other)
    if own.extreme and loss > floor.max_failure_count * own.extreme:
        influence *= floor.max_failure_count * own.extreme / loss
    return influence


def _compute_loss(statistic: WeightedStatistic) -> float:
    """Return the distance from the estimate to the metric's best possible value."""
    return abs(statistic.bounds[Side.from_better(statistic.metric.better) is Side.ABOVE] - statistic.estimate)


def _build_discordance_inference(estimate: float, origin: float, pair_influence: float) -> Inference:
    """Invert (θ - θ0) / sqrt(k δ) for θ0 at the distance δ on the adverse side of `origin`, with k = `pair_influence`.

    A difference θ0 needs at least that proportion of discordant pairs, and so this variance, even if the sample has
    none. With equal weights and discordance in one direction, it is close to Tango's test (Stat Med 1998;17:891).
    """

    def compute_limit(alpha: float, side: Side) -> float:
        advantage, critical_distance = side * (estimate - origin), pair_influence * float(special.ndtri(alpha)) ** 2
        if advantage >= critical_distance / 4:
            return side * math.inf
        return estimate - side * (
            critical_distance / 2 + math.sqrt(critical_distance * (critical_distance / 4 - advantage))
        )

    def compute_p_value(null: float, side: Side) -> float:
        advantage = side * (estimate - origin)
        # The score is least at a deficit equal to `advantage`, and a nearer null is rejected only if that one is.
        deficit = max(side * (origin - null), advantage)
        if deficit <= 0:
            return 0.5 if advantage == deficit else 1.0
        return float(special.ndtr(-(advantage + deficit) / math.sqrt(pair_influence * deficit)))

    return Inference(compute_limit, compute_p_value)
