"""Report content of a time-to-event outcome."""

from collections.abc import Iterator
from functools import partial
from typing import override

from planlock.designs.hooks.report import OutcomeReporter
from planlock.designs.survival import report_figures as figures
from planlock.designs.survival.descriptives import select_banded_model
from planlock.document import formats
from planlock.document.blocks import Block, Column, Figure, Paragraph, Table, build_columns, make_slug
from planlock.document.figures.flow import FlowNode
from planlock.document.figures.plots import batch_curves, compute_size_with_legend
from planlock.narrative import outline
from planlock.narrative.disposition import EvaluableSet
from planlock.narrative.outline import PlanPart, ResultPart, Subsection
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.quantities import Quantity
from planlock.narrative.series import list_series
from planlock.narrative.terms import Noun, get_terms
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.wording import format_number
from planlock.results.results import Results
from planlock.results.survival import FollowUpSummary, SurvivalFindings

MIN_EVENT_COUNT = 50
PROPORTIONALITY_LEVEL = 0.05

_PROSE = ProseTemplate("designs/survival")
_FOLLOW_UP = Subsection(outline.RESULTS, 25, "follow-up", "Follow-up and events")


def _format_time(plan: Plan, time: float) -> str:
    return plan.reference.format_time(time) if plan.reference else format_number(time)


def _build_reference_paragraph(plan: Plan) -> Iterator[Paragraph]:
    if plan.reference and plan.reference.time:
        yield _PROSE.render_paragraph("reference", plan)


def _build_method_paragraphs(plan: Plan) -> Iterator[Paragraph]:
    if not (plan.reference and plan.reference.time):
        return
    endpoints = plan.endpoints.values()
    has_weights = any(endpoint.horizon and endpoint.spec.input_kind != "follow_up" for endpoint in endpoints)
    has_horizons = any(endpoint.horizon for endpoint in endpoints)
    yield _PROSE.render_paragraph(
        "censoring", plan, lead="Censoring.", has_weights=has_weights, has_horizons=has_horizons
    )
    ratios = {name: endpoint for name, endpoint in plan.endpoints.items() if endpoint.metric == "hazard_ratio"}
    if ratios:
        yield _PROSE.render_paragraph("hazard_ratios", plan, lead="Hazard ratios.", endpoints=ratios)


def _build_assumption_paragraph(plan: Plan) -> Iterator[Paragraph]:
    if follow_up := plan.sample_size.follow_up:
        yield _PROSE.render_paragraph("assumptions", plan, follow_up=follow_up, format_time=partial(_format_time, plan))


def _label_groups(findings: SurvivalFindings) -> dict[str, FollowUpSummary]:
    arms = {f"Arm {name}": summary for name, summary in findings.arms.items()}
    bands = {f"Band {name}": summary for name, summary in findings.bands.items()}
    return {"All": findings.cohort, **arms, **bands}


def _format_time_heading(title: str, plan: Plan) -> str:
    return f"{title} ({plan.reference.time_unit})" if plan.reference and plan.reference.time_unit else title


def _build_follow_up(results: Results) -> Iterator[Block]:
    findings, plan = results.survival, results.plan
    if not (findings and plan.reference):
        return
    groups, has_competing = _label_groups(findings), bool(plan.reference.competing)
    median_decimals = 0 if (findings.cohort.median_follow_up or 0) >= 100 else 1
    rows = [
        [
            label,
            f"{summary.rows:,}",
            formats.format_count_with_percent(summary.events, summary.rows),
            formats.format_count_with_percent(summary.competing_events, summary.rows) if has_competing else "",
            formats.format_count_with_percent(summary.censored, summary.rows),
            formats.format_decimal(summary.median_follow_up, median_decimals),
        ]
        for label, summary in groups.items()
    ]
    median_heading = _format_time_heading("Median follow-up", plan)
    columns = build_columns("Group", "N", "Events", "Competing events", "Censored", median_heading)
    model_name, horizon = select_banded_model(plan)
    band_time = _format_time(plan, horizon) if model_name and horizon and plan.models[model_name].risk_columns else ""
    note = _PROSE.render_text("follow_up", plan, banded_model=findings.banded_model, band_time=band_time)
    yield Table("follow-up-counts", "Events, censoring and follow-up", columns, rows, [note]).drop_empty_columns()
    caption = "Cumulative incidence of the event." if has_competing else "Kaplan–Meier curve."
    for suffix, series in batch_curves({label: summary for label, summary in groups.items() if summary.at_risk}):
        omitted = [label for label, summary in series.items() if not summary.incidence]
        if len(omitted) < len(series):
            draw = partial(figures.draw_time_curves, series, not has_competing, _format_time_heading("Time", plan))
            note = _PROSE.render_text("time_curves", plan, omitted=omitted)
            yield Figure(f"time-to-event{suffix}", caption, draw, figures.compute_time_figure_size(series), note)


def _build_hazard_ratio_tests(results: Results) -> Iterator[Table]:
    if not (results.survival and results.survival.hazard_ratios):
        return
    rows = [
        [
            Quantity(results, name, results.endpoints[name]).title,
            " / ".join(f"{count:,}" for count in tests.events),
            "" if tests.log_rank_statistic is None else formats.format_decimal(tests.log_rank_statistic, 2),
            "" if tests.log_rank_p_value is None else formats.format_p_value(tests.log_rank_p_value),
            formats.format_p_value(tests.proportional_hazards_p_value, PROPORTIONALITY_LEVEL),
        ]
        for name, tests in results.survival.hazard_ratios.items()
    ]
    columns = build_columns("Endpoint", "Events", "Log-rank χ²", "Log-rank p", "Proportional hazards p")
    notes = [_PROSE.render_text("hazard_ratio_tests", results.plan)]
    yield Table(
        "hazard-ratio-tests", "Tests that accompany the hazard ratios", columns, rows, notes
    ).drop_empty_columns()


def _build_horizon_figures(results: Results) -> Iterator[Figure]:
    plan, all_series = results.plan, list_series(results)
    horizons = sorted({curves.horizon for series in all_series for curves in series.descriptives.horizons})
    times = [_format_time(plan, horizon) for horizon in horizons]
    for horizon, time in zip(horizons, times, strict=True):
        curves_by_label = {
            series.label: curves
            for series in all_series
            for curves in series.descriptives.horizons
            if curves.horizon == horizon
        }
        for batch_suffix, batch in batch_curves(curves_by_label):
            suffix = make_slug(time, times) + batch_suffix
            risks = {label: curves.risks for label, curves in batch.items() if curves.risks}
            size = compute_size_with_legend(list(batch))
            has_threshold = any(curves.operating_point for curves in batch.values())
            note = _PROSE.render_text("roc", plan, has_threshold=has_threshold)
            yield Figure(f"roc-{suffix}", f"ROC curve at {time}.", partial(figures.draw_roc, batch), size, note)
            if not risks:
                continue
            draw, note = partial(figures.draw_calibration, risks), _PROSE.render_text("calibration", plan)
            yield Figure(f"calibration-{suffix}", f"Calibration at {time}.", draw, size, note)
            size, note = (
                compute_size_with_legend([*risks, "Treat all", "Treat none"]),
                _PROSE.render_text("benefit", plan),
            )
            draw_benefit = partial(figures.draw_decision_curve, risks, not plan.arms)
            yield Figure(f"decision-curve-{suffix}", f"Decision curve at {time}.", draw_benefit, size, note)


def _build_achieved_events(results: Results) -> Iterator[Table]:
    if not (results.survival and results.planned_size):
        return
    rows = [
        [
            name,
            f"{size.events:,}",
            f"{count:,}",
            "Reached" if count >= size.events else f"Short by {size.events - count:,}",
        ]
        for name, count in results.survival.endpoint_events.items()
        if (size := results.planned_size.endpoints.get(name)) and size.events
    ]
    if rows:
        columns = [*build_columns("Endpoint", "Required", "Observed"), Column("Events")]
        yield Table("planned-events", "Required and observed events", columns, rows, [_PROSE.render_text("events")])


def _build_cautions(results: Results) -> Iterator[Paragraph]:
    findings, plan = results.survival, results.plan
    if not findings:
        return
    yield _PROSE.render_paragraph("independent_censoring", plan, lead="Censoring.")
    if counts := [f"{name} ({count})" for name, count in findings.endpoint_events.items() if count < MIN_EVENT_COUNT]:
        yield _PROSE.render_paragraph("few_events", plan, lead="Events.", counts=counts, min_count=MIN_EVENT_COUNT)
    titles = [
        Quantity(results, name, results.endpoints[name]).phrase
        for name, tests in findings.hazard_ratios.items()
        if tests.proportional_hazards_p_value is not None and tests.proportional_hazards_p_value < PROPORTIONALITY_LEVEL
    ]
    if titles:
        yield _PROSE.render_paragraph("non_proportional", plan, lead="Proportional hazards.", titles=titles)


class SurvivalReporter(OutcomeReporter):
    plan_parts = (
        PlanPart(outline.REFERENCE, _build_reference_paragraph, check_heading="Reference"),
        PlanPart(outline.ESTIMATION, _build_method_paragraphs, check_heading="Time to event"),
        PlanPart(outline.SAMPLE_SIZE, _build_assumption_paragraph),
    )
    result_parts = (
        ResultPart(outline.SAMPLE_SIZE, _build_achieved_events),
        ResultPart(_FOLLOW_UP, _build_follow_up),
        ResultPart(outline.ENDPOINT_RESULTS, _build_hazard_ratio_tests),
        ResultPart(outline.MODEL_OUTPUTS, _build_horizon_figures),
        ResultPart(outline.LIMITATIONS, _build_cautions),
    )

    @override
    def describe_model_output(self, plan: Plan, name: str) -> str:
        model = plan.models[name]
        risks = [
            f"by {_format_time(plan, horizon)} in column {column}" for horizon, column in model.risk_columns.items()
        ]
        return _PROSE.render_text("model_output", plan, model=model, risks=risks)

    @override
    def list_endpoint_notes(self, quantity: Quantity) -> Iterator[str]:
        yield _PROSE.render_text("counts", quantity.plan)
        reference = quantity.plan.reference
        if quantity.endpoint.metric == "rmst" and reference and reference.time_unit:
            yield _PROSE.render_text("rmst_unit", quantity.plan)

    @override
    def get_evaluable_set(self, results: Results, model_name: str) -> EvaluableSet | None:
        if not results.survival:
            return None
        cohort, terms = results.survival.cohort, get_terms(results.plan)
        counts = {"Event": cohort.events, "Competing event": cohort.competing_events, "Censored": cohort.censored}
        branches = [FlowNode(title, [terms.unit.format_count(count)]) for title, count in counts.items() if count]
        excluded_count = results.descriptives.cohort.rows - cohort.rows
        return EvaluableSet(cohort.rows, {"No status": excluded_count} if excluded_count else {}, branches)

    @override
    def get_size_unit(self, endpoint: Endpoint, noun: Noun) -> str:
        return noun.plural + (" in the two bands" if endpoint.bands else " in the band" if endpoint.band else "")

    @override
    def has_random_denominator(self, plan: Plan, endpoint: Endpoint) -> bool:
        return bool(endpoint.band or endpoint.bands)

    @override
    def describe_simulated_outputs(self, plan: Plan, endpoint: Endpoint) -> str:
        if endpoint.band or endpoint.bands:
            return _PROSE.render_text("simulated_bands", plan)
        return _PROSE.render_text("simulated_outputs", plan) if endpoint.model else ""
