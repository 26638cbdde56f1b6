"""Check the documents of an output directory against its results.

The manifest alone would pass a document that was edited along with it. Only the bytes of a fresh rendering verify a
document. Nothing signs rendered-with.json, so it can excuse other bytes but never other text.
"""

import contextlib
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from planlock.document.export import HTML_FILE, PDF_FILE, SYSTEM_DEPENDENT_FILES
from planlock.document.fonts import FontMissingError, find_fallback_characters
from planlock.document.pdf import PangoMissingError
from planlock.errors import UsageError
from planlock.files import list_files
from planlock.protocol.wording import format_list
from planlock.provenance.audit.document_text import extract_lines, find_text_difference
from planlock.provenance.audit.first_release_documents import find_interval_errors, find_outcome_errors
from planlock.provenance.environment import get_rendering_versions
from planlock.provenance.manifest import MANIFEST, RENDERED_WITH, REPORT_INPUTS, is_rendered_document, read_manifest
from planlock.provenance.saved_report import ReportInputs, read_report_inputs, render_report
from planlock.reporting.sections.outcome import describe_outcome
from planlock.results.audit import DOCUMENTS_CHECK, AuditCheck
from planlock.results.releases import FIRST_RELEASE
from planlock.results.results import RESULTS_FILE, Results

_MAX_LISTED_NAMES = 5


def check_documents(output_directory: Path, results: Results) -> AuditCheck:
    stored = {name: (output_directory / name).read_bytes() for name in _sort_documents(list_files(output_directory))}
    if not stored:
        return AuditCheck.build_not_checked(DOCUMENTS_CHECK, "The directory holds none, so no report was verified.")
    try:
        inputs = read_report_inputs(output_directory)
    except UsageError:
        return AuditCheck.build_failed(DOCUMENTS_CHECK, f"{REPORT_INPUTS} is damaged.")
    recorded_versions = read_rendering_versions(output_directory)
    # The log holds the digest of `results.release`, and the first release cannot read later results.
    if recorded_versions.get("planlock") == results.release == FIRST_RELEASE:
        return _check_first_release_documents(stored, results, inputs)
    is_complete = bool(_sort_documents(read_manifest(output_directory)))
    return _compare_with_rendering(stored, results, inputs, recorded_versions, is_complete)


def _check_first_release_documents(stored: Mapping[str, bytes], results: Results, inputs: ReportInputs) -> AuditCheck:
    errors = []
    for name, content in stored.items():
        text = " ".join(extract_lines(name, content))
        causes = find_interval_errors(text, results, inputs.text) if text else ["it cannot be read as a document"]
        if name.endswith((".pdf", ".html")):
            causes = [*find_outcome_errors(text, results, inputs.text), *_find_missing_digests(text, results), *causes]
        if causes:
            errors.append(_describe_contradiction(name, causes[0]))
    if errors:
        return AuditCheck.build_failed(DOCUMENTS_CHECK, *errors)
    return AuditCheck.build_not_checked(
        DOCUMENTS_CHECK,
        f"Not verified: planlock {FIRST_RELEASE} rendered them, and only that release gives the same bytes.",
        "Their outcome, intervals and verdicts agree with the results. Their other content was not compared.",
    )


def _compare_with_rendering(
    stored: Mapping[str, bytes],
    results: Results,
    inputs: ReportInputs,
    recorded_versions: Mapping[str, str],
    is_complete: bool,
) -> AuditCheck:
    expected: dict[str, bytes] = {}
    with contextlib.suppress(PangoMissingError, FontMissingError):
        expected.update(render_report(results, inputs))
    differing_names = [name for name in stored if stored[name] != expected.get(name)]
    missing_names = [name for name in expected if name not in stored]
    if not (differing_names or missing_names):
        summary = f"Rendering {RESULTS_FILE} again gives the same bytes for all {len(stored)}."
        return AuditCheck.from_errors(DOCUMENTS_CHECK, [], summary)

    current_versions = get_rendering_versions()
    other_versions = {name: used for name, used in recorded_versions.items() if used != current_versions.get(name)}
    errors = []
    for name in differing_names:
        # Without Pango or a font here there is nothing to compare. Without Pango there, the PDF is an earlier one.
        is_earlier_pdf = name == PDF_FILE and recorded_versions.get("pango") == "none"
        if is_earlier_pdf or (name in SYSTEM_DEPENDENT_FILES and name not in expected):
            cause = _find_outcome_difference(name, stored[name], results, inputs)
        elif name not in expected:
            cause = "the results render to no such file"
        else:
            cause = find_text_difference(name, stored[name], expected[name])
        if cause:
            errors.append(_describe_contradiction(name, cause))
        elif not other_versions and name not in SYSTEM_DEPENDENT_FILES:
            errors.append(f"{name} is not what {RESULTS_FILE} renders to.")
    if is_complete and not other_versions:
        # The machine of the run may have lacked a font.
        optional_names = SYSTEM_DEPENDENT_FILES if find_fallback_characters(expected[HTML_FILE].decode()) else ()
        errors += [
            f"{name} is missing, along with its line in {MANIFEST}."
            for name in missing_names
            if name not in optional_names
        ]
    if not errors:
        return AuditCheck.build_not_checked(
            DOCUMENTS_CHECK, *_iter_caveats(differing_names, missing_names, other_versions)
        )
    if "planlock" in other_versions:
        errors.append(f"{RENDERED_WITH} names planlock {other_versions['planlock']}. If so, audit with that release.")
    return AuditCheck.build_failed(DOCUMENTS_CHECK, *errors)


def _find_outcome_difference(name: str, content: bytes, results: Results, inputs: ReportInputs) -> str | None:
    text = " ".join(extract_lines(name, content))
    causes = _find_missing_digests(text, results)
    has_first_release_outcome = results.release == FIRST_RELEASE and not find_outcome_errors(text, results, inputs.text)
    if not (has_first_release_outcome or describe_outcome(results) in text):
        causes.append(f"it lacks “{describe_outcome(results)}”")
    return causes[0] if causes else None


def _find_missing_digests(text: str, results: Results) -> list[str]:
    digests = {"plan": results.plan_sha256, "data": results.data_sha256}
    return [f"it lacks the SHA-256 of the {role}" for role, digest in digests.items() if digest not in text]


def _describe_contradiction(name: str, cause: str) -> str:
    return f"{name} does not agree with {RESULTS_FILE}: {cause}."


def _iter_caveats(
    differing_names: list[str], missing_names: list[str], other_versions: Mapping[str, str]
) -> Iterator[str]:
    if differing_names:
        yield f"Not verified, because this machine renders other bytes, or none: {_format_names(differing_names)}."
        yield "No difference was found in their text. Drawings and styles were not compared."
    if missing_names:
        yield f"Missing, although the results render to them: {_format_names(missing_names)}."
    if other_versions:
        software = ", ".join(f"{name} {version}" for name, version in other_versions.items())
        yield f"{RENDERED_WITH} names other software, which cannot be confirmed: {software}."


def _format_names(names: list[str]) -> str:
    if len(names) <= _MAX_LISTED_NAMES:
        return format_list(names)
    return format_list([*names[:_MAX_LISTED_NAMES], f"{len(names) - _MAX_LISTED_NAMES} more"])


def _sort_documents(names: Iterable[str]) -> list[str]:
    """Return the rendered documents among `names`, with the reports first."""
    return sorted(filter(is_rendered_document, names), key=lambda name: (name != PDF_FILE, name != HTML_FILE, name))


def read_rendering_versions(output_directory: Path) -> dict[str, str]:
    """Return the software versions that the directory claims, or nothing if their file is missing or damaged."""
    try:
        return dict(json.loads((output_directory / RENDERED_WITH).read_bytes()))
    except OSError, ValueError, TypeError:
        return {}
