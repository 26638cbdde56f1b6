"""The keys of a time-to-event outcome."""

import math
from statistics import fmean
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from planlock.catalogue.specs import Metric
from planlock.catalogue.survival import HAZARD_RATIOS
from planlock.protocol.extension import EndpointKeys, SelectorKeys
from planlock.protocol.scalars import CASE_INSENSITIVE, Number, PositiveNumber, Proportion, Text, Values
from planlock.protocol.section import Section, declare_added_key


class TimeToEventKeys(SelectorKeys):
    """A mixin of `Reference`."""

    time: Text | None = declare_added_key(
        None, description="For a time-to-event outcome: the column of follow-up times. `column` holds the status."
    )
    time_unit: Text | None = declare_added_key(None, description="The unit of `time` in the report, such as `days`.")
    event: Values = declare_added_key((), description="The statuses that mean the event occurred at that time.")
    censored: Values = declare_added_key((), description="The statuses that mean follow-up ended without an event.")
    competing: Values = declare_added_key((), description="The statuses of other events that preclude the event.")

    @property
    def is_time_to_event(self) -> bool:
        return bool(self.time or self.event or self.censored)

    def format_time(self, time: float) -> str:
        """Return "365 days", or "time 365" without `time_unit`."""
        return f"{time:.12g} {self.time_unit}" if self.time_unit else f"time {time:.12g}"


class HorizonKeys(EndpointKeys):
    """A mixin of `MetricParameters`."""

    horizon: PositiveNumber | None = declare_added_key(
        None, description="The time by which an event counts, in the unit of `reference.time`."
    )


class SurvivalEndpointKeys(EndpointKeys):
    """A mixin of `Endpoint`."""

    hazard: Annotated[Literal["cause_specific", "subdistribution"], CASE_INSENSITIVE] | None = declare_added_key(
        None, description="For `hazard_ratio` with competing events: Cox’s model (the default), or Fine and Gray’s."
    )
    bands: tuple[Text, Text] | None = declare_added_key(
        None,
        description="For time to event: two of the model’s `bands`. The first is compared with the second.",
    )

    def refine_metric(self, metric: Metric) -> Metric:
        metric = super().refine_metric(metric)
        return HAZARD_RATIOS[self.hazard] if self.hazard and metric.name == "hazard_ratio" else metric


class FollowUpAssumptions(Section):
    """Constant hazards, and censoring times that are uniform between `shortest` and `longest`."""

    time: PositiveNumber = Field(description="The time to which `risk` and `competing_risk` refer.")
    risk: Proportion = Field(description="The probability of the event by `time`; in a trial, in the control arm.")
    competing_risk: Annotated[Number, Field(ge=0, lt=1)] = Field(0.0, description="That of a competing event.")
    shortest: Annotated[Number, Field(ge=0)] = Field(description="The earliest time at which a subject is censored.")
    longest: PositiveNumber = Field(description="The time at which all follow-up has ended.")

    @model_validator(mode="after")
    def _validate_ranges(self) -> Self:
        if self.shortest > self.longest:
            raise ValueError(f"shortest={self.shortest:g} must be at most longest={self.longest:g}.")
        if self.risk + self.competing_risk >= 1:
            raise ValueError(f"risk={self.risk:g} and competing_risk={self.competing_risk:g} must sum to less than 1.")
        return self

    @property
    def hazards(self) -> tuple[float, float]:
        """The hazards of the event and of a competing event."""
        total_risk = self.risk + self.competing_risk
        total_hazard = -math.log1p(-total_risk) / self.time
        return total_hazard * self.risk / total_risk, total_hazard * self.competing_risk / total_risk

    def compute_event_probability(self, horizon: float | None) -> float:
        """Return the probability of observing the event by `horizon`, averaged over 100 censoring times."""
        event_hazard, total_hazard = self.hazards[0], sum(self.hazards)
        ends = (self.shortest + (self.longest - self.shortest) * (index + 0.5) / 100 for index in range(100))
        return (
            event_hazard / total_hazard * fmean(-math.expm1(-total_hazard * min(end, horizon or end)) for end in ends)
        )


class FollowUpSizingKeys(Section):
    """A mixin of `SampleSize`."""

    follow_up: FollowUpAssumptions | None = declare_added_key(
        None, description="For a time-to-event outcome: the assumed risk of the event and the length of follow-up."
    )
