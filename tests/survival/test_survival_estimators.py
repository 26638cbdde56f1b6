import math

import numpy as np
import pytest

import planlock
from planlock.catalogue.metrics import get_metrics
from planlock.catalogue.survival import HAZARD_RATIOS
from planlock.errors import DataError, UsageError
from planlock.stats.statistic import Sample
from tests.survival.cohorts import HORIZON, draw_cohort

METRICS = {name: metric for name, metric in get_metrics("survival").items() if metric.function}
MODEL_METRICS = [name for name, metric in METRICS.items() if metric.input_kind != "follow_up"]
PARAMETERS = {"horizon": HORIZON, "risk_threshold": 0.3}
ROWS = draw_cohort()


def build_sample(rows, input_kind="score"):
    output = rows.a.to_numpy() >= 0.3 if input_kind == "call" else rows.a.to_numpy()
    columns = frozendict(
        time=rows.time.to_numpy(), covariates=rows[["age"]].to_numpy(float), stratum=rows.site.to_numpy() % 2
    )
    return Sample(truth=rows.status.to_numpy(), output=output, unit=rows.index.to_numpy(), columns=columns)


def build_statistic(name, rows):
    if name in HAZARD_RATIOS:
        arms = (build_sample(rows[rows.arm == arm]) for arm in (1, 0))
        return HAZARD_RATIOS[name].build_joint_statistic(*arms, "ratio")
    metric = METRICS[name]
    parameters = {key: PARAMETERS[key] for key in metric.required_parameters}
    return metric.build_statistic(build_sample(rows, metric.input_kind), **parameters)


def estimate_metric(name, rows, **keywords):
    metric = METRICS[name]
    keywords |= {key: PARAMETERS[key] for key in metric.required_parameters}
    threshold = 0.3 if metric.input_kind == "call" else None
    return planlock.estimate(name, rows.status, rows.a, time=rows.time, threshold=threshold, **keywords)


@pytest.mark.parametrize("name", [*METRICS, *HAZARD_RATIOS])
def test_the_gradient_equals_a_central_difference(name):
    statistic, rng = build_statistic(name, ROWS), np.random.default_rng(1)
    weights, step = rng.uniform(0.5, 2, len(ROWS)), 1e-5 * rng.normal(size=len(ROWS))
    change = statistic.evaluate_weights(weights + step).value - statistic.evaluate_weights(weights - step).value
    assert statistic.evaluate_weights(weights).compute_gradient() @ step == pytest.approx(change / 2, rel=1e-5)


@pytest.mark.parametrize("name", METRICS)
def test_resample_counts_equal_repeated_rows(name):
    counts = np.random.default_rng(2).poisson(1, len(ROWS)).astype(np.uint8)
    repeated = ROWS.loc[ROWS.index.repeat(counts)].reset_index(drop=True)
    assert build_statistic(name, ROWS)(counts[:, None])[0] == pytest.approx(build_statistic(name, repeated).estimate)


@pytest.mark.parametrize("name", [name for name in MODEL_METRICS if name in get_metrics()])
def test_without_censoring_before_the_horizon_the_binary_metric_results(name):
    # Follow-up ends exactly at the horizon, so the rows that are censored then must be the controls.
    is_case = (ROWS.status == 1) & (ROWS.time <= HORIZON)
    rows = ROWS.assign(status=1 * is_case, time=np.where(is_case, ROWS.time, HORIZON))
    keywords = {"threshold": 0.3} if METRICS[name].input_kind == "call" else {}
    keywords |= {"risk_threshold": 0.3} if name == "net_benefit" else {}
    result = estimate_metric(name, rows)
    assert result.estimate == pytest.approx(planlock.estimate(name, is_case, rows.a, **keywords).estimate)
    assert "censored exactly at the horizon" in result.notes[0]


def test_harrell_c_equals_an_enumeration_of_pairs():
    time, status, risk = (ROWS[column].to_numpy() for column in ("time", "status", "a"))
    is_at_risk = (time > time[:, None]) | ((time == time[:, None]) & (status == 0)) | (status == 2)
    concordance = (np.sign(risk[:, None] - risk) + 1) / 2
    expected = concordance[is_at_risk & (status[:, None] == 1)].mean()
    assert estimate_metric("harrell_c", ROWS).estimate == pytest.approx(expected)


@pytest.mark.parametrize("name", MODEL_METRICS)
def test_row_order_changes_no_result(name):
    shuffled = ROWS.sample(frac=1, random_state=0)
    first, second = (estimate_metric(name, rows, versus=rows.b, cluster=rows.site) for rows in (ROWS, shuffled))
    assert first == second
    assert first.lower < first.estimate < first.upper


def test_the_bootstrap_is_close_to_the_default_interval():
    default = estimate_metric("auc", ROWS)
    resampled = estimate_metric("auc", ROWS, interval="bootstrap_bca", resamples=1000)
    assert (resampled.lower, resampled.upper) == pytest.approx((default.lower, default.upper), abs=0.015)


def test_a_perfect_score_has_the_exact_lower_limit():
    result = planlock.estimate("harrell_c", [1] * 20, -np.arange(20), time=np.arange(20))
    assert (result.estimate, result.lower, result.upper) == pytest.approx((1, 0.025 ** (1 / 20), 1))


@pytest.mark.filterwarnings("error")
def test_tiny_samples_give_an_ordered_interval_or_a_reason():
    for seed in range(25):
        rows = draw_cohort(1 + seed % 12, seed)
        results = [estimate_metric(name, rows, versus=rows.b) for name in MODEL_METRICS]
        results += [
            planlock.estimate(name, rows.status, rows.arm, time=rows.time, horizon=9) for name in ("survival", "rmst")
        ]
        results += [
            planlock.estimate("hazard_ratio", rows.status, rows.arm, time=rows.time, hazard=hazard)
            for hazard in HAZARD_RATIOS
        ]
        for result in (*results, *(part for whole in results for part in whole.parts.values())):
            assert result.reason or result.lower - 1e-9 <= result.estimate <= result.upper + 1e-9


def test_two_aucs_have_no_interval_on_two_controls():
    status, time = np.arange(len(ROWS)) >= 2, np.where(np.arange(len(ROWS)) < 2, 30, 10)
    result = planlock.estimate("auc", status, ROWS.a, versus=ROWS.b, time=time, horizon=HORIZON)
    assert result.lower is None
    assert "found 2.0" in result.reason


def test_a_hazard_ratio_is_undefined_where_the_groups_are_separated_in_time():
    result = planlock.estimate("hazard_ratio", [1] * 20, np.arange(20) < 10, time=np.arange(20))
    assert result.estimate is None
    assert "no maximum" in result.reason


def test_a_hazard_ratio_survives_a_covariate_without_events_but_not_one_that_equals_the_arm():
    is_eventless = (ROWS.status == 0) & (ROWS.index % 5 == 0)
    flagged, kept = ROWS.assign(age=1.0 * is_eventless), ROWS[~is_eventless].assign(age=0.0)
    assert build_statistic("cause_specific", flagged).estimate == pytest.approx(
        build_statistic("cause_specific", kept).estimate
    )
    assert math.isnan(build_statistic("cause_specific", ROWS.assign(age=ROWS.arm)).estimate)


def test_integer_sampling_weights_equal_repeated_rows():
    repeated = ROWS.loc[ROWS.index.repeat(ROWS.weight)].reset_index(drop=True)
    weighted = estimate_metric("uno_c", ROWS, weight=ROWS.weight)
    assert weighted.estimate == pytest.approx(estimate_metric("uno_c", repeated).estimate)
    assert weighted.lower < estimate_metric("uno_c", repeated).lower


@pytest.mark.parametrize(
    ("metric", "keywords", "error", "message"),
    [
        ("auc", {}, UsageError, "needs `horizon`"),
        ("f1", {"threshold": 0.5}, UsageError, "takes no `time`"),
        ("harrell_c", {"time": None}, UsageError, "and `time`"),
        ("harrell_c", {"time": [1, -2, 3]}, DataError, "`time` is negative"),
        ("harrell_c", {"truth": [0, 1, 3]}, DataError, "is not 0, 1 or 2"),
        ("harrell_c", {"hazard": "subdistribution"}, UsageError, "takes no `hazard`"),
        ("hazard_ratio", {}, DataError, "True for the first group"),
    ],
)
def test_invalid_arguments_are_refused(metric, keywords, error, message):
    arguments = {"truth": [0, 1, 2], "prediction": [0.1, 0.5, 0.9], "time": [1, 2, 3]} | keywords
    with pytest.raises(error, match=message):
        planlock.estimate(metric, **arguments)
