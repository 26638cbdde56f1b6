"""The baseline table of a plan that lists its characteristics under `baseline`."""

from collections.abc import Iterator

from planlock.document import formats
from planlock.document.blocks import Group, Row, Table, build_columns
from planlock.narrative import outline
from planlock.narrative.outline import ResultPart
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.terms import get_terms
from planlock.narrative.titles import format_level_title
from planlock.protocol.subgroup import Subgroup
from planlock.reporting.sections.characteristics import choose_summary_notation, format_summary
from planlock.results.baseline import SubjectCounts
from planlock.results.descriptives import MIN_SUMMARY_SUBJECT_COUNT
from planlock.results.results import Results

_PROSE = ProseTemplate("views")


def _list_counts(counts: SubjectCounts) -> list[int]:
    return [counts.total, *counts.groups.values()]


def _build_baseline_table(results: Results) -> Iterator[Table]:
    plan, baseline, terms = results.plan, results.baseline, get_terms(results.plan)
    assert baseline
    totals = _list_counts(baseline.subjects)
    rows: list[Row | Group] = [["Number", *map(formats.format_count, totals)]]
    has_overlap, has_summaries, is_withheld = False, False, False
    for name, characteristic in baseline.characteristics.items():
        rows.append(Group(name))
        if covariate := characteristic.summary:
            summaries = [covariate.cohort, *map(covariate.groups.get, baseline.subjects.groups)]
            notation = choose_summary_notation(covariate)
            means, medians = zip(*(format_summary(summary, notation) for summary in summaries), strict=True)
            rows += [["Mean (SD)", *means], ["Median (quartiles)", *medians]]
            has_summaries, is_withheld = True, is_withheld or None in summaries
        has_overlap |= sum(counts.total for counts in characteristic.levels.values()) > totals[0]
        grouping = Subgroup.model_construct(**dict(plan.baseline[name]))
        for level, counts in characteristic.levels.items():
            cells = map(formats.format_count_with_percent, _list_counts(counts), totals, strict=True)
            rows.append([format_level_title(grouping, level), *cells])
    titles = list(baseline.subjects.groups)
    if not results.descriptives.arms:
        titles = [f"{formats.format_sentence_case(terms.reference)} {label}" for label in titles]
    note = _PROSE.render_text(
        "baseline",
        plan,
        has_overlap=has_overlap or sum(totals[1:]) > totals[0],
        has_summaries=has_summaries,
        is_withheld=is_withheld,
        min_count=MIN_SUMMARY_SUBJECT_COUNT,
    )
    columns = build_columns("Characteristic", f"All {terms.subject.plural}", *titles)
    yield Table("characteristics", "Baseline characteristics of the analysis set", columns, rows, [note])


PARTS = (
    ResultPart(
        outline.BASELINE, _build_baseline_table, lambda plan: plan.baseline, ("characteristics",), scope="primary_view"
    ),
)
