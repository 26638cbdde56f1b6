"""Text as R and NumPy write it, and compressed files."""

import hashlib
import io
from compression import bz2, gzip, lzma, zstd

import numpy as np
import pytest

from planlock.tables.parsers import compressed
from planlock.tables.table import read_table
from tests.tables.builders import build_data_files, build_plan, get_error_message, parse_table

HEADER = ["id", "truth", "score"]
EXPECTED = [["1", "2"], ["1", "0"], ["0.9", "0.4"]]
CSV = b"id,truth,score\n1,1,0.9\n2,0,0.4\n"


def parse_texts(content):
    table = parse_table(content)
    return [table.get_texts(name) for name in HEADER]


@pytest.mark.parametrize("separator", " \t,;")
def test_row_names_from_r_are_skipped(separator):
    assert parse_texts('"id" "truth" "score"\n"3" 1 1 0.9\n"7" 2 0 0.4\n'.replace(" ", separator)) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        '"id","truth","score"\n"1",1,0,9\n"2",0,0,4\n',
        '"id","truth","score"\n"1",1,0.9,0.1\n"1",0,0.4,0.2\n',
        "id\ttruth\tscore\n1\t1\t0.9\t0.1\n2\t0\t0.4\t0.2\n",
    ],
)
def test_an_extra_cell_that_need_not_be_a_row_name_is_refused(text):
    assert "row.names = FALSE" in get_error_message(text)


def test_a_trailing_separator_is_no_sign_of_row_names():
    assert parse_texts('"id","truth","score"\n"1",1,0.9,\n"2",0,0.4,\n') == EXPECTED


@pytest.mark.parametrize("separator", " ,\t")
def test_savetxt_output_is_read(separator):
    stream = io.BytesIO()
    np.savetxt(stream, [[1, 1, 0.9], [2, 0, 0.4]], delimiter=separator, header=separator.join(HEADER))
    assert parse_texts(stream.getvalue()) == EXPECTED


def test_a_comment_that_repeats_the_header_is_a_title():
    assert parse_texts(b"# id,truth,score\n" + CSV) == EXPECTED


def test_the_first_column_is_available_where_no_column_identifies_rows():
    plan = build_plan(id=None, independent=True)
    table = read_table(build_data_files(",truth,score\n0,1,0.9\nmean,1,0.9\n"), plan, HEADER[1:])
    assert table.get_texts(table.row_label_column) == ["0", "mean"]


@pytest.mark.parametrize("codec", [gzip, bz2, lzma, zstd])
def test_a_compressed_file_is_read_and_hashed_as_stored(codec):
    content = codec.compress(CSV[:20]) + codec.compress(CSV[20:])
    assert parse_texts(content) == EXPECTED
    assert build_data_files(content).sha256 == hashlib.sha256(content).hexdigest()
    assert "cannot be decompressed" in get_error_message(content[:-4])


def test_decompression_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(compressed, "MAX_FILE_BYTES", len(CSV))
    assert parse_texts(gzip.compress(CSV)) == EXPECTED
    assert f"more than {len(CSV)} bytes once decompressed" in get_error_message(gzip.compress(CSV + b"\n"))
