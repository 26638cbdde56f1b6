"""Validation and warnings for a method comparison."""

from collections.abc import Iterator
from typing import override

from planlock.catalogue.agreement import AGREEMENT_OUTCOME, get_superiority_method_name
from planlock.catalogue.specs import MethodSelector
from planlock.designs.continuous.rules import ContinuousRules
from planlock.designs.hooks.rules import MetricRange
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.source import KeyPath
from planlock.protocol.violations import RuleViolation, Violations

_LIMIT_WARNING = (
    "the limits of agreement enclose 95% of the differences only if those are normal, and rare gross errors raise the "
    "type I error well above alpha. `within_tolerance` makes no assumption on their distribution."
)
_PEARSON_WARNING = "a correlation ignores bias, and rises with the range of the values, so it does not show agreement."


class AgreementRules(ContinuousRules):
    @override
    def validate_plan(self, plan: Plan) -> Violations:
        if plan.sample_size.reference_values and not any(
            endpoint.spec.outcome == AGREEMENT_OUTCOME for endpoint in plan.endpoints.values()
        ):
            message = "`reference_values` applies to a method comparison, and no endpoint has a metric of agreement."
            yield RuleViolation(("sample_size", "reference_values"), message, "Remove it.")

    @override
    def validate_endpoint(self, path: KeyPath, endpoint: Endpoint, plan: Plan) -> Violations:
        yield from super().validate_endpoint(path, endpoint, plan)
        if endpoint.spec.outcome != AGREEMENT_OUTCOME:
            return
        if plan.data.reader:
            message = f"No method allows for readers in `{endpoint.metric}`."
            yield RuleViolation((*path, "metric"), message, "Remove `data.reader`, and give each reader a model.")
        is_two_sided = endpoint.spec.family == "agreement_limit" and endpoint.comparison_kind != "single"
        if is_two_sided and endpoint.hypothesis and endpoint.hypothesis.type != "equivalence":
            other_name = "upper_agreement_limit" if endpoint.better == "higher" else "lower_agreement_limit"
            if not any(other.metric == other_name and other.hypothesis for other in plan.endpoints.values()):
                message = f"A bias alone improves `{endpoint.metric}`, so its comparison needs one of `{other_name}`."
                yield RuleViolation((*path, "hypothesis"), message, "Test both limits, or compare `within_tolerance`.")

    @override
    def get_default_method(
        self, selector: MethodSelector, endpoint: Endpoint, plan: Plan, *, is_contrast: bool
    ) -> str | None:
        has_zero_null = endpoint.hypothesis and not endpoint.hypothesis.margin
        method_name = get_superiority_method_name(selector) if has_zero_null else None
        return method_name or super().get_default_method(selector, endpoint, plan, is_contrast=is_contrast)

    @override
    def get_attainable_range(self, endpoint: Endpoint) -> MetricRange:
        if endpoint.spec.family == "passing_bablok_slope" and endpoint.comparison_kind == "single":
            return MetricRange(-1.0, endpoint.spec.bounds[1], "Passing–Bablok regression needs a positive relation.")
        return super().get_attainable_range(endpoint)

    @override
    def collect_goal_warnings(self, endpoint: Endpoint, plan: Plan) -> Iterator[str]:
        yield from super().collect_goal_warnings(endpoint, plan)
        if endpoint.spec.family == "agreement_limit":
            yield _LIMIT_WARNING
        elif endpoint.metric == "pearson":
            yield _PEARSON_WARNING
