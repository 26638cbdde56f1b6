"""A continuity correction for the pairwise slopes of rounded values.

Rounding ties many slopes at exactly 1. A rank limit then stays at 1 when the slope of the unrounded values is near it.
"""

from dataclasses import replace

import numpy as np

from planlock.stats.agreement.slopes import compute_integer_scale, scale_to_integers
from planlock.stats.statistic import Sample

_MIN_TIED_FRACTION = 0.001
# 39 / 64 is near the golden ratio's 0.618, so any run of consecutive points covers the range evenly.
_OFFSET_FRACTIONS = (39 * np.arange(64) % 64 + 0.5) / 256


def split_rounded_pairs(sample: Sample) -> Sample | None:
    """Replace each point (x, y) by (x - e, y + e) and (x + e, y - e). None unless over 0.1% of pairs tie in y - x.

    e = h (39 i mod 64 + 1/2) / 256 for distinct point i = 0, 1, ... in the order of y - x and then x, where h is the
    smallest gap between values of x or between values of y. That spreads y - x evenly over a range of h. The slope
    between the two halves of a point is -1, which Passing-Bablok regression drops.
    """
    x, y = scale_to_integers(sample.truth, sample.output)
    tie_counts = np.unique_counts(y - x).counts
    gaps = np.concatenate([np.diff(np.unique(values)) for values in (x, y)])
    if not len(gaps) or (tie_counts * (tie_counts - 1)).sum() <= _MIN_TIED_FRACTION * len(x) * (len(x) - 1):
        return None
    order = np.lexsort([x, y - x])
    point_index = np.empty_like(order)
    point_index[order] = np.append(0, ((np.diff(x[order]) != 0) | (np.diff(y[order]) != 0)).cumsum())
    offsets = np.floor(gaps.min() * _OFFSET_FRACTIONS)[point_index % len(_OFFSET_FRACTIONS)]
    scale = compute_integer_scale(sample.truth, sample.output)
    return replace(
        sample.subset(np.tile(np.arange(len(x)), 2)),
        truth=np.concatenate([x - offsets, x + offsets]) / scale,
        output=np.concatenate([y + offsets, y - offsets]) / scale,
    )
