"""`planlock package`."""

import json
import logging
import os
import shlex
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

import yaml
from jinja2 import StrictUndefined, Template

from planlock.cohort.files import open_test_set
from planlock.document.assets import TEMPLATE_DIRECTORY
from planlock.document.model import Paper
from planlock.document.render import Renderer
from planlock.errors import LockError, UsageError
from planlock.files import StrPath, list_files
from planlock.locking.store import get_as_written_file_name, get_plan_file_name
from planlock.locking.verified import VerifiedLock
from planlock.planning.sizes import StudySizer
from planlock.provenance.archive import write_archive
from planlock.provenance.audit.documents import read_rendering_versions
from planlock.provenance.manifest import LOCK_COPY, MANIFEST, is_rendered_document, read_manifest
from planlock.provenance.requirements import compute_source_sha256, find_git_revision, serialize_requirements
from planlock.provenance.saved_report import read_report_inputs
from planlock.provenance.verification_script import build_verification_files
from planlock.reporting.analysis_plan import build_analysis_plan
from planlock.reporting.author_text import AUTHOR_TEXT_FILE
from planlock.results.evidence import PlanVersion
from planlock.results.releases import FIRST_RELEASE
from planlock.results.results import Results, read_results
from planlock.tables.source import DataFiles
from planlock.workflow.audit import audit_study

# README.txt describes each top-level entry of the archive.
_DESCRIPTIONS = {
    "output/": "The results, any rendered reports, and the lock with its log",
    "plan.pdf": "The statistical analysis plan that was run",
    "original-plan.pdf": "The plan as it was before the post hoc amendment",
    "protocol.yaml": "The protocol's values as they were locked, without its comments",
    "requirements.txt": "The versions of the libraries",
    "verify.R": "Recomputes the endpoints from the line listing, without planlock",
    "verify.json": "The definitions of the endpoints, which verify.R reads",
    "data/": "The test set",
}

logger = logging.getLogger("planlock")


def write_package(folder: StrPath, out: StrPath, *, data: StrPath | None = None, labels: StrPath | None = None) -> Path:
    """Write the zip archive `out` for a reviewer, from the output directory `folder`, and return its path.

    The archive holds the test set only if `data` is given. A directory that fails its audit is refused.
    """
    output_directory, archive_path = Path(folder), Path(out)
    if not output_directory.is_dir():
        raise UsageError(f"{output_directory} is not a directory. Name the directory that `run` wrote.")
    if archive_path.exists() or archive_path.resolve().is_relative_to(output_directory.resolve()):
        raise UsageError(f"{archive_path} exists, or is inside {output_directory}. Give `--out` a new file outside it.")
    if differences := audit_study(output_directory, data=data, labels=labels).differences:
        raise LockError("\n".join([f"{output_directory} fails its audit, so it was not packaged:", *differences]))
    results, _ = read_results(output_directory)
    lock = VerifiedLock(output_directory / LOCK_COPY)
    # Only listed files, so that a table which a user saved beside them never leaves the machine.
    names = {*read_manifest(output_directory), MANIFEST, AUTHOR_TEXT_FILE} & list_files(output_directory)
    files: dict[str, bytes | Path] = {f"output/{name}": output_directory / name for name in names}
    files |= _build_plan_files(lock, results, read_report_inputs(output_directory).paper)
    files |= build_verification_files(lock.plan)
    recorded_versions = read_rendering_versions(output_directory) | results.provenance.versions
    files["requirements.txt"] = serialize_requirements(recorded_versions)
    data_options = ""
    if data:
        data_members, data_options = _locate_data(open_test_set(lock, Path(data), Path(labels) if labels else None))
        files |= data_members
    files["README.txt"] = _render_readme(results, lock, files, data_options)
    write_archive(archive_path, files, results.provenance.run_at)
    if not any(map(is_rendered_document, names)):
        logger.warning("The archive holds no report. For one, run `planlock report %s` first.", output_directory)
    if results.release == FIRST_RELEASE:
        logger.warning(
            "planlock %s stored curves and small subgroups in results.json that can reveal one subject's values. "
            "Treat this archive as patient data.",
            FIRST_RELEASE,
        )
    return archive_path


def _build_plan_files(lock: VerifiedLock, results: Results, paper: Paper) -> dict[str, bytes]:
    versions = results.evidence.versions if results.evidence else ()
    written_values = json.loads(lock.files[get_as_written_file_name(lock.version)])
    files = {
        "protocol.yaml": yaml.safe_dump(written_values, allow_unicode=True, sort_keys=False).encode(),
        "plan.pdf": _render_plan(lock, versions[-1], paper),
    }
    if results.post_hoc and results.post_hoc.amended and results.post_hoc.original.version:
        files["original-plan.pdf"] = _render_plan(lock, versions[results.post_hoc.original.version - 1], paper)
    return files


def _render_plan(lock: VerifiedLock, version: PlanVersion, paper: Paper) -> bytes:
    plan = lock.load_plan(version.number)
    sizing = StudySizer(plan).build_sizing(curves=True).model_copy(update={"plan_sha256": version.sha256})
    timing = "after" if version.after_opening else "before"
    lock_status = (
        f"Locked as version {version.number} on {version.locked_at:%Y-%m-%d}, {timing} the test set was opened. "
        "This copy was printed from the lock after the analysis."
    )
    return Renderer(build_analysis_plan(sizing, lock_status), paper).render_pdf()


def _locate_data(files: DataFiles) -> tuple[dict[str, Path], str]:
    """Return the tables and masks by member path, in their relative layout, and the audit's options for them."""
    table_paths = {role: Path(os.path.normpath(table.path.absolute())) for role, table in files.tables.items()}
    mask_paths = [Path(os.path.normpath(table_paths["data"].parent / name)) for name in files.masks]
    paths = [*table_paths.values(), *mask_paths]
    common_directory = os.path.commonpath([path.parent for path in paths])

    def get_member_path(path: Path) -> str:
        return f"data/{path.relative_to(common_directory).as_posix()}"

    # A Parquet table may be a directory.
    file_paths = [path for path in paths if path.is_file()]
    file_paths += [path / name for path in paths if path.is_dir() for name in list_files(path)]
    options = [f"--{role} {shlex.quote(get_member_path(table_paths[role]))}" for role in files.row_tables]
    return {get_member_path(path): path for path in file_paths}, " ".join(options)


def _render_readme(results: Results, lock: VerifiedLock, files: Mapping[str, object], data_options: str) -> bytes:
    source = (TEMPLATE_DIRECTORY / "package" / "README.txt.jinja").read_text("utf-8")
    template = Template(source, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    contents = {entry: text for entry, text in _DESCRIPTIONS.items() if any(name.startswith(entry) for name in files)}
    text: str = template.render(
        results=results,
        contents=contents,
        data_options=data_options,
        plan_file=get_plan_file_name(lock.version),
        version=metadata.version("planlock"),
        revision=find_git_revision(),
        source_sha256=compute_source_sha256(),
    )
    return text.encode()
