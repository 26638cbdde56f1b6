"""`planlock status`."""

from pathlib import Path

from planlock.errors import ProtocolError
from planlock.files import GITATTRIBUTES_CONTENT, GITATTRIBUTES_FILE_NAME, StrPath
from planlock.locking.store import get_lock_directory
from planlock.locking.verified import VerifiedLock
from planlock.plan_checks.load import read_protocol
from planlock.provenance.history import History
from planlock.results.evidence import Evidence
from planlock.results.record import Record


class Status(Record):
    plan_sha256: str
    bound_data: str | None
    evidence: Evidence
    problems: tuple[str, ...]
    """Empty if the protocol matches the locked plan and the lock directory verifies."""


def get_status(protocol: StrPath) -> Status:
    """Verify the lock of `protocol` and its attestations, and return its history. A damaged lock raises `LockError`."""
    lock = VerifiedLock(get_lock_directory(Path(protocol)))
    try:
        changes = lock.get_protocol_changes(read_protocol(Path(protocol), apply_rules=False))
        problems = [f"The protocol differs from the locked plan in {change}" for change in changes]
    except ProtocolError as error:
        problems = [str(error)]
    # A copy may omit hidden files. The next command that logs an event writes this one again.
    attributes_path = lock.directory / GITATTRIBUTES_FILE_NAME
    if attributes_path.is_file() and attributes_path.read_bytes() != GITATTRIBUTES_CONTENT:
        problems.append(f"{attributes_path} must hold the one line `* -text`, or git may change the lock's bytes.")
    return Status(
        plan_sha256=lock.sha256,
        bound_data=lock.bound_data,
        evidence=History(lock, lock.log).build_evidence(),
        problems=tuple(problems),
    )
