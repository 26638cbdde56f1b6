"""The counts of lesions and marks, and the FROC curve with its pointwise band."""

from collections.abc import Iterator
from dataclasses import replace
from typing import override

import numpy as np

from planlock.catalogue.detection import CPM_RATES
from planlock.catalogue.metrics import METRICS
from planlock.catalogue.readers import to_reader_average_metric
from planlock.catalogue.specs import Method, MethodSelector, Metric
from planlock.designs.detection.samples import build_mark_sample
from planlock.designs.detection.values import apply_threshold, get_lesions, get_marks
from planlock.designs.hooks.descriptives import DescriptionRequest, OutcomeDescriber, RecordFields
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import choose_method
from planlock.results.detection import DetectionSummary, FrocPoint
from planlock.rows.disclosure import SubjectPartition
from planlock.rows.rows import OutputKey
from planlock.stats.detection.metrics import UNMARKED, find_rate_threshold, get_sample_scores
from planlock.stats.inference import NoIntervalError
from planlock.stats.statistic import BoolArray, Sample

# The rates of CPM come first, so that disclosure control keeps them in preference to the others.
_CURVE_RATES = (*CPM_RATES, 1 / 16, *(rate * 2**-0.5 for rate in CPM_RATES))


class DetectionDescriber(OutcomeDescriber):
    averages_over_readers = True

    @override
    def is_measurement(self, endpoint: Endpoint) -> bool:
        return False

    @override
    def build_findings(self, request: DescriptionRequest) -> RecordFields:
        return {"detection": tuple(_iter_summaries(request))}


def _iter_summaries(request: DescriptionRequest) -> Iterator[DetectionSummary]:
    plan, cohort = request.plan, request.cohort
    rows = cohort.rows
    for name, model in plan.models.items():
        if not (model.marks and OutputKey(name) in rows.outputs):
            continue
        row_mask = cohort.analysed & rows.truth.present & rows.outputs[OutputKey(name)].present
        if model.standalone:
            row_mask[row_mask] = np.diff(cohort.unit[row_mask], prepend=-1) != 0
        if plan.arms and not model.standalone:
            for code, arm in enumerate(plan.arms.names):
                yield _summarize_rows(request, name, arm, row_mask & (rows.arm == code))
        else:
            yield _summarize_rows(request, name, None, row_mask)


def _summarize_rows(request: DescriptionRequest, name: str, arm: str | None, row_mask: BoolArray) -> DetectionSummary:
    plan, rows, model = request.plan, request.cohort.rows, request.plan.models[name]
    assert model.marks
    lesions, marks = get_lesions(rows).take_rows(row_mask), get_marks(rows, name).take_rows(row_mask)
    shown_marks = apply_threshold(marks, model)
    reader = None if rows.reader is None or model.standalone else rows.reader[row_mask]
    scored_sample, sample = (
        replace(build_mark_sample(plan, lesions, selected, request.cohort.unit[row_mask]), group=reader)
        for selected in (marks, shown_marks)
    )
    lesion_scores, false_positives = get_sample_scores(sample)
    detected_count = int(np.count_nonzero(lesion_scores.values > UNMARKED))
    operating_point, method = None, None
    if len(lesions.values):
        rate, sensitivity = (
            _get_metric(metric, sample).build_statistic(sample).estimate
            for metric in ("false_positives_per_case", "lesion_sensitivity")
        )
        if np.isfinite(sensitivity):
            operating_point = FrocPoint(false_positives_per_case=rate, sensitivity=sensitivity)
    if operating_point and model.marks.has_scores:
        method = choose_method(MethodSelector("froc", True, readers=None if reader is None else "random"), None)
    return DetectionSummary(
        model=name,
        arm=arm,
        rows=len(lesions.counts),
        rows_with_lesions=int(np.count_nonzero(lesions.counts)),
        lesions=len(lesions.values),
        detected=detected_count,
        false_positives=len(false_positives.values),
        ignored_marks=len(shown_marks.values) - detected_count - len(false_positives.values),
        operating_point=operating_point,
        curve=tuple(_iter_curve_points(request, scored_sample, method)) if method else (),
        band_method=method.title if method else None,
    )


def _get_metric(name: str, sample: Sample) -> Metric:
    return METRICS[name] if sample.group is None else to_reader_average_metric(METRICS[name])


def _select_rates(sample: Sample, min_subject_count: int) -> list[float]:
    """Return the rates between any two of which lie the marks of no subject, or of `min_subject_count` subjects."""
    lesions, false_positives = get_sample_scores(sample)
    scores = np.concatenate([lesions.values, false_positives.values])
    unit = sample.unit[np.concatenate([lesions.row_indices, false_positives.row_indices])]
    partition = SubjectPartition(scores[scores > UNMARKED], unit[scores > UNMARKED], min_subject_count)
    thresholds = np.array([find_rate_threshold(false_positives, rate) for rate in _CURVE_RATES])
    return sorted(np.array(_CURVE_RATES)[partition.add_cuts(thresholds)].tolist())


def _iter_curve_points(request: DescriptionRequest, sample: Sample, method: Method) -> Iterator[FrocPoint]:
    metric = _get_metric("sensitivity_at_false_positives", sample)
    for rate in _select_rates(sample, request.min_subject_count):
        statistic = metric.build_statistic(sample, target=rate)
        point = FrocPoint(false_positives_per_case=rate, sensitivity=statistic.estimate)
        try:
            lower, upper = method.function()(statistic).compute_interval(request.plan.testing.confidence)
        except NoIntervalError:
            yield point
        else:
            yield point.model_copy(update={"lower": lower, "upper": upper})
