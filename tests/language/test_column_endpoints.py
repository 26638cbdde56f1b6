"""Endpoints that summarise a column, with no model."""

import pytest
from scipy import stats

import planlock
from planlock.errors import DataError, ProtocolError
from tests.studies import Study, build_csv

ARMS = {"column": "arm", "test": "ai", "control": "usual"}
TEST_VALUES, CONTROL_VALUES = [3, 5, 8, 13, 2, 9, 4], [10, 12, 7, 30, 16, 11, 9]
TABLE = build_csv(
    "arm,delay", {f"ai,{value}": 1 for value in TEST_VALUES} | {f"usual,{value}": 1 for value in CONTROL_VALUES}
)
DELAY = {"role": "primary", "metric": "mean", "column": "delay", "better": "lower", "unit": "min"}


def write_study(directory, table=TABLE, data=None, **endpoint_keys):
    data = data or {"file": "data.csv", "id": "id"}
    endpoints = {"delay": DELAY | endpoint_keys}
    return Study(directory).write_files(table, data=data, reference=None, models=None, arms=ARMS, endpoints=endpoints)


def test_difference_of_means_equals_welch_interval(tmp_path):
    finding = write_study(tmp_path, between="arms", interval="t").lock_and_run().endpoints["delay"]
    expected = stats.ttest_ind(TEST_VALUES, CONTROL_VALUES, equal_var=False).confidence_interval()
    assert (finding.lower, finding.upper) == pytest.approx(expected)


@pytest.mark.parametrize(("metric", "expected"), [("mean", 44 / 95), ("median", 5 / 11)])
def test_ratio_between_arms(tmp_path, metric, expected):
    finding = write_study(tmp_path, metric=metric, between="arms", scale="ratio").lock_and_run().endpoints["delay"]
    assert finding.estimate == pytest.approx(expected)
    assert 0 < finding.lower < expected < finding.upper


def test_negative_value_in_ratio_is_bad_data(tmp_path):
    study = write_study(tmp_path, TABLE.replace("ai,8", "ai,-8"), between="arms", scale="ratio")
    with pytest.raises(DataError, match=r"line 4.*is negative"):
        study.lock_and_run()


@pytest.mark.parametrize(("roll_up", "expected"), [("mean", 12), ("maximum", 14)])
def test_roll_up_combines_a_subjects_values(tmp_path, roll_up, expected):
    table = "patient,arm,delay\n" + "".join(f"p{index},ai,{value}\n" for index in range(8) for value in (10, 14))
    data = {"file": "data.csv", "cluster": "patient", "roll_up": roll_up}
    assert write_study(tmp_path, table, data).lock_and_run().endpoints["delay"].estimate == expected


@pytest.mark.parametrize(
    ("keys", "message"),
    [({"measure": "dice"}, "takes no `measure`"), ({"column": "id"}, "identifiers"), ({"model": "ai"}, "no model")],
)
def test_invalid_keys_are_refused(tmp_path, keys, message):
    with pytest.raises(ProtocolError, match=message):
        planlock.lock(write_study(tmp_path, **keys).protocol)


def test_rehearsal_follows_assumptions(tmp_path):
    hypothesis, assume = {"type": "superiority"}, {"value": 38, "versus": 40, "sd": 10}
    study = write_study(tmp_path, between="arms", scale="ratio", hypothesis=hypothesis, assume=assume)
    results = planlock.rehearse(study.protocol, study.output_directory, report=False)
    estimates = [part.estimate for part in results.endpoints["delay"].parts.values()]
    assert estimates == pytest.approx([38, 40], abs=1.5)
