"""Arrays in which each row has any number of elements, such as the lesions of each case."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class RaggedArray:
    counts: NDArray[np.intp]
    """The number of elements of each row."""
    values: NDArray[Any]
    """The elements of all rows in row order, along the first axis."""

    @classmethod
    def from_row_indices(cls, row_indices: NDArray[np.intp], values: NDArray[Any], row_count: int) -> Self:
        """Group `values` by `row_indices`. The elements of a row keep their order."""
        return cls(np.bincount(row_indices, minlength=row_count), values[np.argsort(row_indices, kind="stable")])

    @cached_property
    def starts(self) -> NDArray[np.intp]:
        """The index in `values` of each row's first element."""
        return np.cumsum(self.counts) - self.counts

    @cached_property
    def row_indices(self) -> NDArray[np.intp]:
        """The row of each element."""
        return np.repeat(np.arange(len(self.counts)), self.counts)

    @property
    def positions(self) -> NDArray[np.intp]:
        """The index of each element within its row."""
        return np.arange(len(self.values)) - np.repeat(self.starts, self.counts)

    def take_rows(self, rows: NDArray[Any]) -> RaggedArray:
        """Return the rows that `rows`, a mask or row indices, selects."""
        counts = self.counts[rows]
        offsets = self.starts[rows] - (np.cumsum(counts) - counts)
        return RaggedArray(counts, self.values[np.arange(counts.sum()) + np.repeat(offsets, counts)])

    def append_rows(self, other: RaggedArray) -> RaggedArray:
        return RaggedArray(np.append(self.counts, other.counts), np.concatenate([self.values, other.values]))

    def count_selected(self, element_mask: NDArray[np.bool_]) -> NDArray[np.intp]:
        """Return the number of each row's elements in `element_mask`."""
        return np.bincount(self.row_indices[element_mask], minlength=len(self.counts))

    def select_elements(self, element_mask: NDArray[np.bool_]) -> RaggedArray:
        """Return the same rows with only the elements in `element_mask`."""
        return RaggedArray(self.count_selected(element_mask), self.values[element_mask])

    def compute_row_maxima(self) -> NDArray[np.float64]:
        """Return the largest element of each row, or -inf for an empty row."""
        maxima = np.full(len(self.counts), -np.inf)
        maxima[self.counts > 0] = np.maximum.reduceat(self.values, self.starts[self.counts > 0])
        return maxima
