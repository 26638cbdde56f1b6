"""The validation record of an installation."""

from collections import Counter
from collections.abc import Iterator, Sequence

from planlock.document import formats
from planlock.document.blocks import (
    Block,
    Cell,
    Code,
    Column,
    Fact,
    Facts,
    Paragraph,
    Ref,
    Row,
    Section,
    Table,
    build_columns,
    make_slug,
)
from planlock.document.model import Document
from planlock.document.parts import build_outcome_box, build_signature_section
from planlock.results.validation import CaseResult, ReferenceSource, ReferenceValue, Validation

_HEADINGS = {
    "estimate": "Estimate",
    "lower": "Lower",
    "upper": "Upper",
    "p_value": "p-value",
    "p_adjusted": "Adjusted p",
}
_KINDS = {"published": "Published", "package": "R package", "formula": "R formula"}


def build_validation_report(validation: Validation, json_sha256: str) -> Document:
    topics: dict[str, list[CaseResult]] = {}
    for check in validation.checks:
        topics.setdefault(check.topic, []).append(check)
    cited_sources = dict.fromkeys(check.source for check in validation.checks)
    sources = sorted(cited_sources, key=lambda source: (list(_KINDS).index(source.kind), source.text.lower()))
    headline = f"This installation {'passed' if validation.passed else 'failed'}."
    tables = [_build_case_table(make_slug(topic, topics), topic, checks, sources) for topic, checks in topics.items()]
    statement = "Each signer has reviewed this record, for the installation that it names."
    return Document(
        kind="Validation record",
        title=f"planlock {validation.versions['planlock']} against reference values",
        front=[
            build_outcome_box(validation.passed, headline, validation.summary),
            _build_installation_facts(validation),
            _build_overview_table(topics),
        ],
        sections=[
            *(
                []
                if validation.passed
                else [Section("differences", "Differences", list(_iter_difference_blocks(validation)))]
            ),
            Section("scope", "What was checked", _build_scope_blocks(validation)),
            build_signature_section(statement, "Performed by", "Reviewed by", "Quality assurance"),
            Section("cases", "Expected against obtained", [_LEGEND, *tables], new_page=True),
            Section("sources", "Sources of the expected values", [_build_source_table(sources)]),
        ],
        footer=f"validation.json SHA-256 {json_sha256}",
        date=validation.run_at,
    )


def _build_installation_facts(validation: Validation) -> Facts:
    main_software = ("planlock", "Python")
    libraries = ", ".join(
        f"{name}\xa0{version}" for name, version in validation.versions.items() if name not in main_software
    )
    return Facts(
        [
            Fact("Run", formats.format_timestamp(validation.run_at)),
            Fact("System", validation.system),
            Fact("Software", ", ".join(f"{name} {validation.versions[name]}" for name in main_software)),
            Fact("Libraries", libraries),
            Fact("References SHA-256", Code(validation.references_sha256)),
        ]
    )


def _build_result_cell(checks: Sequence[CaseResult]) -> Cell:
    return (
        Cell("Differs", style="not-met")
        if any(check.differing_keys for check in checks)
        else Cell("Agrees", style="met")
    )


def _build_overview_table(topics: dict[str, list[CaseResult]]) -> Table:
    def build_row(topic: str, checks: list[CaseResult]) -> Row:
        kinds = Counter[str](check.source.kind for check in checks)
        return [topic, *(str(kinds[kind] or "") for kind in _KINDS), _build_result_cell(checks)]

    columns = [*build_columns("Topic", *_KINDS.values()), Column("Result")]
    return Table(
        "overview",
        "Cases, by the source of their expected values",
        columns,
        [build_row(topic, checks) for topic, checks in topics.items()],
    )


def _iter_difference_blocks(validation: Validation) -> Iterator[Block]:
    yield Paragraph("Do not use this installation for a study until every difference is explained.", style="notice")
    yield from (Paragraph(error, lead=f"The study {study} stopped.") for study, error in validation.errors.items())
    rows: list[Row] = [
        [Cell(check.title, check.topic), _get_heading(key), *_format_values(check, key)]
        for check in validation.failures
        if check.study not in validation.errors
        for key in check.differing_keys
    ]
    if rows:
        columns = [Column("Case"), *build_columns("Value", "Expected", "Obtained")]
        yield Table("differing", "Values that differ by more than their tolerance", columns, rows)


def _build_scope_blocks(validation: Validation) -> list[Block]:
    return [
        Paragraph(
            "Each case belongs to a small study that ships with planlock. For this record, each study was locked and "
            "run, or planned, on this installation as a user’s would be, and the numbers were read from its output. "
            "The data are counts from papers, or synthetic. No expected value comes from planlock. They are of three "
            "kinds:"
        ),
        Paragraph("A figure that a paper prints. The tolerance is half of its last digit.", lead="Published."),
        Paragraph(f"The output of an established package, under R {validation.r}.", lead="R package."),
        Paragraph(
            "The output of R code that the planlock project wrote from the formula, where it used no package or the "
            "method is planlock’s own. It shares no code with planlock. Agreement shows that two implementations of "
            "one description agree; it does not show that the description is sound.",
            lead="R formula.",
        ),
        Paragraph(
            [
                "The cases in ",
                Ref("cases"),
                " check calculations. They do not measure a method’s error rate, show that it suits a study, or test "
                "signatures, time stamps, audits, the study report or every format of file. The record holds for the "
                "versions on its first page: validate again after any of them changes.",
            ],
            lead="Limits.",
        ),
    ]


_LEGEND = Paragraph(
    "In each cell the expected value stands above the one obtained. The tolerance is the largest absolute difference "
    "that counts as agreement. Limits are two-sided at 95% and p-values are one-sided, except in the test of "
    "heterogeneity and for simultaneous bounds. Under each case is its study, and its endpoint or other key in "
    "that study’s output."
)


def _get_heading(key: str) -> str:
    return _HEADINGS.get(key, key.replace("_", " ").capitalize())


def _format_values(check: CaseResult, key: str) -> tuple[str, str]:
    """Return the expected and the obtained value, with enough decimals to show a difference of the tolerance."""

    def format_value(value: ReferenceValue | None) -> str:
        if isinstance(value, float):
            digit_count = 7 if check.tolerance >= 1e-7 else 9
            return f"{value:.{digit_count}f}".rstrip("0").rstrip(".").replace("-", "−")
        return "none" if value is None else value.replace("_", " ")

    return format_value(check.expected[key]), format_value(check.obtained[key])


def _build_case_table(name: str, topic: str, checks: list[CaseResult], sources: list[ReferenceSource]) -> Table:
    keys = sorted({key for check in checks for key in check.expected}, key=lambda key: [*_HEADINGS, key].index(key))

    def build_row(check: CaseResult) -> Row:
        values = (
            Cell(*_format_values(check, key), "strong" if key in check.differing_keys else "")
            if key in check.expected
            else ""
            for key in keys
        )
        location = "/".join([check.study, *(str(key) for key in check.at if key != "endpoints")])
        source = str(sources.index(check.source) + 1)
        return [
            Cell(check.title, location),
            *values,
            f"{check.tolerance:g}".replace("e-0", "e−"),
            source,
            _build_result_cell([check]),
        ]

    columns = [*build_columns("Case", *map(_get_heading, keys), "Tolerance", "Source"), Column("Result")]
    return Table(name, topic, columns, [build_row(check) for check in checks])


def _build_source_table(sources: list[ReferenceSource]) -> Table:
    rows = [[str(number), _KINDS[source.kind], source.text] for number, source in enumerate(sources, start=1)]
    columns: list[Column | str] = [Column("No.", numeric=True), Column("Kind", width=14), "Source"]
    return Table("source-list", "Sources, by the numbers in the tables of cases", columns, rows)
