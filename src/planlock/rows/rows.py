"""The typed rows of a test set."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from planlock.protocol.plan import Plan
from planlock.protocol.policies import Policies
from planlock.stats.ragged import RaggedArray
from planlock.stats.statistic import BoolArray, FloatArray, IndexArray
from planlock.tables.threads import map_in_threads

TEST_ARM, CONTROL_ARM = 0, 1


class RowData(Protocol):
    """Data that follow the rows: a column, or a child table whose records each belong to one row."""

    @property
    def sort_keys(self) -> list[FloatArray]:
        """Arrays of shape (rows,) without NaN. Two rows are equal in all of them only if their data are equal."""

    def take_rows(self, indices: IndexArray) -> RowData:
        """Return the data of the rows at `indices`, in that order."""


@dataclass(frozen=True)
class ColumnValues:
    """One value for each row: a number, 1 or 0 for positive or negative, or a class index from 0.

    NaN is missing or indeterminate.
    """

    values: FloatArray
    indeterminate: BoolArray
    probabilities: FloatArray | None = None
    """Shape (rows, classes), if `values` holds the most probable class."""
    partial_maximum: FloatArray | None = None
    """After a roll-up by maximum: the maximum over each subject's rows that have a value."""
    has_missing_row: BoolArray | None = None
    """After a roll-up, where a subject can have both a missing and an indeterminate row."""

    @classmethod
    def from_values(cls, values: FloatArray) -> Self:
        return cls(values, np.zeros(len(values), np.bool_))

    @property
    def present(self) -> BoolArray:
        return ~np.isnan(self.values)

    @property
    def missing(self) -> BoolArray:
        return np.isnan(self.values) & ~self.indeterminate if self.has_missing_row is None else self.has_missing_row

    @property
    def sort_keys(self) -> list[FloatArray]:
        """Arrays without NaN. Two rows are equal in all of them only if their values are equal."""
        fill_values = np.where(self.indeterminate, np.inf, -np.inf)
        columns = [self.values, *(() if self.probabilities is None else self.probabilities.T)]
        keys = [np.where(self.present, column, fill_values) for column in columns]
        if np.isinf(self.values).any():
            keys.append(self.present.astype(np.float64))
        return keys

    def to_one_vs_rest(self, code: int, *, called: bool) -> ColumnValues:
        """Return whether class `code` is predicted or, unless `called`, its probability where there is one."""
        values = self.values == code if called or self.probabilities is None else self.probabilities[:, code]
        return ColumnValues(np.where(self.present, values, np.nan), self.indeterminate)

    def get_usable_mask(self, policies: Policies) -> BoolArray:
        usable = ~self.missing if policies.missing == "exclude" else np.ones(len(self.values), np.bool_)
        return usable & ~self.indeterminate if policies.indeterminate == "exclude" else usable

    def take_rows(self, indices: IndexArray) -> ColumnValues:
        arrays = {name: array.take(indices, axis=0) for name, array in vars(self).items() if array is not None}
        return ColumnValues(**arrays)


class OutputKey(NamedTuple):
    model: str
    measure: str | None = None
    """The name of a measure, where the model has several columns."""


@dataclass(frozen=True)
class Rows:
    """The rows left by the planned exclusions. Those without a reference or an output are still here."""

    subject: IndexArray
    """Numbered in the order of the identifiers, where there are any."""
    truth: ColumnValues
    """All missing where the plan has no reference."""
    outputs: Mapping[OutputKey, ColumnValues]
    arm: IndexArray
    """`TEST_ARM` throughout where the plan has no arms."""
    endpoint_values: Mapping[str, ColumnValues] = field(default_factory=dict)
    """By endpoint, for those that read no model: the event as 1 or 0, a count, or the numbers of `column`."""
    where: Mapping[str, BoolArray] = field(default_factory=dict)
    """By endpoint, for those that restrict their rows."""
    levels: Mapping[str, IndexArray] = field(default_factory=dict)
    """By subgroup: each row's index in its `level_names`, or -1 for none."""
    reader: IndexArray | None = None
    queries: Mapping[str, IndexArray] = field(default_factory=dict)
    """By endpoint, for those that rank."""
    covariates: Mapping[str, FloatArray] = field(default_factory=dict)
    """By column, for those that a subgroup cuts. NaN is missing."""
    baseline: Mapping[str, FloatArray] = field(default_factory=dict)
    """By entry of `baseline`: each row's number, or the index of its level. NaN is missing."""
    child_levels: Mapping[str, RaggedArray] = field(default_factory=dict)
    """By subgroup, for those that divide a child table: as `levels`, for each of a row's child records."""
    design_data: Mapping[str, RowData] = field(default_factory=dict)
    """Any other data of a design, by a name of its choice. A roll-up keeps that of each subject's first row."""

    def __len__(self) -> int:
        return len(self.subject)

    def take_rows(self, indices: IndexArray) -> Rows:
        """Return the rows at `indices`, in that order."""

        def take_field(value: Any) -> Any:
            if isinstance(value, Mapping):
                return {key: take_field(column) for key, column in value.items()}
            if isinstance(value, np.ndarray):
                return value.take(indices)
            return None if value is None else value.take_rows(indices)

        field_values = [getattr(self, row_field.name) for row_field in fields(self)]
        return Rows(*map_in_threads(take_field, field_values, len(indices)))

    def get_inputs(self, plan: Plan, name: str) -> list[ColumnValues]:
        """Return what endpoint `name` reads besides the reference: its own column, or each of its models' outputs."""
        endpoint = plan.endpoints[name]
        if name in self.endpoint_values:
            return [self.endpoint_values[name]]
        return [self.outputs[OutputKey(model, endpoint.measure)] for model in endpoint.model_names]

    def get_scope_mask(self, name: str) -> BoolArray:
        return self.where[name] if name in self.where else np.ones(len(self), np.bool_)

    def get_reference_mask(self, plan: Plan, name: str) -> BoolArray:
        return self.truth.present if plan.needs_reference(plan.endpoints[name]) else np.ones(len(self), np.bool_)

    def get_usable_mask(self, plan: Plan, name: str, policies: Policies) -> BoolArray:
        """Return the mask of rows that endpoint `name` can use under `policies`.

        A comparison needs the row from both models, and in a crossed reader study the read in both arms. A ranking
        needs every row of the query.
        """
        usable = self.get_reference_mask(plan, name)
        for column in self.get_inputs(plan, name):
            usable = usable & column.get_usable_mask(policies)
        if name in self.queries:
            return np.asarray(np.bincount(self.queries[name], ~usable)[self.queries[name]] == 0)
        if self.reader is not None and plan.endpoints[name].between and plan.data.reading_design == "crossed":
            read_pair = self.subject * (self.reader.max(initial=0) + 1) + self.reader
            return np.asarray(np.bincount(read_pair, usable)[read_pair] == 2)
        return usable
