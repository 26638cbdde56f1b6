"""Extract the text of a document, and compare it with that of another rendering whose layout may differ."""

import html
import io
import logging
import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

lazy from pypdf import PdfReader

MAX_WORD_XML_BYTES = 200_000_000
_QUOTED_WORD_COUNT = 12
_MARKUP = re.compile(r"<(style|script|metadata)\b.*?</\1>|<!--.*?-->|<[^>]*>", re.DOTALL)
_INLINE_FIGURE = re.compile(r"<svg\b.*?</svg>", re.DOTALL)
# Fallback fonts change what is extracted for other characters, and line breaks change spaces and hyphens.
_LAYOUT_DEPENDENT_CHARACTERS = re.compile(r"[^A-Za-z0-9.<>−]")


def extract_lines(name: str, content: bytes) -> list[str]:
    """Return the lines of text that a reader sees. The list is empty for a damaged file or an unknown format."""
    try:
        text = _extract_text(PurePosixPath(name).suffix, content)
    except Exception:  # Each library raises its own exceptions for damaged files.
        return []
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def find_text_difference(name: str, stored: bytes, expected: bytes) -> str | None:
    """Describe the first difference between the text of two renderings of the document `name`."""
    if name.endswith((".pdf", ".svg")):
        return _compare_lines(extract_lines(name, stored), extract_lines(name, expected))
    if name.endswith(".html"):
        stored_words, expected_words = (
            _strip_markup(_INLINE_FIGURE.sub(" ", content.decode(errors="replace"))).split()
            for content in (stored, expected)
        )
    else:
        stored_words, expected_words = (
            " ".join(extract_lines(name, content)).split() for content in (stored, expected)
        )
    return _compare_words(stored_words, expected_words)


def _extract_text(suffix: str, content: bytes) -> str:
    match suffix:
        case ".pdf":
            logging.getLogger("pypdf").setLevel(logging.CRITICAL)
            pages = PdfReader(io.BytesIO(content), strict=True).pages
            return "\n".join(_iter_body_lines([page.extract_text().splitlines() for page in pages]))
        case ".docx":
            with zipfile.ZipFile(io.BytesIO(content)) as archive, archive.open("word/document.xml") as member:
                return _strip_markup(member.read(MAX_WORD_XML_BYTES).decode())
        case ".csv":
            return re.sub(r',(?! )|"', " ", content.decode())
        case ".html" | ".svg":
            return _strip_markup(content.decode())
    return ""


def _strip_markup(markup: str) -> str:
    return html.unescape(_MARKUP.sub("\n", markup))


def _iter_body_lines(pages: Sequence[Sequence[str]]) -> Iterator[str]:
    """Yield the lines without running headers and footers: those on every page after the first, page numbers aside."""
    page_counts = Counter(pattern for lines in pages[1:] for pattern in {re.sub(r"\d+", "", line) for line in lines})
    for lines in pages:
        for line in lines:
            if len(pages) < 3 or page_counts[re.sub(r"\d+", "", line)] < len(pages) - 1:
                yield line


def _compare_words(stored_words: Sequence[str], expected_words: Sequence[str]) -> str | None:
    if stored_words == expected_words:
        return None
    word_pairs = zip(stored_words, expected_words, strict=False)
    common_length = min(len(stored_words), len(expected_words))
    index = next((index for index, pair in enumerate(word_pairs) if pair[0] != pair[1]), common_length)
    excerpt = slice(max(index - 2, 0), index + _QUOTED_WORD_COUNT)
    return f"it has “{' '.join(stored_words[excerpt])}”, expected “{' '.join(expected_words[excerpt])}”"


def _compare_lines(stored_lines: Sequence[str], expected_lines: Sequence[str]) -> str | None:
    """Lines wrap, and table headers repeat, at other positions, so each line need only occur in the other text."""
    if line := _find_absent_line(stored_lines, expected_lines):
        return f"it has “{line}”"
    if line := _find_absent_line(expected_lines, stored_lines):
        return f"it lacks “{line}”"
    return None


def _find_absent_line(lines: Sequence[str], other_lines: Sequence[str]) -> str | None:
    other_text = _LAYOUT_DEPENDENT_CHARACTERS.sub("", "".join(other_lines))
    for line in lines:
        # Tick labels depend on the plotting library, and a line of the contents ends in a page number.
        if not re.search("[A-Za-z]{2}", line):
            continue
        if _LAYOUT_DEPENDENT_CHARACTERS.sub("", re.sub(r"[ .]+\d+$", "", line)) not in other_text:
            return line
    return None
