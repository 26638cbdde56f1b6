"""The result of parsing one table, in any format."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from planlock.results.data_files import ParseSummary
from planlock.tables.cells.arrays import Cells, IndexArray, build_cells, trim_cells
from planlock.tables.cells.column import Column
from planlock.tables.cells.metadata import ColumnMetadata
from planlock.tables.data_file import FileRole
from planlock.tables.parsers.header import Header


@dataclass(frozen=True)
class Sheet:
    header: Header
    cells: Mapping[str, Cells]
    """By the plan's name for the column, and without surrounding whitespace."""
    lines: IndexArray
    """The 1-based line or row number of each row in its file."""
    reading: ParseSummary
    metadata: Mapping[str, ColumnMetadata] = field(default_factory=dict)
    part_starts: Sequence[tuple[int, str]] = ()
    """For a directory: the index of each part's first row, and the part's path."""

    @property
    def file(self) -> str:
        return self.header.file

    def get_location(self, row: int) -> tuple[str, int]:
        """Return the file and the line number of the row at index `row`."""
        file = self.file
        if self.part_starts:
            _, file = self.part_starts[bisect_right(self.part_starts, row, key=lambda part: part[0]) - 1]
        return file, int(self.lines[row])

    def build_columns(self, role: FileRole) -> dict[str, Column]:
        return {
            name: Column(cells, role, self.get_location, self.metadata.get(name, ColumnMetadata()))
            for name, cells in self.cells.items()
        }


def build_sheet(
    header: Header,
    columns: Mapping[str, Sequence[str]],
    lines: Sequence[int],
    reading: ParseSummary,
    metadata: Mapping[str, ColumnMetadata] | None = None,
) -> Sheet:
    cells = {name: trim_cells(build_cells(texts)) for name, texts in columns.items()}
    return Sheet(header, cells, np.array(lines, np.intp), reading, metadata or {})
