"""Acquires the lock of a protocol that has not been edited since it was locked."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from planlock.locking.verified import VerifiedLock, acquire_lock
from planlock.plan_checks.load import read_protocol


@contextmanager
def acquire_matching_lock(protocol: Path) -> Iterator[VerifiedLock]:
    """Like `acquire_lock`, but raise `LockError` if `protocol` has been edited since it was locked."""
    written = read_protocol(protocol, apply_rules=False)
    with acquire_lock(protocol) as lock:
        lock.validate_protocol_unchanged(written)
        yield lock
