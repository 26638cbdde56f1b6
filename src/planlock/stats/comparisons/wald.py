"""The textbook comparisons of the form estimate ± quantile × standard error."""

import math

import numpy as np

from planlock.catalogue.specs import Scale
from planlock.stats.comparisons.contrast import (
    build_wald_contrast,
    compute_correlation,
    compute_gradient,
    compute_side_influences,
)
from planlock.stats.inference import Inference, NoIntervalError
from planlock.stats.intervals.effective_size import count_subjects
from planlock.stats.intervals.variance import Components, compute_auc_components, compute_mean_components
from planlock.stats.metrics.curve import Auc
from planlock.stats.statistic import RowMean, Statistic, zero_cancellation_error


def _subtract_components(first: Components, second: Components, weights: tuple[float, float]) -> Components:
    return Components(weights[0] * first.by_class - weights[1] * second.by_class, first.present, first.units)


def infer_paired_auc(first: Auc, second: Auc, scale: Scale) -> Inference:
    """A1 - A2 ± z sqrt(V1 + V2 - 2 C), from the differences of the placements.

    DeLong et al., Biometrics 1988;44:837, and for clusters Obuchowski, Biometrics 1997;53:567.
    """
    areas = first.estimate, second.estimate
    components = _subtract_components(
        compute_auc_components(first), compute_auc_components(second), compute_gradient(*areas, scale)
    )
    return build_wald_contrast(*areas, scale, components.variance)


def infer_paired_t(first: RowMean, second: RowMean, scale: Scale) -> Inference:
    """The mean difference ± t(K - 1) times its standard error over K units, which for single rows is s / sqrt(n)."""
    means = first.estimate, second.estimate
    weights = compute_gradient(*means, scale)
    components = compute_mean_components((weights[0] * first.values - weights[1] * second.values, first.unit))
    return build_wald_contrast(*means, scale, components.variance, df=components.units - 1)


def infer_welch(first: Auc | RowMean, second: Auc | RowMean, scale: Scale) -> Inference:
    """θ1 - θ2 ± t sqrt(V1 + V2 - 2 C) with Welch's degrees of freedom (Biometrika 1947;34:28), as in t.test and pROC.

    C comes from subjects with rows on both sides, and is otherwise zero.
    """
    estimates = first.estimate, second.estimate
    weights = compute_gradient(*estimates, scale)
    sides = [
        compute_auc_components(side) if isinstance(side, Auc) else compute_mean_components((side.values, side.unit))
        for side in (first, second)
    ]
    variances = [weight**2 * side.variance for weight, side in zip(weights, sides, strict=True)]
    if not any(variances):
        return build_wald_contrast(*estimates, scale, 0.0)
    df = 1 / sum((part / sum(variances)) ** 2 / (side.units - 1) for part, side in zip(variances, sides, strict=True))
    shared = 2 * compute_correlation(first, second) * math.sqrt(variances[0] * variances[1])
    df = min(df, len(np.union1d(first.unit, second.unit)) - 1)
    return build_wald_contrast(*estimates, scale, max(sum(variances) - shared, 0.0), df=df)


def infer_proportions(first: RowMean, second: RowMean, scale: Scale) -> Inference:
    """p1 - p2, or log(p1 / p2), ± z SE by the delta method.

    For the log ratio of independent samples, SE² = 1/x1 - 1/n1 + 1/x2 - 1/n2 (Katz et al., Biometrics 1978;34:469).
    For paired predictive values see Moskowitz and Pepe, Clin Trials 2006;3:272.
    """
    return build_wald_contrast(first.estimate, second.estimate, scale, _sum_squared_influences(first, second, scale))


def _sum_squared_influences(first: Statistic, second: Statistic, scale: Scale) -> float:
    weights, sides = compute_gradient(first.estimate, second.estimate, scale), compute_side_influences(first, second)
    influence = zero_cancellation_error(weights[0] * sides[0] - weights[1] * sides[1], weights[0] * np.abs(sides[0]))
    return float((influence * influence).sum())


def infer_delta_contrast(first: Statistic, second: Statistic, scale: Scale) -> Inference:
    """The difference, or the log of the ratio, ± t(K - 1) times its sandwich standard error over K subjects."""
    subject_count = count_subjects(np.concatenate([first.unit, second.unit]))
    if subject_count < 2:
        raise NoIntervalError(f"A variance needs at least two subjects; found {subject_count}.")
    variance = _sum_squared_influences(first, second, scale) * subject_count / (subject_count - 1)
    return build_wald_contrast(first.estimate, second.estimate, scale, variance, df=subject_count - 1)
