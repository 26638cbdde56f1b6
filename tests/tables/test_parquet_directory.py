import hashlib

import pyarrow as pa
import pyarrow.parquet
import pytest

import planlock
from planlock.tables.source import open_data_file
from planlock.tables.table import read_table
from tests.studies import Study
from tests.tables.builders import build_plan, get_table_error, to_parquet_bytes

HEADER = ["id", "truth", "score"]
ROWS = [(f"s{index:02}", index % 2, index / 40) for index in range(40)]


def write_parts(directory):
    directory.mkdir(exist_ok=True)
    (directory / "part-0.parquet").write_bytes(to_parquet_bytes(HEADER, ROWS[:20]))
    (directory / "part-1.parquet").write_bytes(to_parquet_bytes(HEADER, ROWS[20:]))
    return directory


def parse_directory(directory, columns=HEADER):
    return read_table(open_data_file(directory), build_plan(), columns)


def test_the_digest_is_that_of_the_sha256sum_listing_without_metadata_files(tmp_path):
    paths = sorted(write_parts(tmp_path).iterdir())
    listing = "".join(f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in paths)
    for name in ("_SUCCESS", ".part-0.parquet.crc", "Thumbs.db"):
        (tmp_path / name).write_text("x")
    assert open_data_file(tmp_path).sha256 == hashlib.sha256(listing.encode()).hexdigest()


def test_partition_values_are_columns(tmp_path):
    table = pa.table({"id": ["a", "b", "c"], "site": ["007", "St A/B", None]})
    pyarrow.parquet.write_to_dataset(table, tmp_path, partition_cols=["site"])
    actual = parse_directory(tmp_path, ["id", "site"])
    assert sorted(zip(*map(actual.get_texts, ["id", "site"]), strict=True)) == [
        ("a", "007"),
        ("b", "St A/B"),
        ("c", ""),
    ]
    assert len(parse_directory(tmp_path, ["site"])) == 3


def test_a_cell_error_names_the_part_and_its_row(tmp_path):
    table = parse_directory(write_parts(tmp_path))
    table.parse_numbers("score", (0, 0.95))
    (problem,) = get_table_error(table).problems
    assert (problem.file, problem.line) == (str(tmp_path / "part-1.parquet"), 20)


@pytest.mark.parametrize(
    ("name", "content", "expected_message"),
    [
        ("part-2.parquet", to_parquet_bytes(["id", "label", "score"], ROWS), "part-2.parquet: column truth"),
        ("part-2.parquet", to_parquet_bytes(HEADER, ROWS)[:-9], "part-2.parquet: This Parquet file is damaged"),
        ("part-2.parquet", b"", "`part-2.parquet` in it is not a Parquet file"),
        ("_delta_log/0.json", b"{}", "deleted or uncommitted"),
    ],
    ids=["renamed column", "truncated", "empty", "delta"],
)
def test_an_inconsistent_directory_is_refused(tmp_path, name, content, expected_message):
    path = write_parts(tmp_path) / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    with pytest.raises(planlock.DataError, match=expected_message):
        parse_directory(tmp_path)


def test_a_directory_is_bound_and_audited_like_a_file(tmp_path):
    study = Study(tmp_path).write_files()
    study.data.unlink()
    write_parts(study.data)
    assert study.lock_and_run().endpoints["se"].estimate == 10 / 20
    (output_directory,) = (path.parent for path in tmp_path.glob("*/results.json"))

    def get_audit_statuses():
        statuses = {check.name: check.status for check in planlock.audit(output_directory, data=study.data).checks}
        return statuses["Data"], statuses["Recomputation"]

    assert get_audit_statuses() == ("passed", "passed")
    (study.data / "part-0.parquet").unlink()
    assert get_audit_statuses()[0] == "failed"
    with pytest.raises(planlock.LockError, match="SHA-256"):
        planlock.run(study.protocol, out=tmp_path / "second")
