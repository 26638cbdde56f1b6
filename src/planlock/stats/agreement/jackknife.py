"""The jackknife over subjects, from the totals of a statistic."""

import numpy as np

from planlock.stats.agreement.moments import ROUNDING
from planlock.stats.inference import NoIntervalError
from planlock.stats.intervals.variance import validate_cluster_sizes
from planlock.stats.statistic import FloatArray, SumsStatistic


def compute_jackknife_values(statistic: SumsStatistic) -> FloatArray:
    """Return the estimate without each of the units that have rows. The sums of `statistic` have one group."""
    validate_cluster_sizes(statistic.unit)
    unit_totals = np.array([np.bincount(statistic.unit, term) for term in (None, *statistic.sums.terms)], float)
    with np.errstate(divide="ignore", invalid="ignore"):
        return statistic.formula(statistic.sums.observed - unit_totals[:, None, unit_totals[0] > 0])


def compute_jackknife_z_values(coefficient: SumsStatistic) -> FloatArray:
    """Return atanh of the jackknife values of a correlation. Raise `NoIntervalError` unless all are finite."""
    values = compute_jackknife_values(coefficient)
    if not (np.abs(values) <= 1 - ROUNDING).all():
        raise NoIntervalError(
            "Without one of the subjects the coefficient is undefined, 1 or -1, so the jackknife has no variance."
        )
    return np.asarray(np.arctanh(values))
