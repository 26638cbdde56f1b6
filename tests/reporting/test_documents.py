import builtins
import csv
import re
import unicodedata
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import docx
import pytest
from pypdf import PdfReader

import planlock
from planlock.document.assets import FONT_FACES
from planlock.document.blocks import Paragraph, Section
from planlock.document.export import render_files
from planlock.document.model import Document
from planlock.document.pdf import RenderingError, to_pdf
from planlock.document.pdf_process import start_pdf_process
from planlock.document.render import Renderer
from planlock.reporting.author_text import read_author_text
from planlock.reporting.study_report import build_study_report
from tests.reporting import sample_studies


def normalize_text(text):
    # A font may share one glyph between two characters, such as mu and micro.
    return "".join(unicodedata.normalize("NFKC", text).split())


@pytest.fixture(scope="module")
def pdf(special_character_study):
    return PdfReader(special_character_study.output_directory / "report.pdf")


@pytest.fixture(scope="module")
def pages(special_character_study):
    """The text as laid out, which is far quicker to get than by parsing whole fonts for each page."""
    return [
        " ".join(getattr(box, "text", "") for box in page._page_box.descendants())
        for page in special_character_study.layout.pages
    ]


def test_the_text_can_be_searched(pdf):
    text = normalize_text(pdf.pages[0].extract_text() + pdf.pages[1].extract_text())
    assert normalize_text(sample_studies.GREEK) in text
    assert sample_studies.UNBROKEN in text


def test_the_first_page_gives_every_verdict(pages):
    for expected_text in (
        "did not meet its primary objective",
        "Nominally significant supports no claim",
        "Not met",
        "Not tested",
    ):
        assert normalize_text(expected_text) in normalize_text(pages[0])


def test_every_page_has_the_digest_and_its_number(special_character_study, pages):
    for number, text in enumerate(pages, start=1):
        assert special_character_study.results.plan_sha256 in text
        assert f"Page{number}of{len(pages)}" in normalize_text(text)


def test_the_pdf_is_pdf_a_with_whole_fonts_and_bookmarks(pdf):
    metadata = pdf.root_object["/Metadata"].get_data().decode()
    assert re.findall(r"pdfaid:(?:part|conformance)\W+(\w)", metadata)[:2] == ["2", "B"]
    assert [round(side) for side in pdf.pages[0].mediabox[2:]] == [595, 842]
    assert {"Statistical methods", "Conclusions"} <= {
        bookmark.title.split(" ", 1)[-1] for bookmark in pdf.outline if hasattr(bookmark, "title")
    }
    fonts = [font.get_object()["/DescendantFonts"][0] for font in pdf.pages[0]["/Resources"]["/Font"].values()]
    embedded = {len(font["/FontDescriptor"]["/FontFile2"].get_data()) for font in fonts}
    assert embedded == {face.path.stat().st_size for face in FONT_FACES}
    assert not any("+" in font["/BaseFont"] for font in fonts)


def test_special_characters_are_printed_unabridged_and_as_text(special_character_study, pages):
    plots = [ElementTree.parse(path) for path in special_character_study.output_directory.glob("figures/*forest*")]
    text = normalize_text("".join(pages))
    for expected_text in (sample_studies.MARKUP, sample_studies.TEMPLATE, sample_studies.GREEK, "A second paragraph."):
        assert normalize_text(expected_text) in text
    for site in sample_studies.SITES:
        assert text.count(normalize_text(site)) >= 2
        assert normalize_text(site) in normalize_text(
            "".join(label for plot in plots for label in plot.getroot().itertext())
        )
    assert all(f"Reason{number}" in text or f"{number}forthisgoal" in text for number in range(75))


def test_nothing_crosses_the_margin(special_character_study):
    for page in special_character_study.layout.pages:
        body = page._page_box.children[0]
        for box in body.descendants():
            if hasattr(box, "text") or box.element_tag in ("table", "img"):
                assert box.position_x + box.width <= page.width - 96 + 1
                assert box.position_y + box.height <= page.height - 80


def test_checklist_pointers_name_the_right_pages(pages):
    pointers = set(re.findall(r"((?:Table|Figure) \d+)\s*,\s+p\.\s+(\d+)", " ".join(pages)))
    assert len(pointers) >= 5
    for label, number in pointers:
        assert f"{normalize_text(label)}." in normalize_text(pages[int(number) - 1])
    statements = next(number for number, text in enumerate(pages, start=1) if "Approved by a board" in text)
    assert re.search(rf"EthicsapprovalSection\d+\.\d+,p\.{statements}", normalize_text("".join(pages)))


def test_the_model_card_is_one_page(pages):
    (page,) = (normalize_text(text) for text in pages if "AppendixAModelcard" in normalize_text(text))
    assert "Performance" in page
    assert page.index("Countsareofsubjects") > page.index("Limitations")


def test_word_and_csv_hold_the_same_tables(special_character_study):
    files = sorted((special_character_study.output_directory / "tables").glob("*.csv"))
    word = docx.Document(special_character_study.output_directory / "tables" / "tables.docx")
    assert len(word.tables) == len(files)
    for table, path in zip(word.tables, files, strict=True):
        records = list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))
        assert not any(field.startswith(("=", "+", "@")) for record in records for field in record)
        assert sum(len(row._tr.tc_lst) > 1 for row in table.rows) == len(records)
    assert sample_studies.FORMULA in [row.cells[0].text for table in word.tables for row in table.rows]
    assert b"subject-0" not in zipfile.ZipFile(
        special_character_study.output_directory / "tables" / "tables.docx"
    ).read("word/document.xml")


def test_the_word_report_has_every_heading_caption_and_figure(special_character_study):
    text = read_author_text(special_character_study.output_directory / "author-text.yaml")
    document = build_study_report(special_character_study.results, text)
    word = docx.Document(special_character_study.output_directory / "report.docx")
    headings = [paragraph.text for paragraph in word.paragraphs if paragraph._p.style == "Heading1"]
    assert all(any(heading.endswith(section.title) for heading in headings) for section in document.sections)
    instructions = [element.text.split()[:2] for element in word.element.xpath("//w:instrText")]
    assert instructions.count(["SEQ", "Table"]) == len(document.tables)
    assert instructions.count(["SEQ", "Figure"]) == len(word.inline_shapes) == len(document.figures)
    assert set(word.element.xpath("//w:hyperlink/@w:anchor")) <= set(word.element.xpath("//w:bookmarkStart/@w:name"))
    assert f"Funding. {sample_studies.MARKUP}" in [paragraph.text for paragraph in word.paragraphs]


def test_figures_are_grey_vectors_within_their_folder(special_character_study):
    assert {path.parent.name for path in special_character_study.output_directory.rglob("*.svg")} == {"figures"}
    for path in special_character_study.output_directory.glob("figures/*"):
        assert not {element.tag.split("}")[1] for element in ElementTree.parse(path).iter()} & {"image", "script"}
        colours = re.findall(r"(?:fill|stroke): #(\w\w)(\w\w)(\w\w)", path.read_text(encoding="utf-8"))
        assert colours
        assert all(red == green == blue for red, green, blue in colours)


def test_another_process_renders_the_same_bytes(study):
    study.write_files(
        **sample_studies.build_numeric_study(), study={"id": "a", "title": "A synthetic study", "guidelines": []}
    )
    document = build_study_report(study.lock_and_run(), {})
    assert study.run_command("report", "out").returncode == 0
    for name, content in render_files(document, "letter"):
        assert (study.output_directory / name).read_bytes() == content, name
    assert PdfReader(study.output_directory / "report.pdf").pages[0].mediabox[2:] == [612, 792]


def test_a_banner_is_on_every_page_and_in_every_file(study):
    document = replace(build_study_report(study.lock_and_run(), {}), banner="Rehearsal")
    document = replace(document, sections=[Section("provenance", "Later", [Paragraph("Text")], new_page=True)])
    files = dict(render_files(document, "letter"))
    files.pop("tables/tables.docx")
    for name in ("report.pdf", "report.docx"):
        (study.directory / name[-4:]).write_bytes(files.pop(name))
    assert ["Rehearsal" in page.extract_text() for page in PdfReader(study.directory / ".pdf").pages] == [True, True]
    assert "Rehearsal" in docx.Document(study.directory / "docx").sections[0].header.paragraphs[0].text
    assert all(b"Rehearsal" in content for content in files.values())


def test_the_renderer_fetches_nothing_and_drops_nothing(tmp_path):
    (picture := tmp_path / "a.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    with pytest.raises(RenderingError):
        to_pdf(f'<img src="{picture.as_uri()}">', {})
    with pytest.raises(RenderingError):
        to_pdf('<img src="asset:a.svg">', {"asset:a.svg": b"<svg"})


def test_the_pdf_process_gives_the_same_bytes_and_errors_as_this_one(monkeypatch):
    with pytest.raises(RenderingError), start_pdf_process() as submit_pdf:
        submit_pdf('<img src="asset:a.svg">', {"asset:a.svg": b"<svg"})()
    markup, assets = Renderer(Document(kind="Report", subject="a", title="Title", footer="Footer")).render_print_html()
    expected = to_pdf(markup, assets)
    monkeypatch.delattr("planlock.document.pdf_process.to_pdf")
    with start_pdf_process() as submit_pdf:
        assert submit_pdf(markup, assets)() == expected


def test_without_pango_the_rest_is_written(study, monkeypatch, caplog):
    real_import = builtins.__import__

    def import_without_pango(name, *args, **keywords):
        if name.startswith("weasyprint"):
            raise OSError("cannot load library 'libpango-1.0-0'")
        return real_import(name, *args, **keywords)

    monkeypatch.setattr(builtins, "__import__", import_without_pango)
    study.lock_and_run(report=True)
    assert (study.output_directory / "report.html").exists()
    assert not (study.output_directory / "report.pdf").exists()
    assert "Install it with: " in caplog.text


def test_an_unknown_paper_is_refused(special_character_study):
    with pytest.raises(planlock.UsageError, match="letter, a4"):
        planlock.report(special_character_study.output_directory, paper="a5")
