"""Samples of rows that are ranked within queries."""

from dataclasses import replace
from typing import override

from planlock.designs.binary.samples import BinarySampler
from planlock.designs.hooks.samples import OutcomeSampler, SampleRequest
from planlock.designs.multiclass.samples import MulticlassSampler
from planlock.protocol.endpoint import Endpoint
from planlock.stats.statistic import Sample


class RankingSampler(OutcomeSampler):
    @override
    def build_sample(self, request: SampleRequest) -> Sample:
        """Return the scores with each row's query. Ties are ordered in the imputation direction."""
        sampler = MulticlassSampler() if request.endpoint.class_ else BinarySampler()
        query = request.cohort.rows.queries[request.endpoint_name]
        sample = sampler.build_sample(request)
        return replace(sample, group=query[request.row_mask], ties_favor_model=request.favors_model)

    @override
    def has_directional_ties(self, endpoint: Endpoint) -> bool:
        return True
