"""Files that are well formed, and are still not the test set that their user meant."""

import hashlib
import os
import sys
from datetime import datetime

import pandas as pd
import pytest

import planlock
from tests.studies import DEFAULT_SECTIONS, FDA_TABLE, build_csv


@pytest.mark.parametrize(
    ("rows", "expected_message"), [({",0.9": 3, ",0.1": 3}, "a reference"), ({"1,": 3, "0,": 3}, "an output of ai")]
)
def test_a_file_with_an_empty_column_is_not_bound(study, rows, expected_message):
    study.write_files(build_csv("truth,score", rows), data=DEFAULT_SECTIONS["data"] | {"on_missing": "worst_case"})
    with pytest.raises(planlock.DataError, match=f"No row has {expected_message}"):
        study.lock_and_run()
    study.data.write_text(FDA_TABLE)
    assert planlock.run(study.protocol, study.output_directory, report=False).post_hoc is None


def test_an_empty_column_costs_no_primary_endpoint_its_verdict(study):
    models = DEFAULT_SECTIONS["models"] | {"old": {"score": "old"}}
    endpoints = {"se": DEFAULT_SECTIONS["endpoints"]["se"] | {"model": "ai"}, "old": {"metric": "auc", "model": "old"}}
    rows = build_csv("truth,score,old", {"1,0.9,": 50, "0,0.1,": 50})
    results = study.write_files(
        rows, data=DEFAULT_SECTIONS["data"] | {"on_missing": "exclude"}, models=models, endpoints=endpoints
    ).lock_and_run()
    assert results.success
    assert results.flow.notes == ("No row has an output of old, which the endpoint old needs.",)


def test_an_export_that_was_appended_twice_is_refused(study):
    rows = "".join(f"{row % 2},{row / 50}\n" for row in range(50))
    study.write_files(f"truth,score\n{rows}{rows}", data={"file": "data.csv", "independent": True})
    with pytest.raises(planlock.DataError, match=r"line 52.*appended twice"):
        study.lock_and_run()


def test_arms_and_sites_in_turn_are_no_repeated_export(study):
    rows = "".join(f"{int(row**2 % 7 < 2)},0.9,{'tc'[row % 2]},{row // 2 % 10}\n" for row in range(280))
    sections = {
        "arms": {"column": "arm", "test": "t", "control": "c"},
        "data": {"file": "data.csv", "independent": True},
    }
    study.write_files(
        f"truth,score,arm,site\n{rows}", subgroups={"site": {"column": "site", "levels": [*range(10)]}}, **sections
    )
    assert study.lock_and_run().flow.analysed == 280


def test_a_label_that_is_spelt_like_its_column_keeps_its_hint(study):
    study.write_files(build_csv("truth,score", {"Truth,0.9": 2, "0,0.1": 2}))
    with pytest.raises(planlock.DataError, match=r"list the value in the plan\. If this row repeats the header"):
        study.lock_and_run()


def test_long_whole_numbers_in_parquet_are_identifiers(study):
    study.write_files(data={"file": "data.parquet", "id": "id"})
    pd.read_csv(study.data).assign(id=[12345678901.0 + row for row in range(220)]).to_parquet(
        study.directory / "data.parquet"
    )
    assert study.lock_and_run().flow.subjects_read == 220


def test_a_date_in_parquet_matches_the_plan_s(study):
    exclude = [{"reason": "Pilot day", "where": {"day": ["2024-01-01"]}}]
    study.write_files(data={"file": "data.parquet", "id": "id", "exclude": exclude})
    days = [datetime(2024, 1, 1 + (row >= 7)) for row in range(220)]
    pd.read_csv(study.data).assign(day=days).to_parquet(study.directory / "data.parquet")
    assert study.lock_and_run().flow.analysed == 213


def test_a_check_reports_an_exclusion_that_matches_nothing(study):
    study.write_files(data=DEFAULT_SECTIONS["data"] | {"exclude": [{"reason": "Typo", "where": {"truth": ["seven"]}}]})
    assert any("No row holds “seven”" in item for item in planlock.check(study.protocol, data=study.data).warnings)


@pytest.mark.parametrize(
    ("listed", "expected_message"),
    [("subject-00003", "were used in development"), ("SUBJECT-00003", "only by letter case"), ("1.2E+14", "rounded")],
)
def test_a_check_validates_development_subjects(study, listed, expected_message):
    study.write_files(evidence={"development": {"file": "train.csv"}})
    assert any("Without train.csv" in item for item in planlock.check(study.protocol, data=study.data).warnings)
    (study.directory / "train.csv").write_text(f"id\nother\n{listed}\n")
    with pytest.raises(planlock.DataError, match=expected_message):
        planlock.check(study.protocol, data=study.data)


@pytest.fixture
def two_files(study):
    rows = pd.read_csv(study.data)
    rows[["id", "truth"]].to_csv(study.directory / "labels.csv", index=False, lineterminator="\n")
    return rows[["id", "score"]].to_csv(index=False), DEFAULT_SECTIONS["data"] | {"labels": {"file": "labels.csv"}}


def test_a_check_validates_a_pinned_digest_of_one_file_of_two(study, two_files):
    study.write_files(two_files[0])
    pin = hashlib.sha256(study.data.read_bytes()).hexdigest()
    study.write_files(two_files[0], data=two_files[1], evidence={"data_sha256": pin})
    with pytest.raises(planlock.LockError, match=r"digest of data\.csv alone") as error_info:
        planlock.check(study.protocol, data=study.data)
    assert "line endings" not in str(error_info.value)


def test_converted_line_endings_are_named_in_the_file_of_labels(study, two_files):
    study.write_files(two_files[0], data=two_files[1]).lock_and_run()
    labels = study.directory / "labels.csv"
    labels.write_bytes(labels.read_bytes().replace(b"\n", b"\r\n"))
    assert (
        "labels.csv differs. Only its line endings"
        in planlock.audit(study.output_directory, data=study.data).differences[0]
    )


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such a name.")
def test_a_file_s_name_need_not_be_utf_8(study):
    planlock.lock(study.protocol)
    data = study.data.rename(study.directory / os.fsdecode(b"donn\xe9es.csv"))
    assert (
        planlock.run(study.protocol, study.output_directory, data=data, report=False).provenance.data_file
        == "donn\ufffdes.csv"
    )


@pytest.mark.parametrize(
    ("scores", "threshold", "is_refused"),
    [((90, 10), 0.5, True), ((0.9, 0.1), 50, True), ((90, 0.1), 0.5, False), ((40, 10), 50, False)],
)
def test_scores_on_another_scale_than_the_threshold_are_refused(study, scores, threshold, is_refused):
    csv = build_csv("truth,score", {f"1,{scores[0]}": 30, f"0,{scores[1]}": 30})
    study.write_files(csv, models={"ai": {"score": "score", "operating_point": {"threshold": threshold}}})
    if is_refused:
        with pytest.raises(planlock.DataError, match="out of 1 or out of 100"):
            study.lock_and_run()
    else:
        assert study.lock_and_run().endpoints["sp"].estimate == 1
