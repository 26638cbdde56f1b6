"""The baseline table. It holds counts of subjects and summaries of groups, never one subject's value."""

from planlock.results.descriptives import Covariate
from planlock.results.record import Record


class SubjectCounts(Record):
    total: int
    groups: dict[str, int]
    """By arm or, without arms, for the `positive` and the `negative` reference."""


class Characteristic(Record):
    levels: dict[str, SubjectCounts]
    """By level, followed by the subjects without a value if there are any."""
    summary: Covariate | None
    """For a numeric column, over the mean of each subject's rows."""


class Baseline(Record):
    subjects: SubjectCounts
    characteristics: dict[str, Characteristic]
