"""What scoring records about each row besides the value of a measure."""

from dataclasses import dataclass

from planlock.rows.rows import ColumnValues, OutputKey, Rows
from planlock.stats.statistic import BoolArray, IndexArray


@dataclass(frozen=True, kw_only=True)
class MaskValues(ColumnValues):
    """One measure of one model's masks."""

    is_excluded: BoolArray
    """Where both masks lack the structure, under `masks.both_empty: exclude`."""
    axis_count: IndexArray
    """The number of spatial axes, or 0 where a mask is missing."""

    def take_rows(self, indices: IndexArray) -> MaskValues:
        return MaskValues(
            self.values[indices],
            self.indeterminate[indices],
            is_excluded=self.is_excluded[indices],
            axis_count=self.axis_count[indices],
        )


def get_mask_values(rows: Rows, key: OutputKey) -> MaskValues | None:
    """Return None for a measure that was read from a column, rolled up or simulated."""
    column = rows.outputs[key]
    return column if isinstance(column, MaskValues) else None
