import gzip
import io
import zipfile

import pytest

import planlock
from planlock.tables import limits
from planlock.tables.source import open_data_file
from tests.tables.builders import (
    build_workbook,
    get_error_message,
    parse_table,
    replace_in_archive,
    serialize_workbook,
    to_parquet_bytes,
)

HEADER = ["id", "truth", "score"]
HEADER_LINE = "id,truth,score\n"


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        (HEADER_LINE + "a,1,0.9\n\nb,1\n", "line 4: The row has 2 cells, and the header has 3"),
        (HEADER_LINE + "a,1,0,9\n", "decimal comma"),
        ("id,truth,score,note\na,1,0,9,\n", "decimal comma"),
        ('# exported\n{"id": "a"}', "line 1: The line is not one whole JSON object"),
        (HEADER_LINE + "a,1,0.9\nb,1,,\n", "line 3: The row has 4 cells"),
        (HEADER_LINE + 'a,1,0.9\nb,0,"0.2\nc,1,0.1\n', "line 3: A quote"),
        (HEADER_LINE + 'a,1,"0.9"5\n', "line 2: A quote"),
        ('id,truth,score,note\na,1,0.9,"x\nb,0,0.2,\nc,1,0.1,5"\n', "takes in the rows down to line 4"),
        ('id,truth,score,note\na,1,0.9,"two\nlines"\nb,0\n', "line 4"),
        ("id,truth,score, SCORE\na,1,0.9,0.1\n", "column score: The header names it more than once"),
        ("id,truth,Scores\na,1,0.9\n", "If `Scores` is meant"),
        ("a,1,0.9\n" + HEADER_LINE + "b,0,0.2\n", "line 1: This looks like a row of data"),
        ("a,1,0.9\nb,0,0.2\n", "No header"),
        (HEADER_LINE + ",,\n", "no rows"),
        (HEADER_LINE, "no rows"),
        ("", "empty"),
        (b"\xff\xfe", "empty"),
        (HEADER_LINE.encode("utf-16-le"), "not text"),
        (gzip.compress(HEADER_LINE.encode())[:-6], "cannot be decompressed"),
        (gzip.compress(gzip.compress(HEADER_LINE.encode())), "compressed twice"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", ".xls"),
        (b"PK\x03\x04", "damaged workbook"),
        (to_parquet_bytes(HEADER, [("a", 1, 0.9)])[:-9], "damaged"),
        (to_parquet_bytes(HEADER, [("a", 1, [0.1, 0.9])]), "column score: It holds lists"),
        ('{"id": "a", "truth": 1, "score": 0.9}\n{"id": "b", "tr', "line 2: The line is not one whole JSON object"),
        ('{"id": "a", "truth": 1, "score": 0.9, "Score": 0.1}', "more than once"),
        ('{"id": "a", "truth": 1, "score": [0.9]}', "list"),
        ('{"id": ' + "[" * 100_000, "not one whole JSON object"),
        (serialize_workbook(build_workbook(A=[HEADER, ["a", 1, 0.9]], B=[HEADER, ["a", 1, 0.1]])), "Several sheets"),
        (
            serialize_workbook(build_workbook(A=[HEADER, ["a", "=1+0", 0.9]])),
            "sheet A, line 2: column truth: The cell is a formula",
        ),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_damage_is_named(content, expected_message):
    assert expected_message in get_error_message(content)


def test_the_plan_may_name_the_sheet():
    content = serialize_workbook(build_workbook(A=[HEADER, ["a", 1, 0.9]], B=[HEADER, ["a", 1, 0.1]]))
    assert parse_table(content, sheet="b").get_texts("score") == ["0.1"]
    assert "no sheet `C`" in get_error_message(content, sheet="C")


def test_a_formula_counts_only_once_it_has_been_calculated():
    content = serialize_workbook(build_workbook(A=[HEADER, ["a", "=1+0", 0.9]]))
    stored = replace_in_archive(content, "xl/worksheets/sheet1.xml", b"</f><v></v>", b"</f><v>1</v>")
    assert "formula" in get_error_message(stored)
    assert parse_table(replace_in_archive(stored, "xl/workbook.xml", b' fullCalcOnLoad="1"', b"")).get_texts(
        "truth"
    ) == ["1"]
    assert "formula" in get_error_message(replace_in_archive(content, "xl/workbook.xml", b' fullCalcOnLoad="1"', b""))


def test_an_error_cell_is_not_taken_for_an_empty_one():
    table = parse_table(serialize_workbook(build_workbook(A=[HEADER, ["a", "#N/A", 0.9]])))
    table.parse_labels("truth", ["1"])
    with pytest.raises(planlock.DataError, match="line 2: column truth: `#N/A` is a spreadsheet's error"):
        table.raise_if_errors()


def test_merged_cells_and_an_understated_size_lose_nothing():
    workbook = build_workbook(A=[HEADER, ["a", 1, 0.9], ["b", None, 0.8], ["c", None, 0.7]])
    workbook["A"].merge_cells("B2:B3")
    content = replace_in_archive(
        serialize_workbook(workbook), "xl/worksheets/sheet1.xml", b'ref="A1:C4"', b'ref="A1:C2"'
    )
    assert parse_table(content).get_texts("truth") == ["1", "1", ""]


def test_data_past_a_limit_are_refused(tmp_path):
    assert "20,000,000 rows" in get_error_message(HEADER_LINE.encode() + b"\n" * (limits.MAX_ROW_COUNT + 1))
    assert "20,000 columns" in get_error_message("id,truth,score" + "," * limits.MAX_COLUMN_COUNT)
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(planlock.DataError, match="bytes, which is the limit"):
        open_data_file(tmp_path / "huge.csv")


def test_a_workbook_that_unpacks_past_the_limit_is_refused_unopened():
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("xl/sharedStrings.xml", b"")
        archive.infolist()[0].file_size = limits.MAX_WORKBOOK_BYTES + 1
    assert "once unpacked" in get_error_message(stream.getvalue())
