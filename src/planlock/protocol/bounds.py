"""The endpoint key that declares the range of a measure."""

from dataclasses import replace
from typing import Annotated, override

from pydantic import AfterValidator

from planlock.catalogue.specs import Metric
from planlock.protocol.extension import EndpointKeys
from planlock.protocol.scalars import Number
from planlock.protocol.section import declare_added_key


def _validate_bounds_order(bounds: tuple[float, float]) -> tuple[float, float]:
    lower, upper = bounds
    if lower >= upper:
        raise ValueError(f"The lower bound {lower:g} is not below the upper bound {upper:g}. Write `[lower, upper]`.")
    return bounds


Bounds = Annotated[tuple[Number, Number], AfterValidator(_validate_bounds_order)]


class BoundsKeys(EndpointKeys):
    bounds: Bounds | None = declare_added_key(
        None, description="For `mean` or `median`: the lowest and the highest value that any subject could have."
    )

    @override
    def refine_metric(self, metric: Metric) -> Metric:
        metric = super().refine_metric(metric)
        if self.bounds is None or metric.input_kind != "measure":
            return metric
        return replace(metric, bounds=self.bounds, has_worst_case=True)
