"""The history of a study up to a run, and the level of plan integrity that it supports."""

from datetime import datetime
from typing import Any, Literal

from planlock.locking.attestations import AttestationKind
from planlock.locking.log import LogEntry
from planlock.protocol.plan import Plan
from planlock.results.findings import Findings
from planlock.results.record import Record
from planlock.results.releases import FIRST_RELEASE

IntegrityLevel = Literal["self_attested", "signed", "time_stamped", "released"]


class PlanChange(Record):
    key: str
    before: Any
    after: Any


class PlanVersion(Record):
    number: int
    sha256: str
    locked_at: datetime
    reason: str | None
    changes: tuple[PlanChange, ...]
    """The differences from the previous version, between the resolved plans."""
    after_opening: bool
    """Whether the test set had been opened when this version was locked."""
    after_results: bool
    level: IntegrityLevel


class Attestation(Record):
    kind: AttestationKind
    line: int
    """Its line in the log, from 1."""
    version: int
    by: str
    detail: str | None
    """A signer's role, or the identifier in a registry."""
    key: str | None
    time: datetime
    """The authority's or the signer's own time; for a registry entry, when it was logged."""
    data_sha256: str | None
    standing: Literal["counts", "late", "earlier_version", "other_data", "recorded"]
    """Only one that `counts` raises the level. A registry entry is just `recorded`, as no program checks it."""


class Evidence(Record):
    level: IntegrityLevel
    opened_at: datetime | None
    """When the test set was first opened, by a run or by a rehearsal."""
    already_seen: bool
    """Whether a rehearsal, or a run under another lock, had analysed these data or most of their subjects."""
    versions: tuple[PlanVersion, ...]
    attestations: tuple[Attestation, ...]
    log: tuple[LogEntry, ...]


class OriginalAnalysis(Record):
    """The analysis as it was specified when the test set was first opened."""

    version: int | None
    """Null if the data had been seen before any plan was locked."""
    plan_sha256: str | None
    data_sha256: str
    findings: Findings | None
    unavailable: Literal["no_plan", "guard", "data"] | None = None
    """Why there are no findings: there was no plan, or one of its guards or its reading of the data refused them."""
    release: str = FIRST_RELEASE
    """The planlock version that computed `findings`. The first release did not store it."""


class PostHoc(Record):
    """How a run departs from the original analysis."""

    amended: bool
    new_data: bool
    original: OriginalAnalysis
    original_plan: Plan | None
    success: bool | None
    """The nominal outcome of the changed analysis. It supports no claim."""
    endpoints: tuple[str, ...]
    """The endpoints that are new, or whose definition or numbers differ from the original's."""
    subgroups: tuple[str, ...]
