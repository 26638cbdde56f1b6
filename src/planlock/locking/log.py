"""The log of a study: one JSON line for each event, with the digest of the previous line.

A closing line holds the digest of the last event, so that truncation is detected. Replacing the log commits an event.
The event's files are staged under hidden names before the commit and renamed after it, so an interrupted command
never leaves a file that the log does not list.
"""

import json
import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal

from filelock import FileLock, Timeout
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from planlock.errors import LockError
from planlock.files import (
    GITATTRIBUTES_FILE_NAME,
    MUTEX_FILE_NAME,
    STAGED_FILE_SUFFIX,
    compute_sha256,
    list_files,
    write_file_atomically,
    write_gitattributes,
)
from planlock.text import quote_for_message

LOG_FILE_NAME = "log.jsonl"
RESTORE_HINT = "Restore it from a copy."

LogEvent = Literal[
    "checked",
    "rehearsed",
    "exposure_found",
    "locked",
    "amended",
    "signed",
    "stamped",
    "registered",
    "released",
    "run_started",
    "data_opened",
    "run_aborted",
    "run_finished",
]
# One directory and one file name, so that no entry points outside the lock directory.
StoredFileName = Annotated[str, StringConstraints(pattern=r"^[a-z0-9]+/[a-z0-9][a-z0-9.-]*$")]

logger = logging.getLogger("planlock")


def get_current_time() -> datetime:
    """Return the current time in UTC, in whole seconds."""
    return datetime.now(UTC).replace(microsecond=0)


class LogEntry(BaseModel):
    """One event. It never contains a cell of the data or a file system path."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    event: LogEvent
    time: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    """With microseconds, which order the events of two logs that a script writes within one second."""
    previous: str | None = None
    plan_sha256: str | None = None
    data_sha256: str | None = None
    data_files: dict[str, str] | None = None
    """The digest of each data file, by role."""
    results_sha256: str | None = None
    reason: str | None = None
    files: dict[StoredFileName, str] | None = None
    """The digest of each file that this event added to the lock directory."""
    exposed_at: AwareDatetime | None = None
    """For `exposure_found`: when another run or rehearsal analysed the data with `data_sha256`."""
    overlaps_sha256: str | None = None
    """For `exposure_found`: the digest of a test set with other bytes, most of whose subjects are in those data."""

    @property
    def data_digests(self) -> set[str]:
        """The digests of the data as a whole, of each of their files, and of a test set that overlaps them."""
        digests = (self.data_sha256, self.overlaps_sha256, *(self.data_files or {}).values())
        return {digest for digest in digests if digest}


@contextmanager
def acquire_directory_mutex(lock_directory: Path) -> Iterator[None]:
    """Exclude other processes from changing `lock_directory`. The mutex is reentrant and is released on exit."""
    lock_directory.mkdir(parents=True, exist_ok=True)
    mutex = FileLock(lock_directory.resolve() / MUTEX_FILE_NAME, is_singleton=True)
    try:
        mutex.acquire(timeout=1)
    except Timeout:
        logger.info("Waiting for another planlock command that is using %s.", lock_directory)
        mutex.acquire()
    try:
        yield
    finally:
        mutex.release()


def parse_log(content: bytes, lock_directory: Path) -> tuple[LogEntry, ...]:
    """Verify the hash chain of `content` and return its entries. `lock_directory` is used in error messages."""
    path = lock_directory / LOG_FILE_NAME
    if b"\r\n" in content:
        raise LockError(
            f"{path} has had its line endings converted from LF to CRLF, as git and some file transfers do. "
            "Copy the directory again without conversion."
        )
    lines = _split_event_lines(content)
    entries, previous_digest = [], None
    for line_number, line in enumerate(lines, start=1):
        try:
            entry = LogEntry.model_validate_json(line)
        except ValidationError:
            raise LockError(
                f"{path}, line {line_number}: The entry is damaged, or from a later release. {RESTORE_HINT}"
            ) from None
        if entry.previous != previous_digest:
            raise LockError(f"{path} has been altered at or before line {line_number}. {RESTORE_HINT}")
        entries.append(entry)
        previous_digest = compute_sha256(line)
    if content != _serialize_log(lines):
        raise LockError(f"{path} has been truncated, or altered at its end. {RESTORE_HINT}")
    return tuple(entries)


def open_log(lock_directory: Path) -> tuple[bytes, tuple[LogEntry, ...]]:
    """Return the bytes and the entries of the log, which is empty for a new directory.

    Completes the renames of an interrupted command. Raises `LockError` if the chain is broken, or if `lock_directory`
    contains a file that the log does not list.
    """
    path = lock_directory / LOG_FILE_NAME
    # Listed before the log is read: a concurrent command commits its entry before its files appear.
    file_names = list_files(lock_directory) - {GITATTRIBUTES_FILE_NAME, LOG_FILE_NAME}
    if file_names and not path.exists():
        raise LockError(f"{path} is missing. {RESTORE_HINT}")
    content = path.read_bytes() if path.exists() else _serialize_log([])
    entries = parse_log(content, lock_directory)
    file_digests = get_file_digests(entries)
    if unlisted_names := sorted(file_names - file_digests.keys()):
        raise LockError(
            f"{lock_directory} contains files that its log does not list: "
            f"{', '.join(map(quote_for_message, unlisted_names))}. If {LOG_FILE_NAME} was replaced by an older "
            f"version, as `git checkout` does, restore the latest one: each run copies it to lock/{LOG_FILE_NAME} in "
            "its output directory. If planlock did not write these files, move them elsewhere."
        )
    _rename_staged_files(lock_directory, file_digests)
    return content, entries


def read_log(lock_directory: Path) -> tuple[LogEntry, ...]:
    """Return the entries that `open_log` verifies."""
    return open_log(lock_directory)[1]


def get_file_digests(entries: Iterable[LogEntry]) -> dict[str, str]:
    """Return the digest of each file that `entries` list, by its name relative to the lock directory."""
    return {name: digest for entry in entries for name, digest in (entry.files or {}).items()}


def append_log_entry(lock_directory: Path, entry: LogEntry, files: Mapping[str, bytes] = frozendict()) -> None:
    """Append `entry` and store `files`, by relative name, in one transaction. A log may begin before the first lock."""
    with acquire_directory_mutex(lock_directory):
        lines = _split_event_lines(open_log(lock_directory)[0])
        write_gitattributes(lock_directory)
        file_digests = {name: compute_sha256(content) for name, content in files.items()}
        for name, content in files.items():
            write_file_atomically(_get_staged_path(lock_directory / name, file_digests[name]), content)
        chained_entry = entry.model_copy(
            update={"previous": _compute_last_digest(lines), "files": file_digests or None}
        )
        lines.append(chained_entry.model_dump_json(exclude_none=True).encode() + b"\n")
        write_file_atomically(lock_directory / LOG_FILE_NAME, _serialize_log(lines))
        _rename_staged_files(lock_directory, file_digests)


def _split_event_lines(content: bytes) -> list[bytes]:
    return content.splitlines(keepends=True)[:-1]


def _compute_last_digest(lines: list[bytes]) -> str | None:
    return compute_sha256(lines[-1]) if lines else None


def _serialize_log(lines: list[bytes]) -> bytes:
    return b"".join([*lines, json.dumps({"end": _compute_last_digest(lines)}).encode(), b"\n"])


def _get_staged_path(path: Path, digest: str) -> Path:
    return path.with_name(f".{path.name}.{digest[:16]}{STAGED_FILE_SUFFIX}")


def _rename_staged_files(lock_directory: Path, file_digests: Mapping[str, str]) -> None:
    for name, digest in file_digests.items():
        path = lock_directory / name
        if not path.exists():
            # Another process may have renamed it. `VerifiedLock` reports a file that is really missing.
            with suppress(FileNotFoundError):
                _get_staged_path(path, digest).replace(path)
