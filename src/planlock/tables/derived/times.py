"""Dates and times as people write them, and their differences."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from enum import IntEnum
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from planlock.protocol.derivation import SECONDS_PER_UNIT, DateOrder, Derivation
from planlock.tables.cells.arrays import (
    BoolArray,
    Cells,
    FloatArray,
    compute_lengths,
    encode_dictionary,
    filter_cells,
    to_numpy,
)
from planlock.tables.cells.labels import MISSING
from planlock.tables.derived.decimal_arithmetic import divide_decimals
from planlock.tables.table import Table

type Microseconds = NDArray[np.int64]

_MICROSECONDS_PER_SECOND = 1_000_000
_MICROSECONDS_PER_DAY = 86_400 * _MICROSECONDS_PER_SECOND
# Every change of a zone's offset in current use falls on a quarter of an hour.
_MICROSECONDS_PER_QUARTER_HOUR = 900 * _MICROSECONDS_PER_SECOND
_EPOCH = datetime(1970, 1, 1)
_ISO_DATE_LENGTH = len("2026-03-01")
_MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTH_BY_NAME = {name[:length]: month for month, name in enumerate(_MONTH_NAMES, 1) for length in (3, 4, None)}
_TIME = (
    r"(?:(?:t|,? +|:|(?<=\d{8}))(?P<hour>\d\d?)(?::|(?<=\d\d)(?=\d\d))(?P<minute>\d\d)"
    r"(?::?(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r" ?(?:(?P<meridiem>[ap])\.?m\.?)? ?(?P<zone>z|utc|gmt|[+-]\d\d(?::?\d\d)?)?)?"
)
_DATE_TIME_PATTERNS = [
    re.compile(date + _TIME, re.ASCII)
    for date in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
        r"(?P<first>\d\d?)(?:[-/]|\. ?)(?P<second_field>\d\d?)(?:[-/]|\. ?)(?P<year>\d{4}|\d\d)",
        r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- /]?(?P<month>[a-z]{3,9})[.,]?[- /]?(?P<year>\d{4}|\d\d)",
        r"(?P<month>[a-z]{3,9})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{4}|\d\d)",
    )
]


class _Status(IntEnum):
    VALID = 0
    NOT_A_DATE = 1
    SHORT_YEAR = 2
    AMBIGUOUS_ORDER = 3
    OTHER_ORDER = 4
    POSSIBLY_SWAPPED = 5


_ERRORS = {
    _Status.NOT_A_DATE: (
        "is not a date, or a date with a time.",
        "Write it as 2026-03-01 or 2026-03-01 14:05, or list it under `data.missing` if it means no value.",
    ),
    _Status.SHORT_YEAR: ("has a year of two digits, so it could be read two ways.", "Write it as 2026-03-01."),
    _Status.AMBIGUOUS_ORDER: (
        "could have the day or the month first.",
        "Write it as 2026-03-01, or add `date_order: day_first` or `month_first` to the derived column.",
    ),
    _Status.OTHER_ORDER: (
        "has its day and month in another order than `date_order` or other cells of this column.",
        "Write the whole column as 2026-03-01.",
    ),
    _Status.POSSIBLY_SWAPPED: (
        "may have its day and month swapped: a spreadsheet converted only the dates up to the 12th of a month.",
        "Export the column again from its source, written as 2026-03-01.",
    ),
}


class _Timestamp(NamedTuple):
    microseconds: int = 0
    """Since 1970, in UTC if `has_offset` and otherwise on the local clock."""
    has_offset: bool = False
    has_time: bool = False
    status: _Status = _Status.VALID


class _Times(NamedTuple):
    """The fields of `_Timestamp` for each row."""

    microseconds: Microseconds
    has_offset: BoolArray
    has_time: BoolArray
    status: NDArray[np.int8]


def compute_time_difference(table: Table, derivation: Derivation) -> FloatArray:
    """Return the first operand minus the second, in `derivation.unit`. Cell errors are recorded on `table`."""
    assert derivation.unit
    unit_microseconds = SECONDS_PER_UNIT[derivation.unit] * _MICROSECONDS_PER_SECOND
    needs_time = unit_microseconds < _MICROSECONDS_PER_DAY
    columns = derivation.operands
    first, second = (_read_times(table, column, derivation.date_order, needs_time) for column in columns)
    valid_mask = (first.status == _Status.VALID) & (second.status == _Status.VALID)
    instants = []
    for column, times, other in zip(columns, (first, second), (second, first), strict=True):
        local_mask = valid_mask & ~times.has_offset
        if derivation.time_zone:
            # Between two local dates, a day is a calendar day even if the clocks change.
            local_mask &= other.has_offset | needs_time
            instants.append(_convert_to_utc(table, column, times.microseconds, local_mask, derivation.time_zone))
        else:
            message = "has no UTC offset, and the time that it is compared with has one."
            hint = "Write an offset in both, or add `time_zone` to the derived column."
            table.add_cell_errors(local_mask & other.has_offset, column, message, hint)
            instants.append(times.microseconds)
    difference = np.where(valid_mask, instants[0] - instants[1], np.nan)
    return divide_decimals(difference, unit_microseconds)


def _read_times(table: Table, column: str, date_order: DateOrder | None, needs_time: bool) -> _Times:
    """Read the selected rows of `column`. The order of day and month is inferred from all of its rows."""
    all_rows = table.select_all_rows()
    codes, _ = all_rows.read_without_errors(lambda rows: rows.parse_labels(column, ()))
    present_mask = codes != MISSING
    parsed = _parse_times(filter_cells(all_rows.get_cells(column), present_mask), date_order)
    if table.has_typed_cells(column) and parsed.has_time.any():
        # The text of a typed cell omits a time of midnight, and the `Z` that follows it.
        is_utc = parsed.has_offset[parsed.has_time].all()
        parsed = parsed._replace(has_offset=parsed.has_offset | is_utc, has_time=np.ones_like(parsed.has_time))

    def select_rows(values: NDArray[np.generic], fill_value: int) -> NDArray[np.generic]:
        if not present_mask.all():
            expanded = np.full(len(present_mask), fill_value, values.dtype)
            expanded[present_mask] = values
            values = expanded
        return table.take_rows(values)

    times = _Times(*map(select_rows, parsed, (0, False, True, MISSING), strict=True))  # type: ignore[arg-type]
    # Records the errors of a derived or a damaged column.
    table.parse_labels(column, ())
    if (times.status > _Status.VALID).any():
        for status, (message, hint) in _ERRORS.items():
            table.add_cell_errors(times.status == status, column, message, hint)
    if needs_time:
        hint = "Give the time, or use `unit: days`."
        table.add_cell_errors(~times.has_time, column, "has no time of day.", hint)
    return times


def _parse_times(cells: Cells, date_order: DateOrder | None) -> _Times:
    """Parse `cells`, none of which is missing. A column in ISO 8601 throughout is cast by Arrow."""
    for time_zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            timestamp_type = pa.timestamp("us", time_zone)
            # A cast that fails for most cells is slow to do so, so a prefix is tried first.
            cells[:100].cast(timestamp_type)
            microseconds = to_numpy(cells.cast(timestamp_type).cast(pa.int64()))
            has_time = compute_lengths(cells) > _ISO_DATE_LENGTH
            return _Times(microseconds, np.full(len(cells), bool(time_zone)), has_time, np.zeros(len(cells), np.int8))
    texts, indices = encode_dictionary(cells)
    fields = np.array(_parse_distinct_texts(texts, date_order), np.int64)[indices].T
    return _Times(fields[0], fields[1] == 1, fields[2] == 1, fields[3].astype(np.int8))


def _match_date_time(text: str) -> dict[str, str]:
    normalized = " ".join(text.casefold().split())
    matches = (pattern.fullmatch(normalized) for pattern in _DATE_TIME_PATTERNS)
    return next((match.groupdict("") for match in matches if match), {})


def _infer_date_order(fields: dict[str, str]) -> DateOrder | None:
    """Return the only order in which a date such as 13/04/2026 exists, or None."""
    if "first" not in fields:
        return None
    can_be_month = [int(fields[key]) <= 12 for key in ("first", "second_field")]
    if can_be_month[0] == can_be_month[1]:
        return None
    return "month_first" if can_be_month[0] else "day_first"


def _parse_distinct_texts(texts: list[str], declared_order: DateOrder | None) -> list[_Timestamp]:
    all_fields = list(map(_match_date_time, texts))
    own_orders = list(map(_infer_date_order, all_fields))
    observed_orders = {order for order in own_orders if order}
    column_order = declared_order or (min(observed_orders) if len(observed_orders) == 1 else None)
    is_partly_converted = bool(observed_orders) and all(
        own_order or int(fields.get("day", 13)) <= 12
        for fields, own_order in zip(all_fields, own_orders, strict=True)
        if fields
    )

    def parse_fields(fields: dict[str, str], own_order: DateOrder | None) -> _Timestamp:
        if not fields:
            return _Timestamp(status=_Status.NOT_A_DATE)
        if len(fields["year"]) < 4:
            return _Timestamp(status=_Status.SHORT_YEAR)
        if "first" in fields:
            if own_order and own_order != column_order:
                return _Timestamp(status=_Status.OTHER_ORDER)
            day, month = fields["first"], fields["second_field"]
            if not column_order and int(day) != int(month) and int(day) <= 12:
                return _Timestamp(status=_Status.AMBIGUOUS_ORDER)
            if column_order == "month_first":
                day, month = month, day
            fields = fields | {"day": day, "month": month}
        elif is_partly_converted and fields["month"].isdigit() and int(fields["month"]) != int(fields["day"]):
            return _Timestamp(status=_Status.POSSIBLY_SWAPPED)
        try:
            return _build_timestamp(fields)
        except ValueError, KeyError:
            return _Timestamp(status=_Status.NOT_A_DATE)

    return list(map(parse_fields, all_fields, own_orders, strict=True))


def _build_timestamp(fields: dict[str, str]) -> _Timestamp:
    """Raise `ValueError` or `KeyError` if the matched `fields` name no existing date and time."""
    month = int(fields["month"]) if fields["month"].isdigit() else _MONTH_BY_NAME[fields["month"]]
    hour, minute, second = (int(fields[key] or 0) for key in ("hour", "minute", "second"))
    if fields["meridiem"]:
        if not 1 <= hour <= 12:
            raise ValueError(f"hour={hour} is given with AM or PM, expected 1 to 12.")
        hour = hour % 12 + (12 if fields["meridiem"] == "p" else 0)
    microsecond = int(fields["fraction"].ljust(6, "0")[:6])
    local_time = datetime(int(fields["year"]), month, int(fields["day"]), hour, minute, second, microsecond)
    elapsed = local_time - _EPOCH
    if fields["zone"].startswith(("+", "-")):
        elapsed = datetime.fromisoformat(local_time.isoformat() + fields["zone"]) - _EPOCH.replace(tzinfo=UTC)
    return _Timestamp(elapsed // timedelta(microseconds=1), bool(fields["zone"]), bool(fields["hour"]))


def _convert_to_utc(
    table: Table, column: str, microseconds: Microseconds, local_mask: BoolArray, time_zone: str
) -> Microseconds:
    """Return `microseconds` with the rows in `local_mask` converted from the clock of `time_zone` to UTC."""
    zone = ZoneInfo(time_zone)
    quarter_hours, indices = np.unique(microseconds[local_mask] // _MICROSECONDS_PER_QUARTER_HOUR, return_inverse=True)
    local_times = [_EPOCH + timedelta(minutes=15 * count) for count in quarter_hours.tolist()]
    # The two folds have different offsets only in the hour that a change of the clocks skips or repeats.
    offsets = np.zeros((2, len(microseconds)), np.int64)
    for fold in (0, 1):
        fold_offsets = [zone.utcoffset(local_time.replace(fold=fold)) for local_time in local_times]
        offsets[fold, local_mask] = np.array(fold_offsets, "timedelta64[us]").view(np.int64)[indices]
    message = f"is in the hour that a change of the clocks in {time_zone} skips or repeats."
    table.add_cell_errors(offsets[0] != offsets[1], column, message, "Write it with its UTC offset, as in 02:30+01:00.")
    return np.asarray(microseconds - offsets[0])
