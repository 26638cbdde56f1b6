"""Check the files of an output directory against its manifest."""

from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

from planlock.document import formats
from planlock.files import GITATTRIBUTES_FILE_NAME, compute_sha256, describe_digest_mismatch, list_files
from planlock.locking.verified import VerifiedLock
from planlock.provenance.manifest import (
    MANIFEST,
    REPORT_INPUTS,
    build_record_files,
    is_document,
    read_manifest,
    serialize_manifest,
)
from planlock.reporting.author_text import AUTHOR_TEXT_FILE
from planlock.results.audit import AuditCheck
from planlock.results.results import RESULTS_FILE

_CHECK_NAME = "Manifest"


def check_manifest(output_directory: Path, lock: VerifiedLock | None) -> AuditCheck:
    """`lock` is the verified copy in `output_directory`, or None if that copy does not verify."""
    digests, manifest_path = read_manifest(output_directory), output_directory / MANIFEST
    content = manifest_path.read_bytes() if manifest_path.is_file() else b""
    if not digests or content != serialize_manifest(digests):
        message = f"{MANIFEST} is missing or has been altered."
        if b"\r\n" in content:
            message += " Its line endings were converted, as git and some file transfers do."
        return AuditCheck.build_failed(_CHECK_NAME, message)
    present_names = list_files(output_directory) - {MANIFEST, AUTHOR_TEXT_FILE}
    errors = list(_iter_errors(output_directory, digests, present_names, lock))
    summary = f"{formats.format_count(len(present_names & digests.keys()), 'file')} match {MANIFEST}."
    if missing_names := sorted(digests.keys() - present_names):
        summary += f" Missing, and not part of the evidence: {', '.join(missing_names)}."
    if unlisted_names := sorted(present_names - digests.keys()):
        summary += f" Not listed: {', '.join(unlisted_names)}."
    return AuditCheck.from_errors(_CHECK_NAME, errors, summary)


def _iter_errors(
    output_directory: Path, digests: Mapping[str, str], present_names: set[str], lock: VerifiedLock | None
) -> Iterator[str]:
    record_files = build_record_files(lock)
    # An interrupted rendering has listed no document yet. `check_documents` still compares what it wrote.
    lists_documents = any(map(is_document, digests.keys() - {REPORT_INPUTS}))
    for name in sorted({*digests, *present_names, *record_files, RESULTS_FILE}):
        if name not in present_names:
            # Copying and zipping often skip dotfiles, and this one holds no evidence.
            if PurePosixPath(name).name != GITATTRIBUTES_FILE_NAME:
                yield f"{name} is missing."
        elif name in digests:
            content = (output_directory / name).read_bytes()
            if compute_sha256(content) != digests[name] or content != record_files.get(name, content):
                yield f"{name} has changed since it was written.{describe_digest_mismatch(content, digests[name])}"
            elif lock and not (is_document(name) or name in record_files or name == RESULTS_FILE):
                yield f"{name} is not in the log."
        elif lists_documents or not is_document(name):
            yield f"{name} is not in {MANIFEST}."
