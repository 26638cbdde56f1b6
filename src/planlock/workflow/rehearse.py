"""`planlock rehearse`."""

import logging
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from planlock.analysis.execute import execute_plan
from planlock.cohort.cohort import load_cohort
from planlock.cohort.files import open_planned_files
from planlock.document.model import Paper
from planlock.errors import LockError, PlanlockError, UsageError
from planlock.files import StrPath, compute_sha256
from planlock.locking.log import LogEntry, append_log_entry, read_log
from planlock.locking.store import get_lock_directory, serialize_plan, validate_unique_study_id
from planlock.parallel import validate_cluster
from planlock.plan_checks.load import read_protocol
from planlock.planning.synthetic_table import write_synthetic_study
from planlock.protocol.child_files import with_synthetic_files
from planlock.protocol.plan import Plan
from planlock.provenance.environment import get_analysis_versions
from planlock.provenance.fingerprints import compute_fingerprint, save_fingerprint
from planlock.provenance.tuning import get_tuning_digests, is_test_set
from planlock.results.results import Provenance, Results
from planlock.rows.cohort import Cohort
from planlock.synthetic.draw import with_placeholder_thresholds
from planlock.tables.frames import DataFrame, open_as_file
from planlock.tables.source import DataFiles, locate_child_tables
from planlock.workflow.lock import build_stored_plan, resolve_protocol
from planlock.workflow.output import prepare_output_directory, write_output
from planlock.workflow.protocol_mapping import open_protocol
from planlock.workflow.report import build_report_input_files, write_report
from planlock.workflow.sizes import compute_planned_size

_DEFAULT_SUBJECT_COUNT = 400
_MAX_SUBJECT_COUNT = 100_000
_TEST_SET_HINT = "Only `run` may open it, under a lock. Rehearse on development data, or leave out `--data`."

logger = logging.getLogger("planlock")


def rehearse_plan(
    protocol: StrPath | Mapping[str, object],
    out: StrPath,
    *,
    data: StrPath | DataFrame | None = None,
    labels: StrPath | DataFrame | None = None,
    seed: int = 0,
    report: bool = True,
    paper: Paper = "letter",
    dask: str | None = None,
) -> Results:
    """Run the whole analysis without a lock, on the development file `data` or else on synthetic data.

    The log records the digest of `data`, so that a later run on the same subjects is reported as already seen.
    `protocol` may be a mapping, and `data` and `labels` data frames.
    `seed` fixes the synthetic data. The other parameters are those of `run_plan`.
    """
    with (
        open_protocol(protocol) as path,
        open_as_file(data, "data") as data_path,
        open_as_file(labels, "labels") as labels_path,
    ):
        results = _write_rehearsal(path, Path(out), data_path, labels_path, seed, paper, dask)
    if report:
        write_report(out)
    return results


def _write_rehearsal(
    path: Path,
    output_directory: Path,
    data: Path | None,
    labels: Path | None,
    seed: int,
    paper: Paper,
    dask: str | None,
) -> Results:
    if labels and not data:
        raise UsageError("`--labels` is given without `--data`. Add the file that the labels are joined to.")
    if seed < 0:
        raise UsageError(f"`--seed` is {seed}, expected 0 or more.")
    written, report_inputs = read_protocol(path), build_report_input_files(path, paper)
    validate_unique_study_id(get_lock_directory(path), written.study.id)
    validate_cluster(dask)
    files = _open_development_files(written, path, data, labels) if data else None
    plan = build_stored_plan(written, path) if files else _resolve_provisional_plan(written, path)
    prepare_output_directory(output_directory, path, report_inputs)
    digest = compute_sha256(serialize_plan(plan))
    entry = LogEntry(event="rehearsed", plan_sha256=digest)
    if files:
        entry = entry.model_copy(update={"data_sha256": files.sha256, "data_files": files.digests})
    append_log_entry(get_lock_directory(path), entry)
    size = compute_planned_size(plan)
    if files:
        if get_tuning_digests(plan) & set(files.digests.values()):
            logger.warning("A threshold was chosen on these same data, so its estimates here are optimistic.")
        cohort = load_cohort(files, plan, dask=dask)
        save_fingerprint(files.sha256, compute_fingerprint(files, plan, cohort.rows))
    else:
        subject_count = size.subjects if size else plan.sample_size.subjects
        files, cohort = _build_synthetic_cohort(plan, subject_count or _DEFAULT_SUBJECT_COUNT, seed)
    results = Results(
        **dict(execute_plan(plan, cohort)),
        plan_sha256=digest,
        data_sha256=files.sha256,
        data_files=files.build_file_records(),
        planned_size=size,
        rehearsal="development" if data else "synthetic",
        provenance=Provenance(
            data_file=files.main.name, locked_at=None, run_at=entry.time, versions=get_analysis_versions()
        ),
        plan=plan,
    )
    write_output(output_directory, results.to_bytes(), report_inputs)
    return results


def _open_development_files(written: Plan, protocol: Path, data: Path, labels: Path | None) -> DataFiles:
    """Read `data` and `labels`. Raise `LockError` if a path or a pinned or logged digest is that of the test set."""
    if is_test_set(data, written, protocol.parent):
        raise LockError(f"{data} is the plan’s own test set. {_TEST_SET_HINT}")
    if written.data.labels and not labels:
        raise UsageError("The plan reads its reference from a second file. Name the development one with `--labels`.")
    if labels and is_test_set(labels, written, protocol.parent):
        raise LockError(f"{labels} holds the labels of the plan’s own test set. {_TEST_SET_HINT}")
    for path in locate_child_tables(written, data).values():
        if is_test_set(path, written, protocol.parent):
            raise LockError(
                f"{path} is part of the plan’s own test set. Put the development files in a directory of their own, "
                "with the names that the plan gives the child tables."
            )
    files = open_planned_files(resolve_protocol(written, protocol), data, labels)
    logged_digests = (
        entry.data_sha256
        for entry in read_log(get_lock_directory(protocol))
        if entry.event in ("run_finished", "released")
    )
    if files.sha256 in {written.evidence.data_sha256, *logged_digests}:
        raise LockError(f"{data} is a copy of the plan’s own test set. {_TEST_SET_HINT}")
    return files


def _resolve_provisional_plan(written: Plan, protocol: Path) -> Plan:
    """Resolve `written` for synthetic data, with placeholders if its tuning data or its model do not exist yet."""
    resolved = resolve_protocol(written, protocol)
    try:
        return build_stored_plan(written, protocol)
    except PlanlockError as error:
        logger.warning("%s\nUntil that is corrected, the plan cannot be locked. The rehearsal continues.", error)
        return with_placeholder_thresholds(resolved)


def _build_synthetic_cohort(plan: Plan, subject_count: int, seed: int) -> tuple[DataFiles, Cohort]:
    """Write a synthetic test set to a file and read it back, so that the rehearsal uses the code of a run."""
    single_file_plan = with_synthetic_files(plan)
    with TemporaryDirectory() as directory:
        path = write_synthetic_study(single_file_plan, min(subject_count, _MAX_SUBJECT_COUNT), seed, Path(directory))
        files = open_planned_files(single_file_plan, path)
        return files, load_cohort(files, single_file_plan)
