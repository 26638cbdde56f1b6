"""Endpoints within subgroups: a table and a forest plot for each, and comparisons between levels."""

from collections.abc import Iterator

from planlock.document import formats
from planlock.document.blocks import Block, Cell, Column, Group, Row, Table, build_columns, make_slug
from planlock.narrative import outline
from planlock.narrative.outline import ResultPart
from planlock.narrative.post_hoc import get_subgroup_post_hoc_label
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.quantities import Quantity, build_verdict_cell, list_endpoint_quantities
from planlock.narrative.tables import (
    Footnotes,
    build_interval_cell,
    format_counts,
    get_counts_heading,
    get_interval_heading,
)
from planlock.narrative.terms import get_terms
from planlock.narrative.titles import format_level_title
from planlock.protocol.plan import Plan
from planlock.reporting.figures.forest import ForestEntry, build_forest_figures
from planlock.reporting.notes import describe_table, list_imputation_notes
from planlock.results.results import Results

_PROSE = ProseTemplate("results")
_TEST_COLUMNS = (Column("Goal or margin", numeric=True), Column("Adjusted p", numeric=True), Column("Result"))


def _build_subgroup_results(results: Results) -> Iterator[Block]:
    yield _PROSE.render_paragraph("subgroups")
    for overall in list_endpoint_quantities(results):
        entries = list(_list_entries(overall))
        if len(entries) > 1:
            slug, caption = make_slug(overall.name, results.endpoints), f"{overall.title}, by subgroup"
            yield _build_level_table(f"subgroups-{slug}", caption, overall, entries)
            note = _PROSE.render_text("forest", has_goal=overall.finding.hypothesis is not None)
            yield from build_forest_figures(f"forest-{slug}", caption, entries, note)
    yield from _build_contrast_table(results)


def _format_subgroup_title(results: Results, name: str) -> str:
    post_hoc_label = get_subgroup_post_hoc_label(results, name)
    return f"{name} ({post_hoc_label})" if post_hoc_label else name


def _list_entries(overall: Quantity) -> Iterator[ForestEntry]:
    results = overall.results
    yield ForestEntry("Overall", overall, is_overall=True)
    for name, subgroup in results.subgroups.items():
        if overall.name in results.plan.subgroups[name].endpoints:
            yield ForestEntry(_format_subgroup_title(results, name))
            for level, findings in subgroup.levels.items():
                title = format_level_title(results.plan.subgroups[name], level)
                yield ForestEntry(title, Quantity(results, overall.name, findings[overall.name]))


def _build_test_cells(quantity: Quantity) -> Row:
    return [quantity.goal, quantity.p_adjusted, build_verdict_cell(quantity.finding)]


def _format_level_counts(quantity: Quantity, sides: list[str]) -> list[str]:
    """Return the counts of each of `sides`, or those of the finding itself if there are none."""
    if not sides:
        return [format_counts(quantity.finding)]
    parts = quantity.finding.parts
    return [format_counts(parts[side]) if side in parts else formats.NOT_AVAILABLE for side in sides]


def _build_level_table(table_id: str, caption: str, overall: Quantity, entries: list[ForestEntry]) -> Table:
    quantities = [entry.quantity for entry in entries if entry.quantity]
    heading, footnotes, sides = get_interval_heading(quantities), Footnotes(overall.plan), list(overall.finding.parts)
    rows: list[Row | Group] = []
    for entry in entries:
        quantity = entry.quantity
        if quantity is None:
            rows.append(Group(entry.label))
            continue
        label = Cell(entry.label, style="strong" if entry.is_overall else "")
        rows.append(
            [
                footnotes.annotate_cell(label, quantity.finding),
                formats.format_count(quantity.finding.subjects) if overall.plan.data.is_clustered else "",
                *_format_level_counts(quantity, sides),
                quantity.estimate,
                build_interval_cell(quantity, heading),
                *(["", "", ""] if entry.is_overall else _build_test_cells(quantity)),
            ]
        )
    counts_heading = get_counts_heading([overall.finding, *overall.finding.parts.values()])
    count_titles = [f"{side}, {counts_heading}" for side in sides] or [counts_heading]
    subjects_heading = formats.format_sentence_case(get_terms(overall.plan).subject.plural)
    columns = [*build_columns("Level", subjects_heading, *count_titles, "Estimate", heading), *_TEST_COLUMNS]
    note = " ".join([describe_table(quantities[1:], "adjusted"), *list_imputation_notes(overall)])
    return Table(table_id, caption, columns, rows, [note, *footnotes.notes]).drop_empty_columns()


def _build_contrast_table(results: Results) -> Iterator[Table]:
    rows: list[Row | Group] = []
    footnotes, quantities = Footnotes(results.plan), []
    for name, subgroup in results.subgroups.items():
        previous_endpoint = None
        for contrast in subgroup.contrasts:
            quantity = Quantity(results, contrast.endpoint, contrast, is_contrast=True)
            quantities.append(quantity)
            if contrast.endpoint != previous_endpoint:
                rows.append(Group(f"{quantity.title}, by {_format_subgroup_title(results, name)}"))
            previous_endpoint = contrast.endpoint
            levels = (
                format_level_title(results.plan.subgroups[name], level) for level in (contrast.first, contrast.second)
            )
            label = footnotes.annotate_cell(Cell(" − ".join(levels)), contrast, list_imputation_notes(quantity))
            rows.append([label, quantity.estimate, quantity.interval, *_build_test_cells(quantity)])
    if rows:
        columns = [*build_columns("Levels", "Difference", get_interval_heading(quantities)), *_TEST_COLUMNS]
        notes = [describe_table(quantities, "adjusted", has_counts=False), *footnotes.notes]
        yield Table("contrasts", "Equivalence between subgroup levels", columns, rows, notes)


def _has_homogeneity_tests(plan: Plan) -> bool:
    return any(subgroup.heterogeneity and subgroup.endpoints for subgroup in plan.subgroups.values())


def _build_homogeneity_table(results: Results) -> Iterator[Table]:
    rows: list[Row] = [
        [
            _format_subgroup_title(results, name),
            Cell(Quantity(results, endpoint, results.endpoints[endpoint]).title, test.reason or ""),
            formats.format_decimal(test.statistic, 2),
            formats.NOT_AVAILABLE if test.df is None else str(test.df),
            Cell(formats.format_p_value(test.p_value, 0.05), "by permutation" if test.permutations else ""),
        ]
        for name, subgroup in results.subgroups.items()
        for endpoint, test in subgroup.heterogeneity.items()
    ]
    columns = [Column("Subgroup"), *build_columns("Endpoint", "χ²", "df", "p")]
    yield Table("heterogeneity", "Tests of homogeneity", columns, rows, [_PROSE.render_text("homogeneity")])


PARTS = (
    ResultPart(outline.SUBGROUP_RESULTS, _build_subgroup_results, lambda plan: plan.subgroups, anchors=("subgroups",)),
    ResultPart(outline.SUBGROUP_RESULTS, _build_homogeneity_table, _has_homogeneity_tests, anchors=("heterogeneity",)),
)
