"""Read the tables of lesions and marks, assign their records to rows, and match them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from planlock.designs.detection.values import LesionValues, MarkValues
from planlock.protocol.detection import Lesions
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
from planlock.rows.context import LoadContext
from planlock.rows.identifiers import read_identifier_codes
from planlock.rows.levels import read_subgroup_levels
from planlock.rows.rows import OutputKey, Rows
from planlock.stats.detection import matching
from planlock.stats.ragged import RaggedArray
from planlock.stats.statistic import FloatArray, IndexArray
from planlock.tables.cells.arrays import Cells
from planlock.tables.cells.ranks import compute_ranks
from planlock.tables.table import MISSING, Table, read_child_table

_NOT_FOUND = -1


@dataclass(frozen=True)
class _LesionTable:
    table: Table
    """The lesions of the cases that the planned exclusions leave."""
    indices: RaggedArray
    """For each included row, its lesions' indices in `table`, in an order that does not depend on the file's."""
    geometry: FloatArray
    lines: IndexArray

    def group_values_by_row(self, values: NDArray[Any]) -> RaggedArray:
        """Return the lesions' `values`, which are in the order of `table`, for each included row."""
        return RaggedArray(self.indices.counts, values[self.indices.values])


def add_table_detections(context: LoadContext, rows: Rows, source: Lesions) -> Rows:
    """Return `rows` with the lesions as their reference, and the matched marks of each model as its output."""
    plan = context.plan
    lesions = _read_lesions(context, source)
    child_levels = {
        name: lesions.group_values_by_row(read_subgroup_levels(lesions.table, subgroup))
        for name, subgroup in plan.subgroups.items()
        if subgroup.table
    }
    lesions.table.raise_if_errors()
    outputs = {
        OutputKey(name): _read_marks(context, model, source, lesions)
        for name, model in plan.models.items()
        if model.marks
    }
    truth = replace(
        LesionValues.from_lesions(lesions.group_values_by_row(lesions.lines)),
        geometry=lesions.group_values_by_row(lesions.geometry),
    )
    return replace(rows, truth=truth, outputs={**rows.outputs, **outputs}, child_levels=child_levels)


def get_case_column(plan: Plan) -> str:
    """Return the column of `data` to which the `case` of a lesion or a mark refers."""
    return str(plan.data.cluster if plan.data.reader else plan.data.id)


def _encode_together(first: Cells, second: Cells) -> tuple[IndexArray, IndexArray]:
    """Return codes that are equal where the texts are."""
    codes = compute_ranks(pa.concat_arrays([first, second])).astype(np.intp)
    return codes[: len(first)], codes[len(first) :]


def _find_keys(keys: IndexArray, sought_keys: IndexArray) -> IndexArray:
    """Return the index of the first of `keys` that equals each of `sought_keys`, or `_NOT_FOUND`."""
    if not len(keys):
        return np.full(len(sought_keys), _NOT_FOUND)
    distinct_keys, first_indices = np.unique(keys, return_index=True)
    positions = np.minimum(distinct_keys.searchsorted(sought_keys), len(distinct_keys) - 1)
    return np.where(distinct_keys[positions] == sought_keys, first_indices[positions], _NOT_FOUND)


def _encode_parent_column(
    context: LoadContext, parent_column: str, table: Table, column: str
) -> tuple[IndexArray, IndexArray]:
    """Return the codes of all rows of the test set and of the child `table`. A value of no row is an error."""
    parent_codes, codes = _encode_together(context.full_table.get_cells(parent_column), table.get_cells(column))
    message = f"is not in the column {parent_column} of {context.files.main.name}."
    hint = "Write it exactly alike in both files. Every case needs a row there, even one that the plan excludes."
    table.add_cell_errors(~np.isin(codes, parent_codes), column, message, hint)
    return parent_codes, codes


def _read_required_numbers(table: Table, columns: Sequence[str]) -> FloatArray:
    """Return an array of shape (records, columns)."""
    numbers = np.empty((len(table), len(columns)))
    for index, column in enumerate(columns):
        numbers[:, index] = table.parse_numbers(column)
        table.add_cell_errors(np.isnan(numbers[:, index]), column, "is not a number.", "Fill it in.")
    return numbers


def _read_locations(table: Table, centre: Sequence[str], box: Sequence[str]) -> FloatArray:
    locations, axis_count = _read_required_numbers(table, centre or box), len(box) // 2
    for axis in range(axis_count):
        message = f"is not above {box[axis]}, so the box is empty."
        hint = "`box` lists the lower corner and then the upper corner, not a width and a height."
        is_empty = locations[:, axis_count + axis] <= locations[:, axis]
        table.add_cell_errors(is_empty, box[axis_count + axis], message, hint)
    return locations


def _read_lesions(context: LoadContext, source: Lesions) -> _LesionTable:
    plan, case_column = context.plan, str(source.case)
    assert plan.matching
    columns = [case_column, source.id, *source.centre, *source.box, source.diameter]
    for subgroup in plan.subgroups.values():
        columns += [grouping.column for grouping in subgroup.groupings if subgroup.table]
    table = read_child_table(context.files, source, plan.data, list(filter(None, columns)))
    row_cases, cases = _encode_parent_column(context, get_case_column(plan), table, case_column)
    row_cases = row_cases[context.included_mask]
    is_included = np.isin(cases, row_cases)
    table, cases = table.select_rows(is_included), cases[is_included]

    geometry = _read_locations(table, source.centre, source.box)
    if source.diameter:
        diameters = _read_required_numbers(table, [source.diameter])
        table.add_cell_errors(diameters[:, 0] <= 0, source.diameter, "is not above 0.", "Give the lesion’s diameter.")
        geometry = np.hstack([geometry, diameters / 2])
    elif plan.matching.radius:
        geometry = np.hstack([geometry, np.full((len(table), 1), plan.matching.radius)])
    identity = read_identifier_codes(table, source.id)[:, None] if source.id and len(table) else geometry
    order = np.lexsort([*identity.T, cases])
    is_repeated = np.zeros(len(table), np.bool_)
    is_repeated[order[1:]] = ~np.diff(np.c_[cases, identity][order], axis=0).any(axis=1)
    message = "is repeated within its case." if source.id else "has two lesions at the same position."
    table.add_cell_errors(is_repeated, source.id or case_column, message, "Keep one row for each lesion.")

    by_case = RaggedArray(np.bincount(cases, minlength=row_cases.max(initial=0) + 1), order)
    return _LesionTable(table, by_case.take_rows(row_cases), geometry, np.flatnonzero(is_included) + 1)


def list_read_columns(plan: Plan, model: Model) -> list[str]:
    """Return the columns that, with the case, identify the row of a mark of `model`."""
    if not plan.data.reader or model.standalone:
        return []
    return [plan.data.reader, plan.arms.column] if plan.arms else [plan.data.reader]


def _assign_marks_to_rows(context: LoadContext, table: Table, model: Model) -> RaggedArray:
    """Return the indices in `table` of each included row's marks. A standalone model's are repeated in each read."""
    plan, read_columns = context.plan, list_read_columns(context.plan, model)
    assert model.marks
    case_column = str(model.marks.case)
    row_keys, mark_keys = _encode_parent_column(context, get_case_column(plan), table, case_column)
    for column in read_columns:
        if plan.arms and column == plan.arms.column:
            # Labels of neither arm share one code, so they match only rows that the plan excludes.
            row_codes, codes = (
                np.maximum(source.parse_labels(column, plan.arms.names) + 1, 0)
                for source in (context.full_table, table)
            )
        else:
            row_codes, codes = _encode_parent_column(context, column, table, column)
        code_count = max(row_codes.max(), codes.max()) + 1
        row_keys, mark_keys = row_keys * code_count + row_codes, mark_keys * code_count + codes
    table.raise_if_errors()
    first_rows = _find_keys(row_keys, mark_keys)
    message = f"has no row with this {' and '.join(read_columns)} in {context.files.main.name}."
    table.add_cell_errors(first_rows == _NOT_FOUND, case_column, message, "Correct the mark, or add the read.")
    table.raise_if_errors()
    by_first_row = RaggedArray.from_row_indices(first_rows, np.arange(len(table)), len(row_keys))
    return by_first_row.take_rows(_find_keys(row_keys, row_keys[context.included_mask]))


def _read_marks(context: LoadContext, model: Model, lesion_source: Lesions, lesions: _LesionTable) -> MarkValues:
    plan, source = context.plan, model.marks
    assert source
    assert plan.matching
    columns = [source.case, source.score, source.lesion, *source.centre, *source.box, *list_read_columns(plan, model)]
    table = read_child_table(context.files, source, plan.data, list(filter(None, columns)))
    marks = _assign_marks_to_rows(context, table, model)
    is_included = np.bincount(marks.values, minlength=len(table)) > 0
    table, indices = table.select_rows(is_included), (np.cumsum(is_included) - 1)[marks.values]

    scores = np.zeros(len(indices))
    if source.score:
        scores = model.sign * _read_required_numbers(table, [source.score])[indices, 0]
    geometry = _read_locations(table, source.centre, source.box)[indices]
    if source.lesion:
        pairs = _read_matched_pairs(
            table, source.lesion, replace(marks, values=indices), lesions, str(lesion_source.id)
        )
    table.raise_if_errors()
    if not source.lesion:
        compute_affinity: matching.AffinityFunction = matching.compute_centre_affinity
        if plan.matching.min_overlap:
            compute_affinity = partial(matching.compute_box_affinity, plan.matching.min_overlap)
        lesion_geometry = lesions.group_values_by_row(lesions.geometry)
        pairs = matching.find_candidate_pairs(marks.row_indices, geometry, lesion_geometry, compute_affinity)
    assignments = matching.assign_by_score(pairs, scores, geometry)
    assignments -= np.where(assignments >= 0, lesions.indices.starts[marks.row_indices], 0)
    is_missing = np.zeros(len(marks.counts), np.bool_)
    output = MarkValues.from_marks(marks.row_indices, scores, assignments, marks.values + 1, is_missing)
    return replace(output, geometry=replace(marks, values=geometry))


def _read_matched_pairs(
    table: Table, column: str, marks: RaggedArray, lesions: _LesionTable, id_column: str
) -> matching.CandidatePairs:
    """Return the lesion that each mark names in `column`. `marks` holds each row's indices in `table`."""
    # pandas writes the id 7 as 7.0 in a column that has empty cells.
    lesion_ids, named_ids = _encode_together(
        *(
            pc.replace_substring_regex(cells, r"^([0-9]+)[.,]0+$", r"\1")
            for cells in (lesions.table.get_cells(id_column), table.get_cells(column))
        )
    )
    id_count = len(lesion_ids) + len(named_ids)
    mark_indices = np.flatnonzero((table.parse_labels(column, ()) != MISSING)[marks.values])
    lesion_indices = _find_keys(
        lesions.indices.row_indices * id_count + lesion_ids[lesions.indices.values],
        (marks.row_indices * id_count + named_ids[marks.values])[mark_indices],
    )
    is_unknown = np.zeros(len(table), np.bool_)
    is_unknown[marks.values[mark_indices[lesion_indices == _NOT_FOUND]]] = True
    hint = "Write the id as in the table of lesions. A false positive has an empty cell, or one in `data.missing`."
    table.add_cell_errors(is_unknown, column, "is not a lesion of this case.", hint)
    return matching.CandidatePairs(mark_indices, lesion_indices, np.zeros(len(mark_indices)))
