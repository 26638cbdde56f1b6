"""Validation and warnings for numeric values and per-case measures."""

from collections.abc import Iterator

from planlock.catalogue.measures import find_measure
from planlock.designs.hooks.rules import RARE_FAILURE_WARNING, OutcomeRules
from planlock.errors import suggest_choice
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.source import KeyPath
from planlock.protocol.study import GuidelineName
from planlock.protocol.violations import RuleViolation, Violations

_HEAVY_TAIL_WARNINGS = {
    "mae": "with heavy-tailed errors and 50 subjects, the type I error on an MAE can reach 4% at an alpha of 2.5%.",
    "rmse": (
        "with heavy-tailed errors, no method controls the type I error of an RMSE in a few hundred subjects or fewer. "
        "A claim on `mae` is safer."
    ),
}


class ContinuousRules(OutcomeRules):
    requirement = "a numeric outcome (a model with `value` or `measures`)"
    output_keys = ["value", "measures"]
    endpoint_keys = ["measure", "unit"]
    reference_source_keys = ["value"]
    accepts_indeterminate_condition = True
    input_hints = {"value": "a `value`", "measure": "`measures`"}

    def list_guidelines(self, endpoint: Endpoint) -> list[GuidelineName]:
        return ["tripod_ai" if endpoint.spec.input_kind == "value" else "stard_ai"]

    def list_assumption_keys(self, endpoint: Endpoint) -> Iterator[str]:
        if endpoint.spec.assumes_sd:
            yield "sd"

    def validate_endpoint(self, path: KeyPath, endpoint: Endpoint, plan: Plan) -> Violations:
        if endpoint.spec.input_kind != "value":
            return
        if not (plan.reference and plan.reference.value):
            message = f"`{endpoint.metric}` needs a numeric reference."
            yield RuleViolation(path, message, "Add `reference: {value: COLUMN}`.")
        if endpoint.measure:
            yield RuleViolation((*path, "measure"), f"`{endpoint.metric}` takes no `measure`.", "Remove it.")

    def validate_model_input(self, path: KeyPath, endpoint: Endpoint, plan: Plan) -> Violations:
        violations = list(super().validate_model_input(path, endpoint, plan))
        yield from violations
        if violations or endpoint.spec.input_kind != "measure":
            return
        name = getattr(endpoint, str(path[-1]))
        measures = plan.models[name].measures
        if endpoint.measure not in measures:
            message = f"`measure` must name a measure of `{name}`."
            yield RuleViolation((*path[:-1], "measure"), message, suggest_choice(endpoint.measure or "", measures))

    def validate_plan(self, plan: Plan) -> Violations:
        has_known_measure = any(find_measure(endpoint.measure or "") for endpoint in plan.endpoints.values())
        if has_known_measure and "exclude" in (plan.data.on_missing, plan.data.on_indeterminate):
            message = "A case without a mask or a measure is a failed case, and excluding it would favour the model."
            hint = "Use `worst_case` in place of `exclude`, or give it an empty mask or a value."
            yield RuleViolation(("data",), message, hint)

    def collect_goal_warnings(self, endpoint: Endpoint, plan: Plan) -> Iterator[str]:
        if plan.get_method(endpoint).name in ("gaffke", "betting"):
            return
        if endpoint.metric in _HEAVY_TAIL_WARNINGS:
            yield _HEAVY_TAIL_WARNINGS[endpoint.metric]
        elif endpoint.metric == "mean":
            alternative = "claim a `median` instead"
            if not plan.data.is_clustered:
                alternative = f"use `interval: gaffke` with the measure’s `bounds`, or {alternative}"
            elif endpoint.is_in_unit_interval:
                alternative = "use `interval: betting`, which holds at any size"
            yield (
                "if the model fails outright on a few cases, a sample may hold none of them, and the interval is then "
                f"optimistic. Enrol enough subjects to expect four such failures, or {alternative}."
            )

    def collect_comparison_warnings(self, endpoint: Endpoint, plan: Plan) -> Iterator[str]:
        if endpoint.metric == "mean":
            yield RARE_FAILURE_WARNING
