"""Rules on `data.levels`: every other part of the plan must agree with the declared values of a column."""

from planlock.plan_checks.rules.derived import iter_typed_uses
from planlock.protocol.column_values import iter_value_sets
from planlock.protocol.conditions import list_named_labels, parse_planned_number
from planlock.protocol.plan import Plan
from planlock.protocol.scalars import normalize_label
from planlock.protocol.violations import RuleViolation, Violations, find_duplicate_labels
from planlock.protocol.wording import format_list
from planlock.tables.cells.labels import compute_label_codes

_PATH = ("data", "levels")


def validate_levels(plan: Plan) -> Violations:
    data = plan.data
    yield from find_duplicate_labels(_PATH, {column: [column] for column in data.levels})
    for column, levels in data.levels.items():
        yield from find_duplicate_labels(_PATH, {"data.missing": list_named_labels(data.missing), column: levels})
        # One violation serves for a label that two keys of a section list.
        yield from dict.fromkeys(_validate_column_levels(plan, column))


def _validate_column_levels(plan: Plan, column: str) -> Violations:
    key, levels = normalize_label(column), plan.data.levels[column]
    named_labels = []
    for path, name, values in iter_value_sets(plan):
        if normalize_label(name) != key or path[:2] == _PATH:
            continue
        for label in list_named_labels(values):
            named_labels.append(label)
            # Levels are matched as cells are, so `1` does not name the level `01`.
            if 0 not in compute_label_codes([*levels, *plan.data.missing], [label], ()):
                message = f"`{label}` is not among the levels of `{column}`, which are {format_list(levels)}."
                yield RuleViolation(path, message, f"Correct it, or add it to `data.levels.{column}`.")
    if any(normalize_label(name or "") == key and kind == "numbers" for _, name, kind in iter_typed_uses(plan)):
        for level, code in zip(levels, compute_label_codes(levels, named_labels, ()), strict=True):
            if code < 0 and parse_planned_number(level) is None:
                message = f"`{column}` is read as numbers, and the plan gives its level `{level}` no meaning."
                hint = "Move it to `data.missing`, or list it under `indeterminate` or in an exclusion."
                yield RuleViolation((*_PATH, column), message, hint)
