"""The lesions and the matched marks of each row."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from planlock.protocol.model import Model
from planlock.rows.rows import ColumnValues, OutputKey, Rows
from planlock.stats.ragged import RaggedArray
from planlock.stats.statistic import BoolArray, FloatArray, IndexArray

MARK_DTYPE = np.dtype([("score", np.float64), ("lesion", np.int32), ("line", np.int32)])
"""`score` is oriented so that higher is more suspicious. `lesion` is the position of the credited lesion within the
row, `FALSE_POSITIVE` or `EXTRA_MARK`. `line` is the mark's row number in its table, or its component number."""


@dataclass(frozen=True, kw_only=True)
class LesionValues(ColumnValues):
    """The reference: 1 for a row with lesions, and 0 for a row without."""

    lesions: RaggedArray
    """Each lesion's row number in its table, or its component number."""
    geometry: RaggedArray | None = None
    """For the listing, and so dropped by `take_rows`: each lesion's centre and radius, or its box."""

    @classmethod
    def from_lesions(cls, lesions: RaggedArray, is_missing: BoolArray | bool = False) -> Self:
        values = np.where(is_missing, np.nan, lesions.counts > 0)
        return cls(values, np.zeros(len(values), np.bool_), lesions=lesions)

    def take_rows(self, indices: IndexArray) -> LesionValues:
        return LesionValues(self.values[indices], self.indeterminate[indices], lesions=self.lesions.take_rows(indices))


@dataclass(frozen=True, kw_only=True)
class MarkValues(ColumnValues):
    """A model's output: the number of marks of each row."""

    marks: RaggedArray
    """Elements of `MARK_DTYPE`."""
    geometry: RaggedArray | None = None
    """For the listing, and so dropped by `take_rows`: each mark's centre or box."""

    @classmethod
    def from_marks(
        cls,
        row_indices: IndexArray,
        scores: FloatArray,
        assignments: IndexArray,
        lines: IndexArray,
        is_missing: BoolArray,
    ) -> Self:
        """`is_missing` has one element for each row, and the other arrays one for each mark."""
        records = np.empty(len(scores), MARK_DTYPE)
        records["score"], records["lesion"], records["line"] = scores, assignments, lines
        marks = RaggedArray.from_row_indices(row_indices, records, len(is_missing))
        return cls(np.where(is_missing, np.nan, marks.counts), np.zeros_like(is_missing), marks=marks)

    def take_rows(self, indices: IndexArray) -> MarkValues:
        return MarkValues(self.values[indices], self.indeterminate[indices], marks=self.marks.take_rows(indices))


def get_lesions(rows: Rows) -> RaggedArray:
    assert isinstance(rows.truth, LesionValues)
    return rows.truth.lesions


def get_marks(rows: Rows, model_name: str) -> RaggedArray:
    output = rows.outputs[OutputKey(model_name)]
    assert isinstance(output, MarkValues)
    return output.marks


def apply_threshold(marks: RaggedArray, model: Model) -> RaggedArray:
    """Return the marks at or beyond the threshold of `model`, or all marks if it has none."""
    if model.threshold is None:
        return marks
    return marks.select_elements(marks.values["score"] >= model.sign * model.threshold)
