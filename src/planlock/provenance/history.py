"""Derive from the order of the log when the test set was opened, and which versions and attestations preceded that."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from planlock.locking.attestations import ParsedAttestation, load_attestations
from planlock.locking.log import LogEntry
from planlock.locking.verified import VerifiedLock
from planlock.results.evidence import Attestation, Evidence, IntegrityLevel, PlanChange, PlanVersion

# In descending order of strength.
_LEVELS: dict[str, IntegrityLevel] = {"release": "released", "time_stamp": "time_stamped", "signature": "signed"}
# How far another machine's clock may be ahead before it contradicts the order of the log.
CLOCK_SKEW_TOLERANCE = timedelta(minutes=10)


class History:
    """The state of a study at the end of `log`, which is `lock.log` or a prefix of it. Lines are numbered from 1."""

    def __init__(self, lock: VerifiedLock, log: tuple[LogEntry, ...], *, require_tools: bool = True) -> None:
        """`require_tools` is as in `load_attestations`."""
        self.lock, self.log = lock, log
        attestations = load_attestations(lock, require_tools=require_tools)
        self.attested = [parsed for parsed in attestations if parsed.line_number <= len(log)]
        self.version_lines = self._find_lines("locked", "amended")
        # A file that a run rejected is not the test set.
        analysed = [entry for entry in log if entry.event == "run_finished"]
        analysed += [entry for entry in log[-1:] if entry.event == "data_opened"]
        self.data_sha256 = analysed[-1].data_sha256 if analysed else None
        exposures = [self._locate_exposure(line) for line in self._find_exposure_lines(analysed)]
        self.exposure_lines = [line for line, _ in exposures]
        """For each analysis of the test set outside this study's runs: the first line that does not precede it."""
        openings = [(line, log[line - 1].time) for line in self._find_lines("data_opened")]
        opening = min([*exposures, *openings], default=None)
        self.opening_line = opening[0] if opening else None
        self.opened_at = opening[1] if opening else None

    def _find_lines(self, *events: str) -> list[int]:
        return [line for line, entry in enumerate(self.log, start=1) if entry.event in events]

    def _find_exposure_lines(self, analysed: list[LogEntry]) -> Iterator[int]:
        """Yield the lines of the rehearsals and of the earlier runs of other logs that read the `analysed` data."""
        digests = {digest for entry in analysed for digest in entry.data_digests}
        for line in self._find_lines("rehearsed", "exposure_found"):
            entry = self.log[line - 1]
            # An analysis after this study's first results cannot have influenced its original plan.
            if digests & entry.data_digests and not (entry.exposed_at and entry.exposed_at > analysed[0].time):
                yield line

    def _locate_exposure(self, line: int) -> tuple[int, datetime]:
        """Return the first line that does not precede the exposure logged at `line`, and the exposure's time."""
        exposure = self.log[line - 1]
        if exposure.exposed_at is None:
            return line, exposure.time
        earlier_entries = enumerate(self.log[:line], start=1)
        position = next((index for index, entry in earlier_entries if entry.time >= exposure.exposed_at), line)
        # A run of the same plan on the same bytes shows that the plan existed before the data were seen.
        for version_line in self.version_lines:
            is_same_plan = self.log[version_line - 1].plan_sha256 == exposure.plan_sha256
            if is_same_plan and exposure.data_sha256 == self._get_first_data_sha256():
                return max(position, version_line + 1), exposure.exposed_at
        return position, exposure.exposed_at

    def _get_first_data_sha256(self) -> str | None:
        return next((entry.data_sha256 for entry in self.log if entry.event == "run_finished"), self.data_sha256)

    def get_version_at(self, line: int) -> int:
        """Return the version in force before `line`, or 0 before the first lock."""
        return sum(version_line < line for version_line in self.version_lines)

    @property
    def original_version(self) -> int:
        """The version in force when the test set was first opened."""
        return self.get_version_at(self.opening_line or len(self.log) + 1)

    def build_evidence(self) -> Evidence:
        versions = tuple(self._build_version(number, line) for number, line in enumerate(self.version_lines, start=1))
        return Evidence(
            level=versions[-1].level,
            opened_at=self.opened_at,
            already_seen=bool(self.exposure_lines),
            versions=versions,
            attestations=tuple(self._build_attestation(parsed, versions[-1].sha256) for parsed in self.attested),
            log=self.log,
        )

    def _build_version(self, number: int, line: int) -> PlanVersion:
        entry = self.log[line - 1]
        digest = entry.plan_sha256 or ""
        return PlanVersion(
            number=number,
            sha256=digest,
            locked_at=entry.time,
            reason=entry.reason,
            changes=tuple(PlanChange(**change._asdict()) for change in self.lock.get_version_changes(number)),
            after_opening=number > self.original_version,
            after_results=any(
                result_line <= line for result_line in [*self.exposure_lines, *self._find_lines("run_finished")]
            ),
            level=get_integrity_level(self._build_attestation(parsed, digest) for parsed in self.attested),
        )

    def _build_attestation(self, attested: ParsedAttestation, digest: str) -> Attestation:
        """Return the record of `attested`, with its standing for the plan whose SHA-256 is `digest`."""
        exceptions = {
            "late": self._is_late(attested),
            "earlier_version": attested.plan_sha256 != digest,
            "other_data": attested.kind == "release" and self.data_sha256 not in (None, attested.data_sha256),
            "recorded": attested.kind == "registry_entry",
        }
        return Attestation(
            kind=attested.kind,
            line=attested.line_number,
            version=self.get_version_at(attested.line_number),
            by=attested.issuer,
            detail=attested.detail,
            key=attested.key_fingerprint,
            time=attested.time or self.log[attested.line_number - 1].time,
            data_sha256=attested.data_sha256,
            standing=next((name for name, applies in exceptions.items() if applies), "counts"),
        )

    def _is_late(self, attested: ParsedAttestation) -> bool:
        # Once the data have been handed over, a release for another plan no longer shows that the plan came first.
        if attested.kind == "release" and any(
            other.kind == "release"
            and other.line_number < attested.line_number
            and other.plan_sha256 != attested.plan_sha256
            for other in self.attested
        ):
            return True
        if self.opening_line is None or self.opened_at is None:
            return False
        deadline = self.opened_at + CLOCK_SKEW_TOLERANCE
        return attested.line_number >= self.opening_line or (attested.time is not None and attested.time > deadline)


def get_integrity_level(attestations: Iterable[Attestation]) -> IntegrityLevel:
    """Return the highest level that one of `attestations` supports."""
    kinds = {attestation.kind for attestation in attestations if attestation.standing == "counts"}
    return next((level for kind, level in _LEVELS.items() if kind in kinds), "self_attested")
