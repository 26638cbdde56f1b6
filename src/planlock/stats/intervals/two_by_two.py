"""Intervals for metrics of the 2×2 table that are not plain proportions."""

import math

import numpy as np
from scipy import special

from planlock.catalogue.specs import NON_NEGATIVE, Scale
from planlock.stats.comparisons.contrast import PROPORTION_DIFFERENCE_BOUNDS
from planlock.stats.comparisons.unpaired_proportions import Count, invert_unpaired_score_test
from planlock.stats.inference import (
    LOG,
    LOGIT,
    Inference,
    Link,
    NoIntervalError,
    apply_t_distribution,
    build_wald_inference,
    transform_inference,
)
from planlock.stats.intervals.effective_size import compute_effective_size, compute_kish_size
from planlock.stats.intervals.proportion import infer_wilson
from planlock.stats.intervals.ranged import infer_guarded_wilson
from planlock.stats.metrics.confusion import LikelihoodRatio, PredictiveValueAt, TwoByTwo
from planlock.stats.statistic import BoolArray, RowMean

_FROM_SIGNED = Link(lambda proportion: 2 * proportion - 1, lambda signed: (signed + 1) / 2)
_TO_JACCARD = Link(lambda f1: min(f1, 1) / (2 - min(f1, 1)), lambda jaccard: 2 * jaccard / (1 + jaccard))


def _compare_call_rates(table: TwoByTwo, called: BoolArray, scale: Scale) -> Inference:
    """Compare the proportion `called` among the positives with that among the negatives, at their effective sizes.

    Subjects with rows of both classes correlate the two proportions. The variance is inflated, never deflated, for it.
    """
    classes = [table.sample.truth, ~table.sample.truth]
    sizes = [compute_effective_size(called[rows], table.unit[rows]) for rows in classes]
    first, second = (Count(called[rows].mean().item() * n, n) for rows, (n, _) in zip(classes, sizes, strict=True))
    inflation = 1.0
    if math.isfinite(table.estimate):
        parts = np.array([np.bincount(table.unit, table.row_influence * rows) for rows in classes])
        independent_variance = (parts**2).sum()
        if independent_variance:
            inflation = max(float((parts.sum(axis=0) ** 2).sum() / independent_variance), 1.0)
    bounds = NON_NEGATIVE if scale == "ratio" else PROPORTION_DIFFERENCE_BOUNDS
    return apply_t_distribution(
        invert_unpaired_score_test(first, second, scale, inflation), min(size.df for size in sizes), bounds
    )


def infer_balanced_accuracy_score(table: TwoByTwo) -> Inference:
    """(1 + δ) / 2 at the score limits for δ = Se - (1 - Sp) (Mee, Biometrics 1984;40:1175)."""
    return transform_inference(_compare_call_rates(table, table.sample.output, "difference"), _FROM_SIGNED)


def infer_koopman(ratio: LikelihoodRatio | PredictiveValueAt) -> Inference:
    """The score interval for a likelihood ratio, as a ratio of two proportions (Koopman, Biometrics 1984;40:513)."""
    return _compare_call_rates(ratio, ratio.sample.output == ratio.positive, "ratio")


def infer_log_wald(table: LikelihoodRatio | PredictiveValueAt) -> Inference:
    """log(LR) ± z sqrt(1/x1 - 1/n1 + 1/x2 - 1/n2) (Simel, Samsa and Matchar, J Clin Epidemiol 1991;44:763)."""
    first, second = (table.tp, table.fp) if table.positive else (table.fn, table.tn)
    if not first * second:
        raise NoIntervalError(
            f"The counts of this result are {first:,} among positives and {second:,} among negatives. "
            "The standard error of the log likelihood ratio needs both above zero."
        )
    positives, negatives = table.tp + table.fn, table.fp + table.tn
    variance = (1 / first - 1 / positives) + (1 / second - 1 / negatives)
    return build_wald_inference(first * negatives / (second * positives), math.sqrt(variance), link=LOG)


def _apply_bayes_rule(value: PredictiveValueAt, ratio_inference: Inference) -> Inference:
    """The odds of disease after a result are the odds before it times that result's likelihood ratio."""
    prior, sign = float(special.logit(value.prevalence)), 1 if value.positive else -1
    link = Link(
        lambda proportion: LOG.inverse(sign * LOGIT.forward(proportion) - prior),
        lambda ratio: LOGIT.inverse(sign * (LOG.forward(ratio) + prior)),
    )
    return transform_inference(ratio_inference, link, falling=not value.positive)


def infer_predictive_value_score(value: PredictiveValueAt) -> Inference:
    """Bayes' rule at Koopman's limits for the likelihood ratio. The prevalence is taken as known."""
    return _apply_bayes_rule(value, infer_koopman(value))


def infer_mercaldo(value: PredictiveValueAt) -> Inference:
    """The standard logit interval (Mercaldo, Lau and Zhou, Stat Med 2007;26:2170): Bayes' rule at `infer_log_wald`."""
    return _apply_bayes_rule(value, infer_log_wald(value))


def infer_f1_wilson(table: TwoByTwo) -> Inference:
    """F1 = 2 J / (1 + J) at Wilson's limits for the proportion J = TP / (TP + FP + FN).

    Lam, Gopal and Qian, arXiv:2309.14621, 2023.
    """
    truth, calls = table.sample.truth, table.sample.output
    counted = truth | calls
    return transform_inference(infer_wilson(RowMean((truth & calls)[counted], table.unit[counted])), _TO_JACCARD)


def infer_agreement_wilson(table: TwoByTwo) -> Inference:
    """`infer_guarded_wilson` for kappa or MCC.

    Near perfect agreement one error among m positives and n negatives costs (m + n) / (4 m n) of the range, and the
    worst-case size is its inverse.
    """
    classes = [table.unit[rows] for rows in (table.sample.truth, ~table.sample.truth)]
    if not all(map(len, classes)):
        raise NoIntervalError("The interval needs both reference-positive and reference-negative rows.")
    return infer_guarded_wilson(table, (-1.0, 1.0), 4 / sum(1 / compute_kish_size(unit) for unit in classes))
