"""The output of `planlock plan`, and the part of it that results.json stores."""

from typing import Literal

from planlock.protocol.plan import Plan
from planlock.results.record import Record

SizingBasis = Literal["exact", "simulated", "riley", "variance_components", "design_effect", "schoenfeld"]


class PlannedEndpoint(Record):
    needed: int | None
    events: int | None = None
    power: float | None
    """At the planned enrolment."""
    basis: tuple[SizingBasis, ...] = ()
    """How `needed` was computed. The first release did not store it."""


class PlannedSize(Record):
    """From the plan's assumptions alone. An audit does not compute it again."""

    subjects: int | None
    """The number that the plan states, or else the one that its assumptions require."""
    endpoints: dict[str, PlannedEndpoint]


class ExpectedPrecision(Record):
    """The expected size, power and half-width of an endpoint at the planned enrolment, overall or in a level."""

    rows: float | None = None
    power: float | None = None
    half_width: float | None = None


class EndpointSize(ExpectedPrecision):
    needed: int | None = None
    """Rows in the endpoint's own denominator, for its power and its half-width."""
    events: int | None = None
    """For a time-to-event endpoint, the expected number of events in those rows, by any horizon."""
    subjects: int | None = None
    """The number to enrol for this endpoint alone."""
    level: float | None = None
    """The one-sided alpha at which the power is computed."""
    basis: tuple[SizingBasis, ...] = ()
    chance_of_enough: float | None = None
    """The probability of reaching `needed` rows."""
    curve: tuple[tuple[int, float], ...] = ()
    """Rows and their power or, without a hypothesis, their half-width. Set only with `--out`."""
    reason: str | None = None
    """Why `needed` or `subjects` is null."""


class SubgroupSize(Record):
    shares: dict[str, float]
    levels: dict[str, dict[str, ExpectedPrecision]]
    """By level, and then by endpoint."""
    equivalence_power: dict[str, float] = {}
    """By endpoint, for the two smallest levels if all levels have the same true value."""


class SimulatedRate(Record):
    """A proportion of simulated studies, with its Monte Carlo standard error."""

    share: float
    error: float


class NullScenario(Record):
    """Studies in which some hypotheses lie exactly on their margins."""

    at_margin: tuple[str, ...]
    false_claim: SimulatedRate | None
    """The family-wise type I error rate."""
    reason: str | None = None


class Simulation(Record):
    studies: int
    subjects: int
    seed: int
    success: SimulatedRate
    claims: dict[str, SimulatedRate]
    """By hypothesis, the studies in which it supports a claim."""
    margins: tuple[NullScenario, ...]
    notes: tuple[str, ...] = ()


class Sizing(Record):
    subjects: int | None
    """The number to enrol that the assumptions require."""
    enrolled: int | None
    """The number at which power and precision are given: `sample_size.subjects`, or else `subjects`."""
    set_by: tuple[str, ...] = ()
    """The endpoint that requires the most subjects, or the co-primaries whose joint power does."""
    screened: int | None = None
    """For an enriched study, how many must be screened on average to find its subjects."""
    joint_power: float | None = None
    """The product of the co-primaries' powers."""
    endpoints: dict[str, EndpointSize]
    subgroups: dict[str, SubgroupSize] = {}
    simulation: Simulation | None = None
    warnings: tuple[str, ...] = ()
    plan_sha256: str | None = None
    """Set only with `--out`."""
    plan: Plan
