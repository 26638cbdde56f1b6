"""A whole document, and the numbers of its sections, tables, figures and references."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from string import ascii_uppercase
from typing import Literal

from planlock.document.blocks import (
    Block,
    Cite,
    Figure,
    Heading,
    Paragraph,
    Section,
    Table,
    iter_anchors,
    to_spans,
)

Paper = Literal["letter", "a4"]


@dataclass(frozen=True)
class Document:
    kind: str
    """Such as "Statistical report". It stands above the title and at the head of every later page."""
    title: str
    front: Sequence[Block] = ()
    """What follows the title on the first page."""
    sections: Sequence[Section] = ()
    subject: str = ""
    """A short name, such as the study's id, for the head of every page."""
    footer: str = ""
    """For the foot of every page, such as the plan's digest."""
    banner: str = ""
    """A warning on every page, table and figure, such as "Rehearsal"."""
    date: datetime | None = None
    """The only date in the files' metadata, so that rendering again gives the same bytes."""
    contents: bool = False
    """Whether a list of contents follows the first page."""

    @cached_property
    def blocks(self) -> list[Block]:
        return [*self.front, *(block for section in self.sections for block in section.blocks)]

    @cached_property
    def tables(self) -> list[Table]:
        return [block for block in self.blocks if isinstance(block, Table)]

    @cached_property
    def figures(self) -> list[Figure]:
        return [block for block in self.blocks if isinstance(block, Figure)]

    @cached_property
    def numbers(self) -> dict[str, str]:
        """By id: the number of each section, such as "2" or "A", and of each subsection, such as "2.3"."""
        chapters = [section for section in self.sections if not section.is_appendix]
        appendices = [section for section in self.sections if section.is_appendix]
        numbers = {section.id: str(number) for number, section in enumerate(chapters, start=1)}
        numbers |= {section.id: ascii_uppercase[index] for index, section in enumerate(appendices)}
        for section in self.sections:
            headings = [block for block in section.blocks if isinstance(block, Heading) and block.id]
            numbers |= {heading.id: f"{numbers[section.id]}.{index + 1}" for index, heading in enumerate(headings)}
        return numbers

    @cached_property
    def labels(self) -> dict[str, str]:
        """By anchor: the text of a cross-reference. An unnumbered block takes that of its subsection."""
        labels = dict.fromkeys(iter_anchors(self.front), "Front matter")
        for section in self.sections:
            prefix, number = "Appendix" if section.is_appendix else "Section", self.numbers[section.id]
            labels[section.id] = f"{prefix} {number}"
            for block in section.blocks:
                number = self.numbers.get(block.id, number)
                labels |= dict.fromkeys(iter_anchors([block]), f"{prefix} {number}")
        labels |= {table.id: f"Table {number}" for number, table in enumerate(self.tables, start=1)}
        return labels | {figure.id: f"Figure {number}" for number, figure in enumerate(self.figures, start=1)}

    @cached_property
    def references(self) -> list[str]:
        """In order of first citation."""
        spans = (span for block in self.blocks if isinstance(block, Paragraph) for span in to_spans(block.text))
        return list(dict.fromkeys(span.source for span in spans if isinstance(span, Cite) and span.source))

    def get_citation_number(self, source: str) -> int:
        return self.references.index(source) + 1

    def get_labelled_links(self, anchors: Sequence[str]) -> dict[str, str]:
        """Return `anchors` by label. Of several with the same label, the last is kept."""
        return {self.labels[anchor]: anchor for anchor in anchors}
