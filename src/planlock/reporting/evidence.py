"""The history of a study, the same in the report, on the audit page and in the terminal."""

from dataclasses import dataclass

from planlock.document import formats
from planlock.document.blocks import Cell, Column, Row, Table
from planlock.locking.log import LogEntry
from planlock.narrative.prose import ProseTemplate
from planlock.protocol.changes import Change
from planlock.results.evidence import Attestation, Evidence, IntegrityLevel, PlanVersion

SHORT_DIGEST_LENGTH = 12
_PROSE = ProseTemplate("plan_integrity")


@dataclass(frozen=True)
class IntegrityDescription:
    level: IntegrityLevel
    title: str

    @property
    def shows(self) -> str:
        return _PROSE.render_text(f"{self.level}_shows")

    @property
    def does_not_show(self) -> str:
        return _PROSE.render_text(f"{self.level}_does_not_show")


INTEGRITY_LEVELS = {
    description.level: description
    for description in (
        IntegrityDescription("self_attested", "Self-attested"),
        IntegrityDescription("signed", "Signed"),
        IntegrityDescription("time_stamped", "Time-stamped"),
        IntegrityDescription("released", "Released by a custodian"),
    )
}
_STANDING_TITLES = {
    "counts": "Counts",
    "late": "Late",
    "earlier_version": "Of an earlier version",
    "other_data": "Of other data",
    "recorded": "Recorded, not verified",
}
_EVENT_TITLES = {
    "checked": "Data format checked",
    "data_opened": "Test set opened",
    "exposure_found": "Earlier analysis found",
}
_ABORT_REASONS = {
    "DataError": "The data were invalid or not found",
    "LockError": "A precondition of the lock failed",
    "KeyboardInterrupt": "Interrupted",
}


def format_attestation_kind(attestation: Attestation) -> str:
    return formats.format_sentence_case(attestation.kind.replace("_", " "))


def describe_version_timing(version: PlanVersion) -> str:
    if not version.after_opening:
        return "Before the test set was opened"
    return "After results were seen" if version.after_results else "After the test set was opened, before any result"


def build_history_tables(evidence: Evidence) -> list[Table]:
    tables = [
        _build_version_table(evidence),
        _build_change_table(evidence),
        _build_attestation_table(evidence),
        _build_log_table(evidence),
    ]
    return [table.drop_empty_columns() for table in tables if table.rows]


def _build_version_table(evidence: Evidence) -> Table:
    rows: list[Row] = [
        [
            Cell(str(version.number), version.sha256[:SHORT_DIGEST_LENGTH]),
            Cell(formats.format_timestamp(version.locked_at), describe_version_timing(version)),
            INTEGRITY_LEVELS[version.level].title,
            version.reason or "",
        ]
        for version in evidence.versions
    ]
    return Table("versions", "Versions of the plan", ["Version", "Locked", "Plan integrity", "Reason"], rows)


def _build_change_table(evidence: Evidence) -> Table:
    rows: list[Row] = [
        [str(version.number), change.key, Change(**dict(change)).description]
        for version in evidence.versions
        for change in version.changes
    ]
    columns = [Column("Version", width=10), Column("Field", width=38), Column("Change")]
    return Table("amendments", "Changes from one version to the next", columns, rows)


def _build_attestation_table(evidence: Evidence) -> Table:
    rows: list[Row] = [
        [
            Cell(format_attestation_kind(attestation), f"of version {attestation.version}"),
            Cell(", ".join(filter(None, [attestation.by, attestation.detail])), attestation.key or ""),
            formats.format_timestamp(attestation.time),
            Cell(_STANDING_TITLES[attestation.standing], style="strong" if attestation.standing == "late" else ""),
        ]
        for attestation in evidence.attestations
    ]
    note = _PROSE.render_text("attestations")
    return Table("attestations", "Attestations", ["Kind", "By", Column("Time", width=23), "Status"], rows, [note])


def _build_log_table(evidence: Evidence) -> Table:
    rows: list[Row] = [
        [str(line), formats.format_timestamp(entry.time), _format_event(entry), _format_event_details(entry)]
        for line, entry in enumerate(evidence.log, start=1)
    ]
    columns = [
        Column("Line", numeric=True, width=5),
        Column("Time", width=25),
        Column("Event", width=22),
        Column("Details"),
    ]
    note = _PROSE.render_text("log", digest_length=SHORT_DIGEST_LENGTH)
    return Table("log", "Study log", columns, rows, [note])


def _format_event(entry: LogEntry) -> str:
    return _EVENT_TITLES.get(entry.event, formats.format_sentence_case(entry.event.replace("_", " ")))


def _format_event_details(entry: LogEntry) -> str:
    digests = {"plan": entry.plan_sha256, "data": entry.data_sha256, "results": entry.results_sha256}
    parts = [f"{name} {digest[:SHORT_DIGEST_LENGTH]}" for name, digest in digests.items() if digest]
    if entry.event == "exposure_found" and entry.exposed_at:
        parts.append(f"{entry.reason} at {formats.format_timestamp(entry.exposed_at)}")
    elif entry.reason and entry.event != "amended":
        parts.append(
            f"new data: {entry.reason}"
            if entry.event == "run_started"
            else _ABORT_REASONS.get(entry.reason, entry.reason)
        )
    return formats.format_sentence_case("; ".join(parts))
