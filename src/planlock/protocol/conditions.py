"""Conditions on a column's values. A condition stands wherever a list of values does."""

import math
from collections.abc import Iterable
from typing import Annotated, Self

from pydantic import Discriminator, Field, Tag, model_validator

from planlock.protocol.scalars import NonEmptyValues, Number, Text, Values, normalize_label
from planlock.protocol.section import Section, declare_added_key

COMPARISON_KEYS = ("above", "at_least", "below", "at_most")


class Condition(Section):
    """Every key that is set must hold. Without `missing`, a missing value leaves the condition undecided."""

    above: Number | None = declare_added_key(None, description="The value is greater than this number.")
    at_least: Number | None = declare_added_key(None, description="The value is this number or greater.")
    below: Number | None = declare_added_key(None, description="The value is less than this number.")
    at_most: Number | None = declare_added_key(None, description="The value is this number or less.")
    not_: Values = declare_added_key((), alias="not", description="The value is none of these.")
    missing: bool | None = declare_added_key(
        None, description="`true` matches only a missing value. `false` makes a missing value fail the condition."
    )

    @model_validator(mode="after")
    def _validate_satisfiable(self) -> Self:
        if not (self.is_numeric or self.not_ or self.missing is not None):
            raise ValueError(
                "The condition is empty. Give `below`, `at_most`, `above`, `at_least`, `not` or `missing`."
            )
        if self.missing and (self.is_numeric or self.not_):
            raise ValueError(
                "All keys of a condition must hold, and a missing value has no number or label to compare. "
                "Put `missing: true` in a condition of its own."
            )
        if None not in (self.above, self.at_least) or None not in (self.below, self.at_most):
            raise ValueError("The condition has two limits on one side. Keep one.")
        lower, upper = self.bounds
        if lower > upper:
            raise ValueError("No number is within both limits, and all keys of a condition must hold. Correct them.")
        return self

    @property
    def thresholds(self) -> dict[str, float]:
        """The comparisons that are set, by key."""
        return {key: getattr(self, key) for key in COMPARISON_KEYS if getattr(self, key) is not None}

    @property
    def is_numeric(self) -> bool:
        return bool(self.thresholds)

    @property
    def bounds(self) -> tuple[float, float]:
        """The closed interval of the matching numbers. A strict limit is stored as the adjacent float."""
        lower = -math.inf if self.at_least is None else self.at_least
        upper = math.inf if self.at_most is None else self.at_most
        if self.above is not None:
            lower = math.nextafter(self.above, math.inf)
        if self.below is not None:
            upper = math.nextafter(self.below, -math.inf)
        return lower, upper


def _get_value_set_tag(value: object) -> str:
    return "<condition>" if isinstance(value, dict | Condition) else "<values>"


_TaggedCondition = Annotated[Condition, Tag("<condition>")]
# A list of values, or a condition. An empty list means that the key is not set.
ValueSet = Annotated[Annotated[Values, Tag("<values>")] | _TaggedCondition, Discriminator(_get_value_set_tag)]
NonEmptyValueSet = Annotated[
    Annotated[NonEmptyValues, Tag("<values>")] | _TaggedCondition, Discriminator(_get_value_set_tag)
]
# Selects the rows that match in every named column.
Where = Annotated[dict[Text, NonEmptyValueSet], Field(min_length=1)]


def list_named_labels(*value_sets: Iterable[str] | Condition) -> list[str]:
    """Return the labels that `value_sets` spell out, in a list or under `not`, each once."""
    labels = (label for values in value_sets for label in (values.not_ if isinstance(values, Condition) else values))
    return list({normalize_label(label): label for label in labels}.values())


def parse_planned_number(label: str) -> float | None:
    """Return the finite number that a label of the plan spells, or None."""
    try:
        number = float(label.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return number if math.isfinite(number) and "_" not in label else None


def matches_label(values: Iterable[str] | Condition, label: str) -> bool:
    """Return whether a cell that holds `label`, and is not missing, is in `values`."""
    number = parse_planned_number(label)
    is_named = any(
        normalize_label(named) == normalize_label(label)
        or (number is not None and parse_planned_number(named) == number)
        for named in list_named_labels(values)
    )
    if not isinstance(values, Condition):
        return is_named
    if is_named or values.missing:
        return False
    lower, upper = values.bounds
    return not values.is_numeric or (number is not None and lower <= number <= upper)


def format_values(values: Iterable[object] | Condition) -> str:
    """Return words that follow "is", such as "1 or 2" or "at least 35 and below 90"."""
    if not isinstance(values, Condition):
        *rest, last = map(str, values)
        return f"{', '.join(rest)} or {last}" if rest else last
    phrases = [f"{key.replace('_', ' ')} {threshold:.15g}" for key, threshold in values.thresholds.items()]
    if values.not_:
        phrases.append(f"other than {format_values(values.not_)}")
    if values.missing is not None:
        phrases.insert(0, "missing" if values.missing else "recorded")
    return " and ".join(phrases)
