"""Intervals for one proportion."""

import math

from scipy import special

from planlock.catalogue.specs import Side
from planlock.stats.inference import Inference, apply_t_distribution, build_wald_inference, invert_limits
from planlock.stats.intervals.effective_size import compute_effective_size, compute_kish_size
from planlock.stats.intervals.variance import Sandwich
from planlock.stats.statistic import RowMean


def invert_wilson_test(estimate: float, rows: float) -> Inference:
    """Inverts z = (p - p0) / sqrt(p0 (1 - p0) / n) (Wilson, J Am Stat Assoc 1927;22:209). n need not be whole."""

    # A claim of "below" is a claim of "above" for the complement.
    def compute_limit(alpha: float, side: Side) -> float:
        p = estimate if side is Side.ABOVE else 1 - estimate
        shrinkage = float(special.ndtri(alpha)) ** 2 / (2 * rows)
        bound = p * p / (p + shrinkage + math.sqrt(shrinkage * (2 * p * (1 - p) + shrinkage)))
        return bound if side is Side.ABOVE else 1 - bound

    def compute_p_value(null: float, side: Side) -> float:
        null = min(max(null, 1e-14), 1 - 1e-14)
        return float(special.ndtr(side * (null - estimate) / math.sqrt(null * (1 - null) / rows)))

    return Inference(compute_limit, compute_p_value)


def infer_wilson(proportion: RowMean) -> Inference:
    """Wilson's interval. For clustered rows n is the effective size, and z gives way to t on the subjects."""
    size = compute_effective_size(proportion.values, proportion.unit)
    return apply_t_distribution(invert_wilson_test(proportion.estimate, size.rows), size.df, (0.0, 1.0))


def invert_binomial_test(event_count: float, non_event_count: float) -> Inference:
    """Clopper and Pearson's interval for counts that need not be whole."""

    def compute_limit(alpha: float, side: Side) -> float:
        x, complement = (event_count, non_event_count) if side is Side.ABOVE else (non_event_count, event_count)
        bound = float(special.betaincinv(x, complement + 1, alpha)) if x else 0.0
        return bound if side is Side.ABOVE else 1 - bound

    def compute_p_value(null: float, side: Side) -> float:
        x, complement = (event_count, non_event_count) if side is Side.ABOVE else (non_event_count, event_count)
        null = min(max(null, 0.0), 1.0)
        return float(special.betainc(x, complement + 1, null if side is Side.ABOVE else 1 - null)) if x else 1.0

    return Inference(compute_limit, compute_p_value)


def infer_clopper_pearson(proportion: RowMean) -> Inference:
    """Inverts the binomial tail P(X >= x) = I(p0; x, n - x + 1) (Clopper and Pearson, Biometrika 1934;26:404)."""
    event_count = int(proportion.values.sum())
    return invert_binomial_test(event_count, len(proportion.values) - event_count)


def infer_korn_graubard(proportion: RowMean) -> Inference:
    """Clopper and Pearson's limits at the size p (1 - p) / V × (t(n - 1) / t(K - 1))², for n rows of K subjects.

    Korn and Graubard, Surv Methodol 1998;24:193. The size is at most n, and at p = 0 or 1 it is the worst case.
    """
    sandwich, estimate, rows = Sandwich.from_statistic(proportion), proportion.estimate, len(proportion.values)
    size = estimate * (1 - estimate) / sandwich.variance if sandwich.variance else compute_kish_size(proportion.unit)

    def compute_limit(alpha: float, side: Side) -> float:
        n = min(size, rows) * float(special.stdtrit(rows - 1, alpha) / special.stdtrit(sandwich.df, alpha)) ** 2
        return invert_binomial_test(n * estimate, n * (1 - estimate)).limit(alpha, side)

    return invert_limits(compute_limit)


def infer_wald(proportion: RowMean) -> Inference:
    """p ± z sqrt(p (1 - p) / n), clipped to [0, 1] (method 1 of Newcombe, Stat Med 1998;17:857)."""
    estimate = proportion.estimate
    return build_wald_inference(
        estimate, math.sqrt(estimate * (1 - estimate) / len(proportion.values)), bounds=(0.0, 1.0)
    )
