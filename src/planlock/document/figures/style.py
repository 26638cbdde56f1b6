"""The style of figures, text metrics and conversion to SVG. Lengths are in inches."""

import io
import re
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

lazy from matplotlib import style as matplotlib_style
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure as Canvas
lazy from matplotlib.font_manager import FontEntry, FontProperties, findSystemFonts, fontManager
lazy from matplotlib.ft2font import FT2Font
lazy from matplotlib.text import Text
lazy from matplotlib.textpath import text_to_path
lazy from matplotlib.transforms import Bbox

from planlock.document.assets import SANS, SANS_BOLD
from planlock.document.blocks import Figure
from planlock.document.fonts import FontMissingError, find_fallback_characters
from planlock.document.formats import strip_control_characters

INK, GREY, LIGHT, SHADE = "#000000", "#666666", "#b8b8b8", "#e9e9e9"
FONT_SIZE = 9
LINE_HEIGHT = 0.15
"""The height of a line of text, in inches."""

_POINTS_PER_INCH = 72
_RASTER_DPI = 200
_MISSING_GLYPH_WARNING = "Glyph .* missing"
_DASHES = ("-", (0, (4, 1.6)), (0, (1, 1.3)), (0, (5, 1.4, 1, 1.4)))
_MARKERS = "os^Dv"
_STYLE = {
    "font.size": FONT_SIZE,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "axes.titlesize": FONT_SIZE,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "lines.linewidth": 1.2,
    "lines.markersize": 4.5,
    "lines.solid_capstyle": "butt",
    "patch.linewidth": 0.6,
    "legend.frameon": False,
    "legend.handlelength": 2.2,
    "legend.borderaxespad": 0.2,
    "legend.labelspacing": 0.3,
}


def get_line_style(index: int) -> dict[str, Any]:
    """Return the `plot` keywords that distinguish series `index` without colour."""
    return {"color": (INK, GREY)[index // len(_DASHES) % 2], "linestyle": _DASHES[index % len(_DASHES)]}


def get_marker_style(index: int) -> dict[str, Any]:
    return {"color": INK, "marker": _MARKERS[index % len(_MARKERS)], "markerfacecolor": (INK, "white")[index % 2]}


def draw_reference_line(axes: Axes, x: Any, y: Any, **keywords: Any) -> None:
    """Draw a faint line, such as the diagonal of an ROC plot."""
    axes.plot(x, y, color=LIGHT, linewidth=0.7, zorder=1, **keywords)


@lru_cache(maxsize=4096)
def measure_text_width(text: str) -> float:
    """Return the width of one line of `text` in the bold face, which is the wider of the two."""
    font = FontProperties(fname=SANS_BOLD.path, size=FONT_SIZE)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", _MISSING_GLYPH_WARNING)
        width, _, _ = text_to_path.get_text_width_height_descent(text, font, ismath=False)
    return float(width) / _POINTS_PER_INCH


def wrap_text(text: str, max_width: float) -> str:
    """Return `text` with line breaks such that no line is wider than `max_width`."""
    text = " ".join(strip_control_characters(text).split("\n"))
    text_width = measure_text_width(text)
    if text_width <= max_width:
        return text
    for column_count in range(int(len(text) * max_width / text_width) + 2, 1, -1):
        lines = textwrap.wrap(text, column_count)
        if all(measure_text_width(line) <= max_width for line in lines):
            return "\n".join(lines)
    return "\n".join(text)


def add_axes(canvas: Canvas, left: float = 0.5, bottom: float = 0.45, right: float = 0.1, top: float = 0.08) -> Axes:
    """Add axes with these margins. Fixed margins align figures and need no layout pass."""
    width, height = canvas.get_size_inches()
    return canvas.add_axes((left / width, bottom / height, 1 - (left + right) / width, 1 - (bottom + top) / height))


@cache
def _register_fonts() -> None:
    fontManager.ttflist += [
        FontEntry(fname=str(face.path), name=face.family, weight=face.weight, size="scalable")
        for face in (SANS, SANS_BOLD)
    ]


def to_svg(figure: Figure, banner: str = "") -> str:
    """Render `figure` with its labels as text, so the viewer supplies the glyphs that the bundled font lacks."""
    with _draw_figure(figure, banner) as (canvas, area):
        text = io.StringIO()
        metadata = dict.fromkeys(["Date", "Creator", "Format", "Type"])
        canvas.savefig(text, format="svg", bbox_inches=area, metadata=metadata)
    return _make_portable(text.getvalue())


def to_png(figure: Figure, banner: str = "") -> bytes:
    """Render `figure` at `_RASTER_DPI`. Raises `FontMissingError` if no system font has a character of a label."""
    with _draw_figure(figure, banner) as (canvas, area):
        for label in canvas.findobj(Text):
            if characters := find_fallback_characters(label.get_text()):
                label.set_fontfamily([SANS.family, *_find_fallback_families(frozenset(characters))])
        image = io.BytesIO()
        canvas.savefig(image, format="png", dpi=_RASTER_DPI, bbox_inches=area, metadata={"Software": None})
    return image.getvalue()


def draw_canvas(figure: Figure, banner: str, canvas_type: type[Canvas]) -> Canvas:
    """Return `figure` as a matplotlib figure of `canvas_type`, which the caller may edit and save."""
    with _draw_figure(figure, banner, canvas_type) as (canvas, _):
        return canvas


@contextmanager
def _draw_figure(
    figure: Figure, banner: str, canvas_type: type[Canvas] | None = None
) -> Iterator[tuple[Canvas, Bbox | None]]:
    """Yield the canvas and the area to save, under settings that are independent of the user's."""
    _register_fonts()
    style = _STYLE | {"font.family": SANS.family, "svg.hashsalt": figure.id}
    with matplotlib_style.context(style, after_reset=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", _MISSING_GLYPH_WARNING)
        canvas = (canvas_type or Canvas)(figsize=figure.size)
        figure.draw(canvas)
        width, height = figure.size
        if banner:
            canvas.text(0, 1 + 0.06 / height, strip_control_characters(banner), color=GREY, weight="bold")
        yield canvas, Bbox.from_bounds(0, 0, width, height + 0.2) if banner else None


@cache
def _list_system_fonts() -> list[str]:
    """Return the paths of the system fonts, regular sans serif faces first. matplotlib's cache may be outdated."""
    return sorted(findSystemFonts(), key=lambda path: (not re.search(r"Sans\w*(-Regular)?\.\w+$", path), path))


@cache
def _find_fallback_families(characters: frozenset[str]) -> list[str]:
    """Register and return font families that together have all of `characters`."""
    families, remaining = [], set(characters)
    for path in _list_system_fonts():
        try:
            font = FT2Font(path)
        except OSError, RuntimeError:
            continue
        covered = {character for character in remaining if font.scalable and font.get_char_index(ord(character))}
        if covered:
            families.append(f"Planlock fallback {len(fontManager.ttflist)}")
            fontManager.ttflist += [
                FontEntry(fname=path, name=families[-1], weight=face.weight, size="scalable")
                for face in (SANS, SANS_BOLD)
            ]
            remaining -= covered
        if not remaining:
            return families
    raise FontMissingError.from_characters(remaining)


def _make_portable(svg: str) -> str:
    """Add fallback font families, and remove the group ids, which would collide between figures in one page."""
    svg = svg.replace(f"'{SANS.family}'", f"'{SANS.family}', 'Source Sans 3', Calibri, Carlito, Arial, sans-serif")
    return strip_control_characters(re.sub(r'<g id="[\w.]+"', "<g", svg))
