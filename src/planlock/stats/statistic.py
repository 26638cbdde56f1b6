"""`Sample`, the rows of a metric, and `Statistic`, the metric bound to them as a function of resample counts."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from planlock.stats.ragged import RaggedArray
from planlock.stats.sampling_design import SamplingDesign
lazy from planlock.stats.resampling import kernels

FloatArray = NDArray[np.float64]
BoolArray = NDArray[np.bool_]
IndexArray = NDArray[np.intp]
# Units by resamples: how often each independent unit (a subject, or else a row) was drawn.
ResampleCounts = NDArray[np.uint8]

# The step of a central difference, relative to the sum that it perturbs, that minimises the numerical error.
_RELATIVE_STEP = 1e-5

NO_ROWS = "There are no rows."
ONE_CLASS = "It needs both reference-positive and reference-negative rows."


def zero_cancellation_error(total: FloatArray, magnitude: FloatArray | float) -> FloatArray:
    """Return `total`, with 0 where |total| <= 1e-9 `magnitude`, so that cancellation is not counted as variance."""
    return np.where(np.abs(total) > 1e-9 * magnitude, total, 0.0)


@dataclass(frozen=True, eq=False, kw_only=True)
class Sample:
    """The rows on which a metric is computed, without missing values. The first axis of each array runs over rows.

    Samples compare and hash by identity. Derive one with `subset` or `dataclasses.replace`, which keep every field.
    """

    truth: NDArray[Any]
    """Booleans, or numbers for a numeric reference. Metrics that need no reference ignore it."""
    output: NDArray[Any]
    """Booleans for binary results and events, otherwise numbers. A higher score always means positive."""
    unit: IndexArray
    """Each row's independent resampling unit, as an index into `ResampleCounts`. A subset skips some indices."""
    group: IndexArray | None = None
    """Each row's reader or query, for a metric that is computed within each."""
    subject: IndexArray | None = None
    """Each row's subject, where a unit has several, as a site does in a cluster-randomised trial."""
    sampling_weight: FloatArray | None = None
    """Each row's real-valued weight. A statistic multiplies it by the resample counts; it never replaces them."""
    design: SamplingDesign | None = None
    """The design of a weighted sample. `unit` is then each row's index in it, and `subject` its cluster."""
    unverified: Sample | None = None
    """In two phases, the design's rows that have an output and no reference. They show what defines the strata."""
    defines_strata: bool = False
    """With known weights, whether the plan states that these binary outputs defined the design's strata."""
    columns: frozendict[str, NDArray[Any]] = frozendict()
    """The per-row arrays of one design, such as follow-up times, covariates, strata or exposure."""
    ragged_columns: frozendict[str, RaggedArray] = frozendict()
    """The same with any number of elements for each row, such as the scores of a case's lesions."""
    ties_favor_model: bool = False
    """Whether tied scores are ordered in the model's favour."""

    @property
    def is_weighted(self) -> bool:
        return self.sampling_weight is not None

    def attach_design(self, design: SamplingDesign, rows: IndexArray) -> Self:
        """Return the sample weighted by `design`. `rows` is the index of each of its rows in that design."""
        subject = design.cluster[rows] if design.is_clustered else None
        return replace(self, unit=rows, subject=subject, sampling_weight=design.weight[rows], design=design)

    def map_outputs(self, convert: Callable[[NDArray[Any]], NDArray[Any]]) -> Self:
        """Return the sample with `convert` applied to its outputs and to those of its unverified rows."""
        unverified = self.unverified and self.unverified.map_outputs(convert)
        return replace(self, output=convert(self.output), unverified=unverified)

    def subset(self, rows: BoolArray | IndexArray) -> Self:
        """Return the sample with every per-row array indexed by `rows`, a mask or row indices."""
        arrays: dict[str, Any] = {
            name: value[rows] for name, value in vars(self).items() if isinstance(value, np.ndarray)
        }
        columns = frozendict({name: values[rows] for name, values in self.columns.items()})
        ragged_columns = frozendict({name: array.take_rows(rows) for name, array in self.ragged_columns.items()})
        return replace(self, columns=columns, ragged_columns=ragged_columns, **arrays)


class Statistic(ABC):
    """A metric bound to its rows. Its value is NaN where it is undefined, and infinite where it is unbounded."""

    unit: IndexArray
    """The unit of each row in the metric's own denominator."""
    undefined_reason: str
    """A sentence for the results, used when the estimate is not finite."""
    notes: tuple[str, ...] = ()
    """Sentences for the results on any special treatment that these rows needed."""
    design: SamplingDesign | None = None
    """That of a weighted sample. `Metric.build_statistic` sets it."""

    @abstractmethod
    def __call__(self, weights: ResampleCounts) -> FloatArray:
        """Return the metric for each column of `weights` (units × resamples, possibly 0). Only this may load numba."""

    @cached_property
    @abstractmethod
    def estimate(self) -> float:
        """The metric on the observed rows."""

    @cached_property
    @abstractmethod
    def row_influence(self) -> FloatArray:
        """The derivative of a finite estimate by the weight of each row in `unit`."""

    def compute_unit_influence(self, unit_count: int = 0) -> FloatArray:
        """Return the empirical influence of each unit, padded with zeros to `unit_count`.

        It sums to zero, and its sum of squares is the infinitesimal-jackknife (sandwich) variance.
        """
        total = np.bincount(self.unit, self.row_influence, unit_count).astype(float)
        magnitude = np.bincount(self.unit, np.abs(self.row_influence), unit_count).astype(float)
        return zero_cancellation_error(total, magnitude)


class GroupedWeightedSums:
    """Weighted totals within groups of rows, as an array of (1 + terms) × groups × resamples.

    The first layer holds the groups' weights, and each further layer the weighted sums of one term.
    """

    def __init__(
        self, unit: IndexArray, *terms: FloatArray, group: NDArray[Any] | None = None, groups: int = 1
    ) -> None:
        self.unit = unit
        self.terms = terms
        self.group = np.zeros(len(unit), np.intp) if group is None else group.astype(np.intp, copy=False)
        self.groups = groups

    def __call__(self, weights: ResampleCounts) -> FloatArray:
        return kernels.compute_group_sums(weights, *self._kernel_arguments)

    @cached_property
    def observed(self) -> FloatArray:
        """The totals under weights of one, as a single resample."""
        return np.array([np.bincount(self.group, term, self.groups) for term in (None, *self.terms)], float)[..., None]

    @cached_property
    def _kernel_arguments(self) -> tuple[IndexArray, IndexArray, FloatArray]:
        # One group needs no copy of the units, and a narrow type is sorted by counting.
        narrow = self.group.astype(np.min_scalar_type(self.groups))
        order = np.argsort(narrow, kind="stable") if self.groups > 1 else slice(None)
        terms = np.empty((len(self.unit), len(self.terms)))
        for column, term in enumerate(self.terms):
            terms[:, column] = term[order]
        return self.unit[order], np.append(0, np.bincount(narrow, minlength=self.groups).cumsum()), terms


class SumsStatistic(Statistic):
    """A metric that is a `formula` of `GroupedWeightedSums`, whose last axis runs over resamples."""

    def __init__(
        self, sums: GroupedWeightedSums, formula: Callable[[FloatArray], FloatArray], undefined_reason: str
    ) -> None:
        self.sums = sums
        self.formula = formula
        self.unit = sums.unit
        self.undefined_reason = undefined_reason

    def __call__(self, weights: ResampleCounts) -> FloatArray:
        return self._apply_formula(self.sums(weights))

    def _apply_formula(self, totals: FloatArray) -> FloatArray:
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.formula(totals)

    @cached_property
    def estimate(self) -> float:
        return float(self._apply_formula(self.sums.observed)[0])

    @cached_property
    def row_influence(self) -> FloatArray:
        """The chain rule, with the formula's gradient taken by central differences."""
        sums = self.sums
        terms = np.array([np.ones(len(self.unit)), *sums.terms])
        steps = _RELATIVE_STEP * np.array([np.bincount(sums.group, np.abs(term), sums.groups) for term in terms])
        cells = np.nonzero(steps)
        perturbations = np.zeros((*steps.shape, len(cells[0])))
        perturbations[(*cells, np.arange(len(cells[0])))] = steps[cells]
        change = self._apply_formula(sums.observed + perturbations) - self._apply_formula(sums.observed - perturbations)
        gradient = np.zeros_like(steps)
        gradient[cells] = zero_cancellation_error(change, _RELATIVE_STEP * abs(self.estimate)) / (2 * steps[cells])
        terms *= gradient[:, sums.group]
        return zero_cancellation_error(terms.sum(axis=0), np.abs(terms).sum(axis=0))


class RowMean(SumsStatistic):
    """sum(w x) / sum(w) over the rows given. With booleans for x it is a proportion."""

    def __init__(self, values: NDArray[Any], unit: IndexArray, undefined_reason: str = NO_ROWS) -> None:
        self.values = values
        if values.dtype == np.bool_:
            super().__init__(
                GroupedWeightedSums(unit, group=values, groups=2),
                lambda sums: sums[0, 1] / sums[0].sum(axis=0),
                undefined_reason,
            )
        else:
            super().__init__(GroupedWeightedSums(unit, values), lambda sums: sums[1, 0] / sums[0, 0], undefined_reason)

    @cached_property
    def row_influence(self) -> FloatArray:
        return zero_cancellation_error(self.values - self.estimate, abs(self.estimate)) / len(self.values)
