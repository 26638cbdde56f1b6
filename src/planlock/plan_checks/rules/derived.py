"""Rules on `data.derive`: the order of the columns, their names, and the types of their values."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Literal

from planlock.protocol.column_uses import (
    expand_derived_columns,
    find_derivation,
    iter_column_partitions,
    iter_sections,
    list_derived_labels,
)
from planlock.protocol.column_values import iter_value_sets
from planlock.protocol.conditions import Condition, list_named_labels, matches_label, parse_planned_number
from planlock.protocol.data import Data
from planlock.protocol.derivation import NUMERIC_OPERATIONS, Derivation
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
from planlock.protocol.reference import Reference
from planlock.protocol.scalars import normalize_label
from planlock.protocol.source import KeyPath
from planlock.protocol.subgroup import Grouping
from planlock.protocol.violations import RuleViolation, Violations, find_duplicate_labels
from planlock.protocol.wording import format_list

type _ValueType = Literal["numbers", "text", "times"]

_PATH = ("data", "derive")
_BOOLEAN_LABELS = {"true": "1", "false": "0"}


def validate_derived_columns(plan: Plan) -> Violations:
    data = plan.data
    if not data.derive:
        return
    yield from find_duplicate_labels(_PATH, {name: [name] for name in data.derive})
    order_violations = list(_validate_order(data))
    yield from order_violations
    yield from _validate_names(plan)
    # Types are inferred recursively, which needs columns without a cycle.
    if not order_violations:
        yield from _validate_types(plan)
        yield from _validate_listed_values(plan)


def _validate_order(data: Data) -> Violations:
    positions = {normalize_label(name): position for position, name in enumerate(data.derive)}
    for position, (name, derivation) in enumerate(data.derive.items()):
        for operand in derivation.operands:
            if positions.get(normalize_label(operand), -1) < position:
                continue
            if normalize_label(name) in map(normalize_label, expand_derived_columns(data, [operand])):
                message = f"`{name}` is derived from itself through `{operand}`, which is a cycle."
                yield RuleViolation((*_PATH, name), message, "Give it a name that none of its source columns has.")
            else:
                message = f"`{operand}` is not known yet where `{name}` is derived."
                yield RuleViolation((*_PATH, name), message, f"Move `{operand}` above it.")


def _iter_texts(value: object) -> Iterator[str]:
    """Yield every key and text of a dumped plan."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _iter_texts([*value, *(entry for key, entry in value.items() if key != "id")])
    elif isinstance(value, list):
        for entry in value:
            yield from _iter_texts(entry)


def _validate_names(plan: Plan) -> Violations:
    data = plan.data
    identifier_keys = {normalize_label(column) for column in (data.id, data.cluster, data.reader) if column}
    used_names = {normalize_label(text): text for text in _iter_texts(plan.model_dump(mode="json", exclude_unset=True))}
    derived_keys = set(map(normalize_label, data.derive))
    for name, derivation in data.derive.items():
        path = (*_PATH, name)
        for column in (name, *derivation.operands):
            if normalize_label(column) in identifier_keys:
                message = f"`{column}` holds identifiers, which are neither derived nor an operand."
                yield RuleViolation(path, message, "Use another column.")
        for operand in derivation.operands:
            if parse_planned_number(operand) is not None:
                message = f"`{operand}` is a number, and an operation takes the names of columns."
                yield RuleViolation(path, message, "Compare the result with a condition, or rename the column.")
        if normalize_label(name) not in used_names:
            own_operands = set(map(normalize_label, derivation.operands))
            candidates = used_names.keys() - derived_keys - own_operands
            for key in get_close_matches(normalize_label(name), candidates, n=1, cutoff=0.8):
                message = f"`{name}` is never used, and the plan names an unknown column `{used_names[key]}`."
                yield RuleViolation(path, message, "Spell both alike, or remove this column.")


def _infer_types(data: Data) -> dict[str, set[_ValueType]]:
    """Return the types of value that each derived column can hold, by normalised name, where the plan shows them."""
    types: dict[str, set[_ValueType]] = {}
    for name, derivation in data.derive.items():
        column_types: set[_ValueType] = {"numbers"}
        if derivation.coalesce:
            column_types = {kind for column in derivation.coalesce for kind in types.get(normalize_label(column), ())}
        elif derivation.map:
            labels = list_derived_labels(data, derivation)
            column_types = {"text" if parse_planned_number(label) is None else "numbers" for label in labels}
        types[normalize_label(name)] = column_types
    return types


def iter_typed_uses(plan: Plan) -> Iterator[tuple[KeyPath, str | None, _ValueType]]:
    """Yield each column that is read as numbers or as times."""
    for path, section in iter_sections(plan):
        match section:
            case Derivation() if section.operation in NUMERIC_OPERATIONS:
                yield from ((path, column, "times" if section.unit else "numbers") for column in section.operands)
            case Model():
                columns = (
                    None if section.label else section.column,
                    *section.risk_columns.values(),
                    *section.measures.values(),
                )
                yield from ((path, column, "numbers") for column in (*columns, *section.probabilities.values()))
            case Reference():
                yield path, section.value or section.time, "numbers"
            case Endpoint():
                yield path, section.column, "numbers"
            case Grouping() if section.cuts:
                yield path, section.column, "numbers"
    for path, column, values in iter_value_sets(plan):
        if isinstance(values, Condition) and values.is_numeric:
            yield path, column, "numbers"


def _validate_types(plan: Plan) -> Violations:
    derived_types = _infer_types(plan.data)
    first_types: dict[str, _ValueType] = {}
    for path, column, expected_type in iter_typed_uses(plan):
        if not column:
            continue
        key = normalize_label(column)
        if derived_types.get(key) and expected_type not in derived_types[key]:
            message = (
                f"`{column}` is read as {expected_type}, and is derived as {format_list(sorted(derived_types[key]))}."
            )
            hint = "Remove `unit`." if expected_type == "times" else "Map its values to numbers."
            yield RuleViolation(path, message, hint)
        elif first_types.setdefault(key, expected_type) != expected_type:
            message = f"`{column}` is read as {expected_type} here, and as {first_types[key]} elsewhere."
            yield RuleViolation(path, message, "Times can only be subtracted, with `unit`, or coalesced.")


def _validate_listed_values(plan: Plan) -> Violations:
    """Validate the values that the plan lists for a derived column against those that it can hold."""
    data = plan.data
    for path, column, values in iter_value_sets(plan):
        derivation = find_derivation(data, column)
        if not derivation or derivation.coalesce:
            continue
        possible_labels = list_derived_labels(data, derivation)
        for label in list_named_labels(values):
            value = _BOOLEAN_LABELS.get(normalize_label(label), label)
            if possible_labels and not any(matches_label(possible_labels, text) for text in (label, value)):
                message = f"The derived column `{column}` never holds `{label}`."
                yield RuleViolation(path, message, f"Its values are {format_list(possible_labels)}.")
            elif not possible_labels and parse_planned_number(label) is None:
                message = f"The derived column `{column}` holds numbers, and `{label}` is not one."
                yield RuleViolation(path, message, "Write a number, or a condition such as `{at_least: 5}`.")
    for partition in iter_column_partitions(plan):
        derivation = find_derivation(data, partition.column)
        if not (derivation and partition.is_exhaustive):
            continue
        for label in list_derived_labels(data, derivation):
            spellings = [label, *(word for word, digit in _BOOLEAN_LABELS.items() if digit == label)]
            if not any(
                matches_label(values, text) for values in partition.values_by_key.values() for text in spellings
            ):
                keys = format_list([f"`{key}`" for key in partition.values_by_key], "or")
                message = f"The derived column `{partition.column}` can hold `{label}`, which is not in {keys}."
                yield RuleViolation(partition.path, message, "Add it.")
