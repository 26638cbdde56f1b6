"""The operations of `data.derive`."""

import io
import math
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import planlock
from planlock import DataError
from planlock.tables.derived.decimal_arithmetic import add_decimals, divide_decimals
from planlock.tables.derived.table import read_table_with_derived_columns
from planlock.tables.source import DataFile, DataFiles
from tests.analysis.helpers import analyse_csv, build_plan, list_violations
from tests.reporting.helpers import build_report, get_prose
from tests.studies import ROOT, Study, build_csv

PAIR = ["a", "b"]
MINUTES = {"difference": PAIR, "unit": "minutes"}
DAYS = {"difference": PAIR, "unit": "days"}
MEAN = {"mean": {"role": "primary", "metric": "mean", "column": "x"}}


def derive_from_file(name, content, derivation, **data_keys):
    plan = build_plan(data={"derive": {"x": derivation}, **data_keys})
    table = read_table_with_derived_columns(DataFiles(DataFile(Path(name), content)), plan, ["id", "x"])
    values = table.parse_numbers("x")
    table.raise_if_errors()
    return [None if math.isnan(value) else value for value in values.tolist()]


def derive_values(derivation, rows, **data_keys):
    csv = "id,a,b\n" + "".join(f's{index},"{first}","{second}"\n' for index, (first, second) in enumerate(rows))
    return derive_from_file("data.csv", csv.encode(), derivation, **data_keys)


@pytest.mark.parametrize(
    ("derivation", "expected"),
    [
        ({"difference": PAIR}, [0.1, -0.3, None]),
        ({"absolute_difference": PAIR}, [0.1, 0.3, None]),
        ({"ratio": PAIR}, [1.1, 0.5, None]),
        ({"sum": PAIR}, [2.1, 0.9, None]),
        ({"mean": PAIR}, [1.05, 0.45, None]),
        ({"maximum": PAIR}, [1.1, 0.6, None]),
        ({"minimum": PAIR}, [1.0, 0.3, None]),
        ({"log": "b"}, [0, pytest.approx(math.log(0.6)), pytest.approx(math.log(2))]),
        ({"coalesce": PAIR}, [1.1, 0.3, 2]),
        ({"map": {"column": "a", "values": {"1.1": 4, "0.3": 5}}}, [4, 5, None]),
    ],
)
def test_operation(derivation, expected):
    assert derive_values(derivation, [("1.1", "1.0"), ("0.3", "0.6"), ("", "2")]) == expected


@pytest.mark.parametrize(
    ("operation", "expected"),
    [("any", [1, 1, 1, 1, 0, None, 1, None, None]), ("all", [1, 0, None, 0, 0, 0, None, 0, None])],
)
def test_three_valued_logic(operation, expected):
    rows = [(first, second) for first in ("yes", "no", "") for second in ("9", "1", "")]
    assert derive_values({operation: [{"a": ["yes"]}, {"b": {"above": 5}}]}, rows) == expected


def test_arithmetic_equals_decimal_arithmetic():
    rng = np.random.default_rng(16)
    first, second = (
        [Decimal(int(digits)).scaleb(-int(scale)) for digits, scale in zip(*draws, strict=True)]
        for draws in ((rng.integers(1, 10**6, 5000), rng.integers(0, 6, 5000)) for _ in range(2))
    )
    first_values, second_values = np.array(first, float), np.array(second, float)
    expected = [float(left - right) for left, right in zip(first, second, strict=True)]
    assert add_decimals(first_values, -second_values).tolist() == expected
    products = np.array([left * right for left, right in zip(first, second, strict=True)], float)
    assert divide_decimals(products, second_values).tolist() == first_values.tolist()


def test_missing_codes_of_the_file_do_not_apply_to_a_result():
    assert derive_values({"difference": PAIR}, [("4", "5"), ("-1", "5")], missing=[-1]) == [-1, None]


@pytest.mark.parametrize(
    ("end", "start"),
    [
        ("2026-03-14 14:05", "2026-03-13T23:50:00"),
        ("2026/3/14 2:05 PM", "13.03.2026 23:50"),
        ("3/14/2026 14:05:00", "13-Mar-2026 11:50 p.m."),
        ("March 14, 2026, 14:05", "13MAR2026:23:50:00"),
        ("20260314140500", "13 march 2026 23:50:00.000"),
        ("2026-03-14T15:05:00+01:00", "2026-03-13 23:50Z"),
        ("14 Mar 2026 09:05 -0500", "2026-03-13 23:50 UTC"),
    ],
)
def test_times_as_people_write_them(end, start):
    assert derive_values(MINUTES, [(end, start), ("", start)]) == [14 * 60 + 15, None]


def test_order_of_day_and_month():
    rows = [("03/04/2026", "2026-03-01")]
    assert derive_values(DAYS | {"date_order": "day_first"}, rows) == [33]
    assert derive_values(DAYS | {"date_order": "month_first"}, rows) == [3]
    assert derive_values(DAYS, [*rows, ("31/03/2026", "2026-03-01")]) == [33, 30]


def test_time_zone_allows_for_a_change_of_the_clocks():
    rows = [("2026-03-29 03:10", "2026-03-29 01:50"), ("2026-03-29T01:10Z", "2026-03-29 01:50")]
    assert derive_values(MINUTES | {"time_zone": "Europe/Berlin"}, rows) == [20, 20]
    assert derive_values(DAYS | {"time_zone": "Europe/Berlin"}, [("2026-03-30", "2026-03-28")]) == [2]


@pytest.mark.parametrize(
    ("derivation", "rows", "message"),
    [
        ({"ratio": PAIR}, [(1, 2), (1, 0)], "line 3: column b.*division by zero"),
        ({"log": "a"}, [(0, 1)], "line 2: column a.*not positive"),
        ({"sum": PAIR}, [(1, "high")], "line 2: column b.*not a finite number"),
        ({"sum": PAIR}, [("1e308", "1e308")], "not finite"),
        ({"map": {"column": "a", "values": {"4a": 4}}}, [("4c", 1)], "line 2: column a.*not among the values"),
        (DAYS, [("03/04/2026", "2026-03-01")], "line 2: column a.*day or the month first"),
        (DAYS, [("13/04/2026", "2026-03-01"), ("04/13/2026", "2026-03-01")], "another order"),
        (DAYS, [("13/04/2026", "2026-03-01"), ("2026-03-04", "2026-03-01")], "line 3.*swapped"),
        (DAYS, [("13/04/26", "2026-03-01")], "two digits"),
        (DAYS, [("2026-02-30", "2026-03-01")], "not a date"),
        (DAYS, [("46082", "2026-03-01")], "not a date"),
        (MINUTES, [("2026-03-02", "2026-03-01 10:00")], "no time of day"),
        (MINUTES, [("2026-03-02 10:00Z", "2026-03-01 10:00")], "column b.*no UTC offset"),
        (MINUTES | {"time_zone": "Europe/Berlin"}, [("2026-10-25 02:30", "2026-10-25 01:00")], "skips or repeats"),
    ],
)
def test_bad_data_are_located(derivation, rows, message):
    with pytest.raises(DataError, match=message):
        derive_values(derivation, rows)


def test_typed_times():
    ends, starts = [datetime(2026, 3, 2), datetime(2026, 3, 2, 0, 30)], [datetime(2026, 3, 1, 23, 45)] * 2
    workbook, workbook_bytes, parquet_bytes = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for row in [("id", "a", "b"), *zip("st", ends, starts, strict=True)]:
        workbook.active.append(row)
    workbook.save(workbook_bytes)
    assert derive_from_file("data.xlsx", workbook_bytes.getvalue(), MINUTES) == [15, 45]
    columns = {
        "id": ["s", "t"],
        "a": pa.array([time.replace(tzinfo=UTC) for time in ends], pa.timestamp("ns", "UTC")),
        "b": pa.array([time.replace(tzinfo=UTC) for time in starts], pa.timestamp("ms", "Asia/Kolkata")),
    }
    pq.write_table(pa.table(columns), parquet_bytes)
    assert derive_from_file("data.parquet", parquet_bytes.getvalue(), MINUTES) == [15, 45]


def analyse_ratios(*exclusions):
    csv = build_csv("a,b", {"6,2": 5, "8,2": 5, "1,0": 1})
    data = {
        "derive": {"x": {"ratio": PAIR}},
        "exclude": [{"reason": "Excluded", "where": where} for where in exclusions],
    }
    return analyse_csv(csv, data=data, reference=None, models=None, endpoints=MEAN).endpoints["mean"].estimate


def test_excluded_row_needs_no_derived_value():
    assert analyse_ratios({"b": [0]}) == 3.5
    assert analyse_ratios({"x": [4]}, {"b": [0]}) == 3


def test_division_by_zero_is_not_a_missing_value():
    with pytest.raises(DataError, match="division by zero"):
        analyse_ratios({"x": {"missing": True}})


def test_misspelt_value_in_a_part_is_bad_data():
    data = {"derive": {"truth": {"any": [{"a": ["yes"]}, {"b": [1]}]}}}
    with pytest.raises(DataError, match="resembles"):
        analyse_csv(build_csv("a,b,score", {"yes,0,0.9": 3, "no,0,0.1": 3, "Y,0,0.9": 1}), data=data)


def test_operands_from_both_files(tmp_path):
    data = {
        "file": "data.csv",
        "id": "id",
        "labels": {"file": "labels.csv"},
        "derive": {"drop": {"difference": ["before", "after"]}},
    }
    reference = {"column": "Drop", "positive": {"above": 0.1}, "negative": {"at_most": 0.1}}
    subgroups = {"drop": {"column": "drop", "cuts": [0.1]}}
    csv = build_csv("before,score", {"1.1,0.9": 6, "1.3,0.9": 6, "1.4,0.1": 2})
    study = Study(tmp_path).write_files(csv, data=data, reference=reference, subgroups=subgroups)
    (tmp_path / "labels.csv").write_text(build_csv("after", {"1.0": 14}))
    results = study.lock_and_run()
    assert (results.endpoints["se"].events, results.endpoints["se"].n) == (6, 8)
    assert results.subgroups["drop"].levels[">=0.1"]["sp"].n == 6


@pytest.mark.parametrize(
    ("derive", "message"),
    [
        ({"x": {"log": "x"}}, "cycle"),
        ({"x": {"log": "y"}, "y": {"log": "x"}}, "cycle"),
        ({"x": {"log": "y"}, "y": {"log": "a"}}, "Move `y` above it"),
        ({"change": {"sum": PAIR}, "x": {"log": "chnage"}}, "unknown column `chnage`"),
        ({"x": {"ratio": ["a", "100"]}}, "is a number"),
        ({"x": {"log": "id"}}, "identifiers"),
        ({"y": {"sum": PAIR}, "x": {"difference": ["y", "c"], "unit": "days"}}, "read as times"),
        ({"y": DAYS, "x": {"log": "a"}}, "as times elsewhere"),
        ({"x": {"map": {"column": "a", "values": {1: "low"}}}}, "derived as text"),
        ({"y": {"sum": PAIR}, "x": {"any": [{"y": ["yes"]}]}}, "holds numbers"),
        ({"y": {"all": [{"a": [1]}]}, "x": {"any": [{"y": ["yes"]}]}}, "never holds"),
        ({"truth": {"map": {"column": "a", "values": {"a": 0, "b": 1, "c": 2}}}}, "can hold `2`"),
    ],
)
def test_invalid_derivation_is_refused(derive, message):
    assert message in " ".join(list_violations(data={"derive": derive}, endpoints=MEAN))


def test_check_and_report_state_each_derivation(tmp_path):
    derive = {"x": MINUTES, "truth": {"any": [{"grade": {"at_least": 35}}, {"oedema": ["yes"]}]}}
    times = "2026-03-01 10:05,2026-03-01 10:00"
    csv = build_csv("a,b,grade,oedema,score", {f"{times},43,no,0.9": 6, f"{times},10,no,0.1": 6})
    study = Study(tmp_path)
    prose = get_prose(build_report(study, csv=csv, data={"file": "data.csv", "id": "id", "derive": derive}))
    sentences = planlock.check(study.protocol).sentences["Derived columns"]
    assert "the time from b to a, in minutes" in sentences[0]
    assert "1 if grade is at least 35, or if oedema is yes; otherwise it is 0" in sentences[1]
    assert all(sentence in prose for sentence in sentences)


@pytest.mark.parametrize("missing_code", ["NA", "1900-01-01"])
def test_missing_code_among_distinct_times(missing_code):
    ends = np.datetime_as_string(np.datetime64("2026-03-01T00:00") + np.arange(600)).tolist()
    rows = [(end, "2026-03-01 00:00") for end in (*ends, missing_code, "")]
    assert derive_values(MINUTES, rows, missing=[missing_code]) == [*range(600), None, None]


def test_documented_protocol_can_be_rehearsed(tmp_path):
    page = (ROOT / "docs/derived-columns.md").read_text(encoding="utf-8")
    protocol = tmp_path / "protocol.yaml"
    protocol.write_text(page.split("```yaml\n")[1].split("```")[0], encoding="utf-8")
    findings = planlock.rehearse(protocol, tmp_path / "out", report=False).endpoints.values()
    assert all(finding.lower is not None for finding in findings)
