"""The blocks of a document. Every string is plain text, which each output format escapes.

An `id` is an anchor, and also the file name of a table or a figure. It is unique in its document, and contains a
user's text only through `make_slug`.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import batched, groupby
from typing import TYPE_CHECKING, Literal

# `dataclass` evaluates annotations, which would resolve a lazy import and load matplotlib for every command.
if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas


def make_slug(name: str, all_names: Sequence[str] | Mapping[str, object]) -> str:
    """Return a form of `name` that is safe in a file name and differs from that of every other of `all_names`."""

    def normalize_name(text: str) -> str:
        return "-".join(re.findall("[a-z0-9]+", text.lower()))[:40]

    names, slug = list(all_names), normalize_name(name)
    is_unique = slug and sum(normalize_name(other) == slug for other in names) == 1
    return slug if is_unique else f"{slug}_{names.index(name) + 1}"


@dataclass(frozen=True)
class Strong:
    text: str


@dataclass(frozen=True)
class Code:
    """A digest, a command or a file name."""

    text: str


@dataclass(frozen=True)
class Ref:
    """Reads "Table 3", "Figure 1" or "Section 2", and links there."""

    id: str


@dataclass(frozen=True)
class Cite:
    """A raised number that leads to this entry in the list of references. It follows plain text.

    An empty source prints nothing.
    """

    source: str


Span = str | Strong | Code | Ref | Cite
Prose = Span | Sequence[Span]


def to_spans(prose: Prose) -> Sequence[Span]:
    return [prose] if isinstance(prose, Span) else prose


def to_plain_text(prose: Prose) -> str:
    """Return the text of `prose` without citations and cross-references, and with code in backticks."""
    parts = []
    for span in to_spans(prose):
        match span:
            case str(text) | Strong(text):
                parts.append(text)
            case Code(text):
                parts.append(f"`{text}`")
    return "".join(parts)


@dataclass(frozen=True)
class Paragraph:
    text: Prose
    lead: str = ""
    """A run-in heading."""
    style: Literal["", "notice", "note", "command"] = ""
    """A `notice` is boxed, a `note` is small, and a `command` keeps its lines."""
    id: str = ""


def split_paragraphs(text: str, lead: str = "", id: str = "") -> list[Paragraph]:
    """Split a user's `text` at blank lines. A single line break is kept only before a list item."""
    first, *rest = (re.sub(r"\n(?!\s*([-*•]|\d+[.)]) )", " ", part) for part in re.split(r"\n\s*\n", text))
    return [Paragraph(first, lead, id=id), *map(Paragraph, rest)]


@dataclass(frozen=True)
class Heading:
    """The start of a subsection."""

    title: str
    id: str = ""


@dataclass(frozen=True)
class Fact:
    label: str
    text: Prose
    id: str = ""


@dataclass(frozen=True)
class Facts:
    """Labels with their values, unnumbered and not exported."""

    entries: Sequence[Fact]
    id: str = ""


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""
    """A smaller second line."""
    style: Literal["", "strong", "faint", "code", "met", "not-met", "open"] = ""
    """The last three are verdicts."""
    links: Sequence[str] = ()
    """Anchors to point to after the text: by section, and in the PDF by page too."""


@dataclass(frozen=True)
class Column:
    title: str
    numeric: bool = False
    """Right-aligned, and never wrapped."""
    width: int | None = None
    """A percentage of the table's width, where the content should not decide."""


def build_columns(label: str, *numbers: str) -> list[Column]:
    """Return one column of labels, followed by numeric columns."""
    return [Column(label), *(Column(title, numeric=True) for title in numbers)]


@dataclass(frozen=True)
class Group:
    """A heading across the table, above the rows that belong to it."""

    title: str


Row = Sequence[str | Cell]


@dataclass(frozen=True)
class Table:
    """The one source of a table's HTML, PDF, CSV and Word forms."""

    id: str
    caption: str
    columns: Sequence[Column | str]
    rows: Sequence[Row | Group]
    notes: Sequence[str] = ()

    @property
    def head(self) -> list[Column]:
        return [Column(column) if isinstance(column, str) else column for column in self.columns]

    @property
    def body(self) -> list[list[Cell] | Group]:
        return [
            row if isinstance(row, Group) else [Cell(cell) if isinstance(cell, str) else cell for cell in row]
            for row in self.rows
        ]

    @property
    def groups(self) -> list[tuple[str, list[list[Cell]]]]:
        """The rows under each group's title. Those before the first group have an empty one."""
        groups: list[tuple[str, list[list[Cell]]]] = [("", [])]
        for row in self.body:
            if isinstance(row, Group):
                groups.append((row.title, []))
            else:
                groups[-1][1].append(row)
        return groups if groups[0][1] else groups[1:]

    def drop_empty_columns(self) -> Table:
        rows = [row for row in self.rows if not isinstance(row, Group)]
        kept = [index for index in range(len(self.columns)) if any(row[index] not in ("", Cell("")) for row in rows)]
        return Table(
            self.id,
            self.caption,
            [self.columns[index] for index in kept],
            [row if isinstance(row, Group) else [row[index] for index in kept] for row in self.rows],
            self.notes,
        )


FULL_WIDTH = 6.25
HALF_WIDTH = 3.0


@dataclass(frozen=True)
class Figure:
    id: str
    caption: str
    draw: Callable[[Canvas], None]
    """Draws on an empty matplotlib figure, under the settings of `figures.style`."""
    size: tuple[float, float] = (HALF_WIDTH, HALF_WIDTH)
    """In inches. Neighbours of `HALF_WIDTH` stand side by side."""
    note: str = ""


@dataclass(frozen=True)
class Part:
    """Markup of its own, from a file under `templates/`. The template also sees `document` and `screen`."""

    template: str
    context: Mapping[str, object] = field(default_factory=dict)
    id: str = ""


Block = Paragraph | Heading | Facts | Table | Figure | Part


@dataclass(frozen=True)
class Section:
    id: str
    title: str
    blocks: Sequence[Block]
    new_page: bool = False
    is_appendix: bool = False
    """Appendices are lettered, and follow the references."""


def pair_figures(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    """Yield adjacent half-width figures in pairs, and every other block alone."""
    for is_narrow, group in groupby(blocks, lambda block: isinstance(block, Figure) and block.size[0] <= HALF_WIDTH):
        yield from map(list, batched(group, 2 if is_narrow else 1, strict=False))


def iter_anchors(blocks: Iterable[Block]) -> Iterator[str]:
    """Yield the ids of `blocks` and of their facts."""
    for block in blocks:
        facts = block.entries if isinstance(block, Facts) else ()
        yield from filter(None, [block.id, *(fact.id for fact in facts)])
