"""Apply sampling weights to the metrics of `planlock.stats.metrics` (Horvitz-Thompson totals in each formula)."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from planlock.catalogue.specs import Metric
from planlock.stats.metrics.calibration import Recalibration
from planlock.stats.metrics.curve import Curve, PartialAuc
from planlock.stats.statistic import (
    FloatArray,
    GroupedWeightedSums,
    ResampleCounts,
    Sample,
    Statistic,
    SumsStatistic,
    zero_cancellation_error,
)

_RELATIVE_STEP = 1e-5
# The relative weight of a hypothetical row, small enough to leave the estimate and any threshold unchanged.
_HYPOTHETICAL_WEIGHT = 1e-14


class WeightedSumsStatistic(SumsStatistic):
    """The formula of `unweighted` on totals in which each row counts `weight` times."""

    def __init__(self, unweighted: SumsStatistic, weight: FloatArray) -> None:
        sums = unweighted.sums
        terms = (weight, *(weight * term for term in sums.terms))
        weighted_sums = GroupedWeightedSums(sums.unit, *terms, group=sums.group, groups=sums.groups)
        super().__init__(weighted_sums, lambda totals: unweighted.formula(totals[1:]), unweighted.undefined_reason)
        self.notes = unweighted.notes

    @cached_property
    def row_influence(self) -> FloatArray:
        """As in the base class, but no step is below that for an average row, since a total may be nearly 0."""
        sums, terms = self.sums, np.array(self.sums.terms)
        gradient = np.zeros((len(terms), sums.groups))
        for layer, magnitudes in enumerate(np.abs(terms)):
            steps = _RELATIVE_STEP * np.maximum(np.bincount(sums.group, magnitudes, sums.groups), magnitudes.mean())
            if steps.all():
                perturbations = np.zeros((len(terms) + 1, sums.groups, sums.groups))
                perturbations[layer + 1] = np.diag(steps)
                above, below = (self._apply_formula(sums.observed + sign * perturbations) for sign in (1, -1))
                # A square root has no derivative at 0, and an infinite ratio has none.
                with np.errstate(invalid="ignore"):
                    change = np.nan_to_num(above - below)
                gradient[layer] = zero_cancellation_error(change, _RELATIVE_STEP * abs(self.estimate)) / (2 * steps)
        terms *= gradient[:, sums.group]
        return zero_cancellation_error(terms.sum(axis=0), np.abs(terms).sum(axis=0))


class WeightedStatistic(Statistic):
    """The metric that `build` defines, on the weighted `sample`. It can also evaluate rows that were not observed."""

    def __init__(self, build: Callable[[Sample], Statistic], sample: Sample, metric: Metric) -> None:
        self.sample, self._build, self.metric = sample, build, metric
        reads_classes = metric.input_kind in ("call", "score", "probability") and not metric.ignores_reference
        self.has_binary_reference = reads_classes and sample.truth.dtype == np.bool_
        self.bound_statistic = self._bind_metric(sample)
        self.unit = sample.unit[self.bound_statistic.unit]
        self.undefined_reason, self.notes = self.bound_statistic.undefined_reason, self.bound_statistic.notes

    @property
    def bounds(self) -> tuple[float, float]:
        """The metric's range. That of a partial AUC ends at 1 - `min_specificity`."""
        curve = self.bound_statistic
        return (0.0, float(curve.false_rate)) if isinstance(curve, PartialAuc) else self.metric.bounds

    def bind_sample(self, sample: Sample) -> WeightedStatistic:
        """Return the same metric on another weighted `sample`."""
        statistic = WeightedStatistic(self._build, sample, self.metric)
        statistic.design = sample.design
        return statistic

    def _bind_metric(self, sample: Sample) -> Statistic:
        """Return the weighted statistic whose `unit` is the index of each row in `sample`."""
        assert sample.sampling_weight is not None
        statistic = self._build(replace(sample, unit=np.arange(len(sample.unit))))
        if isinstance(statistic, SumsStatistic):
            return WeightedSumsStatistic(statistic, sample.sampling_weight[statistic.unit])
        if not isinstance(statistic, Curve | Recalibration):
            raise TypeError(f"{type(statistic).__name__} ignores sampling weights, expected a SumsStatistic.")
        return statistic

    def __call__(self, weights: ResampleCounts) -> FloatArray:
        raise TypeError("A weighted statistic was given resample counts, expected a design-based method.")

    @cached_property
    def estimate(self) -> float:
        return self.bound_statistic.estimate

    @cached_property
    def row_influence(self) -> FloatArray:
        return self.bound_statistic.row_influence

    @cached_property
    def reversed_reference_influence(self) -> FloatArray:
        """For each row of `sample`, the influence of a further row that is equal but for the opposite reference."""
        return self._compute_hypothetical_influence(replace(self.sample, truth=~self.sample.truth))

    @cached_property
    def reversed_output_influence(self) -> FloatArray:
        """For each row of `sample`, the influence of a further row that is equal but for the opposite binary output."""
        return self._compute_hypothetical_influence(replace(self.sample, output=~self.sample.output))

    def _compute_hypothetical_influence(self, hypothetical: Sample) -> FloatArray:
        sample, row_count = self.sample, len(self.sample.unit)
        assert sample.sampling_weight is not None
        combined = Sample(
            truth=np.concatenate([sample.truth, hypothetical.truth]),
            output=np.concatenate([sample.output, hypothetical.output]),
            unit=np.arange(2 * row_count),
            sampling_weight=np.concatenate([sample.sampling_weight, _HYPOTHETICAL_WEIGHT * sample.sampling_weight]),
        )
        return self._bind_metric(combined).compute_unit_influence(2 * row_count)[row_count:] / _HYPOTHETICAL_WEIGHT


def build_weighted_statistic(
    metric: Metric, build: Callable[..., Statistic], sample: Sample, /, **parameters: object
) -> Statistic:
    """Given `metric`, the `Metric.weighted_by` of a `SumsStatistic`, a curve or a recalibration."""
    if isinstance(threshold := parameters.get("risk_threshold"), float):
        # Net benefit reads only the decision to treat, which can then be reversed as any binary result.
        sample = sample.map_outputs(lambda risks: risks >= threshold)
    return WeightedStatistic(partial(build, **parameters), sample, metric)
