"""Gaffke's bound for the mean of independent values with known bounds, computed without random draws."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import special

from planlock.catalogue.specs import Side
from planlock.stats.inference import Inference, NoIntervalError
from planlock.stats.statistic import FloatArray, RowMean

_MAX_DISTINCT_VALUE_COUNT = 256
_BIN_COUNT = 64
# The trapezoid rule converges exponentially, so the error is far below the last change.
_QUADRATURE_TOLERANCE = 1e-7
_MIN_QUADRATURE_STEP = 2**-13
# Newton's method converges quadratically, so the error after the last step is about the square of this.
_SCORE_TOLERANCE = 1e-5
_MAX_ITERATION_COUNT = 100
_NEGLIGIBLE_INTEGRAND = 1e-11
_TRUNCATION_POINTS = np.array([3.0, 4.0, 6.0, 8.0, 12.0, 18.0, 26.0])


def infer_gaffke(mean: RowMean, bounds: tuple[float, float]) -> Inference:
    """The lower limit is the alpha quantile of D₀ a + Σ Dᵢ xᵢ, for the lower bound a and D ~ Dirichlet(1, …, 1).

    The upper limit mirrors it with the upper bound. For values at the two bounds it is Clopper and Pearson's interval.
    Gaffke, Math Methods Stat 2005;14:451; Learned-Miller and Thomas, arXiv:1905.06208.
    """
    lower, upper = bounds
    if np.bincount(mean.unit).max() > 1:
        raise NoIntervalError("Gaffke’s bound needs one value for each subject, and a subject has several.")
    if mean.values.min() < lower or mean.values.max() > upper:
        raise NoIntervalError(f"Gaffke’s bound needs values from {lower:g} to {upper:g}, and some lie outside.")
    values, counts = _compress_values(mean.values.astype(np.float64))
    counts = np.append(counts, 1.0)
    worst_by_side = {Side.ABOVE: lower, Side.BELOW: upper}

    def compute_p_value(null: float, side: Side) -> float:
        return compute_gamma_sum_cdf(side * (np.append(values, worst_by_side[side]) - null), counts)

    def compute_limit(alpha: float, side: Side) -> float:
        worst = worst_by_side[side]
        return worst + side * _compute_dirichlet_quantile(np.append(side * (values - worst), 0.0), counts, alpha)

    return Inference(compute_limit, compute_p_value)


def _compute_dirichlet_quantile(values: FloatArray, shapes: FloatArray, alpha: float) -> float:
    """Return the `alpha` quantile of a Dirichlet(`shapes`) mean of `values`, whose minimum is 0.

    Newton's method runs on the normal score of the probability, from a Cornish-Fisher start, within a bracket.
    """
    low, high, is_positive = 0.0, float(values.max()), values > 0
    if not high:
        return 0.0
    if values[is_positive].min() == high:
        return high * float(special.betaincinv(shapes[is_positive].sum(), shapes[~is_positive].sum(), alpha))
    total, target_score = float(shapes.sum()), float(special.ndtri(alpha))
    centre = float(values @ shapes) / total
    variance = float((values - centre) ** 2 @ shapes) / (total * (total + 1))
    third_moment = 2 * float((values - centre) ** 3 @ shapes) / (total * (total + 1) * (total + 2))
    quantile = centre + target_score * math.sqrt(variance) + (target_score**2 - 1) * third_moment / (6 * variance)
    for _ in range(_MAX_ITERATION_COUNT):
        if not low < quantile < high:
            quantile = (low + high) / 2
        probability, scaled_density = _integrate_lower_tail((values - quantile) / quantile, shapes)
        low, high = (quantile, high) if probability < alpha else (low, quantile)
        if not (1e-290 < probability < 1 and scaled_density > 0):
            continue
        score = float(special.ndtri(probability))
        quantile *= 1 + (target_score - score) * math.exp(-(score**2) / 2) / (math.sqrt(math.tau) * scaled_density)
        if abs(target_score - score) < _SCORE_TOLERANCE:
            return quantile
    return low


def _compress_values(observed: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the distinct values and their counts.

    Above `_MAX_DISTINCT_VALUE_COUNT`, each narrow bin is replaced by two values with fractional counts that keep its
    count and its first three moments (the two-point Gauss rule).
    """
    values, counts = np.unique(observed, return_counts=True)
    if len(values) <= _MAX_DISTINCT_VALUE_COUNT:
        return values, counts.astype(np.float64)
    equal_width_starts = np.searchsorted(values, np.linspace(values[0], values[-1], _BIN_COUNT, endpoint=False))
    starts = np.union1d(equal_width_starts, np.arange(_BIN_COUNT) * len(values) // _BIN_COUNT)
    totals = np.add.reduceat(counts, starts)
    means = np.add.reduceat(counts * values, starts) / totals
    deviations = values - np.repeat(means, np.diff(starts, append=len(values)))
    squares = counts * deviations * deviations
    variances = np.maximum(np.add.reduceat(squares, starts) / totals, 1e-200)
    shifts = np.add.reduceat(squares * deviations, starts) / totals / (2 * variances)
    radii = np.sqrt(variances + shifts**2)
    nodes = np.concatenate([means + shifts - radii, means + shifts + radii])
    weights = np.concatenate([totals * (1 + shifts / radii), totals * (1 - shifts / radii)]) / 2
    return nodes.clip(values[0], values[-1]), weights


def compute_gamma_sum_cdf(coefficients: FloatArray, shapes: FloatArray) -> float:
    """Return P(Σ cⱼ Gⱼ ≤ 0) for independent Gⱼ ~ Gamma(mⱼ), with `coefficients` c and `shapes` m.

    With c = x - θ, it is the probability that a Dirichlet(m) mean of x is at most θ.
    """
    is_positive, is_negative = coefficients > 0, coefficients < 0
    if not is_positive.any():
        return 1.0
    if not is_negative.any():
        return 0.0
    positives, negatives = coefficients[is_positive], coefficients[is_negative]
    if positives.min() == positives.max() and negatives.min() == negatives.max():
        threshold = negatives[0] / (negatives[0] - positives[0])
        return float(special.betainc(shapes[is_positive].sum(), shapes[is_negative].sum(), threshold))
    # The smaller tail is integrated, which keeps its relative accuracy.
    if coefficients @ shapes >= 0:
        return _integrate_lower_tail(coefficients / -negatives.min(), shapes)[0]
    return 1 - _integrate_lower_tail(coefficients / -positives.max(), shapes)[0]


def _find_saddle_point(coefficients: FloatArray, shapes: FloatArray) -> float:
    """Return the s in (0, 1) that minimises Π (1 + s cⱼ)^(-mⱼ) / s, roughly: any s gives the same integral."""
    low, high, saddle = 0.0, 1.0, 0.5
    for _ in range(_MAX_ITERATION_COUNT):
        rates = coefficients / (1 + saddle * coefficients)
        slope, curvature = float(shapes @ rates) + 1 / saddle, float(shapes @ (rates * rates)) + saddle**-2
        if slope**2 < 0.01 * curvature:
            break
        low, high = (saddle, high) if slope > 0 else (low, saddle)
        saddle += slope / curvature
        if not low < saddle < high:
            saddle = (low + high) / 2
    return saddle


def _integrate_lower_tail(coefficients: FloatArray, shapes: FloatArray) -> tuple[float, float]:
    """Return `compute_gamma_sum_cdf` for `coefficients` whose minimum is -1, and its derivative as they all decrease.

    The probability is the integral of Π (1 + s cⱼ)^(-mⱼ) / (2πi s) along any vertical line with 0 < Re s < 1, and the
    derivative has the further factor s (Σ mⱼ - 1). The line through the saddle point has the least cancellation. The
    trapezoid rule runs over u, where Im s ∝ sinh u.
    """
    saddle, shape_total = _find_saddle_point(coefficients, shapes), float(shapes.sum())
    log_peak = -float(shapes @ np.log1p(saddle * coefficients))
    if log_peak < -745:
        return 0.0, 0.0
    rates = coefficients / (1 + saddle * coefficients)
    width = 1 / math.sqrt(shapes @ rates**2 + saddle**-2)

    def evaluate_integrands(nodes: FloatArray) -> NDArray[np.complex128]:
        """Return the integrands of the probability and of the derivative, each divided by its value at u = 0."""
        heights = width * np.sinh(nodes)
        tangents = heights[:, None] * rates
        product = np.cosh(nodes) * np.exp(np.log1p(tangents**2) @ shapes / -2 - 1j * (np.arctan(tangents) @ shapes))
        return np.array([product / (1 + 1j / saddle * heights), product])

    is_negligible = np.abs(evaluate_integrands(_TRUNCATION_POINTS)[0]) < _NEGLIGIBLE_INTEGRAND
    end = _TRUNCATION_POINTS[is_negligible].min(initial=_TRUNCATION_POINTS[-1])
    step = 1 / 16
    real_parts = evaluate_integrands(np.arange(0, end, step)).real
    # The trapezoid rule gives u = 0 half a weight.
    integrals, previous = step * (real_parts.sum(axis=1) - 0.5), 2 * step * (real_parts[0, ::2].sum() - 0.5)
    while abs(integrals[0] - previous) > _QUADRATURE_TOLERANCE * abs(integrals[0]) and step > _MIN_QUADRATURE_STEP:
        previous = integrals[0]
        integrals = (integrals + step * evaluate_integrands(np.arange(step / 2, end, step)).real.sum(axis=1)) / 2
        step /= 2
    probability_integral, derivative_integral = (math.exp(log_peak) * width / math.pi * integrals).tolist()
    return probability_integral / saddle, derivative_integral * (shape_total - 1)
