"""Joining a file of predictions and a file of reference labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from planlock.protocol.data import Data
from planlock.tables.cells.arrays import (
    BoolArray,
    IndexArray,
    build_cells,
    compute_lengths,
    encode_dictionary,
    to_arrow,
)
from planlock.tables.cells.column import Column
from planlock.tables.cells.errors import CellErrors
from planlock.tables.cells.labels import compute_label_codes
from planlock.tables.cells.metadata import ColumnMetadata, concatenate_metadata
from planlock.tables.cells.ranks import compute_ranks
from planlock.tables.data_file import FileRole

type ColumnsByName = dict[str, Column]
type _Side = tuple[Column, IndexArray]
"""A column of one file, and for each joined row its index in that column or `NO_ROW`."""

NO_ROW = -1


@dataclass(frozen=True)
class JoinedColumns:
    columns: ColumnsByName
    label_file_columns: ColumnsByName
    unmatched_counts: dict[FileRole, int]


def join_labels(
    main: ColumnsByName, labels: ColumnsByName, data: Data, errors: CellErrors, shared_columns: Sequence[str]
) -> JoinedColumns:
    """Outer join on `data.join_column`: the rows of `main`, then those that only `labels` has.

    A column that both have must agree, unless it is among `shared_columns`, which are kept apart.
    """
    key = str(data.join_column)
    main_rows, label_rows = _match_rows(main[key], labels[key], data, errors)
    matched_mask = (main_rows != NO_ROW) & (label_rows != NO_ROW)
    for name in sorted((main.keys() & labels.keys()) - {key, *shared_columns}):
        main_side, label_side = (main[name], main_rows[matched_mask]), (labels[name], label_rows[matched_mask])
        conflicting_rows = main_rows[matched_mask][_find_conflicts(main_side, label_side, name, data)]
        errors.redact_cells(main[name], np.ones(len(main[name].cells), bool))
        message = "is not what the file of labels holds for this row."
        errors.add_errors(name, main[name], conflicting_rows, message, "Keep the column in one file only.")
    errors.raise_if_any()
    key_sides = [(main[key], main_rows), (labels[key], label_rows)]
    columns = {}
    for name in main | labels:
        sides = [(main[name], main_rows)] if name in main else []
        if name in labels and name not in shared_columns:
            sides.append((labels[name], label_rows))
        columns[name] = merge_columns(sides, key_sides)
    return JoinedColumns(
        columns,
        {name: merge_columns([(labels[name], label_rows)], key_sides) for name in shared_columns},
        {"data": int((label_rows == NO_ROW).sum()), "labels": int((main_rows == NO_ROW).sum())},
    )


def merge_columns(sides: Sequence[_Side], key_sides: Sequence[_Side]) -> Column:
    """Take each cell from the first of `sides` that has the row. Other rows are empty, and located by `key_sides`."""

    def get_location(row: int) -> tuple[str, int]:
        candidates = (*sides, *key_sides)
        return next(column.get_location(int(rows[row])) for column, rows in candidates if rows[row] != NO_ROW)

    # Index 0 is an empty cell, followed by the cells of each side.
    parts = [build_cells([""]), *(column.cells for column, _ in sides)]
    indices = np.zeros(len(sides[0][1]), np.intp)
    offset = 1
    for column, rows in sides:
        indices = np.where((indices == 0) & (rows != NO_ROW), rows + offset, indices)
        offset += len(column.cells)
    metadata = concatenate_metadata([ColumnMetadata(), *(column.metadata for column, _ in sides)], [*map(len, parts)])
    cells = pa.concat_arrays(parts).take(to_arrow(indices))
    return Column(cells, sides[0][0].role, get_location, metadata.select_rows(indices))


def _match_rows(main: Column, labels: Column, data: Data, errors: CellErrors) -> tuple[IndexArray, IndexArray]:
    """Return each joined row's index in `main` and in `labels`, or `NO_ROW`."""
    assert data.labels
    key = str(data.join_column)

    def add_errors(column: Column, row_mask: BoolArray, message: str, hint: str) -> None:
        errors.add_errors(key, column, np.flatnonzero(row_mask), message, hint)

    main_ids, label_ids = np.split(compute_ranks(pa.concat_arrays([main.cells, labels.cells])), [len(main.cells)])
    id_count = max(main_ids.max(), label_ids.max()) + 1
    main_counts, label_counts = (np.bincount(ids, minlength=id_count) for ids in (main_ids, label_ids))
    for column in (main, labels):
        add_errors(column, compute_lengths(column.cells) == 0, "is no identifier.", "Fill it in.")
    add_errors(labels, label_counts[label_ids] > 1, "is repeated.", "Keep one row of labels for it.")
    label_only_mask = main_counts[label_ids] == 0
    if data.labels.on_unmatched == "refuse":
        hint = "Write it exactly alike in both files, or count such rows with `on_unmatched: missing` in the plan."
        add_errors(main, label_counts[main_ids] == 0, "is not in the file of labels.", hint)
        add_errors(labels, label_only_mask, "is only in the file of labels.", hint)
    elif label_only_mask.all():
        message = "is not in the file of labels, and nor is any other."
        errors.add_errors(key, main, np.array([0]), message, "Write the identifiers exactly alike in both files.")
    label_row_by_id = np.full(id_count, NO_ROW)
    label_row_by_id[label_ids] = np.arange(len(label_ids))
    label_only_rows = np.flatnonzero(label_only_mask)
    main_rows = np.concatenate([np.arange(len(main_ids)), np.full(len(label_only_rows), NO_ROW)])
    return main_rows, np.concatenate([label_row_by_id[main_ids], label_only_rows])


def _find_conflicts(main_side: _Side, label_side: _Side, name: str, data: Data) -> IndexArray:
    """Return the indices of the matched rows in which the two files disagree on column `name`."""
    (main, main_rows), (labels, label_rows) = main_side, label_side
    label_texts, label_indices = encode_dictionary(labels.cells)
    if name in (data.id, data.cluster, data.reader):
        return np.flatnonzero(main.encode_exact_labels(label_texts, ())[main_rows] != label_indices[label_rows])
    main_texts, main_indices = encode_dictionary(main.cells)
    # Both sides are encoded by the label file's last spelling of each value.
    spellings = list({text.casefold(): text for text in label_texts if text and text not in data.missing}.values())
    actual = np.array(compute_label_codes(main_texts, spellings, data.missing))[main_indices[main_rows]]
    expected = np.array(compute_label_codes(label_texts, spellings, data.missing))[label_indices[label_rows]]
    return np.flatnonzero(actual != expected)
