"""Metrics of several classes.

A sample's truth is each row's class, from 0. Its output has a column for each class: a call of that class against
the rest, or its probability.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planlock.stats.metrics import risk
from planlock.stats.statistic import (
    NO_ROWS,
    FloatArray,
    GroupedWeightedSums,
    IndexArray,
    ResampleCounts,
    RowMean,
    Sample,
    Statistic,
    zero_cancellation_error,
)


def _get_true_class_output(sample: Sample) -> NDArray[Any]:
    return np.asarray(sample.output[np.arange(len(sample.truth)), sample.truth])


def build_accuracy(sample: Sample) -> RowMean:
    """The proportion of rows whose predicted class is the reference class."""
    return RowMean(_get_true_class_output(sample), sample.unit)


def build_brier_score(sample: Sample) -> RowMean:
    """The mean of Σ (p_k - y_k)² over classes k (Brier, Mon Weather Rev 1950;78:1)."""
    outcome = sample.truth[:, None] == np.arange(sample.output.shape[1])
    return RowMean(((sample.output - outcome) ** 2).sum(axis=1), sample.unit)


def build_log_loss(sample: Sample) -> Statistic:
    """The mean of -ln p for the probability p of the row's own class."""
    return risk.build_log_loss(
        replace(sample, truth=np.ones(len(sample.truth), np.bool_), output=_get_true_class_output(sample))
    )


class ClassAverage(Statistic):
    """Σ s_k θ_k for a binary metric θ_k of class k against the rest; s_k is 1 / K, or the class's prevalence."""

    def __init__(self, metric: Callable[[Sample], Statistic], sample: Sample, *, weighted: bool) -> None:
        self.metric, self.sample, self.weighted = metric, sample, weighted
        self.unit = sample.unit
        self.sizes = GroupedWeightedSums(sample.unit, group=sample.truth, groups=sample.output.shape[1])
        self.parts = self._build_parts(sample.unit)
        self.values = np.array([part.estimate for part in self.parts])
        self.class_weights = self._compute_class_weights(self.sizes.observed)[:, 0]
        undefined = np.flatnonzero(np.isnan(self.values) & (self.class_weights > 0))
        self.undefined_reason = NO_ROWS
        if len(undefined):
            reason = self.parts[undefined[0]].undefined_reason
            self.undefined_reason = (
                f"Class {undefined[0] + 1} of the plan’s list has no value against the rest. {reason}"
            )

    def _build_parts(self, unit: IndexArray) -> list[Statistic]:
        truth, output = self.sample.truth, self.sample.output
        return [
            self.metric(replace(self.sample, truth=truth == code, output=column, unit=unit))
            for code, column in enumerate(output.T)
        ]

    def _compute_class_weights(self, totals: FloatArray) -> FloatArray:
        counted = totals[0] if self.weighted else np.ones_like(totals[0])
        with np.errstate(invalid="ignore"):
            return np.asarray(counted / counted.sum(axis=0))

    @staticmethod
    def _compute_weighted_mean(values: FloatArray, class_weights: FloatArray) -> FloatArray:
        return np.asarray(np.where(class_weights == 0, 0, class_weights * values).sum(axis=0))

    def __call__(self, weights: ResampleCounts) -> FloatArray:
        return self._compute_weighted_mean(
            np.array([part(weights) for part in self.parts]), self._compute_class_weights(self.sizes(weights))
        )

    @cached_property
    def estimate(self) -> float:
        # Rounding can make the weights sum to more than 1.
        return min(float(self._compute_weighted_mean(self.values, self.class_weights)), 1.0)

    @cached_property
    def row_influence(self) -> FloatArray:
        rows = len(self.unit)
        by_row = zip(self.class_weights, self._build_parts(np.arange(rows)), strict=True)
        influence = np.sum([weight * part.compute_unit_influence(rows) for weight, part in by_row if weight], axis=0)
        if self.weighted:
            influence += (self.values[self.sample.truth] - self.estimate) / rows
        return zero_cancellation_error(influence, 1 / rows)


build_macro_average = partial(ClassAverage, weighted=False)
build_weighted_average = partial(ClassAverage, weighted=True)


class Kappa(Statistic):
    """1 - observed / chance disagreement, where calling class j for class i costs 1, |i - j| or (i - j)².

    Cohen, Psychol Bull 1968;70:213.
    """

    undefined_reason = "The reference and the results together hold fewer than two classes."

    def __init__(self, sample: Sample, weights: str | None = None) -> None:
        class_count = sample.output.shape[1]
        distance = np.abs(np.subtract.outer(np.arange(class_count), np.arange(class_count))).astype(np.float64)
        self.costs = {None: np.sign(distance), "linear": distance, "quadratic": distance**2}[weights]
        self.unit, self.truth, self.call = sample.unit, sample.truth, sample.output.argmax(axis=1)
        self._by_truth = GroupedWeightedSums(
            self.unit, self.costs[self.truth, self.call], group=self.truth, groups=class_count
        )
        self._by_call = GroupedWeightedSums(self.unit, group=self.call, groups=class_count)

    def _compute_kappa(self, by_truth: FloatArray, by_call: FloatArray) -> FloatArray:
        chance = (by_truth[0] * (self.costs @ by_call[0])).sum(axis=0)
        return np.asarray(1 - by_truth.sum(axis=1).prod(axis=0) / np.where(chance > 0, chance, math.nan))

    def __call__(self, weights: ResampleCounts) -> FloatArray:
        return self._compute_kappa(self._by_truth(weights), self._by_call(weights))

    @cached_property
    def estimate(self) -> float:
        return float(self._compute_kappa(self._by_truth.observed, self._by_call.observed)[0])

    @cached_property
    def _chance_costs(self) -> FloatArray:
        """Each row's mean cost against a random call, plus that of its call against a random reference."""
        truths, calls = (sums.observed[0, :, 0] / len(self.unit) for sums in (self._by_truth, self._by_call))
        return np.asarray((self.costs @ calls)[self.truth] + (self.costs @ truths)[self.call])

    @property
    def chance_cost(self) -> float:
        return float(self._chance_costs.mean()) / 2

    @cached_property
    def row_influence(self) -> FloatArray:
        slope = (1 - self.estimate) * self._chance_costs - self.costs[self.truth, self.call]
        return zero_cancellation_error(slope - slope.mean(), self.costs.max()) / (len(slope) * self.chance_cost)
