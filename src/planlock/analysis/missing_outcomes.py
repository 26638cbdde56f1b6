"""Tipping-point analyses: what the missing outcomes of two groups would have to be to change a verdict."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planlock.analysis.evaluation import EndpointEvaluation
from planlock.analysis.samples import SampleBuilder
from planlock.catalogue.specs import Side
from planlock.designs.registry import get_layout
from planlock.protocol.nulls import Null
from planlock.protocol.policies import Policies
from planlock.results.trials import EventTippingPoint, MissingOutcomeAnalysis
from planlock.stats.infer import EstimationResult, build_statistics, evaluate_estimands
from planlock.stats.scales import compute_contrast
from planlock.stats.sizing.search import find_first_true
from planlock.stats.statistic import BoolArray, Sample

_CONTROL_SCENARIO_COUNT = 6
# The searches repeat the analysis up to about 100 times.
_MAX_ROW_COUNT = 100_000


def analyse_missing_outcomes(
    builder: SampleBuilder, name: str, evaluation: EndpointEvaluation, level: float
) -> MissingOutcomeAnalysis | None:
    """Return the analysis of endpoint `name`, which was tested at the one-sided `level`.

    It is None unless the endpoint has missing outcomes and a one-sided hypothesis on two groups' proportions, or on
    the difference of their means, that is tested without resampling.
    """
    plan, endpoint, result = builder.plan, builder.plan.endpoints[name], evaluation.result
    has_means = endpoint.metric == "mean" and endpoint.scale == "difference"
    if endpoint.comparison_kind != "unpaired" or endpoint.readers or not (has_means or endpoint.event):
        return None
    if not (evaluation.claim and level > 0) or len(evaluation.claim.nulls) > 1 or result.estimand.method.uses_resamples:
        return None
    rows = builder.cohort.rows
    if len(rows) > _MAX_ROW_COUNT or not any(column.missing.any() for column in rows.get_inputs(plan, name)):
        return None
    planned = Policies.from_data_section(plan.data)
    samples, opposites = (
        builder.build_samples(name, None, planned._replace(missing="worst_case"), side) for side in Side
    )
    missing_masks = [sample.output != opposite.output for sample, opposite in zip(samples, opposites, strict=True)]
    if not any(mask.any() for mask in missing_masks) or any(mask.all() for mask in missing_masks):
        return None
    side_names, null = get_layout(plan).sampler().get_side_names(plan, endpoint), evaluation.claim.nulls[0]
    missing_counts = {side: int(mask.sum()) for side, mask in zip(side_names, missing_masks, strict=True)}
    if endpoint.event:
        events = _find_event_tipping_points(evaluation, samples, missing_masks, null, level)
        return MissingOutcomeAnalysis(level=level, missing=missing_counts, events=events)
    shifts = _compute_tipping_shifts(evaluation, samples, missing_masks, null, level)
    return MissingOutcomeAnalysis(
        level=level, missing=missing_counts, shifts=dict(zip(side_names, shifts, strict=True))
    )


def _evaluate_samples(evaluation: EndpointEvaluation, samples: Sequence[Sample]) -> EstimationResult:
    assert evaluation.resampling
    return evaluate_estimands([replace(evaluation.result.estimand, samples=tuple(samples))], evaluation.resampling)[0]


def _impute_events(sample: Sample, missing_mask: BoolArray, event_count: int) -> Sample:
    """Return `sample` with `event_count` events spread evenly over the rows in `missing_mask`."""
    output, missing_count = sample.output.copy(), int(missing_mask.sum())
    output[missing_mask] = np.diff(np.arange(missing_count + 1) * event_count // max(missing_count, 1)) > 0
    return replace(sample, output=output)


def _find_event_tipping_points(
    evaluation: EndpointEvaluation, samples: Sequence[Sample], missing_masks: list[BoolArray], null: Null, level: float
) -> tuple[EventTippingPoint, ...]:
    """Search the test group's events at up to six counts of events in the control group."""
    test_count, control_count = (int(mask.sum()) for mask in missing_masks)

    def to_event_count(favourable_count: int) -> int:
        return favourable_count if null.side is Side.ABOVE else test_count - favourable_count

    def find_tipping_point(control_events: int) -> EventTippingPoint:
        control = _impute_events(samples[1], missing_masks[1], control_events)

        def is_met(favourable_count: int) -> bool:
            test = _impute_events(samples[0], missing_masks[0], to_event_count(favourable_count))
            imputed = evaluation.map_results(lambda _: _evaluate_samples(evaluation, (test, control)))
            return imputed.p_value is not None and imputed.p_value <= level and imputed.meets_estimate_requirement

        favourable_count = find_first_true(is_met, 0, test_count, test_count // 2)
        test_events = to_event_count(favourable_count) if favourable_count <= test_count else None
        return EventTippingPoint(control_events=control_events, test_events=test_events)

    scenarios = np.unique(np.linspace(0, control_count, _CONTROL_SCENARIO_COUNT).round().astype(int))
    return tuple(map(find_tipping_point, scenarios.tolist()))


def _compute_tipping_shifts(
    evaluation: EndpointEvaluation, samples: Sequence[Sample], missing_masks: list[BoolArray], null: Null, level: float
) -> list[float | None]:
    """The estimate is linear in the outcomes, so a shift δ in the missing ones moves it by δ times the same contrast
    of their indicator. The complete-case variance is kept.
    """
    observed = _evaluate_samples(
        evaluation, [sample.subset(~mask) for sample, mask in zip(samples, missing_masks, strict=True)]
    )
    if observed.inference is None:
        return [None, None]
    distance = null.value - observed.inference.limit(level, null.side)
    shifts: list[float | None] = []
    for shifted_index in range(2):
        indicators: list[NDArray[Any]] = [
            mask * float(index == shifted_index) for index, mask in enumerate(missing_masks)
        ]
        shifted = tuple(replace(sample, output=output) for sample, output in zip(samples, indicators, strict=True))
        statistics = build_statistics(replace(observed.estimand, samples=shifted), {})
        slope = float(compute_contrast([statistic.estimate for statistic in statistics], "difference"))
        shifts.append(distance / slope if slope and np.isfinite(distance / slope) else None)
    return shifts
