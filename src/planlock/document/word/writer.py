"""Blocks as Word paragraphs, with heading styles, numbered captions, and links to bookmarks."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from docx.oxml import parse_xml
from docx.shared import Emu, Inches
from docx.text.paragraph import Paragraph as WordParagraph

from planlock.document.blocks import (
    Block,
    Cite,
    Code,
    Facts,
    Figure,
    Heading,
    Paragraph,
    Part,
    Prose,
    Ref,
    Section,
    Strong,
    Table,
    pair_figures,
    to_spans,
)
from planlock.document.figures.style import to_png
from planlock.document.formats import strip_control_characters
from planlock.document.model import Document, Paper
from planlock.document.parts import OUTCOME_TEMPLATE, SIGNATURES_TEMPLATE
from planlock.document.word.file import (
    NAMESPACE,
    add_field,
    add_field_marker,
    add_text,
    create_word_file,
    get_text_width,
    serialize_word_file,
    start_field,
)
from planlock.document.word.tables import build_table_xml

_PARAGRAPH_STYLE_IDS = frozendict({"": "BodyText", "notice": "Notice", "note": "Note", "command": "Command"})
_REFERENCES_ID = "references"


def render_word_tables(document: Document, paper: Paper) -> bytes:
    """Return the tables alone, to paste into a manuscript."""
    writer = _WordWriter(document, paper)
    add_text(writer.add_paragraph("Title"), document.title)
    writer.add_blocks(document.tables)
    return serialize_word_file(writer.file)


def render_word_document(document: Document, paper: Paper) -> bytes:
    """Return the whole document. Raises `FontMissingError` if a figure cannot be drawn."""
    writer = _WordWriter(document, paper)
    add_text(writer.add_paragraph("Title"), document.title)
    writer.add_blocks(document.front)
    if document.contents:
        writer.add_contents()
    for section in document.sections:
        if not section.is_appendix:
            writer.add_section(section)
    writer.add_references()
    for section in document.sections:
        if section.is_appendix:
            writer.add_section(section)
    return serialize_word_file(writer.file)


class _WordWriter:
    def __init__(self, document: Document, paper: Paper) -> None:
        self.document = document
        self.file = create_word_file(document, paper)
        self._text_width = get_text_width(paper)
        self._bookmark_ids = {anchor: index for index, anchor in enumerate([*document.labels, _REFERENCES_ID])}

    def add_paragraph(self, style_id: str, container: Any = None) -> WordParagraph:
        paragraph: WordParagraph = (container or self.file).add_paragraph()
        paragraph._p.style = style_id
        return paragraph

    def add_section(self, section: Section) -> None:
        heading = self._add_heading("Heading1", self._format_section_title(section), section.id)
        heading.paragraph_format.page_break_before = section.new_page or None
        self.add_blocks(section.blocks)

    def add_blocks(self, blocks: Sequence[Block]) -> None:
        for row in pair_figures(blocks):
            if len(row) == 1:
                self._add_block(row[0])
                continue
            for cell, figure in zip(self.file.add_table(1, len(row)).rows[0].cells, row, strict=True):
                assert isinstance(figure, Figure)
                cell._tc.clear_content()
                self._add_figure(figure, cell)

    def add_contents(self) -> None:
        """Add a contents field. It has links and no page numbers, since only a word processor knows the pages."""
        add_text(self.add_paragraph("TOCHeading"), "Contents")
        chapters: list[tuple[str, str, str]] = []
        appendices: list[tuple[str, str, str]] = []
        for section in self.document.sections:
            entries = [("TOC1", self._format_section_title(section), section.id)]
            entries += [
                ("TOC2", self._format_heading_title(block), block.id)
                for block in section.blocks
                if isinstance(block, Heading) and block.id
            ]
            (appendices if section.is_appendix else chapters).extend(entries)
        if self.document.references:
            chapters.append(("TOC1", "References", _REFERENCES_ID))
        all_entries = [*chapters, *appendices]
        for index, (style_id, title, anchor) in enumerate(all_entries, start=1):
            paragraph = self.add_paragraph(style_id)
            if index == 1:
                start_field(paragraph, r'TOC \o "1-2" \h \n')
            self._add_link(paragraph, title, anchor)
            if index == len(all_entries):
                add_field_marker(paragraph, "end")

    def add_references(self) -> None:
        if self.document.references:
            self._add_heading("Heading1", "References", _REFERENCES_ID)
        for number, source in enumerate(self.document.references, start=1):
            add_text(self.add_paragraph("Bibliography"), f"{number}.\t{source}")

    def _add_block(self, block: Block) -> None:
        match block:
            case Paragraph():
                paragraph = self.add_paragraph(_PARAGRAPH_STYLE_IDS[block.style])
                with self._mark_anchor(paragraph, block.id):
                    self._add_prose(
                        paragraph, [Strong(f"{block.lead} "), *to_spans(block.text)] if block.lead else block.text
                    )
            case Heading():
                style_id = "Heading2" if block.id in self.document.numbers else "Heading1"
                self._add_heading(style_id, self._format_heading_title(block), block.id)
            case Facts():
                for fact in block.entries:
                    self._add_prose(self.add_paragraph("Fact"), [Strong(fact.label), "\t", *to_spans(fact.text)])
            case Table():
                self._add_caption(self.add_paragraph("Caption"), block)
                self._add_grid(block)
            case Figure():
                self._add_figure(block)
            case Part():
                self._add_part(block)

    def _add_part(self, part: Part) -> None:
        """Add the outcome box or the signatures. Other parts are controls of the HTML page."""
        context: Any = part.context
        if part.template == OUTCOME_TEMPLATE:
            self._add_prose(
                self.add_paragraph("Notice"), [Strong(context["headline"]), f"\n{context['detail']}".rstrip()]
            )
        elif part.template == SIGNATURES_TEMPLATE:
            paragraph = self.add_paragraph("BodyText")
            add_text(paragraph, context["statement"])
            paragraph.paragraph_format.keep_with_next = True
            for role in context["roles"]:
                add_text(self.add_paragraph("Signature"), f"{role}\tName \t Signature \t Date \t")

    def _add_grid(self, table: Table) -> None:
        element = parse_xml(build_table_xml(table, self.document, self._text_width))
        self.file.element.body.sectPr.addprevious(element)
        # Word needs a paragraph after a table, even without notes.
        for note in table.notes or [""]:
            add_text(self.add_paragraph("Note"), note)

    def _add_figure(self, figure: Figure, container: Any = None) -> None:
        width = min(Inches(figure.size[0]), Emu(self._text_width))
        image = io.BytesIO(to_png(figure, self.document.banner))
        picture = self.add_paragraph("Figure", container).add_run().add_picture(image, width)
        picture._inline.docPr.set("descr", strip_control_characters(figure.caption))
        caption = self.add_paragraph("FigureCaption", container)
        self._add_caption(caption, figure)
        add_text(caption, f" {figure.note}".rstrip(), "Detail")

    def _add_caption(self, paragraph: WordParagraph, block: Table | Figure) -> None:
        kind, number = self.document.labels[block.id].split()
        with self._mark_anchor(paragraph, block.id):
            add_text(paragraph, f"{kind} ", "Strong")
            add_field(paragraph, rf"SEQ {kind} \* ARABIC", number, "Strong")
        add_text(paragraph, f". {block.caption}")

    def _add_heading(self, style_id: str, title: str, anchor: str) -> WordParagraph:
        paragraph = self.add_paragraph(style_id)
        with self._mark_anchor(paragraph, anchor):
            add_text(paragraph, title)
        return paragraph

    def _add_prose(self, paragraph: WordParagraph, prose: Prose) -> None:
        follows_citation = False
        for span in to_spans(prose):
            match span:
                case str():
                    add_text(paragraph, span)
                case Strong() | Code():
                    add_text(paragraph, span.text, type(span).__name__)
                case Ref():
                    self._add_link(paragraph, self.document.labels[span.id], span.id)
                case Cite(source) if source:
                    separator = "," if follows_citation else ""
                    add_text(paragraph, f"{separator}{self.document.get_citation_number(source)}", "Citation")
            follows_citation = isinstance(span, Cite) and bool(span.source)

    def _add_link(self, paragraph: WordParagraph, text: str, anchor: str) -> None:
        link = parse_xml(f'<w:hyperlink {NAMESPACE} w:anchor="_Ref{self._bookmark_ids[anchor]}"/>')
        link.append(paragraph.add_run(strip_control_characters(text))._r)
        paragraph._p.append(link)

    @contextmanager
    def _mark_anchor(self, paragraph: WordParagraph, anchor: str) -> Iterator[None]:
        """Enclose what is added to `paragraph` in a bookmark, unless `anchor` is empty."""
        if not anchor:
            yield
            return
        number = self._bookmark_ids[anchor]
        paragraph._p.append(parse_xml(f'<w:bookmarkStart {NAMESPACE} w:id="{number}" w:name="_Ref{number}"/>'))
        yield
        paragraph._p.append(parse_xml(f'<w:bookmarkEnd {NAMESPACE} w:id="{number}"/>'))

    def _format_section_title(self, section: Section) -> str:
        prefix = "Appendix " if section.is_appendix else ""
        return f"{prefix}{self.document.numbers[section.id]}\u2002{section.title}"

    def _format_heading_title(self, heading: Heading) -> str:
        number = self.document.numbers.get(heading.id)
        return f"{number}\u2002{heading.title}" if number else heading.title
