"""Samples of counts with their exposure."""

from dataclasses import replace
from typing import override

from planlock.designs.hooks.samples import OutcomeSampler, SampleRequest
from planlock.protocol.endpoint import Endpoint
from planlock.rows.rows import ColumnValues
from planlock.stats.statistic import Sample
from planlock.stats.trials.columns import EXPOSURE_COLUMN


def get_exposure_key(endpoint: Endpoint) -> str:
    """Return the key of the endpoint's exposure in `Rows.design_data`, which is also its column in the listing."""
    return f"exposure.{endpoint.exposure}"


class RatesSampler(OutcomeSampler):
    @override
    def build_sample(self, request: SampleRequest) -> Sample:
        rows = request.cohort.rows
        exposure = rows.design_data[get_exposure_key(request.endpoint)]
        assert isinstance(exposure, ColumnValues)
        sample = request.select_sample(rows.truth.values, request.column.values)
        return replace(sample, columns=frozendict({EXPOSURE_COLUMN: exposure.values[request.row_mask]}))
