"""The keys of a method comparison."""

from typing import Self

from pydantic import Field, model_validator

from planlock.protocol.extension import EndpointKeys
from planlock.protocol.scalars import Number, PositiveNumber
from planlock.protocol.section import Section, declare_added_key


class AgreementKeys(EndpointKeys):
    """A mixin of `MetricParameters`."""

    tolerance: PositiveNumber | None = declare_added_key(
        None, description="The largest absolute difference from the reference that counts as agreement."
    )
    relative: bool | None = declare_added_key(
        None, description="Whether `tolerance` is a proportion of the reference’s absolute value: 0.1 for 10%."
    )
    error_ratio: PositiveNumber | None = declare_added_key(
        None, description="For Deming regression: the reference’s error variance over the model’s. By default 1."
    )

    @model_validator(mode="after")
    def _validate_relative_tolerance(self) -> Self:
        if self.relative and self.tolerance and self.tolerance >= 1:
            raise ValueError(
                f"A relative `tolerance` must be less than 1, and is {self.tolerance:g}. Write 0.1 for 10%."
            )
        return self


class ReferenceDistribution(Section):
    mean: Number = Field(description="The mean of the reference values.")
    sd: PositiveNumber = Field(description="Their standard deviation.")


class AgreementSizingKeys(Section):
    """A mixin of `SampleSize`."""

    reference_values: ReferenceDistribution | None = declare_added_key(
        None, description="For a method comparison: the normal distribution of the numeric reference."
    )
