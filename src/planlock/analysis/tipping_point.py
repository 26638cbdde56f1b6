"""The number of further worst-case subjects that would overturn a met hypothesis."""

from collections.abc import Callable
from functools import partial

import numpy as np

from planlock.analysis.evaluation import EndpointEvaluation
from planlock.results.diagnostics import TippingPoint
from planlock.stats.infer import EstimationResult, evaluate_estimands
from planlock.stats.sizing.search import find_first_true
from planlock.stats.statistic import RowMean
from planlock.stats.worst_case import ExtremeSubject, has_extreme_outputs, iter_extreme_subjects

# The search repeats the analysis about 20 times. These limits keep it to about a second.
_MAX_MEAN_ROW_COUNT = 200_000
_MAX_ROW_COUNT = 20_000
_MAX_RESAMPLED_ROW_COUNT = 10_000_000


def compute_tipping_point(evaluation: EndpointEvaluation, level: float) -> TippingPoint | None:
    """Return the tipping point of a hypothesis that was met at the one-sided `level`, or None if it has no worst case.

    The added subjects are all alike, and of the kind that overturns the hypothesis soonest. The search assumes that
    further ones never restore it. In a weighted sample, each is one row with the largest weight of its class.
    """
    result = evaluation.deciding_result.result
    metric = result.estimand.metric
    if not (metric.is_bounded and has_extreme_outputs(metric)):
        return None
    max_row_count = _get_max_row_count(result)
    if max(len(sample.unit) for sample in result.estimand.samples) > max_row_count:
        reason = f"It is not computed for more than {max_row_count:,} rows with this method."
        return TippingPoint(subjects=None, level=level, reason=reason)

    def is_overturned(subject: ExtremeSubject, count: int) -> bool:
        extended = evaluation.map_results(partial(_extend_result, evaluation, subject, count))
        return extended.p_value is None or extended.p_value > level or not extended.meets_estimate_requirement

    unit_count = int(np.count_nonzero(np.bincount(np.concatenate([sample.unit for sample in result.estimand.samples]))))
    tipping_count = unit_count + 1
    for subject in iter_extreme_subjects(result.estimand):
        tipping_count = _find_smaller_count(partial(is_overturned, subject), tipping_count)
    if tipping_count > unit_count:
        reason = "The hypothesis is still met when worst-case subjects double the sample."
        return TippingPoint(subjects=None, level=level, reason=reason)
    return TippingPoint(subjects=tipping_count, level=level)


def _find_smaller_count(is_overturned: Callable[[int], bool], best_count: int) -> int:
    """Return the first count below `best_count` at which `is_overturned` holds, or else `best_count`."""
    if best_count == 1 or not is_overturned(best_count - 1):
        return best_count
    return find_first_true(is_overturned, 1, best_count - 1, 1)


def _get_max_row_count(result: EstimationResult) -> int:
    if result.resample_count:
        return _MAX_RESAMPLED_ROW_COUNT // result.resample_count
    is_mean = all(isinstance(statistic, RowMean) for statistic in result.statistics)
    return _MAX_MEAN_ROW_COUNT if is_mean and not result.estimand.method.is_slow else _MAX_ROW_COUNT


def _extend_result(
    evaluation: EndpointEvaluation, subject: ExtremeSubject, count: int, result: EstimationResult
) -> EstimationResult:
    assert evaluation.resampling
    estimand, resampling = subject.append_copies(result.estimand, evaluation.resampling, count)
    return evaluate_estimands([estimand], resampling)[0]
