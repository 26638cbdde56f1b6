"""Intervals on the cluster jackknife (CR3) variance of means, with Satterthwaite's degrees of freedom.

Bell and McCaffrey, Surv Methodol 2002;28:169, as R's clubSandwich computes them for a model with one mean for each
sample and independence as the working model.
"""

from collections.abc import Sequence

import numpy as np

from planlock.catalogue.specs import Scale
from planlock.stats.comparisons.contrast import build_wald_contrast, compute_gradient
from planlock.stats.inference import Inference, NoIntervalError, transform_inference
from planlock.stats.intervals.delta import MIN_SUBJECT_COUNT, build_link_inference, is_inside_bounds
from planlock.stats.intervals.effective_size import count_subjects
from planlock.stats.intervals.mean import infer_betting
from planlock.stats.intervals.proportion import infer_clopper_pearson, infer_wilson
from planlock.stats.intervals.ranged import build_rescaling_link
from planlock.stats.statistic import RowMean, zero_cancellation_error


def compute_jackknife_variance(means: Sequence[RowMean], coefficients: Sequence[float] = (1.0,)) -> tuple[float, float]:
    """Return the variance of Σ coefficient × mean, and its degrees of freedom. The means may share clusters.

    The variance is the sum over clusters of the squared change when one is left out. The degrees of freedom are
    tr(M)² / tr(M²), where M is the covariance matrix of those changes for independent rows of equal variance.
    """
    unit_count = 1 + max(int(mean.unit.max(initial=0)) for mean in means)
    sizes = np.array([np.bincount(mean.unit, minlength=unit_count) for mean in means])
    min_cluster_count = int(np.count_nonzero(sizes, axis=1).min())
    if min_cluster_count < 2:
        raise NoIntervalError(f"A variance needs at least two subjects on each side; found {min_cluster_count}.")
    row_counts = sizes.sum(axis=1, keepdims=True)
    factors = np.array(coefficients)[:, None] / (1 - sizes / row_counts)
    terms = factors * np.array([mean.compute_unit_influence(unit_count) for mean in means])
    changes = zero_cancellation_error(terms.sum(axis=0), np.abs(terms).sum(axis=0))
    # M = diag(diagonal) - vectorsᵀ vectors, which is never formed.
    factors /= np.abs(factors).max()
    diagonal = ((factors / row_counts) ** 2 * sizes).sum(axis=0)
    vectors = factors * sizes / row_counts**1.5
    squares = (vectors**2).sum(axis=0)
    trace_of_square = (diagonal * (diagonal - 2 * squares)).sum() + ((vectors @ vectors.T) ** 2).sum()
    return float((changes**2).sum()), float((diagonal - squares).sum() ** 2 / trace_of_square)


def infer_proportion(proportion: RowMean) -> Inference:
    """logit(p) ± t SE / (p (1 - p)), with a design effect of at least 1.

    At p = 0 or 1 the limits are Clopper and Pearson's for the rows, so that a first error cannot narrow the interval.
    With fewer than `MIN_SUBJECT_COUNT` clusters they are Wilson's at the guarded effective size.
    """
    estimate = proportion.estimate
    if count_subjects(proportion.unit) < MIN_SUBJECT_COUNT:
        return infer_wilson(proportion).mark_fallback("guarded_wilson")
    if estimate in (0, 1):
        return infer_clopper_pearson(proportion).mark_fallback("clopper_pearson")
    variance, df = compute_jackknife_variance([proportion])
    binomial_variance = estimate * (1 - estimate) / len(proportion.unit)
    return build_link_inference(estimate, max(variance, binomial_variance), df, (0.0, 1.0))


def infer_bounded_mean(mean: RowMean, bounds: tuple[float, float]) -> Inference:
    """The t interval on the logit scale within `bounds`.

    Without variance, or with fewer than `MIN_SUBJECT_COUNT` clusters, the limits are the betting bounds.
    """
    if count_subjects(mean.unit) >= MIN_SUBJECT_COUNT and is_inside_bounds([mean.estimate], bounds):
        variance, df = compute_jackknife_variance([mean])
        if variance:
            return build_link_inference(mean.estimate, variance, df, bounds)
    rescaled = RowMean((mean.values - bounds[0]) / (bounds[1] - bounds[0]), mean.unit)
    return transform_inference(infer_betting(rescaled), build_rescaling_link(bounds)).mark_fallback("betting")


def infer_contrast(first: RowMean, second: RowMean, scale: Scale) -> Inference:
    """The difference, or the log of the ratio, ± t SE."""
    first_slope, second_slope = compute_gradient(first.estimate, second.estimate, scale)
    variance, df = compute_jackknife_variance([first, second], (first_slope, -second_slope))
    return build_wald_contrast(first.estimate, second.estimate, scale, variance, df=df)
