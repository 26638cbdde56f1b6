"""Findings of a trial beside its estimates: clusters, standardised means and the effect of missing outcomes."""

from planlock.results.record import Record


class ArmClusters(Record):
    """The randomised clusters of one arm. Sizes count the analysed subjects of the clusters that have any."""

    allocated: int
    analysed: int
    min_size: int | None
    median_size: float | None
    max_size: int | None


class TrialFindings(Record):
    clusters: dict[str, ArmClusters] = {}
    """By arm, in a cluster-randomised trial."""
    icc: dict[str, float | None] = {}
    """By endpoint, the intracluster correlation of a proportion or mean within arms, by analysis of variance."""
    standardised_means: dict[str, dict[str, float]] = {}
    """By adjusted endpoint and then by arm: the mean prediction if every analysed subject were in that arm."""
    missing_covariates: dict[str, int] = {}
    """By column, the analysed rows without a value."""


class EventTippingPoint(Record):
    control_events: int
    """The events that are assumed among the control arm's missing outcomes."""
    test_events: int | None
    """The least favourable number among the test arm's with which the hypothesis is met. Null if none meets it."""


class MissingOutcomeAnalysis(Record):
    """The assumptions about missing outcomes under which a one-sided hypothesis is met at `level`."""

    level: float
    missing: dict[str, int]
    """The rows with a missing outcome, by arm, with the test arm first."""
    events: tuple[EventTippingPoint, ...] = ()
    """For a proportion."""
    shifts: dict[str, float | None] = {}
    """For a difference of means, by arm: how far its missing outcomes would have to differ on average from comparable
    observed ones to move the complete-case confidence limit to the null value."""
