"""Verify the hash chain and file digests of a lock directory. `open_test_set` requires the resulting `VerifiedLock`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import final

from pydantic import ValidationError

from planlock.errors import LockError
from planlock.files import compute_sha256, describe_digest_mismatch
from planlock.locking.log import RESTORE_HINT, acquire_directory_mutex, open_log, read_log
from planlock.locking.store import (
    dump_written_values,
    get_as_written_file_name,
    get_lock_directory,
    get_plan_file_name,
    get_version_entries,
)
from planlock.protocol.changes import Change, diff_plans
from planlock.protocol.plan import Plan


@final
class VerifiedLock:
    """The constructor hashes the files of `lock_directory`, compares them with the log, and only then parses them."""

    def __init__(self, lock_directory: Path) -> None:
        self.directory = lock_directory
        self.log_content, self.log = open_log(lock_directory)
        self.versions = get_version_entries(self.log)
        if not self.versions:
            raise LockError(f"There is no lock in {lock_directory}. Lock the plan first, with `planlock lock`.")
        self.files = frozendict(
            (name, _read_verified_file(lock_directory / name, digest))
            for entry in self.log
            for name, digest in (entry.files or {}).items()
        )
        for version, entry in enumerate(self.versions, start=1):
            digests = entry.files or {}
            has_plan = digests.get(get_plan_file_name(version), "") == entry.plan_sha256
            if not (has_plan and get_as_written_file_name(version) in digests):
                raise LockError(f"The log in {lock_directory} does not match version {version}. {RESTORE_HINT}")
        self.version = len(self.versions)
        self.sha256 = compute_sha256(self.files[get_plan_file_name(self.version)])
        self._plan = self.load_plan(self.version)

    @property
    def plan(self) -> Plan:
        """The resolved plan of the latest version."""
        return self._plan

    def load_plan(self, version: int) -> Plan:
        """Parse the resolved plan of `version`, counted from 1."""
        try:
            plan = Plan.model_validate_json(self.files[get_plan_file_name(version)])
            # A later release may have locked a method that this one lacks.
            for endpoint in plan.endpoints.values():
                plan.get_method(endpoint)
        except (ValidationError, KeyError) as error:
            path = self.directory / get_plan_file_name(version)
            raise LockError(f"{path} is not a plan that this release can read. Upgrade planlock.") from error
        return plan

    def load_written_plan(self) -> Plan:
        """Parse the latest version as its protocol gave it, without resolved defaults."""
        return Plan.model_validate_json(self.files[get_as_written_file_name(self.version)])

    def get_version_changes(self, version: int) -> list[Change]:
        """Compare the stored JSON of `version` with that of the previous version. Version 1 has no changes."""
        before = json.loads(self.files[get_plan_file_name(max(version - 1, 1))])
        return list(diff_plans(before, json.loads(self.files[get_plan_file_name(version)])))

    @property
    def bound_data(self) -> str | None:
        """The digest of the data of the latest run that gave results."""
        return next((entry.data_sha256 for entry in reversed(self.log) if entry.event == "run_finished"), None)

    def get_protocol_changes(self, written: Plan) -> list[Change]:
        """Compare the keys that `written` sets with those that were set at locking. Defaults are not compared."""
        locked_values = json.loads(self.files[get_as_written_file_name(self.version)])
        return list(diff_plans(locked_values, dump_written_values(written)))

    def validate_protocol_unchanged(self, written: Plan) -> None:
        """Raise `LockError`, with each change, if `written` differs from the locked protocol."""
        if differences := [f"  {change}" for change in self.get_protocol_changes(written)]:
            heading = f"The plan has changed since it was locked in {self.directory}:"
            hint = "Undo these changes, or lock them as a new version with `planlock amend --reason TEXT`."
            raise LockError("\n".join([heading, *differences, hint]))


def load_lock_if_exists(lock_directory: Path) -> VerifiedLock | None:
    return VerifiedLock(lock_directory) if get_version_entries(read_log(lock_directory)) else None


@contextmanager
def acquire_lock(protocol: Path) -> Iterator[VerifiedLock]:
    """Yield the verified lock of `protocol` while holding the mutex of its directory."""
    lock_directory = get_lock_directory(protocol)
    # Verified first, because the mutex would create a directory where there is no lock.
    VerifiedLock(lock_directory)
    with acquire_directory_mutex(lock_directory):
        yield VerifiedLock(lock_directory)


def _read_verified_file(path: Path, expected_digest: str) -> bytes:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise LockError(f"{path} cannot be read ({error.strerror}). {RESTORE_HINT}") from error
    actual_digest = compute_sha256(content)
    if actual_digest != expected_digest:
        cause = describe_digest_mismatch(content, expected_digest)
        raise LockError(
            f"{path} has changed: its SHA-256 is {actual_digest}, expected {expected_digest}.{cause} {RESTORE_HINT}"
        )
    return content
