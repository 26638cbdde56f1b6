"""Columns of the line listing that the driver and the designs share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planlock.rows.rows import ColumnValues

type ListingColumns = dict[str, NDArray[Any]]
"""One-dimensional arrays by column name: numbers (NaN is an empty cell), booleans (1 and 0), or text."""


def build_value_columns(name: str, column: ColumnValues) -> ListingColumns:
    """Return the values under `name` and, if any is absent, the reason under `status.NAME`."""
    if column.present.all():
        return {name: column.values}
    statuses = ["missing and indeterminate", "missing", "indeterminate"]
    status = np.select([column.missing & column.indeterminate, column.missing, column.indeterminate], statuses, "")
    return {name: column.values, f"status.{name}": status}


def decode_labels(codes: NDArray[Any], labels: Sequence[str]) -> NDArray[Any]:
    """Return the element of `labels` at each of `codes`, and empty text for a code that is negative or NaN."""
    return np.array([*labels, ""], object)[np.where(codes >= 0, codes, -1).astype(np.intp)]
