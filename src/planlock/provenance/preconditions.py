"""The preconditions of a run: a custodian's release, pinned digests, and no subject shared with development data."""

from collections.abc import Iterator
from pathlib import Path

from planlock.errors import DataError, LockError, PlanlockError, ProtocolError
from planlock.files import compute_file_sha256, compute_normalized_digests
from planlock.locking.attestations import load_attestations
from planlock.locking.signatures import compute_key_fingerprint
from planlock.locking.verified import VerifiedLock
from planlock.protocol.plan import Plan
from planlock.protocol.scalars import normalize_label
from planlock.provenance.tuning import (
    get_tuning_digests,
    get_tuning_files,
    is_test_set,
    read_tuning_subjects,
    validate_not_tuning_data,
)
from planlock.text import quote_for_message
lazy from planlock.cohort.identifiers import find_similar_identifiers, read_identifiers
lazy from planlock.tables.source import DataFiles, open_data_file


def pin_file_digests(plan: Plan, protocol_directory: Path) -> Plan:
    """Return `plan` with the digests of its model artefacts and of its development list."""
    models = dict(plan.models)
    for name in plan.evidence.artefacts:
        models[name] = models[name].model_copy(
            update={"sha256": _verify_artefact(plan, name, protocol_directory, ProtocolError)}
        )
    evidence = plan.evidence
    if development_list := evidence.development:
        if is_test_set(protocol_directory / development_list.file, plan, protocol_directory):
            raise ProtocolError("`evidence.development` names the test set. Name the subjects used in development.")
        digest, _ = _load_development_list(plan, protocol_directory, ProtocolError)
        pinned = development_list.model_copy(
            update={"sha256": digest, "column": development_list.column or _get_subject_column(plan)}
        )
        evidence = evidence.model_copy(update={"development": pinned})
    return plan.model_copy(update={"models": models, "evidence": evidence})


class RunPreconditions:
    """The constructor checks the preconditions of `version` that need no test set. `validate_data` checks the rest."""

    def __init__(self, lock: VerifiedLock, version: int) -> None:
        self.plan, protocol_directory = lock.load_plan(version), lock.directory.parent
        self.required_digests = get_required_data_digests(lock, version)
        for name in self.plan.evidence.artefacts:
            _verify_artefact(self.plan, name, protocol_directory, LockError)
        self.development_subjects = (
            _load_development_list(self.plan, protocol_directory, LockError)[1]
            if self.plan.evidence.development
            else set()
        )
        self.tuning_subjects = read_tuning_subjects(self.plan, protocol_directory)

    def validate_data(self, files: DataFiles) -> None:
        self.validate_digests(files)
        self.validate_subjects(files)

    def validate_digests(self, files: DataFiles) -> None:
        """Raise unless `files` have the pinned and released digests and are not the tuning data."""
        for source, digests in self.required_digests.items():
            require_data_digest(files, digests, source, "Use that file.")
        validate_not_tuning_data(get_tuning_digests(self.plan), files)

    def validate_subjects(self, files: DataFiles) -> None:
        """Raise `DataError` if `files` share a subject with the development list or the tuning data."""
        _validate_disjoint_subjects(self.plan, files, self.development_subjects, self.tuning_subjects)


def validate_data_preconditions(plan: Plan, protocol_directory: Path, files: DataFiles) -> Iterator[str]:
    """Raise if a run would reject `files`. Yield a warning if a file that a precondition needs is missing."""
    if pinned := plan.evidence.data_sha256:
        require_data_digest(files, {pinned}, "that the plan pins", "Use that file, or correct `evidence.data_sha256`.")
    development_list, tuning = plan.evidence.development, get_tuning_files(plan)
    missing_files = [
        name
        for name in (development_list and development_list.file, *tuning)
        if name and not (protocol_directory / name).exists()
    ]
    available_digests = {
        open_data_file(protocol_directory / name).sha256 for name in tuning if name not in missing_files
    }
    validate_not_tuning_data(get_tuning_digests(plan) | available_digests, files)
    development = (
        _load_development_list(plan, protocol_directory, DataError)[1]
        if development_list and development_list.file not in missing_files
        else set()
    )
    _validate_disjoint_subjects(
        plan,
        files,
        development,
        set() if set(tuning) & set(missing_files) else read_tuning_subjects(plan, protocol_directory),
    )
    if missing_files and (plan.data.cluster or plan.data.id):
        yield f"Without {' and '.join(missing_files)}, the data were not checked for subjects listed there. A run will."


def _validate_disjoint_subjects(plan: Plan, files: DataFiles, development: set[str], tuning: set[str]) -> None:
    subjects_by_purpose = {
        "in development": (_get_subject_column(plan), development),
        "to choose the threshold": (plan.data.cluster or plan.data.id or "", tuning),
    }
    for purpose, (column, excluded_subjects) in subjects_by_purpose.items():
        if not excluded_subjects:
            continue
        subjects = read_identifiers(files, column, plan)
        if shared := subjects & excluded_subjects:
            raise DataError(
                f"{files.path}: column {column}: {len(shared):,} of its {len(subjects):,} subjects were used "
                f"{purpose}, such as {quote_for_message(min(shared))}. A test set must share none. "
                "Have their rows removed from it."
            )
        if similar_subjects := find_similar_identifiers(subjects, excluded_subjects):
            raise DataError(
                f"{files.path}: column {column}: {len(similar_subjects):,} of its subjects, such as "
                f"{quote_for_message(similar_subjects[0])}, differ from subjects used {purpose} only by letter case, "
                "leading zeros or `.0`, which software often changes. Have their rows removed or, if they are other "
                "people, give this file's identifiers a prefix."
            )


def get_required_data_digests(lock: VerifiedLock, version: int, *, require_tools: bool = True) -> dict[str, set[str]]:
    """Map each source of a requirement to the data digests it accepts. A missing release raises `LockError`.

    If `require_tools` is False and `ssh-keygen` cannot run, the key of a release is not compared with the custodian's.
    """
    safeguards = lock.load_plan(version).evidence
    required_digests = {"that the plan pins": {safeguards.data_sha256}} if safeguards.data_sha256 else {}
    attested = load_attestations(lock, require_tools=require_tools)
    if safeguards.custodian_key:
        plan_sha256 = lock.versions[version - 1].plan_sha256
        released = {
            attestation.data_sha256
            for attestation in attested
            if attestation.data_sha256
            and attestation.plan_sha256 == plan_sha256
            and (
                attestation.tool_error
                or attestation.key_fingerprint == compute_key_fingerprint(safeguards.custodian_key)
            )
        }
        if not released:
            raise LockError(
                f"The plan names a custodian, who has not released the test set for version {version}. "
                "Ask the custodian to run `planlock release`."
            )
        required_digests["that the custodian released"] = released
    return required_digests


def describe_data_mismatch(files: DataFiles, digests: set[str], source: str) -> str | None:
    """Return why `files` have none of `digests`, or None if they have one. `source` describes the expected data."""
    if files.sha256 in digests:
        return None
    causes = "".join(_iter_mismatch_causes(files, digests))
    names = " with ".join(file.name for file in files.tables.values())
    return (
        f"{names} is not the data {source}: its SHA-256 is {files.sha256}, not {' or '.join(sorted(digests))}.{causes}"
    )


def _iter_mismatch_causes(files: DataFiles, digests: set[str]) -> Iterator[str]:
    for role, file in files.tables.items():
        if file.sha256 in digests:
            yield f" That is the digest of {file.name} alone. `planlock check --data` prints that of all the files."
        for digest, cause in compute_normalized_digests(file.content).items():
            if files.compute_sha256_with({role: digest}) in digests:
                yield f" {file.name} differs.{cause}" if len(files.digests) > 1 else cause


def require_data_digest(files: DataFiles, digests: set[str], source: str, hint: str) -> None:
    if mismatch := describe_data_mismatch(files, digests, source):
        raise LockError(f"{mismatch} {hint}")


def _verify_artefact(plan: Plan, model: str, protocol_directory: Path, error_type: type[PlanlockError]) -> str:
    path, pinned = protocol_directory / plan.evidence.artefacts[model], plan.models[model].sha256
    try:
        digest = compute_file_sha256(path)
    except OSError as error:
        raise error_type(
            f"{path}: The artefact of `{model}` cannot be read ({error.strerror}). Put it there."
        ) from error
    if pinned not in (None, digest):
        raise error_type(
            f"{path} is not the artefact of `{model}`: its SHA-256 is {digest}, and the plan pins {pinned}. "
            "Put the model that is under test there."
        )
    return digest


def _load_development_list(
    plan: Plan, protocol_directory: Path, error_type: type[PlanlockError]
) -> tuple[str, set[str]]:
    """Return the digest of the development list and the identifiers in it."""
    development_list = plan.evidence.development
    assert development_list
    files = open_data_file(protocol_directory / development_list.file)
    if development_list.sha256 and (
        mismatch := describe_data_mismatch(files, {development_list.sha256}, "on development that the plan pins")
    ):
        raise error_type(f"{mismatch} Restore that list, or amend the plan.")
    if not (subjects := read_identifiers(files, development_list.column or _get_subject_column(plan), plan)):
        raise error_type(f"{files.path} lists no subject. Fill it in, or leave `evidence.development` out.")
    return files.sha256, subjects


def _get_subject_column(plan: Plan) -> str:
    """Return the test set's subject column, or `data.id` if the development list names that column."""
    development_list, data = plan.evidence.development, plan.data
    lists_row_ids = (
        development_list
        and development_list.column
        and data.id
        and normalize_label(development_list.column) == normalize_label(data.id)
    )
    return (data.id if lists_row_ids else data.cluster or data.id) or ""
