"""The lesions and the matched marks in the line listing."""

from collections.abc import Sequence
from typing import override

import numpy as np

from planlock.designs.detection.values import LesionValues, MarkValues
from planlock.designs.hooks.listing import ChildTable, OutcomeLister
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.rows.listing import ListingColumns, decode_labels
from planlock.rows.rows import Rows
from planlock.stats.detection.matching import EXTRA_MARK, FALSE_POSITIVE
from planlock.stats.ragged import RaggedArray


class DetectionLister(OutcomeLister):
    @override
    def build_child_tables(self, plan: Plan, rows: Rows) -> dict[str, ChildTable]:
        """`lesion` and `mark` are row numbers in the source tables, or component numbers in the masks."""
        if not isinstance(rows.truth, LesionValues):
            return {}
        lesions = rows.truth.lesions
        columns: ListingColumns = {"lesion": lesions.values, **_build_geometry_columns(rows.truth.geometry)}
        for name, levels in rows.child_levels.items():
            columns[f"subgroup.{name}"] = decode_labels(levels.values, plan.subgroups[name].level_names)
        tables = [
            _build_mark_table(plan, key.model, output, lesions)
            for key, output in rows.outputs.items()
            if isinstance(output, MarkValues)
        ]
        marks = ChildTable(
            np.concatenate([table.row_indices for table in tables]),
            {
                name: np.concatenate([table.columns.get(name, table.row_indices * np.nan) for table in tables])
                for name in dict.fromkeys(name for table in tables for name in table.columns)
            },
        )
        return {"lesions": ChildTable(lesions.row_indices, columns), "marks": marks}

    @override
    def list_r_scripts(self, plan: Plan, endpoint: Endpoint) -> Sequence[str]:
        return ("detection.R",)


def _build_geometry_columns(geometry: RaggedArray | None) -> ListingColumns:
    """Return the columns of `centre` or `box` in the plan's order, followed for a lesion's centre by its radius."""
    columns = () if geometry is None else geometry.values.T
    return {f"geometry.{number}": column for number, column in enumerate(columns, start=1)}


def _build_mark_table(plan: Plan, model_name: str, output: MarkValues, lesions: RaggedArray) -> ChildTable:
    marks = output.marks
    assignments = marks.values["lesion"]
    is_credited = assignments >= 0
    lesion_numbers = np.full(len(assignments), np.nan)
    lesion_numbers[is_credited] = lesions.values[(lesions.starts[marks.row_indices] + assignments)[is_credited]]
    columns: ListingColumns = {
        "model": np.full(len(assignments), model_name, object),
        "mark": marks.values["line"],
        "score": plan.models[model_name].sign * marks.values["score"],
        "match": np.select([assignments == FALSE_POSITIVE, assignments == EXTRA_MARK], ["none", "extra"], "credited"),
        "lesion": lesion_numbers,
        **_build_geometry_columns(output.geometry),
    }
    return ChildTable(marks.row_indices, columns)
