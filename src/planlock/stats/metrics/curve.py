"""Metrics of the ROC and precision-recall curves. Rows with equal scores always fall on one side of a threshold."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from planlock.stats.statistic import (
    ONE_CLASS,
    BoolArray,
    FloatArray,
    GroupedWeightedSums,
    IndexArray,
    ResampleCounts,
    Sample,
    Statistic,
    zero_cancellation_error,
)
lazy from planlock.stats.resampling import kernels


class Curve(Statistic):
    """Rows ranked from the highest score to the lowest, with the count of each class at each distinct score.

    In a weighted sample the counts are sums of sampling weights, and the statistic cannot be resampled.
    """

    undefined_reason = ONE_CLASS

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.truth = sample.truth
        self.unit = sample.unit
        scores, ascending = np.unique(sample.output, return_inverse=True)
        self.rank = len(scores) - 1 - ascending
        self.weight = weight = sample.sampling_weight
        self.positives, self.negatives = (
            np.bincount(self.rank[rows], None if weight is None else weight[rows], len(scores))
            for rows in (self.truth, ~self.truth)
        )
        self.defined = bool(self.positives.any() and self.negatives.any())

    @cached_property
    def roc(self) -> tuple[FloatArray, FloatArray]:
        """The false- and true-positive rates at each threshold, from (0, 0) to (1, 1)."""
        false_positives, true_positives = (np.append(0, counts.cumsum()) for counts in (self.negatives, self.positives))
        return false_positives / false_positives[-1], true_positives / true_positives[-1]

    @cached_property
    def _steps(self) -> tuple[IndexArray, IndexArray]:
        """The rows' units in the order of a sweep, and where each step's negatives and then its positives begin."""
        step = np.append(0, np.cumsum(~self._find_merged_scores()))[self.rank]
        run = 2 * step + self.truth
        counts = np.bincount(run, minlength=2 * step.max(initial=0) + 2)
        return self.unit[np.argsort(run)], np.append(0, counts.cumsum())

    def _find_merged_scores(self) -> BoolArray:
        """Neighbouring scores of one class lie on one straight piece of the ROC curve, so they make one step."""
        no_positive, no_negative = self.positives == 0, self.negatives == 0
        return np.asarray((no_positive[1:] & no_positive[:-1]) | (no_negative[1:] & no_negative[:-1]))

    def _compute_row_influence(self, positive_values: FloatArray, negative_values: FloatArray) -> FloatArray:
        """Return each row's influence, given the derivative by each score's proportion of either class."""
        influence = np.empty(len(self.rank))
        for rows, slopes in ((self.truth, positive_values), (~self.truth, negative_values)):
            row_slopes = slopes[self.rank[rows]]
            weight = np.ones(len(row_slopes)) if self.weight is None else self.weight[rows]
            mean = (weight * row_slopes).sum() / weight.sum()
            influence[rows] = zero_cancellation_error(row_slopes - mean, abs(mean)) * weight / weight.sum()
        return influence


class Auc(Curve):
    """P(positive outscores negative) + P(tie) / 2 (Hanley and McNeil, Radiology 1982;143:29)."""

    def __call__(self, weights: ResampleCounts) -> FloatArray:
        return kernels.compute_auc(weights, *self._steps)

    @cached_property
    def estimate(self) -> float:
        if not self.defined:
            return math.nan
        doubled_concordance = (self.negatives * (2 * self.positives.cumsum() - self.positives)).sum()
        return float(doubled_concordance / (2 * self.positives.sum() * self.negatives.sum()))

    @cached_property
    def _placement_by_rank(self) -> tuple[FloatArray, FloatArray]:
        false_positives, true_positives = self.roc
        return 1 - (false_positives[1:] + false_positives[:-1]) / 2, (true_positives[1:] + true_positives[:-1]) / 2

    @cached_property
    def placements(self) -> tuple[FloatArray, FloatArray]:
        """For each positive, and each negative, the proportion of the other class that it is correctly ranked against.

        Both are in row order, and each averages to the AUC (DeLong et al., Biometrics 1988;44:837).
        """
        positive_values, negative_values = self._placement_by_rank
        return positive_values[self.rank[self.truth]], negative_values[self.rank[~self.truth]]

    @cached_property
    def row_influence(self) -> FloatArray:
        return self._compute_row_influence(*self._placement_by_rank)


class AveragePrecision(Curve):
    """The mean, over positive rows, of the precision at that row's score; no interpolation, as in scikit-learn."""

    def __call__(self, weights: ResampleCounts) -> FloatArray:
        return kernels.compute_average_precision(weights, *self._steps)

    def _find_merged_scores(self) -> BoolArray:
        """Precision is read after each score that has a positive, so only such a score ends a step."""
        return np.asarray(self.positives[:-1] == 0)

    @cached_property
    def _precision(self) -> FloatArray:
        return np.asarray(self.positives.cumsum() / (self.positives + self.negatives).cumsum())

    @cached_property
    def estimate(self) -> float:
        return float(np.average(self._precision, weights=self.positives)) if self.defined else math.nan

    @cached_property
    def row_influence(self) -> FloatArray:
        # A row counts in the precision at its own score and at every lower one.
        fraction = self.positives / (self.positives + self.negatives).cumsum()
        gain, loss = (np.cumsum((fraction * part)[::-1])[::-1] for part in (1 - self._precision, self._precision))
        positive_values = self._precision - self.estimate + gain
        influence = np.where(self.truth, positive_values[self.rank], -loss[self.rank]) / self.positives.sum()
        return np.asarray(influence if self.weight is None else influence * self.weight)


class _HighSpecificity(Curve):
    """The part of the ROC curve on which specificity is at least a given value."""

    def __init__(self, sample: Sample, specificity: float) -> None:
        super().__init__(sample)
        # A fraction, because 1/10 <= 1 - 0.9 is false in floating point.
        self.false_rate = 1 - Fraction(specificity).limit_denominator(10**9)
        self._classes = GroupedWeightedSums(self.unit, group=self.truth, groups=2)

    def _compute_max_false_positives(self, negatives: FloatArray) -> FloatArray:
        if self.weight is not None:
            # The tolerance covers the rounding error of sums of weights.
            return negatives * (float(self.false_rate) + 1e-10)
        return negatives.astype(np.int64) * self.false_rate.numerator / self.false_rate.denominator

    def _integrate_curve(self, weights: ResampleCounts) -> tuple[FloatArray, FloatArray]:
        """The area of that part, and the sensitivity of the last threshold within it."""
        negatives, positives = self._classes(weights)[0]
        area, hits = kernels.integrate_roc(weights, *self._steps, self._compute_max_false_positives(negatives))
        pairs = np.where(positives * negatives > 0, positives * negatives, math.nan)
        return area / pairs, hits * negatives / pairs


class PartialAuc(_HighSpecificity):
    """The raw area under the ROC curve above a specificity, by trapezoids (McClish, Med Decis Making 1989;9:190)."""

    def __init__(self, sample: Sample, min_specificity: float) -> None:
        super().__init__(sample, min_specificity)

    def __call__(self, weights: ResampleCounts) -> FloatArray:
        return self._integrate_curve(weights)[0]

    @cached_property
    def _pieces(self) -> tuple[FloatArray, FloatArray, FloatArray]:
        """For each score: the fraction of its piece of the curve that is inside, and the middle of what is inside."""
        false_positives, true_positives = self.roc
        run, remaining_rate = np.diff(false_positives), float(self.false_rate) - false_positives[:-1]
        inside = np.clip(np.divide(remaining_rate, run, out=(remaining_rate > 0).astype(float), where=run > 0), 0, 1)
        return (
            inside,
            false_positives[:-1] + inside * run / 2,
            true_positives[:-1] + inside * np.diff(true_positives) / 2,
        )

    @cached_property
    def estimate(self) -> float:
        if not self.defined:
            return math.nan
        inside, _, height = self._pieces
        return float(np.average(inside * height, weights=self.negatives))

    @cached_property
    def row_influence(self) -> FloatArray:
        inside, midpoint, height = self._pieces
        top = np.average(inside, weights=self.positives)
        return self._compute_row_influence(inside * (float(self.false_rate) - midpoint), inside * (height - top))


class CurvePoint(_HighSpecificity):
    """The highest sensitivity among thresholds whose specificity reaches the target, chosen anew in each resample.

    `truth` marks the rows of which the estimate is a proportion: for specificity at a sensitivity, the negatives.
    """

    def __init__(self, sample: Sample, target: float) -> None:
        super().__init__(sample, target)

    def __call__(self, weights: ResampleCounts) -> FloatArray:
        return self._integrate_curve(weights)[1]

    @cached_property
    def ranks_called(self) -> int:
        """How many distinct scores, from the highest down, are called positive."""
        allowed = self._compute_max_false_positives(self.negatives.sum(keepdims=True, dtype=np.float64))
        return int(np.count_nonzero(self.negatives.cumsum() <= allowed))

    @cached_property
    def estimate(self) -> float:
        return float(self.roc[1][self.ranks_called]) if self.defined else math.nan

    @cached_property
    def window(self) -> FloatArray:
        """The false-positive rates two standard errors to either side of the allowed one."""
        rate = float(self.false_rate)
        negative_count = self.negatives.sum()
        if self.weight is not None:
            # Kish's effective sample size.
            negative_count = negative_count**2 / (self.weight[~self.truth] ** 2).sum()
        half_width = 2 * math.sqrt(rate * (1 - rate) / negative_count)
        return np.array([max(rate - half_width, 0.0), min(rate + half_width, 1.0)])

    @cached_property
    def row_influence(self) -> FloatArray:
        """A positive counts if it is called. A called negative moves the threshold, at the curve's local slope."""
        width = np.ptp(self.window)
        slope = np.ptp(np.interp(self.window, *self.roc)) / width if width else 0.0
        called = (np.arange(len(self.positives)) < self.ranks_called).astype(np.float64)
        return self._compute_row_influence(called, -slope * called)


def build_specificity_at_sensitivity(sample: Sample, target: float) -> CurvePoint:
    """Sensitivity at a specificity, with the classes exchanged and the scores reversed."""
    return CurvePoint(replace(sample, truth=~sample.truth, output=-sample.output), target)
