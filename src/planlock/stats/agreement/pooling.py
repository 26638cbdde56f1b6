"""Random-effects pooling of independent estimates: REML, with a truncated Hartung-Knapp interval."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special
from scipy.optimize import brentq

from planlock.catalogue.specs import NON_NEGATIVE
from planlock.stats.infer import EstimationResult
from planlock.stats.inference import IDENTITY, LOG, LOGIT, Link
from planlock.stats.intervals.variance import compute_auc_components, compute_mean_components
from planlock.stats.metrics.curve import Auc
from planlock.stats.statistic import FloatArray, RowMean

_GRID_SIZE = 200
_REFERENCE_CONFIDENCE = 0.95


class RandomEffectsFit(NamedTuple):
    mean: float
    standard_error: float
    """The larger of Hartung and Knapp's and Wald's."""
    tau2: float
    i2: float
    """(Q - k + 1) / Q, at least 0."""
    level_count: int

    def compute_confidence_limits(self, confidence: float) -> tuple[float, float]:
        """mean ± t(k - 1) SE (Hartung and Knapp, Stat Med 2001;20:1771)."""
        return self._compute_limits(confidence, self.standard_error, self.level_count - 1)

    def compute_prediction_limits(self, confidence: float) -> tuple[float, float]:
        """mean ± t(k - 2) sqrt(tau² + SE²) (Higgins et al., J R Stat Soc A 2009;172:137). NaN for k = 2."""
        return self._compute_limits(confidence, math.sqrt(self.tau2 + self.standard_error**2), self.level_count - 2)

    def _compute_limits(self, confidence: float, error: float, df: int) -> tuple[float, float]:
        half_width = float(special.stdtrit(df, (1 + confidence) / 2)) * error
        return self.mean - half_width, self.mean + half_width


def _estimate_tau2(estimates: FloatArray, variances: FloatArray) -> float:
    """Return the tau² >= 0 that minimises Σ log(v + tau²) + log Σ w + Σ w (y - mean)², for w = 1 / (v + tau²)."""

    def compute_deviance(tau2: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return the criterion and its derivative at each value of `tau2`."""
        weights = 1 / (variances + tau2[:, None])
        total = weights.sum(axis=1)
        squares = weights * (estimates - (weights @ estimates / total)[:, None]) ** 2
        derivative = total - (weights**2).sum(axis=1) / total - (weights * squares).sum(axis=1)
        return np.log(total) + (squares - np.log(weights)).sum(axis=1), derivative

    # The criterion can have several local minima, so each is bracketed on a grid.
    grid = np.append(
        0, np.geomspace(1e-4 * variances.min(), 4 * (np.ptp(estimates) ** 2 + variances.max()), _GRID_SIZE)
    )
    derivatives = compute_deviance(grid)[1]

    def compute_derivative(tau2: float) -> float:
        return float(compute_deviance(np.array([tau2]))[1][0])

    minima = [
        brentq(compute_derivative, float(grid[index]), float(grid[index + 1]), xtol=1e-10 * float(grid[1]))
        for index in np.flatnonzero((derivatives[:-1] < 0) & (derivatives[1:] >= 0))
    ]
    candidates = np.array([0.0, *minima])
    return float(candidates[compute_deviance(candidates)[0].argmin()])


def fit_random_effects(estimates: FloatArray, variances: FloatArray) -> RandomEffectsFit:
    """Fit two or more `estimates` with known, positive `variances`."""
    df, tau2 = len(estimates) - 1, _estimate_tau2(estimates, variances)
    weights = 1 / (variances + tau2)
    mean = float(np.average(estimates, weights=weights))
    inflation = max(float(weights @ (estimates - mean) ** 2) / df, 1.0)
    cochran_q = float(((estimates - np.average(estimates, weights=1 / variances)) ** 2 / variances).sum())
    return RandomEffectsFit(mean, math.sqrt(inflation / weights.sum()), tau2, 1 - df / max(cochran_q, df), df + 1)


def select_pooling_link(bounds: tuple[float, float], *, is_difference: bool) -> tuple[str, Link]:
    """Return the name and the link of the scale on which a quantity within `bounds` is pooled."""
    lower, upper = bounds
    if is_difference or not (bounds == NON_NEGATIVE or math.isfinite(upper - lower)):
        return "identity", IDENTITY
    if bounds == NON_NEGATIVE:
        return "log", LOG
    name, factor = ("fisher_z", 0.5) if bounds == (-1, 1) else ("logit", 1.0)
    return name, Link(
        lambda value: factor * LOGIT.forward((value - lower) / (upper - lower)),
        lambda value: lower + (upper - lower) * LOGIT.inverse(value / factor),
    )


def _compute_logit_proportion(proportion: RowMean) -> tuple[float, float]:
    """log(x / (n - x)) and 1 / x + 1 / (n - x), with ½ added to both counts if one is 0.

    The counts of clustered rows are divided by their design effect, at least 1. At 0% or 100% each subject counts once.
    """
    row_count, subject_count, value = len(proportion.unit), len(np.unique(proportion.unit)), proportion.estimate
    if value in (0, 1):
        counts = subject_count * value + 0.5, subject_count * (1 - value) + 0.5
    else:
        size: float = subject_count
        if 1 < subject_count < row_count:
            variance = compute_mean_components((proportion.values.astype(float), proportion.unit)).variance
            size = value * (1 - value) / max(variance, value * (1 - value) / row_count)
        counts = size * value, size * (1 - value)
    return math.log(counts[0] / counts[1]), 1 / counts[0] + 1 / counts[1]


def transform_level_estimate(result: EstimationResult, link: Link) -> tuple[float, float] | None:
    """Return the estimate on the scale of `link` and its variance, or None if either is not finite and usable.

    A proportion has its binomial variance and an AUC DeLong's. Any other variance follows from the width of the
    planned method's 95% interval on that scale, or from its one finite half.
    """
    if result.estimate is None:
        return None
    statistic, centre = result.statistics[0], link.forward(result.estimate)
    is_plain = result.estimand.comparison_kind == "single" and statistic.design is None
    if is_plain and isinstance(statistic, RowMean) and statistic.values.dtype == np.bool_:
        return _compute_logit_proportion(statistic)
    if not (result.inference and math.isfinite(centre)):
        return None
    if is_plain and isinstance(statistic, Auc):
        if min(len(np.unique(statistic.unit[mask])) for mask in (statistic.truth, ~statistic.truth)) < 2:
            return None
        variance = compute_auc_components(statistic).variance / (result.estimate * (1 - result.estimate)) ** 2
    else:
        limits = result.inference.compute_interval(_REFERENCE_CONFIDENCE)
        distances = [abs(limit - centre) for limit in map(link.forward, limits) if math.isfinite(limit)]
        variance = float(np.mean(distances or 0.0) / special.ndtri((1 + _REFERENCE_CONFIDENCE) / 2)) ** 2
    return (centre, variance) if variance > 0 else None
