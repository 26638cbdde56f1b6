"""The base class of the survival estimators, which are functions of one case weight for each row."""

import math
from abc import abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from planlock.stats.statistic import FloatArray, ResampleCounts, Sample, Statistic, zero_cancellation_error

CLASS_REASON = "It needs both an event by the horizon and a subject who is known to have had none."
HORIZON_REASON = "No subject is followed to the horizon, {:.12g}."
ENDS_AT_HORIZON_NOTE = (
    "More subjects were censored exactly at the horizon than were followed beyond it, so they count as event-free."
)


class Evaluation(NamedTuple):
    """An estimator at one vector of case weights."""

    value: float
    compute_gradient: Callable[[], FloatArray] | None = None
    """Returns the derivative of `value` by each case weight. None where `value` is undefined."""
    undefined_reason: str = ""


def build_undefined(reason: str) -> Evaluation:
    return Evaluation(math.nan, None, reason)


def get_sampling_weights(sample: Sample) -> FloatArray:
    """Return the sampling weight of each row, which is 1 in an unweighted sample."""
    return np.ones(len(sample.unit)) if sample.sampling_weight is None else sample.sampling_weight


class CensoredStatistic(Statistic):
    """A row's case weight is its sampling weight times its resample count."""

    is_concordance = False
    """Whether it averages over pairs of rows, so that its variance rests on the smaller side of the pairs."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.unit = sample.unit
        self.sampling_weights = get_sampling_weights(sample)

    @abstractmethod
    def evaluate_weights(self, case_weights: FloatArray) -> Evaluation:
        """Return the estimator at `case_weights`, of shape (rows,). A weight may be 0."""

    def list_group_weights(self) -> list[FloatArray]:
        """Return the row weights of each group whose size limits the precision, such as the cases and the controls."""
        return [self.sampling_weights]

    def __call__(self, weights: ResampleCounts) -> FloatArray:
        return np.array(
            [self.evaluate_weights(self.sampling_weights * counts[self.unit]).value for counts in weights.T], np.float64
        )

    @cached_property
    def _observed(self) -> Evaluation:
        return self.evaluate_weights(self.sampling_weights)

    @cached_property
    def estimate(self) -> float:
        return float(self._observed.value)

    @cached_property
    def undefined_reason(self) -> str:  # type: ignore[override]
        return self._observed.undefined_reason

    @cached_property
    def row_influence(self) -> FloatArray:
        assert self._observed.compute_gradient
        influence = self.sampling_weights * self._observed.compute_gradient()
        return zero_cancellation_error(influence, abs(self.estimate) / len(influence))

    def compute_kish_size(self, *, by_unit: bool = True) -> float:
        """Return the least (Σ m)² / Σ m² of `list_group_weights`. m is the weight of a unit or, if not, of a row."""
        groups = [np.bincount(self.unit, weights) if by_unit else weights for weights in self.list_group_weights()]
        return min(float(weights.sum() ** 2 / (weights * weights).sum()) for weights in groups)
