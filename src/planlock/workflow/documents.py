"""Replace the documents of an output directory: only for verified results, and only files that planlock wrote."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from planlock.errors import UsageError
from planlock.files import (
    compute_file_sha256,
    compute_sha256,
    describe_digest_mismatch,
    list_files,
    write_file_atomically,
)
from planlock.locking.log import LOG_FILE_NAME, read_log
from planlock.locking.store import serialize_canonical_json
from planlock.provenance.environment import get_rendering_versions
from planlock.provenance.manifest import (
    LOCK_COPY,
    MANIFEST,
    RENDERED_WITH,
    REPORT_INPUTS,
    is_document,
    is_rendered_document,
    read_manifest,
    serialize_manifest,
)
from planlock.provenance.saved_report import ReportInputs
from planlock.results.results import RESULTS_FILE, Results, read_results

# The digests of the old and new documents while the manifest lists neither. `list_files` ignores this name.
_JOURNAL_FILE_NAME = ".documents.partial"


def read_verified_results(output_directory: Path) -> Results:
    """Return the results, if their digest is that in the manifest and that in the log. One of the two must exist."""
    results, content = read_results(output_directory)
    expected_digests = {}
    if manifest_digest := read_manifest(output_directory).get(RESULTS_FILE):
        expected_digests[MANIFEST] = manifest_digest
    if (output_directory / LOCK_COPY / LOG_FILE_NAME).exists():
        log = read_log(output_directory / LOCK_COPY)
        logged_digests = [entry.results_sha256 for entry in log if entry.results_sha256]
        expected_digests[f"{LOCK_COPY}/{LOG_FILE_NAME}"] = logged_digests[-1] if logged_digests else "none"
    path = output_directory / RESULTS_FILE
    if not (expected_digests or results.rehearsal):
        raise UsageError(
            f"{path} cannot be verified, because both {MANIFEST} and {LOCK_COPY}/{LOG_FILE_NAME} are missing beside "
            "it. Restore the whole output directory from a copy."
        )
    for source, digest in expected_digests.items():
        if compute_sha256(content) != digest:
            raise UsageError(
                f"{path} has changed since it was written: its SHA-256 is {compute_sha256(content)}, and {source} "
                f"records {digest}.{describe_digest_mismatch(content, digest)} Restore it from a copy."
            )
    return results


def write_documents(
    output_directory: Path, documents: Mapping[str, bytes], inputs: ReportInputs, *, keep_others: bool = False
) -> list[Path]:
    """Replace the documents, and return their paths. At every step, those on disk belong to the saved inputs.

    The digests of the results and the lock are carried over, never recomputed. With `keep_others`, earlier documents
    that are not in `documents` stay.
    """
    manifest = read_manifest(output_directory)
    journal_path = output_directory / _JOURNAL_FILE_NAME
    journal = set(journal_path.read_text("ascii").split()) if journal_path.exists() else set()
    new_files = {
        REPORT_INPUTS: inputs.to_bytes(),
        RENDERED_WITH: serialize_canonical_json(get_rendering_versions()),
        **documents,
    }
    new_digests = {name: compute_sha256(content) for name, content in new_files.items()}
    existing_digests = {
        name: compute_file_sha256(output_directory / name)
        for name in filter(is_rendered_document, list_files(output_directory))
    }
    owned_digests = {
        name: digest
        for name, digest in existing_digests.items()
        if digest in journal or digest in (manifest.get(name), new_digests.get(name))
    }
    conflicts = (existing_digests.keys() - owned_digests.keys()) & {*manifest, *documents}
    _raise_if_conflicts(output_directory, conflicts, manifest)
    kept_digests = {name: digest for name, digest in owned_digests.items() if keep_others and name not in documents}
    record_digests = {name: digest for name, digest in manifest.items() if not is_document(name)}

    write_file_atomically(journal_path, "\n".join([*owned_digests.values(), *new_digests.values()]).encode())
    write_file_atomically(output_directory / MANIFEST, serialize_manifest(record_digests))
    for name in owned_digests.keys() - kept_digests.keys():
        (output_directory / name).unlink()
    for name, content in new_files.items():
        write_file_atomically(output_directory / name, content)
    write_file_atomically(output_directory / MANIFEST, serialize_manifest(record_digests | kept_digests | new_digests))
    journal_path.unlink()
    return [output_directory / name for name in documents]


def _raise_if_conflicts(output_directory: Path, names: Iterable[str], manifest: Mapping[str, str]) -> None:
    messages = []
    for name in sorted(names):
        path = output_directory / name
        if name in manifest:
            cause = f"has changed since it was written.{describe_digest_mismatch(path.read_bytes(), manifest[name])}"
        else:
            cause = f"is not listed in {MANIFEST}, and planlock replaces only its own files."
        messages.append(f"{path} {cause} Move it out of the output directory.")
    if messages:
        raise UsageError("\n".join(messages))
