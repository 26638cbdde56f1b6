"""The method of variance estimates recovery: a comparison's limits from each side's own."""

import math
from functools import cache

from scipy import special

from planlock.catalogue.specs import Scale, Side
from planlock.stats.inference import Inference, invert_limits
from planlock.stats.intervals.ece import infer_folded_normal
from planlock.stats.metrics.risk import Ece

_QUANTILE_STEP = 0.25


def build_mover_inference(
    estimates: tuple[float, float],
    inferences: tuple[Inference, Inference],
    correlation: float = 0.0,
    scale: Scale = "difference",
) -> Inference:
    """The lower limit of a difference is θ1 - θ2 - sqrt(d1² + d2² - 2 r d1 d2), with d1 = θ1 - L1 and d2 = U2 - θ2.

    That of a ratio is the R for which θ1 - R θ2 has a lower limit of zero. Upper limits mirror these.
    Zou and Donner, Stat Med 2008;27:1693; Donner and Zou, Stat Methods Med Res 2012;21:347.
    """

    def compute_limit(alpha: float, side: Side) -> float:
        # An upper limit is the lower limit of the swapped comparison, negated or inverted.
        first, second = estimates if side is Side.ABOVE else reversed(estimates)
        first_inference, second_inference = inferences if side is Side.ABOVE else reversed(inferences)
        lower_distance = max(first - first_inference.limit(alpha, Side.ABOVE), 0.0)
        upper_distance = max(second_inference.limit(alpha, Side.BELOW) - second, 0.0)
        if scale == "difference":
            return side * (first - second - _combine_distances(lower_distance, upper_distance, correlation))
        lower_limit = _solve_lower_ratio_limit(first, second, lower_distance, upper_distance, correlation)
        return float(lower_limit**side) if lower_limit or side is Side.ABOVE else math.inf

    return invert_limits(compute_limit)


def nest_intervals(inference: Inference) -> Inference:
    """Return `inference` with limits that never move inward as alpha falls. It is unchanged where they do not.

    At a high correlation, MOVER's distance shrinks while one side's distance to its limit overtakes the other's.
    """

    @cache
    def compute_outermost_limit(step_count: int, side: Side) -> float:
        """Return the least `side` × limit over the normal quantiles of 1 to `step_count` steps."""
        if not step_count:
            return math.inf
        limit = side * inference.limit(float(special.ndtr(-step_count * _QUANTILE_STEP)), side)
        return min(limit, compute_outermost_limit(step_count - 1, side))

    def compute_limit(alpha: float, side: Side) -> float:
        step_count = int(-special.ndtri(alpha) / _QUANTILE_STEP)
        limit = max(side * inference.limit(alpha, side), compute_outermost_limit(step_count + 1, side))
        return side * min(limit, compute_outermost_limit(step_count, side))

    return invert_limits(compute_limit)


def infer_opposite_limits(first: Ece, second: Ece, scale: Scale) -> Inference:
    """From L1 - U2 to U1 - L2, or L1 / U2 to U1 / L2, on each side's bias-aware limits.

    Much of the distance to those limits is bias, which adds up where random errors would partly cancel.
    """
    return build_mover_inference(
        (first.estimate, second.estimate), (infer_folded_normal(first), infer_folded_normal(second)), -1.0, scale
    )


def _combine_distances(lower_distance: float, upper_distance: float, correlation: float) -> float:
    if math.inf in (lower_distance, upper_distance):
        return math.inf
    return math.sqrt((lower_distance - upper_distance) ** 2 + 2 * (1 - correlation) * lower_distance * upper_distance)


def _solve_lower_ratio_limit(
    first: float, second: float, lower_distance: float, upper_distance: float, correlation: float
) -> float:
    """Return the root R < θ1 / θ2 of (θ1 - R θ2)² = d1² + R² d2² - 2 r R d1 d2, as in `build_mover_inference`."""
    if lower_distance >= first or upper_distance == math.inf:
        return 0.0
    a, b, c = (
        second**2 - upper_distance**2,
        first * second - correlation * lower_distance * upper_distance,
        first**2 - lower_distance**2,
    )
    return c / (b + math.sqrt(max(b * b - a * c, 0.0)))
