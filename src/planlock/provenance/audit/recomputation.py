"""Check the results against a recomputation from the locked plan and the data."""

from planlock.analysis.compare import find_differences
from planlock.locking.verified import VerifiedLock
from planlock.provenance.audit.release_changes import describe_reading_changes, describe_refusal
from planlock.provenance.environment import get_analysis_versions
from planlock.provenance.original import compare_with_original, compute_findings_if_readable
from planlock.provenance.preconditions import describe_data_mismatch
from planlock.results.audit import RECOMPUTATION_CHECK, AuditCheck
from planlock.results.evidence import OriginalAnalysis
from planlock.results.findings import Findings
from planlock.results.releases import FIRST_RELEASE
from planlock.results.results import Results
from planlock.tables.source import DataFiles

ORIGINAL_CHECK = "Original analysis"


def check_data(files: DataFiles, results: Results) -> AuditCheck:
    message = describe_data_mismatch(files, {results.data_sha256}, "of this run")
    if not message:
        return AuditCheck.from_errors("Data", [], "Their SHA-256 is the one that the run recorded.")
    matching_roles = [file.role for file in results.data_files if files.digests.get(file.role) == file.sha256]
    message += "".join(f" The file of {role} is the right one." for role in matching_roles)
    if (results.plan.masks or files.masks) and len(matching_roles) == len(results.data_files):
        message += " Masks differ or are missing. They are looked for relative to the table."
    return AuditCheck.build_failed("Data", message)


def check_recomputation(
    lock: VerifiedLock, results: Results, original: OriginalAnalysis, files: DataFiles, dask: str | None
) -> AuditCheck:
    has_run_data = files.sha256 == results.data_sha256
    findings = compute_findings_if_readable(lock.plan, files, dask, results.min_subject_count)
    if findings is None:
        message = describe_refusal(results, files) if has_run_data else "The plan refuses the data given."
        return AuditCheck.build_failed(RECOMPUTATION_CHECK, message)
    errors = _compare_results(lock, results, original, findings)
    if not (errors or results.post_hoc):
        if original.findings and original.findings.min_subject_count != results.min_subject_count:
            # A rerun can withhold values that the first run, under an earlier release, stored.
            findings = compute_findings_if_readable(lock.plan, files, dask, original.findings.min_subject_count)
        errors = _compare_original(original, findings)
    if errors and has_run_data:
        errors = [*describe_reading_changes(results, files), *errors]
    details = ["Every count and verdict is equal, and every other number is within the tolerance."]
    if version := _find_superseded_readable_version(lock, results, original, files):
        if original.release == FIRST_RELEASE:
            details.append(_describe_newly_readable(version))
        else:
            errors.append(f"Version {version} can read these data, so it is the original plan. The record denies it.")
    software = _describe_other_versions(results)
    if errors:
        return AuditCheck.build_failed(RECOMPUTATION_CHECK, *errors, *software)
    return AuditCheck(name=RECOMPUTATION_CHECK, status="passed", details=(*details, *software))


def check_original(lock: VerifiedLock, original: OriginalAnalysis, files: DataFiles | None) -> AuditCheck:
    """`files` are the data of the original analysis, or None if the auditor did not give them."""
    if not original.version:
        reason = "There is none, because the data had been seen before any plan was locked."
        return AuditCheck.build_not_applicable(ORIGINAL_CHECK, reason)
    if files is None:
        reason = "Its result rests on the data before their correction. Give those with --original-data."
        return AuditCheck.build_not_checked(ORIGINAL_CHECK, reason)
    if message := describe_data_mismatch(files, {original.data_sha256}, "of the original analysis"):
        return AuditCheck.build_failed(ORIGINAL_CHECK, message)
    if original.unavailable == "guard":
        reason = f"A guard of version {original.version} refused the data, with files that the directory lacks."
        return AuditCheck.build_not_checked(ORIGINAL_CHECK, reason)
    min_subject_count = original.findings.min_subject_count if original.findings else 1
    findings = compute_findings_if_readable(lock.load_plan(original.version), files, None, min_subject_count)
    if original.release == FIRST_RELEASE and findings and not original.findings:
        return AuditCheck.build_not_checked(ORIGINAL_CHECK, _describe_newly_readable(original.version))
    outcome = "gives the same numbers and verdicts" if original.findings else "cannot read the data, as recorded"
    errors = _compare_original(original, findings)
    return AuditCheck.from_errors(ORIGINAL_CHECK, errors, f"Version {original.version} {outcome}.")


def _compare_results(lock: VerifiedLock, results: Results, original: OriginalAnalysis, findings: Findings) -> list[str]:
    marked_findings, post_hoc = compare_with_original(lock, results.data_sha256, findings, original)
    errors = find_differences(results, marked_findings, release=results.release)
    if results.post_hoc and post_hoc:
        differences = find_differences(results.post_hoc, post_hoc, release=results.release)
        return errors + [f"post_hoc.{difference}" for difference in differences]
    if results.post_hoc or post_hoc:
        return [*errors, f"post_hoc: the log shows that this run is {'post hoc' if post_hoc else 'not post hoc'}."]
    return errors


def _find_superseded_readable_version(
    lock: VerifiedLock, results: Results, original: OriginalAnalysis, files: DataFiles
) -> int | None:
    """An administrative amendment becomes the original plan only if the version before it cannot read the data."""
    versions = results.evidence.versions if results.evidence else ()
    version_at_opening = sum(not version.after_opening for version in versions)
    is_superseded = 0 < version_at_opening < (original.version or 0) <= lock.version
    if not is_superseded or original.data_sha256 != files.sha256:
        return None
    return version_at_opening if compute_findings_if_readable(lock.load_plan(version_at_opening), files) else None


def _describe_newly_readable(version: int) -> str:
    return (
        f"The record says that version {version} of the plan could not read these data. This release reads them, and "
        f"accepts files that planlock {FIRST_RELEASE} refused, so only that release can confirm the refusal."
    )


def _compare_original(original: OriginalAnalysis, recomputed: Findings | None) -> list[str]:
    if original.findings and recomputed:
        differences = find_differences(original.findings, recomputed, release=original.release)
        return [f"original analysis, {difference}" for difference in differences]
    if recomputed:
        return ["The original plan runs on these data, and the record denies it."]
    if original.findings and original.release == FIRST_RELEASE:
        return [f"A data check added since planlock {FIRST_RELEASE} refuses the original data under the original plan."]
    if original.findings:
        return ["The original plan refuses these data, and the record denies it."]
    return []


def _describe_other_versions(results: Results) -> list[str]:
    current_versions = get_analysis_versions()
    differences = [
        f"{name} {version} (here {current_versions[name]})"
        for name, version in results.provenance.versions.items()
        if version != current_versions.get(name, version)
    ]
    return [f"The run used {', '.join(differences)}."] if differences else []
