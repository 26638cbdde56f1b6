"""Documents that were edited together with their lines in the manifest."""

import io
import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from pypdf import PdfWriter

import planlock
from planlock.document.pdf import to_pdf
from planlock.document.render import Renderer
from planlock.files import compute_sha256, list_files
from planlock.provenance.manifest import MANIFEST, RENDERED_WITH, serialize_manifest
from planlock.reporting.audit_page import format_audit_headline
from planlock.reporting.study_report import build_study_report
from planlock.results.results import read_results
from tests.studies import Study


@dataclass
class TamperedOutput:
    output_directory: Path
    data: Path

    def claim_versions(self, **versions):
        (self.output_directory / RENDERED_WITH).write_text(json.dumps(versions))

    def rehash_and_audit(self):
        names = list_files(self.output_directory) - {MANIFEST, "author-text.yaml"}
        digests = {name: compute_sha256((self.output_directory / name).read_bytes()) for name in names}
        (self.output_directory / MANIFEST).write_bytes(serialize_manifest(digests))
        return planlock.audit(self.output_directory, data=self.data)

    def create_renderer(self, paper):
        return Renderer(build_study_report(read_results(self.output_directory)[0], {}), paper)


@pytest.fixture(scope="module")
def valid_study(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("study")).write_files()
    study.lock_and_run()
    return study, planlock.report(study.output_directory, paper="a4")


@pytest.fixture
def tampered_output(valid_study, tmp_path, monkeypatch):
    study, paths = valid_study
    # Rendering is slow, and the first test shows that it gives these bytes.
    documents = [(path.relative_to(study.output_directory).as_posix(), path.read_bytes()) for path in paths]
    monkeypatch.setattr("planlock.provenance.audit.documents.render_report", lambda *_: documents)
    return TamperedOutput(shutil.copytree(study.output_directory, tmp_path / "out"), study.data)


def assert_not_verified(audit, expected_message):
    assert audit.differences == []
    assert not audit.documents_verified
    assert expected_message in audit.checks[-1].details[0]
    assert format_audit_headline(audit) == "The results are reproduced, but the documents are not verified."


def test_documents_with_the_bytes_of_a_fresh_rendering_are_verified(valid_study):
    study, _ = valid_study
    audit = planlock.audit(study.output_directory, data=study.data)
    assert audit.documents_verified
    assert format_audit_headline(audit).startswith("The audit passed")


def test_a_directory_without_documents_verifies_none(study):
    study.lock_and_run()
    assert_not_verified(planlock.audit(study.output_directory, data=study.data), "no report")


def test_a_pdf_with_other_line_and_page_breaks_does_not_fail(tampered_output):
    # A fallback font has this effect, with the same library versions.
    pdf = tampered_output.create_renderer("letter").render_pdf()
    (tampered_output.output_directory / "report.pdf").write_bytes(pdf)
    assert_not_verified(tampered_output.rehash_and_audit(), "report.pdf")


def test_a_pdf_with_the_opposite_outcome_fails_whatever_software_is_claimed(tampered_output):
    markup, assets = tampered_output.create_renderer("a4").render_print_html()
    assert " met its" in markup
    pdf = to_pdf(markup.replace(" met its", " did not meet its"), assets)
    (tampered_output.output_directory / "report.pdf").write_bytes(pdf)
    for versions in [{"planlock": "0.1.0"}, {"pango": "none"}]:
        tampered_output.claim_versions(**versions)
        assert tampered_output.rehash_and_audit().differences[0].startswith("report.pdf does not agree")


def test_a_pdf_without_its_first_page_fails(tampered_output):
    writer = PdfWriter(tampered_output.output_directory / "report.pdf")
    writer.remove_page(0)
    buffer = io.BytesIO()
    writer.write(buffer)
    (tampered_output.output_directory / "report.pdf").write_bytes(buffer.getvalue())
    tampered_output.claim_versions(weasyprint="99")
    assert "it lacks" in tampered_output.rehash_and_audit().differences[0]


def test_a_document_deleted_with_its_line_is_reported(tampered_output):
    (tampered_output.output_directory / "report.pdf").unlink()
    assert tampered_output.rehash_and_audit().differences == [
        "report.pdf is missing, along with its line in SHA256SUMS."
    ]
    tampered_output.claim_versions(weasyprint="99")
    assert_not_verified(tampered_output.rehash_and_audit(), "report.pdf")


@pytest.mark.parametrize("versions", [{"jinja2": "99"}, {"planlock": "0.1.0"}, {"planlock": "99"}])
@pytest.mark.parametrize(
    ("pattern", "old", "new"),
    [
        ("report.html", b"86.3%", b"89.1%"),
        ("report.html", b"44/51", b"45/51"),
        ("report.html", b" met its", b" missed its"),
        ("tables/*-summary.csv", b"Met", b"Not met"),
    ],
)
def test_edited_text_fails_whatever_software_is_claimed(tampered_output, versions, pattern, old, new):
    path = next(tampered_output.output_directory.glob(pattern))
    path.write_bytes(path.read_bytes().replace(old, new))
    tampered_output.claim_versions(**versions)
    assert f"{path.name} does not agree" in tampered_output.rehash_and_audit().differences[0]
