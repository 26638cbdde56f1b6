"""What a time-to-event outcome adds to the results. No value is one subject's time."""

from planlock.results.descriptives import Curve
from planlock.results.record import Record


class FollowUpSummary(Record):
    """The rows of one group that have a status. Counts are unweighted."""

    rows: int
    events: int
    competing_events: int
    censored: int
    median_follow_up: float | None
    """The mean of the five censoring times around the reverse Kaplan-Meier median. Null if that is not reached."""
    incidence: Curve | None = None
    """The cumulative incidence at round times, between any two of which at least five subjects have the event."""
    at_risk: tuple[tuple[float, int], ...] = ()
    """Round times, each with the number of rows that are followed at least that long."""


class HazardRatioTests(Record):
    """Two-sided tests that accompany a hazard ratio. No verdict depends on these values."""

    events: tuple[int, int]
    """In each of the two groups."""
    log_rank_statistic: float | None = None
    log_rank_p_value: float | None = None
    """Null for clustered or weighted rows, and for a subdistribution."""
    proportional_hazards_p_value: float | None = None


class SurvivalFindings(Record):
    cohort: FollowUpSummary
    """It has no curve if arms or bands have, because theirs could be subtracted from it."""
    arms: dict[str, FollowUpSummary] = {}
    bands: dict[str, FollowUpSummary] = {}
    banded_model: str | None = None
    """The model that defines `bands`."""
    endpoint_events: dict[str, int] = {}
    """By endpoint: the events among its rows, by any horizon."""
    hazard_ratios: dict[str, HazardRatioTests] = {}
    """By endpoint."""
