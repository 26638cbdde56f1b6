"""Follow-up, curves over time, curves at each horizon, and the tests that accompany a hazard ratio."""

from collections.abc import Sequence
from dataclasses import replace
from typing import override

import numpy as np
from scipy import special

from planlock.catalogue.specs import MethodSelector
from planlock.catalogue.survival import SURVIVAL_OUTCOME
from planlock.designs.hooks.descriptives import DescriptionRequest, OutcomeDescriber, RecordFields
from planlock.designs.survival.curves import build_time_grid, describe_horizon, summarize_follow_up
from planlock.designs.survival.load import get_follow_up_times
from planlock.designs.survival.samples import build_band_masks, select_horizon
from planlock.narrative.disposition import get_tested_model_name
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.results.survival import FollowUpSummary, HazardRatioTests, SurvivalFindings
from planlock.rows.cohort import Cohort
from planlock.rows.rows import OutputKey
from planlock.stats.statistic import BoolArray, FloatArray, Sample, Statistic
from planlock.stats.survival.censoring import EVENT, TIME_COLUMN
from planlock.stats.survival.cox import HazardRatio
from planlock.stats.survival.statistic import CensoredStatistic


class SurvivalDescriber(OutcomeDescriber):
    @override
    def describe_model(self, request: DescriptionRequest, model_name: str) -> RecordFields:
        plan, cohort, model = request.plan, request.cohort, request.plan.models[model_name]
        if not (model.provides_input("score") and plan.reference):
            return {}
        endpoints = [endpoint for endpoint in plan.endpoints.values() if model_name in endpoint.model_names]
        horizons = sorted({endpoint.horizon for endpoint in endpoints if endpoint.horizon})
        risk_horizons = {endpoint.horizon for endpoint in endpoints if endpoint.spec.input_kind == "probability"}
        threshold = None if model.threshold is None else model.sign * model.threshold
        all_curves = []
        for horizon in horizons:
            output = select_horizon(cohort.rows.outputs[OutputKey(model_name)], model, horizon)
            sample = _build_sample(cohort, output.present, model.sign * output.values)
            # One column is taken as the risk at a horizon only if an endpoint reads it so.
            has_risks = bool(model.risk_columns) or horizon in risk_horizons
            all_curves.append(describe_horizon(sample, horizon, threshold, has_risks, request.min_subject_count))
        return {"horizons": tuple(filter(None, all_curves))}

    @override
    def build_findings(self, request: DescriptionRequest) -> RecordFields:
        plan, cohort, min_count = request.plan, request.cohort, request.min_subject_count
        if not plan.reference:
            return {}
        times = get_follow_up_times(cohort.rows)
        grid = build_time_grid(times[cohort.analysed & cohort.rows.truth.present], min_count)

        def summarize_rows(row_mask: BoolArray, has_curve: bool) -> FollowUpSummary:
            return summarize_follow_up(
                _build_sample(cohort, row_mask, times),
                grid if has_curve and not request.counts_only else None,
                min_count,
            )

        arm_masks = {name: cohort.rows.arm == code for code, name in enumerate(plan.arms.names if plan.arms else ())}
        banded_model, horizon = select_banded_model(plan)
        band_masks = build_band_masks(plan, cohort.rows, banded_model, horizon) if banded_model else {}
        findings = SurvivalFindings(
            cohort=summarize_rows(cohort.analysed, not (arm_masks or band_masks)),
            arms={name: summarize_rows(mask, True) for name, mask in arm_masks.items()},
            bands={name: summarize_rows(mask, not arm_masks) for name, mask in band_masks.items()},
            banded_model=banded_model,
            endpoint_events={
                name: _count_events(statistics, plan.endpoints[name])
                for name, statistics in request.statistics.items()
                if plan.endpoints[name].outcome == SURVIVAL_OUTCOME
            },
            hazard_ratios={
                name: _test_hazard_ratio(statistics[0], plan.get_method_selector(plan.endpoints[name]))
                for name, statistics in request.statistics.items()
                if isinstance(statistics[0], HazardRatio)
            },
        )
        return {"survival": findings}


def _build_sample(cohort: Cohort, row_mask: BoolArray, output: FloatArray) -> Sample:
    """Return the analysed rows of `row_mask` that have a status."""
    rows = cohort.rows
    row_mask = row_mask & cohort.analysed & rows.truth.present
    sample = Sample(
        truth=rows.truth.values[row_mask].astype(np.int8),
        output=output[row_mask],
        unit=cohort.unit[row_mask],
        columns=frozendict({TIME_COLUMN: get_follow_up_times(rows)[row_mask]}),
    )
    return replace(sample, sampling_weight=cohort.design.weight[row_mask]) if cohort.design else sample


def select_banded_model(plan: Plan) -> tuple[str | None, float | None]:
    """Return the model and the horizon of the first endpoint on bands, or else the tested model if it has bands."""
    for endpoint in plan.endpoints.values():
        if endpoint.band or endpoint.bands:
            return endpoint.model, endpoint.horizon
    name = get_tested_model_name(plan)
    if name and plan.models[name].bands and not plan.models[name].risk_columns:
        return name, None
    return None, None


def _count_events(statistics: Sequence[Statistic], endpoint: Endpoint) -> int:
    """Count once the rows that two models share."""
    samples = [side.sample for side in statistics[: 1 if endpoint.versus else 2] if isinstance(side, CensoredStatistic)]
    horizon = endpoint.horizon or np.inf
    return sum(int(((sample.truth == EVENT) & (sample.columns[TIME_COLUMN] <= horizon)).sum()) for sample in samples)


def _test_hazard_ratio(ratio: HazardRatio, selector: MethodSelector) -> HazardRatioTests:
    is_event = ratio.sample.truth == EVENT
    needs_sandwich = selector.clustered or selector.weighted or ratio.is_subdistribution
    statistic = None
    if not needs_sandwich:
        observed, expected, variance = ratio.compute_log_rank_test()
        statistic = (observed - expected) ** 2 / variance if variance else None
    return HazardRatioTests(
        events=(np.count_nonzero(is_event & ratio.is_first), np.count_nonzero(is_event & ~ratio.is_first)),
        log_rank_statistic=statistic,
        log_rank_p_value=None if statistic is None else special.chdtrc(1, statistic),
        proportional_hazards_p_value=ratio.compute_proportionality_p_value(robust=needs_sandwich),
    )
