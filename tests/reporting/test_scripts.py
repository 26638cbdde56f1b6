"""Text that the bundled fonts lack. DejaVu Sans, which CI installs, has Arabic. No font has an unassigned character."""

import io
from functools import partial

import pytest
from pypdf import PdfReader

import planlock
from planlock.document.blocks import Figure
from planlock.document.figures.style import to_png
from planlock.document.fonts import FontMissingError
from planlock.document.model import Document
from planlock.document.render import Renderer
from tests.studies import DEFAULT_SECTIONS

ARABIC = "مستشفى"
UNASSIGNED = "\u0378"


def draw_label(text, canvas):
    canvas.text(0.5, 0.25, text, ha="center")


def build_figure(text):
    return Figure("label", "A label.", partial(draw_label, text))


def test_an_arabic_label_is_positioned_as_html_and_stays_searchable():
    renderer = Renderer(Document("Report", "Title", [build_figure(f"{ARABIC} <b>")]))
    markup, assets = renderer.render_print_html()
    assert ARABIC.encode() not in assets["asset:label.svg"]
    assert "left: 50.000%; top: 75.000%; transform: rotate(-0deg) translate(-50%" in markup
    assert f"{ARABIC} &lt;b&gt;" in markup
    assert set(ARABIC) <= set(PdfReader(io.BytesIO(renderer.render_pdf())).pages[0].extract_text())


def test_a_raster_figure_is_refused_rather_than_drawn_with_boxes():
    assert to_png(build_figure(ARABIC)) != to_png(build_figure(ARABIC[::-1]))
    with pytest.raises(FontMissingError, match=r"U\+0378"):
        to_png(build_figure(UNASSIGNED))


@pytest.mark.parametrize(
    ("character", "expected_font"),
    [("北", "Noto Sans CJK"), ("。", "Noto Sans CJK"), ("क", "Noto Sans Devanagari"), ("😀", "Noto Color Emoji")],
)
def test_the_message_names_the_font_to_install(character, expected_font):
    assert f"Install the font {expected_font} " in str(FontMissingError.from_characters(character))


def test_without_a_font_check_warns_and_no_pdf_is_written(study, caplog):
    study.write_files(study=DEFAULT_SECTIONS["study"] | {"title": f"Title {UNASSIGNED}", "guidelines": []})
    assert any("No installed font has U+0378" in warning for warning in planlock.check(study.protocol).warnings)
    study.lock_and_run(report=True)
    assert "No installed font has U+0378" in caplog.text
    assert (study.output_directory / "report.html").exists()
    assert not (study.output_directory / "report.pdf").exists()
