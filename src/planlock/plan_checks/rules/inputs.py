"""Rules on the reference and the models. The outcome types define their keys."""

from collections.abc import Iterable

from planlock.designs.hooks.rules import DesignRules, OutcomeRules
from planlock.designs.registry import get_layout, get_model_outcome_type
from planlock.plan_checks.design_rules import find_unused_keys, list_outcome_rules
from planlock.protocol.column_uses import find_derivation
from planlock.protocol.conditions import Condition
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
from planlock.protocol.reference import Reference
from planlock.protocol.scalars import normalize_label
from planlock.protocol.source import KeyPath
from planlock.protocol.violations import RuleViolation, Violations
from planlock.protocol.wording import format_list

COMMON_REFERENCE_KEYS = ("indeterminate", "standard", "description")
COMMON_MODEL_KEYS = ("indeterminate", "name", "version", "sha256", "description")


def validate_inputs(plan: Plan) -> Violations:
    if plan.reference:
        yield from validate_reference(("reference",), plan.reference, plan)
    for name, model in plan.models.items():
        yield from validate_model(("models", name), model, plan)


def validate_reference(path: KeyPath, reference: Reference, plan: Plan) -> Violations:
    all_rules = list_outcome_rules()
    source_keys = dict.fromkeys(key for rules in all_rules for key in rules.reference_source_keys)
    given_keys = [key for key in source_keys if getattr(reference, key)]
    if len(given_keys) != 1:
        message = f"The reference needs one source, and has {_format_keys(given_keys)}."
        yield RuleViolation(path, message, f"Give one of {_format_keys(source_keys)}.")
        return
    rules = next(rules for rules in all_rules if rules.matches_reference(reference))
    used_keys = {*COMMON_REFERENCE_KEYS, *given_keys, *rules.reference_keys}
    yield from find_unused_keys(path, reference, used_keys, "This reference", _get_reference_keys)
    yield from _validate_indeterminate(path, reference, rules)
    yield from rules.validate_reference(path, reference, plan)


def validate_model(path: KeyPath, model: Model, plan: Plan) -> Violations:
    output_keys = dict.fromkeys(key for rules in list_outcome_rules() for key in rules.output_keys)
    given_keys = [key for key in output_keys if getattr(model, key)]
    rules = get_model_outcome_type(plan, model).rules() if given_keys else None
    if rules:
        # An outcome type may fill in another type's output key, as `mask` does `measures`.
        given_keys = [key for key in given_keys if key not in rules.model_keys]
    if not rules or len(given_keys) != 1:
        message = f"A model needs one kind of output, and this one has {_format_keys(given_keys)}."
        yield RuleViolation(path, message, f"Give one of {_format_keys(output_keys)}.")
        return
    used_keys = {*COMMON_MODEL_KEYS, *given_keys, *rules.model_keys, *get_layout(plan).rules().model_keys}
    yield from find_unused_keys(path, model, used_keys, "This model", lambda rules: rules.model_keys)
    yield from _validate_indeterminate(path, model, rules)
    yield from rules.validate_model(path, model, plan)
    if model.indeterminate and not plan.data.on_indeterminate:
        hint = "Add `on_indeterminate` under `data`: exclude, positive, negative or worst_case."
        yield RuleViolation((*path, "indeterminate"), "The plan does not say how these outputs are counted.", hint)
    if plan.reference and model.column and _is_only_source(model.column, plan.reference):
        # With a labels file, the name means the model's column in one file and the reference in the other.
        if not plan.data.labels or find_derivation(plan.data, model.column):
            yield RuleViolation(path, f"`{model.column}` is the reference's own column.", "Name the model's column.")
        elif normalize_label(model.column) in map(normalize_label, _iter_grouping_columns(plan)):
            message = f"`{model.column}` names a column in both files, so no other part of the plan can use it."
            yield RuleViolation(path, message, "Give the model's column another name.")


def _validate_indeterminate(path: KeyPath, section: Reference | Model, rules: OutcomeRules) -> Violations:
    if isinstance(section.indeterminate, Condition) and not rules.accepts_indeterminate_condition:
        message = "This kind of column takes a list of values, not a condition."
        yield RuleViolation((*path, "indeterminate"), message, "List each value.")


def _iter_grouping_columns(plan: Plan) -> Iterable[str]:
    for derivation in plan.data.derive.values():
        yield from derivation.operands
    for exclusion in plan.data.exclude:
        yield from exclusion.where
    for endpoint in plan.endpoints.values():
        yield from (*(endpoint.where or ()), *(endpoint.event or ()))
    for subgroup in plan.subgroups.values():
        yield from (grouping.column for grouping in subgroup.groupings)


def _is_only_source(column: str, reference: Reference) -> bool:
    """One member of a larger panel is not the only source, and may be evaluated as a comparator."""
    source_columns = [reference.value] if reference.value else reference.label_columns
    return [normalize_label(source) for source in source_columns] == [normalize_label(column)]


def _get_reference_keys(rules: DesignRules) -> Iterable[str]:
    return rules.reference_keys if isinstance(rules, OutcomeRules) else ()


def _format_keys(keys: Iterable[str]) -> str:
    return format_list([f"`{key}`" for key in keys] or ["none"])
