"""The original analysis: the plan in force when the test set was first opened, on the first data to give results.

The first run that gives results stores it in the lock, so that it outlasts every amendment and corrected file.
If that plan could not read the data, an administrative amendment made before any result replaces it.
"""

from importlib import metadata

from pydantic import ValidationError

from planlock.analysis.disclosure import redact_original
from planlock.analysis.execute import execute_plan
from planlock.cohort.cohort import load_cohort
from planlock.errors import DataError, LockError, PlanlockError
from planlock.locking.verified import VerifiedLock
from planlock.protocol.plan import Plan
from planlock.provenance.administrative_amendments import is_administrative_amendment
from planlock.provenance.history import History
from planlock.provenance.post_hoc import mark_post_hoc
from planlock.provenance.preconditions import RunPreconditions
from planlock.results.descriptives import MIN_SUBJECT_COUNT
from planlock.results.evidence import OriginalAnalysis, PostHoc
from planlock.results.findings import Findings
from planlock.tables.source import DataFiles

ORIGINAL_FILE_NAME = "runs/original.json"


def load_stored_original(lock: VerifiedLock) -> OriginalAnalysis | None:
    """Return the original analysis that `lock` stores, or None if no run has given results."""
    if lock.bound_data is None:
        return None
    try:
        return OriginalAnalysis.model_validate_json(lock.files.get(ORIGINAL_FILE_NAME, b""))
    except ValidationError as error:
        path = lock.directory / ORIGINAL_FILE_NAME
        raise LockError(f"{path} is not in the log, or is from a later release. Restore the lock.") from error


def compute_findings_if_readable(
    plan: Plan, files: DataFiles, dask: str | None = None, min_subject_count: int = MIN_SUBJECT_COUNT
) -> Findings | None:
    """Analyse the bytes in `files` under `plan`, which may be any version. Return None if it cannot read them."""
    try:
        return execute_plan(plan, load_cohort(files.with_plan_sheets(plan), plan, dask), min_subject_count)
    except DataError:
        return None


def compute_original_analysis(history: History, files: DataFiles, current: Findings) -> OriginalAnalysis:
    """Build the original analysis in the first run that gives results, whose findings are `current`."""
    lock, version = history.lock, history.original_version
    digest = lock.versions[version - 1].plan_sha256 if version else None
    findings, unavailable = None, None
    if digest == lock.sha256:
        findings = current
    elif not version:
        unavailable = "no_plan"
    elif (findings := compute_findings_if_readable(lock.load_plan(version), files)) is None:
        if is_administrative_amendment(history):
            version, digest, findings = lock.version, lock.sha256, current
        else:
            unavailable = "data"
    else:
        try:
            RunPreconditions(lock, version).validate_data(files)
        except PlanlockError:
            findings, unavailable = None, "guard"
    return OriginalAnalysis(
        version=version or None,
        plan_sha256=digest,
        data_sha256=files.sha256,
        findings=findings,
        unavailable=unavailable,
        release=metadata.version("planlock"),
    )


def compare_with_original(
    lock: VerifiedLock, data_sha256: str, findings: Findings, original: OriginalAnalysis
) -> tuple[Findings, PostHoc | None]:
    """Return `findings` of the latest version, marked as post hoc where they depart from `original`."""
    amended, new_data = original.plan_sha256 != lock.sha256, original.data_sha256 != data_sha256
    if not (amended or new_data):
        return findings, None
    original_plan = lock.load_plan(original.version) if original.version else None
    if findings.min_subject_count > 1:
        original = redact_original(original, original_plan)
    return mark_post_hoc(findings, lock.plan, original, original_plan, amended=amended, new_data=new_data)
