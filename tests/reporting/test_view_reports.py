"""The report of a plan with several references, analysis sets and units of analysis."""

import pytest

import planlock
from planlock.document.blocks import iter_anchors
from planlock.reporting.study_report import build_study_report
from tests.language.test_views import BASELINE, ROWS, write_study
from tests.reporting.helpers import build_report, get_prose, get_rows, get_synopsis_facts, get_table
from tests.studies import Study


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return write_study(tmp_path_factory.mktemp("views"), baseline=BASELINE)


@pytest.fixture(scope="module")
def report(study):
    return build_study_report(study.lock_and_run(), {})


def test_each_endpoint_has_its_reference_set_and_unit(report):
    rows = get_rows(report, "endpoint-sets")
    assert ["by_patient", "referable", "Full analysis set", "Patient"] in rows
    assert ["per_protocol", "referable", "Per protocol set", "Eye"] in rows
    assert "Sensitivity (ai; severe; per eye)" in [row[0].split(" [")[0] for row in get_rows(report, "estimates")]


def test_each_set_is_counted(report):
    eye_count = sum(row["deviation"] == "major" for row in ROWS)
    assert ["Excluded: Major deviation", str(eye_count // 2), str(eye_count)] in get_rows(report, "analysis-set-sizes")


def test_every_reference_and_the_other_roll_up_rule_are_described(report):
    prose = get_prose(report)
    assert "thickness" in prose
    assert "unless another makes its reference standard positive" in prose
    assert "Incomplete reference standard counted as missing" in [row[0] for row in get_rows(report, "roll-up-rules")]


def test_anchors_are_unique(report):
    anchors = list(iter_anchors(report.blocks))
    assert len(anchors) == len(set(anchors))


def test_baseline_table_lists_its_characteristics(report):
    assert [title for title, _ in get_table(report, "characteristics").groups] == ["", *BASELINE]


def test_check_names_the_view_of_each_endpoint(study):
    sentences = " ".join(planlock.check(study.protocol).sentences["Endpoints"])
    assert "per eye in the per protocol set, against the reference referable." in sentences


def test_synopsis_counts_the_primary_analysis_set(tmp_path):
    table = "id,truth,score,imaged\n" + "".join(f"s{row},{row % 2 if row < 16 else ''},0.9,1\n" for row in range(20))
    endpoints = {
        "imaged": {"metric": "proportion", "event": {"imaged": [1]}},
        "sensitivity": {"metric": "sensitivity", "role": "primary"},
    }
    report = build_report(Study(tmp_path), csv=table, endpoints=endpoints)
    assert get_synopsis_facts(report)["Analysis set"].startswith("16 of 20 subjects")
