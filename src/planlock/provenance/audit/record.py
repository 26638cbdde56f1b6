"""Check the results against the lock, and the lock against the digest, signers and roots that the auditor gives."""

from collections.abc import Iterator, Sequence

from planlock.analysis.compare import find_differences
from planlock.document import formats
from planlock.errors import LockError
from planlock.files import compute_sha256, describe_digest_mismatch
from planlock.locking.attestations import ParsedAttestation
from planlock.locking.external_tools import RejectedError
from planlock.locking.verified import VerifiedLock
from planlock.provenance.administrative_amendments import is_administrative_amendment, is_administrative_change
from planlock.provenance.history import History, get_integrity_level
from planlock.provenance.original import ORIGINAL_FILE_NAME, load_stored_original
from planlock.provenance.preconditions import get_required_data_digests
from planlock.results.audit import RECORD_CHECK, SIGNATURES_CHECK, TIME_STAMPS_CHECK, AuditCheck
from planlock.results.evidence import Evidence, IntegrityLevel
from planlock.results.results import RESULTS_FILE, Results

_DIGEST_CHECK = "Registered digest"


def check_record(history: History, results: Results, content: bytes) -> AuditCheck:
    """`history` ends before the log's last entry, where the results were computed. `content` is results.json."""
    lock = history.lock
    versions = formats.format_count(lock.version, "plan version")
    summary = f"The hash chain of {len(lock.log)} log entries is intact, holds {versions}, and ends in these results."
    return AuditCheck.from_errors(RECORD_CHECK, list(_iter_record_errors(history, results, content)), summary)


def _iter_record_errors(history: History, results: Results, content: bytes) -> Iterator[str]:
    lock = history.lock
    if [entry.event for entry in lock.log[-3:]] != ["run_started", "data_opened", "run_finished"]:
        yield "The log does not end with a finished run."
        return
    started, opened, finished = lock.log[-3:]
    if compute_sha256(content) != finished.results_sha256:
        cause = describe_digest_mismatch(content, finished.results_sha256)
        yield f"{RESULTS_FILE} is not the file that the log records.{cause}"
    if results.plan != lock.plan or not results.plan_sha256 == started.plan_sha256 == lock.sha256:
        yield f"{RESULTS_FILE} holds another plan than the lock."
    file_digests = {file.role: file.sha256 for file in results.data_files}
    has_logged_files = file_digests.items() <= (opened.data_files or {}).items()
    if not (has_logged_files and results.data_sha256 == opened.data_sha256 == finished.data_sha256):
        yield f"{RESULTS_FILE} names other data than the log."
    if (results.provenance.locked_at, results.provenance.run_at) != (lock.versions[-1].time, started.time):
        yield f"{RESULTS_FILE} gives other times than the log."
    if results.evidence is None or find_differences(
        results.evidence, _rebuild_evidence(history, results.evidence), release=results.release
    ):
        yield f"{RESULTS_FILE} gives another history than the lock."
    try:
        for source, digests in get_required_data_digests(lock, lock.version, require_tools=False).items():
            if results.data_sha256 not in digests:
                yield f"The run was not on the data {source}."
        yield from _iter_original_errors(lock)
    except LockError as error:
        yield str(error)


def _rebuild_evidence(history: History, stored: Evidence) -> Evidence:
    """Return the evidence of `history`, with the fields that only an unavailable program reads taken from `stored`."""
    evidence = history.build_evidence()
    stored_by_line = {record.line: record for record in stored.attestations}
    records = []
    for parsed, record in zip(history.attested, evidence.attestations, strict=True):
        update = {}
        if parsed.tool_error and record.line in stored_by_line:
            field_name = "by" if parsed.kind == "time_stamp" else "key"
            update[field_name] = getattr(stored_by_line[record.line], field_name)
        records.append(record.model_copy(update=update))
    return evidence.model_copy(update={"attestations": tuple(records)})


def _iter_original_errors(lock: VerifiedLock) -> Iterator[str]:
    original = load_stored_original(lock)
    first_run_index = next(index for index, entry in enumerate(lock.log) if entry.event == "run_finished")
    history = History(lock, lock.log[:first_run_index], require_tools=False)
    version = history.original_version
    if original and original.version == len(history.version_lines) and is_administrative_amendment(history):
        version = original.version
    expected = (version, lock.versions[version - 1].plan_sha256) if version else (None, None)
    if not original or (original.version, original.plan_sha256) != expected:
        yield f"{ORIGINAL_FILE_NAME} is not of the plan that was in force when the test set was first opened."
    elif original.data_sha256 != lock.log[first_run_index].data_sha256:
        yield f"{ORIGINAL_FILE_NAME} is not of the first data that gave results."


def check_registered_digest(lock: VerifiedLock, results: Results, digest: str | None) -> AuditCheck:
    """`digest` must be that of the version run, of the original plan, or of one that differs only administratively."""
    if digest is None:
        reason = "None was given (--digest), so this may not be the registered plan."
        return AuditCheck.build_not_checked(_DIGEST_CHECK, reason)
    if digest == lock.sha256:
        return AuditCheck.from_errors(_DIGEST_CHECK, [], f"It is the digest of version {lock.version}, which was run.")
    if results.post_hoc and digest == results.post_hoc.original.plan_sha256:
        summary = "It is the digest of the original plan, whose result leads the report."
        return AuditCheck.from_errors(_DIGEST_CHECK, [], summary)
    message = f"The locked plan has the digest {lock.sha256}, not the one given."
    matching_versions = [number for number, entry in enumerate(lock.versions, start=1) if entry.plan_sha256 == digest]
    if not matching_versions:
        return AuditCheck.build_failed(_DIGEST_CHECK, message)
    registered_version = matching_versions[-1]
    original_version = results.post_hoc.original.version if results.post_hoc else lock.version
    amendments = range(registered_version + 1, min(original_version or 0, lock.version) + 1)
    if amendments and is_administrative_change(lock.load_plan(registered_version), lock.load_plan(amendments[-1])):
        keys = dict.fromkeys(change.key for number in amendments for change in lock.get_version_changes(number))
        summary = (
            f"It is the digest of version {registered_version}. Version {amendments[-1]} differs by an administrative "
            f"amendment, made before any result, of: {', '.join(keys)}."
        )
        return AuditCheck.from_errors(_DIGEST_CHECK, [], summary)
    cause = f"That one is of version {registered_version}, which was amended before the run."
    return AuditCheck.build_failed(_DIGEST_CHECK, f"{message} {cause}")


def check_attestations(
    history: History, signers: bytes | None, roots: bytes | None
) -> tuple[list[AuditCheck], IntegrityLevel]:
    """Return the checks, and the level of plan integrity that the auditor's `signers` and `roots` confirm."""
    signatures = [attestation for attestation in history.attested if attestation.kind in ("signature", "release")]
    stamps = [attestation for attestation in history.attested if attestation.kind == "time_stamp"]
    signature_check, signature_lines = _check_origins(
        SIGNATURES_CHECK, signatures, signers, "allowed signers (--signers)"
    )
    stamp_check, stamp_lines = _check_origins(TIME_STAMPS_CHECK, stamps, roots, "root certificates (--roots)")
    checks = [signature_check, stamp_check]
    registry_entries = [
        f"{attestation.issuer} {attestation.detail}"
        for attestation in history.attested
        if attestation.kind == "registry_entry"
    ]
    if registry_entries:
        instruction = f"Look up the digest and the date at {', '.join(registry_entries)}."
        checks.append(AuditCheck.build_not_checked("Registry", instruction))
    confirmed_lines = signature_lines | stamp_lines
    confirmed = [record for record in history.build_evidence().attestations if record.line in confirmed_lines]
    return checks, get_integrity_level(confirmed)


def list_unverified_attestations(history: History) -> tuple[str, ...]:
    """Return the names of the checks that were not made because `ssh-keygen` or `openssl` cannot run."""
    kinds = [attestation.kind for attestation in history.attested if attestation.tool_error]
    return tuple(sorted({TIME_STAMPS_CHECK if kind == "time_stamp" else SIGNATURES_CHECK for kind in kinds}))


def _check_origins(
    check_name: str, attestations: Sequence[ParsedAttestation], trust_anchors: bytes | None, anchor_label: str
) -> tuple[AuditCheck, set[int]]:
    """Return the check, and the log line numbers of the `attestations` that verify against `trust_anchors`."""
    if not attestations:
        return AuditCheck.build_not_applicable(check_name, "The lock holds none."), set()
    for attestation in attestations:
        if attestation.tool_error:
            return AuditCheck.build_not_checked(check_name, f"Not verified: {attestation.tool_error}"), set()
    if trust_anchors is None:
        reason = f"Each is internally valid, but its origin is unknown without your {anchor_label}."
        return AuditCheck.build_not_checked(check_name, reason), set()
    errors, confirmed_lines = [], set()
    for attestation in attestations:
        try:
            attestation.verify_origin(trust_anchors)
            confirmed_lines.add(attestation.line_number)
        except RejectedError:
            description = f"The {attestation.kind.replace('_', ' ')} by `{attestation.issuer}`"
            if attestation.key_fingerprint:
                description += f", with the key {attestation.key_fingerprint},"
            errors.append(f"{description} does not verify against your {anchor_label}.")
    issuers = ", ".join(dict.fromkeys(attestation.issuer for attestation in attestations))
    summary = f"Each verifies against your {anchor_label}: {issuers}."
    return AuditCheck.from_errors(check_name, errors, summary), confirmed_lines
