"""The limits of agreement and the regression lines that the plots of a method comparison show."""

import math
from collections.abc import Iterator
from typing import override

from planlock.catalogue.agreement import PASSING_BABLOK_FAMILIES, REGRESSION_FAMILIES
from planlock.catalogue.metrics import METRICS
from planlock.designs.continuous.descriptives import ContinuousDescriber
from planlock.designs.hooks.descriptives import DescriptionRequest, RecordFields
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.results.descriptives import Agreement, RegressionLine
from planlock.rows.samples import build_model_sample
from planlock.stats.agreement.differences import build_lower_limit, build_upper_limit
from planlock.stats.statistic import Sample


class AgreementDescriber(ContinuousDescriber):
    @override
    def describe_model(self, request: DescriptionRequest, model_name: str) -> RecordFields:
        agreement = super().describe_model(request, model_name).get("agreement")
        if not isinstance(agreement, Agreement):
            return {}
        sample = build_model_sample(request.complete_case_plan, request.cohort, model_name, "value")
        lower, upper = build_lower_limit(sample), build_upper_limit(sample)
        if not math.isfinite(lower.estimate):
            return {}
        update = {
            "bias": lower.components[0],
            "lower": lower.estimate,
            "upper": upper.estimate,
            "lines": tuple(_fit_planned_lines(request.plan, model_name, sample)),
        }
        return {"agreement": agreement.model_copy(update=update)}

    @override
    def is_order_statistic(self, endpoint: Endpoint) -> bool:
        return endpoint.spec.family in PASSING_BABLOK_FAMILIES

    @override
    def is_measurement(self, endpoint: Endpoint) -> bool:
        return endpoint.spec.family != "proportion"


def _fit_planned_lines(plan: Plan, model_name: str, sample: Sample) -> Iterator[RegressionLine]:
    """Yield each regression of which an endpoint estimates a coefficient for the model."""
    regressions = dict.fromkeys(
        (endpoint.metric.rpartition("_")[0], frozendict(endpoint.parameters))
        for endpoint in plan.endpoints.values()
        if endpoint.spec.family in REGRESSION_FAMILIES and model_name in endpoint.model_names
    )
    for method, parameters in regressions:
        slope, intercept = (
            METRICS[f"{method}_{coefficient}"].build_statistic(sample, **parameters).estimate
            for coefficient in ("slope", "intercept")
        )
        if math.isfinite(slope):
            fields = {"method": method, "slope": slope, "intercept": intercept, **parameters}
            yield RegressionLine.model_validate(fields)
