"""Two proportions on the same rows."""

import math
from typing import NamedTuple, Self

import numpy as np

from planlock.catalogue.specs import NON_NEGATIVE, Scale
from planlock.stats.comparisons.contrast import PROPORTION_DIFFERENCE_BOUNDS, compute_z_score
from planlock.stats.inference import Inference, invert_score_test
from planlock.stats.scales import compute_contrast
from planlock.stats.statistic import RowMean


class Pairs(NamedTuple):
    """Rows by which of the two proportions they count toward. Effective counts need not be whole."""

    both: float
    first_only: float
    second_only: float
    neither: float

    @classmethod
    def from_means(cls, first: RowMean, second: RowMean) -> Self:
        return cls(*np.bincount(2 * first.values + second.values, minlength=4)[::-1].tolist())

    def swap_sides(self) -> Pairs:
        return Pairs(self.both, self.second_only, self.first_only, self.neither)


def _compute_tango_z(pairs: Pairs, null: float) -> float:
    """(b - c - n δ) / sqrt(n (2 q + δ (1 - δ))), where q is the MLE of the second-only proportion under δ.

    Tango, Stat Med 1998;17:891.
    """
    if null < 0:  # The mirror image adds no terms of opposite sign.
        return -_compute_tango_z(pairs.swap_sides(), -null)
    n, difference = sum(pairs), pairs.first_only - pairs.second_only
    spread = null * (1 - null)
    linear = (2 * n - difference) * null - pairs.first_only - pairs.second_only
    second_only = _solve_larger_root(2 * n, linear, -pairs.second_only * spread)
    return compute_z_score(difference - n * null, n * (2 * second_only + spread))


def _compute_nam_blackwelder_z(pairs: Pairs, null: float) -> float:
    """(a + b - R (a + c)) / sqrt(n (1 + R) q + (a + b + c) (R - 1)), with q as for Tango's test but under the ratio R.

    Nam and Blackwelder, Stat Med 2002;21:689, in the form of Tang, Tang and Chan, Stat Med 2003;22:1217.
    """
    if null < 1:
        return -_compute_nam_blackwelder_z(pairs.swap_sides(), 1 / null)
    a, b, c, _ = pairs
    n, either = sum(pairs), a + b + c
    second_only = _solve_larger_root(n * (1 + null), (a + c) * null**2 - either - c, c * (1 - null) * either / n)
    return compute_z_score(a + b - null * (a + c), n * (1 + null) * second_only + either * (null - 1))


def _solve_larger_root(a: float, b: float, c: float) -> float:
    """Of a x² + b x + c, for a > 0 >= c, without cancellation."""
    root = math.sqrt(b * b - 4 * a * c)
    return -2 * c / (root + b) if b > 0 else (root - b) / (2 * a)


def invert_paired_score_test(pairs: Pairs, scale: Scale, df: float = math.inf) -> Inference:
    """Tango's interval for the difference, or Nam and Blackwelder's for the ratio."""
    proportions = [(pairs.both + only) / sum(pairs) for only in (pairs.first_only, pairs.second_only)]
    compute_z, bounds = (
        (_compute_tango_z, PROPORTION_DIFFERENCE_BOUNDS)
        if scale == "difference"
        else (_compute_nam_blackwelder_z, NON_NEGATIVE)
    )
    return invert_score_test(
        float(compute_contrast(proportions, scale)), lambda null: compute_z(pairs, null), bounds, df=df
    )


def infer_paired_score(first: RowMean, second: RowMean, scale: Scale) -> Inference:
    """Tango's interval for the difference, or Nam and Blackwelder's for the ratio, of independent pairs."""
    return invert_paired_score_test(Pairs.from_means(first, second), scale)
