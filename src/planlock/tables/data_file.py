"""The bytes of one table, from a file or a directory. They are read once, so that what is hashed is what is parsed."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

from planlock.errors import DataError, build_missing_extra_error
from planlock.files import compute_sha256
from planlock.tables.limits import MAX_FILE_BYTES, MAX_PART_COUNT, enforce_limit

type FileRole = str
"""`data`, `labels`, or the `ChildTableSource.role` of a child table."""

PARQUET_SIGNATURE = b"PAR1"
_STATISTICAL_SUFFIXES = {".sas7bdat", ".xpt", ".sav", ".zsav", ".dta"}
_SIZE_HINT = "Leave out the columns that the plan does not name."
# Beside one of these, the directory can hold part files that are deleted or not yet committed.
_TRANSACTION_DIRECTORIES = {"_delta_log", ".hoodie", "_spark_metadata", "_temporary"}


@dataclass(frozen=True)
class DataFile:
    path: Path
    content: bytes = field(repr=False)
    """Empty for a directory."""
    sheet: str | None = None
    parts: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """The Parquet files of a directory, by relative POSIX path in sorted order."""
    reading_changes: set[str] = field(default_factory=set, compare=False, repr=False)
    """Filled in during parsing, and shared by copies. See `ReadingChange`."""

    @cached_property
    def sha256(self) -> str:
        if self.parts:
            return combine_digests({name: compute_sha256(content) for name, content in self.parts.items()})
        return compute_sha256(self.content)

    @property
    def name(self) -> str:
        """The file name, with any bytes that are not UTF-8 replaced."""
        return os.fsencode(self.path.name).decode(errors="replace")


def combine_digests(digests: Mapping[str, str]) -> str:
    """Return the SHA-256 of the lines `DIGEST  NAME`, sorted by name, as `sha256sum` prints them."""
    listing = "".join(f"{digest}  {name}\n" for name, digest in sorted(digests.items()))
    return compute_sha256(listing.encode(errors="surrogateescape"))


def require_statistical_extra() -> None:
    if find_spec("pyreadstat") is None:
        raise build_missing_extra_error("Reading a SAS, SPSS or Stata file", "stat-files")


def validate_parser_installed(path: Path) -> None:
    """Raise `UsageError` if the suffix of `path` needs an extra that is not installed. The file is not opened."""
    if _STATISTICAL_SUFFIXES & {suffix.lower() for suffix in path.suffixes[-2:]}:
        require_statistical_extra()


def read_data_file(path: Path, sheet: str | None, hint: str) -> DataFile:
    """Read the file or Parquet directory at `path`. `hint` ends the error message if it is unreadable."""
    validate_parser_installed(path)
    try:
        if path.is_dir():
            return DataFile(path, b"", sheet, _read_parts(path))
        enforce_limit(path, path.stat().st_size, MAX_FILE_BYTES, "bytes", _SIZE_HINT)
        with path.open("rb") as stream:
            # The size of a pipe is not known in advance.
            content = stream.read() if path.is_file() else stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise DataError(f"{error.filename or path}: The data cannot be read ({error.strerror}). {hint}") from error
    enforce_limit(path, len(content), MAX_FILE_BYTES, "bytes", _SIZE_HINT)
    return DataFile(path, content, sheet)


def _read_parts(directory: Path) -> dict[str, bytes]:
    parts: dict[str, bytes] = {}
    byte_count = 0
    for path in _find_part_paths(directory):
        byte_count += path.stat().st_size
        enforce_limit(directory, byte_count, MAX_FILE_BYTES, "bytes", _SIZE_HINT)
        name = path.relative_to(directory).as_posix()
        parts[name] = path.read_bytes() if path.is_file() else b""
        if not parts[name].startswith(PARQUET_SIGNATURE):
            raise DataError(
                f"{directory}: This is a directory, and `{name}` in it is not a Parquet file. "
                "Name one data file, or a directory that holds only the Parquet files of one table."
            )
    if not parts:
        raise DataError(f"{directory}: This is a directory without Parquet files. Name the data file.")
    return dict(sorted(parts.items()))


def _find_part_paths(directory: Path) -> Iterator[Path]:
    def raise_error(error: OSError) -> NoReturn:
        raise error

    entry_count = 0
    for parent, directory_names, file_names in directory.walk(on_error=raise_error, follow_symlinks=True):
        entry_count += len(directory_names) + len(file_names)
        enforce_limit(directory, entry_count, MAX_PART_COUNT, "files and subdirectories")
        if markers := _TRANSACTION_DIRECTORIES.intersection(directory_names):
            raise DataError(
                f"{parent}: It holds `{min(markers)}`, so its part files can include deleted or uncommitted rows. "
                "Export the table as plain Parquet."
            )
        directory_names[:] = sorted(name for name in directory_names if not _is_metadata_name(name))
        yield from (parent / name for name in sorted(file_names) if not _is_metadata_name(name))


def _is_metadata_name(name: str) -> bool:
    """Whether Spark or a file manager writes `name` beside the data. `_key=value` is a partition."""
    if name.startswith("_"):
        return "=" not in name
    return name.startswith(".") or name.endswith("Zone.Identifier") or name in ("Thumbs.db", "desktop.ini")
