"""The keys of lesion detection: the lesions, each model's marks, and the rule that matches them."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from planlock.protocol.child_tables import ChildTableSource
from planlock.protocol.scalars import CASE_INSENSITIVE, Number, PositiveNumber, Text, Values
from planlock.protocol.section import Section, declare_added_key

MatchingRule = Literal["centre_within_radius", "box_iou", "mask_overlap"]


class LocatedRecords(ChildTableSource):
    case: Text | None = Field(None, description="Its column of cases: values of `data.id`, or with readers `cluster`.")
    centre: Values = Field((), description="For `centre_within_radius`: the two or three columns of coordinates.")
    box: Values = Field((), description="For `box_iou`: the columns of the lower corner, then of the upper corner.")


class Lesions(LocatedRecords):
    kind: ClassVar[str] = "lesions"

    id: Text | None = Field(None, description="A column whose value is different for each lesion of a case.")
    diameter: Text | None = Field(None, description="The column of diameters, in the unit of `centre`.")
    mask: Text | None = Field(
        None, description="In place of `file`: a column of `data` with paths to masks. Each component is a lesion."
    )


class Marks(LocatedRecords):
    kind: ClassVar[str] = "marks"

    score: Text | None = Field(None, description="The column of scores or ratings. Curves need it.")
    lesion: Text | None = Field(
        None, description="For marks that are already matched: the column of lesion ids, empty for a false positive."
    )
    mask: Text | None = Field(
        None,
        description="In place of `file`: a column of `data` with paths to detection maps. Each component is a mark, "
        "whose score is its largest value.",
    )

    @property
    def has_scores(self) -> bool:
        return bool(self.score or self.mask)


class Matching(Section):
    rule: Annotated[MatchingRule, CASE_INSENSITIVE] | None = Field(
        None, description="When a mark hits a lesion. Marks that are already matched need none."
    )
    min_overlap: Annotated[Number, Field(gt=0, le=1)] | None = Field(
        None, description="For boxes and masks: the smallest intersection over union that is a hit."
    )
    radius: PositiveNumber | None = Field(None, description="In place of the lesions’ `diameter`: one radius for all.")
    extra_marks: Annotated[Literal["ignore", "false_positive"], CASE_INSENSITIVE] = Field(
        "ignore", description="How a further mark on a lesion that already has one is counted."
    )


class ReferenceLesionKeys(Section):
    lesions: Lesions | None = declare_added_key(None, description="In place of `column`: the lesions of each case.")


class ModelMarkKeys(Section):
    marks: Marks | None = declare_added_key(None, description="The marks that the model or the readers placed.")


class LesionSizingKeys(Section):
    lesions_per_case: Annotated[Number, Field(ge=1, le=100)] | None = declare_added_key(
        None, description="The mean number of lesions of a case that has any. Above 1 it needs `icc`."
    )
    false_positive_dispersion: Annotated[Number, Field(ge=0, le=20)] | None = declare_added_key(
        None, description="k, where a case’s count of false positives has mean m and variance m + k m²."
    )
