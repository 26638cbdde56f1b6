"""`planlock report`."""

import logging
from pathlib import Path
from typing import get_args

from planlock.document.model import Paper
from planlock.errors import UsageError
from planlock.files import StrPath
from planlock.provenance.manifest import REPORT_INPUTS
from planlock.provenance.saved_report import ReportInputs, read_report_inputs, render_report
from planlock.reporting.author_text import AUTHOR_TEXT_FILE, EMPTY_AUTHOR_TEXT, get_author_text_path, read_author_text
from planlock.workflow.documents import read_verified_results, write_documents
lazy from planlock.document.export import PDF_FILE
lazy from planlock.document.fonts import FontMissingError
lazy from planlock.document.pdf import PangoMissingError

logger = logging.getLogger("planlock")


def build_report_input_files(protocol: Path, paper: Paper = "letter") -> dict[str, bytes]:
    """Return the files that a new output directory needs for its report, by name. Call it before opening the data."""
    author_text_path = get_author_text_path(protocol)
    return {
        REPORT_INPUTS: _build_report_inputs(paper, author_text_path).to_bytes(),
        AUTHOR_TEXT_FILE: author_text_path.read_bytes() if author_text_path.exists() else EMPTY_AUTHOR_TEXT,
    }


def write_report(folder: StrPath, *, paper: Paper | None = None) -> list[Path]:
    """Render the documents from the results and the author's text in the output directory `folder`.

    `paper` defaults to the size last used. Returns the paths of the documents.
    """
    output_directory = Path(folder)
    results = read_verified_results(output_directory)
    paper = paper or read_report_inputs(output_directory).paper
    inputs = _build_report_inputs(paper, output_directory / AUTHOR_TEXT_FILE)
    documents: dict[str, bytes] = {}
    try:
        documents.update(render_report(results, inputs))
    except (PangoMissingError, FontMissingError) as error:
        # An earlier PDF would be left with outdated text.
        if isinstance(error, FontMissingError) and (output_directory / PDF_FILE).exists():
            raise
        logger.warning("%s Then run `planlock report %s`, which writes the PDF.", error, output_directory)
    return write_documents(output_directory, documents, inputs, keep_others=PDF_FILE not in documents)


def _build_report_inputs(paper: Paper, author_text_path: Path) -> ReportInputs:
    if paper not in get_args(Paper):
        raise UsageError(f"There is no paper size `{paper}`. Choose from: {', '.join(get_args(Paper))}.")
    return ReportInputs(paper=paper, text=dict(read_author_text(author_text_path)))
