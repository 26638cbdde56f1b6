"""Render the documents of an output directory. `report` and `audit` both do so, and must get the same bytes."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from planlock.analysis.disclosure import redact_results
from planlock.document.export import render_files
from planlock.document.model import Paper
from planlock.errors import UsageError
from planlock.provenance.manifest import REPORT_INPUTS
from planlock.results.record import Record
from planlock.results.results import Results
lazy from planlock.reporting.study_report import build_study_report


class ReportInputs(Record):
    """Everything besides the results that the documents depend on, as of their last rendering."""

    paper: Paper = "letter"
    text: dict[str, str] = {}


def read_report_inputs(output_directory: Path) -> ReportInputs:
    """Return the saved inputs, or the defaults if `output_directory` has none."""
    path = output_directory / REPORT_INPUTS
    if not path.exists():
        return ReportInputs()
    try:
        return ReportInputs.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise UsageError(f"{path} is damaged. Delete it, and run `planlock report {output_directory}`.") from error


def render_report(results: Results, inputs: ReportInputs) -> Iterator[tuple[str, bytes]]:
    """Yield the relative path and the content of each document. The PDF comes last."""
    return render_files(build_study_report(redact_results(results), inputs.text), inputs.paper)
