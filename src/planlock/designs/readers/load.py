"""Read the reader of each row, and validate the reads against the planned design."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, override

import numpy as np
from numpy.typing import NDArray

from planlock.designs.parallel_arms.load import ParallelArmsLoader
from planlock.protocol.plan import Plan
from planlock.rows.context import LoadContext
from planlock.rows.groups import NamedColumn, validate_constant_within_groups
from planlock.rows.identifiers import PLACEHOLDERS, read_identifier_codes
from planlock.rows.rows import Rows
from planlock.stats.statistic import BoolArray, IndexArray
from planlock.tables.cells.arrays import match_pattern
from planlock.tables.table import Table


class ReadersLoader(ParallelArmsLoader):
    @override
    def list_columns(self, plan: Plan) -> Sequence[str]:
        return [str(plan.data.reader), *super().list_columns(plan)]

    @override
    def add_layout_data(self, context: LoadContext, rows: Rows) -> Rows:
        reader = _read_reader_codes(context.full_table, str(context.plan.data.reader))
        return replace(super().add_layout_data(context, rows), reader=reader[context.included_mask])

    @override
    def validate_rows(self, context: LoadContext, rows: Rows) -> None:
        message = "differs from the first read of this case, though no reader affects it."
        hint = "Repeat one value in all of a case's rows."
        columns = _iter_case_columns(rows, context.plan)
        validate_constant_within_groups(context.table, rows.subject, columns, message, hint)

    @override
    def validate_completeness(self, context: LoadContext) -> None:
        validate_reads(context)

    @override
    def list_sort_keys(self, rows: Rows) -> list[NDArray[Any]]:
        return [] if rows.reader is None else [rows.reader]


def _read_reader_codes(table: Table, column: str) -> IndexArray:
    """Return each row's reader, numbered from 0 in the natural order of the names."""
    # Among initials, `NA` is a reader.
    has_only_initials = match_pattern(table.get_cells(column), "^[A-Z]{2,3}$").all()
    codes = read_identifier_codes(table, column, PLACEHOLDERS - {"na"} if has_only_initials else PLACEHOLDERS)
    first_mask = _find_first_rows(codes, np.ones(len(codes), np.bool_))
    name_by_code = dict(zip(codes[first_mask].tolist(), table.select_rows(first_mask).get_texts(column), strict=True))
    order = sorted(name_by_code, key=lambda code: (_get_natural_sort_key(name_by_code[code]), code))
    return np.argsort(order)[codes]


def _get_natural_sort_key(name: str) -> list[tuple[int, str]]:
    """Return a key under which R2 precedes R10."""
    return [(len(part.lstrip("0")) if part.isdigit() else 0, part.lstrip("0")) for part in re.split(r"([0-9]+)", name)]


def _iter_case_columns(rows: Rows, plan: Plan) -> Iterator[NamedColumn]:
    """Yield the columns that belong to the case: the reference, and the outputs of standalone models."""
    if plan.reference:
        reference_column = next(iter(plan.reference.label_columns), plan.reference.value)
        if reference_column:
            yield reference_column, rows.truth.sort_keys[0]
    for key, output in rows.outputs.items():
        model = plan.models[key.model]
        column = model.column or model.measures.get(key.measure or "")
        if model.standalone and column:
            yield from ((column, sort_key) for sort_key in output.sort_keys)


def validate_reads(context: LoadContext) -> None:
    """Reject duplicate reads and, in a crossed design, a reader and case without a row in each arm.

    The plan may exclude that row. A planned read that is absent would bypass `data.on_missing` and the flow diagram.
    """
    table, plan, case, included_mask = context.full_table, context.plan, context.subject, context.included_mask
    case_column, reader_column = str(plan.data.cluster), str(plan.data.reader)
    reader = _read_reader_codes(table, reader_column)
    if plan.arms:
        arm, arm_count = table.parse_labels(plan.arms.column, plan.arms.names), len(plan.arms.names)
        in_one_arm, in_both_arms = f" in one {plan.arms.column}", " in both arms"
        hint = "Remove or exclude the copy."
    else:
        arm, arm_count = np.zeros_like(case), 1
        in_one_arm = in_both_arms = ""
        hint = "Remove the copy, or name the two conditions under `arms`."
    read_codes = (case * (reader.max(initial=0) + 1) + reader) * arm_count + arm
    duplicate_mask = included_mask & ~_find_first_rows(read_codes, included_mask)
    table.add_cell_errors(duplicate_mask, case_column, f"is read twice by one reader{in_one_arm}.", hint)
    if plan.data.reading_design == "incomplete":
        return

    cases, readers = np.unique(case[included_mask]), np.unique(reader[included_mask])
    distinct_read_mask = _find_first_rows(read_codes, np.isin(case, cases) & np.isin(reader, readers) & (arm >= 0))
    incomplete_cases = included_mask & (np.bincount(case, distinct_read_mask)[case] < len(readers) * arm_count)
    incomplete_readers = included_mask & (np.bincount(reader, distinct_read_mask)[reader] < len(cases) * arm_count)
    # One misspelt reader makes every case incomplete, and vice versa, so report the error that affects fewer rows.
    if incomplete_readers.sum() < incomplete_cases.sum():
        row_mask, column, counterpart = _find_first_rows(reader, incomplete_readers), reader_column, "case"
    else:
        row_mask, column, counterpart = _find_first_rows(case, incomplete_cases), case_column, "reader"
    message = f"does not have a row for every {counterpart}{in_both_arms}, so the design is not fully crossed."
    hint = (
        "Correct the name, or restore the missing rows. For a split-plot or other incomplete design, "
        "set `reading_design: incomplete` under `data`."
    )
    table.add_cell_errors(row_mask, column, message, hint)


def _find_first_rows(codes: IndexArray, row_mask: BoolArray) -> BoolArray:
    """Return the mask of the first row with each distinct code, among the rows in `row_mask`."""
    first_mask = np.zeros(len(codes), np.bool_)
    first_mask[np.flatnonzero(row_mask)[np.unique(codes[row_mask], return_index=True)[1]]] = True
    return first_mask
