"""Synthetic data for conditions, derived columns and positive rates."""

import pytest

import planlock
from tests.studies import Study

SIZE = {"subjects": 3000, "prevalence": 0.4}
GRADED = {"column": "x", "positive": {"at_least": 35}, "negative": {"below": 35}}
PAIR = ["a", "b"]


def rehearse_endpoints(directory, endpoints, data=frozendict(), **sections):
    data = {"file": "data.csv", "id": "id", **data}
    study = Study(directory).write_files(data=data, endpoints=endpoints, **{"sample_size": SIZE} | sections)
    return planlock.rehearse(study.protocol, study.output_directory, report=False)


@pytest.mark.parametrize(
    "derivation",
    [
        *({operation: PAIR} for operation in ("difference", "absolute_difference", "ratio", "sum", "mean")),
        *({operation: PAIR} for operation in ("maximum", "minimum", "coalesce")),
        {"log": "a"},
        {"difference": PAIR, "unit": "minutes", "time_zone": "Europe/Berlin"},
        {"map": {"column": "a", "values": {"mild": 20, "moderate": 35, "severe": 53}}},
    ],
    ids=lambda derivation: "-".join(derivation),
)
def test_derived_reference_follows_assumptions(tmp_path, derivation):
    endpoints = {"se": {"role": "primary", "metric": "sensitivity", "assume": {"value": 0.9}}}
    finding = rehearse_endpoints(tmp_path, endpoints, {"derive": {"x": derivation}}, reference=GRADED).endpoints["se"]
    assert finding.estimate == pytest.approx(0.9, abs=0.03)
    assert finding.n == pytest.approx(1200, abs=90)


@pytest.mark.parametrize("operation", ["any", "all"])
def test_chain_of_derived_columns(tmp_path, operation):
    data = {
        "derive": {
            "change": {"absolute_difference": PAIR},
            "outcome": {operation: [{"change": {"at_most": 0.1}}, {"oedema": ["yes"]}, {"site": {"not": ["x"]}}]},
            "delay": {"difference": ["notified", "scanned"], "unit": "minutes"},
        },
        "exclude": [{"reason": "Under 40", "where": {"age": {"below": 40}}}],
        "on_missing": "exclude",
    }
    endpoints = {
        "outcome": {"role": "primary", "metric": "proportion", "event": {"outcome": [1]}, "assume": {"value": 0.2}},
        "delay": {"metric": "mean", "column": "delay", "assume": {"value": 14, "sd": 3}},
    }
    results = rehearse_endpoints(tmp_path, endpoints, data, reference=None, models=None, sample_size={"subjects": 3000})
    assert results.endpoints["outcome"].estimate == pytest.approx(0.2, abs=0.025)
    assert results.endpoints["delay"].estimate == pytest.approx(14, abs=0.2)
    assert 0 < results.flow.steps[0].rows < 100


def test_positive_rate_follows_assumptions(tmp_path):
    endpoints = {"rate": {"role": "primary", "metric": "positive_rate", "assume": {"value": 0.04}}}
    assert rehearse_endpoints(tmp_path, endpoints).endpoints["rate"].estimate == pytest.approx(0.04, abs=0.012)


@pytest.mark.parametrize(("event", "non_event"), [(1, 0), (0, 1)])
def test_event_that_is_also_the_reference_follows_assumptions(tmp_path, event, non_event):
    endpoint = {"role": "primary", "metric": "proportion", "event": {"truth": [event]}, "non_event": [non_event]}
    endpoint |= {"between": "arms", "assume": {"value": 0.6, "versus": 0.1}}
    arms = {"column": "arm", "test": "ai", "control": "usual"}
    finding = rehearse_endpoints(tmp_path, {"events": endpoint}, arms=arms).endpoints["events"]
    assert [part.estimate for part in finding.parts.values()] == pytest.approx([0.6, 0.1], abs=0.04)


@pytest.mark.parametrize("column", ["referable", "grade"])
@pytest.mark.parametrize("order", [("referable", "severe"), ("severe", "referable")])
def test_references_on_one_column_each_follow_assumptions(tmp_path, column, order):
    data = {"derive": {"referable": {"any": [{"grade": {"at_least": 35}}, {"oedema": ["yes"]}]}}}
    references = {
        "referable": {"column": "referable", "positive": [1], "negative": [0]},
        "severe": {"column": "grade", "positive": {"at_least": 45}, "negative": {"below": 45}},
    }
    if column == "grade":
        data, references["referable"] = {}, GRADED | {"column": "grade"}
    endpoints = {
        name: {"role": "primary", "metric": "sensitivity", "reference": name, "assume": {"value": 0.9}}
        for name in order
    }
    size = SIZE | {"prevalences": {order[1]: 0.4}}
    results = rehearse_endpoints(tmp_path, endpoints, data, reference=None, references=references, sample_size=size)
    for finding in results.endpoints.values():
        assert finding.estimate == pytest.approx(0.9, abs=0.03)
        assert finding.n == pytest.approx(1200, abs=90)


@pytest.mark.parametrize("has_levels", [False, True])
@pytest.mark.parametrize(
    ("values", "levels"),
    [
        (["yes"], ["no", "yes", "old"]),
        ([0], [0, 1, 2]),
        ([1], [0, 1]),
        ([2, 5], [1, 2, 3, 5]),
        ({"not": [3]}, [4, 3, 2]),
        ({"at_least": 35}, [10, 20, 43]),
    ],
    ids=str,
)
def test_open_condition_follows_assumptions(tmp_path, values, levels, has_levels):
    data = {"derive": {"truth": {"any": [{"x": values}]}}, "levels": {"x": levels} if has_levels else {}}
    endpoints = {"se": {"role": "primary", "metric": "sensitivity", "assume": {"value": 0.9}}}
    finding = rehearse_endpoints(tmp_path, endpoints, data).endpoints["se"]
    assert finding.estimate == pytest.approx(0.9, abs=0.03)
    assert finding.n == pytest.approx(1200, abs=90)


def test_every_use_of_a_column_takes_its_levels(tmp_path):
    levels = {column: ["a", "b", "c"] for column in ("site", "quality", "unused", "first", "second")}
    data = {
        "levels": levels | {"age": [70, 30, 50], "score": [5, 4, 3, 2, 1]},
        "derive": {"final": {"coalesce": ["first", "second"]}},
        "exclude": [{"reason": "Poor", "where": {"quality": ["c"]}}],
    }
    endpoint = {"role": "primary", "metric": "proportion", "event": {"final": {"not": ["a"]}}, "between": "arms"}
    results = rehearse_endpoints(
        tmp_path,
        {"rate": endpoint | {"stratify": ["site"]}, "auc": {"metric": "auc", "assume": {"value": 0.9}}},
        data,
        arms={"column": "arm", "test": "ai", "control": "usual"},
        subgroups={"age": {"column": "age", "cuts": [50]}},
    )
    assert results.endpoints["auc"].estimate > 0.8
    assert 0 < results.flow.steps[0].rows < 100


@pytest.mark.parametrize("label", ["a", "u", "any", "other"])
def test_unlisted_label_does_not_resemble_an_excluded_one(tmp_path, label):
    data = {"exclude": [{"reason": "Poor", "where": {"quality": [label]}}]}
    endpoints = {"se": {"role": "primary", "metric": "sensitivity", "assume": {"value": 0.9}}}
    results = rehearse_endpoints(tmp_path, endpoints, data)
    assert results.endpoints["se"].estimate == pytest.approx(0.9, abs=0.03)
