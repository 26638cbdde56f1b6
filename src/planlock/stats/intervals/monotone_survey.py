"""Guarded design-based limits of curve metrics that a further total failure cannot raise.

The variance of these metrics depends on the shape of the curve, and can fall with a further failure by more than the
estimate does. The rule is that of `planlock.stats.intervals.monotone`.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from planlock.catalogue.guards import Guard
from planlock.catalogue.specs import Side
from planlock.stats.design_variance import get_sampling_design
from planlock.stats.inference import Inference, NoIntervalError, widen_one_side
from planlock.stats.intervals import guarded_survey
from planlock.stats.intervals.monotone import iter_reduced_samples
from planlock.stats.metrics.curve import Auc
from planlock.stats.metrics.weighted import WeightedStatistic
from planlock.stats.statistic import Sample


def infer_beta(curve: WeightedStatistic, *, guard: Guard) -> Inference:
    """`guarded_survey.infer_beta`, with a lower limit no higher than without the total failures."""
    return infer_monotone(curve, partial(guarded_survey.infer_beta, bounds=curve.bounds, guard=guard))


def infer_monotone(curve: WeightedStatistic, infer: Callable[[WeightedStatistic], Inference]) -> Inference:
    """Return `infer(curve)`, with the minimum of its lower limit and those of the reduced samples."""
    inference, others = infer(curve), []
    for sample in _iter_reduced_weighted_samples(curve):
        with suppress(NoIntervalError):
            others.append(infer(curve.bind_sample(sample)))
    return widen_one_side(inference, Side.ABOVE, *others)


def _iter_reduced_weighted_samples(curve: WeightedStatistic) -> Iterator[Sample]:
    """Yield `iter_reduced_samples` of the clusters, each with the design of a study that did not draw the others."""
    sample, design = curve.sample, get_sampling_design(curve)
    cluster = design.cluster[sample.unit]
    # Tied failures are omitted in the order of their indices, which must not depend on the order of the rows.
    order = np.lexsort(
        (np.bincount(cluster, design.stratum[sample.unit]), -np.bincount(cluster, sample.sampling_weight))
    )
    by_cluster = Sample(truth=sample.truth, output=sample.output, unit=np.argsort(order)[cluster])
    for reduced in iter_reduced_samples(Auc(by_cluster)):
        is_kept = np.isin(by_cluster.unit, reduced.unit)
        if reduced_design := design.omit_clusters(cluster[~is_kept]):
            yield sample.subset(is_kept).attach_design(reduced_design, sample.unit[is_kept])
