"""Curves over time, and ROC, calibration and decision curves at a horizon.

A censoring weight depends on the time of its event, so every step of every curve covers several subjects with an event.
"""

import math

import numpy as np

from planlock.results.descriptives import Curve, HorizonCurves, RiskDescriptives, RiskGroup
from planlock.results.survival import FollowUpSummary
from planlock.rows.disclosure import SubjectPartition
from planlock.stats.intervals.effective_size import count_subjects
from planlock.stats.statistic import BoolArray, FloatArray, Sample
from planlock.stats.survival import horizon as horizon_metrics
from planlock.stats.survival.censoring import (
    CENSORED,
    COMPETING,
    EVENT,
    TIME_COLUMN,
    CensoringDistribution,
    TimeGrid,
    divide_or_zero,
)
from planlock.stats.survival.intervals import infer_rothman
from planlock.stats.survival.statistic import get_sampling_weights

_MAX_TICK_COUNT = 8
_STEPS_PER_TICK = 10
_RISK_THRESHOLDS = np.arange(1, 100) / 100
_DECILES = np.arange(1, 10) / 10
_ROC_QUANTILES = np.arange(1, 100) / 100


def build_time_grid(time: FloatArray, min_subject_count: int) -> FloatArray:
    """Return round times from 0, of which every tenth is a tick, while `min_subject_count` rows are at risk."""
    end = np.sort(time)[-min_subject_count] if len(time) >= min_subject_count else 0
    if not end:
        return np.zeros(1)
    magnitude = 10.0 ** math.floor(math.log10(end / _MAX_TICK_COUNT))
    tick = next(factor * magnitude for factor in (1, 2, 5, 10) if end / (factor * magnitude) <= _MAX_TICK_COUNT)
    step = tick / _STEPS_PER_TICK
    return np.array([float(f"{index * step:.12g}") for index in range(int(end / step + 1e-9) + 1)])


def summarize_follow_up(sample: Sample, grid: FloatArray | None, min_subject_count: int) -> FollowUpSummary:
    """Return the counts and the median follow-up of `sample`, with its curve on the times of `grid` if one is given."""
    time, status = sample.columns[TIME_COLUMN], sample.truth
    time_grid = TimeGrid(time, status == CENSORED)
    distribution = CensoringDistribution(time_grid, get_sampling_weights(sample))
    summary = FollowUpSummary(
        rows=len(time),
        events=np.count_nonzero(status == EVENT),
        competing_events=np.count_nonzero(status == COMPETING),
        censored=np.count_nonzero(status == CENSORED),
        median_follow_up=_compute_median_follow_up(sample, time_grid.times, distribution, min_subject_count),
    )
    if grid is None or count_subjects(sample.unit) < min_subject_count:
        return summary
    ticks = grid[::_STEPS_PER_TICK]
    ticks = ticks[SubjectPartition(time, sample.unit, min_subject_count).add_cuts(ticks)]
    at_risk = tuple((float(tick), int(np.count_nonzero(time >= tick))) for tick in ticks)
    incidence = _compute_incidence_curve(sample, distribution, grid, min_subject_count)
    return summary.model_copy(update={"incidence": incidence, "at_risk": at_risk})


def _compute_median_follow_up(
    sample: Sample, times: FloatArray, distribution: CensoringDistribution, min_subject_count: int
) -> float | None:
    censored = sample.subset(sample.truth == CENSORED)
    is_past_median = distribution.survival <= 0.5 + 1e-9
    if count_subjects(censored.unit) < min_subject_count or not is_past_median.any():
        return None
    censored = censored.subset(np.argsort(censored.columns[TIME_COLUMN], stable=True))
    censoring_times, median = censored.columns[TIME_COLUMN], times[is_past_median.argmax()]
    centre = (censoring_times.searchsorted(median) + censoring_times.searchsorted(median, side="right") - 1) // 2
    radius = min_subject_count // 2
    while True:
        window = slice(max(centre - radius, 0), centre + radius + 1)
        if count_subjects(censored.unit[window]) >= min_subject_count:
            return float(censoring_times[window].mean())
        radius += 1 + radius // 4


def _compute_incidence_curve(
    sample: Sample, distribution: CensoringDistribution, grid: FloatArray, min_subject_count: int
) -> Curve | None:
    time, weights = sample.columns[TIME_COLUMN], get_sampling_weights(sample)
    grid = grid[grid <= np.sort(time)[-min_subject_count]]
    is_event = (sample.truth == EVENT) & (time <= grid[-1])
    if 0 < count_subjects(sample.unit[is_event]) < min_subject_count or len(grid) < 2:
        return None
    # A step includes its end, so the cuts lie just above the times.
    partition = SubjectPartition(time[is_event], sample.unit[is_event], min_subject_count)
    inner_times = grid[1:-1]
    is_cut = partition.add_cuts(np.nextafter(inner_times, math.inf))
    step_ends = np.append(inner_times[is_cut], grid[-1])
    masses = divide_or_zero(weights, distribution.row_survival)[is_event] / weights.sum()
    incidence = np.bincount(step_ends.searchsorted(time[is_event]), masses, len(step_ends)).cumsum()
    return Curve(x=[0.0, *step_ends], y=[0.0, *incidence])


class _ScoreCuts:
    """Cuts of the scores, between any two of which lie enough subjects, and either none or enough with the event."""

    def __init__(self, sample: Sample, is_case: BoolArray, threshold: float | None, min_subject_count: int) -> None:
        self._cases = SubjectPartition(sample.output[is_case], sample.unit[is_case], min_subject_count)
        self.all_rows = SubjectPartition(sample.output, sample.unit, min_subject_count)
        if threshold is not None:
            self._cases.add_published_cut(threshold)
            self.all_rows.add_published_cut(threshold)

    def select_cuts(self, thresholds: FloatArray) -> FloatArray:
        thresholds = thresholds[self._cases.add_cuts(thresholds)]
        return np.asarray(thresholds[self.all_rows.add_cuts(thresholds)])


def describe_horizon(
    sample: Sample, horizon: float, threshold: float | None, has_risks: bool, min_subject_count: int
) -> HorizonCurves | None:
    """Return the curves of the oriented scores of `sample`, or None if the AUC is undefined or the cases are few."""
    auc = horizon_metrics.DynamicAuc(sample, horizon)
    is_case = auc.outcome.is_case
    if math.isnan(auc.estimate) or count_subjects(sample.unit[is_case]) < min_subject_count:
        return None
    cuts = _ScoreCuts(sample, is_case, threshold, min_subject_count)
    risks = _describe_risks(sample, horizon, cuts) if has_risks else None
    cuts.select_cuts(np.quantile(sample.output, _ROC_QUANTILES, method="higher"))
    thresholds = np.array(cuts.all_rows.thresholds)
    step = len(thresholds) - thresholds.searchsorted(sample.output, side="right")
    rates = []
    for mask in (~is_case, is_case):
        totals = np.bincount(step, auc.observed_weights.values * mask, len(thresholds) + 1).cumsum()
        rates.append(np.append(0.0, totals / totals[-1]))
    operating_point = None
    if threshold is not None:
        index = step[sample.output >= threshold].max(initial=-1) + 1
        operating_point = (rates[0][index], rates[1][index])
    return HorizonCurves(
        horizon=horizon,
        roc=Curve(x=rates[0].tolist(), y=rates[1].tolist()),
        operating_point=operating_point,
        risks=risks,
    )


def _describe_risks(sample: Sample, horizon: float, cuts: _ScoreCuts) -> RiskDescriptives:
    deciles = np.unique(cuts.select_cuts(np.quantile(sample.output, _DECILES, method="higher")))
    group = deciles.searchsorted(sample.output, side="right")
    groups = [_describe_risk_group(sample.subset(group == index), horizon) for index in np.unique(group)]
    benefits = {
        float(threshold): horizon_metrics.NetBenefit(sample, horizon, threshold).estimate
        for threshold in cuts.select_cuts(_RISK_THRESHOLDS)
    }
    benefits = {threshold: benefit for threshold, benefit in benefits.items() if not math.isnan(benefit)}
    incidence = horizon_metrics.build_cumulative_incidence(sample, horizon).estimate
    benefit_of_all = (incidence - _RISK_THRESHOLDS) / (1 - _RISK_THRESHOLDS)
    return RiskDescriptives(
        groups=tuple(filter(None, groups)),
        smooth=Curve(x=(), y=()),
        net_benefit=Curve(x=list(benefits), y=list(benefits.values())),
        net_benefit_of_all=Curve(x=_RISK_THRESHOLDS.tolist(), y=benefit_of_all.tolist()),
    )


def _describe_risk_group(sample: Sample, horizon: float) -> RiskGroup | None:
    """Return None if the group is not followed to `horizon`. Only independent, unweighted rows get limits."""
    incidence, row_count = horizon_metrics.build_group_incidence(sample, horizon), len(sample.unit)
    if math.isnan(incidence.estimate):
        return None
    lower = upper = None
    if count_subjects(sample.unit) == row_count > 1 and not sample.is_weighted:
        lower, upper = infer_rothman(incidence).compute_interval(0.95)
    mean_risk = float(np.average(sample.output, weights=incidence.sampling_weights))
    return RiskGroup(rows=row_count, mean_risk=mean_risk, observed=incidence.estimate, lower=lower, upper=upper)
