"""A table as WordprocessingML. It is built as text, because python-docx takes about a millisecond for each cell."""

from collections.abc import Sequence
from xml.sax.saxutils import escape

from docx.shared import Emu

from planlock.document.blocks import Cell, Group, Table
from planlock.document.formats import strip_control_characters
from planlock.document.model import Document
from planlock.document.spreadsheet import format_cell_text
from planlock.document.word.file import NAMESPACE

_MAX_UNWRAPPED_LENGTH = 36
_MAX_UNSPLIT_ROW_COUNT = 16


def _compute_column_proportions(table: Table, document: Document) -> list[float]:
    """Return each column's proportion of the table width, from the length of its longest line."""
    rows = [row for _, group_rows in table.groups for row in group_rows]
    lengths = []
    for index, column in enumerate(table.head):
        cells = [row[index] for row in rows]
        lines = [*column.title.split(), *(format_cell_text(cell, document) for cell in cells)]
        lines += [cell.detail for cell in cells]
        lengths.append(min(max(map(len, lines), default=0), _MAX_UNWRAPPED_LENGTH) + 4)
    return [length / sum(lengths) for length in lengths]


def _build_run(text: str, style_id: str) -> str:
    properties = f'<w:rPr><w:rStyle w:val="{style_id}"/></w:rPr>' if style_id else ""
    return f'<w:r>{properties}<w:t xml:space="preserve">{escape(strip_control_characters(text))}</w:t></w:r>'


def build_table_xml(table: Table, document: Document, width: int) -> str:
    """Return a `w:tbl` element of `width` EMU, whose heading repeats on each page."""
    head = table.head
    widths = [int(proportion * Emu(width).twips) for proportion in _compute_column_proportions(table, document)]

    def build_cell(cell: Cell, index: int, span: int, keeps_next: bool) -> str:
        runs = _build_run(format_cell_text(cell, document), "" if cell.style in ("", "faint", "code") else "Strong")
        if cell.detail:
            runs += "<w:r><w:br/></w:r>" + _build_run(cell.detail, "Detail")
        style_id = "TableNumber" if head[index].numeric and span == 1 else "TableText"
        follows_number = index > 0 and head[index - 1].numeric and not head[index].numeric
        layout = ("<w:keepNext/>" if keeps_next else "") + ('<w:ind w:left="120"/>' if follows_number else "")
        return (
            f'<w:tc><w:tcPr><w:tcW w:w="{sum(widths[index : index + span])}" w:type="dxa"/>'
            f'<w:gridSpan w:val="{span}"/></w:tcPr><w:p><w:pPr><w:pStyle w:val="{style_id}"/>'
            f"{layout}</w:pPr>{runs}</w:p></w:tc>"
        )

    def build_row(row: Sequence[Cell] | Group, row_index: int) -> str:
        is_last = row_index == len(table.rows)
        keeps_next = bool(table.notes) if is_last else row_index < 2 or len(table.rows) <= _MAX_UNSPLIT_ROW_COUNT
        if isinstance(row, Group):
            cells = build_cell(Cell(row.title, style="strong"), 0, len(head), True)
        else:
            cells = "".join(build_cell(cell, index, 1, keeps_next) for index, cell in enumerate(row))
        return f"<w:tr><w:trPr><w:cantSplit/>{'' if row_index else '<w:tblHeader/>'}</w:trPr>{cells}</w:tr>"

    all_rows = [[Cell(column.title, style="strong") for column in head], *table.body]
    grid = "".join(f'<w:gridCol w:w="{column_width}"/>' for column_width in widths)
    return (
        f'<w:tbl {NAMESPACE}><w:tblPr><w:tblStyle w:val="Results"/><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        f'<w:tblLayout w:type="fixed"/><w:tblLook w:val="0020" w:firstRow="1"/></w:tblPr><w:tblGrid>{grid}</w:tblGrid>'
        f"{''.join(build_row(row, index) for index, row in enumerate(all_rows))}</w:tbl>"
    )
