"""Identifiers that would merge or split subjects, and rows that are no subject."""

import pandas as pd
import pytest

from planlock import DataError, estimate
from tests.analysis.helpers import analyse_csv

BY_PATIENT = {"id": None, "cluster": "patient"}
DICE_SECTIONS = {
    "reference": None,
    "models": {"ai": {"measures": {"dice": "dice"}}},
    "endpoints": {"dice": {"metric": "mean", "measure": "dice"}},
}
WITHOUT_IDENTIFIER = {"id": None, "independent": True}


def build_identifier_csv(column, identifiers):
    lines = [f'"{identifier}",{index % 2},0.{index + 1}' for index, identifier in enumerate(identifiers)]
    return "\n".join([f"{column},truth,score", *lines])


@pytest.mark.parametrize("placeholder", ["NA", "n/a", "NaN", "<NA>", "NULL", "None", ".", "?", "Unknown", "-1"])
def test_a_placeholder_is_no_identifier(placeholder):
    identifiers = ["p1", "p2", placeholder]
    for column, data in (("id", {}), ("patient", BY_PATIENT)):
        with pytest.raises(DataError, match=f"line 4: column {column}: .* stands for a missing value"):
            analyse_csv(build_identifier_csv(column, identifiers), data=data)
    with pytest.raises(DataError, match=r"`cluster` stands for a missing value.* position 2"):
        estimate("auc", [0, 1, 0], [1, 2, 3], cluster=identifiers)


def test_a_placeholder_is_no_query():
    endpoints = {"recall": {"metric": "recall_at_k", "k": 1, "query": "study"}}
    with pytest.raises(DataError, match="column study: `NA` stands for a missing value"):
        analyse_csv("patient,study,truth,score\na,s1,1,0.9\nb,NA,1,0.2\n", data=BY_PATIENT, endpoints=endpoints)


def test_na_is_a_reader_only_among_initials():
    def analyse_readers(*readers):
        lines = [f"c{case},{reader},{case % 2},0.{case}" for case in range(8) for reader in readers]
        csv = "\n".join(["patient,reader,truth,score", *lines])
        return analyse_csv(csv, data=BY_PATIENT | {"reader": "reader"}, endpoints={"auc": {"metric": "auc"}})

    assert analyse_readers("JB", "NA", "TKL").flow.analysed == 24
    with pytest.raises(DataError, match="column reader: `NA`"):
        analyse_readers("R1", "NA", "R2")


@pytest.mark.parametrize(
    ("first", "second", "expected_message"),
    [
        ("c001", "C001", "letter case"),
        ("É1", "é1", "letter case"),
        ("\u00e91", "e\u03011", "accent"),
        ("7", "7.0", "zero fraction"),
        ("7", "7,00", "zero fraction"),
    ],
)
def test_two_spellings_of_one_identifier_are_refused(first, second, expected_message):
    identifiers = [first, "other", second]
    for column, data in (("id", {}), ("patient", BY_PATIENT)):
        with pytest.raises(DataError, match=expected_message) as error_info:
            analyse_csv(build_identifier_csv(column, identifiers), data=data)
        assert [problem.line for problem in error_info.value.problems] == [2, 4]
    with pytest.raises(DataError, match=expected_message):
        estimate("auc", [0, 1, 0], [1, 2, 3], cluster=identifiers)


def test_distinct_identifiers_stay_distinct():
    identifiers = ["007", "7", "1.1", "1.10", "Nancy", "aB", "Ac", "Max"]
    flow = analyse_csv(build_identifier_csv("patient", identifiers), data=BY_PATIENT).flow
    assert flow.subjects_read == 8
    assert "1 of the identifiers differ from another only by leading zeros" in flow.notes[0]


def test_an_id_may_repeat_in_excluded_rows_only():
    csv = "id,instrument,truth,score\n1,,1,0.9\n1,visit,,\n1,visit,,\n2,,1,0.4\n3,,0,0.6\n3,visit,,\n4,,0,0.1\n"
    data = {"exclude": [{"reason": "Follow-up visit", "where": {"instrument": ["visit"]}}]}
    findings = analyse_csv(csv, data=data)
    assert (findings.flow.read, findings.flow.subjects_read, findings.flow.analysed) == (7, 4, 4)
    assert findings.endpoints["auc"].estimate == 3 / 4
    with pytest.raises(DataError, match="more than one row") as error_info:
        analyse_csv(csv + "1,,0,0.2\n", data=data)
    assert [problem.line for problem in error_info.value.problems] == [2, 9]


@pytest.mark.parametrize("data", [{"id": "case"}, WITHOUT_IDENTIFIER])
@pytest.mark.parametrize("labels", [["Total"], ["MEAN", "SD"], ["Average (n=30)"], ["std", "min", "max"]])
def test_a_summary_row_is_no_subject(data, labels):
    lines = [*(f"c{index},0.{60 + index}" for index in range(30)), *(f"{label},0.5" for label in labels)]
    with pytest.raises(DataError, match="names a summary") as error_info:
        analyse_csv("\n".join(["case,dice", *lines]), data=data, **DICE_SECTIONS)
    assert [problem.line for problem in error_info.value.problems] == list(range(32, 32 + len(labels)))


def test_a_summary_row_above_the_data_is_no_subject():
    lines = ["case,dice", "Mean,0.7", *(f"c{index},0.{60 + index}" for index in range(30))]
    with pytest.raises(DataError, match=r"line 2.*names a summary"):
        analyse_csv("\n".join(lines), data=WITHOUT_IDENTIFIER, **DICE_SECTIONS)


def test_a_summary_in_an_unnamed_index_column_is_no_subject():
    frame = pd.DataFrame({"dice": [0.6 + index / 100 for index in range(30)]})
    csv = pd.concat([frame, frame.describe().drop("count")]).to_csv()
    with pytest.raises(DataError, match="`mean` names a summary"):
        analyse_csv(csv, data=WITHOUT_IDENTIFIER, **DICE_SECTIONS)


def test_a_first_column_of_grades_is_no_summary():
    lines = [f"{'average' if index % 3 else 'good'},0.{60 + index}" for index in range(30)]
    assert analyse_csv("\n".join(["quality,dice", *lines]), data=WITHOUT_IDENTIFIER, **DICE_SECTIONS).flow.read == 30
