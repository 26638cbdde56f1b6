"""Samples of numeric values and per-case measures."""

from typing import override

import numpy as np

from planlock.catalogue.specs import Side
from planlock.designs.hooks.samples import OutcomeSampler, SampleRequest
from planlock.rows.samples import impute_outputs
from planlock.stats.statistic import Sample


class ContinuousSampler(OutcomeSampler):
    @override
    def build_sample(self, request: SampleRequest) -> Sample:
        """Return the values. Worst-case imputation takes the end of the metric's bounds in the imputation direction."""
        spec, reference = request.endpoint.spec, request.cohort.rows.truth.values
        worst_is_high = np.full(len(reference), request.imputation_direction is Side.ABOVE)
        output = impute_outputs(
            request.column, request.model, spec.input_kind, request.policies, worst_is_high, spec.bounds
        )
        return request.select_sample(reference, output)
