"""The `testing` and `bootstrap` sections: error control and resampling."""

from typing import Annotated, Literal

from pydantic import Discriminator, Field, Tag

from planlock.protocol.scalars import CASE_INSENSITIVE, Number, Text, WholeNumber
from planlock.protocol.section import Section

MAX_RESAMPLES = 1_000_000

Stage = Literal["primary", "secondary", "subgroups"]
STAGES: tuple[Stage, ...] = ("primary", "secondary", "subgroups")
Weight = Annotated[Number, Field(ge=0, le=1)]
ProcedureName = Literal["all", "bonferroni", "holm", "hochberg", "fixed_sequence", "benjamini_hochberg"]


class Graph(Section):
    weights: dict[Text, Weight] = Field(description="Each hypothesis's initial weight of alpha; at most 1 in all.")
    transitions: dict[Text, dict[Text, Weight]] = Field(
        {}, description="For each hypothesis, the fractions of its alpha that pass to others once it is met."
    )


Procedure = Annotated[
    Annotated[ProcedureName, CASE_INSENSITIVE, Tag("<name>")] | Annotated[Graph, Tag("<graph>")],
    Discriminator(lambda value: "<graph>" if isinstance(value, dict | Graph) else "<name>"),
]


class Testing(Section):
    alpha: Annotated[Number, Field(ge=1e-6, le=0.25)] = Field(0.025, description="The one-sided error rate.")
    one_sided: bool = Field(False, description="Confirms that an alpha above 0.025 is meant one-sided.")
    primary: Procedure = Field("all", description="The procedure for the primary hypotheses.")
    secondary: Procedure = Field("holm", description="The procedure for the secondary hypotheses.")
    subgroups: Procedure = Field("holm", description="The procedure for the subgroup hypotheses.")

    @property
    def confidence(self) -> float:
        return round(1 - 2 * self.alpha, 12)

    def get_procedure(self, stage: Stage) -> ProcedureName | Graph:
        return {"primary": self.primary, "secondary": self.secondary, "subgroups": self.subgroups}[stage]

    def get_procedure_name(self, stage: Stage) -> str:
        procedure = self.get_procedure(stage)
        return "graph" if isinstance(procedure, Graph) else procedure


class Bootstrap(Section):
    resamples: Annotated[WholeNumber, Field(ge=1000, le=MAX_RESAMPLES)] = Field(10_000, description="How many to draw.")
    seed: WholeNumber = Field(0, description="Fixes the draws.")
    stratify: bool = Field(False, description="Resamples within outcome classes, for a study that was sampled so.")
