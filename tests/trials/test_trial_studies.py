"""Trials from the protocol to the report."""

import re

import numpy as np
import pytest
from scipy import stats

import planlock
from planlock.designs.rates.simulate import RatesGenerator
from planlock.reporting.study_report import build_study_report
from planlock.stats.sizing.latent import RandomStream
from tests.docs.test_manual import DOCS, extract_code_blocks
from tests.listing.helpers import assert_all_verified, requires_r, run_verify_script
from tests.reporting.helpers import get_prose, get_rows
from tests.studies import Study
from tests.trials.cohorts import ADJUST, ARMS, EVENT, MEAN, RATE, SHIFT, SUPERIORITY, simulate_trial, write_trial

TRIAL = simulate_trial()
CLUSTERED_ARMS = ARMS | {"randomised_by": "ward"}
THREE_ARMS = ARMS | {"test": ["other", "new"]}
EXCLUDE = {"on_missing": "exclude"}
FAST = {"bootstrap": {"resamples": 1000}}


@pytest.mark.parametrize(
    ("endpoint", "arms", "message"),
    [
        (SHIFT | {"adjust": ADJUST}, ARMS, "takes no `adjust`"),
        (MEAN | {"stratify": ["site"]}, ARMS, "takes no `stratify`"),
        (EVENT | {"between": None, "adjust": ADJUST}, ARMS, "only to a comparison"),
        (EVENT | {"adjust": ADJUST, "stratify": ["ward"]}, ARMS, "takes no covariates"),
        (EVENT | {"stratify": ["site"]}, CLUSTERED_ARMS, "assumes independent rows"),
        (EVENT | {"interval": "miettinen_nurminen"}, CLUSTERED_ARMS, "assumes independent rows"),
        (EVENT | {"adjust": {"categorical": ["ward"]}}, CLUSTERED_ARMS, "names the randomised clusters"),
        (EVENT | {"adjust": {"numeric": ["event"]}}, ARMS, "holds this endpoint’s outcome"),
        (EVENT | {"adjust": {"numeric": ["age"], "categorical": ["Age"]}}, ARMS, "listed twice"),
        (EVENT | {"adjust": {}}, ARMS, "No covariate is named"),
        (MEAN | {"scale": "odds_ratio"}, ARMS, "An odds ratio compares a proportion"),
        (SHIFT | {"between": None}, ARMS, "is a comparison of parallel arms"),
        (RATE | {"exposure": None}, ARMS, "needs `column` and `exposure`"),
        (MEAN | {"exposure": "years"}, ARMS, "takes no `exposure`"),
        (EVENT, THREE_ARMS, "does not say which it compares"),
        (EVENT | {"arm": "usual"}, THREE_ARMS, "is not in `arms.test`"),
        (EVENT | {"arm": "new"}, ARMS | {"test": ["new", "usual"]}, "usual"),
    ],
)
def test_invalid_plan_is_refused(study, endpoint, arms, message):
    write_trial(study, TRIAL, {"effect": {key: value for key, value in endpoint.items() if value is not None}}, arms)
    with pytest.raises(planlock.ProtocolError, match=re.escape(message)):
        planlock.lock(study.protocol)


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("ward", "w1", "a cluster is randomised as a whole"),
        ("ward", "", "is no identifier"),
        ("count", 1.5, "not a whole number"),
        ("years", "", "without an exposure"),
        ("age", "", "without a covariate"),
    ],
)
def test_invalid_cell_is_refused(study, column, value, message):
    frame = TRIAL.astype(object)
    frame.loc[frame.index[frame.arm == "new"][-1], column] = value
    write_trial(study, frame, {"rate": RATE | {"adjust": ADJUST | {"on_missing": "refuse"}}}, CLUSTERED_ARMS)
    with pytest.raises(planlock.DataError, match=message):
        study.lock_and_run()


def test_missing_covariates_are_imputed_and_labels_are_normalised(study):
    frame = TRIAL.assign(age=TRIAL.age.where(TRIAL.id % 9 > 0), site=TRIAL.site.where(TRIAL.id % 7 > 0))
    typed = frame.assign(site=frame.site.where(frame.id % 2 > 0, frame.site.str.upper()))
    results = write_trial(study, typed, {"risk": EVENT | {"adjust": ADJUST}}).lock_and_run()
    covariates = {"age": frame.age.fillna(frame.age.mean()), "site": frame.site.fillna("none recorded")}
    expected = planlock.estimate("proportion", None, frame.event, arm=frame.arm == "new", covariates=covariates)
    finding = results.endpoints["risk"]
    assert (finding.n, finding.estimate, finding.lower) == pytest.approx((200, expected.estimate, expected.lower))
    assert results.trial.missing_covariates == {"age": 23, "site": 29}
    assert -np.diff(list(results.trial.standardised_means["risk"].values()))[0] == pytest.approx(finding.estimate)


def test_separation_can_be_planned_as_not_estimable(study):
    endpoint = EVENT | SUPERIORITY | {"adjust": ADJUST | {"on_separation": "not_estimable"}}
    results = write_trial(
        study, TRIAL.assign(event=TRIAL.event * (TRIAL.arm == "new")), {"risk": endpoint}
    ).lock_and_run()
    assert results.endpoints["risk"].verdict == "not_estimable"
    assert "separation" in results.endpoints["risk"].reason


def test_cluster_trial_counts_subjects_and_clusters(study):
    data = {"exclude": [{"reason": "Ward closed", "where": {"closed": [1]}}]}
    frame = TRIAL.assign(closed=(TRIAL.ward == "w0") * 1)
    endpoints = {"risk": EVENT | SUPERIORITY, "resampled": EVENT | {"interval": "bootstrap_percentile"}}
    results = write_trial(study, frame, endpoints, CLUSTERED_ARMS, data, **FAST).lock_and_run()
    finding, subject_count = results.endpoints["risk"], int((frame.closed == 0).sum())
    assert (finding.method, finding.subjects, results.flow.subjects_analysed) == ("cr2", subject_count, subject_count)
    assert results.endpoints["resampled"].lower == pytest.approx(finding.lower, abs=0.03)
    report = build_study_report(results, {})
    assert [row[:3] for row in get_rows(report, "cluster-counts")] == [["new", "12", "11"], ["usual", "12", "12"]]
    assert "The unit of randomisation is the cluster" in get_prose(report)
    assert "treated as independent" not in get_prose(report)


def test_levels_that_share_clusters_are_compared_within_them(study):
    # With equal cluster sizes, the jackknife variance is that of the t test on the clusters' own differences between
    # the levels, times 12/11 × 23/24.
    row = np.arange(24 * 8)
    frame = TRIAL[: len(row)].assign(ward=row // 8, arm=np.where(row < 96, "new", "usual"), sex=row % 2)
    subgroups = {"sex": {"column": "sex", "levels": [0, 1], "heterogeneity": True}}
    results = write_trial(
        study, frame, {"risk": EVENT | SUPERIORITY}, CLUSTERED_ARMS, subgroups=subgroups
    ).lock_and_run()
    differences = np.diff(frame.groupby(["ward", "sex"]).event.mean().to_numpy().reshape(2, 12, 2))[..., 0]
    statistic = stats.ttest_ind(*differences).statistic / np.sqrt(12 / 11 * 23 / 24)
    assert results.subgroups["sex"].heterogeneity["risk"].p_value == pytest.approx(2 * stats.t.sf(abs(statistic), 22))


def test_each_test_arm_is_compared_with_the_control_alone(study):
    frame = simulate_trial(arm_names=("new", "other", "usual"))
    frame = frame.assign(event=frame.event.where((frame.arm != "other") | (frame.id % 5 > 0)))
    endpoints = {"new": EVENT | {"arm": "NEW", "adjust": ADJUST}, "other": MEAN | {"arm": "other"}}
    results = write_trial(study, frame, endpoints, THREE_ARMS, EXCLUDE, **FAST).lock_and_run()
    pair = frame[frame.arm != "other"]
    covariates = dict(pair[["age", "site"]])
    expected = planlock.estimate("proportion", None, pair.event, arm=pair.arm == "new", covariates=covariates)
    finding = results.endpoints["new"]
    assert (finding.estimate, finding.n, finding.left_out) == pytest.approx((expected.estimate, len(pair), 0))
    assert list(finding.parts) == ["new", "usual"]
    assert list(results.flow.arms) == ["other", "new", "usual"]
    assert "(other − usual)" in get_rows(build_study_report(results, {}), "estimates")[1][0]


@pytest.mark.parametrize("better", ["higher", "lower"])
def test_event_tipping_point_is_the_last_count_that_meets_the_hypothesis(study, better):
    frame = TRIAL.assign(event=(TRIAL.event if better == "higher" else 1 - TRIAL.event).where(TRIAL.id % 4 > 0))
    results = write_trial(study, frame, {"risk": EVENT | SUPERIORITY | {"better": better}}, data=EXCLUDE).lock_and_run()
    analysis, step = results.endpoints["risk"].diagnostics.missing_outcomes, -1 if better == "higher" else 1

    def is_met(test_events, control_events):
        events = frame.event.copy()
        for name, count in {"new": test_events, "usual": control_events}.items():
            events[events.isna() & (frame.arm == name)] = 1.0 * (np.arange(analysis.missing[name]) < count)
        result = planlock.estimate("proportion", None, events, arm=frame.arm == "new")
        return result.lower > 0 if better == "higher" else result.upper < 0

    points = [point for point in analysis.events if point.test_events not in (None, 0, analysis.missing["new"])]
    assert points
    for point in points:
        assert is_met(point.test_events, point.control_events)
        assert not is_met(point.test_events + step, point.control_events)


def test_report_states_when_no_missing_outcome_changes_the_conclusion(study):
    frame = TRIAL.assign(event=TRIAL.event.where(TRIAL.id > 1))
    results = write_trial(study, frame, {"risk": EVENT | SUPERIORITY}, data=EXCLUDE).lock_and_run()
    assert "the hypothesis is met whatever the numbers of events" in get_prose(build_study_report(results, {}))


def test_tipping_shift_is_the_limit_over_the_missing_fraction(study):
    frame = TRIAL.assign(score=TRIAL.score.where(TRIAL.id % 5 > 0))
    results = write_trial(study, frame, {"score": MEAN | SUPERIORITY}, data=EXCLUDE, **FAST).lock_and_run()
    finding, fractions = results.endpoints["score"], frame.score.isna().groupby(frame.arm).mean()
    expected = {"new": -finding.lower / fractions["new"], "usual": finding.lower / fractions["usual"]}
    assert finding.diagnostics.missing_outcomes.shifts == pytest.approx(expected)


@requires_r
@pytest.mark.parametrize("arms", [THREE_ARMS, THREE_ARMS | {"randomised_by": "ward"}], ids=["subjects", "clusters"])
def test_verify_script_reproduces_every_comparison(study, arms):
    frame = simulate_trial(arm_names=("new", "other", "usual"))
    frame = frame.assign(age=frame.age.where(frame.id % 9 > 0), event=frame.event.where(frame.id % 13 > 0))
    adjusted = {"adjust": ADJUST}
    endpoints = [SHIFT, RATE, RATE | adjusted | {"scale": "ratio"}, MEAN | adjusted]
    for scale in ("difference", "ratio", "odds_ratio"):
        endpoints += [EVENT | {"scale": scale}, EVENT | adjusted | {"scale": scale, "on_missing": "worst_case"}]
        if "randomised_by" not in arms:
            endpoints += [
                EVENT | {"scale": scale} | keys for keys in ({"stratify": ["site"]}, adjusted | {"interval": "ye"})
            ]
    if "randomised_by" not in arms:
        endpoints += [MEAN | adjusted | {"interval": "t"}, RATE | {"interval": "hc0"}, SHIFT | {"interval": "moses"}]
    named = {f"e{index}": endpoint | {"arm": "new"} for index, endpoint in enumerate(endpoints)}
    named["overall_rate"] = {key: value for key, value in RATE.items() if key != "between"}
    write_trial(study, frame, named, arms, EXCLUDE, **FAST).lock_and_run()
    assert_all_verified(run_verify_script(study))


@pytest.mark.parametrize(
    ("endpoint", "arms", "sample_size"),
    [
        (EVENT | {"assume": {"value": 0.55, "versus": 0.35}}, CLUSTERED_ARMS, {"cluster_size": 12, "icc": 0.05}),
        (
            RATE
            | {"arm": "new", "scale": "ratio", "assume": {"value": 1, "versus": 2, "exposure": 1, "dispersion": 0.5}},
            THREE_ARMS,
            {},
        ),
        (EVENT | {"arm": "new", "scale": "odds_ratio", "assume": {"value": 0.6, "versus": 0.3}}, THREE_ARMS, {}),
        (
            RATE | {"scale": "ratio", "assume": {"value": 0.6, "versus": 1, "exposure": 1.5, "dispersion": 0.8}},
            CLUSTERED_ARMS,
            {"cluster_size": 12, "icc": 0.1},
        ),
    ],
    ids=["clusters", "rate", "odds ratio", "rate in clusters"],
)
def test_planned_size_gives_the_target_power_in_simulated_trials(study, endpoint, arms, sample_size):
    write_trial(study, TRIAL, {"effect": endpoint | SUPERIORITY}, arms, sample_size=sample_size)
    simulation = planlock.plan(study.protocol, simulate=True, studies=200).simulation
    assert 0.72 < simulation.success.share < 0.92
    assert simulation.margins[0].false_claim.share < 0.06


@pytest.mark.parametrize("rate", [0.2, 4])
def test_simulated_counts_have_the_assumed_variance_and_icc(study, rate):
    assume = {"value": rate, "versus": rate, "exposure": 1, "dispersion": 0.5}
    sample_size = {"rows_per_subject": 2, "icc": 0.3}
    write_trial(study, TRIAL, {"rate": RATE | {"assume": assume}}, data={"cluster": "ward"}, sample_size=sample_size)
    plan = planlock.check(study.protocol).plan
    generator = RatesGenerator(plan, {"rate": plan.endpoints["rate"].assume})
    counts = generator.draw_cohort(100_000, RandomStream(0, 0)).rows.endpoint_values["rate"].values.reshape(-1, 2)
    assert [counts.mean(), counts.var()] == pytest.approx([rate, rate + 0.5 * rate**2], rel=0.03)
    assert np.corrcoef(counts.T)[0, 1] == pytest.approx(0.3, abs=0.015)


def test_protocol_of_the_manual_can_be_rehearsed(tmp_path):
    study = Study(tmp_path)
    study.protocol.write_text(extract_code_blocks(DOCS / "trials.md")[0][1], encoding="utf-8")
    results = planlock.rehearse(study.protocol, study.output_directory, report=False)
    assert all(finding.lower < finding.estimate < finding.upper for finding in results.endpoints.values())
