"""Hypotheses, their verdicts, and the steps of each stage's multiplicity procedure."""

from typing import Literal

from planlock.protocol.testing import Stage
from planlock.results.diagnostics import MethodDiagnostics
from planlock.results.estimate import Estimate
from planlock.results.record import Prose, Record

# The last two mark an analysis changed after results were seen, so no script reads it as pre-specified.
Verdict = Literal["met", "not_met", "not_tested", "not_estimable", "post_hoc_met", "post_hoc_not_met"]


class HypothesisStatement(Record):
    """A hypothesis with its numbers. It is met when the true value is shown to lie above `above` and below `below`."""

    null: Prose
    alternative: Prose
    above: float | None
    below: float | None
    estimate_must_reach: float | None = None
    test: str | None = None
    """An exact test that decides in place of the interval, which is then descriptive."""


class SimultaneousBounds(Record):
    """One-sided limits that hold for all hypotheses of a stage at once."""

    lower: float | None = None
    upper: float | None = None


class Finding(Estimate):
    """An estimate, and the verdict on its hypothesis if it has one."""

    hypothesis: HypothesisStatement | None = None
    p_value: float | None = None
    p_adjusted: float | None = None
    verdict: Verdict | None = None
    explanation: Prose = None
    """The reason for the verdict."""
    supports_claim: bool = False
    """False for a met co-primary of a failed study, and for an exploratory procedure."""
    borderline: bool = False
    """Whether another seed might have changed the verdict."""
    simultaneous: SimultaneousBounds | None = None
    diagnostics: MethodDiagnostics | None = None
    left_out: int = 0
    """Analysed rows that belong in the endpoint's denominator, but lack a value that it needs."""


class ProcedureStep(Record):
    """One step of a multiplicity procedure."""

    hypothesis: str
    p_value: float | None
    level: float | None
    """The alpha that the p-value was compared with; null if it never was."""
    verdict: Verdict


class StageFinding(Record):
    stage: Stage
    procedure: str
    """A procedure's name, or `graph`."""
    alpha: float
    opened: bool
    exploratory: bool
    steps: tuple[ProcedureStep, ...]
