"""Read a numeric reference, and a model's values or per-case measures."""

import math
from collections.abc import Mapping, Sequence
from typing import override

import numpy as np

from planlock.catalogue.measures import find_measure
from planlock.catalogue.specs import UNBOUNDED
from planlock.designs.hooks.load import OutcomeLoader
from planlock.errors import UsageError
from planlock.protocol.conditions import list_named_labels
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
from planlock.protocol.reference import Reference
from planlock.rows.arrays import ArrayColumns, ArrayRequest, LoadedArrays, build_unreferenced_arrays
from planlock.rows.reading_changes import RowReadingChange
from planlock.rows.rows import ColumnValues, OutputKey, Rows
lazy from planlock.rows.columns import read_numbers
lazy from planlock.rows.context import LoadContext
lazy from planlock.tables.conditions import match_values
lazy from planlock.tables.table import UNLISTED, Table

# Metrics that depend only on the order of the values, and so are defined when some are infinite.
_ORDER_METRICS = frozenset({"median"})
# As Python, R, Julia and JavaScript write positive infinity. Letter case does not matter.
_INFINITY_LABELS = ("inf", "+inf", "infinity", "+infinity", "∞")


class ContinuousLoader(OutcomeLoader):
    has_numeric_reference = True

    @override
    def matches_reference(self, reference: Reference) -> bool:
        return bool(reference.value)

    @override
    def list_reference_columns(self, reference: Reference) -> Sequence[str]:
        return [str(reference.value)]

    @override
    def load_reference(self, table: Table, reference: Reference) -> ColumnValues:
        return read_numbers(table, str(reference.value), indeterminate=reference.indeterminate)

    @override
    def load_outputs(self, context: LoadContext, models: Mapping[str, Model]) -> dict[OutputKey, ColumnValues]:
        outputs = {}
        for name, model in models.items():
            if model.value:
                outputs[OutputKey(name)] = read_numbers(context.table, model.value, indeterminate=model.indeterminate)
            for measure in model.measures:
                outputs[OutputKey(name, measure)] = _read_measure(context.table, context.plan, name, measure)
        return outputs

    @override
    def validate_rows(self, context: LoadContext, rows: Rows) -> None:
        plan = context.plan
        for name, endpoint in plan.endpoints.items():
            if endpoint.scale == "ratio" and endpoint.measure:
                for model_name in endpoint.model_names:
                    values = rows.outputs[OutputKey(model_name, endpoint.measure)]
                    # Measures that are computed from masks have no column, and those that take a ratio are positive.
                    if not plan.models[model_name].mask:
                        validate_ratio_values(
                            context.table, plan.models[model_name].measures[endpoint.measure], values, name
                        )

    @override
    def load_arrays(self, request: ArrayRequest) -> LoadedArrays:
        metric, columns = request.metric, ArrayColumns(request.arrays)
        allow_infinite = metric.name in _ORDER_METRICS
        outputs = {name: columns.get_numbers(name, allow_infinite=allow_infinite) for name in request.output_names}
        if metric.input_kind == "measure":
            lower, upper = metric.bounds
            for name, values in outputs.items():
                message = f"is outside the bounds {lower:g} to {upper:g}."
                columns.add_cell_errors((values < lower) | (values > upper), name, message, "Correct it or its unit.")
            return build_unreferenced_arrays(request, columns, outputs)
        if request.stratify:
            raise UsageError(f"`stratify` needs outcome classes, which `{metric.name}` does not have. Remove it.")
        if "truth" not in columns:
            raise UsageError(f"`{metric.name}` needs `truth`.")
        return LoadedArrays(columns, columns.get_numbers("truth"), outputs)


def validate_ratio_values(table: Table, column: str, values: ColumnValues, endpoint_name: str) -> None:
    """Record an error for each negative value of `column`, which endpoint `endpoint_name` compares as a ratio."""
    message = f"is negative, so the ratio of endpoint {endpoint_name} has no meaning."
    table.add_cell_errors(values.values < 0, column, message, "Correct the cell, or use `scale: difference`.")


def _read_measure(table: Table, plan: Plan, model_name: str, measure: str) -> ColumnValues:
    """Read one measure. `inf` is a value if the measure has no upper bound and only order statistics read it."""
    model, known_measure = plan.models[model_name], find_measure(measure)
    column = model.measures[measure]
    bounds = known_measure.bounds if known_measure else UNBOUNDED
    if math.isfinite(bounds[1]):
        return read_numbers(table, column, bounds, model.indeterminate)

    infinite_mask = table.parse_labels(column, _INFINITY_LABELS) >= 0
    if infinite_mask.any():
        # A plan may declare `inf` to be missing or indeterminate.
        infinite_mask &= table.parse_labels(column, list_named_labels(model.indeterminate)) == UNLISTED
    if not infinite_mask.any():
        return read_numbers(table, column, bounds, model.indeterminate)

    table.record_reading_change(RowReadingChange.INFINITE_MEASURE)
    for name, endpoint in plan.endpoints.items():
        reads_measure = endpoint.measure == measure and model_name in endpoint.model_names
        if reads_measure and endpoint.metric not in _ORDER_METRICS:
            message = f"is not a finite number, so the {endpoint.metric} of endpoint {name} does not exist."
            hint = "Use `metric: median`, or write the largest possible value."
            table.add_cell_errors(infinite_mask, column, message, hint)
    values = np.full(len(table), np.inf)
    values[~infinite_mask] = read_numbers(table.select_rows(~infinite_mask), column, bounds, model.indeterminate).values
    return ColumnValues(values, match_values(table, column, model.indeterminate))
