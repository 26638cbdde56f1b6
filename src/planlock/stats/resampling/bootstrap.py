"""Intervals whose limits are order statistics of the replicates, and the tests that they invert.

A replicate that equals the null, or is undefined, counts against the claim. So a p-value is at most alpha exactly when
the limit lies strictly beyond the null.
"""

import math
from bisect import bisect_right
from collections.abc import Callable

import numpy as np
from scipy import special

from planlock.catalogue.specs import Side
from planlock.stats.inference import Inference, NoIntervalError
from planlock.stats.resampling.replicates import Replicates
from planlock.stats.statistic import FloatArray

# Values that agree to this many digits are ties: in floating point 0.85 - 0.90 is not 0.80 - 0.85.
_DIGITS = 12


class _SortedReplicates:
    """The defined replicates in order."""

    def __init__(self, replicates: Replicates) -> None:
        if not math.isfinite(replicates.estimate):
            raise NoIntervalError("The bootstrap gives no interval around an infinite estimate.")
        values = np.sort(replicates.values)
        self.resample_count, self.undefined, self.bounds = len(values), replicates.undefined, replicates.bounds
        values = values[: self.resample_count - self.undefined]
        quartiles = values[len(values) // 4 :: max(len(values) // 2, 1)]
        sides = [statistic.estimate for statistic in replicates.statistics if replicates.scale == "difference"]
        size = max(abs(value) for value in [replicates.estimate, *sides, *quartiles] if math.isfinite(value)) or 1
        self.decimals = min(_DIGITS - math.ceil(math.log10(size)), 300)
        self.values: FloatArray = values.round(self.decimals)
        self.estimate = self.round_value(replicates.estimate)
        if not len(values) or self.values[0] == self.values[-1]:
            raise NoIntervalError("Every resample gives the same value, so the bootstrap gives no interval.")

    def round_value(self, value: float) -> float:
        return float(np.float64(value).round(self.decimals))

    def build_inference(self, convert_tail: Callable[[float, Side], float]) -> Inference:
        """`convert_tail` maps the proportion of replicates that contradict a claim to its p-value."""
        ascending = {Side.ABOVE: self.values, Side.BELOW: -self.values[::-1]}
        # A limit must lie short of the estimate, or ties could leave an interval of no width.
        max_rank = {side: int(ascending[side].searchsorted(side * self.estimate)) for side in Side}

        def compute_rank_p_value(opposing_count: int, side: Side) -> float:
            tail = (1 + self.undefined + opposing_count) / (1 + self.resample_count)
            p = max(convert_tail(tail, side), 1 / (1 + self.resample_count)) if tail < 1 else 1.0
            return p if opposing_count < max_rank[side] else max(p, 0.5)

        def compute_limit(alpha: float, side: Side) -> float:
            passing = bisect_right(
                range(len(self.values)), alpha, key=lambda opposing_count: compute_rank_p_value(opposing_count, side)
            )
            if not passing:
                return self.bounds[0] if side is Side.ABOVE else self.bounds[1]
            # Adding zero turns -0.0 into 0.0.
            return side * float(ascending[side][passing - 1]) + 0.0

        def compute_p_value(null: float, side: Side) -> float:
            return compute_rank_p_value(
                int(ascending[side].searchsorted(side * self.round_value(null), side="right")), side
            )

        return Inference(compute_limit, compute_p_value)


def infer_percentile(replicates: Replicates) -> Inference:
    """p = (1 + replicates at or short of the null) / (1 + B); the limit is replicate number floor(alpha (B + 1)).

    Davison and Hinkley, Bootstrap Methods and their Application, 1997, sections 4.2 and 5.3.
    """
    return _SortedReplicates(replicates).build_inference(lambda tail, side: tail)


def infer_bca(replicates: Replicates) -> Inference:
    """The percentile interval at the level Φ(z0 + (z0 + z) / (1 - a (z0 + z))) (Efron, J Am Stat Assoc 1987;82:171).

    Φ(z0) is the proportion of replicates below the estimate, with ties as one half, and a is their `acceleration`.
    """
    ranked = _SortedReplicates(replicates)
    below, not_above = (int(ranked.values.searchsorted(ranked.estimate, side=end)) for end in ("left", "right"))
    if not_above == 0 or below == len(ranked.values):
        raise NoIntervalError("Every resample lies on one side of the estimate, so its bias cannot be corrected.")
    bias = float(special.ndtri((below + not_above) / (2 * len(ranked.values))))
    acceleration = replicates.acceleration

    def convert_tail(tail: float, side: Side) -> float:
        shifted = float(special.ndtri(tail)) - side * bias
        stretch = 1 + side * acceleration * shifted
        return float(special.ndtr(shifted / stretch - side * bias)) if stretch > 0 else float(shifted > 0)

    return ranked.build_inference(convert_tail)
