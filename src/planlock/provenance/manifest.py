"""The files of an output directory, and its manifest in the format of `sha256sum`."""

import re
from collections.abc import Mapping
from pathlib import Path

from planlock.files import GITATTRIBUTES_CONTENT, GITATTRIBUTES_FILE_NAME
from planlock.locking.log import LOG_FILE_NAME
from planlock.locking.verified import VerifiedLock
from planlock.reporting.author_text import AUTHOR_TEXT_FILE
from planlock.results.results import RESULTS_FILE

MANIFEST = "SHA256SUMS"
LOCK_COPY = "lock"
REPORT_INPUTS = "report-inputs.json"
RENDERED_WITH = "rendered-with.json"


def build_record_files(lock: VerifiedLock | None) -> dict[str, bytes]:
    """Return the files of an output directory other than its results, documents and manifest, by relative path."""
    files = {GITATTRIBUTES_FILE_NAME: GITATTRIBUTES_CONTENT}
    if lock:
        lock_files = {**lock.files, LOG_FILE_NAME: lock.log_content, GITATTRIBUTES_FILE_NAME: GITATTRIBUTES_CONTENT}
        files |= {f"{LOCK_COPY}/{name}": content for name, content in lock_files.items()}
    return files


def is_document(name: str) -> bool:
    """Return whether the relative path `name` lies outside the record that `run` writes once."""
    if name.startswith(f"{LOCK_COPY}/"):
        return False
    return name not in (RESULTS_FILE, MANIFEST, GITATTRIBUTES_FILE_NAME, AUTHOR_TEXT_FILE)


def is_rendered_document(name: str) -> bool:
    """Like `is_document`, but false for the two files that record how the documents were rendered."""
    return is_document(name) and name not in (REPORT_INPUTS, RENDERED_WITH)


def serialize_manifest(digests: Mapping[str, str]) -> bytes:
    return "".join(f"{digests[name]}  {name}\n" for name in sorted(digests)).encode()


def read_manifest(output_directory: Path) -> dict[str, str]:
    """Return the listed SHA-256 digests by relative path, or nothing if there is no manifest."""
    path = output_directory / MANIFEST
    if not path.is_file():
        return {}
    entries = re.findall(r"^([0-9a-f]{64})  (.+)$", path.read_text("utf-8", errors="replace"), re.MULTILINE)
    return {name: digest for digest, name in entries}
