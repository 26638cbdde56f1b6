"""Strata for studies that sampled by outcome."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from planlock.stats.statistic import IndexArray


def stratify_by_outcome(truth: NDArray[Any], unit: IndexArray) -> IndexArray:
    """For each unit, 2 if it has a reference-positive row, else 1 if a negative one, else 0. NaN is no reference."""
    strata = np.zeros(unit.max(initial=0) + 1, np.intp)
    np.maximum.at(strata, unit, np.nan_to_num(truth + 1).astype(np.intp))
    return strata
