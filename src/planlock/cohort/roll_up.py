"""Aggregate each subject's rows into one."""

from dataclasses import replace

import numpy as np

from planlock.cohort.columns import get_reference_loader
from planlock.protocol.plan import Plan
from planlock.rows.rows import ColumnValues, Rows
from planlock.stats.statistic import FloatArray, IndexArray


def aggregate_by_subject(rows: Rows, plan: Plan) -> Rows:
    """Return one row for each subject, from `rows` that are sorted by subject.

    A subject's value is missing if that of any of its rows is, unless the plan lets a positive row decide it:
    `data.positive_reference_decides` for a binary reference, `data.positive_output_decides` for results and events.
    """
    start_indices = np.flatnonzero(np.diff(rows.subject, prepend=-1))

    def aggregate_numbers(column: ColumnValues, sign: int = 1) -> ColumnValues:
        if plan.data.roll_up == "mean":
            return _aggregate_mean(column, start_indices)
        return _aggregate_maximum(column, start_indices, sign)

    if plan.reference and get_reference_loader(plan.reference).has_numeric_reference:
        truth = aggregate_numbers(rows.truth)
    else:
        truth = _aggregate_maximum(rows.truth, start_indices)
    if is_positive_reference_decisive(plan):
        truth = _accept_positive_subjects(truth, 1)
    subjects = replace(
        rows.take_rows(start_indices),
        truth=truth,
        outputs={key: aggregate_numbers(column, plan.models[key.model].sign) for key, column in rows.outputs.items()},
        endpoint_values={
            name: aggregate_numbers(column)
            if plan.endpoints[name].column
            else _aggregate_maximum(column, start_indices)
            for name, column in rows.endpoint_values.items()
        },
        covariates={name: compute_subject_means(values, rows.subject) for name, values in rows.covariates.items()},
    )
    return _accept_positive_outputs(subjects, plan) if plan.data.positive_output_decides else subjects


def is_positive_reference_decisive(plan: Plan) -> bool:
    """Return whether one reference-positive row makes a subject of `plan` reference-positive."""
    is_binary = plan.reference and plan.reference.positive
    return bool(plan.data.roll_up and plan.data.positive_reference_decides and is_binary)


def _accept_positive_outputs(subjects: Rows, plan: Plan) -> Rows:
    outputs, endpoint_values = dict(subjects.outputs), dict(subjects.endpoint_values)
    for key, column in outputs.items():
        model = plan.models[key.model]
        if model.provides_input("call"):
            threshold = 1 if model.threshold is None else model.threshold
            outputs[key] = _accept_positive_subjects(column, threshold, model.sign)
    for name, column in endpoint_values.items():
        if plan.endpoints[name].event:
            endpoint_values[name] = _accept_positive_subjects(column, 1)
    return replace(subjects, outputs=outputs, endpoint_values=endpoint_values)


def _accept_positive_subjects(column: ColumnValues, threshold: float, sign: int = 1) -> ColumnValues:
    """Return the rolled-up `column` with `partial_maximum` as the value wherever that reaches `threshold`."""
    if column.partial_maximum is None:
        return column
    is_positive = sign * column.partial_maximum >= sign * threshold
    return replace(
        column,
        values=np.where(is_positive, column.partial_maximum, column.values),
        indeterminate=column.indeterminate & ~is_positive,
        has_missing_row=column.missing & ~is_positive,
    )


def compute_subject_means(values: FloatArray, subject: IndexArray) -> FloatArray:
    """Return the mean of `values` for each `subject` code. Sums run in ascending order, independent of row order."""
    order = np.lexsort([values, subject])
    start_indices = np.flatnonzero(np.diff(subject[order], prepend=-1))
    return np.add.reduceat(values[order], start_indices) / np.diff(start_indices, append=len(values))


def _aggregate_maximum(column: ColumnValues, start_indices: IndexArray, sign: int = 1) -> ColumnValues:
    """Return each subject's maximum, or the minimum if `sign` is -1."""
    maximum = sign * np.fmax.reduceat(sign * column.values, start_indices)
    return replace(_propagate_missing(maximum, column, start_indices), partial_maximum=maximum)


def _aggregate_mean(column: ColumnValues, start_indices: IndexArray) -> ColumnValues:
    means = np.add.reduceat(column.values, start_indices) / np.diff(start_indices, append=len(column.values))
    # Rounded so that the mean of 0.1 and 0.7 reaches a threshold of 0.4, and equal means tie.
    rounded_means = np.array([float(f"{mean:.14g}") for mean in means.tolist()])
    return _propagate_missing(rounded_means, column, start_indices)


def _propagate_missing(subject_values: FloatArray, column: ColumnValues, start_indices: IndexArray) -> ColumnValues:
    """Return `subject_values`, with NaN for each subject that has a missing or indeterminate row in `column`."""
    missing_mask = np.logical_or.reduceat(column.missing, start_indices)
    indeterminate_mask = np.logical_or.reduceat(column.indeterminate, start_indices)
    values = np.where(missing_mask | indeterminate_mask, np.nan, subject_values)
    return ColumnValues(values, indeterminate_mask, has_missing_row=missing_mask)
