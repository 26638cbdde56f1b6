"""The result type of validation rules."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

from planlock.protocol.conditions import Condition, ValueSet, format_values, matches_label
from planlock.protocol.scalars import normalize_label
from planlock.protocol.source import KeyPath


class RuleViolation(NamedTuple):
    path: KeyPath
    message: str
    hint: str


Violations = Iterator[RuleViolation]


def find_duplicate_labels(path: KeyPath, lists: Mapping[str, Iterable[str] | Condition]) -> Violations:
    """Report each label that occurs twice in `lists`, which maps a key under `path` to its labels."""
    keys_by_label: dict[str, str] = {}
    for key, values in lists.items():
        for value in () if isinstance(values, Condition) else values:
            if earlier_key := keys_by_label.get(normalize_label(value)):
                yield RuleViolation(
                    (*path, key), f"`{value}` is already listed under `{earlier_key}`.", "List each value once."
                )
            keys_by_label[normalize_label(value)] = key


def find_conflicting_conditions(
    path: KeyPath, outcomes: Mapping[str, ValueSet], indeterminate: ValueSet = ()
) -> Violations:
    """Report each two of `outcomes`, by key under `path`, that overlap or that both stop short of one threshold."""
    for (first_key, first), (second_key, second) in combinations(outcomes.items(), 2):
        keys = f"`{first_key}` and `{second_key}`"
        if _is_overlapping(first, second) or _is_overlapping(second, first):
            message = f"{keys} overlap: a value can be both {format_values(first)} and {format_values(second)}."
            yield RuleViolation((*path, second_key), message, "Give each value one meaning.")
        elif isinstance(first, Condition) and isinstance(second, Condition):
            for threshold in {first.above, first.below} & {second.above, second.below} - {None}:
                label = f"{threshold:.15g}"
                if not any(matches_label(values, label) for values in (*outcomes.values(), indeterminate)):
                    message = f"{keys} are incomplete: {label} is in neither."
                    yield RuleViolation((*path, second_key), message, "Use `at_least` or `at_most` in one of them.")


def _is_overlapping(condition: ValueSet, other: ValueSet) -> bool:
    """Return whether `condition` is one, and shares values with `other` whatever the column holds."""
    if not isinstance(condition, Condition):
        return False
    if not isinstance(other, Condition):
        return any(matches_label(condition, label) for label in other)
    if condition.missing or other.missing:
        return condition.missing == other.missing
    if condition.not_ or other.not_:
        # Whether `not` leaves any value of a range depends on the grades that occur.
        return not (condition.is_numeric or other.is_numeric)
    return max(condition.bounds[0], other.bounds[0]) <= min(condition.bounds[1], other.bounds[1])
