"""What a typed file format stores about a column besides the text of its cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from planlock.tables.cells.arrays import BoolArray, IndexArray


@dataclass(frozen=True)
class ColumnMetadata:
    """Each mask has one element per row. None means that no cell has the property."""

    typed_mask: BoolArray | None = None
    """The cells stored as numbers. A point in their text is decimal, whatever `data.decimal` says."""
    percent_mask: BoolArray | None = None
    """The cells that a workbook displays multiplied by 100, with a percent sign."""
    value_labels: Mapping[str, str] = field(default_factory=dict)
    """The SPSS or Stata value label of each cell text that has one."""
    missing_values: tuple[str, ...] = ()
    """The cell texts that the file declares as user-missing."""

    def select_rows(self, indices: IndexArray) -> Self:
        return replace(
            self,
            typed_mask=None if self.typed_mask is None else self.typed_mask[indices],
            percent_mask=None if self.percent_mask is None else self.percent_mask[indices],
        )


def concatenate_metadata(metadata: Sequence[ColumnMetadata], row_counts: Sequence[int]) -> ColumnMetadata:
    """Return the metadata of the concatenation of columns that have `row_counts` rows."""

    def concatenate_masks(masks: Sequence[BoolArray | None]) -> BoolArray | None:
        if all(mask is None for mask in masks):
            return None
        pairs = zip(masks, row_counts, strict=True)
        return np.concatenate([np.zeros(count, bool) if mask is None else mask for mask, count in pairs])

    return ColumnMetadata(
        concatenate_masks([part.typed_mask for part in metadata]),
        concatenate_masks([part.percent_mask for part in metadata]),
        {text: label for part in metadata for text, label in part.value_labels.items()},
        tuple(text for part in metadata for text in part.missing_values),
    )
