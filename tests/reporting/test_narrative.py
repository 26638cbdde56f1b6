import pytest
from fontTools.ttLib import TTFont
from hypothesis import given
from hypothesis import strategies as st

from planlock.document import formats
from planlock.document.assets import SANS_BOLD
from planlock.document.blocks import Ref
from planlock.document.figures.style import FONT_SIZE, measure_text_width, wrap_text
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.terms import parse_noun


@pytest.mark.parametrize(
    ("name", "plural"),
    [
        ("eye", "eyes"),
        ("biopsy", "biopsies"),
        ("X-ray", "X-rays"),
        ("patch", "patches"),
        ("pregnant woman", "pregnant women"),
        ("vertebra/vertebrae", "vertebrae"),
    ],
)
def test_plurals(name, plural):
    assert parse_noun(name).format_count(1200) == f"1,200 {plural}"


@given(st.text(st.characters(exclude_characters=" \n"), min_size=1).filter(lambda text: text == text.strip()))
def test_a_users_text_never_becomes_a_span(text):
    spans = ProseTemplate("appendices").render_spans("card_limitations", topics=[text])
    assert spans == ["See ", Ref("limitations"), f": {text}."]


def test_text_width_is_the_advance_in_the_font_file():
    with TTFont(SANS_BOLD.path) as font:
        advance = font["hmtx"]["m"][0] / font["head"].unitsPerEm * FONT_SIZE / 72
    assert measure_text_width("m" * 21) - measure_text_width("m") == pytest.approx(20 * advance, rel=0.01)


@given(st.text("iW Ω漢", max_size=80), st.floats(0.5, 3))
def test_wrapped_lines_fit_and_keep_every_character(text, max_width):
    lines = wrap_text(text, max_width).splitlines()
    assert all(measure_text_width(line) <= max_width for line in lines)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")


@given(st.floats(1e-5, 0.99), st.floats(1e-6, 0.01))
def test_the_limits_of_an_interval_are_printed_apart(lower, width):
    notation = formats.Notation(formats.choose_interval_decimals(lower + width / 2, lower, lower + width))
    assert notation(lower) != notation(lower + width)
