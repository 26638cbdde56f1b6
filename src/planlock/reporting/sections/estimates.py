"""Every endpoint with its counts, interval and p-values, and the two sides of each comparison."""

from collections.abc import Iterator

from planlock.designs.registry import get_layout
from planlock.document import formats
from planlock.document.blocks import Block, Cell, Group, Row, Table, build_columns
from planlock.narrative import outline
from planlock.narrative.outline import ResultPart
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.quantities import Quantity, group_by_role, list_endpoint_quantities
from planlock.narrative.tables import (
    Footnotes,
    build_interval_cell,
    format_counts,
    get_counts_heading,
    get_interval_heading,
)
from planlock.narrative.terms import get_terms
from planlock.protocol.plan import Plan
from planlock.reporting.figures.forest import build_goal_figures
from planlock.reporting.notes import describe_table, list_imputation_notes
from planlock.results.results import Results

_PROSE = ProseTemplate("results")


def _has_comparisons(plan: Plan) -> bool:
    return any(endpoint.comparison_kind != "single" for endpoint in plan.endpoints.values())


def _build_estimates(results: Results) -> Iterator[Block]:
    plan, quantities = results.plan, list_endpoint_quantities(results)
    yield _PROSE.render_paragraph("estimates", plan, has_comparisons=_has_comparisons(plan))
    heading, footnotes = get_interval_heading(quantities), Footnotes(results.plan)
    is_clustered = any(quantity.plan.data.is_clustered for quantity in quantities)
    rows: list[Row | Group] = []
    for role, role_quantities in group_by_role(quantities):
        rows.append(Group(role.capitalize()))
        for quantity in role_quantities:
            finding = quantity.finding
            rows.append(
                [
                    footnotes.annotate_cell(Cell(quantity.title), finding, list_imputation_notes(quantity)),
                    format_counts(finding),
                    formats.format_count(finding.subjects) if is_clustered else "",
                    quantity.estimate,
                    build_interval_cell(quantity, heading),
                    quantity.p_value,
                    quantity.p_two_sided,
                ]
            )
    counts_heading = get_counts_heading(quantity.finding for quantity in quantities)
    subjects_heading = formats.format_sentence_case(get_terms(plan).subject.plural)
    titles = counts_heading, subjects_heading, "Estimate", heading, "One-sided p", "Two-sided p"
    notes = [describe_table(quantities, "both"), *footnotes.notes]
    table = Table("estimates", "Estimates of all endpoints", build_columns("Endpoint", *titles), rows, notes)
    yield table.drop_empty_columns()
    if tested := [quantity for quantity in quantities if quantity.finding.hypothesis]:
        caption = "Endpoints against their performance goals and margins"
        yield from build_goal_figures("goals", caption, tested, _PROSE.render_text("goals"))


def _build_comparison_table(results: Results) -> Iterator[Table]:
    layout = get_layout(results.plan).reporter()
    quantities = [
        quantity for quantity in list_endpoint_quantities(results) if quantity.endpoint.comparison_kind != "single"
    ]
    heading, footnotes = get_interval_heading(quantities), Footnotes(results.plan)
    rows: list[Row | Group] = []
    for quantity in quantities:
        rows.append(Group(footnotes.annotate_cell(Cell(quantity.title), None, list_imputation_notes(quantity)).text))
        for name, side in quantity.finding.parts.items():
            label = footnotes.annotate_cell(Cell(name), side, layout.list_side_notes(quantity, name))
            rows.append([label, format_counts(side), *_format_side(quantity, name, heading)])
        rows.append([quantity.axis_title, "", quantity.estimate, build_interval_cell(quantity, heading)])
    counts_heading = get_counts_heading(side for quantity in quantities for side in quantity.finding.parts.values())
    columns = build_columns(layout.side_heading, counts_heading, "Estimate", heading)
    notes = [describe_table(quantities, "none"), *footnotes.notes]
    yield Table("comparisons", "The two sides of each comparison", columns, rows, notes)


def _format_side(quantity: Quantity, name: str, heading: str) -> tuple[str, Cell]:
    side, notation, level = quantity.finding.parts[name], quantity.side_notation, f"{quantity.confidence_level} CI"
    interval = Cell(notation.format_interval(side.lower, side.upper), "" if level == heading else level)
    return notation(side.estimate), interval


PARTS = (
    ResultPart(outline.ENDPOINT_RESULTS, _build_estimates, anchors=("estimates",)),
    ResultPart(outline.ENDPOINT_RESULTS, _build_comparison_table, _has_comparisons, anchors=("comparisons",)),
)
