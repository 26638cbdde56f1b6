"""Samples of binary events."""

from typing import override

import numpy as np

from planlock.catalogue.specs import Side
from planlock.designs.hooks.samples import OutcomeSampler, SampleRequest
from planlock.rows.samples import impute_outputs
from planlock.stats.statistic import Sample


class EventsSampler(OutcomeSampler):
    @override
    def build_sample(self, request: SampleRequest) -> Sample:
        reference = request.cohort.rows.truth.values
        worst_is_high = np.full(len(reference), request.imputation_direction is Side.ABOVE)
        has_event = impute_outputs(request.column, None, "event", request.policies, worst_is_high)
        return request.select_sample(reference == 1, has_event)
