"""Samples of a model's positive results."""

from typing import override

import numpy as np

from planlock.catalogue.specs import Side
from planlock.designs.hooks.samples import OutcomeSampler, SampleRequest
from planlock.rows.samples import impute_outputs
from planlock.stats.statistic import Sample


class PositiveResultsSampler(OutcomeSampler):
    @override
    def build_sample(self, request: SampleRequest) -> Sample:
        """Return the results. Worst-case imputation follows the endpoint's direction, not the reference."""
        reference = request.cohort.rows.truth.values
        worst_is_high = np.full(len(reference), request.imputation_direction is Side.ABOVE)
        is_positive = impute_outputs(request.column, request.model, "call", request.policies, worst_is_high)
        return request.select_sample(reference == 1, is_positive)
