"""Move the labels that need text shaping from an SVG figure into HTML.

WeasyPrint draws SVG text one character at a time from left to right, which reverses Arabic and Hebrew, and detaches
combining marks. It shapes HTML text correctly, so these labels are positioned over the image.
"""

import html
import re
import unicodedata
from typing import NamedTuple

from planlock.document.fonts import find_fallback_characters

_TEXT_ELEMENT = re.compile(
    r'<text style="(?P<style>[^"]*)"[^>]*transform="(?P<transform>[^"]*)">(?P<text>[^<]*)</text>'
)
_ANCHOR_OFFSETS = frozendict(start=0, middle=-50, end=-100)


class Label(NamedTuple):
    text: str
    style: str
    """CSS declarations that position the label relative to the image."""


def extract_shaped_labels(svg: str) -> tuple[str, list[Label]]:
    """Return matplotlib's `svg` without the labels that need shaping or a system font, and those labels."""
    view_box = re.search(r'viewBox="0 0 ([\d.]+) ([\d.]+)"', svg)
    assert view_box
    width, height = map(float, view_box.groups())
    labels = []

    def extract_label(element: re.Match[str]) -> str:
        text = html.unescape(element["text"])
        if not (find_fallback_characters(text) or any(map(unicodedata.combining, text))):
            return element[0]
        labels.append(Label(text, _build_label_style(element["style"], element["transform"], width, height)))
        return ""

    return _TEXT_ELEMENT.sub(extract_label, svg), labels


def _build_label_style(svg_style: str, transform: str, width: float, height: float) -> str:
    """`transform` is either "rotate(angle x y)", or "translate(x y)" with an optional "rotate(angle)"."""
    properties = dict(declaration.split(": ", 1) for declaration in svg_style.split("; "))
    numbers = [float(number) for number in re.findall(r"-?[\d.]+", transform)]
    angle, x, y = numbers if transform.startswith("rotate") else (sum(numbers[2:]), *numbers[:2])
    offset = _ANCHOR_OFFSETS[properties.get("text-anchor", "start")]
    # With a line height of 0, the baseline is 0.31 em below the top of the box.
    return (
        f"left: {x / width:.3%}; top: {y / height:.3%}; transform: rotate({angle:g}deg) translate({offset}%, -0.31em); "
        f"font-weight: {properties.get('font-weight', 400)}; color: {properties.get('fill', '#000')}"
    )
