"""The study's data: one CSV file for each group, with a row for each grid, cell, quantity and method."""

import csv
import math
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, get_type_hints

from simulations.harness import Key, Measurement

DATA_DIRECTORY = Path(__file__).parent / "data"
MAX_TYPE_I_ERROR = 0.04

_CELL_FIELDS = {"group": str, "grid": str, "setting": str, "is_stress": bool}
Row = NamedTuple("Row", list((_CELL_FIELDS | get_type_hints(Key) | get_type_hints(Measurement)).items()))
"""A `Key` and its `Measurement` in one cell."""


class Summary(NamedTuple):
    """One method for one quantity, over the cells of a grid. NaN where no cell applies."""

    cell_count: int
    mean_type_i_error: float
    max_type_i_error: float
    mean_size_ratio: float
    max_size_ratio: float
    """Like the mean, over the regular cells in which the textbook method is within `MAX_TYPE_I_ERROR`."""
    max_stress_type_i_error: float


def _format_value(value):
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.4g}"
    return int(value) if isinstance(value, bool) else value


def write_rows(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([Row._fields, *(map(_format_value, row) for row in rows)])


def read_rows(path):
    parsers = {str: str, int: int, bool: lambda text: text == "1", float: lambda text: float(text or "nan")}
    with path.open(encoding="utf-8", newline="") as file:
        return [
            Row(**{name: parsers[kind](record[name]) for name, kind in get_type_hints(Row).items()})
            for record in csv.DictReader(file)
        ]


def store_grid_rows(group, grid, rows):
    """Replace the rows of `grid` in the data file of `group`."""
    path = DATA_DIRECTORY / f"{group}.csv"
    other_rows = [row for row in read_rows(path) if row.grid != grid] if path.exists() else []
    write_rows(path, sorted([*other_rows, *rows], key=lambda row: row.grid))


def _compute_mean_and_max(values):
    values = [value for value in values if not math.isnan(value)]
    return (fmean(values), max(values)) if values else (math.nan, math.nan)


def select_size_ratio_rows(rows):
    """Return the regular rows of the cells and quantities in which the textbook method holds its type I error."""
    valid = {
        (row.group, row.setting, row.quantity)
        for row in rows
        if row.is_textbook and not row.is_stress and row.type_i_error <= MAX_TYPE_I_ERROR
    }
    return [row for row in rows if (row.group, row.setting, row.quantity) in valid]


def summarise_rows(rows, get_key):
    """Return the `Summary` of the rows of one grid for each value of `get_key(row)`."""
    rows_by_key, size_ratios = defaultdict(list), defaultdict(list)
    for row in rows:
        rows_by_key[get_key(row)].append(row)
    for row in select_size_ratio_rows(rows):
        size_ratios[get_key(row)].append(row.size_ratio)
    summaries = {}
    for key, key_rows in rows_by_key.items():
        regular = [row.type_i_error for row in key_rows if not row.is_stress]
        _, max_stress = _compute_mean_and_max(row.type_i_error for row in key_rows if row.is_stress)
        summaries[key] = Summary(
            len(regular), *_compute_mean_and_max(regular), *_compute_mean_and_max(size_ratios[key]), max_stress
        )
    return summaries
