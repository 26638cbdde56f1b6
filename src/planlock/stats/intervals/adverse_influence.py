"""The influence of the adverse observation that a guarded design-based interval adds to a weighted sample."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from planlock.catalogue.guards import Guard
from planlock.catalogue.specs import Scale, Side
from planlock.stats.design_variance import get_sampling_design
from planlock.stats.intervals.reversible_rows import compute_reversed_weight_factors, find_reversible_outputs
from planlock.stats.metrics.weighted import WeightedStatistic
from planlock.stats.scales import compute_contrast_gradient, compute_contrast_influence
from planlock.stats.statistic import FloatArray, IndexArray, zero_cancellation_error

# Without a limit, reversing a whole cluster of 20 weakly correlated rows multiplies the required sample size by 4.
_MAX_REVERSED_ROW_COUNT = 8
# The samples with a large observed influence already have a large variance.
_OBSERVED_FRACTION = 1 / 5
_MIN_NET_FRACTION = 1 / 5


class AdverseInfluence(NamedTuple):
    """The two sizes of an influence that weakens the claim on one side."""

    extreme: float
    """q = max(m / 5, r, min(R, a m, 8 r)), or m if nothing can be reversed."""
    spread: float
    """h, from `_compute_spread`."""

    def compute_magnitude(self, guard: Guard) -> float:
        """Return e q + b h."""
        return guard.extreme_factor * self.extreme + guard.spread_factor * self.spread


def compute_adverse_influence(
    statistics: Sequence[WeightedStatistic], scale: Scale, cluster_factor: float
) -> dict[Side, AdverseInfluence]:
    """Return the `AdverseInfluence` for a claim on each side, with a = `cluster_factor`.

    In the adverse direction, m is the largest influence of an observed row or cluster, and r and R are the largest
    mean influence of a reversed row and of a reversed cluster.
    """
    design = get_sampling_design(statistics[0])
    observed = compute_contrast_influence(statistics, scale, len(design.weight))
    cluster_totals = np.asarray(np.bincount(design.cluster, observed), np.float64)
    hypothetical = list(_iter_hypothetical_influence(statistics, scale))
    cluster_weights, by_side = _compute_cluster_weights(statistics), {}
    for side in Side:
        extreme = max(float((-side * values).max(initial=0)) for values in (observed, cluster_totals))
        if hypothetical:
            row, cluster = (-side * np.hstack(hypothetical)).max(axis=1, initial=0).tolist()
            cluster = min(cluster, cluster_factor * extreme, _MAX_REVERSED_ROW_COUNT * row)
            extreme = max(_OBSERVED_FRACTION * extreme, row, cluster)
        spread = _compute_spread(cluster_weights, np.maximum(-side * cluster_totals, 0))
        by_side[side] = AdverseInfluence(extreme, spread)
    return by_side


def compute_added_influence(adverse: Mapping[Side, AdverseInfluence], guard: Guard) -> dict[Side, float]:
    """Return the signed influence g of the added observation. A net guard subtracts that of the other limit."""
    magnitudes = {side: influence.compute_magnitude(guard) for side, influence in adverse.items()}
    return {
        side: -side * max(magnitude - guard.is_net * magnitudes[Side(-side)], _MIN_NET_FRACTION * magnitude)
        for side, magnitude in magnitudes.items()
    }


def _compute_cluster_weights(statistics: Sequence[WeightedStatistic]) -> FloatArray:
    """Return each cluster's total weight over the rows of the estimate."""
    design = get_sampling_design(statistics[0])
    in_estimate = np.zeros(len(design.weight), np.bool_)
    for statistic in statistics:
        in_estimate[statistic.unit] = True
    return np.asarray(np.bincount(design.cluster, design.weight * in_estimate), np.float64)


def _compute_spread(weights: FloatArray, adverse_totals: FloatArray) -> float:
    """Return h = max(W) sqrt(Σ (z² / W) / Σ W), over the clusters' weights W and adverse influence values z.

    It is the influence of the cluster of the largest weight, had it the root mean square of the adverse residuals.
    Unlike the largest observed influence, it is not small in the samples that lack an extreme value.
    """
    has_weight = weights > 0
    return float(
        weights.max() * math.sqrt((adverse_totals[has_weight] ** 2 / weights[has_weight]).sum() / weights.sum())
    )


def _iter_hypothetical_influence(statistics: Sequence[WeightedStatistic], scale: Scale) -> Iterator[FloatArray]:
    """Yield the `_compute_cell_means` of the influence of rows with their reference, or one binary output, reversed.

    A sample with unequal weights often lacks the errors that have the largest weight, such as a false negative among
    the few verified negative results, and its variance is then too small.
    """
    row_count = len(get_sampling_design(statistics[0]).weight)
    sides = list(zip(compute_contrast_gradient(statistics, scale), statistics, strict=True))

    def to_design_rows(statistic: WeightedStatistic, values: FloatArray) -> FloatArray:
        return np.asarray(np.bincount(statistic.sample.unit, values, row_count), np.float64)

    if any(side.has_binary_reference for side in statistics):
        terms = np.array([slope * to_design_rows(side, side.reversed_reference_influence) for slope, side in sides])
        influence = zero_cancellation_error(terms.sum(axis=0), np.abs(terms[0]))
        factors = [to_design_rows(side, compute_reversed_weight_factors(side)) for side in statistics]
        for side in statistics:
            yield _compute_cell_means(statistics, side.sample.unit, influence * np.max(factors, axis=0))
    if statistics[0].sample.output.dtype == np.bool_:
        observed = [slope * side.compute_unit_influence(row_count) for slope, side in sides]
        for (slope, side), own in zip(sides, observed, strict=True):
            influence = sum(observed) - own + slope * to_design_rows(side, side.reversed_output_influence)
            yield _compute_cell_means(statistics, side.sample.unit[find_reversible_outputs(side)], influence)


def _compute_cell_means(statistics: Sequence[WeightedStatistic], rows: IndexArray, values: FloatArray) -> FloatArray:
    """Return two weighted means over the design's `rows`, with a column for each cell of stratum, class and results.

    The first is that of `values`, and the second that of their total over the row's cluster within the cell.
    """
    design = get_sampling_design(statistics[0])
    cell = design.stratum.copy()
    for statistic in statistics:
        sample = statistic.sample
        for column in (sample.truth, sample.output) if statistic.has_binary_reference else (sample.output,):
            if column.dtype == np.bool_:
                cell *= 2
                cell[sample.unit] += column
    cell, weight, values = cell[rows], design.weight[rows], values[rows]
    cluster_totals = values
    if design.is_clustered:
        _, group = np.unique(cell * len(design.cluster) + design.cluster[rows], return_inverse=True)
        cluster_totals = np.bincount(group, values)[group]
    cell_weights = np.bincount(cell, weight)
    sums = np.array(
        [
            zero_cancellation_error(np.asarray(np.bincount(cell, terms), np.float64), np.bincount(cell, np.abs(terms)))
            for terms in (weight * values, weight * cluster_totals)
        ]
    )
    return np.asarray(sums[:, cell_weights > 0] / cell_weights[cell_weights > 0])
