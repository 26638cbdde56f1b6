"""Intervals for a point of the ROC curve, for a part of its area, and for average precision."""

import math
from typing import cast

import numpy as np

from planlock.stats.inference import Inference, apply_t_distribution, combine_widest, invert_score_test
from planlock.stats.intervals.effective_size import EffectiveSize, compute_effective_size, compute_kish_size
from planlock.stats.intervals.proportion import invert_binomial_test
from planlock.stats.intervals.ranged import compute_sandwich_size, infer_guarded_wilson, infer_wilson_from_variance
from planlock.stats.metrics.curve import AveragePrecision, CurvePoint, PartialAuc
from planlock.stats.resampling.replicates import Replicates
from planlock.stats.statistic import FloatArray, Statistic


def infer_profile_score(point: CurvePoint) -> Inference:
    """Inverts the smallest, over thresholds, of the sum of the two classes' squared score statistics.

    If sensitivity is θ at the true threshold, the proportions of either class above it are binomial around θ
    and 1 - target. The threshold is unknown, so Wilson's statistics are minimised over it. Only departures that
    support the claim count, which allows for ties.
    """
    called = point.rank < point.ranks_called
    positives, negatives = (
        compute_effective_size(called[rows], point.unit[rows]) for rows in (point.truth, ~point.truth)
    )
    return invert_profile_score(point, positives, negatives)


def invert_profile_score(point: CurvePoint, positives: EffectiveSize, negatives: EffectiveSize) -> Inference:
    """`infer_profile_score` at the given effective size of each class."""
    true_rates = point.roc[1]
    strict_penalty, lax_penalty = compute_threshold_penalties(point, negatives)

    def compute_z(null: float) -> float:
        above = (_compute_squared_scores(true_rates - null, null, positives.rows) + strict_penalty).min()
        below = (_compute_squared_scores(null - true_rates, null, positives.rows) + lax_penalty).min()
        return math.sqrt(above) - math.sqrt(below)

    return invert_score_test(point.estimate, compute_z, (0.0, 1.0), df=min(positives.df, negatives.df))


def compute_threshold_penalties(point: CurvePoint, negatives: EffectiveSize) -> tuple[FloatArray, FloatArray]:
    """Return, for each threshold, the squared score statistics for its being too strict and too lax.

    The true threshold keeps within the allowed rate, and the next one down does not.
    """
    false_rates, allowed = point.roc[0], float(point.false_rate)
    return (
        _compute_squared_scores(allowed - np.append(false_rates[1:], 1), allowed, negatives.rows),
        _compute_squared_scores(false_rates - allowed, allowed, negatives.rows),
    )


def _compute_squared_scores(gaps: FloatArray, proportion: float, rows: float) -> FloatArray:
    return np.asarray(np.maximum(gaps, 0) ** 2 * (rows / (proportion * (1 - proportion))))


def infer_bootstrap_wilson(replicates: Replicates) -> Inference:
    """Wilson's interval at the size that the bootstrap's variance implies, and at most the rows of the class."""
    point = cast(CurvePoint, replicates.statistics[0])
    unit = point.unit[point.truth]
    variance = float(np.nanvar(replicates.values, ddof=1))
    return infer_wilson_from_variance(point.estimate, variance, compute_kish_size(unit), len(unit))


def infer_average_precision_beta(precision: AveragePrecision) -> Inference:
    """`infer_guarded_beta`, with the Kish size of the smaller class as the worst case."""
    worst_case_size = min(compute_kish_size(precision.unit[rows]) for rows in (precision.truth, ~precision.truth))
    return infer_guarded_beta(precision, compute_leave_one_out_precision(precision), worst_case_size)


def compute_leave_one_out_precision(precision: AveragePrecision) -> float:
    """Return the average of (TP - 1) / (TP + FP - 1), without the upward bias of counting each positive itself."""
    others = (precision.positives + precision.negatives).cumsum() - 1
    left_out = np.divide(precision.positives.cumsum() - 1, others, out=np.ones(len(others)), where=others > 0)
    return float(np.average(left_out, weights=precision.positives))


def infer_guarded_beta(statistic: Statistic, unbiased: float, worst_case_size: float) -> Inference:
    """Clopper and Pearson's limits at `compute_sandwich_size`, around the estimate and around its unbiased form."""
    estimate, (rows, df) = compute_sandwich_size(statistic, (0.0, 1.0), worst_case_size)
    tails = (invert_binomial_test(rows * proportion, rows * (1 - proportion)) for proportion in (estimate, unbiased))
    return apply_t_distribution(combine_widest(*tails), df, (0.0, 1.0))


def infer_partial_auc_wilson(area: PartialAuc) -> Inference:
    """`infer_guarded_wilson`. The worst-case size is the smaller of the positives and the negatives in range."""
    width = float(area.false_rate)
    positives, negatives = (compute_kish_size(area.unit[rows]) for rows in (area.truth, ~area.truth))
    return infer_guarded_wilson(area, (0.0, width), min(positives, negatives * width))
