"""Read a table together with its derived columns."""

from collections.abc import Sequence
from functools import partial

from planlock.protocol.column_uses import expand_derived_columns, find_derivation
from planlock.protocol.plan import Plan
from planlock.tables.derived.operations import derive_column
from planlock.tables.source import DataFiles
from planlock.tables.table import Table, read_table


def read_table_with_derived_columns(
    files: DataFiles, plan: Plan, columns: Sequence[str], shared_columns: Sequence[str] = ()
) -> Table:
    """As `read_table`, where any of `columns` may be derived. The operands are read from either file."""
    data = plan.data
    file_columns = [column for column in expand_derived_columns(data, columns) if not find_derivation(data, column)]
    table = read_table(files, plan, file_columns, shared_columns)
    for name in expand_derived_columns(data, columns):
        if derivation := find_derivation(data, name):
            derive = partial(derive_column, name=name, derivation=derivation, missing_labels=data.missing)
            table = table.add_derived_column(name, derive)
    return table
