"""Samples of a binary outcome."""

from typing import Any, override

import numpy as np
from numpy.typing import NDArray

from planlock.catalogue.specs import UNBOUNDED
from planlock.designs.hooks.samples import OutcomeSampler, SampleRequest
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.rows.rows import ColumnValues, Rows
from planlock.rows.samples import impute_outputs
from planlock.stats.metrics.bands import assign_bands
from planlock.stats.statistic import BoolArray, Sample


def impute_against_reference(request: SampleRequest, column: ColumnValues, is_positive: BoolArray) -> NDArray[Any]:
    """Return `column` with each missing output imputed against `is_positive`, or toward it for a comparator."""
    worst_is_high = is_positive == request.favors_model
    return impute_outputs(column, request.model, request.endpoint.spec.input_kind, request.policies, worst_is_high)


class BinarySampler(OutcomeSampler):
    def get_positive_code(self, plan: Plan, endpoint: Endpoint) -> int:
        """Return the value of `Rows.truth` that means reference-positive."""
        return 1

    @override
    def build_sample(self, request: SampleRequest) -> Sample:
        is_positive = request.cohort.rows.truth.values == 1
        model, band = request.model, request.endpoint.band
        if model and model.bands and band:
            # An output that is imputed as positive or negative lies in the outermost band.
            scores = impute_outputs(request.column, model, "value", request.policies, is_positive, UNBOUNDED)
            is_in_band = assign_bands(model.sign * scores, model.bands.cuts) == model.bands.get_index(band)
            return request.select_sample(is_positive, is_in_band)
        return request.select_sample(is_positive, impute_against_reference(request, request.column, is_positive))

    @override
    def get_denominator_mask(self, plan: Plan, rows: Rows, endpoint: Endpoint) -> BoolArray:
        if endpoint.spec.reference_class is None or endpoint.average:
            return super().get_denominator_mask(plan, rows, endpoint)
        is_positive = rows.truth.values == self.get_positive_code(plan, endpoint)
        return np.asarray(~rows.truth.present | (is_positive == endpoint.spec.reference_class))
