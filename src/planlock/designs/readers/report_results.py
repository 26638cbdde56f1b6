"""Tables and figures of a reader study's endpoints by reader, and their variance components."""

from collections.abc import Iterator, Sequence
from functools import partial

from planlock.designs.readers.report_figures import draw_average_roc, draw_reader_estimates
from planlock.document import formats
from planlock.document.blocks import Block, Cell, Figure, Row, Table, build_columns, make_slug
from planlock.document.figures.plots import compute_size_with_legend
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.quantities import Quantity, list_endpoint_quantities
from planlock.narrative.terms import get_terms
from planlock.protocol.plan import Plan
from planlock.results.designs import ReaderAnalysis
from planlock.results.results import Results

PROSE = ProseTemplate("designs/readers")

_COMPONENT_TITLES = frozendict(
    var_reader="Reader", var_interaction="Reader × modality", var_error="Error", cov1="Cov1", cov2="Cov2", cov3="Cov3"
)


def count_readers(results: Results) -> int:
    return len({reader.number for analysis in results.readers.values() for reader in analysis.readers})


def build_reader_blocks(results: Results) -> Iterator[Block]:
    analyses = [
        (quantity, results.readers[quantity.name])
        for quantity in list_endpoint_quantities(results)
        if quantity.name in results.readers and results.readers[quantity.name].readers
    ]
    if not analyses:
        return
    yield PROSE.render_paragraph("introduction", has_curves=any(analysis.roc for _, analysis in analyses))
    yield from (_build_reader_table(quantity, analysis) for quantity, analysis in analyses)
    yield from _build_components_table(results.plan, analyses)
    for quantity, analysis in analyses:
        yield from _build_figures(quantity, analysis)


def _get_averages(quantity: Quantity) -> dict[str, float | None]:
    """Return the mean over readers of each side."""
    finding = quantity.finding
    return {name: side.estimate for name, side in finding.parts.items()} or {"Estimate": finding.estimate}


def _build_reader_table(quantity: Quantity, analysis: ReaderAnalysis) -> Table:
    averages, notation = _get_averages(quantity), quantity.side_notation
    is_comparison = len(averages) > 1
    difference_notation = formats.Notation(notation.decimals, notation.difference_unit)

    def build_row(label: Cell, cases: str, values: Sequence[float | None], standard_error: float | None) -> Row:
        cells: list[str | Cell] = [label, cases, *map(notation, values)]
        if is_comparison:
            first, second = values
            cells.append(difference_notation(None if first is None or second is None else first - second))
        return [*cells, difference_notation(standard_error)]

    rows = []
    for reader in analysis.readers:
        cases = " / ".join(dict.fromkeys(map(formats.format_count, reader.cases)))
        rows.append(build_row(Cell(f"Reader {reader.number}"), cases, reader.estimates, reader.standard_error))
    cases = formats.format_count(quantity.finding.subjects)
    rows.append(build_row(Cell("Mean", style="strong"), cases, list(averages.values()), analysis.standard_error))
    titles = [formats.format_sentence_case(get_terms(quantity.plan).subject.plural), *averages]
    if is_comparison:
        titles.append("Difference")
    note = PROSE.render_text(
        "standard_errors", quantity.plan, is_comparison=is_comparison, endpoint=quantity.endpoint, df=analysis.df
    )
    table_id = f"readers-{make_slug(quantity.name, quantity.plan.endpoints)}"
    return Table(table_id, f"{quantity.title}, by reader", build_columns("Reader", *titles, "SE"), rows, [note])


def _build_figures(quantity: Quantity, analysis: ReaderAnalysis) -> Iterator[Figure]:
    averages, slug = _get_averages(quantity), make_slug(quantity.name, quantity.plan.endpoints)
    size, metric = compute_size_with_legend(list(averages)), quantity.endpoint.metric
    axis_title = metric.upper() if analysis.roc else metric.replace("_", " ").capitalize()
    draw = partial(draw_reader_estimates, analysis.readers, averages, axis_title, bool(quantity.side_notation.unit))
    yield Figure(f"each-reader-{slug}", f"{quantity.title}, by reader.", draw, size)
    if analysis.roc:
        draw_curves = partial(draw_average_roc, dict(zip(averages, analysis.roc, strict=True)))
        yield Figure(f"reader-roc-{slug}", f"{quantity.title}: reader-averaged ROC curves.", draw_curves, size)


def _build_components_table(plan: Plan, analyses: list[tuple[Quantity, ReaderAnalysis]]) -> Iterator[Table]:
    def format_component(value: float | None) -> str:
        return "" if value is None else formats.format_decimal(1000 * value, 4)

    rows: list[Row] = [
        [quantity.title, *(format_component(getattr(analysis.components, key)) for key in _COMPONENT_TITLES)]
        for quantity, analysis in analyses
        if analysis.components
    ]
    if rows:
        columns, notes = build_columns("Endpoint", *_COMPONENT_TITLES.values()), [PROSE.render_text("components", plan)]
        yield Table("variance-components", "Variance components × 1,000", columns, rows, notes).drop_empty_columns()
