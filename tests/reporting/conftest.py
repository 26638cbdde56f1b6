from functools import partial
from unittest import mock

import pytest

import planlock
from planlock.document import pdf
from tests.reporting import sample_studies
from tests.studies import Study

AUTHOR_TEXT = (
    f"funding: |\n  {sample_studies.MARKUP}\n\n  A second paragraph.\nethics: Approved by a board.\nabstract:\n"
)


@pytest.fixture(scope="session")
def special_character_study(tmp_path_factory):
    """The special-character study, rendered once on A4, with its results and without its data."""
    study = Study(tmp_path_factory.mktemp("special_character_study")).write_files(
        **sample_studies.build_special_character_study()
    )
    study.results = study.lock_and_run()
    study.cells = study.data.read_text(encoding="utf-8")
    study.data.unlink()
    (study.output_directory / "author-text.yaml").write_text(AUTHOR_TEXT, encoding="utf-8")
    # The tests read the layout, so it is computed in this process.
    with (
        mock.patch("planlock.document.pdf_process._submit_markup", lambda _, *source: partial(pdf.to_pdf, *source)),
        mock.patch.object(pdf, "_finish_whole_fonts", wraps=pdf._finish_whole_fonts) as finisher,
    ):
        planlock.report(study.output_directory, paper="a4")
    study.layout = finisher.call_args.args[0]
    return study
