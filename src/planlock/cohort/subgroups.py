"""The level of each row in each subgroup."""

from dataclasses import dataclass

import numpy as np

from planlock.protocol.plan import Plan
from planlock.protocol.subgroup import Grouping
from planlock.rows.levels import read_cut_column, read_grouping_levels, read_subgroup_levels
from planlock.stats.statistic import FloatArray, IndexArray
from planlock.tables.table import Table


@dataclass(frozen=True)
class SubgroupData:
    levels: dict[str, IndexArray]
    """By subgroup: each row's index in its `level_names`, or `MISSING`."""
    covariates: dict[str, FloatArray]
    """By column, for the columns that have `cuts` and no censored value."""
    baseline: dict[str, FloatArray]
    """See `Rows.baseline`."""
    notes: list[str]


def load_subgroups(table: Table, plan: Plan) -> SubgroupData:
    """Read the columns of `plan.subgroups` and `plan.baseline`. Cell errors are recorded on `table`."""
    subgroups = plan.row_subgroups
    groupings = [grouping for subgroup in subgroups.values() for grouping in subgroup.groupings]
    cut_column_names = dict.fromkeys(grouping.column for grouping in groupings if grouping.cuts)
    cut_columns = {name: read_cut_column(table, name) for name in cut_column_names}

    levels = {name: read_subgroup_levels(table, subgroup, cut_columns) for name, subgroup in subgroups.items()}
    covariates = {name: column.lower for name, column in cut_columns.items() if not column.is_censored}
    notes = [
        f"Column {name} has censored values. Their levels are certain, but its mean and quartiles are not reported."
        for name, column in cut_columns.items()
        if column.is_censored
    ]
    baseline = {name: _read_baseline_column(table, grouping) for name, grouping in plan.baseline.items()}
    return SubgroupData(levels, covariates, baseline, notes)


def _read_baseline_column(table: Table, grouping: Grouping) -> FloatArray:
    if not grouping.column_levels:
        return table.parse_numbers(grouping.column)
    codes = read_grouping_levels(table, grouping)
    return np.where(codes < 0, np.nan, codes)
