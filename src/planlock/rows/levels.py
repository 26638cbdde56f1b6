"""The level of each record of a table in a subgroup. Cell errors are recorded on the table."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planlock.protocol.subgroup import Grouping, Subgroup
from planlock.protocol.wording import format_list, format_number
from planlock.rows.columns import read_label_codes
from planlock.rows.reading_changes import RowReadingChange
from planlock.stats.statistic import FloatArray, IndexArray
from planlock.tables.conditions import CensoredNumbers, read_censored_numbers
from planlock.tables.table import MISSING, Table


def read_subgroup_levels(
    table: Table, subgroup: Subgroup, cut_columns: Mapping[str, CensoredNumbers] = frozendict()
) -> IndexArray:
    """Return each record's index in `subgroup.level_names`, or `MISSING`. `cut_columns` have been read already."""
    codes = read_grouping_levels(table, subgroup, cut_columns)
    if not subgroup.crossed_with:
        return codes
    crossed_codes = read_grouping_levels(table, subgroup.crossed_with, cut_columns)
    pair_codes = codes * len(subgroup.crossed_with.column_levels) + crossed_codes
    return np.where((codes < 0) | (crossed_codes < 0), MISSING, pair_codes)


def read_grouping_levels(
    table: Table, grouping: Grouping, cut_columns: Mapping[str, CensoredNumbers] = frozendict()
) -> IndexArray:
    if not grouping.cuts:
        return read_label_codes(table, grouping.column, grouping.levels)
    return _apply_cuts(table, grouping, cut_columns.get(grouping.column) or read_cut_column(table, grouping.column))


def read_cut_column(table: Table, column: str) -> CensoredNumbers:
    numbers = read_censored_numbers(table, column)
    if numbers.is_censored:
        table.record_reading_change(RowReadingChange.CENSORED_VALUE)
    return numbers


def _apply_cuts(table: Table, grouping: Grouping, column: CensoredNumbers) -> IndexArray:
    codes = _count_cuts_reached(column.lower, grouping.cuts)
    if column.is_censored:
        ambiguous_mask = codes != _count_cuts_reached(column.upper, grouping.cuts)
        cuts = format_list([format_number(cut) for cut in grouping.cuts])
        message = f"is a limit that spans more than one level of the cuts {cuts}."
        table.add_cell_errors(ambiguous_mask, grouping.column, message, "Give the value itself.")
    codes[np.isnan(column.lower)] = MISSING
    return codes


def _count_cuts_reached(values: FloatArray, cuts: Sequence[float]) -> IndexArray:
    # For the few cuts that a plan has, this is several times as fast as a binary search.
    counts: NDArray[Any] = np.zeros(len(values), np.int32)
    for cut in cuts:
        counts += values >= cut
    return counts
