import re
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import yaml

import planlock
from planlock.errors import DataError, ProtocolError
from planlock.plan_checks.load import read_protocol
from planlock.plan_checks.resolve import resolve_plan
from planlock.provenance.administrative_amendments import is_administrative_change
from planlock.reporting.study_report import build_study_report
from tests.listing.helpers import assert_all_verified, requires_r, run_verify_script
from tests.reporting.helpers import get_rows
from tests.studies import ROOT
from tests.survival.cohorts import ARMS, HORIZON, MODELS, REFERENCE, build_endpoint, draw_cohort, write_study

ROWS = draw_cohort()
AUC = {"auc": build_endpoint("auc", model="a", role="primary", hypothesis={"type": "superiority", "goal": 0.5})}
RATIO = {"metric": "hazard_ratio", "between": "arms"}
FOLLOW_UP = {"time": 20, "risk": 0.4, "shortest": 10, "longest": 50}
MODEL_METRICS = [
    "harrell_c",
    "uno_c",
    "auc",
    "brier",
    "observed_expected",
    "calibration_slope",
    "sensitivity",
    "specificity",
    "ppv",
    "npv",
]
ENDPOINTS = {
    **{name: build_endpoint(name, model="a") for name in MODEL_METRICS},
    **{f"paired_{name}": build_endpoint(name, model="a", versus="b") for name in ("harrell_c", "uno_c", "ppv")},
    "benefit": build_endpoint("net_benefit", model="a", risk_threshold=0.3),
    "band": build_endpoint("band_risk", model="a", band="high"),
    "rmst": build_endpoint("rmst"),
    "early_band_ratio": build_endpoint("hazard_ratio", model="a", bands=["high", "low"]),
    "incidence": build_endpoint("cumulative_incidence", model="a", bands=["high", "low"], scale="ratio"),
    "band_ratio": {"metric": "hazard_ratio", "model": "a", "bands": ["high", "low"]},
}
ARM_ENDPOINTS = {
    "survival": build_endpoint("survival", between="arms"),
    "rmst_gain": build_endpoint("rmst", between="arms"),
    "ratio": RATIO,
    "adjusted": RATIO | {"stratify": ["stage"], "adjust": {"numeric": ["age"]}},
    "fine_gray": RATIO | {"hazard": "subdistribution"},
    "early_fine_gray": RATIO | {"hazard": "subdistribution", "horizon": HORIZON},
}


@pytest.mark.parametrize(
    ("endpoint", "sections", "message"),
    [
        ({"metric": "auc", "model": "a"}, {}, "needs `horizon`"),
        ({"metric": "f1", "model": "a"}, {}, "not defined for a time-to-event reference"),
        (
            {"metric": "harrell_c", "model": "a"},
            {"reference": {"column": "status", "positive": [1], "negative": [0]}},
            "needs a time-to-event",
        ),
        (AUC["auc"], {"reference": {"column": "status", "positive": [1], "negative": [0]}}, "takes no `horizon`"),
        (AUC["auc"], {"reference": REFERENCE | {"censored": []}}, "needs `censored`"),
        (AUC["auc"], {"reference": REFERENCE | {"competing": [1]}}, "competing"),
        (AUC["auc"], {"models": {"a": {"probability": {10: "a"}}}}, "gives risks at 10, and `horizon` is 20"),
        (AUC["auc"], {"data": {"file": "data.csv", "cluster": "site", "roll_up": "maximum"}}, "roll_up"),
        (RATIO | {"adjust": {"numeric": ["time"]}}, {"arms": ARMS}, "holds the follow-up"),
        ({"metric": "hazard_ratio"}, {}, "compares two groups"),
        (RATIO | {"scale": "difference"}, {"arms": ARMS}, "has no `scale: difference`"),
        ({"metric": "hazard_ratio", "model": "a", "bands": ["high", "mid"]}, {}, "no band `mid`"),
        (build_endpoint("rmst", model="b", bands=["high", "low"]), {}, "no risk bands"),
    ],
)
def test_an_invalid_plan_is_refused(study, endpoint, sections, message):
    with pytest.raises(ProtocolError, match=message):
        planlock.lock(write_study(study, {"endpoint": endpoint}, **sections).protocol)


def test_one_risk_column_is_refused_at_two_horizons(study):
    endpoints = {f"at_{horizon}": build_endpoint("brier", model="a", horizon=horizon) for horizon in (10, 20)}
    with pytest.raises(ProtocolError, match="cannot be the risk at both 10 and 20"):
        planlock.lock(write_study(study, endpoints).protocol)


@pytest.mark.parametrize(
    ("column", "value", "message"), [("time", -3, "-3"), ("time", None, "without its time"), ("status", 7, "not among")]
)
def test_bad_data_are_refused(study, column, value, message):
    rows = ROWS.astype({column: object})
    rows.loc[5, column] = value
    with pytest.raises(DataError, match=message):
        write_study(study, AUC, rows).lock_and_run()


def test_a_horizon_beyond_follow_up_is_not_estimable(study):
    finding = write_study(study, {"auc": AUC["auc"] | {"horizon": 500}}).lock_and_run().endpoints["auc"]
    assert (finding.estimate, finding.verdict) == (None, "not_estimable")


def test_follow_up_from_two_dates_equals_the_column(study):
    entry = pd.Timestamp("2020-02-01") + pd.to_timedelta(ROWS.age, "D")
    rows = ROWS.assign(entry=entry, exit=entry + pd.to_timedelta(ROWS.time, "D")).drop(columns="time")
    data = {"file": "data.csv", "id": "id", "derive": {"time": {"difference": ["exit", "entry"], "unit": "days"}}}
    write_study(study, AUC, rows, data=data)
    assert planlock.rehearse(study.protocol, study.directory / "rehearsal", report=False).endpoints["auc"].lower > 0.5
    expected = planlock.estimate("auc", ROWS.status, ROWS.a, time=ROWS.time, horizon=HORIZON)
    assert study.lock_and_run().endpoints["auc"].lower == pytest.approx(expected.lower)


def test_each_horizon_reads_its_own_risk_column(study):
    endpoints = {column: build_endpoint("brier", horizon=horizon) for horizon, column in ((30, "b"), (10, "a"))}
    results = write_study(study, endpoints, models={"ai": {"probability": {30: "b", 10: "a"}}}).lock_and_run()
    for column, endpoint in endpoints.items():
        expected = planlock.estimate("brier", ROWS.status, ROWS[column], time=ROWS.time, horizon=endpoint["horizon"])
        assert results.endpoints[column].estimate == pytest.approx(expected.estimate)


@pytest.mark.parametrize("hazard", ["cause_specific", "subdistribution"])
def test_a_hazard_ratio_between_bands_reads_the_risk_and_the_follow_up_of_its_horizon(study, hazard):
    models = {"ai": {"probability": {10: "b", HORIZON: "a"}, "bands": MODELS["a"]["bands"]}}
    endpoint = build_endpoint("hazard_ratio", bands=["high", "low"], hazard=hazard)
    finding = write_study(study, {"ratio": endpoint}, models=models).lock_and_run().endpoints["ratio"]
    status, time = ROWS.status.where(ROWS.time <= HORIZON, 0), ROWS.time.clip(upper=HORIZON)
    expected = planlock.estimate("hazard_ratio", status, ROWS.a >= 0.4, time=time, hazard=hazard)
    assert (finding.estimate, finding.lower) == pytest.approx((expected.estimate, expected.lower))


def test_worst_case_imputation_lowers_the_auc(study):
    rows = ROWS.assign(a=ROWS.a.mask(ROWS.index % 10 == 0))
    results = write_study(
        study, AUC, rows, data={"file": "data.csv", "id": "id", "on_missing": "worst_case"}
    ).lock_and_run()
    is_case = (ROWS.status == 1) & (ROWS.time <= HORIZON)
    expected = planlock.estimate("auc", ROWS.status, rows.a.fillna(2 - 3.0 * is_case), time=ROWS.time, horizon=HORIZON)
    assert results.endpoints["auc"].estimate == pytest.approx(expected.estimate)


def test_curves_are_exact_at_their_points_and_disclose_no_single_time(study):
    rows = ROWS.assign(time=ROWS.time + np.random.default_rng(0).uniform(0.01, 0.99, len(ROWS)))
    results = write_study(study, AUC | ARM_ENDPOINTS, rows, arms=ARMS).lock_and_run()
    assert results.survival.cohort.incidence is None
    for arm, summary in results.survival.arms.items():
        arm_rows = rows[rows.arm == int(arm)]
        event_counts = np.histogram(arm_rows.time[arm_rows.status == 1], summary.incidence.x)[0]
        assert event_counts[event_counts > 0].min() >= 5
        assert all(earlier[1] - later[1] not in range(1, 5) for earlier, later in pairwise(summary.at_risk))
        assert summary.median_follow_up not in set(rows.time)
        time, incidence = summary.incidence.x[3], summary.incidence.y[3]
        expected = planlock.estimate("cumulative_incidence", arm_rows.status, time=arm_rows.time, horizon=time)
        assert incidence == pytest.approx(expected.estimate)
    counts = [f"{count}" for count in ROWS.status.value_counts()[[1, 2, 0]]]
    document = build_study_report(results, {})
    assert [cell.split()[0] for cell in get_rows(document, "follow-up-counts")[0][2:5]] == counts
    assert len(get_rows(document, "hazard-ratio-tests")) == 4


def test_subgroups_and_the_audit_work_on_a_trial(study):
    ratio = RATIO | {"role": "primary", "hypothesis": {"type": "superiority", "test": "log_rank"}}
    subgroups = {"stage": {"column": "stage", "levels": ["I", "II", "III"], "heterogeneity": True}}
    results = write_study(study, {"ratio": ratio}, arms=ARMS, models=None, subgroups=subgroups).lock_and_run()
    rows = ROWS[ROWS.stage == "II"]
    expected = planlock.estimate("hazard_ratio", rows.status, rows.arm, time=rows.time)
    assert results.subgroups["stage"].levels["II"]["ratio"].upper == pytest.approx(expected.upper)
    p_value = results.endpoints["ratio"].p_value
    assert (p_value < 0.5) == (results.endpoints["ratio"].estimate < 1)
    assert 2 * min(p_value, 1 - p_value) == pytest.approx(results.survival.hazard_ratios["ratio"].log_rank_p_value)
    assert planlock.audit(study.output_directory, data=study.data).passed


@pytest.mark.parametrize(
    ("change", "is_administrative"),
    [({"time": "days"}, True), ({"event": [1, 3]}, True), ({"event": [2], "competing": [1]}, False)],
)
def test_an_amendment_may_add_a_status_but_not_move_one(study, change, is_administrative):
    before, after = (
        resolve_plan(read_protocol(write_study(study, AUC, reference=reference).protocol))
        for reference in (REFERENCE, REFERENCE | change)
    )
    assert is_administrative_change(before, after) == is_administrative


@requires_r
@pytest.mark.parametrize("data_keys", [{}, {"cluster": "site"}, {"weight": "weight"}], ids=str)
def test_the_r_script_verifies_every_metric(study, data_keys):
    sections = (
        {"endpoints": ENDPOINTS} if "weight" in data_keys else {"endpoints": ENDPOINTS | ARM_ENDPOINTS, "arms": ARMS}
    )
    write_study(study, data={"file": "data.csv", "id": "id", **data_keys}, **sections).lock_and_run()
    assert_all_verified(run_verify_script(study))


WARD_ARMS = ARMS | {"randomised_by": "ward"}


@requires_r
def test_the_r_script_verifies_a_cluster_randomised_trial(study):
    rows = ROWS.assign(ward=2 * (ROWS.site % (4 + 6 * ROWS.arm)) + ROWS.arm)
    write_study(study, ARM_ENDPOINTS, rows, arms=WARD_ARMS, models=None).lock_and_run()
    assert_all_verified(run_verify_script(study))


def test_an_uncensored_rmst_difference_of_clusters_is_the_cr2_difference_of_means(study):
    rows = ROWS.assign(
        ward=2 * (ROWS.site % (4 + 6 * ROWS.arm)) + ROWS.arm, status=1, capped=ROWS.time.clip(0, HORIZON)
    )
    endpoints = {
        "rmst": build_endpoint("rmst", between="arms", interval="ipcw_wald"),
        "mean": {"metric": "mean", "column": "capped", "between": "arms", "interval": "cr2"},
    }
    rmst, mean = write_study(study, endpoints, rows, arms=WARD_ARMS, models=None).lock_and_run().endpoints.values()
    assert (rmst.lower, rmst.upper) == pytest.approx((mean.lower, mean.upper))


def test_an_arm_of_one_cluster_has_no_interval(study):
    rows = ROWS.assign(ward=ROWS.arm * (1 + ROWS.site % 3))
    results = write_study(study, ARM_ENDPOINTS, rows, arms=WARD_ARMS, models=None).lock_and_run()
    for finding in results.endpoints.values():
        assert finding.lower is None
        assert "two independent units in each group; found 1" in finding.reason


@pytest.mark.parametrize("test_keys", [{}, {"test": "log_rank"}], ids=str)
def test_a_higher_hazard_can_be_the_claim(study, test_keys):
    ratio = {
        "metric": "hazard_ratio",
        "model": "a",
        "role": "primary",
        "hypothesis": {"type": "superiority", **test_keys},
    }
    endpoints = {
        "higher": ratio | {"bands": ["high", "low"], "better": "higher"},
        "lower": ratio | {"bands": ["low", "high"]},
    }
    higher, lower = write_study(study, endpoints).lock_and_run().endpoints.values()
    assert (higher.verdict, lower.verdict) == ("met", "met")
    assert higher.p_value == pytest.approx(lower.p_value, rel=1e-6, abs=0)


def test_a_rehearsal_estimates_every_metric(study):
    write_study(study, ENDPOINTS | ARM_ENDPOINTS, arms=ARMS, models=MODELS)
    results = planlock.rehearse(study.protocol, study.directory / "rehearsal", report=False)
    assert [name for name, finding in results.endpoints.items() if finding.lower is None] == []


def test_a_hazard_ratio_needs_schoenfelds_events_and_has_its_power(study):
    ratio = RATIO | {"role": "primary", "hypothesis": {"type": "superiority"}, "assume": {"value": 0.5}}
    write_study(study, {"ratio": ratio}, arms=ARMS, models=None, sample_size={"follow_up": FOLLOW_UP})
    sizing = planlock.plan(study.protocol, simulate=True, studies=200)
    # The probability of an event before a censoring time that is uniform from 10 to 50, in each arm.
    hazards = -np.log(0.6) / 20 * np.array([0.5, 1])
    probabilities = 1 - (np.exp(-10 * hazards) - np.exp(-50 * hazards)) / (40 * hazards)
    event_count = (1.960 + 0.842) ** 2 / np.log(0.5) ** 2 * probabilities.sum() ** 2 / probabilities.prod()
    assert sizing.endpoints["ratio"].events == np.ceil(event_count)
    assert sizing.simulation.success.share == pytest.approx(0.8, abs=0.08)
    assert sizing.simulation.margins[0].false_claim.share < 0.06


def test_the_protocol_in_the_manual_can_be_rehearsed(study):
    page = (ROOT / "docs/time-to-event.md").read_text(encoding="utf-8")
    sections = yaml.safe_load(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    del sections["endpoints"]["auc"]["hypothesis"]
    sections["sample_size"]["subjects"] = 3000
    study.write_files(**sections)
    results = planlock.rehearse(study.protocol, study.directory / "rehearsal", report=False)
    assert results.endpoints["auc"].estimate == pytest.approx(0.78, abs=0.03)
