"""`planlock check`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from planlock.document.fonts import FontMissingError
from planlock.document.pdf import validate_font_coverage
from planlock.errors import UsageError
from planlock.files import StrPath
from planlock.locking.log import LogEntry, append_log_entry
from planlock.locking.store import get_lock_directory, validate_unique_study_id
from planlock.locking.verified import load_lock_if_exists
from planlock.plan_checks.load import read_protocol
from planlock.plan_checks.warnings import collect_plan_warnings
from planlock.protocol.plan import Plan
from planlock.provenance.preconditions import validate_data_preconditions
from planlock.reporting.author_text import get_author_text_path, read_author_text
from planlock.reporting.checklists import list_unanswered_items, summarize_checklists
from planlock.reporting.plan_description import describe_plan
from planlock.results.data_files import FileRecord
from planlock.tables.frames import DataFrame, open_as_file
from planlock.workflow.lock import resolve_protocol
from planlock.workflow.protocol_mapping import open_protocol
lazy from planlock.cohort.files import open_planned_files
lazy from planlock.cohort.validation import load_validated_views


@dataclass(frozen=True)
class DataCheckResult:
    """How data that fit the plan were read. It holds no outcome, no score and no count by class."""

    sha256: str
    files: tuple[FileRecord, ...]
    warnings: tuple[str, ...]
    """About the data alone, such as a value of `exclude` or `where` that no row holds."""


@dataclass(frozen=True)
class CheckResult:
    plan: Plan
    sentences: dict[str, list[str]]
    warnings: list[str]
    unanswered: list[str]
    """The checklist items that the author's text has yet to answer."""
    data: DataCheckResult | None = None
    checklist_summary: str = ""
    """How many items are answered, such as "14 of 48 STARD-AI items"."""


def check_protocol(
    protocol: StrPath | Mapping[str, object],
    *,
    data: StrPath | DataFrame | None = None,
    labels: StrPath | DataFrame | None = None,
) -> CheckResult:
    """Validate a protocol and describe its plan, with every default resolved.

    With `data` and any `labels`, also validate those files as a run would, and append the check to the log.
    `protocol` may be a mapping, and `data` and `labels` data frames.
    """
    with (
        open_protocol(protocol) as protocol_path,
        open_as_file(data, "data") as data_path,
        open_as_file(labels, "labels") as labels_path,
    ):
        return _check_files(protocol_path, data_path, labels_path)


def _check_files(protocol_path: Path, data: Path | None, labels: Path | None) -> CheckResult:
    if labels and not data:
        raise UsageError("Labels are checked together with the file that they are joined to. Add `--data FILE`.")
    written_plan = read_protocol(protocol_path)
    plan = resolve_protocol(written_plan, protocol_path)
    author_text = read_author_text(get_author_text_path(protocol_path))
    unanswered_items = list_unanswered_items(plan, author_text)
    data_result, warnings = None, list(collect_plan_warnings(plan))
    try:
        validate_font_coverage(" ".join([plan.model_dump_json(), *author_text.values()]))
    except FontMissingError as error:
        warnings.append(f"{error} Until then, no PDF is written.")
    if data:
        data_result = _check_data(protocol_path, written_plan, data, labels)
        warnings += data_result.warnings
    return CheckResult(
        plan, describe_plan(plan), warnings, unanswered_items, data_result, summarize_checklists(plan, author_text)
    )


def _check_data(protocol_path: Path, written_plan: Plan, data_path: Path, labels_path: Path | None) -> DataCheckResult:
    lock_directory = get_lock_directory(protocol_path)
    validate_unique_study_id(lock_directory, written_plan.study.id)
    lock = load_lock_if_exists(lock_directory)
    # The locked plan also holds the digests of the tuning and development files.
    plan = (
        lock.plan
        if lock and not lock.get_protocol_changes(written_plan)
        else resolve_protocol(written_plan, protocol_path)
    )
    files = replace(open_planned_files(plan, data_path, labels_path), redact_values=True)
    append_log_entry(lock_directory, LogEntry(event="checked", data_sha256=files.sha256, data_files=files.digests))
    warnings = (
        *load_validated_views(files, plan)[0].notes,
        *validate_data_preconditions(plan, protocol_path.parent, files),
    )
    return DataCheckResult(files.sha256, files.build_file_records(), warnings)
