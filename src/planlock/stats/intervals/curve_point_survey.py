"""Guarded design-based intervals for a point of the ROC curve, which also allow for tied scores.

Linearisation assumes a smooth curve. With ties, the sample can select another threshold than the population, and the
error of the estimate is then a whole step of the curve.
"""

import math
from functools import partial
from typing import NamedTuple, cast

import numpy as np
from scipy import special

from planlock.catalogue.guards import THRESHOLD_SIZE_FACTOR, Guard
from planlock.catalogue.specs import Scale, Side
from planlock.stats.comparisons.steps import is_tied
from planlock.stats.design_variance import NEGLIGIBLE_VARIANCE, compute_design_correlation, get_sampling_design
from planlock.stats.inference import Inference, combine_widest, invert_limits
from planlock.stats.intervals import compared_survey, guarded_survey
from planlock.stats.intervals.curve import compute_threshold_penalties, invert_profile_score
from planlock.stats.intervals.effective_size import EffectiveSize, compute_kish_size
from planlock.stats.intervals.monotone_survey import infer_monotone
from planlock.stats.intervals.weighted import get_contrast_link
from planlock.stats.metrics.curve import CurvePoint
from planlock.stats.metrics.weighted import WeightedStatistic
from planlock.stats.statistic import BoolArray, FloatArray


class _Thresholds(NamedTuple):
    """Each array has one entry for each threshold of a curve."""

    rates: FloatArray
    """The estimate if that threshold is selected."""
    penalties: FloatArray
    """The squared score statistic against its being the population's threshold."""
    size: EffectiveSize
    """Of the class in which `rates` are proportions."""


def infer_beta(point: WeightedStatistic, *, guard: Guard) -> Inference:
    """`guarded_survey.infer_beta` under the monotone rule, widened to the profile score limits if `point` is tied."""
    return infer_monotone(point, partial(_infer_beta_or_profile_score, guard=guard))


def infer_contrast(first: WeightedStatistic, second: WeightedStatistic, scale: Scale, *, guard: Guard) -> Inference:
    """`compared_survey.infer_contrast`, widened to `_infer_over_threshold_pairs` if either side is tied."""
    smooth = compared_survey.infer_contrast(first, second, scale, guard=guard)
    if not (is_tied(first) or is_tied(second)):
        return smooth
    return combine_widest(smooth, _infer_over_threshold_pairs(first, second, scale))


def _infer_beta_or_profile_score(point: WeightedStatistic, *, guard: Guard) -> Inference:
    smooth = guarded_survey.infer_beta(point, guard=guard)
    if not is_tied(point):
        return smooth
    return combine_widest(smooth, invert_profile_score(_get_curve(point), *_compute_class_sizes(point)))


def _infer_over_threshold_pairs(first: WeightedStatistic, second: WeightedStatistic, scale: Scale) -> Inference:
    """The outermost limits over the pairs of adverse thresholds, each at the quantile sqrt(t² - u₁² - u₂²).

    u² is a threshold's penalty in `invert_profile_score`. At fixed thresholds the sides are two proportions, whose
    Wilson limits are combined by MOVER (Newcombe, Stat Med 1998;17:2635), on the log scale for a ratio. Their
    correlation is that at the selected thresholds, reduced in proportion to `_compute_max_correlation`.
    """
    sides, selected_correlation = (
        (_list_thresholds(first), _list_thresholds(second)),
        _compute_correlation(first, second),
    )
    selected_maximum = _compute_max_correlation(np.array([first.estimate, second.estimate]))
    df = min(thresholds.size.df for thresholds in sides)
    sizes = np.array([[thresholds.size.rows] for thresholds in sides])
    to_link_scale = np.log if scale == "ratio" else np.asarray

    def compute_limit(alpha: float, side: Side) -> float:
        rates, quantiles = _select_threshold_pairs(
            _select_adverse_thresholds(sides[0], side),
            _select_adverse_thresholds(sides[1], Side(-side)),
            float(special.stdtrit(df, alpha)),
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            correlation = selected_correlation * np.fmin(_compute_max_correlation(rates) / selected_maximum, 1)
            own_limits = _compute_wilson_limits(rates, sizes, np.outer([side, -side], quantiles))
            centres = to_link_scale(rates)
            distances = np.abs(centres - to_link_scale(own_limits))
            variances = (distances[0] - distances[1]) ** 2 + 2 * (1 - correlation) * distances[0] * distances[1]
            limits = side * (centres[0] - centres[1]) - np.sqrt(variances)
        # A rate of 0 leaves a ratio without a limit.
        return get_contrast_link(scale).inverse(side * float(np.where(np.isnan(limits), -math.inf, limits).min()))

    return invert_limits(compute_limit)


def _select_adverse_thresholds(thresholds: _Thresholds, side: Side) -> _Thresholds:
    """Return the thresholds whose penalty is below that of each one that is further from a claim on `side`."""
    rates, penalties = thresholds.rates[::side], thresholds.penalties[::side]
    is_kept = penalties < np.minimum.accumulate(np.append(math.inf, penalties[:-1]))
    return _Thresholds(rates[is_kept], penalties[is_kept], thresholds.size)


def _select_threshold_pairs(first: _Thresholds, second: _Thresholds, quantile: float) -> tuple[FloatArray, FloatArray]:
    """Return the rates (2 × pairs) of the pairs that `quantile` does not reject, and the quantile that each leaves."""
    masks = [thresholds.penalties <= quantile**2 for thresholds in (first, second)]
    remaining = quantile**2 - np.add.outer(first.penalties[masks[0]], second.penalties[masks[1]])
    rows, columns = np.nonzero(remaining >= 0)
    return np.array([first.rates[masks[0]][rows], second.rates[masks[1]][columns]]), np.sqrt(remaining[rows, columns])


def _compute_max_correlation(rates: FloatArray) -> FloatArray:
    """Return sqrt(p (1 - q) / (q (1 - p))), the correlation of nested events with the two `rates` p <= q."""
    low, high = rates.min(axis=0), rates.max(axis=0)
    with np.errstate(invalid="ignore"):
        return np.asarray(np.sqrt(low * (1 - high) / (high * (1 - low))))


def _compute_wilson_limits(rates: FloatArray, size: FloatArray, quantiles: FloatArray) -> FloatArray:
    """Return Wilson's lower limits at positive normal `quantiles`, and his upper limits at negative ones."""
    half_widths = quantiles * np.sqrt(size * rates * (1 - rates) + quantiles**2 / 4)
    return np.asarray((size * rates + quantiles**2 / 2 - half_widths) / (size + quantiles**2))


def _list_thresholds(point: WeightedStatistic) -> _Thresholds:
    curve, (positives, negatives) = _get_curve(point), _compute_class_sizes(point)
    penalties = np.maximum(*compute_threshold_penalties(curve, negatives))
    # The selected threshold can miss the target by the rounding error of sums of weights.
    penalties[curve.ranks_called] = 0
    return _Thresholds(curve.roc[1], penalties, positives)


def _compute_correlation(first: WeightedStatistic, second: WeightedStatistic) -> float:
    """Return the design-based correlation of the two proportions at the selected thresholds, or 0 without variance."""
    influences = [
        _compute_mean_influence(point, curve.truth, np.asarray(curve.rank < curve.ranks_called, np.float64))
        for point in (first, second)
        for curve in [_get_curve(point)]
    ]
    return compute_design_correlation(get_sampling_design(first), *influences)


def _compute_class_sizes(point: WeightedStatistic) -> tuple[EffectiveSize, EffectiveSize]:
    """Return s² / V, at most Kish's (Σ w)² / Σ w², for the positives and, times a constant, for the negatives.

    s² is the variance of the rows' midranks within the class, and V the design-based variance of their mean. Ranks
    have about the design effect of a proportion at any threshold. If V = 0, it is Kish's size of the clusters.
    """
    curve, design = _get_curve(point), get_sampling_design(point)
    df, sizes = max(design.compute_df(point.unit), 1), []
    for in_class, rates in ((curve.truth, curve.roc[1]), (~curve.truth, curve.roc[0])):
        weight = design.weight[point.unit] * in_class
        midranks = (rates[1:] + rates[:-1])[curve.rank] / 2
        variance = design.compute_variance(_compute_mean_influence(point, in_class, midranks))
        if variance < NEGLIGIBLE_VARIANCE:
            size = compute_kish_size(design.cluster[point.unit], weight)
        else:
            rank_variance = float(np.average((midranks - 0.5) ** 2, weights=weight))
            size = min(rank_variance / variance, compute_kish_size(point.unit, weight))
        sizes.append(size)
    return EffectiveSize(sizes[0], df), EffectiveSize(THRESHOLD_SIZE_FACTOR * sizes[1], df)


def _compute_mean_influence(point: WeightedStatistic, in_class: BoolArray, values: FloatArray) -> FloatArray:
    """Return the influence of each row of the design on the weighted mean of `values` over the rows `in_class`."""
    design = get_sampling_design(point)
    weight = design.weight[point.unit] * in_class
    influence = weight * (values - np.average(values, weights=weight)) / weight.sum()
    return np.asarray(np.bincount(point.unit, influence, len(design.weight)), np.float64)


def _get_curve(point: WeightedStatistic) -> CurvePoint:
    return cast(CurvePoint, point.bound_statistic)
