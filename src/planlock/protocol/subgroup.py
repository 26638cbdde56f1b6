"""An entry of the `subgroups` section."""

from itertools import pairwise
from typing import Annotated, Literal

from pydantic import Field

from planlock.protocol.endpoint import Hypothesis, MethodName
from planlock.protocol.scalars import CASE_INSENSITIVE, ONE_OR_MANY, Number, Text, Values
from planlock.protocol.section import Section, declare_added_key

MAX_LEVELS = 500
MISSING_LEVEL = "(missing)"


class Grouping(Section):
    column: Text = Field(description="The column that divides the rows.")
    levels: Values = Field((), description="Every value that the column may hold.")
    cuts: Annotated[tuple[Number, ...], ONE_OR_MANY] = Field(
        (), description="In place of `levels`: rising numbers, each of which starts a level."
    )

    @property
    def column_levels(self) -> tuple[str, ...]:
        if not self.cuts:
            return self.levels
        cuts = [f"{cut:.12g}" for cut in self.cuts]
        return (f"<{cuts[0]}", *(f"{low}-<{high}" for low, high in pairwise(cuts)), f">={cuts[-1]}")


class Subgroup(Grouping):
    crossed_with: Grouping | None = Field(None, description="A second column; every pair of levels is then a level.")
    table: Annotated[Literal["lesions"], CASE_INSENSITIVE] | None = declare_added_key(
        None, description="With `lesions`, the columns are those of the table of lesions, and divide the lesions."
    )
    endpoints: Values = Field((), description="The endpoints to repeat in each level. By default, the primary ones.")
    hypothesis: Hypothesis | None = Field(None, description="Equivalence of each endpoint between each two levels.")
    claim: bool = Field(False, description="Tests each endpoint's own hypothesis in each level.")
    heterogeneity: bool = Field(False, description="Adds a descriptive test of homogeneity.")
    heterogeneity_test: Literal["chi_squared", "permutation"] = declare_added_key(
        "chi_squared",
        description="`permutation`, the default, applies to a proportion of independent rows. Other endpoints are "
        "referred to the chi-squared distribution in either case.",
        new_default=lambda plan, subgroup: "permutation" if subgroup.heterogeneity else "chi_squared",
    )
    pool: Literal["random_effects"] | None = declare_added_key(
        None, description="Pools each endpoint over the levels, with a prediction interval. It is descriptive."
    )
    intervals: dict[Text, MethodName] = Field(
        {}, description="By endpoint, the method that compares two levels. Defaults are resolved at the lock."
    )

    @property
    def groupings(self) -> tuple[Grouping, ...]:
        return (self, self.crossed_with) if self.crossed_with else (self,)

    @property
    def level_names(self) -> tuple[str, ...]:
        if not self.crossed_with:
            return self.column_levels
        return tuple(f"{first}, {second}" for first in self.column_levels for second in self.crossed_with.column_levels)
