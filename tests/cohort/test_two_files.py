from hashlib import sha256

import pytest

import planlock
from planlock.cohort.cohort import load_cohort
from planlock.cohort.files import open_planned_files
from planlock.cohort.identifiers import read_identifiers
from planlock.tables.table import read_table
from tests.tables.builders import build_plan, to_excel_bytes

SCORES = "id,score\n007,0.9\n7,0.4\nb,0.6\n"
LABELS = "Truth;ID\n0;b\n1;7\n1;007\n"


@pytest.fixture
def open_files(tmp_path):
    def write_and_open(scores=SCORES, labels=LABELS, keys=None, **data):
        (tmp_path / "data.csv").write_text(scores)
        (tmp_path / "labels.csv").write_bytes(labels.encode() if isinstance(labels, str) else labels)
        plan = build_plan(labels={"file": "labels.csv", **(keys or {})}, **data)
        return open_planned_files(plan, tmp_path / "data.csv"), plan

    return write_and_open


@pytest.mark.parametrize(
    "labels", [LABELS, to_excel_bytes(["id", "truth"], [("b", 0), (7, 1), ("007", 1)])], ids=["csv", "xlsx"]
)
def test_rows_are_joined_on_the_exact_id(open_files, labels):
    table = read_table(*open_files(labels=labels), ["score", "truth"])
    assert (table.get_texts("score"), table.get_texts("truth")) == (["0.9", "0.4", "0.6"], ["1", "1", "0"])


def test_the_digest_covers_both_files(open_files):
    files, _ = open_files()
    manifest = f"{sha256(SCORES.encode()).hexdigest()}  data\n{sha256(LABELS.encode()).hexdigest()}  labels\n"
    assert files.sha256 == sha256(manifest.encode()).hexdigest()
    assert files.with_plan_sheets(build_plan()).sha256 == sha256(SCORES.encode()).hexdigest()


@pytest.mark.parametrize(
    ("scores", "labels", "expected_message"),
    [
        (SCORES + "c,0.1\n", LABELS, "data.csv, line 5: column id: `c` is not in the file of labels"),
        (SCORES, LABELS + "1;B\n", "labels.csv, line 5: column id: `B` is only in the file of labels"),
        (SCORES, LABELS + "1;b\n", "labels.csv, line 2: column id: `b` is repeated"),
        (SCORES + "b,0.1\n", LABELS, "data.csv, line 4: column id: `b` is in more than one row"),
        (SCORES, LABELS.replace("0;b", "x;b"), "labels.csv, line 2: column truth: `x`"),
        (SCORES, LABELS.replace("Truth", "other"), "labels.csv, line 1: column truth: The header has no such"),
        (
            "id,score,truth\n007,0.9,1.0\n7,0.4,0\nb,0.6,0\n",
            LABELS,
            "^[^\n]*line 3: column truth: `0` is not what[^\n]*$",
        ),
    ],
)
def test_an_error_is_located_in_its_own_file(open_files, scores, labels, expected_message):
    with pytest.raises(planlock.DataError, match=expected_message):
        load_cohort(*open_files(scores, labels))


def test_unmatched_rows_that_the_plan_allows_are_all_counted(open_files):
    files, plan = open_files(
        SCORES + "c,0.1\n", LABELS + "1;d\n0;e\n", {"on_unmatched": "missing"}, on_missing="exclude"
    )
    flow = load_cohort(files, plan).flow
    assert (flow.read, flow.analysed, [step.rows for step in flow.steps]) == (6, 3, [1, 2])
    assert [record.reading.unmatched for record in files.build_file_records()] == [1, 2]


def test_a_subject_s_label_holds_for_all_its_rows(open_files):
    scores = "id,patient,score\n1,p,0.9\n2,q,0.2\n3,p,0.8\n"
    files, plan = open_files(scores, "patient,truth\nq,0\np,1\n", {"per": "cluster"}, cluster="patient")
    assert read_table(files, plan, ["id", "truth"]).get_texts("truth") == ["1", "0", "1"]
    assert read_identifiers(files, "id", plan) == {"1", "2", "3"}


@pytest.mark.parametrize("score_column", ["Edema", "edema"])
def test_one_name_is_the_output_in_one_file_and_the_reference_in_the_other(study, score_column):
    sections = {
        "data": {"file": "data.csv", "id": "id", "labels": {"file": "labels.csv"}},
        "reference": {"column": "Edema", "positive": [1], "negative": [0]},
        "models": {"ai": {"score": score_column}},
        "endpoints": {"auc": {"metric": "auc"}},
    }
    (study.directory / "labels.csv").write_text("id,Edema\nd,0\nc,0\nb,1\na,1\n")
    study.write_files("id,other\na,0.9\nb,0.4\nc,0.6\nd,0.1\n", **sections)
    with pytest.raises(planlock.DataError, match=r"data\.csv.*no such"):
        planlock.check(study.protocol, data=study.data)
    study.write_files("id,Edema\na,0.9\nb,0.4\nc,0.6\nd,0.1\n", **sections)
    assert study.lock_and_run().endpoints["auc"].estimate == 3 / 4
    study.write_files(**sections, subgroups={"finding": {"column": "Edema", "levels": [0, 1], "endpoints": ["auc"]}})
    with pytest.raises(planlock.ProtocolError, match="names a column in both files"):
        planlock.check(study.protocol)


def test_a_panel_member_in_the_labels_file_can_be_a_comparator(study):
    (study.directory / "labels.csv").write_text("id,a,b,c\np,1,1,0\nq,0,1,1\nr,0,0,0\n")
    study.write_files(
        "id,other\np,1\nq,1\nr,1\n",
        data={"file": "data.csv", "id": "id", "labels": {"file": "labels.csv"}},
        reference={"panel": ["a", "b", "c"], "positive": [1], "negative": [0]},
        models={"first": {"label": "a", "positive": [1], "negative": [0]}},
        endpoints={"se": {"metric": "sensitivity"}},
    )
    assert study.lock_and_run().endpoints["se"].estimate == 1 / 2
