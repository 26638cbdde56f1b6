"""Columns that must be constant within a group of rows, such as a subject, a case or a query."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planlock.protocol.plan import Plan
from planlock.rows.errors import CellErrorSink
from planlock.rows.rows import Rows
from planlock.stats.statistic import IndexArray

type NamedColumn = tuple[str, NDArray[Any]]
"""A column's name in the file, and one value without NaN for each row."""


def validate_constant_within_groups(
    table: CellErrorSink, group: IndexArray, columns: Iterable[NamedColumn], message: str, hint: str
) -> None:
    """Report each cell of `columns` that differs from the first row with the same `group` code."""
    _, first_rows, group_indices = np.unique(group, return_index=True, return_inverse=True)
    for column, values in columns:
        table.add_cell_errors(values != values[first_rows][group_indices], column, message, hint)


def iter_partition_columns(
    rows: Rows, plan: Plan, endpoint_names: Collection[str], *, include_arm: bool
) -> Iterator[NamedColumn]:
    """Yield the arm, the subgroup levels and the `where` masks by which the named endpoints partition `rows`."""
    if include_arm and plan.arms:
        yield plan.arms.column, rows.arm
    for subgroup_name, level_codes in rows.levels.items():
        subgroup = plan.subgroups[subgroup_name]
        if plan.data.roll_up or any(name in subgroup.endpoints for name in endpoint_names):
            yield subgroup.column, level_codes
    for name in endpoint_names:
        if where := plan.endpoints[name].where:
            yield next(iter(where)), rows.where[name]
