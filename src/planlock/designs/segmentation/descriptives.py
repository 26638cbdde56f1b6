"""Distributions of the measures that are computed from masks."""

import numpy as np

from planlock.designs.continuous.descriptives import ContinuousDescriber
from planlock.designs.hooks.descriptives import DescriptionRequest
from planlock.designs.segmentation.values import get_mask_values
from planlock.results.descriptives import Distribution
from planlock.rows.rows import OutputKey
from planlock.stats.statistic import BoolArray


class SegmentationDescriber(ContinuousDescriber):
    def describe_measure(
        self, request: DescriptionRequest, key: OutputKey, is_applicable: BoolArray
    ) -> Distribution | None:
        is_applicable = is_applicable & request.cohort.rows.truth.present
        column = get_mask_values(request.cohort.rows, key)
        if column is None:
            return super().describe_measure(request, key, is_applicable)
        distribution = super().describe_measure(request, key, is_applicable & ~column.is_excluded)
        if distribution is None:
            return None
        axis_counts = np.unique(column.axis_count[is_applicable & column.present]).tolist()
        return distribution.model_copy(
            update={
                "axis_count": axis_counts[0] if len(axis_counts) == 1 else None,
                "both_empty": int(np.count_nonzero(is_applicable & column.is_excluded)),
            }
        )
