"""Wilson's interval for any estimate with a finite range, at the size that its variance implies."""

import math

from planlock.catalogue.specs import Side
from planlock.stats.inference import Inference, Link, apply_t_distribution, transform_inference, widen_one_side
from planlock.stats.intervals.effective_size import EffectiveSize, compute_guarded_size
from planlock.stats.intervals.proportion import invert_wilson_test
from planlock.stats.intervals.variance import Sandwich
from planlock.stats.statistic import Statistic


def build_rescaling_link(bounds: tuple[float, float]) -> Link:
    low, span = bounds[0], bounds[1] - bounds[0]
    return Link(lambda value: (value - low) / span, lambda position: low + span * position)


def _rescale_to_unit_interval(estimate: float, bounds: tuple[float, float]) -> float:
    """From 0 at the lower bound to 1 at the upper."""
    return min(max(build_rescaling_link(bounds).forward(estimate), 0.0), 1.0)


def infer_wilson_from_variance(
    estimate: float, variance: float, fallback_size: float, max_size: float = math.inf
) -> Inference:
    """Wilson's interval for an `estimate` u in [0, 1] at the size u (1 - u) / `variance`, capped at `max_size`.

    If `variance` or u (1 - u) is zero, the size is `fallback_size`.
    """
    position = min(max(estimate, 0.0), 1.0)
    spread = position * (1 - position)
    return invert_wilson_test(
        position, min(spread / variance, max_size) if variance and spread > 1e-12 else fallback_size
    )


def compute_sandwich_size(
    statistic: Statistic, bounds: tuple[float, float], worst_case_size: float, unobserved_errors: float = 0.25
) -> tuple[float, EffectiveSize]:
    """Return the estimate rescaled from `bounds` to [0, 1], and `compute_guarded_size` for its sandwich variance."""
    sandwich, span = Sandwich.from_statistic(statistic), bounds[1] - bounds[0]
    position = _rescale_to_unit_interval(statistic.estimate, bounds)
    return position, EffectiveSize(
        compute_guarded_size(position, sandwich.variance / span**2, worst_case_size, unobserved_errors), sandwich.df
    )


def infer_guarded_wilson(
    statistic: Statistic, bounds: tuple[float, float], worst_case_size: float, unobserved_errors: float = 0.25
) -> Inference:
    """Wilson's interval at `compute_sandwich_size`, with t on the subjects."""
    position, size = compute_sandwich_size(statistic, bounds, worst_case_size, unobserved_errors)
    return apply_t_distribution(
        transform_inference(invert_wilson_test(position, size.rows), build_rescaling_link(bounds)), size.df, bounds
    )


def cap_limit(
    inference: Inference, side: Side, bounds: tuple[float, float], worst_case_size: float, df: float
) -> Inference:
    """Return `inference`, with its limit for `side` capped at `infer_guarded_wilson`'s for a perfect estimate.

    The variance of a few slight errors is near zero, so without the cap they would raise the limit of a perfect result.
    """
    perfect = invert_wilson_test(float(side is Side.ABOVE), worst_case_size)
    perfect = transform_inference(perfect, build_rescaling_link(bounds))
    return widen_one_side(inference, side, apply_t_distribution(perfect, df, bounds))
