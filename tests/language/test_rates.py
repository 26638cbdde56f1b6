"""The rate of positive results, and the units in which estimates are printed."""

import pytest

import planlock
from tests.analysis.helpers import LABEL_MODEL, analyse_csv, list_violations
from tests.reporting.helpers import build_report, get_synopsis_facts
from tests.studies import Study, build_csv

MODELS = {"ai": {"score": "score", "operating_point": {"threshold": 0.5}}, "reader": LABEL_MODEL}
RATE = {"role": "primary", "metric": "positive_rate", "model": "ai", "better": "lower"}
ROWS = {"1,0.9,1": 10, ",0.9,0": 5, "0,0.1,1": 20, "0,0.1,0": 65}


def list_cell_texts(document):
    rows = (row for table in document.tables for row in table.body if isinstance(row, list | tuple))
    return " | ".join(cell.text.replace("\u00a0", " ") for row in rows for cell in row)


@pytest.mark.parametrize("sections", [{}, {"reference": None}])
def test_positive_rate_counts_rows_without_a_reference(sections):
    endpoints = {"rate": RATE, "ratio": RATE | {"versus": "reader", "scale": "ratio"}}
    results = analyse_csv(build_csv("truth,score,call", ROWS), models=MODELS, endpoints=endpoints, **sections)
    assert (results.endpoints["rate"].events, results.endpoints["rate"].n) == (15, 100)
    assert results.endpoints["ratio"].estimate == pytest.approx(15 / 30)


@pytest.mark.parametrize(("better", "expected"), [("lower", 19), ("higher", 15)])
def test_worst_case_follows_the_direction(better, expected):
    csv = build_csv("truth,score,call", ROWS | {"1,,1": 3, "0,,1": 1})
    endpoints = {"rate": RATE | {"better": better}}
    results = analyse_csv(csv, models=MODELS, endpoints=endpoints, data={"on_missing": "worst_case"})
    assert results.endpoints["rate"].events == expected


def test_positive_rate_from_arrays():
    assert planlock.estimate("positive_rate", None, [0.9, 0.2, 0.6, 0.1], threshold=0.5).estimate == 0.5


def test_report_without_a_reference(tmp_path):
    csv = build_csv("truth,score,call", ROWS)
    report = build_report(Study(tmp_path), csv=csv, reference=None, models=MODELS, endpoints={"rate": RATE})
    assert "15.0%" in list_cell_texts(report)
    assert get_synopsis_facts(report)


def test_rate_per_1000_and_unit_are_printed(tmp_path):
    hypothesis = {"type": "superiority", "goal": 0.005}
    endpoints = {
        "cancers": {"role": "primary", "metric": "proportion", "event": {"cancer": [1]}, "better": "lower"}
        | {"per": 1000, "hypothesis": hypothesis},
        "delay": {"metric": "mean", "column": "delay", "unit": "min"},
    }
    csv = build_csv("cancer,delay", {"1,4": 7, "0,6": 2993})
    text = list_cell_texts(build_report(Study(tmp_path), csv=csv, reference=None, models=None, endpoints=endpoints))
    assert "2.33 per 1,000" in text
    assert "< 5 per 1,000" in text
    assert "Mean of delay (min)" in text


def test_goal_typed_per_100_units_of_exposure_is_warned_of(tmp_path):
    endpoint = {"metric": "rate", "column": "falls", "exposure": "years", "per": 100, "better": "lower"}
    endpoint |= {"role": "primary", "hypothesis": {"type": "superiority", "goal": 5}}
    study = Study(tmp_path).write_files(reference=None, models=None, endpoints={"falls": endpoint})
    assert any("For 5 per 100, write 0.05." in warning for warning in planlock.check(study.protocol).warnings)


def test_goal_typed_as_a_rate_is_warned_of(tmp_path):
    endpoint = RATE | {"per": 1000, "hypothesis": {"type": "superiority", "goal": 0.5}}
    warnings = planlock.check(Study(tmp_path).write_files(endpoints={"rate": endpoint}).protocol).warnings
    assert any("is 500 per 1,000. For 0.5 per 1,000, write 0.0005." in warning for warning in warnings)


def test_per_needs_a_proportion():
    (violation,) = list_violations(endpoints={"auc": {"role": "primary", "metric": "auc", "per": 1000}})
    assert "`per`" in violation
