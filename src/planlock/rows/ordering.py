"""Row order that depends on the values alone. The bootstrap's draws follow it, so it must never change."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planlock.stats.statistic import IndexArray


def compute_row_order(sort_keys: Sequence[NDArray[Any]], *, stable: bool = True) -> IndexArray:
    """Return the permutation that sorts rows by `sort_keys`, most significant key first.

    `stable=False` is faster, and is correct where rows that tie on every key are equal in every column.
    """
    order = np.argsort(sort_keys[-1], stable=stable)
    for sort_key in reversed(sort_keys[:-1]):
        order = order[np.argsort(sort_key[order], stable=True)]
    return order


def compute_run_codes(sorted_keys: Sequence[NDArray[Any]]) -> IndexArray:
    """Return a code from 0 for each run of consecutive rows that are equal in all of `sorted_keys`."""
    starts_run = np.zeros(len(sorted_keys[0]), np.bool_)
    for key in sorted_keys:
        starts_run[1:] |= key[1:] != key[:-1]
    return np.cumsum(starts_run)
