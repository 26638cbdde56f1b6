"""Intervals on the infinitesimal-jackknife variance, which includes the estimation of the censoring weights."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from planlock.catalogue.specs import Scale, Side
from planlock.stats.comparisons.contrast import compute_correlation, compute_gradient
from planlock.stats.comparisons.mover import build_mover_inference
from planlock.stats.design_variance import compute_design_variance
from planlock.stats.inference import (
    IDENTITY,
    LOG,
    LOGIT,
    Inference,
    Link,
    NoIntervalError,
    apply_t_distribution,
    build_wald_inference,
    combine_widest,
    transform_inference,
)
from planlock.stats.intervals.proportion import invert_wilson_test
from planlock.stats.intervals.variance import validate_cluster_sizes
from planlock.stats.scales import compute_contrast, compute_contrast_influence
from planlock.stats.statistic import FloatArray, IndexArray
from planlock.stats.survival.cox import HazardRatio
from planlock.stats.survival.horizon import HorizonStatistic
from planlock.stats.survival.statistic import CensoredStatistic
from planlock.stats.trials.sandwich import SandwichVariance, compute_sandwich_variance

MIN_CONCORDANCE_SIZE = 5


class StandardError(NamedTuple):
    value: float
    df: float


def _list_group_units(statistics: Sequence[CensoredStatistic]) -> list[IndexArray]:
    """Return the rows' units for each statistic, or for each of the two groups of a hazard ratio."""
    if isinstance(ratio := statistics[0], HazardRatio):
        return [ratio.unit[ratio.is_first], ratio.unit[~ratio.is_first]]
    return [statistic.unit for statistic in statistics]


def _compute_cr2_variance(unit_influence: FloatArray, group_units: list[IndexArray]) -> SandwichVariance:
    """Return Σ L² / (1 - h), where h is a unit's fraction of its group's rows, with Bell and McCaffrey's df.

    This is CR2 for a difference of two means, with the influence values as its residuals.
    """
    unit, row_counts = np.concatenate(group_units), [len(units) for units in group_units]
    residuals = unit_influence[unit] / np.bincount(unit)[unit] * np.repeat(row_counts, row_counts)
    return compute_sandwich_variance(np.repeat(np.eye(2), row_counts, axis=0), residuals, unit, np.ones(2), 0.5)


def compute_standard_error(
    *statistics: CensoredStatistic, scale: Scale = "difference", estimate_df: bool = False
) -> StandardError:
    """Return the error of one statistic, or of the contrast of two, from the influence L of each of K units.

    For independent rows it is sqrt(Σ L²) with infinite df. For clusters the variance is multiplied by K / (K - 1), and
    df = K - 1. Two groups that share no cluster get the CR2 correction instead. With `estimate_df`, df is at most
    Satterthwaite's, 2 (Σ L²)² / (Σ L⁴ - (Σ L²)² / K).
    """
    group_units = _list_group_units(statistics)
    min_unit_count = min(np.count_nonzero(np.bincount(units)) for units in group_units)
    if min_unit_count < 2:
        raise NoIntervalError(f"A variance needs at least two independent units in each group; found {min_unit_count}.")
    if statistics[0].design:
        return StandardError(*compute_design_variance(statistics, scale))
    is_clustered = any(np.bincount(statistic.unit).max() > 1 for statistic in statistics)
    unit = np.concatenate(group_units)
    unit_count = int(np.count_nonzero(np.bincount(unit)))
    influence = compute_contrast_influence(statistics, scale)
    squares = influence**2
    variance, df = float(squares.sum()), math.inf
    if estimate_df and variance:
        df = 2 / max(float(((squares / variance) ** 2).sum()) - 1 / unit_count, 2 / (unit_count - 1))
    if is_clustered:
        validate_cluster_sizes(unit)
        if len(group_units) == 2 and not np.isin(group_units[0], group_units[1]).any():
            variance, cluster_df = _compute_cr2_variance(influence, group_units)
        else:
            variance, cluster_df = variance * unit_count / (unit_count - 1), unit_count - 1
        df = min(df, cluster_df)
    return StandardError(math.sqrt(variance), df)


def _build_inference(estimate: float, error: StandardError, link: Link) -> Inference:
    """Return the Wald interval on the scale of `link`, by the delta method."""
    derivative = {IDENTITY: 1.0, LOG: estimate, LOGIT: estimate * (1 - estimate)}[link]
    link_error = error.value / derivative if derivative > 0 else 0.0
    return build_wald_inference(estimate, link_error, df=error.df, link=link)


def infer_wald(statistic: CensoredStatistic) -> Inference:
    return _build_inference(statistic.estimate, compute_standard_error(statistic), IDENTITY)


def infer_log_wald(statistic: CensoredStatistic, scale: Scale = "ratio") -> Inference:
    return _build_inference(statistic.estimate, compute_standard_error(statistic), LOG)


def infer_logit_wald(statistic: CensoredStatistic) -> Inference:
    return _build_inference(statistic.estimate, compute_standard_error(statistic), LOGIT)


def infer_t(statistic: CensoredStatistic) -> Inference:
    return _build_inference(statistic.estimate, compute_standard_error(statistic, estimate_df=True), IDENTITY)


def infer_rmst_logit(rmst: HorizonStatistic) -> Inference:
    """The logit interval of the restricted mean as a fraction of its horizon."""
    error, horizon = compute_standard_error(rmst), rmst.horizon
    fraction_inference = _build_inference(rmst.estimate / horizon, error._replace(value=error.value / horizon), LOGIT)
    return transform_inference(fraction_inference, Link(lambda time: time / horizon, lambda value: value * horizon))


def _build_unseen_failure_bound(estimate: float, size: float) -> Inference:
    """The lower limit A α^(1/n): with probability α, a fraction 1 - α^(1/n) of failures is absent from n subjects."""

    def compute_limit(alpha: float, side: Side) -> float:
        factor: float = alpha ** (1 / size)
        return estimate * factor if side is Side.ABOVE else 1 - (1 - estimate) * factor

    def compute_p_value(null: float, side: Side) -> float:
        observed, limit = (estimate, null) if side is Side.ABOVE else (1 - estimate, 1 - null)
        return float(max(limit / observed, 0.0) ** size) if limit < observed else 1.0

    return Inference(compute_limit, compute_p_value)


def infer_capped_logit(statistic: CensoredStatistic) -> Inference:
    """The logit interval of a concordance A, with a lower limit of at most A α^(1/n) for the effective size n."""
    bound = _build_unseen_failure_bound(statistic.estimate, statistic.compute_kish_size(by_unit=False))
    if min(statistic.estimate, 1 - statistic.estimate) < 1e-12:
        return bound
    return combine_widest(bound, infer_logit_wald(statistic))


def infer_rothman(statistic: CensoredStatistic) -> Inference:
    """Wilson's interval at the size p (1 - p) / V (Rothman, 1978), or at the effective size where V = 0."""
    estimate, error = min(statistic.estimate, 1.0), compute_standard_error(statistic)
    size = estimate * (1 - estimate) / error.value**2 if error.value else statistic.compute_kish_size()
    return apply_t_distribution(invert_wilson_test(estimate, size), error.df, (0.0, 1.0))


def _build_contrast(first: CensoredStatistic, second: CensoredStatistic, scale: Scale, estimate_df: bool) -> Inference:
    for statistic in (first, second):
        size = statistic.compute_kish_size(by_unit=False) if statistic.is_concordance else math.inf
        if size < MIN_CONCORDANCE_SIZE:
            raise NoIntervalError(
                f"A comparison needs an effective {MIN_CONCORDANCE_SIZE} events and, for an AUC, as many subjects "
                f"without the event by the horizon; found {size:.1f}."
            )
    # This raises for a ratio with an estimate of zero.
    compute_gradient(first.estimate, second.estimate, scale)
    estimate = float(compute_contrast([first.estimate, second.estimate], scale))
    error = compute_standard_error(first, second, scale=scale, estimate_df=estimate_df)
    return _build_inference(estimate, error, IDENTITY if scale == "difference" else LOG)


def infer_wald_contrast(first: CensoredStatistic, second: CensoredStatistic, scale: Scale) -> Inference:
    """The Wald interval of the difference or of the log ratio. Influences are subtracted within each unit."""
    return _build_contrast(first, second, scale, estimate_df=False)


def infer_t_contrast(first: CensoredStatistic, second: CensoredStatistic, scale: Scale) -> Inference:
    return _build_contrast(first, second, scale, estimate_df=True)


def infer_rothman_mover(first: CensoredStatistic, second: CensoredStatistic, scale: Scale) -> Inference:
    """MOVER on each side's Rothman limits, with the correlation of the influences."""
    inferences = infer_rothman(first), infer_rothman(second)
    correlation = compute_correlation(first, second)
    if first.design:
        # The groups of a weighted sample share strata and clusters, although they share no row.
        errors = [compute_standard_error(*sides).value for sides in ((first,), (second,), (first, second))]
        covariance = (errors[0] ** 2 + errors[1] ** 2 - errors[2] ** 2) / 2
        correlation = min(max(covariance / (errors[0] * errors[1] or math.inf), -1.0), 1.0)
    return build_mover_inference((first.estimate, second.estimate), inferences, correlation, scale)


def infer_cox_wald(ratio: HazardRatio, scale: Scale) -> Inference:
    """The Wald interval of the log hazard ratio, on the model-based variance."""
    return build_wald_inference(ratio.estimate, math.sqrt(ratio.model_variance), link=LOG)
