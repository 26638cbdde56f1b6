"""Warnings on comparisons whose type I error may exceed alpha. The rates are in docs/error-rates.md."""

from collections.abc import Iterator

from planlock.plan_checks.design_rules import get_outcome_rules
from planlock.plan_checks.warnings.liberal_methods import warn_if_liberal
from planlock.protocol.claims import Target, group_claims_by_stage
from planlock.protocol.plan import Plan


def collect_comparison_warnings(plan: Plan) -> Iterator[str]:
    targets = (claim.target for claims in group_claims_by_stage(plan).values() for claim in claims)
    # All the contrasts of one endpoint in a subgroup give the same warnings.
    yield from dict.fromkeys(warning for target in targets for warning in _collect_target_warnings(plan, target))


def _collect_target_warnings(plan: Plan, target: Target) -> Iterator[str]:
    endpoint = plan.endpoints[target.endpoint]
    if len(target.levels) == 2:
        subgroup_name = target.levels[0].subgroup
        subject = f"Subgroup `{subgroup_name}`, endpoint `{target.endpoint}`"
        method = plan.get_contrast_method(plan.subgroups[subgroup_name], target.endpoint)
        warnings = list(warn_if_liberal(method, plan.get_contrast_selector(endpoint), "its entry in `intervals`"))
    elif endpoint.comparison_kind != "single" and endpoint.hypothesis and not endpoint.hypothesis.test:
        subject = f"Endpoint `{target.endpoint}`"
        method, selector = plan.get_method(endpoint), plan.get_method_selector(endpoint)
        warnings = list(warn_if_liberal(method, selector, margin=endpoint.hypothesis.margin))
    else:
        return
    warnings += get_outcome_rules(plan, endpoint).collect_comparison_warnings(endpoint, plan)
    yield from (f"{subject}: {warning}" for warning in warnings)
