"""Hooks that turn the rows of a cohort into the `Sample`s on which a metric is computed."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planlock.catalogue.specs import Side
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.model import Model
from planlock.protocol.nulls import get_better_side
from planlock.protocol.plan import Plan
from planlock.protocol.policies import Policies
from planlock.rows.cohort import Cohort
from planlock.rows.rows import ColumnValues, Rows
from planlock.stats.statistic import BoolArray, Sample


@dataclass(frozen=True, kw_only=True)
class SampleRequest:
    """One side of one endpoint: one model, or the event column, on a subset of the rows."""

    plan: Plan
    cohort: Cohort
    endpoint_name: str
    model_name: str | None
    """None for an endpoint that reads no model."""
    column: ColumnValues
    """The model's output, or the endpoint's own column, in all rows of the cohort."""
    row_mask: BoolArray
    child_mask: BoolArray | None = None
    """In a subgroup that divides a child table: the child records of all rows that are in the level."""
    policies: Policies
    imputation_direction: Side
    """The direction in which worst-case imputation moves this side's estimate."""

    @property
    def endpoint(self) -> Endpoint:
        return self.plan.endpoints[self.endpoint_name]

    @property
    def model(self) -> Model | None:
        return self.plan.models[self.model_name] if self.model_name else None

    @property
    def favors_model(self) -> bool:
        """Whether imputation improves this side, as it does for the comparator."""
        return self.imputation_direction is get_better_side(self.endpoint)

    def select_sample(self, truth: NDArray[Any], output: NDArray[Any]) -> Sample:
        """Return the sample of the requested rows. `truth` and `output` have one entry for each row of the cohort."""
        unit = self.cohort.get_endpoint_units(self.endpoint_name)
        return Sample(truth=truth[self.row_mask], output=output[self.row_mask], unit=unit[self.row_mask])


class OutcomeSampler(ABC):
    """Builds the samples of one outcome type."""

    @abstractmethod
    def build_sample(self, request: SampleRequest) -> Sample:
        """Return the reference and the output in `request.row_mask`, with no missing value."""

    def split_rows(self, plan: Plan, rows: Rows, endpoint: Endpoint, row_mask: BoolArray) -> list[BoolArray]:
        """Return one mask for each part of `row_mask` that `endpoint` reads, such as two risk bands."""
        return [row_mask]

    def has_directional_ties(self, endpoint: Endpoint) -> bool:
        """Return whether a sample depends on the imputation direction even if no output is missing."""
        return False

    def get_denominator_mask(self, plan: Plan, rows: Rows, endpoint: Endpoint) -> BoolArray:
        """Return the rows that would be in the denominator of `endpoint` if they had all their values."""
        return np.ones(len(rows), np.bool_)


class LayoutSampler:
    """Divides the rows between the sides of an endpoint. The defaults treat all rows as one group."""

    def select_rows(self, cohort: Cohort, endpoint: Endpoint, row_mask: BoolArray) -> BoolArray:
        """Return the rows of `row_mask` that `endpoint` counts."""
        return row_mask

    def split_rows(self, plan: Plan, rows: Rows, endpoint: Endpoint, row_mask: BoolArray) -> list[BoolArray]:
        """Return one mask for each group of rows that `endpoint` compares, with the test group first."""
        return [row_mask]

    def get_side_names(self, plan: Plan, endpoint: Endpoint) -> list[str]:
        """Return the names of the sides of a comparison, in the order of its samples."""
        return list(endpoint.bands or endpoint.model_names)

    def extend_sample(self, sample: Sample, request: SampleRequest) -> Sample:
        """Return `sample` with the per-row arrays that the layout's methods need."""
        return sample
