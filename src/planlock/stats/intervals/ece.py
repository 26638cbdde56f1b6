"""An interval for the expected calibration error that allows for the estimate's upward bias."""

import math

import numpy as np
from scipy import special

from planlock.stats.inference import Inference, NoIntervalError, invert_score_test
from planlock.stats.intervals.variance import Sandwich
from planlock.stats.metrics.risk import Ece
from planlock.stats.statistic import FloatArray


def _compute_folded_moments(gaps: FloatArray, errors: FloatArray) -> tuple[float, float]:
    """The mean and variance of the sum of |N(gap, error²)| over the bins."""
    ratio = gaps / errors
    excess = 2 * errors * (np.exp(-(ratio**2) / 2) / math.sqrt(2 * math.pi) - ratio * special.ndtr(-ratio))
    return float((gaps + excess).sum()), float((errors**2 - excess * (2 * gaps + excess)).sum())


def _compute_bin_standard_errors(ece: Ece) -> tuple[FloatArray, FloatArray]:
    """For each bin with rows: its gap's standard error as observed and if calibrated."""
    rows, risks = len(ece.unit), ece.sample.output
    _, group, counts = np.unique(ece.sums.group, return_inverse=True, return_counts=True)
    centred = ece.residuals - (np.bincount(group, ece.residuals) / counts)[group]
    cells, cell = np.unique(ece.unit * len(counts) + group, return_inverse=True)
    observed = np.bincount(cells % len(counts), np.bincount(cell, centred) ** 2)
    by_rows = np.bincount(group, centred**2)
    design_effect = max(observed.sum() / by_rows.sum(), 1) if by_rows.any() else 1
    calibrated = design_effect * np.bincount(group, risks * (1 - risks))
    return np.sqrt(observed) / rows, np.sqrt(calibrated) / rows


def infer_folded_normal(ece: Ece) -> Inference:
    """Tests each value θ against calibration gaps that sum to θ and are hard to tell from the data.

    The estimate is a sum of folded normal variables (Leone et al., Technometrics 1961;3:543). Its bias is smallest when
    θ is spread in proportion to the bins' standard errors, which gives the upper limit. The lower puts all of θ in the
    noisiest bin, so that every other bin adds its full bias. The interval always holds the estimate.
    """
    sandwich, estimate = Sandwich.from_statistic(ece), ece.estimate
    observed, calibrated = _compute_bin_standard_errors(ece)
    errors = np.maximum(observed, calibrated)
    if not errors.any():
        raise NoIntervalError("The risks and outcomes do not vary within any bin, so there is no standard error.")
    errors = np.maximum(errors, 1e-9 * errors.max())
    # Gaps of one subject's rows in different bins may be correlated.
    inflation = max(sandwich.variance / float((errors**2).sum()), 1.0)
    noisiest = np.arange(len(errors)) == errors.argmax()

    def compute_standard_score(gaps: FloatArray) -> float:
        mean, variance = _compute_folded_moments(gaps, errors)
        return (estimate - mean) / math.sqrt(inflation * variance)

    def compute_z(null: float) -> float:
        if null < estimate:
            return max(compute_standard_score(null * noisiest), 0.0)
        return min(compute_standard_score(null * errors / errors.sum()), 0.0)

    return invert_score_test(estimate, compute_z, (0.0, 1.0), df=sandwich.df)
