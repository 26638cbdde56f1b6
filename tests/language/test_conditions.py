"""Conditions in place of lists of values."""

import pytest
from pydantic import ValidationError

from planlock import DataError
from planlock.provenance.administrative_amendments import is_administrative_change
from tests.analysis.helpers import analyse_csv, build_plan, list_violations
from tests.studies import Study, build_csv

AUC = {"auc": {"role": "primary", "metric": "auc"}}
ADULTS = {"1,0.9,50": 4, "0,0.1,40": 6}
UNDER_40 = {"reason": "Under 40", "where": {"age": {"below": 40}}}


def count_flow(rows, *exclusions):
    flow = analyse_csv(build_csv("truth,score,age", ADULTS | rows), data={"exclude": list(exclusions)}).flow
    return [*(step.rows for step in flow.steps), flow.analysed]


@pytest.mark.parametrize(
    ("condition", "excluded_count"),
    [
        ({"below": 40}, 1),
        ({"at_most": 40}, 7),
        ({"above": 50}, 2),
        ({"at_least": 50}, 6),
        ({"above": 39.9, "below": 50}, 6),
        ({"not": [40, 50]}, 3),
    ],
)
def test_exclusion_by_condition(condition, excluded_count):
    exclusion = {"reason": "Age", "where": {"age": condition}}
    assert count_flow({"1,0.8,39.9": 1, "0,0.3,61": 2}, exclusion) == [excluded_count, 13 - excluded_count]


@pytest.mark.parametrize(
    ("cell", "message"), [("", "undecided"), ("old", "not a finite number"), ("<50", "leaves open")]
)
def test_undecided_exclusion_is_bad_data(cell, message):
    with pytest.raises(DataError, match=f"line 12: column age.*{message}"):
        count_flow({f"1,0.8,{cell}": 1}, UNDER_40)


def test_plan_states_how_a_missing_value_counts():
    rows = {"1,0.8,": 2, "1,0.8,20": 1}
    assert count_flow(rows, {"reason": "Under 40", "where": {"age": {"below": 40, "missing": False}}}) == [1, 12]
    assert count_flow(rows, UNDER_40, {"reason": "No age", "where": {"age": {"missing": True}}}) == [1, 2, 10]


def test_censored_value_is_compared_where_its_limit_decides():
    assert count_flow({"1,0.8,>89": 2, "1,0.8,<18": 1}, UNDER_40) == [1, 12]


def test_missing_value_in_where_is_bad_data():
    endpoints = {"auc": AUC["auc"] | {"where": {"age": {"at_least": 45}}}}
    with pytest.raises(DataError, match="leaves the endpoint auc undecided"):
        analyse_csv(build_csv("truth,score,age", ADULTS | {"1,0.8,": 1}), endpoints=endpoints)


def test_reference_by_conditions_with_indeterminate_grades():
    reference = {
        "column": "grade",
        "positive": {"at_least": 35},
        "negative": {"below": 35},
        "indeterminate": [90, "ungradable"],
    }
    rows = {"35,0.9": 6, "53,0.1": 2, "20,0.1": 5, "90,0.1": 3, "ungradable,0.9": 1, ",0.9": 2}
    results = analyse_csv(build_csv("grade,score", rows), reference=reference)
    assert (results.endpoints["se"].events, results.endpoints["se"].n, results.endpoints["sp"].n) == (6, 8, 5)
    assert [step.rows for step in results.flow.steps] == [2, 4]


def test_indeterminate_band_of_scores():
    model = {"score": "score", "operating_point": {"threshold": 0.5}, "indeterminate": {"above": 0.4, "below": 0.6}}
    rows = {"1,0.9": 6, "1,0.4": 2, "1,0.55": 3, "0,0.1": 5}
    results = analyse_csv(build_csv("truth,score", rows), models={"ai": model}, data={"on_indeterminate": "exclude"})
    assert (results.endpoints["se"].events, results.endpoints["se"].n) == (6, 8)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"event": {"size": {"at_least": 5}}}, (3, 7)),
        ({"event": {"size": {"at_least": 5, "missing": False}}}, (3, 9)),
        ({"event": {"size": {"missing": False}}}, (7, 9)),
        ({"event": {"size": [5]}, "non_event": {"not": [5]}}, (3, 7)),
    ],
)
def test_event_by_condition(keys, expected):
    csv = build_csv("truth,score,size", {"1,0.9,5": 3, "0,0.1,4.9": 4, "0,0.1,": 2})
    endpoints = {"large": {"role": "primary", "metric": "proportion", **keys}}
    finding = analyse_csv(csv, endpoints=endpoints, data={"on_missing": "exclude"}).endpoints["large"]
    assert (finding.events, finding.n) == expected


@pytest.mark.parametrize(
    ("positive", "negative", "message"),
    [
        ({"at_least": 3}, {"at_most": 3}, "overlap"),
        ([4], {"below": 5}, "overlap"),
        ({"not": [0]}, {"not": [1]}, "overlap"),
        ({"above": 3}, {"below": 3}, "3 is in neither"),
        ({"missing": True}, {"missing": True}, "overlap"),
    ],
)
def test_certain_overlap_or_gap_is_refused(positive, negative, message):
    (violation,) = list_violations(reference={"column": "truth", "positive": positive, "negative": negative})
    assert message in violation


@pytest.mark.parametrize(
    ("positive", "negative", "cell", "message"),
    [
        ({"at_least": 4}, {"at_most": 3}, "3.5", "is neither"),
        ({"at_least": 4}, {"not": [4]}, "5", "is both"),
        (["yes"], {"not": ["yes"]}, "Y", "resembles"),
    ],
)
def test_overlap_or_gap_in_the_data_is_bad_data(positive, negative, cell, message):
    reference = {"column": "truth", "positive": positive, "negative": negative}
    with pytest.raises(DataError, match=f"line 2: column truth.*{message}"):
        analyse_csv(build_csv("truth,score", {f"{cell},0.9": 1}), reference=reference)


@pytest.mark.parametrize(
    "condition",
    [{}, {"above": 5, "below": 5}, {"above": 1, "at_least": 2}, {"below": 4, "missing": True}, {"under": 4}],
)
def test_invalid_condition_is_refused(condition):
    with pytest.raises(ValidationError):
        build_plan(data={"exclude": [{"reason": "Age", "where": {"age": condition}}]})


def test_percentage_in_a_condition_is_refused(tmp_path):
    endpoints = {"low": {"role": "primary", "metric": "proportion", "event": {"ef": {"below": "35%"}}}}
    result = Study(tmp_path).write_files(endpoints=endpoints).run_command("check", "study.yaml")
    assert "could be meant out of 1 or out of 100" in " ".join(result.stderr.split())


def test_moving_a_threshold_is_not_an_administrative_amendment():
    def build_graded_plan(threshold, **keys):
        labels = {"positive": {"at_least": threshold}, "negative": {"below": threshold}}
        return build_plan(reference={"column": "grade", **labels, **keys})

    assert is_administrative_change(build_graded_plan(35), build_graded_plan(35, description="Graded"))
    assert not is_administrative_change(build_graded_plan(35), build_graded_plan(43))
    assert not is_administrative_change(build_graded_plan(35), build_graded_plan(35, indeterminate=[35]))
