"""Print a document's table."""

from rich import box
from rich import table as rich_table
from rich.text import Text

from planlock.cli.terminal import stdout
from planlock.document.blocks import Cell, Group, Table
from planlock.document.formats import strip_control_characters


def show_table(table: Table) -> None:
    columns = (
        rich_table.Column(column.title, justify="right" if column.numeric else "left", overflow="fold")
        for column in table.head
    )
    terminal_table = rich_table.Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for row in table.body:
        if isinstance(row, Group):
            terminal_table.add_row(Text(strip_control_characters(row.title), "bold"))
        else:
            terminal_table.add_row(*map(_format_cell, row))
    stdout.print(f"\n{table.caption}", style="bold")
    stdout.print(terminal_table, soft_wrap=False)
    for note in table.notes:
        stdout.print(strip_control_characters(note), style="dim", soft_wrap=False)


def _format_cell(cell: Cell) -> Text:
    detail = f" ({strip_control_characters(cell.detail)})" if cell.detail else ""
    return Text.assemble(strip_control_characters(cell.text), (detail, "dim"))
