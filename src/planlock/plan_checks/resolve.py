"""Resolve every default of a plan, so that the defaults of a later release cannot change a locked study."""

from typing import Any

from planlock.catalogue.specs import MethodSelector
from planlock.designs.registry import get_layout, select_metric_definition
from planlock.plan_checks.design_rules import get_outcome_rules, list_endpoint_rules, list_outcome_rules
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan, choose_method
from planlock.protocol.section import Section, get_added_keys
from planlock.protocol.study import GuidelineName
from planlock.protocol.subgroup import Subgroup


def resolve_plan(written: Plan) -> Plan:
    """Return the plan to store: `written`, which must be valid, with every default and method resolved."""
    plan = apply_defaults(written)
    guidelines = plan.study.guidelines
    if guidelines is None:
        guidelines = _list_default_guidelines(plan)
    return plan.model_copy(
        update={
            "study": plan.study.model_copy(update={"guidelines": guidelines}),
            "endpoints": {name: _resolve_methods(endpoint, plan) for name, endpoint in plan.endpoints.items()},
            "subgroups": {name: _resolve_contrast_methods(subgroup, plan) for name, subgroup in plan.subgroups.items()},
        }
    )


def apply_defaults(written: Plan) -> Plan:
    """Return `written` with the defaults that are defined even for an invalid plan. Validation reads the result."""
    plan: Plan = apply_new_defaults(written, written)
    endpoints = {name: _apply_endpoint_defaults(endpoint, plan) for name, endpoint in plan.endpoints.items()}
    primary_names = tuple(name for name, endpoint in endpoints.items() if endpoint.role == "primary")
    subgroups = {
        name: subgroup.model_copy(update={"endpoints": subgroup.endpoints or primary_names})
        for name, subgroup in plan.subgroups.items()
    }
    plan = plan.model_copy(update={"endpoints": endpoints, "subgroups": subgroups})
    for rules in list_outcome_rules():
        plan = rules.apply_plan_defaults(plan)
    return plan


def apply_new_defaults(value: Any, plan: Plan) -> Any:
    """Return `value`, a part of `plan`, with the `new_default` of each added key that the author omitted."""
    if isinstance(value, dict):
        return {key: apply_new_defaults(entry, plan) for key, entry in value.items()}
    if isinstance(value, tuple):
        return tuple(apply_new_defaults(entry, plan) for entry in value)
    if not isinstance(value, Section):
        return value
    fields = {name: apply_new_defaults(field_value, plan) for name, field_value in value}
    for name, added_key in get_added_keys(type(value)).items():
        if added_key.new_default and name not in value.model_fields_set:
            fields[name] = added_key.new_default(plan, value)
    return value.model_copy(update={name: field for name, field in fields.items() if field != getattr(value, name)})


def _apply_endpoint_defaults(endpoint: Endpoint, plan: Plan) -> Endpoint:
    plan = plan.apply_view_keys(endpoint)
    endpoint = select_metric_definition(plan, endpoint)
    metric, hypothesis = endpoint.spec, endpoint.hypothesis
    defaults: dict[str, Any] = {**metric.optional_parameters, "better": metric.better}
    if len(plan.models) == 1 and get_outcome_rules(plan, endpoint).requires_model(endpoint):
        defaults["model"] = next(iter(plan.models))
    update = {key: value for key, value in defaults.items() if getattr(endpoint, key) is None}
    if hypothesis and hypothesis.goal is None and endpoint.comparison_kind == "single":
        update["hypothesis"] = hypothesis.model_copy(update={"goal": metric.ideal})
    endpoint = endpoint.model_copy(update=update)
    endpoint = get_outcome_rules(plan, endpoint).apply_endpoint_defaults(endpoint, plan)
    return get_layout(plan).rules().apply_endpoint_defaults(endpoint, plan)


def _get_default_method(selector: MethodSelector, endpoint: Endpoint, plan: Plan, *, is_contrast: bool = False) -> str:
    plan = plan.apply_view_keys(endpoint)
    for rules in list_endpoint_rules(plan, endpoint):
        method_name = rules.get_default_method(selector, endpoint, plan, is_contrast=is_contrast)
        if method_name:
            return method_name
    return choose_method(selector, None).name


def _resolve_methods(endpoint: Endpoint, plan: Plan) -> Endpoint:
    update: dict[str, object] = {"confidence": plan.get_confidence_level(endpoint)}
    if not endpoint.interval:
        update["interval"] = _get_default_method(plan.get_method_selector(endpoint), endpoint, plan)
    if endpoint.comparison_kind != "single" and endpoint.spec.function and not endpoint.side_interval:
        update["side_interval"] = _get_default_method(plan.get_method_selector(endpoint, "single"), endpoint, plan)
    return endpoint.model_copy(update=update)


def _resolve_contrast_methods(subgroup: Subgroup, plan: Plan) -> Subgroup:
    methods = {}
    for name in subgroup.endpoints if subgroup.hypothesis else ():
        endpoint = plan.endpoints[name]
        selector = plan.get_contrast_selector(endpoint)
        methods[name] = subgroup.intervals.get(name) or _get_default_method(selector, endpoint, plan, is_contrast=True)
    return subgroup.model_copy(update={"intervals": methods})


def _list_default_guidelines(plan: Plan) -> tuple[GuidelineName, ...]:
    guidelines = {
        guideline
        for endpoint in plan.endpoints.values()
        for rules in list_endpoint_rules(plan, endpoint)
        for guideline in rules.list_guidelines(endpoint)
    }
    return tuple(sorted(guidelines))
