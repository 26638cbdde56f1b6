"""Samples of several classes, each of which is read against the rest."""

from typing import Any, override

import numpy as np
from numpy.typing import NDArray

from planlock.designs.binary.samples import BinarySampler, impute_against_reference
from planlock.designs.hooks.samples import SampleRequest
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.stats.statistic import Sample


class MulticlassSampler(BinarySampler):
    @override
    def get_positive_code(self, plan: Plan, endpoint: Endpoint) -> int:
        assert plan.reference
        assert endpoint.class_
        return plan.reference.classes.index(endpoint.class_)

    @override
    def build_sample(self, request: SampleRequest) -> Sample:
        """Return a binary sample for one `class`. For an `average`, `output` has shape (rows, classes)."""
        plan, reference = request.plan, request.cohort.rows.truth.values
        assert plan.reference
        if request.endpoint.class_:
            class_code = self.get_positive_code(plan, request.endpoint)
            return request.select_sample(reference == class_code, _build_class_output(request, class_code))
        outputs = [_build_class_output(request, class_code) for class_code in range(len(plan.reference.classes))]
        return request.select_sample(np.nan_to_num(reference).astype(np.intp), np.column_stack(outputs))


def _build_class_output(request: SampleRequest, class_code: int) -> NDArray[Any]:
    column = request.column.to_one_vs_rest(class_code, called=request.endpoint.spec.input_kind == "call")
    return impute_against_reference(request, column, request.cohort.rows.truth.values == class_code)
