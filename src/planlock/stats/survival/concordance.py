"""Harrell's and Uno's concordance.

A pair is comparable if row i has the event and row j is still at risk: j has a later time, is censored at the same
time, or has a competing event at any time. Two events at the same time are not comparable.
"""

import math
from functools import cached_property

import numpy as np

from planlock.stats.statistic import BoolArray, FloatArray, IndexArray, Sample
from planlock.stats.survival.censoring import (
    CENSORED,
    COMPETING,
    EVENT,
    TIME_COLUMN,
    CensoringDistribution,
    TimeGrid,
    divide_or_zero,
)
from planlock.stats.survival.statistic import HORIZON_REASON, CensoredStatistic, Evaluation, build_undefined
lazy from planlock.stats.survival import pairs

_NO_PAIRS_REASON = "No pair of subjects is comparable: it needs an event while another subject is at risk."


class _OrderedPairs:
    """The pairs (i, j) with level_i < level_j. Sums have shape (2, rows): the concordant weight, and all weight."""

    def __init__(self, level: IndexArray, rank: IndexArray) -> None:
        self._level, self._rank = level, rank
        self._order = np.argsort(level)

    def sum_for_first(self, second_weights: FloatArray) -> FloatArray:
        return pairs.sum_preceding_rows(self._order[::-1].copy(), self._level, self._rank, second_weights)

    def sum_for_second(self, first_weights: FloatArray) -> FloatArray:
        sums = pairs.sum_preceding_rows(self._order, self._level, self._rank, first_weights)
        sums[0] = sums[1] - sums[0]
        return sums


def _centre_sums(sums: FloatArray, concordance: float) -> FloatArray:
    return np.asarray(sums[0] - concordance * sums[1])


class _Concordance(CensoredStatistic):
    is_concordance = True

    def __init__(self, sample: Sample, horizon: float | None, time: FloatArray) -> None:
        super().__init__(sample)
        self._horizon = horizon
        self._is_case: BoolArray = (sample.truth == EVENT) & (time <= (horizon or math.inf))
        self._grid = TimeGrid(time, sample.truth == CENSORED)
        self._level: IndexArray = 2 * self._grid.index + (sample.truth != EVENT)
        self._rank = np.unique(sample.output, return_inverse=True)[1]
        self._pairs = _OrderedPairs(self._level, self._rank)

    def _is_beyond_follow_up(self, case_weights: FloatArray) -> bool:
        return bool(self._horizon) and not case_weights[self.sample.columns[TIME_COLUMN] >= self._horizon].any()

    def list_group_weights(self) -> list[FloatArray]:
        return [self.sampling_weights * self._is_case]


class HarrellConcordance(_Concordance):
    """The mean of ψ(score_i, score_j) over the comparable pairs, with T_i <= `horizon` if one is given."""

    def __init__(self, sample: Sample, horizon: float | None = None) -> None:
        super().__init__(sample, horizon, np.where(sample.truth == COMPETING, math.inf, sample.columns[TIME_COLUMN]))

    def evaluate_weights(self, case_weights: FloatArray) -> Evaluation:
        if self._is_beyond_follow_up(case_weights):
            return build_undefined(HORIZON_REASON.format(self._horizon))
        event_weights = case_weights * self._is_case
        later_sums = self._pairs.sum_for_first(case_weights)
        concordant, comparable = (later_sums * event_weights).sum(axis=1).tolist()
        if not comparable:
            return build_undefined(_NO_PAIRS_REASON)
        concordance = concordant / comparable

        def compute_gradient() -> FloatArray:
            sums = later_sums * self._is_case + self._pairs.sum_for_second(event_weights)
            return np.asarray(_centre_sums(sums, concordance) / comparable)

        return Evaluation(concordance, compute_gradient)


class UnoConcordance(_Concordance):
    """The pairs with T_i <= `horizon`, weighted by 1 / G(T_i-)² (Uno et al., Stat Med 2011;30:1105).

    If j has an earlier competing event, the weight is 1 / (G(T_i-) G(T_j-)).
    """

    def __init__(self, sample: Sample, horizon: float) -> None:
        super().__init__(sample, horizon, sample.columns[TIME_COLUMN])

    @cached_property
    def _competing_pairs(self) -> _OrderedPairs:
        return _OrderedPairs(-self._level, self._rank)

    def evaluate_weights(self, case_weights: FloatArray) -> Evaluation:
        if self._is_beyond_follow_up(case_weights):
            return build_undefined(HORIZON_REASON.format(self._horizon))
        distribution = CensoringDistribution(self._grid, case_weights)
        inverse = divide_or_zero(np.ones(len(case_weights)), distribution.row_survival)
        event_factors, competing_factors = inverse * self._is_case, inverse * (self.sample.truth == COMPETING)
        has_competing = competing_factors.any()
        later_sums = event_factors**2 * self._pairs.sum_for_first(case_weights)
        earlier_sums = np.zeros_like(later_sums)
        if has_competing:
            earlier_sums = event_factors * self._competing_pairs.sum_for_first(case_weights * competing_factors)
        concordant, comparable = ((later_sums + earlier_sums) * case_weights).sum(axis=1).tolist()
        if not comparable:
            return build_undefined(_NO_PAIRS_REASON)
        concordance = concordant / comparable

        def compute_gradient() -> FloatArray:
            # By the power of 1 / G(T-) in which each row's own time enters the weight of the pair.
            power_0 = _centre_sums(self._pairs.sum_for_second(case_weights * event_factors**2), concordance)
            power_1 = _centre_sums(earlier_sums, concordance)
            power_2 = _centre_sums(later_sums, concordance)
            if has_competing:
                event_sums = self._competing_pairs.sum_for_second(case_weights * event_factors)
                power_1 += competing_factors * _centre_sums(event_sums, concordance)
            through_censoring = distribution.propagate_gradient(-case_weights * (power_1 + 2 * power_2))
            return np.asarray((power_0 + power_1 + power_2 + through_censoring) / comparable)

        return Evaluation(concordance, compute_gradient)
