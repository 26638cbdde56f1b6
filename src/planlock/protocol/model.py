"""An entry of the `models` section: a model or a comparator, and the columns that hold its output."""

from typing import Annotated, Literal

from pydantic import Field

from planlock.catalogue.specs import InputKind
from planlock.protocol.bands import ModelBandKeys
from planlock.protocol.conditions import ValueSet
from planlock.protocol.detection import ModelMarkKeys
from planlock.protocol.operating_point import OperatingPoint
from planlock.protocol.scalars import CASE_INSENSITIVE, Digest, PositiveNumber, Text

RiskColumns = Annotated[dict[PositiveNumber, Text], Field(min_length=1)]


class Model(ModelMarkKeys, ModelBandKeys):
    probability: Text | RiskColumns | None = Field(
        None, description="A column of risks between 0 and 1 or, for a time-to-event outcome, one for each horizon."
    )
    probabilities: dict[Text, Text] = Field({}, description="For several classes: each one’s column of probabilities.")
    score: Text | None = Field(None, description="A column of any real numbers that rank the rows.")
    label: Text | None = Field(None, description="A column of categorical results.")
    value: Text | None = Field(None, description="A column of numbers to set against a numeric reference.")
    measures: dict[Text, Text] = Field({}, description="Per-case measures such as Dice, each with its column.")
    mask: Text | None = Field(None, description="A column of paths to segmentation masks, which give the measures.")
    positive_when: Annotated[Literal["high", "low"], CASE_INSENSITIVE] = Field(
        "high", description="Which end of `score` means positive."
    )
    operating_point: OperatingPoint | None = Field(
        None, description="Turns a score or a probability into a binary result."
    )
    positive: ValueSet = Field((), description="The values of `label` that are a positive result.")
    negative: ValueSet = Field((), description="The values of `label` that are a negative result.")
    indeterminate: ValueSet = Field((), description="Values that mean that the model gave no answer.")
    standalone: bool = Field(False, description="In a reader study: a model whose output no reader affects.")
    name: Text | None = Field(None, description="The product's name, for the report.")
    version: Text | None = Field(None, description="The version under test.")
    sha256: Digest | None = Field(None, description="The digest of the model artefact.")
    description: Text | None = Field(None, description="What the model is and what it outputs.")

    @property
    def threshold(self) -> float | None:
        return self.operating_point.threshold if self.operating_point else None

    @property
    def risk_columns(self) -> dict[float, str]:
        """The columns of `probability` by increasing horizon. Empty unless it is a mapping."""
        return dict(sorted(self.probability.items())) if isinstance(self.probability, dict) else {}

    @property
    def column(self) -> str | None:
        """The column of its output, or the first of its `probabilities` or `risk_columns`."""
        if isinstance(self.probability, dict):
            return self.probability[min(self.probability)]
        return (
            self.probability or self.score or self.label or self.value or next(iter(self.probabilities.values()), None)
        )

    @property
    def sign(self) -> int:
        """The factor that makes a higher output more positive."""
        return -1 if self.positive_when == "low" else 1

    def provides_input(self, input_kind: InputKind) -> bool:
        return bool(
            {
                "call": self.label or self.operating_point or self.probabilities,
                "score": self.score or self.probability or self.probabilities,
                "probability": self.probability or self.probabilities,
                "value": self.value,
                "measure": self.measures,
            }.get(input_kind)
        )
