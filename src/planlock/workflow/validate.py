"""`planlock validate`."""

import contextlib
import json
import logging
import platform
import shutil
from collections.abc import Iterator
from importlib import metadata, resources
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from packaging.requirements import Requirement

from planlock.document.model import Paper
from planlock.document.pdf import PangoMissingError
from planlock.document.render import Renderer
from planlock.errors import UsageError
from planlock.files import StrPath, compute_file_sha256, compute_sha256, list_files, write_file_atomically
from planlock.locking.log import get_current_time
from planlock.progress import track_progress
from planlock.provenance.fingerprints import isolate_state_directory
from planlock.provenance.manifest import serialize_manifest
from planlock.reporting.validation import build_validation_report
from planlock.results.results import RESULTS_FILE
from planlock.results.validation import CaseResult, ReferenceCase, ReferenceSuite, ReferenceValue, Validation
from planlock.workflow.lock import lock_plan
from planlock.workflow.plan import plan
from planlock.workflow.run import run_plan

REFERENCE_DIRECTORY = Path(str(resources.files("planlock"))) / "references"
CASES_FILE, VALIDATION_JSON, VALIDATION_PDF = "cases.json", "validation.json", "validation.pdf"

logger = logging.getLogger("planlock")


def validate_installation(out: StrPath | None = None, *, paper: Paper = "letter") -> Validation:
    """Lock and run the reference studies on this installation, and compare their numbers with the expected values.

    If `out` is given, write the validation record into that directory.
    """
    if out is not None:
        if any((Path(out) / name).exists() for name in (VALIDATION_JSON, VALIDATION_PDF)):
            raise UsageError(f"{out} holds an earlier validation, and planlock replaces nothing. Name a new directory.")
        Path(out).mkdir(parents=True, exist_ok=True)
    references = load_references()
    studies = dict.fromkeys((case.study, case.command) for case in references.cases)
    outputs, errors = {}, {}
    with _suppress_warnings(), isolate_state_directory(), track_progress("Reference studies", len(studies)) as advance:
        for study, command in studies:
            try:
                outputs[study, command] = _run_study(REFERENCE_DIRECTORY / f"{study}.yaml", command)
            except Exception as error:  # On a broken installation, any error is a finding.
                errors[study] = f"{type(error).__name__}: {error}"
            advance(1)
    checks = tuple(_evaluate_case(case, outputs.get((case.study, case.command))) for case in references.cases)
    digests = {name: compute_file_sha256(REFERENCE_DIRECTORY / name) for name in list_files(REFERENCE_DIRECTORY)}
    validation = Validation(
        passed=not any(check.differing_keys for check in checks),
        run_at=get_current_time(),
        system=platform.platform(),
        versions=dict(_iter_versions()),
        references_sha256=compute_sha256(serialize_manifest(digests)),
        r=references.r,
        errors=errors,
        checks=checks,
    )
    if out is not None:
        _write_record(validation, Path(out), paper)
    return validation


def load_references() -> ReferenceSuite:
    """Return the cases of every suite, which is a subdirectory with a cases.json. `study` becomes `SUITE/STEM`."""
    cases: list[ReferenceCase] = []
    r_versions = set()
    for path in sorted(REFERENCE_DIRECTORY.glob(f"*/{CASES_FILE}")):
        suite = ReferenceSuite.model_validate_json(path.read_bytes())
        cases += [case.model_copy(update={"study": f"{path.parent.name}/{case.study}"}) for case in suite.cases]
        r_versions.add(suite.r)
    if not cases:
        raise UsageError(f"{REFERENCE_DIRECTORY} holds no reference cases. Install planlock again.")
    return ReferenceSuite(r=" and ".join(sorted(r_versions)), cases=tuple(cases))


@contextlib.contextmanager
def _suppress_warnings() -> Iterator[None]:
    """Warnings about the reference studies do not concern the user."""
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)


def _run_study(protocol: Path, command: str) -> Any:
    """Return the JSON output of `command` for `protocol`."""
    if command == "plan":
        return plan(protocol).model_dump(mode="json")
    # Studies share their tables, and one that ran beside another's lock would count as made on data already seen.
    with TemporaryDirectory() as temporary_directory:
        for name in list_files(protocol.parent):
            destination = Path(temporary_directory, name)
            destination.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(protocol.parent / name, destination)
        protocol_copy, output_directory = Path(temporary_directory, protocol.name), Path(temporary_directory, "out")
        lock_plan(protocol_copy)
        run_plan(protocol_copy, output_directory, report=False)
        return json.loads((output_directory / RESULTS_FILE).read_bytes())


def _evaluate_case(case: ReferenceCase, output: Any) -> CaseResult:
    return CaseResult(**dict(case), obtained={key: _get_nested_value(output, (*case.at, key)) for key in case.expected})


def _get_nested_value(output: Any, keys: tuple[str | int, ...]) -> ReferenceValue | None:
    try:
        for key in keys:
            output = output[key]
    except LookupError, TypeError:
        return None
    return output if isinstance(output, int | float | str) else None


def _iter_versions() -> Iterator[tuple[str, str]]:
    """Yield the versions of Python, planlock and each installed library that planlock requires directly."""
    yield "Python", platform.python_version()
    requirements = [line for line in metadata.requires("planlock") or () if not line.endswith("extra == 'dev'")]
    for name in ("planlock", *sorted(Requirement(line).name for line in requirements)):
        with contextlib.suppress(metadata.PackageNotFoundError):
            yield name, metadata.version(name)


def _write_record(validation: Validation, output_directory: Path, paper: Paper) -> None:
    content = validation.to_bytes()
    write_file_atomically(output_directory / VALIDATION_JSON, content)
    try:
        write_file_atomically(
            output_directory / VALIDATION_PDF,
            Renderer(build_validation_report(validation, compute_sha256(content)), paper).render_pdf(),
        )
    except PangoMissingError as error:
        logger.warning(
            "%s Then validate again, into a new directory. Only %s has been written.", error, VALIDATION_JSON
        )
