"""Samples of matched marks."""

from typing import override

import numpy as np

from planlock.designs.detection.values import apply_threshold, get_lesions, get_marks
from planlock.designs.hooks.samples import OutcomeSampler, SampleRequest
from planlock.protocol.plan import Plan
from planlock.stats.detection.matching import FALSE_POSITIVE
from planlock.stats.detection.metrics import UNMARKED, build_detection_sample
from planlock.stats.ragged import RaggedArray
from planlock.stats.statistic import BoolArray, IndexArray, Sample


class DetectionSampler(OutcomeSampler):
    @override
    def build_sample(self, request: SampleRequest) -> Sample:
        assert request.model
        rows = request.cohort.rows
        marks = get_marks(rows, str(request.model_name))
        if request.endpoint.spec.input_kind == "marks":
            marks = apply_threshold(marks, request.model)
        unit = request.cohort.get_endpoint_units(request.endpoint_name)
        sample = build_mark_sample(request.plan, get_lesions(rows), marks, unit, request.child_mask)
        return sample if request.row_mask.all() else sample.subset(request.row_mask)


def build_mark_sample(
    plan: Plan, lesions: RaggedArray, marks: RaggedArray, unit: IndexArray, lesion_mask: BoolArray | None = None
) -> Sample:
    """Return the sample of all rows. A mark on a lesion outside `lesion_mask` is neither a hit nor a false positive."""
    assert plan.matching
    scores, assignments = marks.values["score"], marks.values["lesion"]
    is_credited = assignments >= 0
    lesion_scores = RaggedArray(lesions.counts, np.full(len(lesions.values), UNMARKED))
    lesion_indices = lesions.starts[marks.row_indices[is_credited]] + assignments[is_credited]
    lesion_scores.values[lesion_indices] = scores[is_credited]
    if lesion_mask is not None:
        lesion_scores = lesion_scores.select_elements(lesion_mask)
    is_false_positive = assignments == FALSE_POSITIVE if plan.matching.extra_marks == "ignore" else ~is_credited
    false_positive_scores = RaggedArray(marks.count_selected(is_false_positive), scores[is_false_positive])
    return build_detection_sample(lesions.counts > 0, lesion_scores, false_positive_scores, unit)
