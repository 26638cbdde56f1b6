import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, special
from sklearn import metrics as sk

from planlock.catalogue.metrics import METRICS, get_metrics
from planlock.stats.resampling.engine import compute_replicates
from planlock.stats.statistic import Sample
from tests.stats.metric_cases import bind_metric, build_sample, list_parameter_sets, simulate_risks

EVERY_METRIC = [
    pytest.param(metric, parameters, id="-".join([name, *parameters]))
    for name, metric in get_metrics().items()
    for parameters in list_parameter_sets(metric)
    # Repeating a query's rows does not repeat the query, so tests/designs checks these.
    if not metric.per_query
]
UNITS = 8
RISKS = st.one_of(st.sampled_from([0.0, 0.25, 0.5, 0.75, 1.0]), st.integers(1, 999).map(lambda n: n / 1000))
ROWS = st.lists(st.tuples(st.booleans(), RISKS, st.integers(0, UNITS - 1)), min_size=1, max_size=30)
WEIGHTS = st.lists(st.lists(st.integers(0, 4), min_size=UNITS, max_size=UNITS), min_size=1, max_size=3)


def build_statistic(name, truth, output, **parameters):
    return bind_metric(
        METRICS[name], Sample(truth=np.array(truth), output=np.array(output), unit=np.arange(len(truth))), **parameters
    )


def compute_estimate(*arguments, **parameters):
    return build_statistic(*arguments, **parameters).estimate


def assert_weights_repeat_rows(metric, parameters, truth, risk, unit, weights):
    weighted = bind_metric(metric, build_sample(metric, truth, risk, unit), **parameters)(weights)
    for column, actual in zip(weights.T, weighted, strict=True):
        rows = np.repeat(np.arange(len(unit)), column[unit])
        repeated = bind_metric(
            metric, build_sample(metric, truth[rows], risk[rows], np.arange(len(rows))), **parameters
        )
        assert actual == pytest.approx(repeated.estimate, rel=1e-8, abs=1e-9, nan_ok=True)


@pytest.mark.parametrize(("metric", "parameters"), EVERY_METRIC)
@settings(max_examples=25)
@given(rows=ROWS, weights=WEIGHTS)
def test_weights_equal_repeated_rows(metric, parameters, rows, weights):
    columns = map(np.array, zip(*rows, strict=True))
    assert_weights_repeat_rows(metric, parameters, *columns, np.array(weights, np.uint8).T)


@pytest.mark.parametrize(("metric", "parameters"), EVERY_METRIC)
def test_weights_equal_repeated_rows_in_long_runs_and_wide_blocks(metric, parameters):
    truth, risk = simulate_risks(1500)
    random = np.random.default_rng(1)
    weights = random.poisson(1, (600, 66)).astype(np.uint8)
    weights[:, 0] = 255 * (random.random(600) < 0.05)
    unit = random.integers(0, 600, 1500)
    whole = bind_metric(metric, build_sample(metric, truth, risk, unit), **parameters)
    assert whole(weights)[[0, 63, 65]] == pytest.approx(whole(weights[:, [0, 63, 65]]), rel=1e-12)
    assert_weights_repeat_rows(metric, parameters, truth, risk, unit, weights[:, [0, 63, 65]])


@pytest.mark.parametrize(("metric", "parameters"), EVERY_METRIC)
def test_influence_is_the_derivative_by_a_unit_s_weight(metric, parameters):
    truth, risk = simulate_risks(2000)
    bound = bind_metric(
        metric, build_sample(metric, truth, risk.round(3).clip(0.01, 0.99), np.arange(2000) // 2), **parameters
    )
    influence = bound.compute_unit_influence()
    assert influence.sum() == pytest.approx(0, abs=1e-8)
    if metric.family in ("median", "curve_point"):
        # These are step functions of the weights, so only the variance can be compared.
        spread = compute_replicates([bound], np.zeros(1000, np.intp), 2000, 0).std()
        assert math.sqrt((influence**2).sum()) == pytest.approx(spread, rel=0.25)
    else:
        perturbation = np.eye(1000, 64, dtype=np.uint8)
        derivative = 200 * (bound(200 + perturbation) - bound(200 - perturbation)) / 2
        assert influence[:64] == pytest.approx(derivative, abs=1e-3 * np.abs(influence).max())


@pytest.mark.parametrize(("metric", "parameters"), EVERY_METRIC)
def test_identical_subjects_have_no_influence_at_all(metric, parameters):
    """Rounding error that passed for variance would give an interval of no width."""
    truth, risk = (np.tile(column, 7) for column in simulate_risks(30))
    bound = bind_metric(metric, build_sample(metric, truth, risk, np.arange(210) // 30), **parameters)
    assert not bound.compute_unit_influence().any()


@pytest.mark.parametrize("seed", range(3))
def test_values_match_scikit_learn(seed):
    truth, risk = simulate_risks(300, seed)
    risk = risk.round(2)
    call = risk >= 0.4
    ratios = sk.class_likelihood_ratios(truth, call)
    call_metrics = {
        "balanced_accuracy": sk.balanced_accuracy_score(truth, call),
        "f1": sk.f1_score(truth, call),
        "mcc": sk.matthews_corrcoef(truth, call),
        "kappa": sk.cohen_kappa_score(truth, call),
        "lr_positive": ratios[0],
        "lr_negative": ratios[1],
    }
    risk_metrics = {
        "auc": sk.roc_auc_score(truth, risk),
        "average_precision": sk.average_precision_score(truth, risk),
        "brier": sk.brier_score_loss(truth, risk),
        "log_loss": sk.log_loss(truth, risk),
        "mae": sk.mean_absolute_error(truth, risk),
        "rmse": sk.root_mean_squared_error(truth, risk),
        "median": np.median(risk),
    }
    assert {name: compute_estimate(name, truth, call) for name in call_metrics} == pytest.approx(call_metrics)
    assert {name: compute_estimate(name, truth, risk) for name in risk_metrics} == pytest.approx(risk_metrics)
    # scikit-learn rescales the area from between the diagonal's and the largest to between 0.5 and 1.
    raw = 0.02 + (2 * sk.roc_auc_score(truth, risk, max_fpr=0.2) - 1) * (0.2 - 0.02)
    assert compute_estimate("partial_auc", truth, risk, min_specificity=0.8) == pytest.approx(raw)
    false, true, _ = sk.roc_curve(truth, risk, drop_intermediate=False)
    assert compute_estimate("sensitivity_at_specificity", truth, risk, target=0.873) == pytest.approx(
        true[false <= 0.127].max()
    )
    assert compute_estimate("specificity_at_sensitivity", truth, risk, target=0.873) == pytest.approx(
        1 - false[true >= 0.873][0]
    )


def test_the_cass_table_matches_r():
    """Exercise testing in Weiner et al., N Engl J Med 1979;301:230, through DTComPair 1.2.2 and bdpv 1.4."""
    truth, call = (np.repeat(flags, [502, 106, 68, 195]) == 1 for flags in ([1, 1, 0, 0], [1, 0, 1, 0]))
    assert compute_estimate("lr_positive", truth, call) == pytest.approx(3.193353328173375)
    assert compute_estimate("lr_negative", truth, call) == pytest.approx(0.23513832658569495)
    assert compute_estimate("ppv", truth, call, prevalence=0.03) == pytest.approx(0.08988604421794799)
    assert compute_estimate("npv", truth, call, prevalence=0.03) == pytest.approx(0.992780185418554)


def test_risk_metrics_by_hand():
    truth, risk = [False, True, False, True, True], [0.2, 0.3, 0.3, 0.35, 0.9]
    assert compute_estimate("observed_expected", truth, risk) == pytest.approx(3 / 2.05)
    assert compute_estimate("net_benefit", truth, risk, risk_threshold=0.3) == pytest.approx((3 - 3 / 7) / 5)
    # A risk of 0.3 belongs to (0.2, 0.3], and one of 0.2 to the bin before.
    assert compute_estimate("ece", truth, risk) == pytest.approx((0.2 + 0.4 + 0.65 + 0.1) / 5)


def test_a_target_that_is_met_exactly_counts_as_met():
    truth, score = np.repeat([False, False, True, True], [9, 1, 8, 2]), np.repeat([1, 3, 2, 1], [9, 1, 8, 2])
    point = build_statistic("sensitivity_at_specificity", truth, score, target=0.9)
    assert point.estimate == point(np.ones((20, 1), np.uint8))[0] == 0.8


def test_two_risk_groups_give_the_slope_of_their_log_odds():
    truth, risk = np.repeat([True, False, True, False], [3, 17, 12, 8]), np.repeat([0.1, 0.7], 20)
    slope = (special.logit(0.6) - special.logit(0.15)) / (special.logit(0.7) - special.logit(0.1))
    assert compute_estimate("calibration_slope", truth, risk) == pytest.approx(slope, rel=1e-11)


@pytest.mark.parametrize("shift", [0, -28, 20])
def test_the_intercept_makes_expected_events_equal_observed_ones(shift):
    truth, risk = simulate_risks(200)
    logits = special.logit(risk)
    root = optimize.brentq(lambda a: special.expit(a + logits).sum() - truth.sum(), -5, 5, xtol=1e-13)
    assert compute_estimate("calibration_intercept", truth, special.expit(logits + shift)) == pytest.approx(
        root - shift, abs=1e-5
    )


@pytest.mark.parametrize(
    ("truth", "risk", "expected", "reason"),
    [
        ([0, 0, 1, 1], [0.1, 0.2, 0.3, 0.4], math.inf, "separate"),
        ([0, 0, 1, 1], [0.1, 0.2, 0.2, 0.4], math.inf, "separate"),
        ([1, 1, 0, 0], [0.1, 0.2, 0.3, 0.4], -math.inf, "separate"),
        ([0, 0, 1, 1], [0.3, 0.3, 0.3, 0.3], math.nan, "vary too little"),
        ([1, 1, 1, 1], [0.1, 0.2, 0.3, 0.4], math.nan, "both"),
    ],
)
def test_a_slope_without_a_maximum_says_why(truth, risk, expected, reason):
    slope = build_statistic("calibration_slope", np.array(truth, bool), risk)
    assert slope.estimate == pytest.approx(expected, nan_ok=True)
    assert reason in slope.undefined_reason


@pytest.mark.parametrize("name", ["log_loss", "calibration_slope", "calibration_intercept"])
def test_risks_of_zero_and_one_are_kept_and_noted(name):
    truth, risk = simulate_risks(100)
    assert not build_statistic(name, truth, risk).notes
    certain = build_statistic(name, [*truth, False, True, True], [*risk, 0.0, 1.0, 0.0])
    assert math.isfinite(certain.estimate)
    assert len(certain.unit) == 103
    assert "logarithm: 3." in certain.notes[0]
    assert "opposite outcome: 1." in certain.notes[1]


@pytest.mark.parametrize("name", ["calibration_slope", "calibration_intercept"])
def test_rightly_certain_risks_leave_a_calibration_fit_as_it_is(name):
    truth, risk = simulate_risks(100)
    assert compute_estimate(name, [*truth, False, True], [*risk, 0.0, 1.0]) == pytest.approx(
        compute_estimate(name, truth, risk)
    )
