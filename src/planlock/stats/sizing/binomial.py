"""Binomial probabilities, without the import time of `scipy.stats`."""

import math

import numpy as np
from scipy import special

from planlock.stats.statistic import FloatArray, IndexArray

_GOLDEN = (math.sqrt(5) - 1) / 2


def compute_binomial_tail(count: int, trials: int, probability: float) -> float:
    """P(X >= count)."""
    if count <= 0:
        return 1.0
    if count > trials:
        return 0.0
    return float(special.betainc(count, trials - count + 1, probability))


def list_probable_counts(trials: int, probability: float, max_count: int) -> tuple[IndexArray, FloatArray]:
    """The counts within four SDs of the mean, thinned to about `max_count`, with weights that add up to 1."""
    mean, half_width = trials * probability, 4 * math.sqrt(trials * probability * (1 - probability))
    if max_count == 1 or not half_width:
        return np.array([round(mean)]), np.ones(1)
    low, high = max(0, math.floor(mean - half_width)), min(trials, math.ceil(mean + half_width) + 1)
    stride = (high - low) // max_count + 1
    counts = np.arange(low, high + 1, stride)
    # Critical values are periodic, so evenly spaced counts could alias with them.
    counts = np.minimum(counts + (np.arange(len(counts)) * _GOLDEN % 1 * stride).astype(np.intp), trials)
    log = counts * special.logit(probability) - special.gammaln(counts + 1) - special.gammaln(trials - counts + 1)
    weights = np.exp(log - log.max())
    return counts, weights / weights.sum()
