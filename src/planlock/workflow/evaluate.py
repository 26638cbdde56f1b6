"""Several metrics on a data frame, overall and by subgroup."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from planlock.catalogue.metrics import ALIASES, METRICS
from planlock.errors import UsageError, suggest_choice
from planlock.protocol.subgroup import MAX_LEVELS, MISSING_LEVEL
from planlock.results.evaluation import Evaluation, EvaluationEntry
from planlock.rows.arrays import find_missing_values
from planlock.stats.statistic import BoolArray
from planlock.tables.frames import DataFrame
from planlock.workflow.estimate import estimate

# The keywords of `estimate` that take one value for each row, and so name a column here.
_COLUMN_KEYWORDS = ("truth", "prediction", "versus", "cluster", "weight", "stratum", "time", "arm", "exposure")


def evaluate_metrics(
    data: DataFrame,
    metrics: str | Sequence[str] | Mapping[str, Mapping[str, Any]],
    *,
    truth: str | None,
    prediction: str | Sequence[str],
    threshold: float | tuple[float | None, float | None] | None = None,
    versus: str | Sequence[str] | None = None,
    cluster: str | None = None,
    by: str | Sequence[str] | None = None,
    **options: Any,
) -> Evaluation:
    """Return `estimate` for each of `metrics`, on all rows and in each level of the columns `by`.

    Args:
        data: A pandas or polars data frame, or a mapping of columns.
        metrics: Metric names, or a mapping from a name to keywords of `estimate`, such as
            `{"ppv": {"prevalence": 0.05}}`. The keyword `metric` lets one metric appear under several names.
        truth: The column of the reference. It and the next arguments are those of `estimate`, as column names.
        prediction: The column of outputs, or one column for each class.
        threshold: It is applied only for the metrics that need a positive or negative result.
        versus: The column of a second model.
        cluster: The column of subjects.
        by: Columns whose distinct values are subgroup levels. Rows without a value form a level of their own.
        **options: Further keywords of `estimate`, for every metric. `covariates` is a list of column names.
    """
    shared = {"truth": truth, "prediction": prediction, "versus": versus, "cluster": cluster, **options}
    subgroups: list[tuple[str | None, str | None, BoolArray | slice]] = [(None, None, slice(None))]
    subgroups += _iter_levels(data, _list_names(by))
    entries = []
    for name, keywords in _list_metrics(metrics).items():
        arguments: dict[str, Any] = {"metric": name, **shared, **(keywords or {})}
        if _needs_threshold(arguments["metric"]):
            arguments.setdefault("threshold", threshold)
        columns = {key: _read_columns(data, arguments[key]) for key in _COLUMN_KEYWORDS if arguments.get(key)}
        covariates = {column: _read_columns(data, column) for column in _list_names(arguments.get("covariates"))}
        for subgroup, level, row_selection in subgroups:
            selected: dict[str, Any] = {key: values[row_selection] for key, values in columns.items()}
            if covariates:
                selected["covariates"] = {column: values[row_selection] for column, values in covariates.items()}
            result = estimate(**arguments | selected)
            entries.append(EvaluationEntry(name=name, subgroup=subgroup, level=level, estimate=result))
    return Evaluation(entries=tuple(entries))


def _list_names(names: str | Sequence[str] | None) -> Sequence[str]:
    return [names] if isinstance(names, str) else names or []


def _list_metrics(metrics: str | Sequence[str] | Mapping[str, Mapping[str, Any]]) -> Mapping[str, Mapping[str, Any]]:
    if not metrics:
        raise UsageError("`metrics` is empty. List some, such as `['auc', 'sensitivity']`.")
    if isinstance(metrics, Mapping):
        return metrics
    return {name: {} for name in _list_names(metrics)}


def _needs_threshold(metric: object) -> bool:
    key = str(metric).strip().lower()
    spec = METRICS.get(ALIASES.get(key, key))
    return spec is not None and spec.input_kind == "call"


def _read_columns(data: DataFrame, names: str | Sequence[str]) -> np.ndarray[Any, Any]:
    """Return the column `names`, or for several names an array of shape (rows, columns)."""
    available = list(data if isinstance(data, Mapping) else getattr(data, "columns", ()))
    if isinstance(names, list | tuple):
        return np.column_stack([_read_columns(data, name) for name in names])
    if not isinstance(names, str):
        raise UsageError(f"`evaluate` takes column names, not a {type(names).__name__}. For arrays, use `estimate`.")
    if names not in available:
        raise UsageError(f"`data` has no column `{names}`. {suggest_choice(names, map(str, available))}")
    values = np.asarray(data[names])
    # In a list with strings, NumPy would convert NaN to the string "nan".
    return np.asarray(data[names], object) if values.dtype.kind == "U" else values


def _iter_levels(data: DataFrame, columns: Sequence[str]) -> Iterator[tuple[str, str, BoolArray]]:
    """Yield each column with each of its levels and that level's row mask."""
    for column in columns:
        values = _read_columns(data, column)
        missing_mask = find_missing_values(values, values)
        present = values[~missing_mask]
        levels, codes = np.unique(present.astype(str) if values.dtype.kind == "O" else present, return_inverse=True)
        if len(levels) > MAX_LEVELS:
            raise UsageError(f"`by` column `{column}` has {len(levels):,} values; the limit is {MAX_LEVELS}. Bin it.")
        row_codes = np.full(len(values), -1)
        row_codes[~missing_mask] = codes
        for code, level in enumerate(levels):
            yield column, str(level), row_codes == code
        if missing_mask.any():
            yield column, MISSING_LEVEL, missing_mask
