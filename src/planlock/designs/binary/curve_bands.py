"""Pointwise 95% confidence bands for ROC and calibration curves.

A band follows from the published curve, the model's outputs and one design effect for each class or curve, so it
discloses no subject's reference class.
"""

import numpy as np

from planlock.results.descriptives import ConfidenceBand, Curve
from planlock.stats.intervals.effective_size import count_subjects
from planlock.stats.intervals.proportion import invert_wilson_test
from planlock.stats.statistic import FloatArray, IndexArray, Sample

MIN_CLUSTER_COUNT = 20
"""The clusters that the estimate of a design effect needs."""

_NORMAL_QUANTILE = 1.959963984540054
# Two intervals at this level hold jointly at 95%, by Bonferroni's inequality.
_RECTANGLE_SIDE_LEVEL = 0.975


def _compute_design_effect(residuals: FloatArray, unit: IndexArray) -> float | None:
    """Return the variance of the sum of `residuals` with clusters over that without, and at least 1."""
    cluster_count = count_subjects(unit)
    if cluster_count == len(unit):
        return 1.0
    if cluster_count < MIN_CLUSTER_COUNT:
        return None
    centred = residuals - residuals.mean()
    if np.ptp(centred) == 0:
        return len(unit) / cluster_count
    return max(1.0, float(np.square(np.bincount(unit, centred)).sum() / np.square(centred).sum()))


def _compute_rate_limits(rates: tuple[float, ...], scores: FloatArray, unit: IndexArray) -> FloatArray | None:
    """Return Wilson limits of shape (2, len(rates)) for one class, at the effective size of the ranks of `scores`."""
    ranks = scores
    if count_subjects(unit) < len(unit):
        _, inverse, counts = np.unique(scores, return_inverse=True, return_counts=True)
        ranks = (counts.cumsum() - counts / 2)[inverse]
    design_effect = _compute_design_effect(ranks, unit)
    if design_effect is None:
        return None
    effective_size = len(scores) / design_effect
    return np.array(
        [invert_wilson_test(rate, effective_size).compute_interval(_RECTANGLE_SIDE_LEVEL) for rate in rates]
    ).T


def compute_roc_band(roc: Curve, sample: Sample) -> ConfidenceBand | None:
    """Join the outer corners of a 95% confidence rectangle at each point of `roc`. A weighted `sample` has no band."""
    if sample.is_weighted:
        return None
    x_limits, y_limits = (
        _compute_rate_limits(rates, sample.output[class_mask], sample.unit[class_mask])
        for rates, class_mask in ((roc.x, ~sample.truth), (roc.y, sample.truth))
    )
    if x_limits is None or y_limits is None:
        return None
    return ConfidenceBand(
        lower=Curve(x=x_limits[1].tolist(), y=y_limits[0].tolist()),
        upper=Curve(x=x_limits[0].tolist(), y=y_limits[1].tolist()),
    )


def compute_calibration_band(
    smooth: Curve, squared_weights: FloatArray, bin_risks: FloatArray, sample: Sample
) -> ConfidenceBand | None:
    """Return `smooth` ± 1.96 standard errors, within [0, 1]. A weighted `sample` has no band.

    The curve is a weighted sum of outcomes, so its variance is the sum of w² p (1 - p), with p from the curve.
    `squared_weights`, of shape (points, bins), holds the sum of w² over the rows at each of `bin_risks`.
    """
    if sample.is_weighted or not smooth.x:
        return None
    design_effect = _compute_design_effect(sample.truth - np.interp(sample.output, smooth.x, smooth.y), sample.unit)
    if design_effect is None:
        return None
    # A fitted rate of 0 or 1 would claim that the outcome has no variance.
    min_rate = 1 / (len(sample.output) + 1)
    rates = np.interp(bin_risks, smooth.x, smooth.y).clip(min_rate, 1 - min_rate)
    half_width = _NORMAL_QUANTILE * np.sqrt(design_effect * squared_weights @ (rates * (1 - rates)))
    lower, upper = (Curve(x=smooth.x, y=(smooth.y + sign * half_width).clip(0, 1).tolist()) for sign in (-1, 1))
    return ConfidenceBand(lower=lower, upper=upper)
