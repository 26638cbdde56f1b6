"""Hooks through which a design adds its columns to the line listing, and its R code to verify.R.

A column's name is a fixed prefix followed by the plan's names, joined by full stops: `output.MODEL`.
"""

from collections.abc import Sequence
from typing import NamedTuple

from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.rows.listing import ListingColumns, build_value_columns
from planlock.rows.rows import OutputKey, Rows
from planlock.stats.statistic import IndexArray


class ChildTable(NamedTuple):
    """Records that each belong to one row, such as marks or lesions. They are written to a file of their own."""

    row_indices: IndexArray
    """For each child record, the index of its row in `Rows`."""
    columns: ListingColumns


class Lister:
    """The hooks of a layout, which an outcome type has too.

    `rows` are those that the planned exclusions leave, in file order. After a roll-up, the column hooks are called
    again with one row for each subject.
    """

    def build_columns(self, plan: Plan, rows: Rows) -> ListingColumns:
        """Return further columns of length `len(rows)`. The driver lists every `ColumnValues` of `design_data`."""
        return {}

    def build_child_tables(self, plan: Plan, rows: Rows) -> dict[str, ChildTable]:
        """Return child tables by a fixed name, which becomes part of their file's name."""
        return {}

    def list_r_scripts(self, plan: Plan, endpoint: Endpoint) -> Sequence[str]:
        """Return the names of the files in templates/verify/ that recompute `endpoint`, dependencies first."""
        return ()


class OutcomeLister(Lister):
    def build_output_columns(self, plan: Plan, rows: Rows, key: OutputKey) -> ListingColumns:
        """Return the columns of one output of a model of this type: its value and any classification."""
        return build_value_columns(".".join(filter(None, ("output", *key))), rows.outputs[key])
