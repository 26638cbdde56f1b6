"""An entry of `data.derive`: a column that one operation of a closed set computes from other columns."""

from typing import Annotated, Literal, Self
lazy from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field, model_validator

from planlock.protocol.conditions import Where
from planlock.protocol.scalars import CASE_INSENSITIVE, Text
from planlock.protocol.section import Named, Section, declare_added_key

TimeUnit = Literal["seconds", "minutes", "hours", "days", "weeks", "years"]
DateOrder = Literal["day_first", "month_first"]

SECONDS_PER_UNIT = frozendict(seconds=1, minutes=60, hours=3600, days=86_400, weeks=604_800, years=31_557_600)
"""A year has 365.25 days."""
DIFFERENCE_OPERATIONS = ("difference", "absolute_difference")
NUMERIC_OPERATIONS = (*DIFFERENCE_OPERATIONS, "ratio", "sum", "mean", "maximum", "minimum", "log")
OPERATIONS = (*NUMERIC_OPERATIONS, "coalesce", "map", "any", "all")
MAX_DERIVED_COLUMN_COUNT = 100


def _validate_pair(columns: tuple[str, ...]) -> tuple[str, ...]:
    if len(columns) != 2:
        raise ValueError(f"This operation takes 2 columns, and has {len(columns)}. Write `[FIRST, SECOND]`.")
    return columns


def _validate_several(columns: tuple[str, ...]) -> tuple[str, ...]:
    if len(columns) < 2:
        raise ValueError(f"This operation takes at least 2 columns, and has {len(columns)}. Write `[FIRST, SECOND]`.")
    return columns


def _validate_time_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except KeyError, ValueError, OSError:
        raise ValueError(f"There is no time zone `{name}`. Write a name such as `Europe/Berlin` or `UTC`.") from None
    return name


_Pair = Annotated[tuple[Text, ...], AfterValidator(_validate_pair)]
_Several = Annotated[tuple[Text, ...], AfterValidator(_validate_several)]


class ValueMap(Section):
    column: Text = Field(description="The column to recode.")
    values: Annotated[dict[Text, Text], Field(min_length=1)] = Field(
        description="Every value that the column may hold, each with its new value."
    )


class Derivation(Section):
    difference: _Pair = declare_added_key((), description="The first column minus the second.")
    absolute_difference: _Pair = declare_added_key((), description="The distance between two columns.")
    ratio: _Pair = declare_added_key((), description="The first column divided by the second.")
    sum: _Several = declare_added_key((), description="The sum of these columns.")
    mean: _Several = declare_added_key((), description="The mean of these columns.")
    maximum: _Several = declare_added_key((), description="The greatest of these columns.")
    minimum: _Several = declare_added_key((), description="The least of these columns.")
    log: Text | None = declare_added_key(None, description="The natural logarithm of this column.")
    coalesce: _Several = declare_added_key((), description="The first of these columns that has a value.")
    map: ValueMap | None = declare_added_key(None, description="A column with its values recoded.")
    any: tuple[Where, ...] = declare_added_key((), description="1 if any of these conditions holds, and 0 if none.")
    all: tuple[Where, ...] = declare_added_key((), description="1 if all of these conditions hold, and 0 if one fails.")
    unit: Annotated[TimeUnit, CASE_INSENSITIVE] | None = declare_added_key(
        None, description="Declares a difference of dates or times, and its unit. A year has 365.25 days."
    )
    date_order: Annotated[DateOrder, CASE_INSENSITIVE] | None = declare_added_key(
        None, description="How to read a date such as `03/04/2026`. Needed only where the column leaves it open."
    )
    time_zone: Annotated[Text, AfterValidator(_validate_time_zone)] | None = declare_added_key(
        None, description="The zone of the times that have no UTC offset, such as `Europe/Berlin`."
    )

    @model_validator(mode="after")
    def _validate_one_operation(self) -> Self:
        operations = [name for name in OPERATIONS if getattr(self, name)]
        if len(operations) != 1:
            raise ValueError(
                f"A derived column needs 1 operation, and has {len(operations)}. Give one of {', '.join(OPERATIONS)}; "
                "derive each step as a column of its own."
            )
        if self.unit and self.operation not in DIFFERENCE_OPERATIONS:
            raise ValueError(f"`unit` declares a difference of times, and this is a `{self.operation}`. Remove it.")
        if (self.date_order or self.time_zone) and not self.unit:
            raise ValueError("`date_order` and `time_zone` apply to a difference of times. Add, say, `unit: days`.")
        return self

    @property
    def operation(self) -> str:
        return next(name for name in OPERATIONS if getattr(self, name))

    @property
    def filters(self) -> tuple[Where, ...]:
        """The parts of `any` or `all`."""
        return self.any or self.all

    @property
    def operands(self) -> tuple[str, ...]:
        """The columns that the operation reads, in order."""
        if self.filters:
            return tuple(dict.fromkeys(column for where in self.filters for column in where))
        if self.map:
            return (self.map.column,)
        return (self.log,) if self.log else getattr(self, self.operation)


class DeriveKeys(Section):
    derive: Annotated[Named[Derivation], Field(max_length=MAX_DERIVED_COLUMN_COUNT)] = declare_added_key(
        {}, description="Columns that are computed from others, in order. Each serves wherever a column does."
    )
