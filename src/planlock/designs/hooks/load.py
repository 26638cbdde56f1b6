"""Hooks that turn a table's cells, or the arrays of `planlock.estimate`, into typed rows.

Methods record cell errors on `context.table`; the driver raises them together. A design stores row data that `Rows`
has no field for in `Rows.design_data`, which is subset and sorted with the rows.
"""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from numpy.typing import NDArray

from planlock.errors import UsageError
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
from planlock.protocol.reference import Reference
from planlock.rows.arrays import ArrayRequest, LoadedArrays
from planlock.rows.rows import ColumnValues, OutputKey, Rows
from planlock.stats.statistic import BoolArray, IndexArray
lazy from planlock.rows.context import LoadContext
lazy from planlock.tables.source import DataFiles
lazy from planlock.tables.table import Table


class OutcomeLoader:
    """Reads the reference, the model outputs and the endpoint columns of one outcome type."""

    has_numeric_reference: ClassVar[bool] = False
    """Whether `roll_up: mean` averages the reference. Otherwise a subject takes its highest reference value."""

    def add_linked_files(self, files: DataFiles, plan: Plan) -> DataFiles:
        """Return `files` with the digests of any other files that this type reads, such as masks or child tables."""
        return files

    def matches_reference(self, reference: Reference) -> bool:
        """Return whether this type reads `reference`. The first match in registry order applies."""
        return False

    def list_reference_columns(self, reference: Reference) -> Sequence[str]:
        """Return the table columns that `load_reference` reads."""
        return reference.label_columns

    def load_reference(self, table: Table, reference: Reference) -> ColumnValues:
        """Return the reference of each row. Required if `matches_reference` can be true."""
        raise NotImplementedError

    def list_model_columns(self, model: Model) -> Sequence[str]:
        """Return the table columns that `load_outputs` reads for `model`."""
        return [column for column in (model.column, *model.probabilities.values(), *model.measures.values()) if column]

    def load_outputs(self, context: LoadContext, models: Mapping[str, Model]) -> dict[OutputKey, ColumnValues]:
        """Return the outputs of `models`, which are all the plan's models of this type, by name."""
        raise NotImplementedError

    def list_endpoint_columns(self, endpoint: Endpoint) -> Sequence[str]:
        """Return the table columns that `add_endpoint_data` reads for `endpoint`."""
        return ()

    def add_endpoint_data(self, context: LoadContext, rows: Rows, endpoint_names: Sequence[str]) -> Rows:
        """Return `rows` with all else that this type's endpoints read, such as events, times or a child table."""
        return rows

    def list_input_columns(self, plan: Plan, endpoint: Endpoint) -> Sequence[str]:
        """Return the column in which to report a missing value, for each element of `Rows.get_inputs`."""
        models = [plan.models[name] for name in endpoint.model_names]
        return [model.column or model.measures[endpoint.measure or ""] for model in models]

    def validate_rows(self, context: LoadContext, rows: Rows) -> None:
        """Record errors that involve several rows or columns. `rows` may hold NaN for a malformed cell."""

    def load_arrays(self, request: ArrayRequest) -> LoadedArrays:
        """Return the validated arguments of `planlock.estimate`."""
        raise UsageError(f"`{request.metric.name}` cannot be computed from arrays. Use a protocol and `rehearse`.")


class LayoutLoader:
    """Reads and validates the columns that relate a study's rows to each other."""

    def list_columns(self, plan: Plan) -> Sequence[str]:
        """Return the table columns that `add_layout_data` reads."""
        return ()

    def add_layout_data(self, context: LoadContext, rows: Rows) -> Rows:
        """Return `rows` with this layout's data, such as the arm or the reader."""
        return rows

    def validate_rows(self, context: LoadContext, rows: Rows) -> None:
        """Record errors that involve several rows or columns. `rows` may hold NaN for a malformed cell."""

    def validate_completeness(self, context: LoadContext) -> None:
        """Record rows that are repeated or absent. It is called only after every cell has been found valid."""

    def list_sort_keys(self, rows: Rows) -> list[NDArray[Any]]:
        """Return the keys that order a subject's rows before the reference and the outputs do."""
        return []

    def get_flow_masks(self, context: LoadContext) -> dict[str, BoolArray]:
        """Return, by name, the rows of `context.full_table` in each group that has its own participant flow."""
        return {}

    def get_resampling_units(self, plan: Plan, rows: Rows) -> IndexArray | None:
        """Return each sorted row's resampling unit, numbered from 0 without gaps, or None to resample subjects."""
        return None
