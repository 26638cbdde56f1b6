"""One estimate with its interval."""

from typing import Any

from planlock.results.record import Prose, ProseList, Record
from planlock.results.tabular import Row, build_data_frame, format_html_table

_ROW_FIELDS = ("metric", "estimate", "lower", "upper", "confidence", "method", "n", "subjects", "reason")


class Interval(Record):
    """Two-sided and nominal: it makes no allowance for multiplicity. An unbounded limit is null."""

    method: str
    confidence: float
    lower: float | None
    upper: float | None


class ResampleSummary(Record):
    drawn: int
    undefined: int


class Estimate(Interval):
    metric: str
    estimate: float | None
    n: int
    """Rows in the metric's own denominator: of the tested model when paired, of both groups when not."""
    subjects: int
    """The distinct subjects among those rows."""
    events: int | None = None
    """The numerator of a plain proportion."""
    withheld: bool = False
    """Whether the estimate, its limits and its p-values are null to protect a small group of subjects."""
    reason: Prose = None
    """The reason why `estimate` or a limit is null."""
    notes: ProseList = ()
    resamples: ResampleSummary | None = None
    parts: dict[str, Estimate] = {}
    """The two estimates of a comparison, by the name of the model, arm or level."""
    other_intervals: tuple[Interval, ...] = ()
    """At the usual confidence levels, under each method that applies. No verdict depends on them."""

    def to_row(self) -> Row:
        """Return the fields that a table of estimates shows."""
        return {key: getattr(self, key) for key in _ROW_FIELDS}

    def to_pandas(self) -> Any:
        """Return the estimate as a data frame of one row."""
        return build_data_frame([self.to_row()])

    def _repr_html_(self) -> str:
        return format_html_table([self.to_row()])

    def __repr__(self) -> str:
        name = f"{self.metric} ({' vs '.join(self.parts)})" if self.parts else self.metric
        limits = f"{100 * self.confidence:.6g}% CI {_format_number(self.lower)} to {_format_number(self.upper)}"
        details = [self.method, f"n = {self.n:,}"]
        if self.subjects != self.n:
            details.append(f"{self.subjects:,} subjects")
        if self.resamples:
            undefined = f", {self.resamples.undefined:,} undefined" if self.resamples.undefined else ""
            details.append(f"{self.resamples.drawn:,} resamples{undefined}")
        if self.lower is None and self.upper is None:
            limits = "no interval"
        summary = f"{name} = {_format_number(self.estimate)}, {limits} ({'; '.join(details)})"
        return "\n".join(filter(None, [summary, self.reason, *self.notes]))

    __str__ = __repr__


def _format_number(value: float | None) -> str:
    return "none" if value is None else f"{value:.4g}"
