"""The outcome of an audit, on one page."""

import textwrap

from planlock.document import formats, parts
from planlock.document.blocks import Block, Cell, Code, Column, Fact, Facts, Row, Table
from planlock.document.model import Document
from planlock.reporting.evidence import INTEGRITY_LEVELS
from planlock.results.audit import Audit, AuditCheck

STATUS_CELLS = {
    "passed": Cell("Passed", style="met"),
    "failed": Cell("Failed", style="not-met"),
    "not_checked": Cell("Not checked", style="open"),
    "not_applicable": Cell("Not applicable"),
}
_OUTCOME_BOX_SUCCESS = {"passed": True, "failed": False, "not_checked": None}
_OUTCOMES = {
    True: "that the primary objective was met",
    False: "that the primary objective was not met",
    None: "estimates without a hypothesis test",
}
# Of all findings together, so that they fit on one page.
_MAX_CHARACTER_COUNT = 1300


def format_audit_headline(audit: Audit) -> str:
    if not audit.passed:
        return "The audit failed."
    unverified = [f"the {name.lower()}" for name in audit.unverified_attestations]
    if not audit.results_recomputed:
        ending = f", and {' and '.join(unverified)} are not verified" if unverified else ""
        return f"The audit is incomplete: the record is consistent, but no result was recomputed{ending}."
    if not audit.documents_verified:
        unverified.append("the documents")
    if unverified:
        return f"The results are reproduced, but {' and '.join(unverified)} are not verified."
    unchecked_count = sum(check.status == "not_checked" for check in audit.checks)
    if unchecked_count:
        return f"The audit passed, with {formats.format_count(unchecked_count, 'item')} not checked."
    return "The audit passed."


def format_audit_conclusions(audit: Audit) -> list[str]:
    """Return sentences on what the audit does and does not establish."""
    if audit.level_confirmed is None or audit.level_claimed is None:
        return ["Do not rely on this study until every difference is explained."]
    level = INTEGRITY_LEVELS[audit.level_confirmed]
    if audit.results_recomputed:
        sentences = [f"The results follow from the plan and these data, and record {_OUTCOMES[audit.success]}."]
    else:
        sentences = [f"The stored results record {_OUTCOMES[audit.success]}. Only the data can confirm them."]
    if not audit.documents_verified:
        sentences.append("For documents that you can rely on, run “planlock report” on a copy of the results.")
    if audit.post_hoc:
        sentences.append("The plan or the data changed after the test set was opened: see what is marked post hoc.")
    if audit.already_seen:
        sentences.append("The analysis was made on data already seen.")
    claimed_level = INTEGRITY_LEVELS[audit.level_claimed]
    claimed = "" if claimed_level == level else f" (claimed: {claimed_level.title.lower()})"
    return [*sentences, f"Plan integrity confirmed: {level.title.lower()}{claimed}. {level.does_not_show}"]


def build_audit_page(audit: Audit) -> Document:
    digests = {"Plan": audit.plan_sha256, "Data": audit.data_sha256, "Results": audit.results_sha256}
    facts = [Fact(f"{name} SHA-256", Code(digest)) for name, digest in digests.items() if digest]
    software = ", ".join(f"{name} {version}" for name, version in audit.versions.items())
    width = min(260, _MAX_CHARACTER_COUNT // len(audit.checks) + 30)
    rows: list[Row] = [
        [check.name, STATUS_CELLS[check.status], _build_finding_cell(check, width)] for check in audit.checks
    ]
    front: list[Block] = [
        parts.build_outcome_box(
            _OUTCOME_BOX_SUCCESS[audit.status], format_audit_headline(audit), " ".join(format_audit_conclusions(audit))
        ),
        Table("checks", "Checks", [Column("Check", width=20), Column("Outcome", width=16), Column("Finding")], rows),
        Facts([*facts, Fact("Audited", f"{formats.format_timestamp(audit.audited_at)}, with {software}")]),
    ]
    title = textwrap.shorten(audit.title or "A study record that does not verify", 90, placeholder=" …")
    footer = f"Plan SHA-256 {audit.plan_sha256}" if audit.plan_sha256 else ""
    return Document(kind="Audit", title=title, front=front, footer=footer, date=audit.audited_at)


def _build_finding_cell(check: AuditCheck, width: int) -> Cell:
    omitted_count = len(check.details) - 1
    note = ""
    if omitted_count:
        note = f"The terminal and the JSON list {formats.format_count(omitted_count, 'more finding')}."
    return Cell(textwrap.shorten(check.details[0], width, placeholder=" …"), note)
