import csv

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import planlock
from planlock.cohort.cohort import load_cohort
from planlock.tables.cells.arrays import build_cells
from planlock.tables.cells.ranks import compute_ranks
from planlock.tables.table import MISSING, read_table
from planlock.text import decode_text
from tests.studies import Study
from tests.tables.builders import (
    build_data_files,
    build_plan,
    parse_table,
    to_delimited_bytes,
    to_excel_bytes,
    to_json_lines_bytes,
    to_parquet_bytes,
)

HEADER = ["id", "truth", "score", "größe", "note"]
SIZES = ["groß", "mäßig", "± klein"]
ROWS = st.lists(
    st.tuples(
        st.text("0017aAé-", min_size=1, max_size=12),
        st.integers(0, 1),
        st.none() | st.floats(0, 0.999).map(lambda value: float(f"{value:.15g}")),
        st.sampled_from(SIZES),
        st.sampled_from([None, "NA", 'a "b", c; d', "# left", "two\r\nlines"]),
    ),
    min_size=1,
    max_size=8,
)
TEXT_FORMS = st.fixed_dictionaries(
    {
        "separator": st.sampled_from(",;\t|"),
        "decimal": st.sampled_from(".,"),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        "ending": st.sampled_from(["\n", "\r\n", "\r"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "above": st.sampled_from([(), ("sep={}",), ('The 5" study, by id', ""), ('"Export{0}{0}', "# id")]),
        "gap": st.sampled_from([None, "", "bare", "  "]),
        "index": st.booleans(),
        "pad": st.sampled_from(["", " ", "\u00a0"]),
        "case": st.sampled_from([str, str.upper, str.title]),
        "truth": st.sampled_from([str, "{:.1f}".format, lambda value: str(bool(value)).upper()]),
    }
)


def assert_reads_as(content, rows):
    table = parse_table(content, HEADER[:4])
    ids, truths, scores, sizes, _ = zip(*rows, strict=True)
    assert table.get_texts("id") == list(ids)
    assert table.parse_labels("truth", ["0", "1"]).tolist() == list(truths)
    np.testing.assert_array_equal(table.parse_numbers("score", (0, 1)), np.array(scores, float))
    assert table.parse_labels("größe", [size.upper() for size in SIZES]).tolist() == list(map(SIZES.index, sizes))
    table.raise_if_errors()


@settings(max_examples=300)
@given(ROWS, TEXT_FORMS)
def test_every_form_of_text_gives_the_table_that_was_saved(rows, form):
    assert_reads_as(to_delimited_bytes(HEADER, rows, **form), rows)


@pytest.mark.parametrize("serialize", [to_excel_bytes, to_parquet_bytes, to_json_lines_bytes])
@settings(max_examples=20)
@given(ROWS)
def test_every_other_format_gives_the_table_that_was_saved(serialize, rows):
    assert_reads_as(serialize(HEADER, rows), rows)


@settings(max_examples=4)
@given(st.integers(0, 1000), TEXT_FORMS)
def test_a_study_has_identical_results_in_every_format(tmp_path_factory, seed, form):
    rng = np.random.default_rng(seed)
    rows = [(f"{index:03}", index % 2, round(float(rng.random()), 4)) for index in range(40)]
    forms = [
        serialize(HEADER[:3], rows)
        for serialize in (to_delimited_bytes, to_excel_bytes, to_parquet_bytes, to_json_lines_bytes)
    ]
    actual = []
    for content in (*forms, to_delimited_bytes(HEADER[:3], rows[::-1], **form)):
        study = Study(tmp_path_factory.mktemp("study")).write_files()
        study.data.write_bytes(content)
        actual.append(study.lock_and_run().model_dump(include={"endpoints", "flow", "success"}))
    assert all(results == actual[0] for results in actual)
    assert actual[0]["endpoints"]["se"]["estimate"] == sum(score >= 0.5 for _, truth, score in rows if truth) / 20


def test_how_the_file_was_read_is_recorded():
    files = build_data_files("Export\r\nid;truth;score\r\nä;1;0,5\r\n;;\r\n".encode("cp1252"))
    read_table(files, build_plan(), HEADER[:3]).parse_numbers("score")
    assert files.build_file_records()[0].description == (
        "data is text in Windows-1252 separated by semicolons: header in line 2; 1 row; 1 empty row skipped; "
        "decimal commas in score."
    )


def test_a_score_of_32_bits_stays_at_its_threshold():
    content = to_parquet_bytes(HEADER[:3], [(7, True, 0.42), (8, False, float("nan"))], score=pa.float32())
    table = parse_table(content)
    assert table.parse_numbers("score")[0] == 0.42
    assert table.parse_labels("score", ())[1] == MISSING
    assert (table.get_texts("id"), table.parse_labels("truth", ["0", "1"]).tolist()) == (["7", "8"], [1, 0])


def test_a_space_stands_for_an_underscore_in_a_header():
    assert parse_table("Case ID\n007\n", ["case_id"]).get_texts("case_id") == ["007"]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_row_with_a_value_only_in_another_column_is_no_empty_row(ending):
    assert len(parse_table("id,truth,score,note\na,1,0.5,\n,,,lost\n,,,\n\n".replace("\n", ending))) == 2


@pytest.mark.parametrize(
    "text", ["id,truth,score,\na,1,0.5\n", "id,truth,score\na,1,0.5,\n", 'id,truth,score\na, "1",0.5']
)
def test_stray_separators_and_spaces_do_no_harm(text):
    assert [parse_table(text).get_texts(name) for name in HEADER[:3]] == [["a"], ["1"], ["0.5"]]


def test_a_large_table_is_read_as_a_small_one_is():
    rng = np.random.default_rng(0)
    scores, ids = rng.random(110_000).round(7), rng.permutation(110_000)
    cells = [repr(score).replace(".", ",") for score in scores.tolist()]
    cells[5000], cells[6000], cells[7000], scores[[5000, 6000, 7000]] = "NA", "-999,0", "", np.nan
    text = "id;score\n" + "".join(f"{index:06};{cell}\n" for index, cell in zip(ids, cells, strict=True))
    table = parse_table(text, ["id", "score"], missing=["NA", "-999"])
    np.testing.assert_array_equal(table.parse_numbers("score", (0, 1)), scores)
    np.testing.assert_array_equal(table.parse_identifiers("id"), ids)
    table.raise_if_errors()


@settings(max_examples=200)
@given(
    st.lists(st.builds(str.__add__, st.sampled_from(["", "1.2.840.", "z" * 90]), st.text("\0019az~ÿ語", max_size=14)))
)
def test_identifiers_are_numbered_in_the_order_of_their_text(texts):
    order = sorted(set(texts))
    assert compute_ranks(build_cells(texts)).tolist() == list(map(order.index, texts))


SAMPLE = [("a", 1, 0.9, "groß", "x"), ("b", 0, 0.25, "groß", 'y, "z"'), ("c", 1, 1.0, "groß", None)]
PIECES = st.sampled_from([b'"', b",", b";", b"\n", b"\r", b"\0", b"\xff", b"{", b"[", b"\\ud800", b"1e999", b"%", b""])


@pytest.mark.parametrize("serialize", [to_delimited_bytes, to_excel_bytes, to_parquet_bytes, to_json_lines_bytes])
def test_a_damaged_file_gives_a_result_or_a_data_error(serialize):
    original, plan, outcomes = serialize(HEADER, SAMPLE), build_plan(), set()

    @settings(max_examples=150)
    @given(
        st.lists(
            st.tuples(st.integers(0, len(original)), st.integers(0, 3), PIECES | st.binary(max_size=3)), max_size=4
        )
    )
    def parse_edited_file(edits):
        content = original
        for start, length, piece in edits:
            content = content[:start] + piece + content[start + length :]
        try:
            outcomes.add(type(load_cohort(build_data_files(content), plan).flow.read))
        except planlock.DataError as error:
            outcomes.add(type(error))

    parse_edited_file()
    assert outcomes == {int, planlock.DataError}


@settings(max_examples=200)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff"), min_size=1))
def test_valid_utf_8_is_never_taken_for_another_encoding(text):
    assert decode_text(text.encode()) == (text, "utf-8")
