"""Report content of lesion detection: the matching rule, the counts of marks, and the FROC curve."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import override

lazy from matplotlib.figure import Figure as Canvas

from planlock.catalogue.detection import CPM_RATES
from planlock.designs.hooks.report import OutcomeReporter
from planlock.document import formats
from planlock.document.blocks import Block, Figure, Paragraph, Row, Table, build_columns
from planlock.document.figures.plots import (
    add_legend_below,
    add_unit_square_axes,
    batch_curves,
    compute_size_with_legend,
    format_legend_label,
)
from planlock.document.figures.style import GREY, get_line_style, get_marker_style
from planlock.narrative import outline
from planlock.narrative.outline import PlanPart, ResultPart, Subsection
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.quantities import Quantity
from planlock.narrative.terms import Noun, get_terms
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.results.detection import DetectionSummary, FrocPoint
from planlock.results.results import Results

_PROSE = ProseTemplate("designs/detection")
_DETECTION = Subsection(outline.RESULTS, 55, "lesion-detection", "Lesions and marks")
_RATE_LABELS = ("1/8", "1/4", "1/2", "1", "2", "4", "8")
_RATE_LIMITS = (1 / 18, 9)


def _build_reference_paragraph(plan: Plan) -> Iterator[Paragraph]:
    if plan.reference and plan.reference.lesions:
        yield _PROSE.render_paragraph("lesions", plan, lesions=plan.reference.lesions)


def _build_matching_paragraph(plan: Plan) -> Iterator[Paragraph]:
    subgroup_names = [name for name, subgroup in plan.subgroups.items() if subgroup.table]
    yield _PROSE.render_paragraph("matching", plan, lead="Matching.", matching=plan.matching, subgroups=subgroup_names)


def _format_label(summary: DetectionSummary) -> str:
    return f"{summary.model}, {summary.arm}" if summary.arm else summary.model


def _build_count_table(results: Results) -> Table:
    records = formats.format_sentence_case(get_terms(results.plan).record.plural)
    rows: list[Row] = []
    for summary in results.detection:
        counts = [summary.rows, summary.rows_with_lesions, summary.lesions, summary.detected]
        counts += [summary.false_positives, summary.ignored_marks]
        rows.append([_format_label(summary), *map(formats.format_count, counts)])
    columns = build_columns("Model", records, "With lesions", "Lesions", "Detected", "False positives", "Ignored marks")
    return Table("mark-counts", "Lesions and marks", columns, rows, [_PROSE.render_text("count_note", results.plan)])


def _format_point(point: FrocPoint | None) -> str:
    if point is None:
        return formats.NOT_AVAILABLE
    notation = formats.Notation(3)
    if point.lower is None or point.upper is None:
        return notation(point.sensitivity)
    return f"{notation(point.sensitivity)} ({notation.format_interval(point.lower, point.upper)})"


def _build_rate_table(results: Results, curves: Mapping[str, DetectionSummary], suffix: str) -> Table:
    points = [{point.false_positives_per_case: point for point in summary.curve} for summary in curves.values()]
    rows: list[Row] = [
        [label, *(_format_point(by_rate.get(rate)) for by_rate in points)]
        for rate, label in zip(CPM_RATES, _RATE_LABELS, strict=True)
    ]
    note = _PROSE.render_text(
        "rate_note",
        results.plan,
        methods=list(dict.fromkeys(summary.band_method for summary in curves.values())),
        min_count=results.min_subject_count,
        has_gaps=any(rate not in by_rate for rate in CPM_RATES for by_rate in points),
    )
    columns = build_columns("False positives per case", *curves)
    return Table(f"froc-points{suffix}", "Lesion sensitivity at fixed false-positive rates", columns, rows, [note])


def _draw_froc(curves: Mapping[str, DetectionSummary], canvas: Canvas) -> None:
    axes = add_unit_square_axes(canvas, "False positives per case", "Lesion sensitivity")
    axes.set_xlim(*_RATE_LIMITS)
    axes.set_xscale("log")
    axes.set_xticks(CPM_RATES, _RATE_LABELS)
    axes.minorticks_off()
    for index, (label, summary) in enumerate(curves.items()):
        points = [(point.false_positives_per_case, point.sensitivity) for point in summary.curve]
        axes.plot(*zip(*points, strict=True), label=format_legend_label(label), **get_line_style(index))
        band = [(point.false_positives_per_case, point.lower, point.upper) for point in summary.curve if point.upper]
        if band:
            rates, lower, upper = zip(*band, strict=True)
            axes.fill_between(rates, lower, upper, color=GREY, alpha=0.2, linewidth=0)
        if point := summary.operating_point:
            axes.plot(point.false_positives_per_case, point.sensitivity, zorder=3, **get_marker_style(0))
    add_legend_below(canvas)


def _build_detection_results(results: Results) -> Iterator[Block]:
    if not results.detection:
        return
    yield _build_count_table(results)
    summaries = {_format_label(summary): summary for summary in results.detection if summary.curve}
    for suffix, curves in batch_curves(summaries):
        size, note = compute_size_with_legend(list(curves)), _PROSE.render_text("curve_note", results.plan)
        yield Figure(f"froc{suffix}", "FROC curve.", partial(_draw_froc, curves), size, note)
        yield _build_rate_table(results, curves, suffix)


class DetectionReporter(OutcomeReporter):
    plan_parts = (
        PlanPart(outline.REFERENCE, _build_reference_paragraph, check_heading="Reference"),
        PlanPart(outline.ENDPOINTS, _build_matching_paragraph, check_heading="Matching"),
    )
    result_parts = (ResultPart(_DETECTION, _build_detection_results),)

    @override
    def describe_model_output(self, plan: Plan, name: str) -> str:
        return _PROSE.render_text("model_output", plan, model=plan.models[name], marks=plan.models[name].marks)

    @override
    def list_endpoint_notes(self, quantity: Quantity) -> Iterator[str]:
        if quantity.endpoint.metric == "lesion_sensitivity":
            yield _PROSE.render_text("lesion_counts", quantity.plan)

    @override
    def get_size_unit(self, endpoint: Endpoint, noun: Noun) -> str:
        return f"{noun.plural} with lesions" if endpoint.metric == "lesion_sensitivity" else noun.plural

    @override
    def get_achieved_size(self, results: Results, name: str) -> int | None:
        endpoint, data = results.plan.endpoints[name], results.plan.data
        if endpoint.metric != "lesion_sensitivity":
            return None
        if data.reader or not data.cluster:
            return results.endpoints[name].subjects
        return sum(summary.rows_with_lesions for summary in results.detection if summary.model == endpoint.model)

    @override
    def describe_simulated_outputs(self, plan: Plan, endpoint: Endpoint) -> str:
        return _PROSE.render_text("simulated_outputs", plan, size=plan.sample_size)
