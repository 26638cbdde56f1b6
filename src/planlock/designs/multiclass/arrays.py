"""Several classes from arrays in memory: labels, or the rows of `predict_proba`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from planlock.catalogue.classes import MAX_CLASS_COUNT, compute_probability_sum_tolerance
from planlock.errors import DataError, UsageError
from planlock.rows.arrays import ArrayColumns, ArrayRequest, LoadedArrays
from planlock.rows.errors import CellErrorSink
from planlock.stats.statistic import FloatArray


def validate_probability_sums(sink: CellErrorSink, column: str, probabilities: FloatArray) -> None:
    """Report in `column` each row of `probabilities`, of shape (rows, classes), whose sum is not 1."""
    tolerance = compute_probability_sum_tolerance(probabilities.shape[1])
    message = "and the probabilities of the other classes do not add up to 1."
    hint = "Give every class’s probability, with more digits."
    sink.add_cell_errors(np.abs(probabilities.sum(axis=1) - 1) > tolerance, column, message, hint)


def load_class_arrays(request: ArrayRequest) -> LoadedArrays:
    """Return each row's class index, and each model's output with shape (rows, classes)."""
    classes, arrays = request.classes, request.arrays
    if not 2 <= len(set(classes)) == len(classes) <= MAX_CLASS_COUNT:
        raise UsageError(f"`classes` must list 2 to {MAX_CLASS_COUNT} classes, each once.")
    if arrays["truth"] is None:
        raise UsageError("Several classes need both `truth` and `prediction`.")
    if request.threshold is not None:
        raise UsageError("Among several classes the most probable one is predicted. Remove `threshold`.")
    columns_by_output = {name: _split_columns(name, arrays[name], classes) for name in request.output_names}
    arguments = {"truth": arrays["truth"], "cluster": arrays["cluster"]}
    for output_columns in columns_by_output.values():
        arguments |= output_columns
    columns = ArrayColumns(arguments)
    outputs = {name: _read_output(request, columns, list(names)) for name, names in columns_by_output.items()}
    return LoadedArrays(columns, columns.get_class_indices("truth", classes), outputs)


def _read_output(request: ArrayRequest, columns: ArrayColumns, column_names: Sequence[str]) -> NDArray[Any]:
    """Return probabilities or, for a metric of predicted classes, their one-hot encoding."""
    metric, first_name = request.metric, column_names[0]
    if len(column_names) == 1:
        if metric.input_kind != "call":
            raise UsageError(f"`{metric.name}` needs probabilities: give `{first_name}` a column for each class.")
        predicted_classes = columns.get_class_indices(first_name, request.classes)
    else:
        probabilities = np.column_stack([columns.get_probabilities(name) for name in column_names])
        validate_probability_sums(columns, first_name, probabilities)
        if metric.input_kind != "call":
            return probabilities
        predicted_classes = probabilities.argmax(axis=1)
    return np.asarray(predicted_classes[:, None] == np.arange(len(request.classes)))


def _split_columns(name: str, argument: Any, classes: Sequence[object]) -> dict[str, ArrayLike]:
    """Return the columns of a 2D `argument`, which keep any pandas index. A 1D one is a single column of labels."""
    headers, class_names = list(map(str, getattr(argument, "columns", ()))), list(map(str, classes))
    if headers != class_names and set(headers) == set(class_names):
        raise DataError(f"The columns of `{name}` are the classes in another order. List `classes` in theirs.")
    table = np.asarray(argument, object) if isinstance(argument, Sequence) else argument
    shape: tuple[int, ...] = np.shape(table)
    if len(shape) != 2 or shape[1] == 1:
        return {name: argument}
    if shape[1] != len(classes):
        raise DataError(f"`{name}` has {shape[1]} columns for {len(classes)} classes. Give one for each, in order.")
    indexer = table.iloc if hasattr(table, "iloc") else np.asarray(table)
    return {f"{name}[:, {index}]": indexer[:, index] for index in range(len(classes))}
