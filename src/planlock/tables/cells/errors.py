"""Cell errors, collected so that they are reported together."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from planlock.errors import DataError, Problem
from planlock.tables.cells.arrays import BoolArray, IndexArray, to_arrow
from planlock.tables.cells.column import Column
from planlock.tables.limits import MAX_LISTED_ERRORS
from planlock.text import quote_for_message

_MAX_REDACTED_EXAMPLES = 3
_MAX_SCANNED_ROWS = 1000


def raise_if_errors(problems: list[Problem], count: int | None = None) -> None:
    """Raise `DataError` with each column's first `problems` by line. `count` is the total, if `problems` omits some."""
    if problems:
        listed = _select_listed_problems(sorted(problems, key=lambda problem: problem.line or 0))
        total_count = len(problems) if count is None else count
        raise DataError.from_problems(listed, max(total_count - len(listed), 0))


def _select_listed_problems(problems: list[Problem]) -> list[Problem]:
    """Return `MAX_LISTED_ERRORS` of `problems` in their order, spread evenly so that no key hides another's errors."""
    counts: Counter[str | None] = Counter()
    ranks = []
    for problem in problems:
        ranks.append(counts[problem.key])
        counts[problem.key] += 1
    indices = sorted(range(len(problems)), key=ranks.__getitem__)[:MAX_LISTED_ERRORS]
    return [problems[index] for index in sorted(indices)]


@dataclass
class CellErrors:
    """Only the first error of each cell is kept.

    With `redact_values`, the report has a few examples of each kind, no count, and no well-formed cell: if every
    positive label were misspelt, a full list would reveal their number.
    """

    redact_values: bool
    listed: list[Problem] = field(default_factory=list)
    count: int = 0
    _error_masks: dict[Column, BoolArray] = field(default_factory=dict)
    _redaction_masks: dict[Column, BoolArray] = field(default_factory=dict)

    def redact_cells(self, column: Column, row_mask: BoolArray) -> None:
        """Keep the cells in `row_mask` from being quoted, if `redact_values` is set."""
        self._redaction_masks[column] = row_mask | self._redaction_masks.get(column, False)

    def quote_cell(self, column: Column, row: int) -> str | None:
        """Return the cell at the row index `row` of `column` in quotes, or None if it is redacted."""
        if self.redact_values and column in self._redaction_masks and self._redaction_masks[column][row]:
            return None
        return quote_for_message(column.cells[row].as_py())

    def add_errors(self, name: str, column: Column, rows: IndexArray, message: str, hint: str) -> None:
        """Record an error at the row indices `rows` of `column`, which the plan calls `name`."""
        if not len(rows):
            return
        error_mask = self._error_masks.setdefault(column, np.zeros(len(column.cells), bool))
        rows = rows[~error_mask[rows]]
        error_mask[rows] = True
        self.count += len(rows)
        max_count = _MAX_REDACTED_EXAMPLES if self.redact_values else MAX_LISTED_ERRORS
        for row, subject in islice(self._describe_cells(column, rows[:_MAX_SCANNED_ROWS]), max_count):
            cell_hint = hint
            if subject.casefold() == quote_for_message(name).casefold():
                cell_hint += " If this row repeats the header, delete it."
            self.listed.append(Problem(*column.get_location(row), f"column {name}", f"{subject} {message}", cell_hint))

    def build_error_mask(self, row_count: int) -> BoolArray:
        """Return the mask of the rows that have an error in any column."""
        return np.asarray(np.logical_or.reduce([np.zeros(row_count, bool), *self._error_masks.values()]))

    def raise_if_any(self) -> None:
        raise_if_errors(self.listed, 0 if self.redact_values else self.count)

    def _describe_cells(self, column: Column, rows: IndexArray) -> Iterator[tuple[int, str]]:
        """Yield each row index with the subject of its message. A redacted report repeats no subject."""
        subjects = set()
        for row, text in zip(rows.tolist(), column.cells.take(to_arrow(rows)).to_pylist(), strict=True):
            subject = (self.quote_cell(column, row) or "The cell") if text else "An empty cell"
            if not (self.redact_values and subject in subjects):
                yield row, subject
            subjects.add(subject)
