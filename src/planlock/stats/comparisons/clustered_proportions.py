"""Score intervals for two proportions of clustered rows, on counts deflated by a design effect.

Rao and Scott, Biometrics 1992;48:577.
"""

from collections.abc import Sequence

import numpy as np

from planlock.catalogue.specs import Scale
from planlock.stats.comparisons.contrast import compute_side_influences
from planlock.stats.comparisons.paired_proportions import Pairs, invert_paired_score_test
from planlock.stats.comparisons.unpaired_proportions import Count, invert_unpaired_score_test
from planlock.stats.inference import Inference
from planlock.stats.intervals.delta import MIN_SUBJECT_COUNT
from planlock.stats.intervals.effective_size import compute_kish_size, count_subjects
from planlock.stats.intervals.jackknife import compute_jackknife_variance
from planlock.stats.intervals.max_influence import compute_max_subject_influence
from planlock.stats.intervals.variance import compute_mean_components, validate_cluster_sizes
from planlock.stats.statistic import FloatArray, IndexArray, RowMean


def _compute_design_effect(values: FloatArray, unit: IndexArray) -> tuple[float, int]:
    """The variance of a total over subjects divided by that over rows, at least 1; and its degrees of freedom.

    One unobserved subject, each of whose rows deviates by 1, joins both variances. So where the values do not vary, the
    rows of a subject count as copies.
    """
    errors = compute_mean_components((values, unit))
    rows = len(values)
    effect = (errors.variance * rows**2 + rows / compute_kish_size(unit)) / (float(values.var()) * rows + 1)
    return max(effect, 1.0), errors.units - 1


def _compute_side_weights(first: RowMean, second: RowMean, scale: Scale) -> tuple[float, float]:
    """Of each side in the score statistic at the estimate, with the larger as 1."""
    if scale == "difference" or not (first.estimate and second.estimate):
        return 1.0, 1.0
    larger = max(first.estimate, second.estimate)
    return second.estimate / larger, first.estimate / larger


def infer_paired_score(first: RowMean, second: RowMean, scale: Scale) -> Inference:
    """Tango's or Nam and Blackwelder's statistic on the deflated table, against t(K - 1) for K subjects."""
    validate_cluster_sizes(first.unit)
    first_weight, second_weight = _compute_side_weights(first, second, scale)
    effect, df = _compute_design_effect(first_weight * first.values - second_weight * second.values, first.unit)
    return invert_paired_score_test(Pairs(*(count / effect for count in Pairs.from_means(first, second))), scale, df)


def infer_unpaired_score(first: RowMean, second: RowMean, scale: Scale) -> Inference:
    """The score statistic on each side's deflated counts, against t(K - 1) for the side with fewer subjects.

    Subjects with rows on both sides make the two estimates correlated, and the variance allows for that.
    """
    sides = first, second
    effects, dfs = zip(
        *(_compute_design_effect(side.values.astype(np.float64), side.unit) for side in sides), strict=True
    )
    covariance_factor = _compute_covariance_factor(first, second, scale)
    return invert_unpaired_score_test(
        *_deflate_counts(sides, effects), scale, covariance_factor, correction="widening", df=min(dfs)
    )


def _compute_covariance_factor(first: RowMean, second: RowMean, scale: Scale) -> float:
    """1 - 2 C / (V1 + V2). An unobserved subject on each side joins the variances, which keeps it above zero."""
    weights = np.array(_compute_side_weights(first, second, scale))
    errors = weights[:, None] * compute_side_influences(first, second)
    max_influences = weights * (compute_max_subject_influence(first), compute_max_subject_influence(second))
    return float(1 - 2 * errors.prod(axis=0).sum() / ((errors**2).sum() + (max_influences**2).sum()))


def _compute_jackknife_design_effect(values: FloatArray, unit: IndexArray) -> tuple[float, float]:
    """Return the jackknife variance of the mean over that for independent rows, at least 1, and Satterthwaite's df."""
    variance, df = compute_jackknife_variance([RowMean(values, unit)])
    row_variance = float(values.var()) / len(values)
    return max(variance / row_variance, 1.0) if variance else 1.0, df


def _has_few_clusters(*sides: RowMean) -> bool:
    return min(count_subjects(side.unit) for side in sides) < MIN_SUBJECT_COUNT


def infer_paired_rao_scott(first: RowMean, second: RowMean, scale: Scale) -> Inference:
    """Tango's or Nam and Blackwelder's statistic on the table divided by the design effect of the differences."""
    if _has_few_clusters(first):
        return infer_paired_score(first, second, scale).mark_fallback("clustered_score")
    first_weight, second_weight = _compute_side_weights(first, second, scale)
    differences = first_weight * first.values - second_weight * second.values
    effect, df = _compute_jackknife_design_effect(differences, first.unit)
    return invert_paired_score_test(Pairs(*(count / effect for count in Pairs.from_means(first, second))), scale, df)


def infer_unpaired_rao_scott(first: RowMean, second: RowMean, scale: Scale) -> Inference:
    """The skewness-corrected score statistic on each side's counts divided by its design effect.

    The degrees of freedom are the smaller of the two sides'. The variance allows for subjects with rows on both sides.
    """
    sides = first, second
    if _has_few_clusters(*sides):
        return infer_unpaired_score(first, second, scale).mark_fallback("clustered_score")
    effects, dfs = zip(
        *(_compute_jackknife_design_effect(side.values.astype(np.float64), side.unit) for side in sides), strict=True
    )
    counts = _deflate_counts(sides, effects)
    covariance_factor = _compute_covariance_factor(first, second, scale)
    return invert_unpaired_score_test(*counts, scale, covariance_factor, correction="full", df=min(dfs))


def _deflate_counts(sides: Sequence[RowMean], effects: Sequence[float]) -> tuple[Count, Count]:
    first, second = (
        Count(*(count / effect for count in Count.from_mean(side))) for side, effect in zip(sides, effects, strict=True)
    )
    return first, second
