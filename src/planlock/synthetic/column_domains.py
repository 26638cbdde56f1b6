"""The values that a plan's uses of a numeric column require of it, such as a positive exposure."""

from dataclasses import dataclass

import numpy as np

from planlock.protocol.column_uses import iter_sections
from planlock.protocol.derivation import Derivation
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.reference import Reference
from planlock.protocol.scalars import normalize_label
from planlock.stats.statistic import FloatArray

_SIGN_PRESERVING_OPERATIONS = ("ratio", "sum", "mean", "maximum", "minimum", "coalesce")


@dataclass(frozen=True)
class ColumnDomain:
    is_positive: bool
    is_nonzero: bool
    is_count: bool

    def restrict_values(self, values: FloatArray) -> FloatArray:
        """Return `values`, with those outside the domain moved into it. Their order is kept, except for ties."""
        if self.is_count:
            return np.maximum(np.round(values), 1.0 if self.is_positive or self.is_nonzero else 0.0)
        if not (self.is_positive or self.is_nonzero):
            return values
        ceiling = np.min(values, where=values > 0, initial=1.0)
        is_outside = values <= 0 if self.is_positive else values == 0
        return np.where(is_outside, ceiling / (2 + np.abs(values)), values)


def _list_restricted_columns(plan: Plan) -> list[set[str]]:
    """Return the normalised names of the columns that have each field of `ColumnDomain`, in order."""
    positive_columns, denominators, count_columns = [plan.data.weight], list[str](), []
    for _, section in iter_sections(plan):
        match section:
            case Endpoint() if section.exposure:
                positive_columns.append(section.exposure)
                count_columns.append(section.column)
            case Reference():
                positive_columns.append(section.time)
            case Derivation():
                positive_columns.append(section.log)
                denominators += section.ratio[1:]
    column_lists = (positive_columns, denominators, count_columns)
    return [{normalize_label(column) for column in columns if column} for columns in column_lists]


def build_column_domain(plan: Plan, column: str) -> ColumnDomain:
    return ColumnDomain(*(normalize_label(column) in columns for columns in _list_restricted_columns(plan)))


def needs_positive_distribution(plan: Plan, column: str) -> bool:
    """Return whether `column` is restricted, or is an operand from which a restricted column takes its sign."""
    columns = set[str]().union(*_list_restricted_columns(plan))
    for name, derivation in reversed(plan.data.derive.items()):
        if normalize_label(name) in columns and derivation.operation in _SIGN_PRESERVING_OPERATIONS:
            columns.update(map(normalize_label, derivation.operands))
    return normalize_label(column) in columns
