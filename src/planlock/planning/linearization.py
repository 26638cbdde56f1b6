"""Many approximate studies from a few simulated ones, for estimators that are close to linear in the subjects.

A confidence limit is nearly a smooth function of the estimate, so a few studies determine that function well. The
estimate's own distribution follows from the influence values u: its variance is Σu² and its third cumulant Σu³ (the
nonparametric delta method). Its quantiles are those of the Cornish-Fisher expansion, z + skewness (z² - 1) / 6.
Those sums come from large studies, which cost far less for each subject than many small ones. The small studies'
own Σu² is then a control variate for their limits (Lavenberg and Welch, Manage Sci 1981;27:322).
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy import special

from planlock.catalogue.specs import Scale
from planlock.stats.scales import compute_contrast, compute_contrast_influence
from planlock.stats.statistic import FloatArray, Statistic

APPROXIMATE_STUDY_COUNT = 2584
# With the count above, consecutive Fibonacci numbers give a two-dimensional lattice of low discrepancy.
_LATTICE_MULTIPLIER = 1597
# Beyond these limits the estimator is too skewed, or rests on too few subjects, for the expansion.
_MAX_SKEWNESS = 0.5
_MIN_INFLUENTIAL_COUNT = 6
_MIN_SCATTER = 1e-4
_POWERS = np.arange(2, 5)


def compute_influence_sums(statistics: Sequence[Statistic], scale: Scale) -> FloatArray:
    """Return Σu², Σu³ and Σu⁴ over the units of the contrast of `statistics`, on the log scale for a ratio."""
    influence = compute_contrast_influence(statistics, scale)
    if scale != "difference":
        influence = influence / (float(compute_contrast([side.estimate for side in statistics], scale)) or np.nan)
    squares = influence * influence
    return np.array([term.sum() for term in (squares, squares * influence, squares * squares)])


def estimate_sums_at_true_value(errors: FloatArray, study_sums: FloatArray) -> FloatArray:
    """Return the intercepts of `study_sums`, of shape (studies, 3), on `errors`. They vary less than the means do."""
    if not (np.isfinite(errors).all() and np.isfinite(study_sums).all()):
        return np.full(len(_POWERS), np.nan)
    return np.asarray(np.linalg.lstsq(np.vander(errors, 2, increasing=True), study_sums)[0][0])


def rescale_influence_sums(influence_sums: FloatArray, size_ratio: float) -> FloatArray:
    """Return the sums for a study that is `size_ratio` times as large: Σuᵏ is proportional to n^(1 - k)."""
    return np.asarray(influence_sums * size_ratio ** (1.0 - _POWERS))


def count_influential_units(influence_sums: FloatArray) -> float:
    """Return (Σu²)² / Σu⁴, the inverse of the squared relative error of Σu². It is 0 without variance."""
    return float(influence_sums[0] ** 2 / influence_sums[2]) if influence_sums[2] > 0 else 0.0


def is_expansion_accurate(influence_sums: FloatArray) -> bool:
    variance, third_cumulant, _ = influence_sums
    has_enough_units = count_influential_units(influence_sums) >= _MIN_INFLUENTIAL_COUNT
    return has_enough_units and bool(variance > 0 and abs(third_cumulant) <= _MAX_SKEWNESS * variance**1.5)


@cache
def _compute_lattice() -> tuple[FloatArray, FloatArray]:
    indices = np.arange(APPROXIMATE_STUDY_COUNT)
    scores = np.asarray(special.ndtri((indices + 0.5) / len(indices)), np.float64)
    return scores, scores[indices * _LATTICE_MULTIPLIER % len(indices)]


def approximate_studies(
    influence_sums: FloatArray, errors: FloatArray, variances: FloatArray, criteria: Sequence[FloatArray]
) -> list[FloatArray] | None:
    """Return each of `criteria` in `APPROXIMATE_STUDY_COUNT` studies, or None if the simulated ones are degenerate.

    Args:
        influence_sums: The population's `compute_influence_sums`, rescaled to the size of the simulated studies.
        errors: Each simulated study's estimate minus the true value, of shape (studies,).
        variances: Each simulated study's estimate of the first of `influence_sums`.
        criteria: Quantities of shape (studies,) that follow the estimate, such as its confidence limits.
    """
    if not all(np.isfinite(values).all() for values in (errors, variances, *criteria)):
        return None
    if not variances.all() or len(np.unique(errors)) < 4:
        return None
    variance, third_cumulant, _ = influence_sums
    estimate_scores, residual_scores = _compute_lattice()
    drawn_errors = estimate_scores + third_cumulant / variance**1.5 * (estimate_scores**2 - 1) / 6
    design = np.vander(errors / np.sqrt(variance), 3, increasing=True)
    drawn_design = np.vander(drawn_errors, 3, increasing=True)

    def fit_quadratic(values: FloatArray) -> tuple[FloatArray, FloatArray]:
        coefficients = np.linalg.lstsq(design, values)[0]
        return drawn_design @ coefficients, values - design @ coefficients

    drawn_variances, variance_residuals = fit_quadratic(variances / variance)
    # The variance of a proportion of independent rows is a function of the estimate, and controls nothing.
    variance_scatter = max(float(variance_residuals @ variance_residuals), _MIN_SCATTER)
    approximations = []
    for values in criteria:
        drawn_values, residuals = fit_quadratic(values)
        correction = float(residuals @ variance_residuals) / variance_scatter * (1 - drawn_variances.mean())
        approximations.append(drawn_values + correction + residuals.std(ddof=3) * residual_scores)
    return approximations
