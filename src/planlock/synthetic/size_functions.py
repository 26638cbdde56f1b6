"""Power and precision as functions of the row count: what every sample size method provides."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from planlock.results.sizing import SizingBasis
from planlock.stats.sizing.search import find_first_true
from planlock.synthetic.assumptions import CannotPlanError

MAX_PLANNED_ROW_COUNT = 2_000_000
TOO_MANY_ROWS_MESSAGE = f"It would take more than {MAX_PLANNED_ROW_COUNT:,} rows. Check the assumptions."


class PowerFunction(Protocol):
    """Power as a function of the number of rows in the endpoint's denominator."""

    basis: SizingBasis
    sizes_averaged: int
    """The number of row counts over which power is averaged if the row count is random."""

    def __call__(self, rows: float) -> float: ...

    def find_required_rows(self, target: float) -> int: ...


@dataclass(frozen=True)
class PrecisionFunction:
    basis: SizingBasis
    half_width: Callable[[float], float]
    """The half-width of the confidence interval at a row count."""
    solve: Callable[[float], int] | None = None
    """The inverse of `half_width`, if it is cheaper than a search."""

    def find_required_rows(self, target: float) -> int:
        if self.solve:
            return self.solve(target)
        row_count = find_first_true(lambda rows: self.half_width(rows) <= target, 3, MAX_PLANNED_ROW_COUNT, 64)
        if row_count > MAX_PLANNED_ROW_COUNT:
            raise CannotPlanError(TOO_MANY_ROWS_MESSAGE)
        return row_count
