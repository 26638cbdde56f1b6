"""A label that is indeterminate in one section must not count as a value in a condition that omits it."""

from collections.abc import Iterator

from planlock.protocol.column_uses import iter_row_filters
from planlock.protocol.column_values import OpenUse, iter_indeterminate_values, iter_open_uses
from planlock.protocol.conditions import Condition, list_named_labels, matches_label, parse_planned_number
from planlock.protocol.plan import Plan
from planlock.protocol.scalars import normalize_label
from planlock.protocol.violations import RuleViolation, Violations


def validate_indeterminate_labels(plan: Plan) -> Violations:
    declarations = [entry for entry in iter_indeterminate_values(plan) if not isinstance(entry[2], Condition)]
    for use, reads_numbers in _iter_deciding_uses(plan):
        keys = _collect_source_keys(plan, use.column)
        labels_by_path = {
            path: list_named_labels(values) for path, column, values in declarations if normalize_label(column) in keys
        }
        own_labels = [*use.labels, *labels_by_path.get(use.path, ())]
        for label in list_named_labels(*labels_by_path.values()):
            # A comparison refuses text when it reads the data.
            if not (matches_label(own_labels, label) or (reads_numbers and parse_planned_number(label) is None)):
                message = (
                    f"`{label}` in `{use.column}` is indeterminate, and {use.description} would count it as a value."
                )
                hint = "Recode the column with `map` first, which states whether this label is a value or missing."
                yield RuleViolation(use.path, message, hint)


def _collect_source_keys(plan: Plan, column: str) -> set[str]:
    """Return the normalised names of `column` and of the columns whose labels reach it through `coalesce`."""
    keys = {normalize_label(column)}
    for name, derivation in reversed(plan.data.derive.items()):
        if normalize_label(name) in keys:
            keys.update(map(normalize_label, derivation.coalesce))
    return keys


def _iter_deciding_uses(plan: Plan) -> Iterator[tuple[OpenUse, bool]]:
    """Yield each use that assigns a value to a label that it does not name, and whether it compares numbers."""
    yield from ((use, False) for use in iter_open_uses(plan) if use.labels)
    for row_filter in iter_row_filters(plan):
        for column, values in row_filter.where.items():
            if row_filter.defines_column and isinstance(values, Condition) and values.is_numeric:
                yield OpenUse(row_filter.path, row_filter.description, column, values.not_), True
