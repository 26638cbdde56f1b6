"""Thresholds from tuning data, and keeping those data apart from the test set."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_curve

import planlock
from planlock.stats.sizing.threshold import choose_threshold
from tests.studies import FDA_TABLE, Study

# Negatives score 0.1 to 1.0, and positives 0.35, 0.75, 0.85, 0.95 and 1.5.
ROWS = [(0, score / 10) for score in range(1, 11)] + [(1, score) for score in (0.35, 0.75, 0.85, 0.95, 1.5)]


def write_tuned_study(directory, point=None, sign=1, tuning=None, **sections):
    point = {"data": "tuning.csv", **(point or {"rule": "youden"})}
    model = {"score": "score", "positive_when": "high" if sign > 0 else "low", "operating_point": point}
    study = Study(directory).write_files(models={"ai": model}, **sections)
    rows = "".join(f"tuner-{index},{truth},{sign * score}\n" for index, (truth, score) in enumerate(ROWS))
    (directory / "tuning.csv").write_text(tuning or f"id,truth,score\n{rows}")
    return study


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("point", "threshold"),
    [
        ({"rule": "youden"}, 0.75),
        ({"rule": "specificity", "target": 0.9}, 0.95),
        ({"rule": "sensitivity", "target": 0.8}, 0.75),
        ({"rule": "sensitivity", "target": 1}, 0.35),
    ],
)
def test_the_lock_turns_a_rule_into_an_observed_score(tmp_path, point, threshold, sign):
    assert (
        planlock.lock(write_tuned_study(tmp_path, point, sign).protocol).plan.models["ai"].threshold == sign * threshold
    )


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 8)), max_size=30))
def test_youden_agrees_with_scikit_learn(rows):
    truth, scores = map(np.array, zip((True, 9), (False, 0), *rows, strict=True))
    false, true, _ = roc_curve(truth, scores)
    cut = choose_threshold(truth, scores.astype(float), "youden", None)
    assert (scores[truth] >= cut.score).mean() - (scores[~truth] >= cut.score).mean() == pytest.approx(
        max(true - false)
    )


def test_rows_are_rolled_up_before_the_threshold_is_chosen(tmp_path):
    data = {"file": "data.csv", "cluster": "id", "roll_up": "mean"}
    study = write_tuned_study(tmp_path, tuning="id,truth,score\na,1,0.9\na,1,0.5\nb,0,0.8\nb,0,0.2\n", data=data)
    assert planlock.lock(study.protocol).plan.models["ai"].threshold == 0.7


def test_no_tuning_row_is_stored_and_the_audit_needs_none(tmp_path):
    study = write_tuned_study(tmp_path)
    results = study.lock_and_run()
    (tmp_path / "tuning.csv").unlink()
    assert results.operating_points["ai"].threshold == 0.75
    assert "4 of 5 positives and 7 of 10 negatives" in results.plan.models["ai"].operating_point.rule_description
    assert planlock.audit(study.output_directory, data=study.data).passed
    stored = [
        path.read_bytes()
        for directory in (study.lock, study.output_directory)
        for path in directory.rglob("*")
        if path.is_file()
    ]
    assert not any(b"tuner-" in content for content in stored)


@pytest.mark.parametrize("name", ["data.csv", "./sub/../data.csv", "link.csv"])
def test_the_lock_refuses_the_test_set_by_its_path(tmp_path, name):
    study = write_tuned_study(tmp_path, {"rule": "youden", "data": name})
    (tmp_path / "link.csv").hardlink_to(study.data)
    with pytest.raises(planlock.ProtocolError, match="is the test set"):
        planlock.lock(study.protocol)


def test_the_run_refuses_a_copy_even_without_identifiers(tmp_path):
    study = write_tuned_study(tmp_path, tuning=FDA_TABLE, data={"file": "data.csv", "independent": True})
    with pytest.raises(planlock.DataError, match="threshold was chosen"):
        study.lock_and_run()


def test_the_run_refuses_a_shared_subject(tmp_path):
    study = write_tuned_study(tmp_path)
    study.data.write_text(FDA_TABLE + "tuner-3,0,0.1\n")
    with pytest.raises(planlock.DataError, match="1 of its 221 subjects"):
        study.lock_and_run()


def test_the_run_refuses_changed_tuning_data(tmp_path):
    study = write_tuned_study(tmp_path)
    planlock.lock(study.protocol)
    (tmp_path / "tuning.csv").write_text("id,truth,score\n")
    with pytest.raises(planlock.LockError, match="changed since the lock"):
        planlock.run(study.protocol, study.output_directory)


@pytest.mark.parametrize(
    ("point", "tuning", "words"),
    [
        (None, "id,truth,score\na,1,0.9\n", "positive and negative rows"),
        (None, "id,truth,score\na,1,0.1\nb,0,0.9\n", "positive_when"),
        (None, "truth,score\n1,0.9\n0,0.1\n", "id"),
        ({"rule": "specificity", "target": 0.9}, "id,truth,score\na,1,0.1\nb,0,0.9\n", "Lower `target`"),
        ({"rule": "specificity"}, None, "target: 0.90"),
        ({"rule": "youden", "threshold": 0.5}, None, "either"),
    ],
)
def test_a_rule_that_cannot_be_applied_is_refused(tmp_path, point, tuning, words):
    with pytest.raises(planlock.PlanlockError, match=words):
        planlock.lock(write_tuned_study(tmp_path, point, tuning=tuning).protocol)
