"""`planlock audit`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from planlock.cohort.files import open_planned_files, open_test_set
from planlock.document.model import Paper
from planlock.document.render import Renderer
from planlock.errors import LockError, UsageError
from planlock.files import StrPath, compute_sha256, write_file_atomically
from planlock.locking.log import get_current_time
from planlock.locking.verified import VerifiedLock
from planlock.provenance.archive import open_output_directory
from planlock.provenance.audit.documents import check_documents
from planlock.provenance.audit.files import check_manifest
from planlock.provenance.audit.recomputation import check_data, check_original, check_recomputation
from planlock.provenance.audit.record import (
    check_attestations,
    check_record,
    check_registered_digest,
    list_unverified_attestations,
)
from planlock.provenance.environment import get_analysis_versions
from planlock.provenance.history import History
from planlock.provenance.manifest import LOCK_COPY, MANIFEST
from planlock.provenance.original import load_stored_original
from planlock.reporting.audit_page import build_audit_page
from planlock.results.audit import DOCUMENTS_CHECK, RECOMPUTATION_CHECK, RECORD_CHECK, Audit, AuditCheck
from planlock.results.results import RESULTS_FILE, Results, read_results
from planlock.tables.source import DataFiles
from planlock.text import decode_text


@dataclass(frozen=True)
class _AuditorInputs:
    data: Path | None
    labels: Path | None
    original_data: Path | None
    original_labels: Path | None
    digest: str | None
    signers: bytes | None
    roots: bytes | None
    dask: str | None


def audit_study(
    folder: StrPath,
    *,
    data: StrPath | None = None,
    labels: StrPath | None = None,
    digest: str | None = None,
    signers: StrPath | None = None,
    roots: StrPath | None = None,
    original_data: StrPath | None = None,
    original_labels: StrPath | None = None,
    dask: str | None = None,
) -> Audit:
    """Verify the output directory or zip archive `folder`, recompute it from `data`, and list every difference.

    Without `data`, nothing is recomputed. `signers` is an OpenSSH list of allowed signers and `roots` a PEM file of
    certificates, both the auditor's own. `original_data` is needed only to recompute the original analysis of a run on
    corrected data. `folder` is not modified.
    """
    if not data and (labels or original_data or original_labels):
        raise UsageError("`--labels`, `--original-data` and `--original-labels` need `--data`.")
    if digest is not None and not re.fullmatch(r"[0-9a-fA-F]{64}", digest.strip()):
        raise UsageError("`--digest` must be the whole SHA-256, of 64 hexadecimal digits.")
    if original_labels and not original_data:
        original_data = data
    inputs = _AuditorInputs(
        data=_to_path(data),
        labels=_to_path(labels),
        original_data=_to_path(original_data),
        original_labels=_to_path(original_labels),
        digest=digest.strip().lower() if digest else None,
        signers=_read_trust_file(signers, Path(folder)),
        roots=_read_trust_file(roots, Path(folder)),
        dask=dask,
    )
    if inputs.roots and b"-----BEGIN" not in inputs.roots:
        raise UsageError(f"{roots} is not in PEM form. Convert it: openssl x509 -inform DER -in FILE -out root.pem")
    with open_output_directory(Path(folder)) as output_directory:
        if not any((output_directory / name).exists() for name in (RESULTS_FILE, MANIFEST, LOCK_COPY)):
            raise UsageError(f"{folder} holds no results. Name the directory that `run` wrote.")
        return _audit_directory(output_directory, inputs)


def write_audit_pdf(outcome: Audit, path: StrPath, paper: Paper = "letter") -> None:
    """Write `outcome` to `path` as a one-page PDF."""
    write_file_atomically(Path(path), Renderer(build_audit_page(outcome), paper).render_pdf())


def _audit_directory(output_directory: Path, inputs: _AuditorInputs) -> Audit:
    try:
        results, content = read_results(output_directory)
        if results.rehearsal or not results.evidence:
            raise UsageError("This is a rehearsal, made without a lock. It is not a study, and cannot pass an audit.")
        lock = VerifiedLock(output_directory / LOCK_COPY)
        history = History(lock, lock.log[:-1], require_tools=False)
        load_stored_original(lock)
    except (LockError, UsageError) as error:
        record_check = _remove_local_paths(AuditCheck.build_failed(RECORD_CHECK, str(error)), output_directory)
        failed_checks = (record_check, check_manifest(output_directory, None))
        return Audit(audited_at=get_current_time(), versions=get_analysis_versions(), checks=failed_checks)

    files = open_test_set(lock, inputs.data, inputs.labels) if inputs.data else None
    attestation_checks, level = check_attestations(history, inputs.signers, inputs.roots)
    checks = [
        check_manifest(output_directory, lock),
        _remove_local_paths(check_record(history, results, content), output_directory),
        check_registered_digest(lock, results, inputs.digest),
        *attestation_checks,
        *_iter_recomputation_checks(lock, results, files, inputs),
    ]
    # Results that contradict their own plan may not render at all.
    if any(check.status == "failed" for check in checks if check.name in (RECORD_CHECK, RECOMPUTATION_CHECK)):
        checks.append(AuditCheck.build_not_checked(DOCUMENTS_CHECK, "The results that they show did not verify."))
    else:
        checks.append(check_documents(output_directory, results))
    return Audit(
        audited_at=get_current_time(),
        versions=get_analysis_versions(),
        checks=tuple(checks),
        title=lock.plan.study.title,
        plan_sha256=lock.sha256,
        data_sha256=files.sha256 if files else None,
        results_sha256=compute_sha256(content),
        success=results.success,
        post_hoc=results.post_hoc is not None,
        already_seen=results.evidence.already_seen,
        level_claimed=results.evidence.level,
        level_confirmed=None if any(check.status == "failed" for check in checks) else level,
        unverified_attestations=list_unverified_attestations(history),
    )


def _iter_recomputation_checks(
    lock: VerifiedLock, results: Results, files: DataFiles | None, inputs: _AuditorInputs
) -> Iterator[AuditCheck]:
    if files is None:
        reason = f"No data were given (--data), so no result was recomputed. Their SHA-256 is {results.data_sha256}."
        yield AuditCheck.build_not_checked(RECOMPUTATION_CHECK, reason)
        return
    yield check_data(files, results)
    original = load_stored_original(lock)
    if original is None:
        return
    yield check_recomputation(lock, results, original, files, inputs.dask)
    if (original.plan_sha256, original.data_sha256) == (lock.sha256, results.data_sha256):
        return
    original_files = files if original.data_sha256 == results.data_sha256 else None
    if inputs.original_data and original.version:
        original_plan = lock.load_plan(original.version)
        original_files = open_planned_files(original_plan, inputs.original_data, inputs.original_labels)
    yield check_original(lock, original, original_files)


def _to_path(path: StrPath | None) -> Path | None:
    return Path(path) if path else None


def _read_trust_file(path: StrPath | None, output_directory: Path) -> bytes | None:
    """Return the allowed signers or root certificates at `path`, in UTF-8."""
    if path is None:
        return None
    if Path(path).resolve().is_relative_to(output_directory.resolve()):
        raise UsageError(f"{path} lies in the directory under audit, so it proves nothing. Get it from its owners.")
    content = Path(path).read_bytes()
    decoded = decode_text(content)
    return decoded[0].encode() if decoded else content


def _remove_local_paths(check: AuditCheck, output_directory: Path) -> AuditCheck:
    """An audit is passed on to others, so it names files relative to `output_directory`."""
    details = check.details
    for name in (LOCK_COPY, RESULTS_FILE):
        details = tuple(detail.replace(str(output_directory / name), name) for detail in details)
    return check.model_copy(update={"details": details})
