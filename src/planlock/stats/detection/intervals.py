"""Intervals on the jackknife over cases, for one figure of merit and for the comparison of two."""

import math

import numpy as np
from scipy import special

from planlock.catalogue.specs import NON_NEGATIVE, Scale, Side
from planlock.stats.comparisons.contrast import build_wald_contrast, compute_gradient
from planlock.stats.comparisons.mover import build_mover_inference, nest_intervals
from planlock.stats.detection.metrics import AfrocArea, DetectionStatistic, LesionStatistic
from planlock.stats.inference import (
    Inference,
    NoIntervalError,
    build_wald_inference,
    clip_inference,
    combine_widest,
    invert_limits,
    widen_one_side,
)
from planlock.stats.intervals.auc import build_exact_rule_inference
from planlock.stats.intervals.delta import MIN_SUBJECT_COUNT, build_link_inference, is_inside_bounds
from planlock.stats.intervals.effective_size import count_subjects
from planlock.stats.scales import compute_contrast_bounds
from planlock.stats.statistic import FloatArray

_UNIT_RANGE = (0.0, 1.0)
_MAX_CORRELATION = 1 - 1e-9
_MIN_PSEUDO_COUNT = 2.75


def _compute_scaled_effects(statistic: DetectionStatistic, unit_count: int = 0) -> FloatArray:
    """Return the deletion effects, scaled so that their sums of products are the jackknife's covariances."""
    effects = statistic.compute_deletion_effects(max(unit_count, int(statistic.unit.max()) + 1))
    return effects * math.sqrt(1 - 1 / count_subjects(statistic.unit))


def _compute_variance(statistic: DetectionStatistic) -> float:
    return float((_compute_scaled_effects(statistic) ** 2).sum())


def infer_jackknife(statistic: DetectionStatistic) -> Inference:
    """θ ± t SE, with one degree of freedom less than the cases of the smaller class."""
    standard_error = math.sqrt(_compute_variance(statistic))
    return build_wald_inference(statistic.estimate, standard_error, df=statistic.limiting_unit_count - 1)


def _infer_logit(statistic: DetectionStatistic) -> Inference:
    estimate, variance, case_count = statistic.estimate, _compute_variance(statistic), statistic.limiting_unit_count
    if not (variance and is_inside_bounds([estimate], _UNIT_RANGE)):
        return build_exact_rule_inference(estimate, case_count)
    return build_link_inference(estimate, variance, case_count - 1, _UNIT_RANGE)


def infer_capped_logit(statistic: DetectionStatistic) -> Inference:
    """The wider, on each side, of logit θ ± t SE / (θ (1 - θ)) and the exact rule for the smaller class."""
    exact_inference = build_exact_rule_inference(statistic.estimate, statistic.limiting_unit_count)
    return combine_widest(_infer_logit(statistic), exact_inference)


def infer_jackknife_log(statistic: DetectionStatistic) -> Inference:
    """log θ ± t SE / θ or, if every unit has the same rate, Garwood's exact Poisson limits for the total count."""
    estimate, variance = statistic.estimate, _compute_variance(statistic)
    if variance:
        return build_link_inference(estimate, variance, statistic.limiting_unit_count - 1, NON_NEGATIVE)
    unit_count = statistic.limiting_unit_count
    event_count = estimate * unit_count

    def compute_limit(alpha: float, side: Side) -> float:
        if side is Side.BELOW:
            return float(special.gammainccinv(event_count + 1, alpha)) / unit_count
        return float(special.gammaincinv(event_count, alpha)) / unit_count if event_count else 0.0

    return invert_limits(compute_limit)


def _compute_side_effects(first: DetectionStatistic, second: DetectionStatistic) -> FloatArray:
    unit_count = 1 + int(max(first.unit.max(), second.unit.max()))
    return np.array([_compute_scaled_effects(side, unit_count) for side in (first, second)])


def _compute_contrast_effects(first: DetectionStatistic, second: DetectionStatistic, scale: Scale) -> FloatArray:
    """Return each unit's scaled deletion effect on the difference, or on the log of the ratio."""
    first_slope, second_slope = compute_gradient(first.estimate, second.estimate, scale)
    first_effects, second_effects = _compute_side_effects(first, second)
    return np.asarray(first_slope * first_effects - second_slope * second_effects)


def _build_contrast_inference(
    first: DetectionStatistic, second: DetectionStatistic, scale: Scale, variance: float, added_variance: float = 0.0
) -> Inference:
    """Return the t interval on the sum of the variances. Satterthwaite's df take `added_variance` as known."""
    df = min(first.limiting_unit_count, second.limiting_unit_count) - 1.0
    if df > 0:
        df = df * (1 + added_variance / variance) ** 2 if variance else math.inf
    return build_wald_contrast(first.estimate, second.estimate, scale, variance + added_variance, df=df)


def infer_jackknife_contrast(first: DetectionStatistic, second: DetectionStatistic, scale: Scale) -> Inference:
    """The difference, or the log of the ratio, ± t SE. A case that both sides have is deleted from both."""
    variance = float((_compute_contrast_effects(first, second, scale) ** 2).sum())
    return _build_contrast_inference(first, second, scale, variance)


def _compute_pseudo_count(statistic: LesionStatistic) -> float:
    """Return the k of `infer_adjusted_jackknife`."""
    sizes = np.bincount(statistic.lesion_unit)
    cluster_size = float((sizes**2).sum()) / max(len(statistic.lesion_unit), 1)
    # Discordant lesions gather in large cases, and a sample often has none of those.
    count = max(_MIN_PSEUDO_COUNT, 2 * cluster_size - 3)
    if np.count_nonzero(sizes) < MIN_SUBJECT_COUNT:
        count = max(count, 2 * cluster_size**2)
    # An unmarked lesion still ties with an unmarked case, so it lowers an AFROC area by less than its weight.
    return count / 2 if isinstance(statistic, AfrocArea) else count


def infer_adjusted_jackknife(first: LesionStatistic, second: LesionStatistic, scale: Scale) -> Inference:
    """The paired difference ± t √(V + A), for the jackknife variance V = Σ e² of the units' deletion effects e.

    V is too small when the sample has few discordant lesions, so A = k / M² adds k more to the M lesions: k = max(2.75,
    2m - 3), where m is the mean over lesions of the number of lesions in the same unit. With fewer than
    `MIN_SUBJECT_COUNT` units with lesions, k is at least 2m². It is halved for an AFROC area. For the log of a ratio,
    A is divided by θ1 θ2.

    Where the discordant lesions mostly favour one system, a null value on that side has a larger variance. That limit
    therefore adds 0.6 p³ |Σ e³| / √V to A, for p = |Σ e³| / Σ |e|³. The degrees of freedom are (1 + A / V)² times the
    jackknife's.

    The constants are planlock's, chosen by simulation and enumeration. Bonett and Price (J Educ Behav Stat
    2012;37:479) add two discordant pairs to independent pairs.
    """
    effects = _compute_contrast_effects(first, second, scale)
    variance, third_moment = float((effects**2).sum()), float((effects**3).sum())
    gradient = compute_gradient(first.estimate, second.estimate, scale)
    added_variance = math.prod(gradient) * _compute_pseudo_count(first) / max(len(first.lesion_unit), 1) ** 2
    inference = _build_contrast_inference(first, second, scale, variance, added_variance)
    if third_moment:
        imbalance = abs(third_moment) / float((np.abs(effects) ** 3).sum())
        added_variance += 0.6 * imbalance**3 * abs(third_moment) / math.sqrt(variance)
        skewed = _build_contrast_inference(first, second, scale, variance, added_variance)
        inference = widen_one_side(inference, Side.ABOVE if third_moment < 0 else Side.BELOW, skewed)
    return clip_inference(inference, compute_contrast_bounds(_UNIT_RANGE, scale))


def infer_mover(first: DetectionStatistic, second: DetectionStatistic, scale: Scale) -> Inference:
    """MOVER on each side's logit limits, with the jackknife's correlation (Zou and Donner, Stat Med 2008;27:1693)."""
    effects = _compute_side_effects(first, second)
    spread = math.sqrt((effects**2).sum(axis=1).prod())
    correlation = float(effects.prod(axis=0).sum()) / spread if spread else 0.0
    if correlation > _MAX_CORRELATION:
        raise NoIntervalError("The two sides vary identically over the cases, so their difference has no variance.")
    sides = _infer_logit(first), _infer_logit(second)
    return nest_intervals(build_mover_inference((first.estimate, second.estimate), sides, correlation, scale))
