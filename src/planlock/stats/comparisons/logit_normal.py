"""The difference or ratio of two bounded estimates whose logits are taken as bivariate normal.

This is the parametric simulation interval of Krinsky and Robb (Rev Econ Stat 1986;68:715), computed by quadrature
instead of random draws. A Wald interval ignores that the variance falls toward the end of the range. MOVER allows for
that, but does not let the two sides' skewness cancel, and so loses most of its power when they are highly correlated.
"""

import math

import numpy as np
from scipy import special

from planlock.catalogue.specs import Scale
from planlock.stats.comparisons.contrast import compute_correlation
from planlock.stats.comparisons.mover import build_mover_inference, nest_intervals
from planlock.stats.comparisons.tilted import infer_tilted_score
from planlock.stats.inference import Inference, invert_score_test
from planlock.stats.intervals import auc
from planlock.stats.intervals.delta import MIN_SUBJECT_COUNT, count_smallest_class_subjects, is_inside_bounds
from planlock.stats.intervals.variance import Sandwich, compute_auc_components
from planlock.stats.metrics.curve import Auc
from planlock.stats.scales import compute_contrast, compute_contrast_bounds
from planlock.stats.statistic import Statistic

_NODES = np.linspace(-8, 8, 321)
_WEIGHTS = special.softmax(-(_NODES**2) / 2)
# Above this the two sides count as identical, and their difference as having no variance.
_MAX_CORRELATION = 1 - 1e-9
_MIN_TAIL_PROBABILITY = 1e-300


def _build_inference(
    first: Statistic,
    second: Statistic,
    scale: Scale,
    variances: tuple[float, float],
    bounds: tuple[float, float] = (0.0, 1.0),
) -> Inference | None:
    """Invert the probability that the contrast is beyond the null value, with its normal score referred to t.

    The degrees of freedom are the subjects of the smallest class minus 1. Return None if a side is on one of `bounds`,
    or if a side or the difference has no variance. A ratio needs a lower bound of 0.
    """
    estimates, correlation = (first.estimate, second.estimate), compute_correlation(first, second)
    if not (all(variances) and is_inside_bounds(estimates, bounds) and abs(correlation) < _MAX_CORRELATION):
        return None
    span = bounds[1] - bounds[0]
    positions = (np.array(estimates) - bounds[0]) / span
    logits, errors = special.logit(positions), np.sqrt(variances) / (span * positions * (1 - positions))
    estimate = float(compute_contrast(estimates, scale))

    def compute_tail_score(index: int, null: float) -> float:
        """Return the normal score of the probability that side `index` minus, or over, the other is below `null`."""
        other_positions = special.expit(logits[1 - index] + errors[1 - index] * _NODES)
        thresholds = other_positions + null / span if scale == "difference" else other_positions * null
        residuals = special.logit(thresholds.clip(0, 1)) - logits[index] - correlation * errors[index] * _NODES
        tail = float(_WEIGHTS @ special.ndtr(residuals / (errors[index] * math.sqrt(1 - correlation**2))))
        return float(special.ndtri(min(max(tail, _MIN_TAIL_PROBABILITY), 0.5)))

    def compute_z(null: float) -> float:
        if null < estimate:
            return -compute_tail_score(0, null)
        return compute_tail_score(1, -null if scale == "difference" else 1 / null)

    df = min(map(count_smallest_class_subjects, (first, second))) - 1
    return invert_score_test(estimate, compute_z, compute_contrast_bounds(bounds, scale), df=df)


def infer_contrast(bounds: tuple[float, float], first: Statistic, second: Statistic, scale: Scale) -> Inference:
    """The interval on the sandwich covariance of a metric within `bounds`.

    Where it does not exist, or a class has fewer than `MIN_SUBJECT_COUNT` subjects, `infer_tilted_score` applies.
    """
    inference = None
    if min(map(count_smallest_class_subjects, (first, second))) >= MIN_SUBJECT_COUNT:
        variances = Sandwich.from_statistic(first).variance, Sandwich.from_statistic(second).variance
        inference = _build_inference(first, second, scale, variances, bounds)
    return inference or infer_tilted_score(first, second, scale).mark_fallback("tilted_score")


def infer_aucs(first: Auc, second: Auc, scale: Scale) -> Inference:
    """The interval on DeLong's or Obuchowski's variances. Where it does not exist, `infer_aucs_mover` applies."""
    variances = compute_auc_components(first).variance, compute_auc_components(second).variance
    inference = _build_inference(first, second, scale, variances)
    return inference or infer_aucs_mover(first, second, scale).mark_fallback("mover")


def infer_aucs_mover(first: Auc, second: Auc, scale: Scale) -> Inference:
    """MOVER on each side's logit limits, with the correlation of the placements."""
    # A correlation of exactly 1 would leave two equal AUCs of 0.5 an interval of no width.
    correlation = min(compute_correlation(first, second), _MAX_CORRELATION)
    sides = auc.infer_logit(first), auc.infer_logit(second)
    return nest_intervals(build_mover_inference((first.estimate, second.estimate), sides, correlation, scale))
