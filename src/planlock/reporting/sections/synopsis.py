"""The synopsis: the outcome, the hypothesis tests, and the plan under which they were made."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from planlock.designs.registry import get_layout
from planlock.document import formats
from planlock.document.blocks import (
    Block,
    Cell,
    Code,
    Column,
    Fact,
    Facts,
    Group,
    Heading,
    Paragraph,
    Row,
    Table,
    build_columns,
)
from planlock.document.parts import build_outcome_box
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.quantities import Quantity, build_verdict_cell, group_by_role, list_endpoint_quantities
from planlock.narrative.tables import build_interval_cell, get_interval_heading
from planlock.reporting.author_text import build_abstract
from planlock.reporting.evidence import INTEGRITY_LEVELS
from planlock.reporting.notes import describe_table
from planlock.reporting.sections.disposition import describe_analysis_set
from planlock.reporting.sections.outcome import collect_notices, describe_outcome, describe_verdict_counts
from planlock.results.results import Results

_PROSE = ProseTemplate("synopsis")


def build_synopsis(results: Results, text: Mapping[str, str]) -> Iterator[Block]:
    yield Heading("Synopsis", "synopsis")
    yield from (Paragraph(notice, heading, "notice") for heading, notice in collect_notices(results).items())
    yield build_outcome_box(results.success, describe_outcome(results), " ".join(describe_verdict_counts(results)))
    yield from _build_summary_tables(results)
    yield Facts([*_build_study_facts(results), *_build_plan_facts(results)])
    yield from build_abstract(text)


def list_summary_quantities(results: Results) -> list[Quantity]:
    """Return the primary and the tested endpoints, or all of them if the study tests nothing."""
    quantities = list_endpoint_quantities(results)
    if results.success is None:
        return quantities
    return [quantity for quantity in quantities if quantity.finding.hypothesis or quantity.endpoint.role == "primary"]


def _build_summary_tables(results: Results) -> list[Table]:
    """If analyses changed after the test set was opened, the pre-specified analysis comes first."""
    post_hoc, table = results.post_hoc, _build_summary_table(results)
    if not (post_hoc and post_hoc.original.findings and post_hoc.original_plan):
        return [table]
    original_fields = {**dict(post_hoc.original.findings), "plan": post_hoc.original_plan, "post_hoc": None}
    original_table = _build_summary_table(results.model_copy(update=original_fields))
    if original_table == table:
        return [table]
    return [
        replace(original_table, id="original", caption="The pre-specified analysis", notes=()),
        replace(table, caption="The analysis after the change"),
    ]


def _build_summary_table(results: Results) -> Table:
    quantities = list_summary_quantities(results)
    heading = get_interval_heading(quantities)
    rows: list[Row | Group] = []
    for role, role_quantities in group_by_role(quantities):
        rows.append(Group(_format_role_title(results, role)))
        for quantity in role_quantities:
            interval, verdict = build_interval_cell(quantity, heading), build_verdict_cell(quantity.finding)
            rows.append(
                [Cell(quantity.title), quantity.estimate, interval, quantity.goal, quantity.p_adjusted, verdict]
            )
    columns = [*build_columns("Endpoint", "Estimate", heading, "Goal or margin", "Adjusted p"), Column("Result")]
    caption = "Summary of estimates" if results.success is None else "Summary of hypothesis tests"
    note = describe_table(quantities, "adjusted", has_counts=False)
    return Table("summary", caption, columns, rows, [note] if note else []).drop_empty_columns()


def _format_role_title(results: Results, role: str) -> str:
    endpoints = results.plan.endpoints.values()
    if role == "primary" and sum(endpoint.role == role and bool(endpoint.hypothesis) for endpoint in endpoints) > 1:
        return "Co-primary: all must be met" if results.plan.testing.primary == "all" else "Primary: one must be met"
    return role.capitalize()


def describe_design(results: Results) -> str:
    design = get_layout(results.plan).reporter().describe_design(results.plan)
    return formats.format_sentence_case(_PROSE.render_text("design", results.plan, design=design))


def _build_study_facts(results: Results) -> Iterator[Fact]:
    plan = results.plan
    yield Fact("Design", describe_design(results))
    if name := get_layout(plan).reporter().get_device_name(plan):
        model = plan.models[name]
        if model.name or model.version:
            yield Fact("Device", ", version ".join(filter(None, [model.name or name, model.version])))
    yield Fact("Analysis set", describe_analysis_set(results))


def _build_plan_facts(results: Results) -> Iterator[Fact]:
    evidence, post_hoc = results.evidence, results.post_hoc
    if evidence and post_hoc and post_hoc.amended and post_hoc.original.version:
        original = evidence.versions[post_hoc.original.version - 1]
        details = f" (version {original.number}; {INTEGRITY_LEVELS[original.level].title.lower()})"
        yield Fact("Original plan", [Code(original.sha256), details])
    yield Fact("Plan SHA-256", Code(results.plan_sha256))
    yield Fact("Locked and run" if evidence else "Rehearsed", _PROSE.render_text("dates", results=results))
    if evidence:
        yield Fact("Plan integrity", _PROSE.render_spans("integrity", level=INTEGRITY_LEVELS[evidence.level]))
