"""Write an output directory, so that nothing is replaced and an interruption loses nothing."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from planlock.errors import UsageError
from planlock.files import (
    GITATTRIBUTES_CONTENT,
    GITATTRIBUTES_FILE_NAME,
    compute_sha256,
    list_files,
    write_file_atomically,
)
from planlock.locking.store import get_lock_directory
from planlock.locking.verified import VerifiedLock
from planlock.provenance.manifest import MANIFEST, build_record_files, serialize_manifest
from planlock.reporting.author_text import AUTHOR_TEXT_FILE
from planlock.results.results import RESULTS_FILE


def validate_paths_absent(output_directory: Path, names: Iterable[str]) -> None:
    for name in names:
        path = output_directory / name
        if path.exists():
            raise UsageError(f"{path} exists, and planlock replaces nothing. Name a new directory.")


def prepare_output_directory(
    output_directory: Path, protocol: Path, inputs: Mapping[str, bytes], lock: VerifiedLock | None = None
) -> None:
    """Create `output_directory`, which must be new, empty, or hold only what an interrupted run left."""
    expected_files = {GITATTRIBUTES_FILE_NAME: GITATTRIBUTES_CONTENT, **inputs}
    replaceable_names = {MANIFEST, *build_record_files(lock)} - expected_files.keys()
    has_other_files = any(
        name not in expected_files or (output_directory / name).read_bytes() != expected_files[name]
        for name in list_files(output_directory) - replaceable_names
    )
    if output_directory.is_file() or has_other_files:
        raise UsageError(
            f"{output_directory} is not empty, and planlock replaces nothing. Give `--out` a new directory."
        )
    if output_directory.resolve().is_relative_to(get_lock_directory(protocol).resolve()):
        raise UsageError(f"{output_directory} is inside the lock. Give `--out` a directory outside it.")
    # Writing now reveals an unwritable directory before any data are opened.
    write_file_atomically(output_directory / GITATTRIBUTES_FILE_NAME, GITATTRIBUTES_CONTENT)


def write_output(
    output_directory: Path, results: bytes, inputs: Mapping[str, bytes], lock: VerifiedLock | None = None
) -> None:
    """Write the lock's copy, the report's `inputs`, the manifest and last `results`, which marks completion."""
    files = build_record_files(lock) | dict(inputs)
    digests = {name: compute_sha256(content) for name, content in (files | {RESULTS_FILE: results}).items()}
    # The author may edit this file.
    digests.pop(AUTHOR_TEXT_FILE, None)
    for name, content in (files | {MANIFEST: serialize_manifest(digests), RESULTS_FILE: results}).items():
        write_file_atomically(output_directory / name, content)
