"""Validated columns from lists, arrays, and pandas or polars series. Rows are matched by position."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from planlock.catalogue.specs import Metric
from planlock.errors import DataError, UsageError
from planlock.stats.statistic import BoolArray, FloatArray, IndexArray
lazy from planlock.rows.identifiers import iter_identifier_errors
lazy from planlock.tables.cells.arrays import build_cells, trim_cells
lazy from planlock.tables.cells.numbers import clip_rounded_probabilities

# The `str` of None, of NaN and of the missing values of pandas.
_MISSING_VALUE_TEXTS = ("None", "nan", "<NA>", "NaT")


class ArrayColumns:
    """Named arguments of equal length without missing values. An invalid value raises `DataError` at once."""

    def __init__(self, arguments: Mapping[str, ArrayLike | None]) -> None:
        given = {name: values for name, values in arguments.items() if values is not None}
        self._arrays = {name: _convert_to_column(name, values) for name, values in given.items()}
        for name, values in self._arrays.items():
            hint = "Drop those rows from every column, or use a protocol with `on_missing`."
            self.add_cell_errors(find_missing_values(given[name], values), name, "is missing.", hint)
        lengths = {name: len(values) for name, values in self._arrays.items()}
        if len(set(lengths.values())) > 1:
            details = ", ".join(f"`{name}` has {length:,}" for name, length in lengths.items())
            raise DataError(f"The columns differ in length: {details}. Give one value for each row in each.")
        _validate_pandas_indexes(given)

    def __contains__(self, name: str) -> bool:
        return name in self._arrays

    def add_cell_errors(self, row_mask: BoolArray, column: str, message: str, hint: str) -> None:
        """Raise `DataError` if `row_mask` selects any row of the argument `column`."""
        if row_mask.any():
            location = f"in {row_mask.sum():,} of {len(row_mask):,} rows, first at position {row_mask.argmax()}"
            raise DataError(f"`{column}` {message.removesuffix('.')} {location}. {hint}")

    def has_text(self, name: str) -> bool:
        values = self._arrays[name]
        return values.dtype.kind in "OU" and any(isinstance(value, str) for value in values)

    def get_category_codes(self, name: str) -> IndexArray:
        """Return each value's index among the sorted distinct values."""
        values = self._arrays[name]
        return np.unique(values.astype(str) if values.dtype.kind == "O" else values, return_inverse=True)[1]

    def get_numbers(self, name: str, *, allow_infinite: bool = False) -> FloatArray:
        values = self._arrays[name]
        if self.has_text(name) or values.dtype.kind not in "biufO":
            raise DataError(f"`{name}` must hold numbers or booleans. Convert labels first, as in `{name} == 'yes'`.")
        if values.dtype.kind == "f" and values.itemsize < 8:
            # Widened directly, a 32-bit 0.42 is below a threshold of 0.42. A saved table holds the shortest text too.
            values = values.astype(str)
        try:
            numbers = values.astype(np.float64)
        except TypeError, ValueError:
            raise DataError(f"`{name}` must hold one number for each row.") from None
        invalid_mask = np.isnan(numbers) if allow_infinite else ~np.isfinite(numbers)
        self.add_cell_errors(invalid_mask, name, "is not finite.", "Give finite numbers.")
        return numbers

    def convert_threshold(self, name: str, threshold: float) -> float:
        """Return `threshold`, widened as the column's values are if it is exact in the column's float type."""
        dtype = self._arrays[name].dtype
        if dtype.kind != "f":
            return threshold
        with np.errstate(over="ignore"):
            narrowed = dtype.type(threshold)
        return float(str(narrowed)) if float(narrowed) == float(threshold) else threshold

    def get_booleans(self, name: str, hint: str) -> BoolArray:
        values = self.get_numbers(name)
        self.add_cell_errors((values != 0) & (values != 1), name, "is neither 0 nor 1.", hint)
        return np.asarray(values == 1)

    def get_probabilities(self, name: str) -> FloatArray:
        values = self.get_numbers(name)
        if values.min() < 0 or values.max() > 1:
            values = clip_rounded_probabilities(values)
        hint = "Give probabilities, not percentages or logits."
        self.add_cell_errors((values < 0) | (values > 1), name, "is outside 0 to 1.", hint)
        return values

    def get_class_indices(self, name: str, classes: Sequence[object]) -> IndexArray:
        index_by_class = {label: index for index, label in enumerate(classes)}
        indices = np.array([index_by_class.get(label, -1) for label in self._arrays[name].tolist()], np.intp)
        self.add_cell_errors(indices < 0, name, "is not among `classes`.", "List every class.")
        return indices

    def get_identifier_codes(self, name: str) -> IndexArray:
        """Return each value's index among the sorted distinct values. Text is validated as a file's identifiers are."""
        values = self._arrays[name]
        distinct_values, codes = np.unique(
            values.astype(str) if values.dtype.kind == "O" else values, return_inverse=True
        )
        if distinct_values.dtype.kind == "U":
            cells = trim_cells(build_cells(distinct_values.tolist()))
            if len(cells.unique()) < len(cells):
                raise DataError(f"`{name}` has identifiers that differ only by surrounding spaces. Strip the spaces.")
            for row_mask, message, hint in iter_identifier_errors(cells, np.arange(len(cells))):
                self.add_cell_errors(row_mask[codes], name, message, hint)
        return codes


@dataclass(frozen=True, kw_only=True)
class ArrayRequest:
    """The arguments of `planlock.estimate` that an outcome type reads."""

    metric: Metric
    arrays: Mapping[str, ArrayLike | None]
    """By keyword: `truth`, `prediction`, `versus`, `cluster`, `weight` and `stratum`."""
    threshold: object = None
    classes: Sequence[object] = ()
    stratify: bool = False

    @property
    def output_names(self) -> list[str]:
        return [name for name in ("prediction", "versus") if self.arrays[name] is not None]


@dataclass(frozen=True)
class LoadedArrays:
    """What a metric reads, in the caller's row order."""

    columns: ArrayColumns
    truth: NDArray[Any]
    outputs: Mapping[str, NDArray[Any]]
    """By keyword, each of shape (rows,) or (rows, classes)."""
    design_columns: frozendict[str, NDArray[Any]] = frozendict()
    """The `Sample.columns` of every output."""


def read_binary_truth(columns: ArrayColumns, required_by: str) -> BoolArray:
    """Return `truth` as booleans. `required_by` names the metric or keyword in the error if it is absent."""
    if "truth" not in columns:
        raise UsageError(f"`{required_by}` needs `truth`.")
    return columns.get_booleans("truth", "Give booleans, such as `truth == 2`, with True for the positive class.")


def build_unreferenced_arrays(
    request: ArrayRequest, columns: ArrayColumns, outputs: Mapping[str, NDArray[Any]]
) -> LoadedArrays:
    """Return the arrays of a metric without a reference. It reads `truth` only to stratify the bootstrap."""
    if request.stratify:
        return LoadedArrays(columns, read_binary_truth(columns, "stratify"), outputs)
    return LoadedArrays(columns, np.zeros(len(outputs["prediction"]), np.bool_), outputs)


def _convert_to_column(name: str, argument: ArrayLike) -> NDArray[Any]:
    try:
        values = np.asarray(argument)
    except ValueError:
        raise DataError(f"`{name}` must hold one value for each row.") from None
    if values.dtype.kind == "U" and not isinstance(argument, np.ndarray):
        # In a list with strings, NumPy converts NaN to the string "nan".
        values = np.asarray(argument, object)
    if values.ndim == 0 or values.shape[1:] not in ((), (1,)):
        hint = "Give a list, an array or a series; from `predict_proba`, take `[:, 1]`."
        raise DataError(f"`{name}` must be one column, but its shape is {values.shape}. {hint}")
    if not values.size:
        raise DataError(f"`{name}` has no rows.")
    return values.ravel()


def find_missing_values(argument: ArrayLike, values: NDArray[Any]) -> BoolArray:
    if values.dtype.kind in "OU":
        missing_mask = np.array([_is_missing_object(value) for value in values])
    else:
        missing_mask = values != values
    if np.ma.isMaskedArray(argument):
        missing_mask |= np.ma.getmaskarray(argument).ravel()
    return missing_mask


def _is_missing_object(value: object) -> bool:
    return not value.strip() if isinstance(value, str) else str(value) in _MISSING_VALUE_TEXTS


def _validate_pandas_indexes(arguments: Mapping[str, Any]) -> None:
    """Raise `DataError` if pandas, which aligns series by index, would pair other rows than their positions do."""
    indexes = [(name, values.index) for name, values in arguments.items() if hasattr(values, "iloc")]
    for name, index in indexes[1:]:
        first_name, first_index = indexes[0]
        if index.equals(first_index):
            continue
        # A series that was built from an array has the default index, which identifies no row.
        has_default_index = list(range(len(index))) in (list(index), list(first_index))
        if set(index) == set(first_index) or not has_default_index:
            raise DataError(
                f"The indexes of `{first_name}` and `{name}` differ, or are in a different order. Align them with "
                "`reindex`, or pass `.to_numpy()` to match their rows by position."
            )
