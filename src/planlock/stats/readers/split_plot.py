"""The assignment of cases to readers in a split-plot design."""

import numpy as np

from planlock.stats.statistic import BoolArray, IndexArray


def assign_reads(case_ranks: IndexArray, reader_count: int, group_count: int) -> BoolArray:
    """Return the mask of shape (cases, readers) of the planned reads. Both are assigned to groups in rotation."""
    return np.asarray(case_ranks[:, None] % group_count == np.arange(reader_count) % group_count)
