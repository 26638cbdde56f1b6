"""Summaries of the cohort for the report's tables and figures. No hypothesis test depends on them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from planlock.analysis.descriptives.baseline import describe_baseline
from planlock.analysis.descriptives.counts import count_cohort, count_levels
from planlock.analysis.descriptives.covariates import describe_covariate, get_class_masks
from planlock.designs.hooks.descriptives import DescriptionRequest, OutcomeDescriber, RecordFields
from planlock.designs.registry import OUTCOME_TYPES, get_layout, list_outcome_types
from planlock.protocol.plan import Plan
from planlock.results.descriptives import Descriptives, ModelDescriptives
from planlock.stats.statistic import BoolArray, Statistic


def describe_study(
    request: DescriptionRequest, statistics: Mapping[str, Sequence[Statistic]], *, counts_only: bool = False
) -> RecordFields:
    """Return `descriptives`, `baseline` and the design-specific fields of `Findings`.

    `statistics` holds each endpoint's sides. `counts_only` omits the models' curves, distributions and means.
    """
    layout = get_layout(request.plan).describer()
    findings_request = replace(request, statistics=statistics, counts_only=counts_only)
    fields = layout.build_findings(findings_request)
    for describer in (outcome_type.describer() for outcome_type in list_outcome_types(request.plan)):
        if layout.allows_pooled_rows or describer.averages_over_readers:
            fields |= describer.build_findings(findings_request)
    plan, cohort = request.plan, request.cohort
    row_masks = layout.split_rows(plan, cohort)
    return fields | {
        "descriptives": _describe_cohort(request, row_masks, counts_only),
        "baseline": describe_baseline(plan, cohort, row_masks or get_class_masks(plan, cohort)),
    }


def list_model_describers(plan: Plan, model_name: str) -> list[OutcomeDescriber]:
    """Return the describer of each kind of output that the model has, from the most general to the most specific."""
    model = plan.models[model_name]
    return [outcome.describer() for outcome in reversed(OUTCOME_TYPES) if outcome.matches_model(plan, model)]


def _describe_cohort(request: DescriptionRequest, row_masks: dict[str, BoolArray], counts_only: bool) -> Descriptives:
    plan, cohort = request.plan, request.cohort
    groups = {}
    for name, row_mask in row_masks.items():
        rows = cohort.rows.take_rows(np.flatnonzero(row_mask))
        group = replace(
            cohort,
            rows=rows,
            analysed=cohort.analysed[row_mask],
            flow_mask=cohort.primary_mask[row_mask],
            unit=cohort.unit[row_mask],
            tie_group=None,
        )
        groups[name] = _describe_rows(replace(request, cohort=group), counts_only=counts_only)
    # The curves of the groups could be subtracted from pooled curves.
    pooled = _describe_rows(request, counts_only=counts_only or (bool(groups) and request.min_subject_count > 1))
    group_masks = row_masks or get_class_masks(plan, cohort)
    covariates = {column: describe_covariate(plan, cohort, column, group_masks) for column in cohort.rows.covariates}
    return pooled.model_copy(update={"covariates": covariates, "arms": groups})


def _describe_rows(request: DescriptionRequest, *, counts_only: bool) -> Descriptives:
    plan, cohort = request.plan, request.cohort
    fields: RecordFields = {
        "cohort": count_cohort(plan, cohort),
        "levels": {name: count_levels(plan, cohort, name) for name in plan.row_subgroups},
    }
    describers = [outcome_type.describer() for outcome_type in list_outcome_types(plan)]
    if get_layout(plan).describer().allows_pooled_rows and all(
        describer.allows_pooled_rows for describer in describers
    ):
        fields["models"] = {name: _describe_model(request, name, counts_only) for name in plan.models}
        for describer in describers:
            fields |= describer.describe_model_pairs(request)
    return Descriptives.model_validate(fields)


def _describe_model(request: DescriptionRequest, model_name: str, counts_only: bool) -> ModelDescriptives:
    fields: RecordFields = {}
    for describer in list_model_describers(request.plan, model_name):
        fields |= describer.count_model_results(request, model_name)
        if not counts_only:
            fields |= describer.describe_model(request, model_name)
    return ModelDescriptives.model_validate(fields)
