"""`planlock run`."""

import logging
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from planlock.analysis.execute import execute_plan
from planlock.cohort.cohort import load_cohort
from planlock.cohort.files import open_test_set
from planlock.document.model import Paper
from planlock.errors import DataError, UsageError
from planlock.files import StrPath, compute_sha256
from planlock.locking.log import LogEntry, append_log_entry
from planlock.locking.verified import VerifiedLock
from planlock.parallel import validate_cluster
from planlock.protocol.plan import Plan
from planlock.provenance.environment import get_analysis_versions
from planlock.provenance.exposures import record_test_set_exposures
from planlock.provenance.fingerprints import compute_fingerprint, has_exposure_overlap, save_fingerprint
from planlock.provenance.history import History
from planlock.provenance.matching_lock import acquire_matching_lock
from planlock.provenance.original import (
    ORIGINAL_FILE_NAME,
    compare_with_original,
    compute_original_analysis,
    load_stored_original,
)
from planlock.provenance.preconditions import RunPreconditions, require_data_digest
from planlock.results.evidence import OriginalAnalysis
from planlock.results.results import Provenance, Results
from planlock.rows.cohort import Cohort
from planlock.tables.source import DataFiles
from planlock.workflow.output import prepare_output_directory, write_output
from planlock.workflow.report import build_report_input_files, write_report
from planlock.workflow.sizes import compute_planned_size

logger = logging.getLogger("planlock")


def run_plan(
    protocol: StrPath,
    out: StrPath,
    *,
    data: StrPath | None = None,
    labels: StrPath | None = None,
    new_data: str | None = None,
    report: bool = True,
    paper: Paper = "letter",
    dask: str | None = None,
) -> Results:
    """Verify the lock, check the form of the test set, and only then open it, analyse it and write the results.

    Args:
        protocol: The path of a locked protocol.
        out: A new output directory.
        data: The test set, if it is not at `data.file`.
        labels: The labels file, if it is not at `data.labels.file`.
        new_data: The reason for analysing other data than those bound to the plan. Such a run is post hoc.
        report: Whether to render the documents.
        paper: The paper size of the documents.
        dask: The address of a Dask scheduler that scores masks.
    """
    output_directory = Path(out)
    if new_data is not None and not new_data.strip():
        raise UsageError("`--new-data` is empty. Give the reason for the new data, which the report shows.")
    with acquire_matching_lock(Path(protocol)) as lock:
        report_inputs = build_report_input_files(Path(protocol), paper)
        prepare_output_directory(output_directory, Path(protocol), report_inputs, lock)
        validate_cluster(dask)
        preconditions = RunPreconditions(lock, lock.version)
        files = open_test_set(lock, Path(data) if data else None, Path(labels) if labels else None)
        append_log_entry(lock.directory, LogEntry(event="checked", data_sha256=files.sha256, data_files=files.digests))
        if lock.bound_data and not new_data:
            hint = "Use that file or, if the data have been corrected, give the reason with `--new-data REASON`."
            require_data_digest(files, {lock.bound_data}, "bound to this plan", hint)
        preconditions.validate_digests(files)
        cohort = _load_checked_cohort(files, lock.plan, dask)
        fingerprint = compute_fingerprint(files, lock.plan, cohort.rows)
        has_overlap = partial(has_exposure_overlap, files, fingerprint)
        record_test_set_exposures(lock.directory, files.sha256, has_overlap)
        save_fingerprint(files.sha256, fingerprint)
        results, content = _execute_logged_run(lock, preconditions, files, cohort, new_data)
        write_output(output_directory, content, report_inputs, VerifiedLock(lock.directory))
    _log_run_notices(lock, files, results)
    if report:
        _write_run_report(output_directory)
    return results


def _load_checked_cohort(files: DataFiles, plan: Plan, dask: str | None) -> Cohort:
    """Load the cohort from bytes already read. An error reveals no more than that of `check --data`."""
    with suppress(DataError):
        return load_cohort(files, plan, dask)
    # The same error is raised again with redacted cells. A successful load is unredacted, as an audit's is.
    load_cohort(replace(files.with_plan_sheets(plan), redact_values=True), plan, dask)
    raise DataError(f"{files.path}: The data changed while planlock was reading them. Repeat the run.")


def _execute_logged_run(
    lock: VerifiedLock, preconditions: RunPreconditions, files: DataFiles, cohort: Cohort, new_data: str | None
) -> tuple[Results, bytes]:
    """Log the opening of the test set, analyse `cohort`, and log the results. Return them with their bytes."""
    started = LogEntry(event="run_started", plan_sha256=lock.sha256, reason=new_data)
    append_log_entry(lock.directory, started)
    try:
        append_log_entry(
            lock.directory, LogEntry(event="data_opened", data_sha256=files.sha256, data_files=files.digests)
        )
        # After the opening, so that an amendment that removes this precondition is post hoc.
        preconditions.validate_subjects(files)
        results, original = _compute_results(VerifiedLock(lock.directory), files, cohort, started.time)
        content = results.to_bytes()
        finished = LogEntry(event="run_finished", data_sha256=files.sha256, results_sha256=compute_sha256(content))
        new_files = {} if lock.bound_data else {ORIGINAL_FILE_NAME: original.model_dump_json().encode()}
        append_log_entry(lock.directory, finished, new_files)
    except BaseException as error:
        # Only the class name, because the message may quote cells. On a full disk the log still shows the start.
        with suppress(OSError):
            append_log_entry(lock.directory, LogEntry(event="run_aborted", reason=type(error).__name__))
        raise
    return results, content


def _compute_results(
    lock: VerifiedLock, files: DataFiles, cohort: Cohort, run_at: datetime
) -> tuple[Results, OriginalAnalysis]:
    history = History(lock, lock.log)
    findings = execute_plan(lock.plan, cohort)
    original = load_stored_original(lock) or compute_original_analysis(history, files, findings)
    findings, post_hoc = compare_with_original(lock, files.sha256, findings, original)
    results = Results(
        **dict(findings),
        plan_sha256=lock.sha256,
        data_sha256=files.sha256,
        data_files=files.build_file_records(),
        post_hoc=post_hoc,
        evidence=history.build_evidence(),
        planned_size=compute_planned_size(lock.plan),
        provenance=Provenance(
            data_file=files.main.name,
            locked_at=lock.versions[-1].time,
            run_at=run_at,
            versions=get_analysis_versions(),
        ),
        plan=lock.plan,
    )
    return results, original


def _log_run_notices(lock_before_run: VerifiedLock, files: DataFiles, results: Results) -> None:
    if lock_before_run.bound_data != files.sha256:
        logger.info(
            "This run binds the plan to %s (SHA-256 %s); other data are refused from now on. "
            "For development data, use `planlock rehearse`.",
            " and ".join(str(file.path) for file in files.tables.values()),
            files.sha256,
        )
    for note in results.flow.notes:
        logger.warning("%s", note)
    if results.evidence and results.evidence.already_seen:
        logger.warning(
            "A rehearsal or an earlier run analysed these data, or most of their subjects, so the report says that "
            "they had already been seen. `planlock status` lists that analysis."
        )


def _write_run_report(output_directory: Path) -> None:
    try:
        write_report(output_directory)
    except BaseException:
        logger.warning("The results are saved in %s without a report. Run `planlock report`.", output_directory)
        raise
