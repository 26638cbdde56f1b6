"""Labels of a binary reference that leave the plan's other binary references the same positive rows."""

from collections.abc import Sequence

from planlock.protocol.column_uses import find_derivation
from planlock.protocol.conditions import Condition, matches_label
from planlock.protocol.plan import Plan
from planlock.protocol.scalars import normalize_label
from planlock.synthetic.table import SyntheticTable


def _compute_positive_support(plan: Plan, column: str, label: str) -> int:
    """Count the conditions on `column` by which `label` makes a reference positive, minus those for negative."""
    key, support = normalize_label(column), 0
    for reference in plan.references.values():
        if not (reference.column and reference.positive):
            continue
        if normalize_label(reference.column) == key:
            support += matches_label(reference.positive, label) - matches_label(reference.negative, label)
        elif derivation := find_derivation(plan.data, reference.column):
            sign = 1 if matches_label(reference.positive, "1") else -1
            for where in derivation.filters:
                value_sets = [values for name, values in where.items() if normalize_label(name) == key]
                support += sign * sum(matches_label(values, label) for values in value_sets)
    return support


def list_reference_labels(table: SyntheticTable) -> list[Sequence[str] | Condition]:
    """Return the negative and the positive labels to draw for the binary reference of `table.plan`.

    Other references may read the same column, directly or through `any` or `all`. A label that is negative here and
    positive there would give them positive rows with the outputs of negative ones.
    """
    reference = table.plan.reference
    assert reference
    labels_by_code: list[Sequence[str] | Condition] = [reference.negative, reference.positive]
    if not reference.column or len(table.whole_plan.references) < 2:
        return labels_by_code
    for code, select_extreme in enumerate((min, max)):
        labels = table.get_column_labels(reference.column).select_matches(labels_by_code[code])
        support = {label: _compute_positive_support(table.whole_plan, reference.column, label) for label in labels}
        labels_by_code[code] = [label for label in labels if support[label] == select_extreme(support.values())]
    return labels_by_code
