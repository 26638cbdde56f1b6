"""JSON Lines: one object in each line. An absent key, null and NaN are all an empty cell."""

import io
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from planlock.errors import Problem
from planlock.results.data_files import ParseSummary
from planlock.tables.cells.errors import raise_if_errors
from planlock.tables.cells.labels import parse_truth_or_number
from planlock.tables.cells.metadata import ColumnMetadata
from planlock.tables.data_file import DataFile
from planlock.tables.limits import MAX_COLUMN_COUNT, MAX_LISTED_ERRORS, enforce_limit
from planlock.tables.parsers.header import match_column_names, normalize_column_name
from planlock.tables.parsers.sheet import Sheet, build_sheet
from planlock.tables.reading_changes import ReadingChange
from planlock.text import quote_for_message

# Numbers keep their spelling, and a float is `bytes` to distinguish it from a string.
# An object is a tuple of pairs, so that a repeated key is detected.
_DECODER = json.JSONDecoder(
    parse_float=str.encode,
    parse_int=str,
    parse_constant=lambda constant: None if constant == "NaN" else constant,
    object_pairs_hook=tuple,
)
_CONSTANT_TEXTS = {None: "", True: "TRUE", False: "FALSE"}
_NOT_AN_OBJECT = ("", "The line is not one whole JSON object.", "Write each row as {...} in a line of its own.")

type _LineError = tuple[str, str, str]
"""The key, message and hint of a `Problem`."""


@dataclass
class _KeyGroup:
    """The lines that have the same keys in the same order. Keys are normalized."""

    keys: list[str]
    requested_indices: dict[str, int]
    repeated_key: str | None
    first_line: int
    first_values: Sequence[Any]
    last_line: int = field(init=False)


def parse_json_lines(file: DataFile, content: bytes, requested_columns: Sequence[str], encoding: str) -> Sheet:
    """Parse `content`, which is the text of `file` in UTF-8. `encoding` is that of the original bytes."""
    file_name = str(file.path)
    values_by_key: dict[str, list[Any]] = {normalize_column_name(name): [] for name in requested_columns}
    spellings: dict[str, str] = {}

    @cache
    def register_key(name: str) -> str:
        key = normalize_column_name(name)
        spellings.setdefault(key, name)
        if not requested_columns:
            values_by_key.setdefault(key, [None] * len(lines))
        enforce_limit(file_name, len(spellings), MAX_COLUMN_COUNT, "columns")
        return key

    groups: dict[tuple[str, ...], _KeyGroup] = {}
    lines: list[int] = []
    problems: list[Problem] = []
    error_count = empty_count = 0
    for line, text in enumerate(io.TextIOWrapper(io.BytesIO(content), "utf-8"), start=1):
        if text.isspace():
            empty_count += 1
            continue
        error: _LineError | None = _NOT_AN_OBJECT
        if decoded := _decode_object(text):
            names, values = decoded
            if (group := groups.get(names)) is None:
                group = groups[names] = _build_key_group(list(map(register_key, names)), values_by_key, line, values)
            group.last_line = line
            lines.append(line)
            error = _append_values(values_by_key, group, values)
        if error:
            error_count += 1
            if error_count <= MAX_LISTED_ERRORS:
                problems.append(Problem(file_name, line, *error))
    raise_if_errors(problems, error_count)
    header = match_column_names(file_name, list(spellings.values()), requested_columns)
    columns, metadata = {}, {}
    for name in header.column_indices:
        values = values_by_key[normalize_column_name(name)]
        columns[name] = _format_values(values)
        metadata[name] = ColumnMetadata(np.array([type(value) is bytes for value in values], bool))
        _validate_key_not_renamed(file, name, columns[name], list(groups.values()), spellings)
    reading = ParseSummary(format="json_lines", rows=len(lines), empty_rows=empty_count, encoding=encoding)
    return build_sheet(header, columns, lines, reading, metadata)


def _decode_object(text: str) -> tuple[tuple[str, ...], Sequence[Any]] | None:
    """Return the keys and the values, or None if `text` is not one JSON object."""
    try:
        pairs = _DECODER.decode(text)
    except ValueError, RecursionError:
        return None
    if not isinstance(pairs, tuple):
        return None
    names, values = zip(*pairs, strict=True) if pairs else ((), ())
    return names, values


def _build_key_group(keys: list[str], requested_keys: Iterable[str], line: int, values: Sequence[Any]) -> _KeyGroup:
    indices = {key: keys.index(key) for key in requested_keys if key in keys}
    repeated_key = next((key for key in indices if keys.count(key) > 1), None)
    return _KeyGroup(keys, indices, repeated_key, line, values)


def _append_values(
    values_by_key: Mapping[str, list[Any]], group: _KeyGroup, values: Sequence[Any]
) -> _LineError | None:
    if group.repeated_key:
        return f"column {group.repeated_key}", "The line has this key more than once.", "Keep one of them."
    for key, column_values in values_by_key.items():
        index = group.requested_indices.get(key)
        value = None if index is None else values[index]
        if isinstance(value, (list, tuple)):
            return f"column {key}", "The value is a list or an object.", "Give one number or text."
        column_values.append(value)
    return None


def _format_values(values: Iterable[Any]) -> list[str]:
    return [value.decode() if type(value) is bytes else _CONSTANT_TEXTS.get(value, value) for value in values]


def _validate_key_not_renamed(
    file: DataFile, name: str, texts: Sequence[str], groups: Sequence[_KeyGroup], spellings: Mapping[str, str]
) -> None:
    """Refuse a key that never occurs with column `name` and seems to replace it.

    It seems to if it occurs only before or after the lines with `name`, or has a value that `name` could have.
    A key such as `error`, with a message where scattered lines lack a number, is no replacement.
    """
    key = normalize_column_name(name)
    present_groups = [group for group in groups if key in group.requested_indices]
    if len(present_groups) == len(groups):
        return
    cooccurring_keys = {other_key for group in present_groups for other_key in group.keys}
    first_line = min(group.first_line for group in present_groups)
    last_line = max(group.last_line for group in present_groups)
    has_numbers = any(parse_truth_or_number(text) is not None for text in texts)

    def is_possible_value(value: Any) -> bool:
        is_message = isinstance(value, str) and parse_truth_or_number(value) is None
        return not (has_numbers and is_message)

    for group in groups:
        is_separate_block = group.first_line > last_line or group.last_line < first_line
        for other_key, value in zip(group.keys, group.first_values, strict=True):
            if other_key not in cooccurring_keys and (is_separate_block or is_possible_value(value)):
                file.reading_changes.add(ReadingChange.RENAMED_KEY)
                message = (
                    f"The line lacks this key and has {quote_for_message(spellings[other_key])}, "
                    "which no line with this key has, so the key seems to be renamed."
                )
                hint = f'Use one name in every line, or write `"{spellings[key]}": null` where there is no value.'
                raise_if_errors([Problem(str(file.path), group.first_line, f"column {name}", message, hint)])
