"""The endpoint keys that adjust or stratify a comparison of arms."""

from typing import Annotated, Literal, Self, override

from pydantic import Field, model_validator

from planlock.catalogue.specs import Metric
from planlock.catalogue.trials import to_adjusted_metric, to_stratified_metric
from planlock.protocol.extension import EndpointKeys
from planlock.protocol.scalars import CASE_INSENSITIVE, Values
from planlock.protocol.section import Section, declare_added_key


class Adjustment(Section):
    numeric: Values = Field((), description="Columns of baseline numbers. Each enters the model as a linear term.")
    categorical: Values = Field((), description="Columns of baseline categories. Each enters it as indicators.")
    on_missing: Annotated[Literal["impute", "refuse"], CASE_INSENSITIVE] = Field(
        "impute", description="With `impute`, a missing number is the mean of all arms, and a missing category a level."
    )
    on_separation: Annotated[Literal["unadjusted", "not_estimable"], CASE_INSENSITIVE] = Field(
        "unadjusted", description="The result if a logistic or Poisson model has no finite coefficient for the arm."
    )

    @model_validator(mode="after")
    def _validate_has_covariate(self) -> Self:
        if not self.columns:
            raise ValueError("No covariate is named. Add `numeric: [COLUMNS]` or `categorical: [COLUMNS]`.")
        return self

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.numeric, *self.categorical)


class AdjustmentKeys(EndpointKeys):
    adjust: Adjustment | None = declare_added_key(
        None, description="The baseline covariates for which a comparison of arms is adjusted."
    )
    stratify: Values = declare_added_key(
        (), description="The columns within whose combinations the arms are compared, as by Mantel–Haenszel."
    )

    @override
    def refine_metric(self, metric: Metric) -> Metric:
        metric = super().refine_metric(metric)
        if self.adjust:
            return to_adjusted_metric(metric, allows_unadjusted=self.adjust.on_separation == "unadjusted")
        return to_stratified_metric(metric) if self.stratify else metric
