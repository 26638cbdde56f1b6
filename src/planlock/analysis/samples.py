"""Selects the rows of an endpoint and has its design build the samples."""

from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product

import numpy as np

from planlock.catalogue.specs import Side
from planlock.designs.hooks.samples import SampleRequest
from planlock.designs.registry import get_layout, get_outcome_type
from planlock.protocol.caching import cache_by_identity
from planlock.protocol.claims import Level
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.policies import Policies
from planlock.rows.cohort import Cohort
from planlock.rows.covariates import attach_covariates
from planlock.stats.statistic import BoolArray, Sample

# Endpoints that differ only in these keys share samples. Any other key, including one added later, separates them.
_KEYS_WITHOUT_EFFECT_ON_SAMPLES = {
    *("metric", "title", "role", "model", "versus", "between", "scale", "better"),
    *("hypothesis", "assume", "interval", "side_interval", "confidence"),
}


@cache_by_identity
def _serialize_sample_keys(endpoint: Endpoint) -> str:
    return endpoint.model_dump_json(exclude=_KEYS_WITHOUT_EFFECT_ON_SAMPLES)


def _is_stratifying_output(request: SampleRequest) -> bool:
    """Return whether the plan states that the binary result which `request` reads defined the sampling strata."""
    data, endpoint = request.plan.data, request.endpoint
    if not (data.stratum and request.model) or endpoint.spec.input_kind != "call" or endpoint.band:
        return False
    return request.model_name in data.stratified_by or request.model.label == data.stratum


@dataclass
class SampleBuilder:
    """Returns the same `Sample` object for the same rows and values, so that each statistic is computed once."""

    plan: Plan
    cohort: Cohort
    _samples: dict[object, Sample] = field(default_factory=dict)

    def get_level_mask(self, level: Level | None) -> BoolArray:
        """Return the rows in the subgroup `level`, or with a child record in it, or all rows for None."""
        if level is None:
            return np.ones(len(self.cohort.rows), np.bool_)
        if (child_mask := self._get_child_mask(level)) is not None:
            return self.cohort.rows.child_levels[level.subgroup].count_selected(child_mask) > 0
        return np.asarray(self.cohort.rows.levels[level.subgroup] == self._get_level_code(level))

    def _get_level_code(self, level: Level) -> int:
        names = self.plan.subgroups[level.subgroup].level_names
        return names.index(level.name) if level.name in names else -1

    def _get_child_mask(self, level: Level | None) -> BoolArray | None:
        """Return the child records in `level`, or None unless its subgroup divides a child table."""
        if level is None or level.subgroup not in self.cohort.rows.child_levels:
            return None
        return np.asarray(self.cohort.rows.child_levels[level.subgroup].values == self._get_level_code(level))

    def is_direction_dependent(self, name: str, policies: Policies) -> bool:
        """Return whether the estimate of endpoint `name` can depend on the imputation direction."""
        endpoint = self.plan.endpoints[name]
        return get_outcome_type(self.plan, endpoint).sampler().has_directional_ties(endpoint) or any(
            (policies.missing == "worst_case" and column.missing.any())
            or (policies.indeterminate == "worst_case" and column.indeterminate.any())
            for column in self.cohort.rows.get_inputs(self.plan, name)
        )

    def build_samples(
        self, name: str, level: Level | None, policies: Policies, imputation_direction: Side
    ) -> tuple[Sample, ...]:
        """Return the sample of endpoint `name` in `level`, or the two samples that it compares.

        Worst-case imputation moves the estimate in `imputation_direction`, so a second sample is imputed the other way.
        """
        plan, rows = self.plan, self.cohort.rows
        endpoint, layout = plan.endpoints[name], get_layout(plan).sampler()
        row_mask = rows.get_usable_mask(plan, name, policies) & rows.get_scope_mask(name)
        child_mask = self._get_child_mask(level)
        if child_mask is None:
            row_mask &= self.get_level_mask(level)
        side_masks = layout.split_rows(plan, rows, endpoint, layout.select_rows(self.cohort, endpoint, row_mask))
        sampler = get_outcome_type(plan, endpoint).sampler()
        side_masks = [part for mask in side_masks for part in sampler.split_rows(plan, rows, endpoint, mask)]
        model_names: list[str | None] = [*endpoint.model_names] or [None]
        inputs = zip(model_names, rows.get_inputs(plan, name), strict=True)
        directions = (imputation_direction, Side(-imputation_direction))
        return tuple(
            self._get_sample(
                SampleRequest(
                    plan=plan,
                    cohort=self.cohort,
                    endpoint_name=name,
                    model_name=model_name,
                    column=column,
                    row_mask=side_mask,
                    child_mask=child_mask,
                    policies=policies,
                    imputation_direction=direction,
                )
            )
            for ((model_name, column), side_mask), direction in zip(
                product(inputs, side_masks), directions, strict=False
            )
        )

    def count_omitted_rows(self, name: str, level: Level | None, policies: Policies) -> int:
        """Return how many analysed rows belong in the denominator of endpoint `name` but have a missing input."""
        plan, rows = self.plan, self.cohort.rows
        endpoint = plan.endpoints[name]
        omitted = self.cohort.analysed & rows.get_scope_mask(name) & ~rows.get_usable_mask(plan, name, policies)
        omitted &= get_outcome_type(plan, endpoint).sampler().get_denominator_mask(plan, rows, endpoint)
        omitted &= self.get_level_mask(level)
        layout = get_layout(plan).sampler()
        side_masks = layout.split_rows(plan, rows, endpoint, layout.select_rows(self.cohort, endpoint, omitted))
        return sum(int(side_mask.sum()) for side_mask in side_masks)

    def _get_sample(self, request: SampleRequest) -> Sample:
        endpoint = request.endpoint
        sampler = get_outcome_type(self.plan, endpoint).sampler()
        imputation = None
        # A sample that holds the comparator's outputs too is not shared between endpoints.
        is_specific = sampler.has_directional_ties(endpoint) or endpoint.spec.comparator_input_kind
        if is_specific or (request.row_mask & ~request.column.present).any():
            imputation = (request.endpoint_name, request.policies, request.imputation_direction)
        key = (
            request.model_name,
            endpoint.spec.input_kind,
            _serialize_sample_keys(endpoint),
            np.packbits(request.row_mask).tobytes(),
            None if request.child_mask is None else np.packbits(request.child_mask).tobytes(),
            imputation,
        )
        if key not in self._samples:
            build_sample = partial(self._build_sample, request)
            self._samples[key] = self.cohort.build_weighted_sample(
                build_sample, request.row_mask, request.column.present
            )
        return self._samples[key]

    def _build_sample(self, request: SampleRequest, row_mask: BoolArray) -> Sample:
        request = replace(request, row_mask=row_mask)
        sample = get_outcome_type(self.plan, request.endpoint).sampler().build_sample(request)
        sample = get_layout(self.plan).sampler().extend_sample(sample, request)
        if _is_stratifying_output(request):
            sample = replace(sample, defines_strata=True)
        return attach_covariates(sample, request.endpoint, self.cohort.rows, row_mask)
