"""HTML to PDF/A-2b."""

import contextlib
import html
import io
import logging
import platform
import re
import zlib
from collections.abc import Iterator, Mapping
from logging.handlers import BufferingHandler
from typing import Any

from planlock.document.fonts import FontMissingError, find_fallback_characters
from planlock.errors import UsageError

_MISSING_GLYPH_MESSAGE = ".notdef glyph"
_INSTALL_PANGO = {
    "Darwin": "brew install pango",
    "Windows": "winget install MSYS2.MSYS2, and in its shell: pacman -S mingw-w64-x86_64-pango",
    "Linux": "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 "
    "(on Fedora: sudo dnf install pango)",
}


class PangoMissingError(UsageError):
    """The system library that lays out a PDF's text is not installed."""


class RenderingError(Exception):
    """Something would have been missing from the PDF."""


def import_weasyprint() -> Any:
    """Return the module, or raise `PangoMissingError`."""
    try:
        # Without Pango the import prints a banner of its own.
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            import weasyprint
    except OSError as error:
        command = _INSTALL_PANGO.get(platform.system(), _INSTALL_PANGO["Linux"])
        raise PangoMissingError(f"The PDF needs the Pango library. Install it with: {command}.") from error
    return weasyprint


@contextlib.contextmanager
def _raise_logged_errors() -> Iterator[None]:
    """WeasyPrint only logs a missing glyph, figure or link target, and continues without it."""
    handler = BufferingHandler(capacity=2**31)
    logger = logging.getLogger("weasyprint")
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
    if errors := [record for record in handler.buffer if record.levelno >= logging.ERROR]:
        raise RenderingError(f"The PDF is incomplete: {errors[0].getMessage()}")
    glyph_warnings = [record.getMessage() for record in handler.buffer if _MISSING_GLYPH_MESSAGE in record.getMessage()]
    if glyph_warnings:
        code_points = re.findall(r"\(U\+([0-9A-F]+)\)", " ".join(glyph_warnings))
        raise FontMissingError.from_characters(chr(int(code_point, 16)) for code_point in code_points)


def _finish_whole_fonts(_document: object, pdf: Any) -> None:
    """Remove the subset prefix that WeasyPrint gives every font, which is what a reviewer's check of the file goes by.

    The font files are also compressed here, at zlib's default level: pydyf's level 9 is much slower.
    """
    for entry in pdf.objects:
        if isinstance(entry, dict):
            for key in entry.keys() & {"BaseFont", "FontName"}:
                entry[key] = re.sub(rb"^/[A-Z]{6}\+", b"/", entry[key])
        elif "Length1" in getattr(entry, "extra", ()):
            entry.stream, entry.compress = [zlib.compress(b"".join(entry.stream))], False
            entry.extra["Filter"] = "/FlateDecode"


def to_pdf(markup: str, assets: Mapping[str, bytes]) -> bytes:
    """Nothing is fetched: an address that is not among `assets` is an error."""
    weasyprint = import_weasyprint()

    class AssetFetcher(weasyprint.URLFetcher):  # type: ignore[misc,name-defined]
        def fetch(self, url: str, headers: object = None) -> Any:
            kind = "image/svg+xml" if url.endswith(".svg") else "font/ttf"
            return weasyprint.urls.URLFetcherResponse(url, assets[url], {"Content-Type": kind})

    with _raise_logged_errors():
        page = weasyprint.HTML(string=markup, url_fetcher=AssetFetcher(allowed_protocols=()))
        # A system font can be a collection of tens of megabytes, which cannot be embedded whole.
        if find_fallback_characters(markup):
            return bytes(page.write_pdf(pdf_variant="pdf/a-2b"))
        return bytes(page.write_pdf(pdf_variant="pdf/a-2b", full_fonts=True, finisher=_finish_whole_fonts))


def validate_font_coverage(text: str) -> None:
    """Raise `FontMissingError` unless a PDF can show every character of `text`. Without Pango, nothing is checked."""
    if characters := find_fallback_characters(text):
        with contextlib.suppress(PangoMissingError):
            to_pdf(html.escape(" ".join(sorted(characters))), {})
