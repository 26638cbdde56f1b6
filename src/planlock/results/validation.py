"""validation.json: the reference cases, with the values that this installation computed."""

from datetime import datetime
from typing import Literal

from planlock.results.record import Record

type ReferenceValue = float | str


class ReferenceSource(Record):
    kind: Literal["published", "package", "formula"]
    """A figure in a publication, the output of an outside R package, or that of R code written from the formula."""
    text: str


class ReferenceCase(Record):
    topic: str
    title: str
    study: str
    """The stem of a protocol in the suite's directory. Once the suites are loaded, it starts with the suite's name."""
    command: Literal["run", "plan"]
    at: tuple[str | int, ...]
    """The keys that lead to a record in that command's JSON."""
    expected: dict[str, ReferenceValue]
    tolerance: float
    """The largest absolute difference that counts as agreement."""
    source: ReferenceSource


class ReferenceSuite(Record):
    r: str
    """The version of R that computed them."""
    cases: tuple[ReferenceCase, ...]


class CaseResult(ReferenceCase):
    obtained: dict[str, ReferenceValue | None]

    @property
    def differing_keys(self) -> list[str]:
        return [
            key
            for key, value in self.expected.items()
            if not _is_within_tolerance(value, self.obtained[key], self.tolerance)
        ]


def _is_within_tolerance(expected: ReferenceValue, obtained: ReferenceValue | None, tolerance: float) -> bool:
    if isinstance(expected, float) and isinstance(obtained, float):
        return abs(expected - obtained) <= tolerance
    return expected == obtained


class Validation(Record):
    format: Literal[1] = 1
    passed: bool
    run_at: datetime
    system: str
    versions: dict[str, str]
    references_sha256: str
    r: str
    errors: dict[str, str]
    """By study: the error that stopped it, so that its cases have no obtained values."""
    checks: tuple[CaseResult, ...]

    @property
    def failures(self) -> list[CaseResult]:
        return [check for check in self.checks if check.differing_keys]

    @property
    def summary(self) -> str:
        case_count = len(self.checks)
        value_count = sum(len(check.expected) for check in self.checks)
        if self.passed:
            return f"All {case_count:,} reference cases agree with their expected values ({value_count:,} values)."
        return f"Values differ from those expected in {len(self.failures):,} of the {case_count:,} reference cases."

    def __repr__(self) -> str:
        differences = (
            f"{check.topic}: {check.title}: {key} should be {check.expected[key]}, and is {check.obtained[key]}."
            for check in self.failures
            if check.study not in self.errors
            for key in check.differing_keys
        )
        study_errors = (f"The study `{study}` stopped. {error}" for study, error in self.errors.items())
        return "\n".join([*differences, *study_errors, self.summary])

    __str__ = __repr__
