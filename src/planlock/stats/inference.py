"""An interval and its test as one object, so that the two cannot disagree."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from scipy import special
from scipy.optimize import brentq

from planlock.catalogue.specs import NON_NEGATIVE, UNBOUNDED, Side

MIN_P_VALUE = 1e-15
# Not far beyond this a tail underflows, so nothing is rejected at an alpha that asks for a smaller one.
_MIN_TAIL_PROBABILITY = 1e-100
_ROUNDING = 1e-12


class NoIntervalError(Exception):
    """The estimate exists, but the method gives no valid interval. The message is stored as its `reason`."""


@dataclass(frozen=True)
class Inference:
    """`p_value(null, side) <= alpha` exactly when `limit(alpha, side)` lies on `side` of `null`, or at it.

    This holds for every alpha below one half and every null strictly inside the range of the quantity. Where
    values tie with the null, as resamples and order statistics can, a limit at the null does not reject it.
    """

    limit: Callable[[float, Side], float]
    """The one-sided limit at an alpha that supports a claim on that side: the lower limit for `ABOVE`."""
    p_value: Callable[[float, Side], float]
    """The one-sided p-value for the claim that the truth lies on that side of a null value."""
    fallback_name: str = ""
    """The method that gave these limits, if the data made the planned one fall back on another."""

    def mark_fallback(self, method_name: str) -> Inference:
        return replace(self, fallback_name=method_name)

    def compute_interval(self, confidence: float) -> tuple[float, float]:
        """Return the two-sided, equal-tailed interval at `confidence`."""
        alpha = round((1 - confidence) / 2, 12)
        return self.limit(alpha, Side.ABOVE), self.limit(alpha, Side.BELOW)


@dataclass(frozen=True)
class Link:
    """A monotone map to another scale, such as the one on which an estimate is taken as normal."""

    forward: Callable[[float], float]
    inverse: Callable[[float], float]


IDENTITY = Link(float, float)
# A null beyond a link's domain maps to its infinite end.
LOGIT = Link(lambda value: float(special.logit(min(max(value, 0.0), 1.0))), lambda value: float(special.expit(value)))
LOG = Link(
    lambda value: math.log(value) if value > 0 else -math.inf,
    lambda value: math.exp(value) if value < 700 else math.inf,
)
_ASINH = Link(math.asinh, math.sinh)


def build_wald_inference(
    estimate: float,
    standard_error: float,
    *,
    df: float = math.inf,
    link: Link = IDENTITY,
    bounds: tuple[float, float] = UNBOUNDED,
) -> Inference:
    """link(estimate) ± t(df) × standard_error, mapped back and clipped. The error is on the link's scale."""
    if not 0 < standard_error < math.inf:
        raise NoIntervalError("The standard error is zero or undefined, so this method gives no interval.")
    centre = link.forward(estimate)

    def compute_limit(alpha: float, side: Side) -> float:
        return link.inverse(centre + side * float(special.stdtrit(df, alpha)) * standard_error)

    def compute_p_value(null: float, side: Side) -> float:
        return float(special.stdtr(df, side * (link.forward(null) - centre) / standard_error))

    return clip_inference(Inference(compute_limit, compute_p_value), bounds)


def _get_search_range(bounds: tuple[float, float]) -> tuple[Link, float, float]:
    """Return a link that maps the interior of `bounds` to a short finite range, and the ends of that range."""
    if bounds == UNBOUNDED:
        return _ASINH, -60.0, 60.0
    if bounds == NON_NEGATIVE:
        return LOG, -28.0, 28.0
    return IDENTITY, bounds[0] + 1e-14, bounds[1] - 1e-14


def invert_score_test(
    estimate: float, z: Callable[[float], float], bounds: tuple[float, float], *, df: float = math.inf
) -> Inference:
    """Invert a normal or t test. `z(null)` falls as the null rises, and is finite strictly inside `bounds`.

    The bounds are finite, `NON_NEGATIVE` or `UNBOUNDED`. The estimate may lie on one.
    """
    link, low, high = _get_search_range(bounds)

    def clip_to_range(value: float) -> float:
        return min(max(link.forward(value), low), high)

    def compute_limit(alpha: float, side: Side) -> float:
        edge, bound = (low, bounds[0]) if side is Side.ABOVE else (high, bounds[1])
        critical = -float(special.stdtrit(df, alpha))

        def compute_excess(position: float) -> float:
            return side * z(link.inverse(position)) - critical

        if compute_excess(edge) <= 0:
            return bound
        if compute_excess(clip_to_range(estimate)) >= 0:
            return estimate
        return link.inverse(brentq(compute_excess, edge, clip_to_range(estimate), xtol=1e-14))

    def compute_p_value(null: float, side: Side) -> float:
        return float(special.stdtr(df, -side * z(link.inverse(clip_to_range(null)))))

    return Inference(compute_limit, compute_p_value)


def invert_limits(limit: Callable[[float, Side], float]) -> Inference:
    """For a method that has only limits: the p-value is the alpha at which the limit reaches the null.

    `limit` is called with alphas from `MIN_P_VALUE` to just under one half, and must move outward as alpha falls.
    """
    min_z, max_z = 1e-5, -float(special.ndtri(MIN_P_VALUE))

    def solve_alpha(null: float, side: Side) -> float:
        def compute_margin(z: float) -> float:
            # The arctangent keeps an infinite limit finite. A limit that rests on the null does not reject it.
            distance = side * (limit(float(special.ndtr(-z)), side) - null) - _ROUNDING * abs(null)
            return math.atan(distance) or -MIN_P_VALUE

        if compute_margin(min_z) <= 0:
            return 0.5
        if compute_margin(max_z) >= 0:
            return MIN_P_VALUE
        return float(special.ndtr(-brentq(compute_margin, min_z, max_z, xtol=1e-11)))

    def compute_p_value(null: float, side: Side) -> float:
        p = solve_alpha(null, side)
        return p if p < 0.5 else 1 - solve_alpha(null, Side(-side))

    return Inference(limit, compute_p_value)


def transform_inference(inference: Inference, link: Link, *, falling: bool = False) -> Inference:
    """The inference on θ that follows from one on link.forward(θ), which rises with θ unless `falling`."""
    sign = -1 if falling else 1
    return Inference(
        lambda alpha, side: link.inverse(inference.limit(alpha, Side(sign * side))),
        lambda null, side: inference.p_value(link.forward(null), Side(sign * side)),
    )


def clip_inference(inference: Inference, bounds: tuple[float, float]) -> Inference:
    """Return `inference` with its limits clipped to `bounds`."""
    return replace(inference, limit=lambda alpha, side: min(max(inference.limit(alpha, side), bounds[0]), bounds[1]))


def apply_t_distribution(inference: Inference, df: float, bounds: tuple[float, float] = UNBOUNDED) -> Inference:
    """With Student's t in place of the normal distribution, for a variance that rests on few units."""
    if df == math.inf:
        return inference

    def compute_limit(alpha: float, side: Side) -> float:
        tail = float(special.ndtr(special.stdtrit(df, alpha)))
        return inference.limit(tail, side) if tail >= _MIN_TAIL_PROBABILITY else -side * math.inf

    def compute_p_value(null: float, side: Side) -> float:
        return float(special.stdtr(df, float(special.ndtri(max(inference.p_value(null, side), _MIN_TAIL_PROBABILITY)))))

    return clip_inference(Inference(compute_limit, compute_p_value), bounds)


def combine_widest(*inferences: Inference) -> Inference:
    """The union of several intervals, whose test rejects only when all of theirs do."""
    return Inference(
        lambda alpha, side: side * min(side * inference.limit(alpha, side) for inference in inferences),
        lambda null, side: max(inference.p_value(null, side) for inference in inferences),
    )


def combine_sides(by_side: Mapping[Side, Inference]) -> Inference:
    """Return the inference that takes each side's limit and p-value from that side's entry of `by_side`."""
    return Inference(
        lambda alpha, side: by_side[side].limit(alpha, side), lambda null, side: by_side[side].p_value(null, side)
    )


def widen_one_side(inference: Inference, widened_side: Side, *others: Inference) -> Inference:
    """`combine_widest` for the limit and the claims on `widened_side`, and `inference` alone on the other side."""
    by_side = {widened_side: combine_widest(inference, *others), Side(-widened_side): inference}
    return combine_sides(by_side).mark_fallback(inference.fallback_name)
