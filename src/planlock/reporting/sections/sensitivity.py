"""The endpoints under the other rules for missing and indeterminate results."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from planlock.document import formats
from planlock.document.blocks import Block, Cell, Group, Row, Table, build_columns
from planlock.narrative import outline
from planlock.narrative.outline import ResultPart
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.quantities import Quantity, list_endpoint_quantities
from planlock.narrative.tables import (
    Footnotes,
    build_interval_cell,
    format_counts,
    get_counts_heading,
    get_interval_heading,
)
from planlock.protocol.plan import Plan
from planlock.reporting.notes import describe_table, list_imputation_notes
from planlock.results.claims import Finding
from planlock.results.findings import SensitivityAnalysis
from planlock.results.results import Results

_PROSE = ProseTemplate("results")


class Variation(NamedTuple):
    title: str
    endpoints: Mapping[str, Finding]


def format_analysis_title(plan: Plan, analysis: SensitivityAnalysis) -> str:
    return _PROSE.render_text("sensitivity_title", plan, kind=analysis.outputs, policy=analysis.policy)


def _build_sensitivity_analyses(results: Results) -> Iterator[Block]:
    plan, analyses = results.plan, results.sensitivity_analyses
    quantities = [
        quantity
        for quantity in list_endpoint_quantities(results)
        if any(quantity.name in analysis.endpoints for analysis in analyses)
    ]
    if not quantities:
        return
    variations = [Variation(format_analysis_title(plan, analysis), analysis.endpoints) for analysis in analyses]
    yield _PROSE.render_paragraph(
        "sensitivity", plan, counts={analysis.outputs: analysis.rows for analysis in analyses}
    )
    yield build_variation_table("missing-data-rules", "Sensitivity analyses for missing data", quantities, variations)


def build_variation_table(
    table_id: str, caption: str, quantities: Sequence[Quantity], variations: Sequence[Variation]
) -> Table:
    """Return each of `quantities`, followed by its estimate under each of the `variations` that affects it."""
    heading, footnotes = get_interval_heading(quantities), Footnotes(quantities[0].plan)

    def build_row(label: Cell, quantity: Quantity) -> Row:
        interval = build_interval_cell(quantity, heading)
        return [label, format_counts(quantity.finding), quantity.estimate, interval, quantity.p_value]

    rows: list[Row | Group] = []
    for main in quantities:
        label = footnotes.annotate_cell(Cell("Main analysis"), main.finding, list_imputation_notes(main))
        rows += [Group(main.title + (f"; goal {main.goal.text}" if main.goal.text else "")), build_row(label, main)]
        for variation in variations:
            if finding := variation.endpoints.get(main.name):
                label = footnotes.annotate_cell(Cell(formats.format_sentence_case(variation.title)), finding)
                rows.append(build_row(label, Quantity(main.results, main.name, finding)))
    counts_heading = get_counts_heading(quantity.finding for quantity in quantities)
    columns = build_columns("Analysis", counts_heading, "Estimate", heading, "p")
    notes = [describe_table(quantities, "unadjusted"), *footnotes.notes]
    return Table(table_id, caption, columns, rows, notes).drop_empty_columns()


PARTS = (ResultPart(outline.SENSITIVITY_ANALYSES, _build_sensitivity_analyses, scope="each_view"),)
