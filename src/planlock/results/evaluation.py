"""The result of `planlock.evaluate`."""

from typing import Any

from planlock.results.estimate import Estimate
from planlock.results.record import Record
from planlock.results.tabular import Row, build_data_frame, format_html_table


class EvaluationEntry(Record):
    name: str
    """The metric's name, or its key in a mapping of metrics."""
    subgroup: str | None
    """The column of `by`; None for all rows."""
    level: str | None
    estimate: Estimate


class Evaluation(Record):
    entries: tuple[EvaluationEntry, ...]

    def list_rows(self) -> list[Row]:
        return [
            {"name": entry.name, "subgroup": entry.subgroup, "level": entry.level, **entry.estimate.to_row()}
            for entry in self.entries
        ]

    def to_pandas(self) -> Any:
        """Return one row for each metric, overall and in each level."""
        return build_data_frame(self.list_rows())

    def _repr_html_(self) -> str:
        return format_html_table(self.list_rows(), "Exploratory estimates, with no lock and no multiplicity adjustment")

    def __repr__(self) -> str:
        return "\n".join(
            f"{entry.subgroup} = {entry.level}: {entry.estimate}" if entry.subgroup else str(entry.estimate)
            for entry in self.entries
        )

    __str__ = __repr__
