"""Workbooks, Parquet and JSON Lines: what their types, formats and keys say about a cell."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import planlock
from planlock.tables.reading_changes import ReadingChange
from planlock.tables.source import DataFiles
from planlock.tables.table import MISSING, read_table
from tests.tables.builders import (
    build_data_files,
    build_plan,
    build_workbook,
    get_error_message,
    get_table_error,
    parse_table,
    replace_in_archive,
    serialize_workbook,
    to_excel_bytes,
    to_json_lines_bytes,
    to_parquet_bytes,
)

HEADER = ["id", "truth", "score"]
ROWS = [["a", 1, 0.8], ["b", 0, 0.1], ["c", 1, 0.7]]


def serialize_objects(*objects):
    return "".join(json.dumps(row) + "\n" for row in objects)


@pytest.mark.parametrize("serialize", [to_excel_bytes, to_parquet_bytes, to_json_lines_bytes])
@settings(max_examples=10)
@given(st.lists(st.integers(-999_999, 999_999), max_size=4), st.sampled_from([None, "point", "comma"]))
def test_a_stored_number_is_independent_of_the_declared_mark(serialize, thousandths, decimal):
    expected = [12.345, *(value / 1000 for value in thousandths)]
    files = build_data_files(serialize(HEADER, [("a", 1, value) for value in expected]))
    table = read_table(files, build_plan(decimal=decimal), HEADER)
    assert table.parse_numbers("score").tolist() == expected
    table.raise_if_errors()
    assert files.list_reading_changes() == ([ReadingChange.TYPED_NUMBER] if decimal == "comma" else [])


@pytest.mark.parametrize("serialize", [to_excel_bytes, to_json_lines_bytes])
@pytest.mark.parametrize("decimal", [None, "comma"])
def test_text_beside_stored_numbers_keeps_its_own_marks(serialize, decimal):
    rows = [("a", 1, value) for value in (12.345, 0.5, "12.345", "1.234,5")]
    table = parse_table(serialize(HEADER, rows), decimal=decimal)
    assert table.parse_numbers("score").tolist() == [12.345, 0.5, 12345, 1234.5]
    table.raise_if_errors()


def test_a_join_keeps_stored_numbers_and_separates_shared_columns():
    main = build_data_files("id;truth;score\na;0;1.234\nb;0;0,5\n").main
    labels = build_data_files(to_excel_bytes(HEADER, [("b", 1, 12.345), ("a", 1, 6.789)])).main
    plan = build_plan(id="id", decimal="comma", labels={"file": "labels.xlsx"})
    table = read_table(DataFiles(main, labels), plan, HEADER, ["truth", "score"])
    assert table.parse_numbers("score").tolist() == [1234, 0.5]
    assert table.select_label_columns().parse_numbers("score").tolist() == [6.789, 12.345]


@pytest.mark.parametrize(
    ("objects", "line"),
    [
        ([{"truth": "yes"}, {"truth": "yes"}, {"label": "no"}], 3),
        ([{"label": "no"}, {"truth": "yes"}], 1),
        ([{"truth": "yes"}, {"label": "no"}, {"truth": "yes"}], 2),
        ([{"truth": 1}, {"label": 0}, {"truth": 1}], 2),
        ([{"truth": 1}, {"label": {"truth": 0}}, {"truth": 1}], 2),
    ],
)
def test_a_renamed_json_key_is_refused(objects, line):
    files = build_data_files(serialize_objects(*({"id": "a", "score": 0.5} | row for row in objects)))
    with pytest.raises(planlock.DataError, match=f"line {line}: column truth: .*`label`.* renamed"):
        read_table(files, build_plan(), HEADER)
    assert files.list_reading_changes() == [ReadingChange.RENAMED_KEY]


@pytest.mark.parametrize("fields", [{}, {"error": "timeout"}, {"score": None, "code": 500}])
def test_an_omitted_json_key_is_a_missing_value(fields):
    row = {"id": "a", "truth": 1}
    table = parse_table(serialize_objects(row | {"score": 0.5}, row | fields, row | {"score": 0.1}))
    assert (table.parse_labels("score", ()) == MISSING).tolist() == [False, True, False]


def test_a_hidden_row_is_refused_only_if_it_holds_data():
    workbook = build_workbook(A=[["Title"], HEADER, *ROWS])
    for line in (1, 9):
        workbook["A"].row_dimensions[line].hidden = True
    workbook["A"].auto_filter.ref = "A2:C5"
    assert len(parse_table(serialize_workbook(workbook))) == 3
    workbook["A"].row_dimensions[4].hidden = True
    assert "line 4: This is the first row that is hidden" in get_error_message(serialize_workbook(workbook))


def test_a_hidden_sheet_is_read_only_if_the_plan_names_it():
    workbook = build_workbook(Final=[["id", "truth", "score 2"], *ROWS], Old=[HEADER, *ROWS[:2]])
    workbook["Old"].sheet_state = "hidden"
    assert "sheet Old: The sheet with the plan's columns is hidden" in get_error_message(serialize_workbook(workbook))
    assert len(parse_table(serialize_workbook(workbook), sheet="Old")) == 2


@pytest.mark.parametrize(("number_format", "lines"), [("0%", [3]), ("0.0 %", [3]), ('0"%"', []), (r"0\%", [])])
def test_a_percent_format_is_refused_unless_the_column_is_a_probability(number_format, lines):
    workbook = build_workbook(A=[HEADER, *ROWS])
    workbook["A"]["C3"].number_format = number_format
    table = parse_table(serialize_workbook(workbook))
    assert table.parse_numbers("score", (0, 1)).tolist() == [0.8, 0.1, 0.7]
    table.raise_if_errors()
    table.parse_numbers("score")
    if lines:
        assert [problem.line for problem in get_table_error(table).problems] == lines
    else:
        table.raise_if_errors()


def test_strict_open_xml_is_read():
    content = serialize_workbook(build_workbook(A=[HEADER, *ROWS]))
    for member, schema in [
        ("xl/workbook.xml", "spreadsheetml"),
        ("xl/workbook.xml", "officeDocument"),
        ("xl/_rels/workbook.xml.rels", "officeDocument"),
        ("xl/worksheets/sheet1.xml", "spreadsheetml"),
    ]:
        transitional, strict = f"schemas.openxmlformats.org/{schema}/2006/", f"purl.oclc.org/ooxml/{schema}/"
        content = replace_in_archive(content, member, transitional.encode(), strict.encode())
    assert parse_table(content).get_texts("score") == ["0.8", "0.1", "0.7"]


def test_an_escaped_line_break_is_decoded_and_similar_text_is_kept():
    rows = [["id_x000D_\n", "truth", "score"], ["tile_x0012_y0034", "1_x000D_", 0.5]]
    table = parse_table(serialize_workbook(build_workbook(A=rows)))
    assert (table.get_texts("id"), table.get_texts("truth")) == (["tile_x0012_y0034"], ["1"])
