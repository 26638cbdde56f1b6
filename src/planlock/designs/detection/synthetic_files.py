"""Synthetic tables or masks of lesions and marks, laid out so that any matching rule recovers the drawn hits."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planlock.designs.detection.generator import DetectionGenerator
from planlock.designs.detection.tables import get_case_column, list_read_columns
from planlock.protocol.detection import Lesions, LocatedRecords
from planlock.protocol.plan import Plan
from planlock.protocol.subgroup import Grouping
from planlock.stats.ragged import RaggedArray
from planlock.stats.sizing.latent import RandomStream
from planlock.stats.statistic import BoolArray, FloatArray, IndexArray
from planlock.synthetic.column_labels import format_cell_number
from planlock.synthetic.draw import assign_levels
from planlock.synthetic.table import SyntheticTable

# The distance between neighbouring lesions or marks, which exceeds any lesion's radius.
_POSITION_SPACING = 1e6
_LESION_SIZE = 8.0
_MASK_POSITIONS_PER_AXIS = 32


def write_detection_files(
    table: SyntheticTable, generator: DetectionGenerator, source: Lesions, directory: Path
) -> None:
    """Write the lesions and every model's marks into `directory`, for the rows of `table`."""
    plan = table.plan
    case = table.subject if plan.data.reader else np.arange(len(table.subject))
    # A stream of its own, so that every view of the plan draws the same lesions.
    stream = RandomStream(int(table.rows.truth @ np.arange(len(case))), 0)
    truth, outputs = generator.draw_detections(table.rows, case, stream)
    is_first_read = np.diff(case, prepend=-1) != 0
    lesion_positions = RaggedArray(truth.lesions.counts, truth.lesions.positions)
    if source.mask:
        _write_masks(table, source.mask, directory, lesion_positions, np.ones(len(lesion_positions.values)), case)
    else:
        _write_lesion_table(table, source, directory, _select_rows(lesion_positions, is_first_read))
    for key, output in outputs.items():
        model = plan.models[key.model]
        assert model.marks
        marks = _select_rows(output.marks, is_first_read) if model.standalone else output.marks
        is_credited = marks.values["lesion"] >= 0
        # False positives lie at negative positions, and so on no lesion.
        positions = np.where(is_credited, marks.values["lesion"], -1 - marks.positions)
        scores = model.sign * marks.values["score"]
        if model.marks.mask:
            owners = case if model.standalone else np.arange(len(case))
            _write_masks(table, model.marks.mask, directory, RaggedArray(marks.counts, positions), scores, owners)
            continue
        columns = {column: table.get_column(column)[marks.row_indices] for column in list_read_columns(plan, model)}
        columns |= _build_location_columns(table, model.marks, marks.row_indices, positions)
        if model.marks.score:
            columns[model.marks.score] = _format_numbers(plan, scores)
        if model.marks.lesion:
            columns[model.marks.lesion] = np.where(is_credited, _format_lesion_ids(positions), "")
        _write_csv(directory / str(model.marks.file), columns)


def _select_rows(array: RaggedArray, row_mask: BoolArray) -> RaggedArray:
    """Return `array` with the rows outside `row_mask` emptied."""
    return array.select_elements(row_mask[array.row_indices])


def _format_numbers(plan: Plan, values: NDArray[Any]) -> NDArray[Any]:
    return np.array([format_cell_number(plan, value, 12) for value in values.tolist()], object)


def _format_lesion_ids(positions: IndexArray) -> NDArray[Any]:
    return np.array([f"lesion-{position + 1}" for position in positions.tolist()], object)


def _build_location_columns(
    table: SyntheticTable, source: LocatedRecords, row_indices: IndexArray, positions: IndexArray
) -> dict[str, NDArray[Any]]:
    plan, axis_count = table.plan, len(source.box) // 2
    columns = {str(source.case): table.get_column(get_case_column(plan))[row_indices]}
    for column in (*source.centre, *source.box[:axis_count]):
        columns[column] = _format_numbers(plan, positions * _POSITION_SPACING)
    for column in source.box[axis_count:]:
        columns[column] = _format_numbers(plan, positions * _POSITION_SPACING + _LESION_SIZE)
    return columns


def _list_level_cells(plan: Plan, grouping: Grouping) -> NDArray[Any]:
    """Return one cell for each level of `grouping`. It is positive wherever a positive number is in the level."""
    if not grouping.cuts:
        return np.array(grouping.levels, object)
    first_cut = grouping.cuts[0]
    return _format_numbers(plan, np.array([first_cut / 2 if first_cut > 0 else first_cut - 1, *grouping.cuts]))


def _write_lesion_table(table: SyntheticTable, source: Lesions, directory: Path, positions: RaggedArray) -> None:
    plan, lesion_count = table.whole_plan, len(positions.values)
    columns = _build_location_columns(table, source, positions.row_indices, positions.values)
    if source.id:
        columns[source.id] = _format_lesion_ids(positions.values)
    for name, subgroup in plan.subgroups.items():
        if subgroup.table:
            shape = [len(grouping.column_levels) for grouping in subgroup.groupings]
            codes = np.unravel_index(assign_levels(plan, name, table.stream.draw_uniform(lesion_count)), shape)
            for grouping, level_codes in zip(subgroup.groupings, codes, strict=True):
                columns.setdefault(grouping.column, _list_level_cells(plan, grouping)[level_codes])
    if source.diameter:
        columns.setdefault(source.diameter, _format_numbers(plan, np.full(lesion_count, _LESION_SIZE)))
    _write_csv(directory / str(source.file), columns)


def _write_csv(path: Path, columns: Mapping[str, Sequence[str] | NDArray[Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows([list(columns), *zip(*columns.values(), strict=True)])


def _write_masks(
    table: SyntheticTable, column: str, directory: Path, positions: RaggedArray, values: FloatArray, owners: IndexArray
) -> None:
    """Write one mask for each code in `owners`, from its first row, with one voxel for each element of `positions`."""
    prefix = f"mask-{len(list(directory.iterdir()))}"
    paths = [f"{prefix}-{owner}.npy" for owner in owners.tolist()]
    table.set_column(column, paths)
    side = _MASK_POSITIONS_PER_AXIS
    for row in np.unique(owners, return_index=True)[1].tolist():
        elements = slice(positions.starts[row], positions.starts[row] + positions.counts[row])
        voxels = np.zeros((2 * side, 2 * side), np.float32)
        # Negative positions fill the grid from its end.
        voxels[::2, ::2][np.unravel_index(positions.values[elements] % side**2, (side, side))] = abs(values[elements])
        np.save(directory / paths[row], voxels)
