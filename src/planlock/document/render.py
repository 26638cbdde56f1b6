"""Any document as one offline HTML file and as a PDF."""

import base64
import re
from functools import cache, cached_property
from importlib.metadata import version

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from planlock.document.assets import FONT_FACES, TEMPLATE_DIRECTORY
from planlock.document.blocks import pair_figures, to_spans
from planlock.document.figures.labels import extract_shaped_labels
from planlock.document.formats import strip_control_characters
from planlock.document.model import Document, Paper
from planlock.document.pdf import to_pdf
lazy from planlock.document.figures.style import to_svg

MAX_UNBROKEN_WORD_LENGTH = 26


@cache
def _create_environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATE_DIRECTORY),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "kind": lambda value: type(value).__name__,
        "spans": to_spans,
        "pair_figures": pair_figures,
    }
    environment.tests["breakable"] = re.compile(rf"\S{{{MAX_UNBROKEN_WORD_LENGTH + 1}}}").search
    return environment


class Renderer:
    """A document's forms. Its figures are drawn once, when the first form needs them."""

    def __init__(self, document: Document, paper: Paper = "letter") -> None:
        self.document = document
        self.paper = paper

    @cached_property
    def svgs(self) -> dict[str, str]:
        """By the figure's id."""
        return {figure.id: to_svg(figure, self.document.banner) for figure in self.document.figures}

    def render_html(self) -> bytes:
        fonts = {
            face: "data:font/ttf;base64," + base64.b64encode(face.path.read_bytes()).decode() for face in FONT_FACES
        }
        # Inline, a figure can use the page's fonts. matplotlib has escaped its text.
        inline = {name: Markup(svg[svg.index("<svg") :]) for name, svg in self.svgs.items()}
        return self._render_markup(screen=True, fonts=fonts, svgs=inline).encode()

    def render_print_html(self) -> tuple[str, dict[str, bytes]]:
        """The markup that becomes the PDF, and the assets that it names, by their address."""
        fonts = {face: f"asset:{face.file}" for face in FONT_FACES}
        assets = {address: face.path.read_bytes() for face, address in fonts.items()}
        figure_labels = {}
        for name, svg in self.svgs.items():
            unlabelled_svg, figure_labels[name] = extract_shaped_labels(svg)
            assets[f"asset:{name}.svg"] = unlabelled_svg.encode()
        return self._render_markup(screen=False, fonts=fonts, figure_labels=figure_labels), assets

    def render_pdf(self) -> bytes:
        """PDF/A-2b. Raises `PangoMissingError` or `FontMissingError` where the system lacks either."""
        return to_pdf(*self.render_print_html())

    def _render_markup(self, **context: object) -> str:
        template = _create_environment().get_template("document.html.jinja")
        generator = f"planlock {version('planlock')}"
        return strip_control_characters(
            template.render(document=self.document, paper=self.paper, generator=generator, **context)
        )
