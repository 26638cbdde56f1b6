"""Distributions of outputs, each as a table of its quantiles along `LATENT_GRID`, in each of the two classes."""

import math

import numpy as np
from scipy import special

from planlock.stats.statistic import FloatArray, IndexArray

_MAX_LATENT, _STEPS = 5.0, 4000
LATENT_GRID = np.linspace(-_MAX_LATENT, _MAX_LATENT, _STEPS + 1)


def interpolate_quantiles(tables: FloatArray, table: IndexArray, latent: FloatArray) -> FloatArray:
    """The value at each latent normal in the table with that number, the tables being numbered in C order."""
    position = (np.clip(latent, -_MAX_LATENT, _MAX_LATENT - 1e-9) + _MAX_LATENT) * (_STEPS / (2 * _MAX_LATENT))
    below = position.astype(np.intp)
    values, index = tables.reshape(-1), below + table * (_STEPS + 1)
    return np.asarray(values[index] + (position - below) * (values[index + 1] - values[index]))


def _compute_log_false_rate(true_rate: FloatArray, area: float, shape: str) -> FloatArray:
    """The inverse of a ROC curve with this area.

    It is TPR = FPR^((1 - A) / A) for exponential scores (Hanley and McNeil, Radiology 1982;143:29), and
    TPR = Φ(Φ⁻¹(FPR) + √2 Φ⁻¹(A)) for binormal ones.
    """
    true_rate = np.clip(true_rate, 1e-12, 1 - 1e-12)
    if shape == "exponential":
        return np.asarray(np.log(true_rate) * area / (1 - area))
    return np.asarray(special.log_ndtr(special.ndtri(true_rate) - compute_binormal_separation(area)))


def compute_binormal_separation(area: float) -> float:
    """The distance, in standard deviations, between two normal classes with this AUC."""
    return math.sqrt(2) * float(special.ndtri(area))


def tabulate_score_quantiles(
    area: float | None, sensitivity: float | None, specificity: float | None, shape: str
) -> FloatArray:
    """Scores that are positive from 0 upward, with whichever of the three are given. One must be.

    With all three, the curve is two arcs that meet at the operating point. Each fills the same part of its rectangle,
    which fixes the area as nearly as any curve through that point can.
    """
    true_rate = special.ndtr(-LATENT_GRID)
    if area is None:
        sensitivity, specificity = sensitivity or specificity, specificity or sensitivity
    if sensitivity and specificity:
        false_rate, rectangles = 1 - specificity, sensitivity + specificity - 2 * sensitivity * specificity
        filled = 0.75 if area is None else min(max((area - sensitivity * specificity) / rectangles, 0.01), 0.99)
        before = math.log(false_rate) + _compute_log_false_rate(true_rate / sensitivity, filled, shape)
        after = specificity * np.exp(
            _compute_log_false_rate((true_rate - sensitivity) / (1 - sensitivity), filled, shape)
        )
        log_false = np.where(true_rate <= sensitivity, before, np.log(np.minimum(false_rate + after, 1 - 1e-12)))
    else:
        log_false = _compute_log_false_rate(true_rate, area or 0.5, shape)
    positives = -special.ndtri_exp(log_false)
    if specificity:
        cut = float(special.ndtri(specificity))
    elif sensitivity:
        cut = float(np.interp(-special.ndtri(sensitivity), LATENT_GRID, positives))
    else:
        cut = float(np.interp(0, LATENT_GRID + positives, positives))
    # Only ranks matter, and this keeps the highest scores apart once they are turned into probabilities.
    return np.asarray(2 * np.arcsinh(np.array([LATENT_GRID, positives]) - cut))


def tabulate_risk_quantiles(prevalence: float, spread: float, slope: float, shift: float) -> FloatArray:
    """Risks whose logits are normal in each class, `spread` standard deviations apart.

    With a slope of 1 and a shift of 0 they are calibrated: the means are logit(prevalence) ± spread² / 2.
    """
    calibrated = spread * LATENT_GRID + np.array([[-0.5], [0.5]]) * spread**2
    return np.asarray(special.expit(special.logit(prevalence) + calibrated / slope - shift))


def solve_logit_spread(variance: float, prevalence: float) -> float:
    """The `spread` at which the logits of `tabulate_risk_quantiles` have this variance: spread² + p (1 - p) spread⁴."""
    mixing = prevalence * (1 - prevalence)
    return math.sqrt((math.sqrt(1 + 4 * mixing * variance) - 1) / (2 * mixing))


def tabulate_measure_quantiles(mean: float, sd: float, bounds: tuple[float, float]) -> FloatArray:
    """Beta between two bounds, gamma above one, and otherwise normal. A beta's SD is cut to what its mean allows."""
    low, high = bounds
    probabilities = special.ndtr(LATENT_GRID)
    if math.isfinite(low) and math.isfinite(high):
        centre = (mean - low) / (high - low)
        size = max(centre * (1 - centre) * ((high - low) / sd) ** 2 - 1, 0.01)
        values = low + (high - low) * special.betaincinv(centre * size, (1 - centre) * size, probabilities)
    elif math.isfinite(low):
        values = low + special.gammaincinv(((mean - low) / sd) ** 2, probabilities) * sd**2 / (mean - low)
    else:
        values = mean + sd * LATENT_GRID
    return np.array([values, values])


def tabulate_failure_mixture_quantiles(
    mean: float, sd: float, bounds: tuple[float, float], worst: float, failure_rate: float
) -> FloatArray:
    """A mass of `failure_rate` at the bound `worst`, and otherwise a beta. `mean` and `sd` are the mixture's."""
    low, high = bounds
    best = high if worst == low else low
    centre = min((mean - worst) / (best - worst) / (1 - failure_rate), 1 - 1e-9)
    variance = max((sd / (high - low)) ** 2 / (1 - failure_rate) - failure_rate * centre**2, 1e-8)
    size = max(centre * (1 - centre) / variance - 1, 0.01)
    probabilities = np.maximum(special.ndtr(LATENT_GRID) - failure_rate, 0) / (1 - failure_rate)
    values = np.sort(worst + (best - worst) * special.betaincinv(centre * size, (1 - centre) * size, probabilities))
    return np.array([values, values]).clip(low, high)
