"""SAS, SPSS and Stata files."""

from datetime import date
from functools import partial

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import planlock
from planlock.tables import data_file
from planlock.tables.source import open_data_file
from planlock.tables.table import MISSING, UNLISTED
from tests.tables.builders import get_error_message, get_table_error, parse_table

FRAME = pd.DataFrame(
    {
        "ID": ["007", "7", "é"],
        "truth": [1, 2, 9],
        "score": [12.345, None, 0.42],
        "seen": [date(2020, 1, 2), None, date(1959, 12, 31)],
    }
)
LABELS = {"truth": {1: "Present", 2: "Absent", 9: "Ungradable"}}
WRITERS = [
    pyreadstat.write_sav,
    partial(pyreadstat.write_sav, compress=True),
    pyreadstat.write_dta,
    partial(pyreadstat.write_xport, file_format_version=5),
    partial(pyreadstat.write_xport, file_format_version=8),
]


@pytest.fixture
def serialize(tmp_path):
    def serialize_frame(write, frame=FRAME, **options):
        write(frame, str(tmp_path / "data"), **options)
        return (tmp_path / "data").read_bytes()

    return serialize_frame


@pytest.mark.parametrize("write", WRITERS)
def test_values_and_dates_are_read_as_stored(serialize, write):
    content = serialize(write)
    table = parse_table(content, ["id", "truth", "score", "seen"], decimal="comma")
    assert table.get_texts("id") == ["007", "7", "é"]
    assert table.get_texts("truth") == ["1", "2", "9"]
    assert table.get_texts("seen") == ["2020-01-02", "", "1959-12-31"]
    np.testing.assert_array_equal(table.parse_numbers("score"), [12.345, np.nan, 0.42])
    table.raise_if_errors()
    assert "truncated" in get_error_message(content[: len(content) // 2 | 1])


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_the_plan_may_list_codes_or_value_labels(serialize, write):
    table = parse_table(serialize(write, variable_value_labels=LABELS), missing=["ungradable"])
    for listed in (["absent", "present"], ["2", "1"]):
        assert table.parse_labels("truth", listed).tolist() == [1, 0, MISSING]


@pytest.mark.parametrize("labels", [{1: "0", 2: "1"}, {1: "FALSE", 2: "TRUE"}])
def test_a_code_labelled_with_another_number_is_refused(serialize, labels):
    content = serialize(pyreadstat.write_dta, variable_value_labels={"truth": labels})
    assert "column truth: The value 1 has the value label" in get_error_message(content)


@pytest.mark.parametrize("missing_range", [9, {"lo": 8, "hi": 99}])
def test_a_user_missing_value_is_missing_unless_the_plan_lists_it(serialize, missing_range):
    content = serialize(pyreadstat.write_sav, variable_value_labels=LABELS, missing_ranges={"truth": [missing_range]})
    table = parse_table(content)
    np.testing.assert_array_equal(table.parse_numbers("truth"), [1, 2, np.nan])
    for label in ("9", "ungradable"):
        assert table.parse_labels("truth", [label]).tolist() == [UNLISTED, UNLISTED, 0]


def test_a_labelled_sentinel_among_measurements_is_refused_unless_listed_as_missing(serialize):
    labels = {"score": {0: "No pain", 999: "Not measured"}}
    content = serialize(pyreadstat.write_sav, FRAME.assign(score=[0, 4.5, 999]), variable_value_labels=labels)
    table = parse_table(content)
    table.parse_numbers("score")
    assert [problem.line for problem in get_table_error(table).problems] == [3]
    table = parse_table(content, missing=["not measured"])
    np.testing.assert_array_equal(table.parse_numbers("score"), [0, 4.5, np.nan])
    table.raise_if_errors()


def test_an_extended_missing_value_is_missing(serialize):
    content = serialize(pyreadstat.write_dta, FRAME.assign(truth=[1, 2, "a"]), missing_user_values={"truth": ["a"]})
    assert parse_table(content).parse_labels("truth", ["1", "2"]).tolist() == [0, 1, MISSING]


def test_a_stata_float_stays_at_its_threshold(serialize):
    frame = FRAME.drop(columns="seen").astype({"score": "float32"})
    content = serialize(pd.DataFrame.to_stata, frame, version=114)
    assert parse_table(content).get_texts("score") == ["12.345", "", "0.42"]


def test_a_transport_file_with_two_data_sets_is_refused(serialize):
    content = serialize(pyreadstat.write_xport, file_format_version=5)
    assert "2 data sets" in get_error_message(content + content[240:])


def test_a_missing_extra_is_reported_before_the_file_is_opened(monkeypatch, tmp_path):
    monkeypatch.setattr(data_file, "find_spec", lambda name: None)
    with pytest.raises(planlock.UsageError, match="stat-files"):
        open_data_file(tmp_path / "absent.sav")
