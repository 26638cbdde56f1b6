"""Free-response figures of merit. A row of the sample is one case or one read; see `build_detection_sample`."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import override

import numpy as np

from planlock.catalogue.detection import CPM_RATES
from planlock.stats.inference import NoIntervalError
from planlock.stats.ragged import RaggedArray
from planlock.stats.statistic import (
    BoolArray,
    FloatArray,
    GroupedWeightedSums,
    IndexArray,
    ResampleCounts,
    RowMean,
    Sample,
    Statistic,
    zero_cancellation_error,
)

UNMARKED = -math.inf
"""The score of a lesion to which no mark is credited."""

_LESIONS, _FALSE_POSITIVES = "lesion_scores", "false_positive_scores"
_NO_LESIONS = "There are no lesions."
# The slope of the FROC curve is taken over this many standard errors of the false-positive rate on each side.
_SLOPE_WINDOW = 1.96


def build_detection_sample(
    has_lesion: BoolArray, lesion_scores: RaggedArray, false_positive_scores: RaggedArray, unit: IndexArray
) -> Sample:
    """Return the sample of these rows. `has_lesion` also counts the lesions that a subgroup omits from the scores."""
    columns = frozendict({_LESIONS: lesion_scores, _FALSE_POSITIVES: false_positive_scores})
    return Sample(truth=has_lesion, output=false_positive_scores.counts, unit=unit, ragged_columns=columns)


def get_sample_scores(sample: Sample) -> tuple[RaggedArray, RaggedArray]:
    """Return the scores of each row's lesions and of its false positives."""
    return sample.ragged_columns[_LESIONS], sample.ragged_columns[_FALSE_POSITIVES]


def build_extreme_rows(sample: Sample, rows: Sample, is_perfect: bool) -> Sample:
    """Return `rows` with every lesion marked above all else and no false positive or, unless `is_perfect`, with no
    lesion marked and as many false positives as any row of `sample` has, all above every other mark.
    """
    lesion_counts = np.maximum(get_sample_scores(rows)[0].counts, rows.truth)
    lesions = RaggedArray(lesion_counts, np.full(lesion_counts.sum(), math.inf if is_perfect else UNMARKED))
    counts = np.full(len(rows.unit), 0 if is_perfect else sample.output.max(initial=1))
    false_positives = RaggedArray(counts, np.full(counts.sum(), math.inf))
    return replace(
        build_detection_sample(rows.truth, lesions, false_positives, rows.unit), group=rows.group, subject=rows.subject
    )


class DetectionStatistic(Statistic):
    """A statistic whose error is a sum of weighted means, over the lesions and over the cases."""

    @property
    @abstractmethod
    def influence_terms(self) -> Sequence[tuple[FloatArray, FloatArray]]:
        """For each mean: the influence and the weight of each element of `unit`."""

    @cached_property
    def limiting_unit_count(self) -> int:
        """The number of units in the mean that has the fewest."""
        return min(int(np.count_nonzero(np.bincount(self.unit, weights))) for _, weights in self.influence_terms)

    def compute_deletion_effects(self, unit_count: int) -> FloatArray:
        """Return the estimate minus that without each unit, centred, with 0 for a unit that is not in `unit`.

        A unit with the proportion p of a mean's weight moves that mean by its influence over 1 - p. The sum over the
        means is the exact jackknife for a ratio, and for an AFROC area if no unit has cases of both classes.
        """
        if self.limiting_unit_count < 2:
            raise NoIntervalError(
                f"The jackknife needs at least two cases in each class that is used; found {self.limiting_unit_count}."
            )
        effects = np.zeros(unit_count)
        for influence, weights in self.influence_terms:
            proportions = np.bincount(self.unit, weights, unit_count) / weights.sum()
            effects += np.bincount(self.unit, influence, unit_count) / (1 - proportions)
        is_present = np.bincount(self.unit, minlength=unit_count) > 0
        effects[is_present] -= effects[is_present].mean()
        return zero_cancellation_error(effects, abs(self.estimate) / len(self.unit))


class LesionStatistic(DetectionStatistic):
    """A detection statistic from 0 to 1 to which each lesion contributes."""

    lesion_unit: IndexArray
    """The unit of each lesion."""


class _CaseClusteredMean(RowMean, DetectionStatistic):
    @property
    @override
    def influence_terms(self) -> Sequence[tuple[FloatArray, FloatArray]]:
        return [(self.row_influence, np.ones(len(self.unit)))]


class LesionSensitivity(_CaseClusteredMean, LesionStatistic):
    """Marked lesions over all lesions: a ratio estimator whose rows are the lesions."""

    def __init__(self, sample: Sample) -> None:
        lesions, _ = get_sample_scores(sample)
        self.lesion_unit = sample.unit[lesions.row_indices]
        super().__init__(lesions.values > UNMARKED, self.lesion_unit, _NO_LESIONS)


def build_false_positives_per_case(sample: Sample) -> Statistic:
    """False-positive marks over all cases, with or without lesions or marks."""
    return _CaseClusteredMean(sample.output.astype(np.float64), sample.unit)


class _ScoreRanking:
    """The weight of the lesions at each of their distinct scores, and of the false positives at and above each."""

    def __init__(
        self,
        lesion_scores: FloatArray,
        lesion_unit: IndexArray,
        lesion_weights: FloatArray,
        false_positive_scores: FloatArray,
        false_positive_unit: IndexArray,
    ) -> None:
        self.levels, self.lesion_levels = np.unique(lesion_scores, return_inverse=True)
        # Bin 2j + 1 holds the false positives that tie with level j, and bin 2j those between levels j - 1 and j.
        self.false_positive_bins = sum(
            self.levels.searchsorted(false_positive_scores, side) for side in ("left", "right")
        )
        self._lesion_sums = GroupedWeightedSums(
            lesion_unit, lesion_weights, group=self.lesion_levels, groups=len(self.levels)
        )
        self._false_positive_sums = GroupedWeightedSums(
            false_positive_unit, group=np.asarray(self.false_positive_bins), groups=2 * len(self.levels) + 1
        )

    def compute_totals(self, counts: ResampleCounts | None) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray]:
        """Return the lesions at each level, and the false positives above it, tied with it and in all.

        The last axis runs over the resamples in `counts`, or has length 1 for None, the observed sample.
        """
        lesions, false_positives = (
            sums.observed if counts is None else sums(counts) for sums in (self._lesion_sums, self._false_positive_sums)
        )
        at_or_above = false_positives[0, ::-1].cumsum(axis=0)[::-1]
        return lesions[1], at_or_above[2::2], false_positives[0, 1::2], at_or_above[0]


class AfrocArea(LesionStatistic):
    """The weighted mean of ψ(a lesion's score, the highest false positive of a case without lesions).

    ψ is 1, 1/2 or 0 for above, tied or below, and two unmarked values tie (Chakraborty and Zhai, Med Phys
    2016;43:2548). With `weight_by_case`, the weights of each case's lesions sum to 1.
    """

    undefined_reason = "It needs both cases with lesions and cases without."

    def __init__(self, sample: Sample, *, weight_by_case: bool = False) -> None:
        lesions, false_positives = get_sample_scores(sample)
        self._is_used = (lesions.counts > 0) | ~sample.truth
        self._is_normal, self._lesion_rows = ~sample.truth, lesions.row_indices
        self._weights = 1 / lesions.counts[self._lesion_rows] if weight_by_case else np.ones(len(lesions.values))
        self.unit, self.lesion_unit = sample.unit[self._is_used], sample.unit[self._lesion_rows]
        self._ranking = _ScoreRanking(
            lesions.values,
            self.lesion_unit,
            self._weights,
            false_positives.compute_row_maxima()[self._is_normal],
            sample.unit[self._is_normal],
        )

    def _compute_area(self, counts: ResampleCounts | None) -> FloatArray:
        lesions, above, tied, normal_count = self._ranking.compute_totals(counts)
        with np.errstate(invalid="ignore"):
            return np.asarray(1 - (lesions * (above + tied / 2)).sum(axis=0) / (lesions.sum(axis=0) * normal_count))

    @override
    def __call__(self, weights: ResampleCounts) -> FloatArray:
        return self._compute_area(weights)

    @cached_property
    @override
    def estimate(self) -> float:
        return float(self._compute_area(None)[0])

    @cached_property
    @override
    def influence_terms(self) -> Sequence[tuple[FloatArray, FloatArray]]:
        lesions, above, tied, normal_count = (totals[..., 0] for totals in self._ranking.compute_totals(None))
        row_count = len(self._is_used)
        lesion_placements = (1 - (above + tied / 2) / normal_count)[self._ranking.lesion_levels]
        lesion_errors = np.bincount(self._lesion_rows, self._weights * (lesion_placements - self.estimate), row_count)
        case_weights = np.bincount(self._lesion_rows, self._weights, row_count)
        # From each bin of false positives to the next, half of one level's lesions stop being above it.
        placement_by_bin = 1 - np.append(0, np.repeat(lesions / 2, 2).cumsum()) / lesions.sum()
        normal_errors = np.zeros(row_count)
        normal_errors[self._is_normal] = placement_by_bin[self._ranking.false_positive_bins] - self.estimate
        terms = [(lesion_errors / lesions.sum(), case_weights), (normal_errors / normal_count, self._is_normal * 1.0)]
        return [(influence[self._is_used], weights[self._is_used]) for influence, weights in terms]

    @cached_property
    @override
    def row_influence(self) -> FloatArray:
        return np.asarray(sum(influence for influence, _ in self.influence_terms))


def build_weighted_afroc(sample: Sample) -> Statistic:
    return AfrocArea(sample, weight_by_case=True)


class FrocSensitivity(LesionStatistic):
    """The mean lesion sensitivity at `rates` false positives per case, on the empirical FROC curve.

    As in LUNA16 (Setio et al., Med Image Anal 2017;42:1), the curve is linear between its points, takes the top of a
    vertical segment, and is constant after its last point.
    """

    undefined_reason = _NO_LESIONS

    def __init__(self, sample: Sample, rates: Sequence[float]) -> None:
        self._lesions, self._false_positives = get_sample_scores(sample)
        self._rates, self.unit, self.lesion_unit = rates, sample.unit, sample.unit[self._lesions.row_indices]
        self._case_sums = GroupedWeightedSums(sample.unit)
        self._ranking = _ScoreRanking(
            self._lesions.values,
            self.lesion_unit,
            np.ones(len(self._lesions.values)),
            self._false_positives.values,
            sample.unit[self._false_positives.row_indices],
        )
        self._is_marked = self._ranking.levels[:, None] > UNMARKED

    def _compute_detected(self, above: FloatArray, tied: FloatArray, allowed_count: FloatArray | float) -> FloatArray:
        """Return the fraction of each level's lesions that is detected with `allowed_count` false positives."""
        remaining = np.round(allowed_count, 9) - above
        fractions = np.where(tied > 0, np.clip(remaining / np.maximum(tied, 1), 0, 1), remaining >= 0)
        return np.asarray(fractions * self._is_marked)

    def _compute_mean(self, counts: ResampleCounts | None) -> FloatArray:
        lesions, above, tied, _ = self._ranking.compute_totals(counts)
        case_count = len(self.unit) if counts is None else self._case_sums(counts)[0, 0]
        detected = sum(self._compute_detected(above, tied, rate * case_count) for rate in self._rates)
        with np.errstate(invalid="ignore"):
            return np.asarray((lesions * detected).sum(axis=0) / lesions.sum(axis=0) / len(self._rates))

    @override
    def __call__(self, weights: ResampleCounts) -> FloatArray:
        return self._compute_mean(weights)

    @cached_property
    @override
    def estimate(self) -> float:
        return float(self._compute_mean(None)[0])

    def _count_false_positives(self, rate: float) -> FloatArray:
        """Return each row's false positives at the point of the curve at `rate`. Tied marks count fractionally."""
        false_positives, allowed_count = self._false_positives, rate * len(self.unit)
        threshold = find_rate_threshold(false_positives, rate)
        above = false_positives.count_selected(false_positives.values > threshold)
        tied = false_positives.count_selected(false_positives.values == threshold)
        return np.asarray(above + tied * (allowed_count - above.sum()) / max(int(tied.sum()), 1))

    @cached_property
    @override
    def influence_terms(self) -> Sequence[tuple[FloatArray, FloatArray]]:
        """The delta method: the error of the sensitivity minus the curve's slope times the error of the rate."""
        lesions, above, tied, _ = self._ranking.compute_totals(None)
        case_count, lesion_count = len(self.unit), len(self._lesions.values)
        lesion_influence, rate_influence = np.zeros((2, case_count))
        for rate in self._rates:
            detected = self._compute_detected(above, tied, rate * case_count)[self._ranking.lesion_levels, 0]
            lesion_influence += np.bincount(self._lesions.row_indices, detected - detected.mean(), case_count)
            counts = self._count_false_positives(rate)
            half_width = _SLOPE_WINDOW * counts.std() / math.sqrt(case_count)
            if half_width:
                ends = np.maximum([rate - half_width, rate + half_width], 0)
                low, high = (lesions * self._compute_detected(above, tied, ends * case_count)).sum(axis=0)
                rate_influence -= (high - low) / (ends[1] - ends[0]) * (counts - counts.mean()) / case_count
        scale = lesion_count * len(self._rates)
        return [
            (lesion_influence / scale, self._lesions.counts.astype(np.float64)),
            (rate_influence / scale, np.ones(case_count)),
        ]

    @cached_property
    @override
    def row_influence(self) -> FloatArray:
        return np.asarray(sum(influence for influence, _ in self.influence_terms))


def find_rate_threshold(false_positives: RaggedArray, rate: float) -> float:
    """Return the score of the first false positive beyond `rate` per row, or `UNMARKED` if there are too few."""
    index = len(false_positives.values) - 1 - math.floor(round(rate * len(false_positives.counts), 9))
    return float(np.partition(false_positives.values, index)[index]) if index >= 0 else UNMARKED


def build_sensitivity_at_false_positives(sample: Sample, *, target: float) -> Statistic:
    return FrocSensitivity(sample, (target,))


def build_cpm(sample: Sample) -> Statistic:
    return FrocSensitivity(sample, CPM_RATES)
