"""The sandwich variance of one linear contrast, with each unit's residuals corrected for its leverage."""

from typing import NamedTuple

import numpy as np

from planlock.stats.statistic import FloatArray, IndexArray
from planlock.stats.trials.glm import multiply_columns, project_rows

# A direction with a leverage this close to 1 has no residual, and is left out as by a generalised inverse.
_MIN_RESIDUAL_FRACTION = 1e-10


class SandwichVariance(NamedTuple):
    variance: float
    df: float


def compute_sandwich_variance(
    design: FloatArray, residuals: FloatArray, unit: IndexArray, contrast: FloatArray, exponent: float
) -> SandwichVariance:
    """Return Σ over units g of (c' (X'X)⁻¹ Xg' (I - Hgg)^-exponent eg)², with Satterthwaite's degrees of freedom.

    An `exponent` of 1/2 gives CR2 (Bell and McCaffrey, Surv Methodol 2002;28:169), and 1 gives CR3 (Mancl and DeRouen,
    Biometrics 2001;57:126). With one row in each unit these are HC2 and HC3. For an orthonormal Q,
    (I - Qg Qg')^-a Qg = Qg (I - Qg' Qg)^-a, so no matrix is larger than terms by terms.

    Args:
        design: X, of shape (rows, terms) and full rank, times the square root of any working weights.
        residuals: e, divided by that square root.
        unit: Each row's independent unit.
        contrast: c, of shape (terms,).
        exponent: The power of the leverage correction.
    """
    eigenvalues, eigenvectors = np.linalg.eigh(multiply_columns(design, design))
    whitening = eigenvectors / np.sqrt(np.maximum(eigenvalues, 1e-15 * eigenvalues[-1]))
    basis, direction = np.einsum("ri,ij->rj", design, whitening), project_rows(whitening.T, contrast)
    index = np.unique(unit, return_inverse=True)[1]
    if index.max() + 1 == len(unit):
        row_weights = project_rows(basis, direction) * _compute_inflation((basis**2).sum(axis=1), exponent)
    else:
        grams = np.stack([_sum_by_unit(index, basis * column[:, None]) for column in basis.T], axis=1)
        leverages, axes = np.linalg.eigh(grams)
        scaled = np.einsum("gij,i->gj", axes, direction) * _compute_inflation(leverages, exponent)
        row_weights = (basis * np.einsum("gij,gj->gi", axes, scaled)[index]).sum(axis=1)
    variance = (np.bincount(index, row_weights * residuals) ** 2).sum()

    # Under the working model, the units' terms have the covariance matrix diag(norms) - projections projections'.
    norms, projections = np.bincount(index, row_weights**2), _sum_by_unit(index, basis * row_weights[:, None])
    projected_norms = (projections**2).sum(axis=1)
    trace = (norms - projected_norms).sum()
    square_trace = (norms * (norms - 2 * projected_norms)).sum() + (
        multiply_columns(projections, projections) ** 2
    ).sum()
    return SandwichVariance(float(variance), float(trace**2 / square_trace) if square_trace > 0 else 0.0)


def _compute_inflation(leverages: FloatArray, exponent: float) -> FloatArray:
    remainders = 1 - leverages
    return np.where(remainders > _MIN_RESIDUAL_FRACTION, np.maximum(remainders, _MIN_RESIDUAL_FRACTION) ** -exponent, 0)


def _sum_by_unit(index: IndexArray, matrix: FloatArray) -> FloatArray:
    return np.column_stack([np.bincount(index, column) for column in matrix.T])
