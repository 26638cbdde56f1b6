"""What the two scales of a comparison have in common."""

import math

from planlock.catalogue.specs import Scale
from planlock.stats.inference import LOG, Inference, NoIntervalError, build_wald_inference
from planlock.stats.statistic import FloatArray, Statistic

PROPORTION_DIFFERENCE_BOUNDS = (-1.0, 1.0)


def compute_gradient(first: float, second: float, scale: Scale) -> tuple[float, float]:
    """Return the absolute derivative by each estimate of their difference, or of the log of their ratio."""
    if scale == "difference":
        return 1.0, 1.0
    if min(first, second) <= 0:
        raise NoIntervalError(
            f"The log of the ratio needs both estimates above zero; found {first:.4g} and {second:.4g}."
        )
    return 1 / first, 1 / second


def build_wald_contrast(
    first: float, second: float, scale: Scale, variance: float, *, df: float = math.inf
) -> Inference:
    """A Wald interval for the difference, or for the log of the ratio, with that one's variance."""
    if scale == "difference":
        return build_wald_inference(first - second, math.sqrt(variance), df=df)
    return build_wald_inference(first / second, math.sqrt(variance), df=df, link=LOG)


def compute_side_influences(first: Statistic, second: Statistic) -> tuple[FloatArray, FloatArray]:
    """Each unit's influence on either estimate, in arrays of one length."""
    units = 1 + int(max(first.unit.max(), second.unit.max()))
    return first.compute_unit_influence(units), second.compute_unit_influence(units)


def compute_correlation(first: Statistic, second: Statistic) -> float:
    """Return the correlation of the two estimates, which comes from the units that they have in common."""
    first_influence, second_influence = compute_side_influences(first, second)
    spread = math.sqrt((first_influence * first_influence).sum()) * math.sqrt(
        (second_influence * second_influence).sum()
    )
    return min(max(float((first_influence * second_influence).sum()) / spread, -1.0), 1.0) if spread else 0.0


def compute_z_score(difference: float, variance: float) -> float:
    """A score statistic. Its variance is zero only where the data fit the null value perfectly."""
    return difference / math.sqrt(variance) if variance > 0 else 0.0
