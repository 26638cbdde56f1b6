"""Report content of numeric outputs: agreement with a numeric reference, and per-case measures."""

from collections.abc import Iterator
from functools import partial

from planlock.catalogue.measures import find_measure
from planlock.designs.continuous.report_figures import draw_bland_altman, draw_measure_histogram
from planlock.designs.hooks.report import OutcomeReporter
from planlock.document import formats
from planlock.document.blocks import (
    FULL_WIDTH,
    HALF_WIDTH,
    Block,
    Figure,
    Group,
    Paragraph,
    Row,
    Table,
    build_columns,
    make_slug,
)
from planlock.narrative import outline
from planlock.narrative.outline import PlanPart, ResultPart
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.series import Series, list_series
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.results.results import Results

_PROSE = ProseTemplate("designs/continuous")


def get_measure_unit(results: Results, model_name: str, measure_name: str) -> str:
    """Return the unit of a measure that planlock computed from masks. That of a measure in a column is unknown."""
    measure = find_measure(measure_name)
    if not (measure and results.plan.models[model_name].mask):
        return ""
    axis_counts = {
        series.descriptives.measures[measure_name].axis_count
        for series in list_series(results)
        if series.model_name == model_name and measure_name in series.descriptives.measures
    }
    if "³" in measure.unit and axis_counts in ({2}, {3}):
        return "mm³" if axis_counts == {3} else "mm²"
    return measure.unit


def _format_measure_title(results: Results, series: Series, name: str) -> str:
    measure, unit = find_measure(name), get_measure_unit(results, series.model_name, name)
    title = formats.format_sentence_case(measure.title) if measure else name
    return f"{title}, {unit}" if unit else title


def _build_reference_paragraph(plan: Plan) -> Iterator[Paragraph]:
    if plan.reference and plan.reference.value:
        yield _PROSE.render_paragraph("reference_value", plan)


def _format_quartiles(quartiles: tuple[float, float, float] | None, notation: formats.Notation) -> str:
    if quartiles is None:
        return ""
    lower, median, upper = quartiles
    return f"{notation(median)} ({notation.format_interval(lower, upper)})"


def _build_measure_table(results: Results) -> Iterator[Table]:
    rows: list[Row | Group] = []
    distributions = []
    for series in list_series(results):
        if series.descriptives.measures:
            rows.append(Group(series.label))
        for name, distribution in series.descriptives.measures.items():
            distributions.append(distribution)
            count, failure_count = sum(distribution.histogram.counts), distribution.failures
            notation = formats.Notation(
                formats.choose_decimals(distribution.mean, distribution.sd), reference_values=(0,)
            )
            rows.append(
                [
                    _format_measure_title(results, series, name),
                    formats.format_count(count),
                    f"{notation(distribution.mean)} ({notation(distribution.sd)})",
                    _format_quartiles(distribution.quartiles, notation),
                    "" if failure_count is None else formats.format_count_with_percent(failure_count, count),
                    formats.format_count(distribution.absent) if distribution.absent else "",
                    formats.format_count(distribution.both_empty) if distribution.both_empty else "",
                ]
            )
    if rows:
        note = _PROSE.render_text(
            "measures",
            results.plan,
            has_failures=any(distribution.failures is not None for distribution in distributions),
            has_quartiles=any(distribution.quartiles for distribution in distributions),
            has_missing=any(distribution.absent for distribution in distributions),
        )
        columns = build_columns("Measure", "N", "Mean (SD)", "Median (quartiles)", "Failures", "Missing", "Both empty")
        yield Table("measures", "Per-case measures", columns, rows, [note]).drop_empty_columns()


def _build_measure_figures(results: Results) -> Iterator[Figure]:
    planned_names = {endpoint.measure for endpoint in results.plan.endpoints.values()}
    note = _PROSE.render_text("histogram")
    for series in list_series(results):
        for name, distribution in series.descriptives.measures.items():
            if name in planned_names:
                title = _format_measure_title(results, series, name)
                figure_id = f"measure-{series.id}.{make_slug(name, series.descriptives.measures)}"
                draw = partial(draw_measure_histogram, distribution.histogram, title)
                yield Figure(figure_id, f"{title}: distribution ({series.label}).", draw, (HALF_WIDTH, 2.4), note)


def _build_agreement_blocks(results: Results) -> Iterator[Block]:
    all_series = list_series(results)
    if any(series.descriptives.agreement for series in all_series):
        yield _PROSE.render_paragraph("agreement_limits")
    for series in all_series:
        if agreement := series.descriptives.agreement:
            note = _PROSE.render_text("bland_altman", results.plan, count=agreement.rows)
            caption, draw = f"Bland–Altman plot ({series.label}).", partial(draw_bland_altman, agreement)
            yield Figure(f"bland-altman-{series.id}", caption, draw, (FULL_WIDTH, 3.1), note)


class ContinuousReporter(OutcomeReporter):
    plan_parts: tuple[PlanPart, ...] = (PlanPart(outline.REFERENCE, _build_reference_paragraph, "Reference"),)
    result_parts: tuple[ResultPart, ...] = (
        ResultPart(outline.MODEL_OUTPUTS, _build_measure_table),
        ResultPart(outline.MODEL_OUTPUTS, _build_measure_figures),
        ResultPart(outline.MODEL_OUTPUTS, _build_agreement_blocks),
    )

    def describe_model_output(self, plan: Plan, name: str) -> str:
        return _PROSE.render_text("model_output", plan, model=plan.models[name])

    def describe_simulated_outputs(self, plan: Plan, endpoint: Endpoint) -> str:
        return _PROSE.render_text("simulated_measures" if endpoint.measure else "simulated_errors")
