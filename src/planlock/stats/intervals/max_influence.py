"""The largest influence of one subject on a metric, whether or not the sample has such a subject."""

import numpy as np

from planlock.stats.intervals.effective_size import compute_kish_size
from planlock.stats.metrics.classes import ClassAverage, Kappa
from planlock.stats.metrics.confusion import TwoByTwo
from planlock.stats.metrics.curve import Auc, Curve, CurvePoint, PartialAuc
from planlock.stats.metrics.risk import StandardisedNetBenefit
from planlock.stats.statistic import IndexArray, RowMean, Statistic

# Changes to TP, FN, FP and TN: one result among the positives becomes incorrect, then correct; likewise for negatives.
_FLIPS = np.array([[-1, 1, 0, 0], [1, -1, 0, 0], [0, 0, 1, -1], [0, 0, -1, 1]]).T


def split_units_by_class(statistic: Statistic) -> list[IndexArray]:
    """The rows' units, split into positives and negatives where the metric depends on both."""
    if not isinstance(statistic, Curve | TwoByTwo):
        return [statistic.unit]
    return [statistic.unit[statistic.sample.truth], statistic.unit[~statistic.sample.truth]]


def compute_max_subject_influence(statistic: Statistic) -> float:
    """Return the change in the estimate if the outputs of one subject become incorrect."""
    units = split_units_by_class(statistic)
    fractions = [1 / compute_kish_size(unit) if len(unit) else 0.0 for unit in units]
    match statistic:
        case ClassAverage():
            parts = zip(statistic.class_weights.tolist(), statistic.parts, strict=True)
            return float(
                max(
                    _compute_max_observed_influence(statistic),
                    *(fraction * compute_max_subject_influence(part) for fraction, part in parts if fraction),
                )
            )
        case Kappa():
            return fractions[0] * float(statistic.costs.max()) / statistic.chance_cost
        case StandardisedNetBenefit():
            return statistic.worst_error / compute_kish_size(statistic.positives)
        case Auc():
            # The subject's placements move by one half, as from the top of the ranking to chance.
            return max(fractions) / 2
        case PartialAuc():
            return max(fractions) * float(statistic.false_rate)
        case CurvePoint():
            # A subject of the other class moves the threshold, which matters most where the curve is steep.
            return max(fractions[0], _compute_max_observed_influence(statistic))
        case Curve():
            return fractions[0]
        case TwoByTwo():
            steps = _compute_single_error_effects(statistic)
            return max(
                step * fraction * len(unit) for step, fraction, unit in zip(steps, fractions, units, strict=True)
            )
        case RowMean(values=values) if values.dtype == np.bool_:
            return fractions[0]
    # The influence of one row is unbounded here, so the observed maximum is used.
    return _compute_max_observed_influence(statistic)


def _compute_max_observed_influence(statistic: Statistic) -> float:
    """How far the most influential subject lies from the median one."""
    influence = statistic.compute_unit_influence()[np.bincount(statistic.unit) > 0]
    return float(np.abs(influence - np.median(influence)).max())


def _compute_single_error_effects(table: TwoByTwo) -> list[float]:
    """For each class, the smaller of the changes that reversing one of its results can make."""
    counts = table.sums.observed + _FLIPS
    with np.errstate(divide="ignore", invalid="ignore"):
        changes = np.abs(table.formula(counts) - table.estimate)
    changes[(counts[0] < 0).any(axis=0) | np.isnan(changes)] = np.inf
    return [step if step < np.inf else 0.0 for step in changes.reshape(2, 2).min(axis=1).tolist()]
