"""Read a binary reference, and a model's labels, scores or probabilities."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, override

import numpy as np
from numpy.typing import NDArray

from planlock.catalogue.bands import BAND_METRIC_NAMES
from planlock.catalogue.specs import UNBOUNDED
from planlock.designs.hooks.load import OutcomeLoader
from planlock.errors import DataError, UsageError
from planlock.protocol.model import Model
from planlock.protocol.reference import Reference
from planlock.rows.arrays import ArrayColumns, ArrayRequest, LoadedArrays, read_binary_truth
from planlock.rows.reading_changes import RowReadingChange
from planlock.rows.rows import ColumnValues, OutputKey, Rows
from planlock.stats.statistic import BoolArray
lazy from planlock.rows.columns import PROBABILITY_BOUNDS, compute_panel_majority, read_binary_labels, read_numbers
lazy from planlock.rows.context import LoadContext
lazy from planlock.tables.table import Table

# With fewer rows of a reference class, a correct threshold can lie outside the range of the scores.
_MIN_SCALE_CHECK_CLASS_SIZE = 10


class BinaryLoader(OutcomeLoader):
    @override
    def matches_reference(self, reference: Reference) -> bool:
        return bool(reference.positive)

    @override
    def load_reference(self, table: Table, reference: Reference) -> ColumnValues:
        labels = (reference.positive, reference.negative, reference.indeterminate)
        return compute_panel_majority(
            [read_binary_labels(table, column, *labels) for column in reference.label_columns]
        )

    @override
    def load_outputs(self, context: LoadContext, models: Mapping[str, Model]) -> dict[OutputKey, ColumnValues]:
        return {OutputKey(name): _read_output(context.table, model) for name, model in models.items()}

    @override
    def validate_rows(self, context: LoadContext, rows: Rows) -> None:
        reference = context.plan.reference
        class_sizes = [np.count_nonzero(rows.truth.values == code) for code in (0, 1)]
        if not (reference and reference.positive) or min(class_sizes) < _MIN_SCALE_CHECK_CLASS_SIZE:
            return
        for name, model in context.plan.models.items():
            output = rows.outputs.get(OutputKey(name))
            if model.score and model.threshold and output and _has_other_scale(output, model.threshold):
                context.table.record_reading_change(RowReadingChange.THRESHOLD_SCALE)
                raise DataError(
                    f"{context.files.path}: column {model.score}: The threshold of `{name}` is {model.threshold:g}, "
                    "outside the range of all scores, and inside it if multiplied or divided by 100. "
                    "Give the scores and the threshold on one scale, out of 1 or out of 100."
                )

    @override
    def load_arrays(self, request: ArrayRequest) -> LoadedArrays:
        if request.metric.name in BAND_METRIC_NAMES:
            raise UsageError(
                f"`{request.metric.name}` needs a protocol. For one band, use `ppv` or `lr_positive`, with a "
                "`prediction` that is True in that band."
            )
        columns = ArrayColumns(request.arrays)
        outputs = read_output_arrays(request, columns)
        return LoadedArrays(columns, read_binary_truth(columns, request.metric.name), outputs)


def read_output_arrays(request: ArrayRequest, columns: ArrayColumns) -> dict[str, NDArray[Any]]:
    """Return the results, risks or scores that the metric reads, by output argument."""
    if request.metric.input_kind == "call":
        return read_call_arrays(request, columns)
    read_column = columns.get_probabilities if request.metric.input_kind == "probability" else columns.get_numbers
    return {name: read_column(name) for name in request.output_names}


def read_call_arrays(request: ArrayRequest, columns: ArrayColumns) -> dict[str, NDArray[Any]]:
    """Return whether each result is positive, by output argument."""
    return {name: _compute_calls(columns, name, threshold) for name, threshold in _get_thresholds(request).items()}


def _read_output(table: Table, model: Model) -> ColumnValues:
    if model.label:
        return read_binary_labels(table, model.label, model.positive, model.negative, model.indeterminate)
    bounds = PROBABILITY_BOUNDS if model.probability else UNBOUNDED
    return read_numbers(table, str(model.column), bounds, model.indeterminate)


def _has_other_scale(output: ColumnValues, threshold: float) -> bool:
    """Return whether one of the scores and `threshold` is a proportion, and the other a percentage."""
    scores = output.values[output.present]
    if not len(scores) or scores.min() < 0:
        return False
    low, high = float(scores.min()), float(scores.max())
    if threshold > 1:
        return low < threshold / 100 < high <= 1
    return threshold < low < threshold * 100 < high <= 100


def _get_thresholds(request: ArrayRequest) -> dict[str, Any]:
    """Return the threshold, or None, for each output argument."""
    names = request.output_names
    if isinstance(request.threshold, tuple | list):
        thresholds = list(request.threshold)
    else:
        thresholds = [request.threshold] * len(names)
    are_numbers = all(value is None or (isinstance(value, Real) and value == value) for value in thresholds)
    if len(thresholds) != len(names) or not are_numbers:
        raise UsageError(
            f"`threshold` is {request.threshold!r}. It must be a number or, with `versus`, a pair such as "
            "`(0.42, None)`."
        )
    return dict(zip(names, thresholds, strict=True))


def _compute_calls(columns: ArrayColumns, name: str, threshold: float | None) -> BoolArray:
    if threshold is None:
        return columns.get_booleans(name, "Give binary results as booleans, or a `threshold` for scores.")
    scores = columns.get_numbers(name)
    if not 0 < threshold <= 1 and np.isin(scores, (0, 1)).all():
        raise UsageError(
            f"`{name}` holds only 0 and 1, which a threshold of {threshold} does not separate. "
            "Omit it for binary results; with `versus`, give a pair such as `(5, None)`."
        )
    return scores >= columns.convert_threshold(name, threshold)
