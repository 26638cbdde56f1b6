"""Validation, defaults and warnings for reader studies. The error rates are in docs/reader-studies.md."""

from collections.abc import Iterator

from planlock.catalogue.matched_points import MATCHED_FAMILY
from planlock.catalogue.methods import get_methods
from planlock.catalogue.readers import (
    RANGE_AWARE_READER_METHODS,
    READER_FAMILIES,
    READER_MARGIN_METHOD,
    READER_MEAN_METHOD,
)
from planlock.catalogue.specs import MethodSelector
from planlock.designs.hooks.rules import LayoutRules
from planlock.protocol.arms import Arms
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.scalars import normalize_label
from planlock.protocol.source import KeyPath
from planlock.protocol.subgroup import Subgroup
from planlock.protocol.violations import RuleViolation, Violations

MIN_READER_COUNT = 6
_LIBERAL_METHOD_WARNING = (
    "where readers score 0.9 or more, `obuchowski_rockette` rejects a true null hypothesis two to three times as "
    "often as alpha allows."
)


class ReadersRules(LayoutRules):
    requirement = "a reader study (`reader: COLUMN` under `data`)"
    endpoint_keys = ["readers"]
    model_keys = ["standalone"]

    def apply_endpoint_defaults(self, endpoint: Endpoint, plan: Plan) -> Endpoint:
        if endpoint.readers or endpoint.is_standalone(plan.models):
            return endpoint
        return endpoint.model_copy(update={"readers": "random"})

    def get_default_method(
        self, selector: MethodSelector, endpoint: Endpoint, plan: Plan, *, is_contrast: bool
    ) -> str | None:
        if READER_MEAN_METHOD in get_methods(selector) and not selector.bounded:
            return READER_MEAN_METHOD
        has_unequal_sides = is_contrast or plan.has_asymmetric_null(endpoint)
        return READER_MARGIN_METHOD if has_unequal_sides and READER_MARGIN_METHOD in get_methods(selector) else None

    def list_assumption_keys(self, endpoint: Endpoint) -> Iterator[str]:
        if endpoint.readers:
            yield "pilot"
        if endpoint.spec.family == MATCHED_FAMILY:
            yield get_matched_rate_name(endpoint)

    def list_keys_excluding_weights(self, plan: Plan) -> list[str]:
        return ["data.reader"] if plan.data.reader else []

    def validate_plan(self, plan: Plan) -> Violations:
        data, path = plan.data, ("data", "reader")
        if not data.cluster:
            message = "No column says which reads are of one case."
            yield RuleViolation(path, message, "Add `cluster: COLUMN` for the case.")
        elif normalize_label(str(data.reader)) in (normalize_label(data.cluster), normalize_label(data.id or "")):
            message = f"`{data.reader}` already names the cases or the rows."
            yield RuleViolation(path, message, "Name the column of readers.")
        if data.roll_up:
            message = f"`{data.roll_up}` would merge the readers into one."
            yield RuleViolation(("data", "roll_up"), message, "Give one row for each read.")
        if plan.arms and (plan.arms.randomised_by or len(plan.arms.test_names) > 1):
            message = "In a reader study, `arms` names one test modality and one control modality."
            yield RuleViolation(("arms",), message, "Give `test` one value, and remove any `randomised_by`.")
        size = plan.sample_size
        if size.reader_groups and size.readers and size.reader_groups > size.readers:
            message = f"There are {size.reader_groups} groups for {size.readers} readers."
            hint = "Give `readers` as the total over all groups."
            yield RuleViolation(("sample_size", "reader_groups"), message, hint)
        for name, subgroup in plan.subgroups.items():
            yield from _validate_subgroup(("subgroups", name), subgroup, plan)

    def validate_endpoint(self, path: KeyPath, endpoint: Endpoint, plan: Plan) -> Violations:
        if endpoint.is_standalone(plan.models):
            for key in ("readers", "between"):
                if getattr(endpoint, key):
                    message = "A standalone model has neither readers nor arms."
                    yield RuleViolation((*path, key), message, "Remove it, or add `versus`.")
        elif not _has_reader_method(endpoint):
            hint = (
                "Use `auc`, `sensitivity`, `specificity`, `accuracy`, `proportion` or `mean`; "
                "among classes, one `class`."
            )
            yield RuleViolation((*path, "metric"), f"No method allows for readers in this `{endpoint.metric}`.", hint)
        elif plan.arms and not endpoint.between and not _selects_one_arm(endpoint, plan.arms):
            condition = f"{{{plan.arms.column}: [{plan.arms.control}]}}"
            hint = f"Add `where: {condition}` for one modality, or use `between: arms`."
            yield RuleViolation(path, "The endpoint would pool each reader’s two reads of a case.", hint)

    def replaces_goal_warnings(self, endpoint: Endpoint) -> bool:
        return bool(endpoint.readers)

    def collect_plan_warnings(self, plan: Plan) -> Iterator[str]:
        for name, endpoint in plan.endpoints.items():
            if endpoint.readers and endpoint.hypothesis:
                yield from (f"Endpoint `{name}`: {warning}" for warning in _collect_endpoint_warnings(endpoint, plan))
        for subgroup_name, subgroup in plan.subgroups.items():
            for name, method_name in subgroup.intervals.items():
                if _is_liberal_method(method_name, plan.get_contrast_selector(plan.endpoints[name])):
                    hint = "Remove its entry in `intervals` to use the default."
                    yield f"Subgroup `{subgroup_name}`, endpoint `{name}`: {_LIBERAL_METHOD_WARNING} {hint}"


def get_matched_rate_name(endpoint: Endpoint) -> str:
    """Return `sensitivity` or `specificity`: the readers' rate to which `endpoint` matches the model's threshold."""
    return endpoint.metric.rpartition("_")[2]


def _validate_subgroup(path: KeyPath, subgroup: Subgroup, plan: Plan) -> Violations:
    reason = "needs independent levels, and the levels of a reader study share their readers or their cases."
    if subgroup.heterogeneity:
        yield RuleViolation((*path, "heterogeneity"), f"A test of homogeneity {reason}", "Remove it.")
    if subgroup.pool:
        yield RuleViolation((*path, "pool"), f"Random-effects pooling {reason}", "Remove it.")
    endpoints = [plan.endpoints[name] for name in subgroup.endpoints if name in plan.endpoints]
    if subgroup.hypothesis and any(endpoint.readers and endpoint.comparison_kind != "single" for endpoint in endpoints):
        hint = "Use `claim: true`, or list under `endpoints` only those of one modality."
        yield RuleViolation((*path, "hypothesis"), f"An interaction contrast {reason}", hint)


def _has_reader_method(endpoint: Endpoint) -> bool:
    if endpoint.average and endpoint.metric != "accuracy":
        return False
    return endpoint.spec.get_family(endpoint.parameters) in (*READER_FAMILIES, MATCHED_FAMILY)


def _selects_one_arm(endpoint: Endpoint, arms: Arms) -> bool:
    arm_labels = {normalize_label(name) for name in arms.names}
    return any(
        isinstance(values, tuple) and len(values) == 1 and normalize_label(values[0]) in arm_labels
        for column, values in (endpoint.where or {}).items()
        if normalize_label(column) == normalize_label(arms.column)
    )


def _collect_endpoint_warnings(endpoint: Endpoint, plan: Plan) -> Iterator[str]:
    is_single = endpoint.comparison_kind == "single"
    if endpoint.readers == "fixed":
        yield "with `readers: fixed` the claim holds for these readers only. Remove it to generalise to other readers."
    elif (plan.sample_size.readers or 0) < MIN_READER_COUNT:
        yield (
            f"with fewer than {MIN_READER_COUNT} readers, the type I error can reach 4% to 5% at an alpha of 2.5%. "
            f"Plan at least {MIN_READER_COUNT}, and better 10, as `sample_size.readers`."
        )
    if endpoint.spec.family == "mean":
        yield (
            "the type I error of a mean exceeds alpha for a strongly skewed value, such as a reading time. "
            "Analyse a column of its logarithms: a difference is then the log of a ratio of geometric means."
        )
    is_liberal = _is_liberal_method(endpoint.interval, plan.get_method_selector(endpoint))
    if is_liberal and (is_single or plan.has_asymmetric_null(endpoint)):
        yield f"{_LIBERAL_METHOD_WARNING} Remove `interval` to use the default."


def _is_liberal_method(method_name: str | None, selector: MethodSelector) -> bool:
    return method_name not in RANGE_AWARE_READER_METHODS and READER_MARGIN_METHOD in get_methods(selector)
