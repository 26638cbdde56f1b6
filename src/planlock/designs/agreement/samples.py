"""Samples of a method comparison."""

from typing import override

import numpy as np

from planlock.catalogue.specs import UNBOUNDED, Side
from planlock.designs.continuous.samples import ContinuousSampler
from planlock.designs.hooks.samples import SampleRequest
from planlock.rows.samples import impute_outputs
from planlock.stats.statistic import Sample


class AgreementSampler(ContinuousSampler):
    @override
    def build_sample(self, request: SampleRequest) -> Sample:
        """For `within_tolerance`, a value that is imputed high is the reference itself, and one imputed low is -inf."""
        if request.endpoint.metric != "within_tolerance":
            return super().build_sample(request)
        reference = request.cohort.rows.truth.values
        worst_is_high = np.full(len(reference), request.imputation_direction is Side.ABOVE)
        output = impute_outputs(request.column, request.model, "value", request.policies, worst_is_high, UNBOUNDED)
        return request.select_sample(reference, np.where(output == np.inf, reference, output))
