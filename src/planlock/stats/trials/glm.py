"""Generalised linear models with a canonical link, fitted by Newton's method on an orthonormal design.

Sums over rows use einsum, because the last digits of a matrix product depend on the number of threads.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from planlock.stats.statistic import BoolArray, FloatArray

# The tolerance of R's `lm`: a column is redundant if projection leaves less than this fraction of its norm.
_COLLINEARITY_TOLERANCE = 1e-7
_MAX_ITERATIONS = 100
_DEVIANCE_TOLERANCE = 1e-11
# Under separation the deviance converges, while each step still moves a linear predictor by about 1.
_MIN_DIVERGING_STEP = 0.05


@dataclass(frozen=True)
class Family:
    compute_mean: Callable[[FloatArray], FloatArray]
    """The inverse link."""
    compute_slope: Callable[[FloatArray], FloatArray]
    """Its derivative by the linear predictor, which under a canonical link is the variance function."""
    compute_cumulant: Callable[[FloatArray], FloatArray]
    """Its integral."""
    apply_link: Callable[[float], float]


GAUSSIAN = Family(np.asarray, np.ones_like, lambda predictor: predictor**2 / 2, float)
BINOMIAL = Family(
    special.expit,
    lambda predictor: special.expit(predictor) * special.expit(-predictor),
    lambda predictor: np.logaddexp(0, predictor),
    special.logit,
)
POISSON = Family(np.exp, np.exp, np.exp, np.log)


def multiply_columns(left: FloatArray, right: FloatArray) -> FloatArray:
    """Return left' right."""
    return np.asarray(np.einsum("ri,rj->ij", left, right))


def project_rows(matrix: FloatArray, vector: FloatArray) -> FloatArray:
    """Return matrix · vector."""
    return np.asarray(np.einsum("ij,j->i", matrix, vector))


class Basis(NamedTuple):
    columns: FloatArray
    """Shape (rows, rank): orthonormal columns that span the intercept, the covariates and, last, the arm."""
    arm_step: float
    """The change in a row's last column when the row moves from the control arm to the test arm."""


def build_basis(covariates: FloatArray, is_test: BoolArray) -> Basis | None:
    """Return the Gram-Schmidt basis without redundant covariates, or None if the covariates determine the arm."""
    row_count = len(is_test)
    if not row_count:
        return None
    basis = np.empty((covariates.shape[1] + 2, row_count))
    basis[0], rank, norm = row_count**-0.5, 1, 0.0
    for column in (*covariates.T, is_test.astype(np.float64)):
        # Subtracting an element leaves a constant column exactly zero, and keeps the digits of a date or a time.
        residual = column - column[0]
        residual = residual / (np.abs(residual).max() or 1.0)
        original_norm = np.sqrt((residual**2).sum())
        for _ in range(2):
            residual = residual - project_rows(basis[:rank].T, project_rows(basis[:rank], residual))
        norm = float(np.sqrt((residual**2).sum()))
        if norm <= _COLLINEARITY_TOLERANCE * original_norm:
            norm = 0.0
            continue
        basis[rank] = residual / norm
        rank += 1
    return Basis(basis[:rank].T, 1 / norm) if norm else None


class Fit(NamedTuple):
    coefficients: FloatArray
    diverging_mask: BoolArray
    """The rows whose fitted value tends to their outcome as a coefficient tends to infinity."""


def fit_glm(family: Family, columns: FloatArray, outcome: FloatArray, exposure: FloatArray) -> Fit:
    """Maximise Σ outcome·η - exposure·b(η) for η = `columns` · β. The first column must be constant."""
    row_count, rank = columns.shape
    if family is GAUSSIAN:
        return Fit(project_rows(columns.T, outcome), np.zeros(row_count, np.bool_))

    def compute_loss(predictor: FloatArray) -> float:
        return float((exposure * family.compute_cumulant(predictor) - outcome * predictor).sum())

    coefficients = np.zeros(rank)
    with np.errstate(all="ignore"):
        coefficients[0] = family.apply_link(outcome.sum() / exposure.sum()) / columns[0, 0]
        if not np.isfinite(coefficients[0]):
            return Fit(coefficients, np.ones(row_count, np.bool_))
        predictor = project_rows(columns, coefficients)
        loss, tolerance = compute_loss(predictor), _DEVIANCE_TOLERANCE * (1 + outcome.sum())
        for _ in range(_MAX_ITERATIONS):
            information = multiply_columns(columns * (exposure * family.compute_slope(predictor))[:, None], columns)
            score = project_rows(columns.T, outcome - exposure * family.compute_mean(predictor))
            step = np.linalg.lstsq(information, score, rcond=1e-15)[0]
            change, fraction = project_rows(columns, step), 1.0
            while not (new_loss := compute_loss(predictor + fraction * change)) <= loss + tolerance and fraction > 1e-9:
                fraction /= 2
            coefficients, predictor, loss = coefficients + fraction * step, predictor + fraction * change, new_loss
            if (step * score).sum() <= tolerance:
                break
    return Fit(coefficients, np.abs(change) > _MIN_DIVERGING_STEP)
