"""The inputs from which a design reads its columns."""

from dataclasses import dataclass
from functools import cached_property

from planlock.protocol.plan import Plan
from planlock.stats.statistic import BoolArray, IndexArray
from planlock.tables.source import DataFiles
from planlock.tables.table import Table


@dataclass(frozen=True, kw_only=True)
class LoadContext:
    """One plan applied to one parsed table. Cell errors accumulate on the table, and the driver raises them."""

    plan: Plan
    files: DataFiles
    full_table: Table
    """Every row of the file, including those that the plan excludes."""
    subject: IndexArray
    """The subject code of each row of `full_table`."""
    included_mask: BoolArray
    """The rows of `full_table` that the planned exclusions leave."""
    dask: str | None = None
    """The address of a Dask cluster, for a design that computes its outputs from other files."""

    @cached_property
    def table(self) -> Table:
        """The included rows, in file order."""
        return self.full_table.select_rows(self.included_mask)
