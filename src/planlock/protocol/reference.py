"""The `reference` section: what the models are judged against."""

from pydantic import Field

from planlock.protocol.conditions import ValueSet
from planlock.protocol.detection import ReferenceLesionKeys
from planlock.protocol.scalars import Text, Values
from planlock.protocol.survival import TimeToEventKeys


class Reference(ReferenceLesionKeys, TimeToEventKeys):
    column: Text | None = Field(None, description="The column of reference labels.")
    panel: Values = Field((), description="In place of `column`: one column for each member; the majority decides.")
    value: Text | None = Field(None, description="In place of `column`: the column of a numeric reference.")
    mask: Text | None = Field(None, description="In place of `column`: a column of paths to reference masks.")
    positive: ValueSet = Field((), description="The labels that mean the condition is present.")
    negative: ValueSet = Field((), description="The labels that mean it is absent.")
    classes: Values = Field((), description="In place of those two: every class, in order where they are grades.")
    indeterminate: ValueSet = Field((), description="Labels that mean neither. Such rows are excluded and counted.")
    standard: bool = Field(
        True, description="False for a comparator that is not a reference standard: results then speak of agreement."
    )
    description: Text | None = Field(None, description="How the reference was established.")

    @property
    def label_columns(self) -> tuple[str, ...]:
        return (self.column,) if self.column else self.panel
