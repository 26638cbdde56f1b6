"""An empty Word file with the styles, header and footer of a document, and its serialization."""

import io
import zipfile

import docx
from docx.document import Document as WordFile
from docx.enum.text import WD_TAB_ALIGNMENT
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Emu, Inches, Mm
from docx.text.paragraph import Paragraph as WordParagraph

from planlock.document.assets import TEMPLATE_DIRECTORY
from planlock.document.formats import strip_control_characters
from planlock.document.model import Document, Paper

NAMESPACE = nsdecls("w")
_PAGE_SIZES = frozendict(letter=(Inches(8.5), Inches(11)), a4=(Mm(210), Mm(297)))
_MARGIN = Inches(1)
_MAX_TITLE_LENGTH = 255


def get_text_width(paper: Paper) -> int:
    """Return the width between the margins, in EMU."""
    return _PAGE_SIZES[paper][0] - 2 * _MARGIN


def create_word_file(document: Document, paper: Paper) -> WordFile:
    file = docx.Document()
    properties = file.core_properties
    properties.title = strip_control_characters(document.title)[:_MAX_TITLE_LENGTH]
    properties.author = properties.comments = ""
    if document.date:
        properties.created = properties.modified = document.date
    file.styles.element[:] = parse_xml((TEMPLATE_DIRECTORY / "styles" / "word.xml").read_bytes()).iterchildren("{*}*")
    page = file.sections[0]
    page.page_width, page.page_height = _PAGE_SIZES[paper]
    page.left_margin = page.right_margin = _MARGIN
    header, footer = page.header.paragraphs[0], page.footer.paragraphs[0]
    for paragraph in (header, footer):
        paragraph.paragraph_format.tab_stops.add_tab_stop(Emu(get_text_width(paper)), WD_TAB_ALIGNMENT.RIGHT)
    add_text(header, f"{document.kind} ")
    add_text(header, document.banner, "Strong")
    add_text(header, f"\t{document.subject}")
    add_text(footer, f"{document.footer}\tPage ")
    add_field(footer, "PAGE", "1")
    return file


def add_text(paragraph: WordParagraph, text: str, style_id: str | None = None) -> None:
    """Append a run. Styles are set by id, because python-docx searches all styles to resolve a name."""
    if text:
        run = paragraph.add_run(strip_control_characters(text))
        if style_id:
            run._r.style = style_id


def add_field_marker(paragraph: WordParagraph, kind: str) -> None:
    """Append the `begin`, `separate` or `end` marker of a field."""
    paragraph.add_run()._r.append(parse_xml(f'<w:fldChar {NAMESPACE} w:fldCharType="{kind}"/>'))


def start_field(paragraph: WordParagraph, instruction: str) -> None:
    """Start a field whose displayed result follows. `instruction` must not contain a user's text."""
    add_field_marker(paragraph, "begin")
    paragraph.add_run()._r.append(
        parse_xml(f'<w:instrText {NAMESPACE} xml:space="preserve"> {instruction} </w:instrText>')
    )
    add_field_marker(paragraph, "separate")


def add_field(paragraph: WordParagraph, instruction: str, result: str, style_id: str | None = None) -> None:
    first_index = len(paragraph.runs)
    start_field(paragraph, instruction)
    add_text(paragraph, result)
    add_field_marker(paragraph, "end")
    for run in paragraph.runs[first_index:] if style_id else ():
        run._r.style = style_id


def serialize_word_file(file: WordFile) -> bytes:
    """Return the bytes of `file`, without the time at which each member of the archive was written."""
    saved, output = io.BytesIO(), io.BytesIO()
    file.save(saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(output, "w") as target:
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
    return output.getvalue()
