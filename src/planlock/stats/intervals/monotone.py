"""Lower limits of curve metrics that a further total failure cannot raise.

An effective sample size that is estimated from the outputs can grow with a further failure, by more than the estimate
falls. The minimum of the lower limits with and without the observed failures cannot.
"""

import itertools
from collections.abc import Callable, Iterator

import numpy as np

from planlock.catalogue.specs import Side
from planlock.stats.inference import Inference, widen_one_side
from planlock.stats.intervals.curve import infer_average_precision_beta, infer_partial_auc_wilson, infer_profile_score
from planlock.stats.intervals.effective_size import count_subjects
from planlock.stats.metrics.curve import AveragePrecision, Curve, CurvePoint, PartialAuc
from planlock.stats.statistic import IndexArray, Sample

MAX_OMITTED_COUNT = 8
"""Of both classes together. It bounds the cost at 44 further intervals."""


def find_total_failures(curve: Curve, failing_class: bool) -> IndexArray:
    """Return the subjects whose rows are all of `failing_class`, and in no concordant pair with the other class.

    They are ordered by mean rank, from the most wrong, and then by decreasing row count.
    """
    error_rank = curve.rank if failing_class else -curve.rank
    is_in_class = curve.truth == failing_class
    is_failure = is_in_class & (error_rank >= error_rank[~is_in_class].max())
    row_counts = np.bincount(curve.unit)
    subjects = np.flatnonzero((row_counts > 0) & (np.bincount(curve.unit, is_failure) == row_counts))
    mean_ranks = np.bincount(curve.unit, error_rank)[subjects] / row_counts[subjects]
    return subjects[np.lexsort((-row_counts[subjects], -mean_ranks))]


def iter_reduced_samples(curve: Curve) -> Iterator[Sample]:
    """Yield the sample without its first i positive and j negative total failures. Each class keeps two subjects."""
    failures = [
        find_total_failures(curve, failing_class)[: max(count_subjects(curve.unit[rows]) - 2, 0)][:MAX_OMITTED_COUNT]
        for failing_class, rows in ((True, curve.truth), (False, ~curve.truth))
    ]
    for positive_count, negative_count in itertools.product(*(range(len(subjects) + 1) for subjects in failures)):
        if 0 < positive_count + negative_count <= MAX_OMITTED_COUNT:
            omitted = np.append(failures[0][:positive_count], failures[1][:negative_count])
            yield curve.sample.subset(~np.isin(curve.unit, omitted))


def _infer_monotone[T: Curve](curve: T, build: Callable[[Sample], T], infer: Callable[[T], Inference]) -> Inference:
    """Return `infer(curve)`, with the minimum of its lower limit and those of the reduced samples."""
    return widen_one_side(infer(curve), Side.ABOVE, *(infer(build(sample)) for sample in iter_reduced_samples(curve)))


def infer_monotone_beta(precision: AveragePrecision) -> Inference:
    """`infer_average_precision_beta`, with a lower limit no higher than without the total failures."""
    return _infer_monotone(precision, AveragePrecision, infer_average_precision_beta)


def infer_monotone_profile_score(point: CurvePoint) -> Inference:
    """`infer_profile_score`, with a lower limit no higher than without the total failures."""
    return _infer_monotone(point, lambda sample: CurvePoint(sample, float(1 - point.false_rate)), infer_profile_score)


def infer_monotone_wilson(area: PartialAuc) -> Inference:
    """`infer_partial_auc_wilson`, with a lower limit no higher than without the total failures."""
    return _infer_monotone(
        area, lambda sample: PartialAuc(sample, float(1 - area.false_rate)), infer_partial_auc_wilson
    )
