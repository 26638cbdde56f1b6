"""Warnings on hypotheses whose type I error may exceed alpha. The rates are in docs/error-rates.md."""

from collections.abc import Iterator

from planlock.catalogue.specs import Side
from planlock.designs.registry import get_layout
from planlock.plan_checks.design_rules import get_outcome_rules
from planlock.plan_checks.warnings.liberal_methods import warn_if_liberal
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.nulls import get_null_hypotheses
from planlock.protocol.plan import Plan
from planlock.protocol.sizing import MIN_VALIDATED_SAMPLE_SIZE

# These control the type I error at every sample size.
_EXACT_METHOD_NAMES = ("clopper_pearson", "gaffke", "betting")
# Wilson's interval is liberal when the null value is closer than this to the bound on the null side.
_MIN_WILSON_BOUND_DISTANCE = 0.25


def collect_interval_warnings(plan: Plan) -> Iterator[str]:
    layout_rules = get_layout(plan).rules()
    for name, endpoint in plan.endpoints.items():
        if not endpoint.hypothesis:
            continue
        warnings = list(_collect_sample_size_warnings(plan, endpoint))
        if endpoint.comparison_kind == "single" and not layout_rules.replaces_goal_warnings(endpoint):
            warnings += _collect_method_warnings(plan, endpoint)
            warnings += get_outcome_rules(plan, endpoint).collect_goal_warnings(endpoint, plan)
        yield from (f"Endpoint `{name}`: {warning}" for warning in warnings)
    for name, subgroup in plan.subgroups.items():
        if subgroup.claim or subgroup.hypothesis:
            yield (
                f"Subgroup `{name}`: the error rate is established only for levels with at least "
                f"{MIN_VALIDATED_SAMPLE_SIZE} subjects in each class that an endpoint uses. "
                "Make sure that every level will have them."
            )


def _collect_sample_size_warnings(plan: Plan, endpoint: Endpoint) -> Iterator[str]:
    sample_size = plan.sample_size
    if not sample_size.subjects or plan.get_method(endpoint).name in _EXACT_METHOD_NAMES:
        return
    group = get_outcome_rules(plan, endpoint).get_limiting_group(endpoint, plan)
    group = get_layout(plan).rules().restrict_limiting_group(group, endpoint, plan)
    expected_count = round(sample_size.subjects * (1 - sample_size.dropout) * group.proportion)
    if expected_count < MIN_VALIDATED_SAMPLE_SIZE:
        yield (
            f"the plan expects about {expected_count} {group.description}, and the error rate is established from "
            f"{MIN_VALIDATED_SAMPLE_SIZE} up."
        )


def _collect_method_warnings(plan: Plan, endpoint: Endpoint) -> Iterator[str]:
    method = plan.get_method(endpoint)
    yield from warn_if_liberal(method, plan.get_method_selector(endpoint))
    if method.name == "betting" and not endpoint.is_in_unit_interval:
        yield "`betting` holds only if no value could ever lie outside 0 to 1, in this sample or in another."
    if method.name != "wilson":
        return
    for null_value, side in get_null_hypotheses(endpoint):
        bound_distance = null_value if side is Side.ABOVE else 1 - null_value
        if bound_distance < _MIN_WILSON_BOUND_DISTANCE:
            yield (
                f"for a claim {side.name.lower()} {null_value:g}, the type I error of Wilson’s interval exceeds alpha "
                "unless about 20 of the rarer outcome are expected. `interval: clopper_pearson` always holds."
            )
