"""Find evidence that data were analysed before: logs, archives and rehearsals in and below the protocol's directory.

An exposure is a rehearsal on real data, or a run that gave results. Those of other logs are copied into the study's
log as `exposure_found` entries, so that `History` and an audit depend on that log alone.
"""

import json
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from planlock.errors import LockError
from planlock.locking.log import LOG_FILE_NAME, LogEntry, append_log_entry, parse_log, read_log
from planlock.provenance.manifest import LOCK_COPY
from planlock.results.results import RESULTS_FILE

# Deep enough for `results/first-run/lock/log.jsonl`.
_LOG_PATTERNS = (f"*/{LOG_FILE_NAME}", f"*/*/{LOG_FILE_NAME}", f"*/*/{LOCK_COPY}/{LOG_FILE_NAME}")
_RESULTS_PATTERNS = (f"*/{RESULTS_FILE}", f"*/*/{RESULTS_FILE}")
_ARCHIVE_PATTERNS = ("*.zip", "*/*.zip")
_MAX_ARCHIVED_LOG_BYTES = 2**26


def record_nearby_exposures(lock_directory: Path) -> None:
    """Log every nearby exposure that the study's log lacks, so that deleting its evidence later has no effect.

    This is for `lock` and `amend`, which do not know the test set. An exposure of other data changes no result.
    """
    for exposure in _find_unlogged_exposures(lock_directory, read_log(lock_directory)):
        append_log_entry(lock_directory, exposure)


def record_test_set_exposures(lock_directory: Path, data_sha256: str, has_overlap: Callable[[LogEntry], bool]) -> None:
    """Log each exposure of the test set that the study's log does not show yet.

    Args:
        lock_directory: The study's lock directory.
        data_sha256: The digest of the test set.
        has_overlap: Whether an exposure of data with another digest included most of the test set's subjects.
    """
    log = read_log(lock_directory)
    unlogged_exposures = _find_unlogged_exposures(lock_directory, log)
    logged_overlaps = {entry.data_sha256 for entry in log if entry.overlaps_sha256 == data_sha256}
    # A change from the data of the study's own runs is reported through `--new-data`.
    logged_exposures = _list_exposures(entry for entry in log if entry.event != "run_finished")
    for exposure in _select_earliest([*logged_exposures, *unlogged_exposures]):
        if exposure.data_sha256 == data_sha256:
            if exposure in unlogged_exposures:
                append_log_entry(lock_directory, exposure)
        elif exposure.data_sha256 not in logged_overlaps and has_overlap(exposure):
            append_log_entry(lock_directory, exposure.model_copy(update={"overlaps_sha256": data_sha256}))


def get_exposure_time(entry: LogEntry) -> datetime:
    """Return when the data of a `rehearsed` or `exposure_found` entry were analysed."""
    return entry.exposed_at or entry.time


def _find_unlogged_exposures(lock_directory: Path, log: tuple[LogEntry, ...]) -> list[LogEntry]:
    """Return the earliest nearby exposure of each data set, unless `log` has one that is no later."""
    own_exposures = _list_exposures(log)
    directory = lock_directory.parent
    exposures = [
        *own_exposures,
        *_read_logged_exposures(directory),
        *_read_archived_exposures(directory),
        *_read_rehearsal_exposures(directory),
    ]
    return [exposure for exposure in _select_earliest(exposures) if exposure not in own_exposures]


def _select_earliest(exposures: Iterable[LogEntry]) -> list[LogEntry]:
    earliest: dict[str | None, LogEntry] = {}
    for exposure in sorted(exposures, key=get_exposure_time):
        earliest.setdefault(exposure.data_sha256, exposure)
    return list(earliest.values())


def _list_exposures(log: Iterable[LogEntry]) -> list[LogEntry]:
    exposures = []
    plan_sha256, opening = None, None
    for entry in log:
        if entry.event == "run_started":
            plan_sha256 = entry.plan_sha256
        elif entry.event == "data_opened":
            opening = entry
        elif entry.event == "run_finished" and opening:
            exposures.append(_build_exposure(opening, "run", plan_sha256))
        elif entry.event == "rehearsed" and entry.data_sha256:
            exposures.append(_build_exposure(entry, "rehearsal"))
        elif entry.event == "exposure_found":
            exposures.append(_build_exposure(entry, entry.reason, entry.plan_sha256))
    return exposures


def _build_exposure(source: LogEntry, reason: str | None, plan_sha256: str | None = None) -> LogEntry:
    return LogEntry(
        event="exposure_found",
        exposed_at=get_exposure_time(source),
        reason=reason,
        plan_sha256=plan_sha256,
        data_sha256=source.data_sha256,
        data_files=source.data_files,
    )


def _find_files(directory: Path, patterns: Iterable[str]) -> list[Path]:
    return sorted(path for pattern in patterns for path in directory.glob(pattern) if path.is_file())


def _read_logged_exposures(directory: Path) -> Iterator[LogEntry]:
    for path in _find_files(directory, _LOG_PATTERNS):
        # The file may belong to another program. A damaged log is reported when its own study is used.
        with suppress(LockError, OSError):
            yield from _list_exposures(parse_log(path.read_bytes().replace(b"\r\n", b"\n"), path.parent))


def _read_archived_exposures(directory: Path) -> Iterator[LogEntry]:
    """Read the logs in packages, and in output or lock directories that a user compressed."""
    for path in _find_files(directory, _ARCHIVE_PATTERNS):
        # The archive may be damaged or encrypted (RuntimeError), or hold another program's log.
        with (
            suppress(LockError, OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error),
            zipfile.ZipFile(path) as archive,
        ):
            for member in archive.infolist():
                is_log = member.filename.endswith(f"{LOCK_COPY}/{LOG_FILE_NAME}")
                if is_log and member.file_size <= _MAX_ARCHIVED_LOG_BYTES:
                    yield from _list_exposures(parse_log(archive.read(member).replace(b"\r\n", b"\n"), path))


def _read_rehearsal_exposures(directory: Path) -> Iterator[LogEntry]:
    """The output directory of a rehearsal has no copy of the log, so its results are read."""
    for path in _find_files(directory, _RESULTS_PATTERNS):
        if (path.parent / LOCK_COPY / LOG_FILE_NAME).exists():
            continue
        # The file may belong to another program.
        with suppress(OSError, ValueError, LookupError, TypeError):
            results = json.loads(path.read_bytes())
            if results["rehearsal"] == "development":
                rehearsal = LogEntry(
                    event="rehearsed",
                    time=results["provenance"]["run_at"],
                    data_sha256=results["data_sha256"],
                    data_files={file["role"]: file["sha256"] for file in results["data_files"]},
                )
                yield _build_exposure(rehearsal, "rehearsal")
