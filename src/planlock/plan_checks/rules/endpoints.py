"""Rules on each endpoint: its keys, models, comparison, missing-data policy and interval methods."""

from dataclasses import replace

from planlock.catalogue.measures import find_measure
from planlock.catalogue.methods import get_methods
from planlock.catalogue.specs import MethodSelector
from planlock.errors import suggest_choice
from planlock.plan_checks.design_rules import find_unused_keys, get_outcome_rules, list_endpoint_rules
from planlock.plan_checks.rules.comparison_models import validate_comparison_model
from planlock.plan_checks.rules.hypotheses import validate_hypothesis
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.policies import Policies, is_policy_applicable
from planlock.protocol.source import KeyPath
from planlock.protocol.violations import RuleViolation, Violations

# The keys that apply in every design. The others are parameters of the metric, or are listed by a design.
COMMON_ENDPOINT_KEYS = (
    "metric",
    "outcome",
    "title",
    "role",
    "model",
    "versus",
    "between",
    "scale",
    "where",
    "adjust",
    "stratify",
    "better",
    "bounds",
    "hypothesis",
    "assume",
    "interval",
    "side_interval",
    "confidence",
)


def validate_endpoints(plan: Plan) -> Violations:
    if not plan.endpoints:
        hint = "Add one, such as `auc: {role: primary, metric: auc}`."
        yield RuleViolation(("endpoints",), "There is no endpoint.", hint)
    for name, endpoint in plan.endpoints.items():
        yield from validate_endpoint(("endpoints", name), endpoint, plan)


def validate_endpoint(path: KeyPath, endpoint: Endpoint, plan: Plan) -> Violations:
    yield from _validate_models(path, endpoint, plan)
    yield from _validate_comparison(path, endpoint, plan)
    yield from _validate_direction(path, endpoint)
    yield from _validate_policies(path, endpoint, plan)
    design_violations = [*_validate_keys(path, endpoint, plan), *validate_comparison_model(path, endpoint, plan)]
    for rules in list_endpoint_rules(plan, endpoint):
        design_violations += rules.validate_endpoint(path, endpoint, plan)
    # No method supports an invalid design, so that is not reported as well.
    yield from design_violations or _validate_intervals(path, endpoint, plan)
    yield from validate_hypothesis(path, endpoint, plan)


def _validate_keys(path: KeyPath, endpoint: Endpoint, plan: Plan) -> Violations:
    metric = endpoint.spec
    for name in metric.required_parameters:
        if name not in endpoint.parameters:
            hint = f"Add it. {Endpoint.model_fields[name].description}"
            yield RuleViolation(path, f"`{metric.name}` needs `{name}`.", hint)
    used_keys = {*COMMON_ENDPOINT_KEYS, *metric.required_parameters, *metric.optional_parameters}
    if metric.is_percentage or endpoint.column:
        used_keys.add("per")
    for rules in list_endpoint_rules(plan, endpoint):
        used_keys.update(rules.endpoint_keys)
    yield from find_unused_keys(path, endpoint, used_keys, f"Here `{metric.name}`", lambda rules: rules.endpoint_keys)


def _validate_models(path: KeyPath, endpoint: Endpoint, plan: Plan) -> Violations:
    rules = get_outcome_rules(plan, endpoint)
    if not rules.requires_model(endpoint):
        if endpoint.model_names:
            message = f"This `{endpoint.metric}` is computed from a column, and has no model."
            yield RuleViolation(path, message, "Remove `model` and `versus`.")
        return
    if not endpoint.model:
        hint = f"Add `model`, one of: {', '.join(plan.models)}." if plan.models else "Add one under `models`."
        if endpoint.spec.input_kind == "measure":
            hint += " To summarise a column, add `column: COLUMN`."
        yield RuleViolation(path, "The endpoint has no model.", hint)
    for key in ("model", "versus"):
        if getattr(endpoint, key):
            yield from rules.validate_model_input((*path, key), endpoint, plan)


def _validate_comparison(path: KeyPath, endpoint: Endpoint, plan: Plan) -> Violations:
    if endpoint.spec.comparator_input_kind:
        is_standalone = [plan.models[name].standalone for name in endpoint.model_names if name in plan.models]
        if is_standalone != [True, False] or endpoint.class_ or endpoint.average:
            message = f"`{endpoint.metric}` compares a standalone model with readers, on a binary reference."
            yield RuleViolation(path, message, "Name a `standalone` model as `model`, and the readers as `versus`.")
    if endpoint.versus and endpoint.between:
        message = "An endpoint compares either two models or two arms."
        yield RuleViolation(path, message, "Remove `versus` or `between`.")
    if endpoint.versus and endpoint.versus == endpoint.model:
        yield RuleViolation((*path, "versus"), f"`{endpoint.model}` is compared with itself.", "Name another model.")
    if endpoint.between and not plan.arms:
        hint = "Add `arms: {column: ..., test: ..., control: ...}`."
        yield RuleViolation((*path, "between"), "The plan has no arms.", hint)
    if endpoint.scale != "difference" and endpoint.comparison_kind == "single":
        message = f"Only a comparison has a scale, and `{endpoint.scale}` is given for one estimate."
        yield RuleViolation((*path, "scale"), message, "Add `versus` or `between`, or remove it.")
    elif endpoint.scale == "ratio" and endpoint.spec.bounds[0] < 0:
        message = f"A ratio needs a quantity that cannot be negative, and `{endpoint.metric}` can be."
        yield RuleViolation((*path, "scale"), message, "Use `difference`.")


def _validate_direction(path: KeyPath, endpoint: Endpoint) -> Violations:
    metric = endpoint.spec
    has_fixed_direction = (metric.better and not metric.allows_reversal) or metric.ideal is not None
    if endpoint.better != metric.better and has_fixed_direction:
        expected = f"{metric.better} is better" if metric.better else f"{metric.ideal:g} is best"
        message = f"`{endpoint.better}` is given, but for `{metric.name}` {expected}."
        yield RuleViolation((*path, "better"), message, "Remove `better`.")


def _validate_policies(path: KeyPath, endpoint: Endpoint, plan: Plan) -> Violations:
    policies = Policies.from_data_section(plan.data)
    policies_by_key = {"on_missing": policies.missing}
    if any(plan.models[name].indeterminate for name in endpoint.model_names if name in plan.models):
        policies_by_key["on_indeterminate"] = policies.indeterminate
    for key, policy in policies_by_key.items():
        if is_policy_applicable(policy, endpoint):
            continue
        if policy == "worst_case" and find_measure(endpoint.measure or ""):
            hint = f"Remove `{key}`, and give each failed case an empty mask, or a value in its column."
        elif endpoint.spec.has_worst_case and not endpoint.better:
            hint = "Add `better`."
        else:
            hint = "Choose another policy, or remove this endpoint."
        yield RuleViolation(path, f"`{key}: {policy}` gives `{endpoint.metric}` no value to count.", hint)


def validate_method(path: KeyPath, name: str | None, selector: MethodSelector, *, for_claims: bool) -> Violations:
    """Validate that method `name` (None for the default) supports `selector` and, if `for_claims`, a hypothesis."""
    methods = get_methods(selector)
    if not methods:
        yield RuleViolation(path, "No interval method fits here.", "Choose another metric or design.")
    elif name and name not in methods:
        if selector.readers:
            reason = "does not allow for readers"
        elif selector.weighted and name in get_methods(replace(selector, weighted=False)):
            reason = "cannot take sampling weights"
        elif name in get_methods(replace(selector, clustered=False)):
            reason = "assumes independent rows, but `data` has a `cluster` or `arms` has `randomised_by`"
        else:
            reason = "does not fit here"
        yield RuleViolation(path, f"`{name}` {reason}.", suggest_choice(name, methods))
    elif name and for_claims and not methods[name].supports_claims:
        alternatives = [method.name for method in methods.values() if method.supports_claims]
        yield RuleViolation(path, f"`{name}` is for descriptive endpoints only.", suggest_choice(name, alternatives))


def _validate_intervals(path: KeyPath, endpoint: Endpoint, plan: Plan) -> Violations:
    for_claims, selector = endpoint.role != "descriptive", plan.get_method_selector(endpoint)
    yield from validate_method((*path, "interval"), endpoint.interval, selector, for_claims=for_claims)
    side_path = (*path, "side_interval")
    if endpoint.comparison_kind != "single" and endpoint.spec.function:
        side_selector = plan.get_method_selector(endpoint, "single")
        yield from validate_method(side_path, endpoint.side_interval, side_selector, for_claims=False)
    elif endpoint.side_interval:
        yield RuleViolation(
            side_path, "Only a comparison of two estimates has sides.", f"Use `interval: {endpoint.side_interval}`."
        )
    if endpoint.confidence and for_claims:
        message = f"Only a descriptive endpoint sets its own level, and this one is {endpoint.role}."
        hint = f"Remove it; the level is 1 - 2 alpha, which is {plan.testing.confidence:g}."
        yield RuleViolation((*path, "confidence"), message, hint)
