"""Write and extract the zip archive that `planlock package` makes."""

import os
import stat
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path, PurePosixPath, PureWindowsPath
from tempfile import TemporaryDirectory

from planlock.errors import UsageError
from planlock.results.results import RESULTS_FILE
from planlock.text import quote_for_message

MAX_MEMBER_COUNT = 200_000
MAX_MEMBER_BYTES = 1_000_000_000
MAX_TOTAL_BYTES = 4_000_000_000


def write_archive(path: Path, files: Mapping[str, bytes | Path], time: datetime) -> None:
    """Write a zip of `files`, by member path. Every member is dated `time`, so equal files give equal bytes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial_path = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with zipfile.ZipFile(partial_path, "w") as archive:
            for name, source in sorted(files.items()):
                member = zipfile.ZipInfo(name, time.timetuple()[:6])
                member.external_attr = (stat.S_IFREG | 0o644) << 16
                content = source.read_bytes() if isinstance(source, Path) else source
                archive.writestr(member, content, zipfile.ZIP_DEFLATED)
        partial_path.replace(path)
    finally:
        partial_path.unlink(missing_ok=True)


@contextmanager
def open_output_directory(path: Path) -> Iterator[Path]:
    """Yield the output directory at `path`. That of a zip archive is extracted to a temporary directory."""
    if not path.is_file():
        yield path
        return
    with TemporaryDirectory() as temporary_directory:
        try:
            with zipfile.ZipFile(path) as archive:
                output_directory = _extract_output_directory(archive, path, Path(temporary_directory))
        except UsageError:
            raise
        except Exception as error:  # Each decompressor raises its own exceptions for damaged data.
            raise UsageError(
                f"{path} cannot be extracted as a zip archive ({error}). Name the directory that `run` wrote, or the "
                "archive that `package` wrote."
            ) from error
        yield output_directory


def _extract_output_directory(archive: zipfile.ZipFile, path: Path, destination: Path) -> Path:
    """Extract only the directory that holds results.json, since a package may also hold large data files."""
    members = archive.infolist()
    if len(members) > MAX_MEMBER_COUNT:
        raise UsageError(f"{path} has {len(members):,} members, and the maximum is {MAX_MEMBER_COUNT:,}.")
    _validate_member_paths(members, path)
    member_paths = [PurePosixPath(member.filename) for member in members]
    directories = [member_path.parent for member_path in member_paths if member_path.name == RESULTS_FILE]
    if len(directories) != 1:
        raise UsageError(f"{path} holds {len(directories)} files named {RESULTS_FILE}, expected 1.")
    selected = [member for member in members if PurePosixPath(member.filename).is_relative_to(directories[0])]
    # zipfile stops reading a member at its declared size, so these limits also hold for a header that lies.
    for member in selected:
        if member.file_size > MAX_MEMBER_BYTES:
            raise UsageError(
                f"{path}: The member {quote_for_message(member.filename)} expands to {member.file_size:,} bytes, and "
                f"the maximum is {MAX_MEMBER_BYTES:,}."
            )
    total_bytes = sum(member.file_size for member in selected)
    if total_bytes > MAX_TOTAL_BYTES:
        raise UsageError(f"{path} expands to {total_bytes:,} bytes, and the maximum is {MAX_TOTAL_BYTES:,}.")
    archive.extractall(destination, selected)
    return destination / directories[0]


def _validate_member_paths(members: list[zipfile.ZipInfo], path: Path) -> None:
    seen_paths = set()
    for member in members:
        # A Windows path splits at both kinds of slash, and compares without letter case.
        member_path = PureWindowsPath(member.filename)
        if member_path.anchor or ".." in member_path.parts:
            cause = "leads outside the archive"
        elif stat.S_ISLNK(member.external_attr >> 16):
            cause = "is a symbolic link"
        elif member_path in seen_paths and not member.is_dir():
            cause = "occurs twice, so another program may extract other content"
        else:
            seen_paths.add(member_path)
            continue
        raise UsageError(f"{path}: The member {quote_for_message(member.filename)} {cause}. Nothing was extracted.")
