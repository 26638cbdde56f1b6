import csv
from collections import Counter

import pytest

import planlock
from tests.studies import FDA_TABLE

EYES = """eye,patient,truth,score,left,deviation,first,second
a1,a,1,0.30000000000000004,no,no,1.1,1.0
a2,a,0,0.9,no,no,2,4
b1,b,0,0.1,no,yes,3,1
b2,b,,0.2,no,yes,3,1
c1,c,1,not a number,yes,no,3,1
d1,d,1,,no,no,3,1
"""


def read_listing(study):
    (path,) = planlock.listing(study.output_directory, study.directory / "listing.csv", data=study.data)
    with path.open(encoding="utf-8-sig", newline="") as file:
        header, *records = csv.reader(file)
    return dict(zip(header, map(list, zip(*records, strict=True)), strict=True))


def test_the_classifications_are_the_cells_of_the_two_by_two_table(study):
    study.lock_and_run()
    expected = {"true positive": 44, "false negative": 7, "false positive": 1, "true negative": 168}
    assert Counter(read_listing(study)["classification.ai"]) == expected


def test_every_record_is_listed_with_its_values_in_every_view(study):
    data = {
        "file": "data.csv",
        "id": "eye",
        "cluster": "patient",
        "on_missing": "exclude",
        "exclude": [{"reason": "Withdrew", "where": {"left": ["yes"]}}],
        "derive": {"change": {"difference": ["first", "second"]}},
    }
    endpoints = {
        "eyes": {"metric": "accuracy"},
        "patients": {"metric": "accuracy", "roll_up": "any_positive"},
        "change": {"metric": "mean", "column": "change", "better": "lower", "analysis_set": "per_protocol"},
    }
    analysis_sets = {"per_protocol": {"exclude": [{"reason": "Deviation", "where": {"deviation": ["yes"]}}]}}
    study.write_files(EYES, data=data, endpoints=endpoints, analysis_sets=analysis_sets).lock_and_run()
    listing = read_listing(study)
    assert listing["source.eye"] == ["a1", "a2", "b1", "b2", "c1", "d1"]
    assert listing["output.ai"] == ["0.30000000000000004", "0.9", "0.1", "0.2", "", ""]
    assert listing["exclusion_reason"] == ["", "", "", "No reference value", "Withdrew", "Missing output"]
    assert listing["classification.ai"] == ["false negative", "false positive", "true negative", "", "", ""]
    assert listing["for.patients.rolled_up.classification.ai"] == ["true positive"] * 2 + [""] * 4
    assert listing["source.second"][:2] == ["1.0", "4"]
    assert list(map(float, listing["derived.change"][:2])) == [0.1, -2]
    assert listing["for.change.exclusion_reason"] == ["", "", "Deviation", "Deviation", "Withdrew", ""]
    assert "".join(listing["analysis_set.per_protocol"]) == "110001"
    assert ["".join(listing[f"included.{name}"]) for name in endpoints] == ["111000", "110000", "110001"]


def test_records_keep_their_file_order_without_identifiers(study):
    data = {"file": "data.csv", "independent": True, "on_missing": "exclude"}
    study.write_files("truth,score\n1,0.9\n0,\n0,0.8\n1,0.1\n", data=data).lock_and_run()
    assert read_listing(study)["included.se"] == ["1", "0", "1", "1"]


def test_text_is_not_evaluated_by_a_spreadsheet(study):
    identifiers = ["=1+1", "@SUM(A1)", "x;=2", "3/4", "-5"]
    text = "id,truth,score\n" + "".join(f"{name},{index % 2},-0.5\n" for index, name in enumerate(identifiers))
    study.write_files(text).lock_and_run()
    listing = read_listing(study)
    assert listing["source.id"] == ["'=1+1", "'@SUM(A1)", "x;'=2", "'3/4", "-5"]
    assert listing["output.ai"] == listing["source.score"] == ["-0.5"] * 5


def test_other_data_are_refused(study):
    study.lock_and_run()
    study.data.write_text(FDA_TABLE.replace("0.9", "0.8"), encoding="utf-8")
    with pytest.raises(planlock.LockError, match="is not the data of this run"):
        read_listing(study)
    assert not (study.directory / "listing.csv").exists()


@pytest.mark.parametrize(
    ("name", "expected_message"),
    [("out/listing.csv", "is inside"), ("link/listing.csv", "is inside"), ("data.csv", "exists"), ("a.xlsx", "CSV")],
)
def test_an_unsafe_destination_is_refused(study, name, expected_message):
    study.lock_and_run()
    (study.directory / "link").symlink_to(study.output_directory)
    with pytest.raises(planlock.UsageError, match=expected_message):
        planlock.listing(study.output_directory, study.directory / name, data=study.data)
    assert planlock.audit(study.output_directory, data=study.data).results_recomputed
