"""The interface through which one check serves both a file's table and the arrays given to `planlock.estimate`."""

from typing import NamedTuple, Protocol

from planlock.stats.statistic import BoolArray


class RowErrors(NamedTuple):
    """The rows with one kind of error. `message` is a predicate whose subject is the cell."""

    row_mask: BoolArray
    message: str
    hint: str


class CellErrorSink(Protocol):
    def add_cell_errors(self, row_mask: BoolArray, column: str, message: str, hint: str) -> None:
        """Report the cells of `column` in `row_mask`."""
