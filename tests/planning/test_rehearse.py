"""Rehearsals: on synthetic data for any plan, and on development data but never on the test set."""

import shutil

import pytest
import yaml

import planlock
from tests.studies import FDA_TABLE, ROOT, Study

CLASSES = {"column": "grade", "classes": ["low", "middle", "high"]}
TANGLED = {
    "shared columns": {
        "data": {
            "file": "data.xlsx",
            "sheet": "Reads",
            "id": "image",
            "cluster": "patient",
            "decimal": "comma",
            "labels": {"file": "labels.csv", "per": "cluster"},
            "on_missing": "worst_case",
            "on_indeterminate": "positive",
            "exclude": [
                {"reason": "Closed", "where": {"Site": ["c"]}},
                {"reason": "Both", "where": {"x": [1], "y": [2]}},
            ],
        },
        "reference": {"panel": ["r1", "r2", "r3"], "positive": ["a", "b"], "negative": ["n"], "indeterminate": ["?"]},
        "models": {
            "ai": {
                "score": "s",
                "positive_when": "low",
                "operating_point": {"threshold": 40},
                "indeterminate": ["fail"],
            },
            "unused": {"label": "call", "positive": ["yes, refer"], "negative": ["no"]},
        },
        "endpoints": {
            "se": {"role": "primary", "metric": "sensitivity", "model": "ai", "where": {"site": ["a"], "z": ["k"]}},
            "severe": {
                "metric": "proportion",
                "event": {"harm": ["severe"]},
                "non_event": ["mild", "none"],
                "better": "lower",
            },
            "any": {
                "metric": "proportion",
                "event": {"harm": ["severe", "mild"]},
                "non_event": ["none"],
                "better": "lower",
            },
        },
        "subgroups": {
            "site": {"column": "site", "levels": ["a", "b"], "crossed_with": {"column": "age", "cuts": [0]}},
            "score": {"column": "s", "cuts": [40]},
        },
    },
    "values, rolled up": {
        "data": {"file": "data.csv", "cluster": "patient", "roll_up": "mean"},
        "reference": {"value": "truth"},
        "models": {"ai": {"value": "a"}, "seg": {"measures": {"dice": "d", "hausdorff": "h", "seconds": "t"}}},
        "endpoints": {
            "mae": {"metric": "mae", "model": "ai", "assume": {"value": 3}},
            "h": {"metric": "median", "model": "seg", "measure": "hausdorff"},
        },
    },
    "classes": {
        "reference": CLASSES,
        "models": {"ai": {"probabilities": {"high": "p3", "low": "p1", "middle": "p2"}}, "doctor": {"label": "call"}},
        "endpoints": {
            "kappa": {"metric": "kappa", "model": "ai", "versus": "doctor", "weights": "linear"},
            "auc": {"metric": "auc", "model": "ai", "class": "high"},
        },
    },
    "ranking": {
        "data": {"file": "data.csv", "cluster": "user"},
        "endpoints": {"recall": {"metric": "recall_at_k", "k": 3, "query": "search"}},
    },
    "contradictory assumptions": {
        "endpoints": {
            name: {"metric": metric, "assume": {"value": value}}
            for name, (metric, value) in {
                "a": ("auc", 0.55),
                "b": ("sensitivity", 0.99),
                "c": ("specificity", 0.99),
            }.items()
        }
    },
    "a threshold still to be tuned": {
        "models": {"ai": {"probability": "p", "operating_point": {"rule": "youden", "data": "later.csv"}}}
    },
}


def assert_whole(results):
    assert (results.rehearsal, results.evidence) == ("synthetic", None)
    assert all(item.lower is not None and item.lower < item.upper for item in results.endpoints.values())


@pytest.mark.parametrize("name", TANGLED)
def test_any_plan_can_be_rehearsed(tmp_path, name):
    study = Study(tmp_path).write_files(**TANGLED[name])
    study.data.unlink()
    assert_whole(planlock.rehearse(study.protocol, study.output_directory, report=False))


@pytest.mark.parametrize("example", sorted(path.parent.name for path in ROOT.glob("protocols/*/protocol.yaml")))
def test_every_example_can_be_rehearsed_without_assumptions(tmp_path, example):
    values = yaml.load((ROOT / "protocols" / example / "protocol.yaml").read_text("utf-8"), yaml.BaseLoader)
    for endpoint in values["endpoints"].values():
        endpoint.pop("assume", None)
    values["sample_size"], values["bootstrap"] = {"subjects": 20 if "masks" in values else 200}, {"resamples": 1000}
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(values, sort_keys=False))
    results = planlock.rehearse(tmp_path / "study.yaml", tmp_path / "out", report=False)
    assert results.flow.subjects_read == values["sample_size"]["subjects"]
    assert all(item.estimate is not None for item in results.endpoints.values())


@pytest.mark.parametrize("example", sorted(path.parent.name for path in ROOT.glob("protocols/*/protocol.yaml")))
def test_every_example_can_be_rehearsed_with_its_assumptions(tmp_path, monkeypatch, example):
    # Sizing takes seconds, and has its own tests.
    monkeypatch.setattr("planlock.workflow.rehearse.compute_planned_size", lambda plan: None)
    protocol = shutil.copy(ROOT / "protocols" / example / "protocol.yaml", tmp_path)
    if "\nmasks:" in (ROOT / "protocols" / example / "protocol.yaml").read_text("utf-8"):
        monkeypatch.setattr("planlock.workflow.rehearse._MAX_SUBJECT_COUNT", 20)
    results = planlock.rehearse(protocol, tmp_path / "out", report=False)
    assert all(item.estimate is not None for item in results.endpoints.values())


MEAN = {"metric": "mean", "column": "x", "better": "lower", "assume": {"value": 3, "sd": 3}}
RATE = {"metric": "rate", "column": "count", "exposure": "days", "better": "lower"}
DERIVED_MEAN = {"metric": "mean", "column": "y", "better": "lower"}
COLUMN_USES = {
    "exposure": ({}, {"mean": MEAN, "rate": RATE | {"exposure": "x"}}),
    "exposure first": ({}, {"rate": RATE | {"exposure": "x"}, "mean": MEAN}),
    "count": ({}, {"mean": MEAN, "rate": RATE | {"column": "x"}}),
    "weight": ({"weight": "x", "on_missing": "exclude"}, {"mean": MEAN}),
    "log": ({"derive": {"y": {"log": "x"}}}, {"mean": MEAN, "derived": DERIVED_MEAN}),
    "log of a minimum": (
        {"derive": {"least": {"minimum": ["x", "other"]}, "y": {"log": "least"}}},
        {"mean": MEAN, "derived": DERIVED_MEAN},
    ),
    "log of a score": ({"derive": {"y": {"log": "score"}}}, {"auc": {"metric": "auc"}, "derived": DERIVED_MEAN}),
    "count as denominator": ({"derive": {"y": {"ratio": ["cost", "count"]}}}, {"rate": RATE, "derived": DERIVED_MEAN}),
}


@pytest.mark.parametrize("name", COLUMN_USES)
def test_a_synthetic_column_satisfies_every_use(study, name):
    data, endpoints = COLUMN_USES[name]
    data = {"file": "data.csv", "id": "id", **data}
    study.write_files(data=data, models={"ai": {"score": "score"}}, endpoints=endpoints)
    results = planlock.rehearse(study.protocol, study.output_directory, report=False)
    assert_whole(results)
    if "mean" in endpoints and name != "weight":
        # Four standard errors of the mean of 400 subjects.
        assert results.endpoints["mean"].estimate == pytest.approx(3, abs=4 * 3 / 20)


def test_synthetic_data_follow_the_assumptions(study):
    study.write_files(
        endpoints={"se": {"metric": "sensitivity", "assume": {"value": 0.6, "half_width": 0.02}}},
        sample_size={"prevalence": 0.5},
    )
    finding = planlock.rehearse(study.protocol, study.output_directory, report=False).endpoints["se"]
    assert finding.estimate == pytest.approx(0.6, abs=0.03)
    assert finding.upper - finding.lower == pytest.approx(0.04, abs=0.002)


def test_a_run_on_rehearsed_bytes_is_already_seen(study):
    copy = shutil.copy(study.data, study.directory / "development.csv")
    rehearsed = planlock.rehearse(study.protocol, study.directory / "rehearsal", data=copy, report=False)
    results = study.lock_and_run()
    assert (rehearsed.rehearsal, rehearsed.plan_sha256) == ("development", results.plan_sha256)
    assert rehearsed.endpoints["se"].estimate == results.endpoints["se"].estimate == 44 / 51
    assert results.evidence.already_seen


def test_other_data_leave_the_test_set_unseen(study):
    (study.directory / "development.csv").write_text(FDA_TABLE.replace("subject", "other"))
    planlock.rehearse(study.protocol, study.directory / "one", data=study.directory / "development.csv", report=False)
    planlock.rehearse(study.protocol, study.directory / "two", report=False)
    assert not study.lock_and_run().evidence.already_seen


def test_the_test_set_is_refused_by_path_and_once_bound_by_digest(study):
    rehearsal = study.directory / "rehearsal"
    with pytest.raises(planlock.LockError, match="own test set"):
        planlock.rehearse(study.protocol, rehearsal, data=study.directory / "." / "data.csv")
    study.lock_and_run()
    with pytest.raises(planlock.LockError, match="a copy"):
        planlock.rehearse(study.protocol, rehearsal, data=shutil.copy(study.data, study.directory / "copy.csv"))
    assert not rehearsal.exists()


def test_the_labels_of_the_test_set_are_refused(study):
    study.write_files(data={"file": "data.csv", "id": "id", "labels": {"file": "labels.csv"}})
    with pytest.raises(planlock.UsageError, match="--labels"):
        planlock.rehearse(study.protocol, study.output_directory, data=study.directory / "other.csv")
    with pytest.raises(planlock.LockError, match="labels of the plan’s own"):
        planlock.rehearse(
            study.protocol,
            study.output_directory,
            data=study.directory / "other.csv",
            labels=study.directory / "labels.csv",
        )
