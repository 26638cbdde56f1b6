"""The number of independent rows that gives the same variance as a set of clustered rows."""

import math
from typing import NamedTuple

import numpy as np

from planlock.stats.intervals.variance import compute_mean_components
from planlock.stats.statistic import BoolArray, FloatArray, IndexArray


class EffectiveSize(NamedTuple):
    rows: float
    df: float
    """One less than the number of subjects; infinite where each has one row, so that nothing was estimated."""


def count_subjects(unit: IndexArray) -> int:
    return int(np.count_nonzero(np.bincount(unit)))


def compute_kish_size(unit: IndexArray, weight: FloatArray | None = None) -> float:
    """Return (Σ m)² / Σ m² for subjects with m rows: the effective size at a correlation of 1 (Kish, 1965).

    With `weight`, m is the total weight of a subject's rows.
    """
    totals = np.bincount(unit, weight)
    return float(totals.sum()) ** 2 / float((totals**2).sum())


def compute_guarded_size(proportion: float, variance: float, worst_case_size: float, unobserved_errors: float) -> float:
    """Return (p (1 - p) + c / n0) / (V + c / n0²): the effective size p (1 - p) / V, shrunk toward n0.

    p is `proportion`, V its `variance`, n0 `worst_case_size` and c `unobserved_errors`. A sample with few errors tends
    to lack the large ones, such as a subject that fails in every row, so V is too small when p is too high.
    """
    return (proportion * (1 - proportion) + unobserved_errors / worst_case_size) / (
        variance + unobserved_errors / worst_case_size**2
    )


def compute_effective_size(events: BoolArray, unit: IndexArray) -> EffectiveSize:
    """`compute_guarded_size` with c = 1/2 for a proportion's between-subject variance, capped at the row count."""
    rows, subjects = len(unit), count_subjects(unit)
    if subjects == rows:
        return EffectiveSize(rows, math.inf)
    variance = compute_mean_components((events.astype(np.float64), unit)).variance
    return EffectiveSize(
        min(compute_guarded_size(float(events.mean()), variance, compute_kish_size(unit), 0.5), rows), subjects - 1
    )
