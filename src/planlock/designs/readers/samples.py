"""Samples of a reader study, whose arms are modalities."""

from dataclasses import replace
from typing import override

import numpy as np

from planlock.designs.hooks.samples import SampleRequest
from planlock.designs.parallel_arms.samples import ParallelArmsSampler
from planlock.protocol.endpoint import Endpoint
from planlock.rows.cohort import Cohort
from planlock.rows.rows import OutputKey
from planlock.rows.samples import impute_outputs
from planlock.stats.readers.matched_point import READER_CALLS
from planlock.stats.statistic import BoolArray, Sample


class ReadersSampler(ParallelArmsSampler):
    @override
    def select_rows(self, cohort: Cohort, endpoint: Endpoint, row_mask: BoolArray) -> BoolArray:
        """Keep one read of each case for a standalone endpoint, because every read repeats the model's output."""
        if endpoint.readers:
            return row_mask
        first_reads = row_mask.copy()
        first_reads[row_mask] = np.diff(cohort.unit[row_mask], prepend=-1) != 0
        return first_reads

    @override
    def extend_sample(self, sample: Sample, request: SampleRequest) -> Sample:
        reader = request.cohort.rows.reader
        if reader is None:
            # A standalone endpoint is simulated without readers.
            return sample
        sample = replace(sample, group=reader[request.row_mask])
        return _attach_reader_calls(sample, request) if request.endpoint.spec.comparator_input_kind else sample


def _attach_reader_calls(sample: Sample, request: SampleRequest) -> Sample:
    """Return `sample` with the readers' results: as its output on their side, and as a column on the model's."""
    versus, rows = str(request.endpoint.versus), request.cohort.rows
    is_reader_side = request.model_name == versus
    worst_is_high = (rows.truth.values == 1) == (request.favors_model == is_reader_side)
    column, model = rows.outputs[OutputKey(versus)], request.plan.models[versus]
    calls = impute_outputs(column, model, "call", request.policies, worst_is_high)[request.row_mask]
    if is_reader_side:
        return replace(sample, output=calls)
    return replace(sample, columns=frozendict({**sample.columns, READER_CALLS: calls}))
