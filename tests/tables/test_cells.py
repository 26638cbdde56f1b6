import numpy as np
import pytest

from planlock.errors import DataError, Problem
from planlock.tables.cells.errors import raise_if_errors
from planlock.tables.table import MISSING, UNLISTED
from tests.tables.builders import get_table_error, parse_column


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["1e-3", "+2", ".5", "5.", "−0,25", "1,5E+02", "\uff13"], {}, [0.001, 2, 0.5, 5, -0.25, 150, 3]),
        (["1,234", "0,5"], {}, [1.234, 0.5]),
        (["1.234", "987"], {}, [1.234, 987]),
        (["1.234", "0.5"], {"separator": ";"}, [1.234, 0.5]),
        (["1,234", "2,345.5", "1,000,000"], {}, [1234, 2345.5, 1e6]),
        (["1.234", "2.345,5"], {}, [1234, 2345.5]),
        (["1 234,5", "1'234.5"], {}, [1234.5, 1234.5]),
        (["1,234", "-1,001"], {"decimal": "point"}, [1234, -1001]),
        (["1,234"], {"decimal": "comma"}, [1.234]),
        (["1.234", "0,5"], {"decimal": "comma"}, [1234, 0.5]),
        (["0.25", "12.5"], {"decimal": "comma"}, [0.25, 12.5]),
        (["-999.0", "n/a", "", "#N/A", "3"], {"missing": ["-999", "N/A", "#N/A"]}, [np.nan] * 4 + [3]),
    ],
)
def test_numbers_are_read_as_they_were_meant(cells, options, expected):
    table = parse_column(cells, **options)
    np.testing.assert_array_equal(table.parse_numbers("x"), expected)
    table.raise_if_errors()


def test_a_percentage_of_a_probability_equals_the_proportion_exactly():
    table = parse_column(["7%", "57 %", "0,7%"])
    assert table.parse_numbers("x", (0, 1)).tolist() == [0.07, 0.57, 0.007]
    table.raise_if_errors()


@pytest.mark.parametrize(
    ("cells", "options", "expected_message"),
    [
        (["1,234", "987"], {}, "thousands"),
        (["1,234", "0.5"], {}, "thousands"),
        (["1.234", "0,5"], {}, "thousands"),
        (["1.234", "987"], {"separator": ";"}, "thousands"),
        (["12.345", "0.5"], {"decimal": "comma"}, "`data.decimal` is `comma`, but other cells"),
        (["12,345", "0,5"], {"decimal": "point"}, "`data.decimal` is `point`, but other cells"),
        (["1,234", "1,000,000"], {"decimal": "comma"}, "`data.decimal` is `comma`, but other cells"),
        (["50%"], {}, "percentage"),
        (["<0.1"], {}, "limit"),
        (["#DIV/0!"], {}, "spreadsheet's error"),
        *(([cell], {}, "not a finite number") for cell in ("NA", "nan", "inf", "1e999", "1_0", "0x1", "5 mm", "1,2,3")),
    ],
)
def test_an_ambiguous_number_is_refused(cells, options, expected_message):
    table = parse_column(cells, **options)
    table.parse_numbers("x")
    (problem,) = get_table_error(table).problems
    assert (problem.file, problem.line, problem.key) == ("data", 2, "column x")
    assert expected_message in problem.message
    assert f"`{cells[0]}`" in problem.message


@pytest.mark.parametrize(
    ("cells", "listed", "expected"),
    [
        (["1", "1.0", "1,0", "TRUE", "wahr", "1.000000e+00", "False", "01"], ["0", "1"], [1] * 6 + [0, UNLISTED]),
        (["1", "0"], ["false", "true"], [1, 0]),
        (["TRUE", "2.0"], ["0", "1", "2"], [UNLISTED, 2]),
        (["1", "1.0", "1.00"], ["1", "1.0"], [0, 1, UNLISTED]),
        (["1.1", "1.10"], ["1.1"], [0, UNLISTED]),
        (["2,50"], ["2.5"], [0]),
        (["Bo\u0308sartig ", "DON’T  KNOW"], ["bösartig", "don't know"], [0, 1]),
        (["NA", "na", "-", ""], ["NA"], [0, 0, MISSING, MISSING]),
    ],
)
def test_labels_are_matched_where_nothing_else_could_be_meant(cells, listed, expected):
    assert parse_column(cells, missing=["NA", "-"]).parse_labels("x", listed).tolist() == expected


def test_identifiers_are_exact():
    table = parse_column(["007", "7", "7.0", "a", "A", " 7"], cluster="x")
    assert table.parse_identifiers("x").tolist() == [0, 1, 2, 4, 3, 1]
    assert (table.parse_labels("x", ["7", "a"]) >= 0).tolist() == [False, True, False, True, False, True]
    assert table.select_rows(np.array([0, 0, 1, 1, 0, 0], bool)).parse_identifiers("x").tolist() == [0, 1]


@pytest.mark.parametrize("cell", ["", "NA", "#REF!", "1.23457E+15"])
def test_a_cell_that_would_merge_subjects_is_no_identifier(cell):
    table = parse_column(["a", cell], missing=["NA"])
    table.parse_identifiers("x")
    assert [problem.line for problem in get_table_error(table).problems] == [3]


def test_an_empty_cell_among_distinct_numbers_is_missing():
    table = parse_column(["", *map(str, range(600))], missing=["NA"])
    np.testing.assert_array_equal(table.parse_numbers("x"), [np.nan, *range(600)])
    table.raise_if_errors()


def test_the_errors_of_one_column_do_not_hide_those_of_another():
    problems = [Problem("data.csv", line, "column a" if line < 50 else "column b", "Bad.", "") for line in range(51)]
    with pytest.raises(DataError) as error:
        raise_if_errors(problems)
    assert [problem.line for problem in error.value.problems] == [*range(19), 50]


def test_twenty_problems_are_listed_and_the_rest_counted():
    table = parse_column(["0.5", *["90"] * 30, "oops"])
    part = table.select_rows(np.arange(32) != 1)
    for _ in range(2):
        part.parse_numbers("x", (0, 1))
    error = get_table_error(table)
    assert [problem.line for problem in error.problems] == list(range(4, 24))
    assert str(error).endswith("There are 10 more problems.")


def test_control_characters_are_escaped_in_messages():
    table = parse_column(["\x1b[2J" + "x" * 500])
    table.parse_numbers("x")
    assert "\x1b" not in (message := str(get_table_error(table)))
    assert len(message) < 250


def test_a_probability_within_rounding_error_of_a_bound_is_clipped():
    table = parse_column(["1.0000001", "-1e-9", "0.5", "1.0001", "-0.0001"])
    assert table.parse_numbers("x", (0, 1))[:3].tolist() == [1, 0, 0.5]
    assert [problem.line for problem in get_table_error(table).problems] == [5, 6]
    assert table.parse_numbers("x")[0] == 1.0000001
