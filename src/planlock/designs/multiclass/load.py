"""Read a reference with several classes, and a model's labels or class probabilities."""

from collections.abc import Mapping, Sequence
from typing import override

import numpy as np

from planlock.designs.hooks.load import OutcomeLoader
from planlock.designs.multiclass.arrays import load_class_arrays, validate_probability_sums
from planlock.protocol.conditions import ValueSet, list_named_labels
from planlock.protocol.model import Model
from planlock.protocol.reference import Reference
from planlock.protocol.scalars import normalize_label
from planlock.rows.arrays import ArrayRequest, LoadedArrays
from planlock.rows.rows import ColumnValues, OutputKey
lazy from planlock.rows.columns import PROBABILITY_BOUNDS, compute_panel_majority, read_label_codes, read_numbers
lazy from planlock.rows.context import LoadContext
lazy from planlock.tables.table import Table


class MulticlassLoader(OutcomeLoader):
    @override
    def matches_reference(self, reference: Reference) -> bool:
        return bool(reference.classes)

    @override
    def load_reference(self, table: Table, reference: Reference) -> ColumnValues:
        labels = (reference.classes, reference.indeterminate)
        return compute_panel_majority([_read_classes(table, column, *labels) for column in reference.label_columns])

    @override
    def load_outputs(self, context: LoadContext, models: Mapping[str, Model]) -> dict[OutputKey, ColumnValues]:
        classes = context.plan.reference.classes if context.plan.reference else ()
        outputs = {}
        for name, model in models.items():
            if model.label:
                outputs[OutputKey(name)] = _read_classes(context.table, model.label, classes, model.indeterminate)
            else:
                outputs[OutputKey(name)] = _read_probabilities(context.table, model, classes)
        return outputs

    @override
    def load_arrays(self, request: ArrayRequest) -> LoadedArrays:
        return load_class_arrays(request)


def _read_classes(table: Table, column: str, classes: Sequence[str], indeterminate: ValueSet) -> ColumnValues:
    """Return each row's index in `classes`."""
    codes = read_label_codes(table, column, [*classes, *list_named_labels(indeterminate)])
    indeterminate_mask = codes >= len(classes)
    return ColumnValues(np.where((codes < 0) | indeterminate_mask, np.nan, codes), indeterminate_mask)


def _read_probabilities(table: Table, model: Model, classes: Sequence[str]) -> ColumnValues:
    """Return each row's most probable class, with the probabilities of shape (rows, classes)."""
    column_by_class = {normalize_label(label): column for label, column in model.probabilities.items()}
    columns = [column_by_class[normalize_label(label)] for label in classes]
    class_columns = [read_numbers(table, column, PROBABILITY_BOUNDS, model.indeterminate) for column in columns]
    probabilities = np.column_stack([class_column.values for class_column in class_columns])
    indeterminate_mask = np.column_stack([class_column.indeterminate for class_column in class_columns]).any(axis=1)
    nan_mask = np.isnan(probabilities)
    has_probability = ~nan_mask.all(axis=1) & ~indeterminate_mask
    for column, class_column in zip(columns, class_columns, strict=True):
        message = "leaves one class without a probability, where others have theirs."
        table.add_cell_errors(has_probability & class_column.missing, column, message, "Fill it in, or empty them all.")
    validate_probability_sums(table, columns[0], probabilities)
    predicted_classes = np.where(nan_mask.any(axis=1), np.nan, probabilities.argmax(axis=1))
    return ColumnValues(predicted_classes, indeterminate_mask, probabilities)
