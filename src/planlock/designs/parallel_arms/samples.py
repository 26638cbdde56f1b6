"""Division of the rows between a test arm and the control arm."""

from dataclasses import replace
from typing import override

from planlock.designs.hooks.samples import LayoutSampler, SampleRequest
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.rows.rows import Rows
from planlock.stats.statistic import BoolArray, Sample


class ParallelArmsSampler(LayoutSampler):
    @override
    def split_rows(self, plan: Plan, rows: Rows, endpoint: Endpoint, row_mask: BoolArray) -> list[BoolArray]:
        if not (endpoint.between and plan.arms):
            return [row_mask]
        return [row_mask & (rows.arm == code) for code in plan.arms.get_compared_codes(endpoint.arm)]

    @override
    def get_side_names(self, plan: Plan, endpoint: Endpoint) -> list[str]:
        if endpoint.between and plan.arms:
            return list(plan.arms.get_compared_names(endpoint.arm))
        return super().get_side_names(plan, endpoint)

    @override
    def extend_sample(self, sample: Sample, request: SampleRequest) -> Sample:
        """Where the independent unit is a randomised cluster, the subjects are still counted as such."""
        if request.cohort.resampling_unit is None:
            return sample
        return replace(sample, subject=request.cohort.unit[request.row_mask])
