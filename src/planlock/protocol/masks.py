"""The `masks` section: how segmentation masks turn into per-case measures."""

from typing import Annotated, Literal

from pydantic import Field

from planlock.protocol.scalars import CASE_INSENSITIVE, ONE_OR_MANY, Number, PositiveNumber, Text, WholeNumber
from planlock.protocol.section import Section, declare_added_key

Labels = Annotated[tuple[Annotated[WholeNumber, Field(ge=1)], ...], Field(min_length=1), ONE_OR_MANY]


class Masks(Section):
    structures: dict[Text, Labels] = Field(
        {}, description="The label values of each structure. Without it, a mask holds 0 and one other value."
    )
    spacing: Annotated[tuple[PositiveNumber, ...], Field(min_length=2, max_length=3)] | None = Field(
        None, description="Millimetres for each voxel along each axis, for PNG and NumPy files, which do not say."
    )
    tolerance: Annotated[Number, Field(ge=0)] | None = Field(
        None, description="The distance in millimetres within which surface Dice counts a surface as right."
    )
    empty_distance: PositiveNumber | None = Field(
        None, description="The distance that is scored when only one mask is empty. By default, the image's diagonal."
    )
    both_empty: Annotated[Literal["refuse", "perfect", "failure", "exclude"], CASE_INSENSITIVE] = Field(
        "refuse", description="What a case scores when neither mask holds the structure."
    )
    ignore: Annotated[tuple[Annotated[WholeNumber, Field(ge=1)], ...], ONE_OR_MANY] = declare_added_key(
        (), description="Labels of the reference mask whose voxels are not scored."
    )
