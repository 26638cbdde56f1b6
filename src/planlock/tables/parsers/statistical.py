"""SAS, SPSS and Stata files, through pyreadstat."""

import io
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyreadstat

from planlock.errors import DataError, Problem
from planlock.results.data_files import FileFormat, ParseSummary
from planlock.tables.cells.errors import raise_if_errors
from planlock.tables.cells.labels import parse_label_number, parse_truth_or_number
from planlock.tables.cells.metadata import ColumnMetadata
from planlock.tables.data_file import DataFile
from planlock.tables.limits import MAX_ROW_COUNT, enforce_limit
from planlock.tables.parsers.header import match_column_names
from planlock.tables.parsers.sheet import Sheet, build_sheet
from planlock.tables.parsers.typed_values import format_value
from planlock.text import quote_for_message

# User-missing values are kept, since the plan may list one as indeterminate or in an exclusion.
_PARSERS: dict[str, tuple[FileFormat, Callable[..., tuple[Any, Any]]]] = {
    "sas": ("sas", partial(pyreadstat.read_sas7bdat, user_missing=True)),
    "sas_transport": ("sas", pyreadstat.read_xport),
    "spss": ("spss", partial(pyreadstat.read_sav, user_missing=True)),
    "stata": ("stata", partial(pyreadstat.read_dta, user_missing=True)),
}
_TRANSPORT_RECORD_BYTES = 80
_MAX_EXACT_FLOAT32_INTEGER = 2**24


def parse_statistical_file(file: DataFile, parser_name: str, requested_columns: Sequence[str]) -> Sheet:
    file_format, parse = _PARSERS[parser_name]

    def read_columns(**options: object) -> tuple[Any, Any]:
        try:
            return parse(io.BytesIO(file.content), output_format="dict", **options)
        except Exception as error:  # Damage also surfaces as errors of decoding and date conversion.
            message = f"This file is damaged or truncated ({type(error).__name__}). Save it again in UTF-8, or as CSV."
            raise DataError(f"{file.path}: {message}") from error

    if parser_name == "sas_transport":
        _validate_transport_file(file)
    _, dictionary = read_columns(metadataonly=True)
    enforce_limit(file.path, dictionary.number_rows or 0, MAX_ROW_COUNT, "rows")
    header = match_column_names(str(file.path), dictionary.column_names, requested_columns)
    variables = {name: header.names[index] for name, index in header.column_indices.items()}
    values, dictionary = read_columns(usecols=list(variables.values()))
    columns, metadata = {}, {}
    for name, variable in variables.items():
        columns[name], metadata[name] = _convert_variable(values[variable], variable, dictionary)
        _validate_value_labels(header.file, name, metadata[name].value_labels)
    row_count = len(next(iter(columns.values())))
    enforce_limit(file.path, row_count, MAX_ROW_COUNT, "rows")
    reading = ParseSummary(format=file_format, rows=row_count)
    return build_sheet(header, columns, range(1, row_count + 1), reading, metadata)


def _validate_transport_file(file: DataFile) -> None:
    """The format stores no row count, and the library reports neither truncation nor a second data set."""
    if len(file.content) % _TRANSPORT_RECORD_BYTES:
        raise DataError(
            f"{file.path}: This SAS transport file is truncated: it has {len(file.content):,} bytes, "
            f"expected a multiple of {_TRANSPORT_RECORD_BYTES}. Copy it again."
        )
    if (member_count := file.content.count(b"HEADER RECORD*******MEMB")) > 1:
        raise DataError(f"{file.path}: It holds {member_count} data sets, expected 1. Export the table alone.")


def _convert_variable(values: Sequence[Any], variable: str, dictionary: Any) -> tuple[list[str], ColumnMetadata]:
    """Return the cell texts and metadata of `variable`. `dictionary` is pyreadstat's metadata container."""
    storage_type = dictionary.readstat_variable_types[variable]
    is_numeric = storage_type != "string"

    def format_cell(value: Any) -> str:
        if isinstance(value, str):
            # In a numeric variable, a letter is an extended missing value such as `.a`.
            return f".{value}" if is_numeric else value.strip()
        if storage_type == "float" and isinstance(value, float):
            if abs(value) > _MAX_EXACT_FLOAT32_INTEGER:
                # The exponent marks an identifier as rounded.
                return np.format_float_scientific(np.float32(value), trim="-")
            value = float(str(np.float32(value)))
        return format_value(value)

    texts = {value: format_cell(value) for value in set(values)}
    missing_values = set(dictionary.missing_user_values.get(variable, ()))
    for bounds in dictionary.missing_ranges.get(variable, ()):
        comparable_values = (value for value in texts if isinstance(value, type(bounds["lo"])))
        missing_values.update(value for value in comparable_values if bounds["lo"] <= value <= bounds["hi"])
    labels = dictionary.variable_value_labels.get(variable, {})
    metadata = ColumnMetadata(
        typed_mask=np.ones(len(values), bool) if is_numeric else None,
        value_labels={texts[value]: label.strip() for value, label in labels.items() if value in texts and label},
        missing_values=tuple(sorted(map(format_cell, missing_values))),
    )
    return [texts[value] for value in values], metadata


def _validate_value_labels(file: str, name: str, value_labels: Mapping[str, str]) -> None:
    """Refuse a code labelled with another number, as an exported R factor or Stata's `encode` gives."""
    for code, label in value_labels.items():
        code_number, label_number = parse_label_number(code), parse_truth_or_number(label)
        if code_number is not None and label_number is not None and code_number != label_number:
            message = f"The value {code} has the value label {quote_for_message(label)}, so either could be meant."
            hint = "Store the labels themselves as the values, or remove them."
            raise_if_errors([Problem(file, None, f"column {name}", message, hint)])
