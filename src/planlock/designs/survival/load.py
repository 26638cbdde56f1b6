"""Read each row's status and follow-up time, and a model's risks at several horizons."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import override

import numpy as np

from planlock.catalogue.specs import NON_NEGATIVE
from planlock.designs.binary.load import BinaryLoader, read_output_arrays
from planlock.errors import UsageError
from planlock.protocol.conditions import list_named_labels
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
from planlock.protocol.reference import Reference
from planlock.rows.arrays import ArrayColumns, ArrayRequest, LoadedArrays
from planlock.rows.rows import ColumnValues, OutputKey, Rows
from planlock.stats.statistic import FloatArray
from planlock.stats.survival.censoring import CENSORED, COMPETING, EVENT, TIME_COLUMN
lazy from planlock.rows.columns import PROBABILITY_BOUNDS, read_label_codes, read_numbers
lazy from planlock.rows.context import LoadContext
lazy from planlock.tables.table import Table


def get_follow_up_times(rows: Rows) -> FloatArray:
    times = rows.design_data[TIME_COLUMN]
    assert isinstance(times, ColumnValues)
    return times.values


class SurvivalLoader(BinaryLoader):
    """`Rows.truth` holds the status, and `Rows.design_data` the time."""

    @override
    def matches_reference(self, reference: Reference) -> bool:
        return reference.is_time_to_event

    @override
    def list_reference_columns(self, reference: Reference) -> Sequence[str]:
        return [str(reference.column), str(reference.time)]

    @override
    def load_reference(self, table: Table, reference: Reference) -> ColumnValues:
        label_lists = (
            reference.event,
            reference.censored,
            reference.competing,
            list_named_labels(reference.indeterminate),
        )
        codes = read_label_codes(table, str(reference.column), [label for labels in label_lists for label in labels])
        counts = [len(labels) for labels in label_lists]
        # `UNLISTED` and `MISSING` are negative, so they index the two extra entries at the end.
        status = np.repeat([EVENT, CENSORED, COMPETING, math.nan, math.nan], [*counts, 2])[codes]
        return ColumnValues(status, codes >= sum(counts[:3]))

    @override
    def list_model_columns(self, model: Model) -> Sequence[str]:
        return list(model.risk_columns.values()) or super().list_model_columns(model)

    @override
    def load_outputs(self, context: LoadContext, models: Mapping[str, Model]) -> dict[OutputKey, ColumnValues]:
        outputs = super().load_outputs(context, models)
        for name, model in models.items():
            if model.risk_columns:
                outputs[OutputKey(name)] = _read_risks(context.table, model)
        return outputs

    @override
    def list_input_columns(self, plan: Plan, endpoint: Endpoint) -> Sequence[str]:
        assert plan.reference
        return super().list_input_columns(plan, endpoint) or [str(plan.reference.time)]

    @override
    def add_endpoint_data(self, context: LoadContext, rows: Rows, endpoint_names: Sequence[str]) -> Rows:
        assert context.plan.reference
        table, column = context.table.select_label_columns(), str(context.plan.reference.time)
        times = read_numbers(table, column, NON_NEGATIVE)
        # Excluding these rows would bias every estimate if, as is usual, the time is missing for one status only.
        hint = "Give the time of the event, or of the last contact if the row is censored."
        table.add_cell_errors(rows.truth.present & times.missing, column, "leaves a status without its time.", hint)
        return attach_follow_up_times(context.plan, rows, times, endpoint_names)

    @override
    def load_arrays(self, request: ArrayRequest) -> LoadedArrays:
        columns, metric = ArrayColumns(request.arrays), request.metric
        if "truth" not in columns or TIME_COLUMN not in columns:
            raise UsageError(f"`{metric.name}` needs the status as `truth`, and `time`.")
        if request.stratify:
            raise UsageError("`stratify` does not apply with `time`. Remove it.")
        status, time = columns.get_numbers("truth"), columns.get_numbers(TIME_COLUMN)
        hint = "Give 0 for a censored row, 1 for the event and 2 for a competing event."
        is_listed = (status == CENSORED) | (status == EVENT) | (status == COMPETING)
        columns.add_cell_errors(~is_listed, "truth", "is not 0, 1 or 2.", hint)
        columns.add_cell_errors(time < 0, TIME_COLUMN, "is negative.", "Give the time from the start of follow-up.")
        arrays = LoadedArrays(columns, status.astype(np.int8), {}, frozendict({TIME_COLUMN: time}))
        if metric.input_kind != "follow_up":
            return replace(arrays, outputs=read_output_arrays(request, columns))
        if "versus" in columns or metric.name == "band_risk":
            raise UsageError(
                f"`{metric.name}` from arrays takes no model. Give two groups as booleans in `prediction`."
            )
        if "prediction" not in columns:
            return replace(arrays, outputs={"prediction": time})
        hint = "Give True for the first group and False for the second, as in `arm == 'test'`."
        return replace(arrays, outputs={"prediction": columns.get_booleans("prediction", hint)})


def attach_follow_up_times(plan: Plan, rows: Rows, times: ColumnValues, endpoint_names: Sequence[str]) -> Rows:
    """Return `rows` with `times`, which are also the input of each of `endpoint_names` that has no model."""
    inputs = {name: times for name in endpoint_names if not plan.endpoints[name].model}
    return replace(
        rows, endpoint_values={**rows.endpoint_values, **inputs}, design_data={**rows.design_data, TIME_COLUMN: times}
    )


def _read_risks(table: Table, model: Model) -> ColumnValues:
    """Return the risk at each horizon as `probabilities`, of shape (rows, horizons)."""
    names = list(model.risk_columns.values())
    columns = [read_numbers(table, name, PROBABILITY_BOUNDS, model.indeterminate) for name in names]
    has_any_risk = np.logical_or.reduce([column.present for column in columns])
    for name, column in zip(names, columns, strict=True):
        message = "is no risk, although the row has one at another horizon."
        table.add_cell_errors(has_any_risk & ~column.present, name, message, "Give the risk at every horizon or none.")
    return replace(columns[0], probabilities=np.column_stack([column.values for column in columns]))
