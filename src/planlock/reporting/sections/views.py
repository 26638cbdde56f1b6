"""Each endpoint's reference, analysis set and unit of analysis, the size of each set, and the other roll-up rule."""

from collections.abc import Iterator

from planlock.document import formats
from planlock.document.blocks import Block, Cell, Column, Group, Row, Table, build_columns
from planlock.narrative import outline
from planlock.narrative.disposition import format_exclusion_reason
from planlock.narrative.outline import PlanPart, ResultPart
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.quantities import Quantity
from planlock.narrative.terms import get_terms
from planlock.narrative.views import get_analysis_set_title
from planlock.protocol.plan import Plan
from planlock.protocol.views import View, get_view
from planlock.reporting.sections.sensitivity import Variation, build_variation_table
from planlock.results.results import Results
from planlock.results.views import list_view_results

_PROSE = ProseTemplate("views")


def describe_endpoint_view(plan: Plan, name: str) -> str:
    """Return a sentence on the view of endpoint `name`, or an empty string if the plan has no view keys."""
    if not plan.has_views:
        return ""
    view = get_view(plan, name)
    return _PROSE.render_text(
        "endpoint",
        view.plan,
        reference_name=_get_reference_name(plan, view, name),
        set_title=get_analysis_set_title(plan, view.analysis_set),
    )


def _get_reference_name(plan: Plan, view: View, endpoint_name: str) -> str | None:
    return view.reference_name if plan.needs_reference(plan.endpoints[endpoint_name]) else None


def _build_endpoint_table(plan: Plan) -> Iterator[Block]:
    if not plan.has_views:
        return
    rows: list[Row] = []
    for name in plan.endpoints:
        view = get_view(plan, name)
        set_title = formats.format_sentence_case(get_analysis_set_title(plan, view.analysis_set))
        unit = formats.format_sentence_case(get_terms(view.plan).unit.singular)
        rows.append([name, _get_reference_name(plan, view, name) or "", set_title, unit])
    columns = ["Endpoint", "Reference", "Analysis set", "Unit of analysis"]
    yield _PROSE.render_paragraph("endpoint_table")
    yield Table("endpoint-sets", "Population of each endpoint", columns, rows).drop_empty_columns()


def _build_size_assumptions(plan: Plan) -> Iterator[Block]:
    retained = {get_analysis_set_title(plan, name): value for name, value in plan.sample_size.retained.items()}
    yield _PROSE.render_paragraph("size_assumptions", plan, retained=retained)


def _build_set_table(results: Results) -> Iterator[Block]:
    plan, view_results = results.plan, list_view_results(results)
    if len(view_results) == 1:
        return
    terms, has_records = get_terms(plan), results.flow.read != results.flow.subjects_read

    def build_row(label: str | Cell, subject_count: int, record_count: int) -> Row:
        return [label, formats.format_count(subject_count), formats.format_count(record_count) if has_records else ""]

    rows: list[Row | Group] = [
        build_row(Cell("Test set", style="strong"), results.flow.subjects_read, results.flow.read)
    ]
    for view, selected in view_results:
        flow = selected.flow
        details = [get_analysis_set_title(plan, view.analysis_set), f"per {get_terms(view.plan).unit}"]
        details += [f"reference {view.reference_name}"] if view.reference_name else []
        rows.append(Group(formats.format_sentence_case("; ".join(details))))
        for step in flow.steps:
            rows.append(build_row(f"Excluded: {format_exclusion_reason(terms, step.reason)}", step.subjects, step.rows))
        label = Cell("Analysed", ", ".join(view.plan.endpoints), "strong")
        rows.append(build_row(label, flow.subjects_analysed, flow.analysed))
    titles = (formats.format_sentence_case(noun.plural) for noun in (terms.subject, terms.record))
    columns: list[Column] = build_columns("Analysis set", *titles)
    notes = [_PROSE.render_text("set_note", plan, has_records=has_records)]
    yield _PROSE.render_paragraph("set_table")
    yield Table("analysis-set-sizes", "Size of each analysis set", columns, rows, notes).drop_empty_columns()


def list_roll_up_variations(results: Results) -> list[Variation]:
    return [
        Variation(_PROSE.render_text("roll_up_title", results.plan, analysis=analysis), analysis.endpoints)
        for analysis in results.roll_up_analyses
    ]


def _build_roll_up_analyses(results: Results) -> Iterator[Block]:
    plan, analyses = results.plan, results.roll_up_analyses
    if not analyses:
        return
    names = [name for name in plan.endpoints if any(name in analysis.endpoints for analysis in analyses)]
    quantities = [Quantity(results, name, results.endpoints[name]) for name in names]
    yield _PROSE.render_paragraph("roll_up", plan, analyses=analyses)
    caption = f"Sensitivity analyses for combining {get_terms(plan).record.plural}"
    yield build_variation_table("roll-up-rules", caption, quantities, list_roll_up_variations(results))


PARTS = (
    PlanPart(outline.ANALYSIS_SETS, _build_endpoint_table),
    PlanPart(outline.SAMPLE_SIZE, _build_size_assumptions),
    ResultPart(outline.DISPOSITION, _build_set_table),
    ResultPart(outline.SENSITIVITY_ANALYSES, _build_roll_up_analyses, scope="each_view"),
)
