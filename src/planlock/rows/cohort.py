"""The validated rows of a test set, in an order that does not depend on the file's."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planlock.protocol.plan import Plan
from planlock.results.flow import Flow
from planlock.rows.ordering import compute_row_order
from planlock.rows.rows import Rows
from planlock.stats.sampling_design import SamplingDesign, TwoPhaseDesign
from planlock.stats.statistic import BoolArray, IndexArray, Sample


@dataclass(frozen=True)
class Cohort:
    flow: Flow
    rows: Rows
    analysed: BoolArray
    """The rows that some endpoint can use under the planned policies."""
    unit: IndexArray
    """Each row's subject, numbered from 0 without gaps."""
    tie_group: IndexArray | None = None
    """If no column identifies subjects: a code shared by the rows that are equal in every sort key."""
    resampling_unit: IndexArray | None = None
    """Each row's resampling unit, numbered from 0 without gaps, if it is not the subject."""
    design: SamplingDesign | None = None
    """The strata and sampling weights of the rows, if the plan has weights."""
    flow_mask: BoolArray | None = None
    """The rows that `flow` counts as analysed, if they may be fewer than `analysed`."""
    source_rows: Rows | None = None
    """The sorted rows before the roll-up, if there is one."""
    other_views: Mapping[str, Cohort] = field(default_factory=dict)
    """By endpoint, for those outside the primary view: the cohort of that endpoint's view."""

    def build_weighted_sample(
        self, build_sample: Callable[[BoolArray], Sample], row_mask: BoolArray, has_output: BoolArray
    ) -> Sample:
        """Return `build_sample(row_mask)` with any sampling weights and, in two phases, its unverified rows."""
        sample, design = build_sample(row_mask), self.design
        if isinstance(design, TwoPhaseDesign):
            unverified_mask = has_output & (design.weight == 0)
            unverified = build_sample(unverified_mask).attach_design(design, np.flatnonzero(unverified_mask))
            sample = replace(sample, unverified=unverified)
        return sample.attach_design(design, np.flatnonzero(row_mask)) if design else sample

    @property
    def primary_mask(self) -> BoolArray:
        """The rows of the primary analysis set."""
        return self.analysed if self.flow_mask is None else self.flow_mask

    def get_view_cohort(self, view_plan: Plan) -> Cohort:
        """Return the cohort of `view_plan`, which is `View.plan` of a view of the plan that loaded this cohort."""
        return self.other_views.get(next(iter(view_plan.endpoints)), self)

    def get_endpoint_units(self, endpoint: str) -> IndexArray:
        """Return each row's resampling unit for `endpoint`.

        Tied rows are ordered by the endpoint's own columns, so that no other endpoint affects its bootstrap draws.
        """
        if self.resampling_unit is not None:
            return self.resampling_unit
        keys: list[NDArray[Any]] = [self.rows.where[endpoint]] if endpoint in self.rows.where else []
        if endpoint in self.rows.endpoint_values:
            keys.append(self.rows.endpoint_values[endpoint].values)
        if self.tie_group is None or not keys:
            return self.unit
        units = np.empty_like(self.unit)
        units[compute_row_order([self.tie_group, *keys])] = self.unit
        return units
