"""Example values for each column, on every side of every condition that the plan applies to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from planlock.protocol.column_uses import (
    ColumnPartition,
    find_derivation,
    iter_column_partitions,
    iter_row_filters,
    list_derived_labels,
)
from planlock.protocol.column_values import OpenUse, is_unlisted_label_allowed, iter_open_uses, list_known_value_sets
from planlock.protocol.conditions import Condition, ValueSet, list_named_labels, matches_label, parse_planned_number
from planlock.protocol.plan import Plan
from planlock.protocol.scalars import normalize_label

# With a digit, no listed label is its initial or a misspelling of it.
OTHER_LABEL = "unlisted 1"


@dataclass(frozen=True)
class ColumnLabels:
    examples: list[str]
    """Values that the column may hold. It is empty if the plan lists and compares none."""
    is_closed: bool
    """Whether the column may not hold every number, so that only `examples` are certain to be valid."""
    rare: list[str]
    """The `examples` that are indeterminate or that an exclusion matches."""

    def select_matches(self, values: Sequence[str] | Condition) -> list[str]:
        """Return the examples in `values`, or all of them if none is."""
        if isinstance(values, Condition) and values.missing:
            return [""]
        matches = [label for label in self.examples if matches_label(values, label)]
        if isinstance(values, Condition):
            return [label for label in matches if label not in self.rare] or matches or self.examples
        return matches or (self.examples if self.is_closed else list(values))


def format_cell_number(plan: Plan, value: float, digit_count: int = 15) -> str:
    """Return `value` with the plan's decimal mark."""
    return f"{value:.{digit_count}g}".replace(".", "," if plan.data.decimal == "comma" else ".")


def build_column_labels(plan: Plan, column: str) -> ColumnLabels:
    derivation = find_derivation(plan.data, column)
    keys = _collect_coalesced_keys(plan, column)
    partitions = [partition for partition in iter_column_partitions(plan) if normalize_label(partition.column) in keys]
    filter_values = [
        (row_filter, values)
        for row_filter in iter_row_filters(plan)
        for name, values in row_filter.where.items()
        if normalize_label(name) in keys
    ]
    value_sets = [values for partition in partitions for values in partition.values_by_key.values()]
    value_sets += [values for _, values in filter_values]
    derived_labels = list_derived_labels(plan.data, derivation) if derivation else []
    candidates = derived_labels or _list_candidates(plan, value_sets)
    if derivation and derivation.absolute_difference:
        candidates = [label for label in candidates if not label.startswith("-")]
    examples = candidates
    for partition in partitions:
        if partition.is_exhaustive:
            examples = [label for label in examples if _has_one_meaning(partition, label)] or examples
    open_uses = [use for use in iter_open_uses(plan) if use.labels and normalize_label(use.column) in keys]
    for use in open_uses:
        examples = _filter_unlisted_labels(plan, use, examples)
    if derived_labels or open_uses or not keys.isdisjoint(map(normalize_label, plan.data.levels)):
        # A score takes the examples in this order.
        examples = sorted(examples, key=lambda label: parse_planned_number(label) or 0)
    rare_sets = [values for row_filter, values in filter_values if row_filter.is_exclusion]
    rare_sets += [partition.values_by_key.get("indeterminate", ()) for partition in partitions]
    rare = [label for label in examples if any(matches_label(values, label) for values in rare_sets)]
    return ColumnLabels(examples, bool(derived_labels or open_uses) or len(examples) < len(candidates), rare)


def _collect_coalesced_keys(plan: Plan, column: str) -> set[str]:
    """Return the normalised names of `column` and of the columns that get the same cells through `coalesce`."""
    keys = {normalize_label(column)}
    for name, derivation in plan.data.derive.items():
        group = set(map(normalize_label, (name, *derivation.coalesce)))
        if keys & group:
            keys |= group
    return keys


def _has_one_meaning(partition: ColumnPartition, label: str) -> bool:
    keys = [key for key, values in partition.values_by_key.items() if matches_label(values, label)]
    return len(keys) == 1 or "indeterminate" in keys


def _filter_unlisted_labels(plan: Plan, use: OpenUse, labels: Sequence[str]) -> list[str]:
    """Return those of `labels` that the plan names, and the one other that `use` may allow."""
    value_sets = list_known_value_sets(plan, use.column)
    known_sets: list[Sequence[str] | Condition] = [list_named_labels(*value_sets)]
    known_sets += [values for values in value_sets if isinstance(values, Condition) and values.is_numeric]
    known = [label for label in labels if any(matches_label(values, label) for values in known_sets)]
    # A negative number, such as -1, can be a code for no value.
    unlisted = sorted((label for label in labels if label not in known), key=lambda label: label.startswith("-"))
    return known + unlisted[:1] if is_unlisted_label_allowed(plan, use) else known


def _list_candidates(plan: Plan, value_sets: Sequence[ValueSet]) -> list[str]:
    """Return the labels that `value_sets` name, and at least one value that none of them names."""
    labels = list_named_labels(*value_sets)
    thresholds = [
        threshold for values in value_sets if isinstance(values, Condition) for threshold in values.thresholds.values()
    ]
    named_numbers = [number for number in map(parse_planned_number, labels) if number is not None]
    if not (thresholds or (labels and len(named_numbers) == len(labels))):
        return [*labels, OTHER_LABEL] if value_sets else []
    points = sorted({*thresholds, *named_numbers})
    numbers = {points[0] / 2 if 0 < points[0] < 1 else points[0] - 1, *points, points[-1] + 1}
    for lower, upper in pairwise(points):
        midpoint = (lower + upper) / 2
        numbers.add(round(midpoint) if lower < round(midpoint) < upper else midpoint)
    return [*labels, *(format_cell_number(plan, number) for number in sorted(numbers - set(named_numbers)))]
