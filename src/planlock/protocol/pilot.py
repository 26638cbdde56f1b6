"""An endpoint's `assume.pilot`: the variance components on which a reader study is sized."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from planlock.protocol.scalars import Number, PositiveNumber, WholeNumber
from planlock.protocol.section import Section


class Pilot(Section):
    """The names are those under `readers.ENDPOINT.components` in a pilot's results."""

    cases: Annotated[WholeNumber, Field(ge=2)] = Field(
        description="The pilot’s cases in the endpoint’s own denominator."
    )
    var_error: PositiveNumber = Field(description="The variance of one reader’s estimate over samples of cases.")
    cov1: Number | None = Field(None, description="Its covariance for one reader in the two conditions.")
    cov2: Number = Field(description="Its covariance for two readers in one condition.")
    cov3: Number | None = Field(None, description="Its covariance for two readers in different conditions.")
    var_reader: Number | None = Field(None, description="The variance of readers’ skill. Sizes one condition.")
    var_interaction: Number | None = Field(
        None, description="The variance of the reader-by-condition interaction. Sizes a comparison."
    )

    @model_validator(mode="after")
    def _validate_components(self) -> Self:
        given = [value is not None for value in (self.var_interaction, self.cov1, self.cov3)]
        if not (all(given) or (self.var_reader is not None and not any(given))):
            raise ValueError("Give `var_interaction`, `cov1` and `cov3` for a comparison, or else `var_reader`.")
        if (self.cov1 or 0) >= self.var_error or max(self.cov2, self.cov3 or 0) > self.var_error:
            raise ValueError("A covariance must be below `var_error`. Give covariances, not correlations.")
        return self
