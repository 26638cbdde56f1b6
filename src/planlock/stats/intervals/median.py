"""An interval for a median."""

import math

import numpy as np
from scipy import special

from planlock.catalogue.specs import Side
from planlock.stats.inference import Inference, NoIntervalError, apply_t_distribution
from planlock.stats.intervals.effective_size import compute_effective_size
from planlock.stats.metrics.values import Median


def infer_order_statistics(median: Median) -> Inference:
    """Inverts the sign test (Thompson, Ann Math Stat 1936;7:122), for clustered rows at their effective size.

    A value equal to the null counts against the claim, so a limit that equals the null does not reject it. Where ties
    would put a limit on the estimate, it moves out to the next distinct value.
    """
    values, rows = median.values, len(median.values)
    if values.min() == values.max():
        raise NoIntervalError(f"All {rows:,} values are equal, and an interval for the median needs 2 distinct values.")
    halves = values > median.estimate, values < median.estimate
    size = min(compute_effective_size(half, median.unit) for half in halves if half.any())
    counts = np.arange(1, rows + 1) * size.rows / rows
    # The p-value when 1, 2, ... values lie beyond the null.
    tails = special.betainc(counts, size.rows - counts + 1, 0.5)
    # For each side, oriented so that the claim is "above": what the limit is, for each of those counts.
    limits = {}
    for side in Side:
        descending = np.sort(side * values)[::-1]
        below_estimate = descending[descending < side * median.estimate]
        limits[side] = np.minimum(descending, below_estimate[0]) if len(below_estimate) else descending

    def compute_limit(alpha: float, side: Side) -> float:
        rejecting = limits[side][tails <= alpha]
        return side * (float(rejecting[0]) if len(rejecting) else -math.inf)

    def compute_p_value(null: float, side: Side) -> float:
        return float(tails[limits[side] > side * null].min(initial=1.0))

    return apply_t_distribution(Inference(compute_limit, compute_p_value), size.df)
