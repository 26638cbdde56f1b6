"""The table of baseline characteristics, by arm or by reference class."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from planlock.designs.registry import get_layout
from planlock.document import formats
from planlock.document.blocks import Group, Row, Table, build_columns
from planlock.narrative import outline
from planlock.narrative.outline import ResultPart
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.terms import get_terms
from planlock.narrative.titles import format_level_title
from planlock.results.descriptives import (
    MIN_SUMMARY_SUBJECT_COUNT,
    CohortCounts,
    Covariate,
    Descriptives,
    NumericSummary,
)
from planlock.results.results import Results

_PROSE = ProseTemplate("results")


@dataclass(frozen=True)
class _CohortColumn:
    title: str
    descriptives: Descriptives
    get_count: Callable[[CohortCounts], int]
    summaries: dict[str, NumericSummary | None]
    """By covariate. None means that the summary is withheld."""

    @property
    def total(self) -> int:
        return self.get_count(self.descriptives.cohort)

    def has_overlapping_levels(self, subgroup_name: str) -> bool:
        """Return whether a counted unit belongs to several levels, as a site does to both sexes."""
        return sum(map(self.get_count, self.descriptives.levels[subgroup_name].values())) > self.total

    def format_level(self, subgroup_name: str, level: str) -> str:
        counts = self.descriptives.levels[subgroup_name].get(level)
        count = self.get_count(counts) if counts else 0
        if self.has_overlapping_levels(subgroup_name):
            return formats.format_count(count)
        return formats.format_count_with_percent(count, self.total)

    def format_summary(self, covariate_name: str, notation: formats.Notation) -> tuple[str, str]:
        """Return the mean with its SD, and the median with its quartiles."""
        if covariate_name not in self.summaries:
            return "", ""
        return format_summary(self.summaries[covariate_name], notation)


def format_summary(summary: NumericSummary | None, notation: formats.Notation) -> tuple[str, str]:
    """Return the mean with its SD and the median with its quartiles, or dashes if `summary` is withheld."""
    if summary is None:
        return formats.NOT_AVAILABLE, formats.NOT_AVAILABLE
    lower, median, upper = summary.quartiles
    mean_text = f"{notation(summary.mean)} ({notation(summary.sd)})"
    return mean_text, f"{notation(median)} ({notation.format_interval(lower, upper)})"


def choose_summary_notation(covariate: Covariate) -> formats.Notation:
    mean, sd = (covariate.cohort.mean, covariate.cohort.sd) if covariate.cohort else (None, None)
    # The SD keeps two significant digits, even if the mean is large, as that of a calendar year is.
    return formats.Notation(max(formats.choose_decimals(mean, sd), formats.choose_decimals(sd) - 1))


def build_characteristics_table(results: Results) -> Table:
    plan, overall, terms = results.plan, results.descriptives, get_terms(results.plan)
    noun = get_layout(plan).reporter().get_counted_noun(plan)
    counts_records = plan.data.is_clustered and noun != terms.subject
    columns = list(_list_columns(results, counts_records))
    rows: list[Row | Group] = [["Number", *(formats.format_count(column.total) for column in columns)]]
    covariate_names: list[str] = []
    has_overlap = False
    for name, levels in overall.levels.items():
        # A factor that divides the records of every subject, such as the reader's experience, describes no subject.
        if (
            len(levels) > 1
            and not counts_records
            and all(level.subjects == columns[0].total for level in levels.values())
        ):
            continue
        subgroup = plan.subgroups[name]
        rows.append(Group(name))
        for column_name in (grouping.column for grouping in subgroup.groupings):
            if column_name in overall.covariates and column_name not in covariate_names:
                covariate_names.append(column_name)
                suffix = f" of {column_name}" if subgroup.crossed_with else ""
                rows += _build_summary_rows(column_name, overall.covariates[column_name], columns, suffix)
        for level in levels:
            rows.append(
                [format_level_title(subgroup, level), *(column.format_level(name, level) for column in columns)]
            )
        has_overlap |= any(column.has_overlapping_levels(name) for column in columns)
    note = _PROSE.render_text(
        "characteristics",
        plan,
        noun=noun,
        counts_records=counts_records,
        has_overlap=has_overlap,
        has_summaries=bool(covariate_names),
        is_withheld=any(column.summaries.get(name, True) is None for column in columns for name in covariate_names),
        min_count=MIN_SUMMARY_SUBJECT_COUNT,
    )
    head = build_columns("Characteristic", *(column.title for column in columns))
    return Table("characteristics", "Baseline characteristics of the analysis set", head, rows, [note])


def _list_columns(results: Results, counts_records: bool) -> Iterator[_CohortColumn]:
    overall, terms = results.descriptives, get_terms(results.plan)

    def get_group_summaries(group: str) -> dict[str, NumericSummary | None]:
        return {name: covariate.groups.get(group) for name, covariate in overall.covariates.items()}

    def create_class_column(label: str) -> _CohortColumn:
        title = f"{formats.format_sentence_case(terms.reference)} {label}"
        return _CohortColumn(
            title, overall, lambda counts: getattr(counts.reference, label), get_group_summaries(label)
        )

    summaries = {name: covariate.cohort for name, covariate in overall.covariates.items()}
    yield _CohortColumn(f"All {terms.subject.plural}", overall, lambda counts: counts.subjects, summaries)
    if counts_records:
        yield _CohortColumn(f"All {terms.record.plural}", overall, lambda counts: counts.rows, {})
    for name, arm in overall.arms.items():
        yield _CohortColumn(name, arm, lambda counts: counts.rows, get_group_summaries(name))
    if overall.cohort.reference and not overall.arms:
        yield from map(create_class_column, ("positive", "negative"))


def _build_summary_rows(name: str, covariate: Covariate, columns: list[_CohortColumn], suffix: str) -> list[Row]:
    notation = choose_summary_notation(covariate)
    means, medians = zip(*(column.format_summary(name, notation) for column in columns), strict=True)
    return [[f"Mean (SD){suffix}", *means], [f"Median (quartiles){suffix}", *medians]]


PARTS = (
    ResultPart(
        outline.BASELINE,
        lambda results: [build_characteristics_table(results)],
        applies=lambda plan: plan.subgroups and not plan.baseline,
        anchors=("characteristics",),
        scope="primary_view",
    ),
)
