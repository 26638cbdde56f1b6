"""The outcome of an audit."""

from datetime import datetime
from typing import Literal, Self

from pydantic import computed_field

from planlock.results.evidence import IntegrityLevel
from planlock.results.record import Record

CheckStatus = Literal["passed", "failed", "not_checked", "not_applicable"]

RECORD_CHECK = "Lock and log"
RECOMPUTATION_CHECK = "Recomputation"
DOCUMENTS_CHECK = "Documents"
SIGNATURES_CHECK = "Signatures"
TIME_STAMPS_CHECK = "Time stamps"


class AuditCheck(Record):
    name: str
    status: CheckStatus
    details: tuple[str, ...]

    @classmethod
    def from_errors(cls, name: str, errors: list[str], summary: str) -> Self:
        """Return a check that failed with `errors` or, if there are none, passed with `summary`."""
        return cls.build_failed(name, *errors) if errors else cls(name=name, status="passed", details=(summary,))

    @classmethod
    def build_failed(cls, name: str, *errors: str) -> Self:
        return cls(name=name, status="failed", details=errors)

    @classmethod
    def build_not_checked(cls, name: str, *reasons: str) -> Self:
        return cls(name=name, status="not_checked", details=reasons)

    @classmethod
    def build_not_applicable(cls, name: str, reason: str) -> Self:
        return cls(name=name, status="not_applicable", details=(reason,))


class Audit(Record):
    format: Literal[1] = 1
    audited_at: datetime
    versions: dict[str, str]
    checks: tuple[AuditCheck, ...]
    title: str | None = None
    plan_sha256: str | None = None
    data_sha256: str | None = None
    results_sha256: str | None = None
    success: bool | None = None
    post_hoc: bool = False
    already_seen: bool = False
    level_claimed: IntegrityLevel | None = None
    level_confirmed: IntegrityLevel | None = None
    """The level that the auditor's own signers and roots confirm. Null if the audit failed."""
    unverified_attestations: tuple[str, ...] = ()
    """The names of the checks that were not made because `ssh-keygen` or `openssl` cannot run."""

    @property
    def differences(self) -> list[str]:
        return [detail for check in self.checks if check.status == "failed" for detail in check.details]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def documents_verified(self) -> bool:
        """Whether the report, the tables and the figures have the bytes of a fresh rendering."""
        return self._has_passed(DOCUMENTS_CHECK)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def results_recomputed(self) -> bool:
        """Whether the data were given, and the recomputation agreed with the results."""
        return self._has_passed(RECOMPUTATION_CHECK)

    @property
    def status(self) -> CheckStatus:
        """`passed` only if nothing failed, and the results, the documents and the attestations were verified."""
        if not self.passed:
            return "failed"
        if self.unverified_attestations:
            return "not_checked"
        return "passed" if self.results_recomputed and self.documents_verified else "not_checked"

    def _has_passed(self, check_name: str) -> bool:
        return any(check.name == check_name and check.status == "passed" for check in self.checks)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        """No check failed. Some may not have been made."""
        return not self.differences
