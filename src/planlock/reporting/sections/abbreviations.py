"""The appendix that expands the abbreviations which a document uses."""

import re
from collections.abc import Iterator

from planlock.document.blocks import Block, Facts, Figure, Paragraph, Section, Table, to_plain_text
from planlock.document.model import Document
from planlock.narrative.prose import PROSE_DIRECTORY
from planlock.resources import load_yaml_resource


def build_abbreviation_section(document: Document) -> Iterator[Section]:
    expansions = load_yaml_resource(PROSE_DIRECTORY / "abbreviations.yaml")
    words = {word for block in document.blocks for text in _iter_texts(block) for word in re.findall(r"[\w-]+", text)}
    if entries := [f"{abbreviation}, {text}" for abbreviation, text in expansions.items() if abbreviation in words]:
        yield Section("abbreviations", "Abbreviations", [Paragraph(f"{'; '.join(entries)}.")], is_appendix=True)


def _iter_texts(block: Block) -> Iterator[str]:
    match block:
        case Paragraph():
            yield to_plain_text(block.text)
        case Facts():
            yield from (f"{fact.label} {to_plain_text(fact.text)}" for fact in block.entries)
        case Figure():
            yield from (block.caption, block.note)
        case Table():
            yield from (block.caption, *block.notes, *(column.title for column in block.head))
            yield from (f"{cell.text} {cell.detail}" for _, rows in block.groups for row in rows for cell in row)
