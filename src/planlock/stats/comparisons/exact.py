"""Exact conditional tests of two proportions, one-sided for the claim that first minus second is on `side` of zero."""

import numpy as np
from scipy import special

from planlock.catalogue.specs import Side
from planlock.stats.comparisons.paired_proportions import Pairs
from planlock.stats.comparisons.unpaired_proportions import Count
from planlock.stats.statistic import RowMean


def compute_mcnemar_p_value(first: RowMean, second: RowMean, side: Side) -> float:
    """P(X >= b) for X ~ Binomial(b + c, 1/2), where b of the b + c discordant pairs favour the claim.

    McNemar, Psychometrika 1947;12:153.
    """
    higher, lower = (first, second) if side is Side.ABOVE else (second, first)
    pairs = Pairs.from_means(higher, lower)
    return float(special.betainc(pairs.first_only, pairs.second_only + 1, 0.5)) if pairs.first_only else 1.0


def compute_fisher_p_value(first: RowMean, second: RowMean, side: Side) -> float:
    """The hypergeometric probability of at least as many events on the side claimed to be higher, given the margins.

    Fisher, J R Stat Soc 1935;98:39.
    """
    higher, lower = map(Count.from_mean, (first, second) if side is Side.ABOVE else (second, first))
    total = higher.events + lower.events
    events = np.arange(max(0, total - lower.rows), min(total, higher.rows) + 1)
    cells = np.array([events, higher.rows - events, total - events, lower.rows - total + events])
    probabilities = special.softmax(-special.gammaln(cells + 1).sum(axis=0))
    return min(float(probabilities[events >= higher.events].sum()), 1.0)
