"""A table as CSV."""

import csv
import io
import math
import re
from collections.abc import Iterator, Mapping, Sequence

from planlock.document.blocks import Cell, Column, Table
from planlock.document.cell_numbers import COMPONENT_NAMES, parse_numbers
from planlock.document.formats import strip_control_characters
from planlock.document.model import Document

_NUMBER = re.compile(r"[−-]?\d{1,3}(,?\d{3})*(\.\d+)?%?")
_PLAIN_NUMBER = re.compile(r"[−-]?[\d,.]+")
_SIGNED_NUMBER = re.compile(r"[+-]?[0-9.,]+([eE][+-]?[0-9]+)?")
_FORMULA_START = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")
_FRACTION = re.compile(r"([\d,]+)/([\d,]+)")


def _format_numeric_field(text: str) -> str:
    """So that a spreadsheet reads a number as a number, and a count out of another as no date."""
    if _NUMBER.fullmatch(text):
        return text.replace("−", "-").replace(",", "")
    return fraction.expand(r"\1 of \2") if (fraction := _FRACTION.fullmatch(text)) else _format_text_field(text)


def _format_text_field(text: str) -> str:
    return _escape_text(strip_control_characters(text).replace("\u00a0", " "))


def _escape_text(text: str) -> str:
    """Unchanged, but for the apostrophe that keeps a spreadsheet from reading a formula or a date."""
    if _FRACTION.fullmatch(text):
        return f"'{text}"
    # Where the list separator is a semicolon, column part of a field can become a cell.
    return _FORMULA_START.sub(r"\1'", text)


def _format_data_field(value: str | float) -> str:
    """Return a number in the shortest form that reads back to the same value, and NaN as an empty field."""
    if isinstance(value, str):
        return value if _SIGNED_NUMBER.fullmatch(value) else _escape_text(value)
    return "" if math.isnan(value) else repr(float(value)).removesuffix(".0")


def serialize_columns(columns: Mapping[str, Sequence[str | float]]) -> bytes:
    """Return a CSV file of `columns`, which have equal lengths, with numbers at full precision."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_escape_text, columns))
    writer.writerows(zip(*(map(_format_data_field, column) for column in columns.values()), strict=True))
    return text.getvalue().encode("utf-8-sig")


def format_cell_text(cell: Cell, document: Document) -> str:
    """A cell's first line, with its links in words."""
    return " ".join(filter(None, [cell.text, ", ".join(document.get_labelled_links(cell.links))]))


def _list_fields(column: Column, cells: Sequence[Cell], document: Document) -> Iterator[tuple[str, list[str]]]:
    """Yield the title and the values of each CSV column: the printed text, its numbers, and the cells' second line."""
    texts = [format_cell_text(cell, document) for cell in cells]
    format_field = _format_numeric_field if column.numeric else _format_text_field
    yield column.title, list(map(format_field, texts))
    components = [parse_numbers(text) if column.numeric else {} for text in texts]
    # A column of plain numbers needs no copy.
    if any(numbers and not _PLAIN_NUMBER.fullmatch(text) for numbers, text in zip(components, texts, strict=True)):
        for name in COMPONENT_NAMES:
            if any(name in numbers for numbers in components):
                yield f"{column.title} ({name})", [numbers.get(name, "") for numbers in components]
    if any(cell.detail for cell in cells):
        yield f"{column.title} (detail)", [format_field(cell.detail) for cell in cells]


def to_csv(table: Table, document: Document) -> bytes:
    """Return one record for each row. A group's title, each number and a cell's second line have their own columns."""
    rows = [row for _, group_rows in table.groups for row in group_rows]
    fields: list[tuple[str, list[str]]] = []
    if document.banner:
        fields.append(("Status", [_format_text_field(document.banner)] * len(rows)))
    if len(rows) < len(table.rows):
        fields.append(("Group", [_format_text_field(title) for title, group_rows in table.groups for _ in group_rows]))
    for index, column in enumerate(table.head):
        fields += _list_fields(column, [row[index] for row in rows], document)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_format_text_field(title) for title, _ in fields)
    writer.writerows(zip(*(values for _, values in fields), strict=True))
    # Excel needs the byte order mark to read UTF-8.
    return text.getvalue().encode("utf-8-sig")
