import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from planlock.catalogue import bootstrap
from planlock.catalogue.metrics import METRICS
from planlock.catalogue.specs import UNBOUNDED, Side
from planlock.stats.infer import Estimand, Resampling, evaluate_estimands
from planlock.stats.inference import NoIntervalError
from planlock.stats.resampling import engine
from planlock.stats.resampling.bootstrap import infer_bca, infer_percentile
from planlock.stats.resampling.replicates import Replicates
from planlock.stats.resampling.strata import stratify_by_outcome
from planlock.stats.statistic import RowMean, Sample
from tests.stats.metric_cases import simulate_risks

BCA, PERCENTILE = bootstrap.SECTION.methods


def build_row_sample(truth, output):
    return Sample(truth=np.array(truth, bool), output=np.array(output), unit=np.arange(len(truth)))


def evaluate_metric(metric, *samples, method=BCA, resamples=2000, seed=0, strata=None, **options):
    strata = np.zeros(max(sample.unit.max() for sample in samples) + 1, np.intp) if strata is None else strata
    return evaluate_estimands(
        [Estimand(METRICS[metric], method, samples, **options)], Resampling(strata, resamples, seed)
    )[0]


def build_replicates(values, data=(-1.0, -1.0, 2.0)):
    mean = RowMean(np.array(data), np.arange(len(data)))
    return Replicates((mean,), "difference", (np.array(values, float),), np.zeros(len(data), np.intp), UNBOUNDED)


def test_percentile_limits_are_the_textbook_order_statistics():
    inference = infer_percentile(build_replicates(np.arange(1, 1000) - 500))
    assert (inference.limit(0.025, Side.ABOVE), inference.limit(0.025, Side.BELOW)) == (25 - 500, 975 - 500)
    assert inference.p_value(-10_000, Side.ABOVE) == 1 / 1000


@pytest.mark.parametrize("method", ["percentile", "BCa"])
def test_limits_match_scipy_on_the_same_replicates(method):
    values = np.random.default_rng(0).exponential(size=40)
    actual = evaluate_metric(
        "mean", build_row_sample(values, values), method=BCA if method == "BCa" else PERCENTILE, resamples=20_000
    )
    options = {"method": method, "n_resamples": 0}
    earlier = stats.bootstrap((values,), np.mean, n_resamples=2, method="basic")
    earlier.bootstrap_distribution = actual.replicates.values
    expected = stats.bootstrap((values,), np.mean, bootstrap_result=earlier, **options).confidence_interval
    assert actual.inference.compute_interval(0.95) == pytest.approx(expected, rel=2e-3)


def test_bca_matches_r_on_the_air_conditioning_data():
    """Davison and Hinkley's failure times. R's boot 1.3 gives 57.0 to 226.2 from a million resamples."""
    hours = [3.0, 5, 7, 18, 43, 85, 91, 98, 100, 130, 230, 487]
    limits = evaluate_metric("mean", build_row_sample(hours, hours), resamples=200_000).inference.compute_interval(0.95)
    assert limits == pytest.approx((57.0, 226.2), rel=0.01)


@pytest.mark.parametrize("method", [infer_percentile, infer_bca])
@given(
    values=st.lists(st.sampled_from([-math.inf, -3, -2, -1, 0, 0, 0, 1, 2, 5, math.inf]), min_size=1, max_size=60),
    undefined=st.integers(0, 5),
    data=st.sampled_from([(-1.0, -1.0, 2.0), (1.0, 1.0, -2.0), (-1.0, 1.0)]),
    alpha=st.floats(0.001, 0.25),
)
def test_the_p_value_and_the_limit_always_agree(method, values, undefined, data, alpha):
    try:
        inference = method(build_replicates(10 * values + undefined * [math.nan], data))
    except NoIntervalError:
        assert len(set(values)) == 1 or min(values) > 0 or max(values) < 0
        return
    assert inference.limit(alpha, Side.ABOVE) < 0 < inference.limit(alpha, Side.BELOW)
    for side in Side:
        for null in np.arange(-4, 6.5, 0.5):
            p_value = inference.p_value(null, side)
            assert 0 < p_value <= 1
            assert (p_value <= alpha) == (side * inference.limit(alpha, side) > side * null)


def test_undefined_resamples_widen_both_sides():
    values = np.arange(1.0, 991) - 495
    lower, upper = infer_percentile(build_replicates([*values, *[math.nan] * 9])).compute_interval(0.95)
    assert (lower, upper) == (values[25 - 9 - 1], values[-(25 - 9)])


def test_too_many_undefined_resamples_withhold_the_interval():
    truth, scores = [1, 1, *[0] * 48], np.arange(50.0) * 7 % 13
    result = evaluate_metric("auc", build_row_sample(truth, scores))
    assert result.replicates.undefined == pytest.approx(2000 * 0.96**50, rel=0.2)
    assert result.inference is None
    assert "withheld" in result.reason
    stratified = evaluate_metric(
        "auc", build_row_sample(truth, scores), strata=stratify_by_outcome(np.array(truth, bool), np.arange(50))
    )
    assert stratified.replicates.undefined == 0
    assert stratified.inference


def test_a_subject_with_any_positive_row_is_in_the_positive_stratum():
    assert stratify_by_outcome(np.array([1, 0, 0, math.nan, math.nan]), np.array([0, 0, 1, 1, 2])).tolist() == [2, 1, 0]


@pytest.mark.parametrize("method", bootstrap.SECTION.methods)
def test_no_interval_has_zero_width(method):
    truth, risk = simulate_risks(60)
    for result in (
        evaluate_metric("sensitivity", build_row_sample([1] * 20, [True] * 20), method=method),
        evaluate_metric("auc", build_row_sample(truth, truth + risk), method=method),
        evaluate_metric(
            "brier", build_row_sample(truth, risk), build_row_sample(truth, risk), method=method, paired=True
        ),
        evaluate_metric("mean", build_row_sample(truth, [0.1] * 60), method=method),
    ):
        assert result.estimate is not None
        assert result.inference is None
        assert "same value" in result.reason


def test_rounding_error_does_not_clear_a_margin():
    first, second = build_row_sample([1] * 20, np.arange(20) >= 4), build_row_sample([1] * 20, np.arange(20) >= 2)
    inference = evaluate_metric("sensitivity", first, second, method=PERCENTILE, paired=True).inference
    # The difference is -1/20 times a binomial(20, 0.1) count, whose 97.5% point is 5.
    assert inference.limit(0.025, Side.ABOVE) == -0.25
    assert inference.p_value(0.6 - 0.85 - 1e-16, Side.ABOVE) == pytest.approx(stats.binom.sf(4, 20, 0.1), abs=0.01)


def test_an_infinite_resample_is_ordered_and_not_undefined():
    result = evaluate_metric(
        "lr_positive", build_row_sample([1] * 30 + [0] * 30, [True] * 25 + [False] * 34 + [True]), method=PERCENTILE
    )
    lower, upper = result.inference.compute_interval(0.95)
    assert result.replicates.undefined == 0
    assert 1 < lower < 25 < upper == math.inf


@pytest.mark.parametrize(("second", "expected_message"), [([0.0, 0.0], "zero"), ([-1.0, -2.0], "negative")])
def test_a_ratio_needs_a_positive_denominator(second, expected_message):
    result = evaluate_metric(
        "mean", build_row_sample([0, 0], [1.0, 2.0]), build_row_sample([0, 0], second), scale="ratio", paired=True
    )
    assert (result.estimate, result.inference) == (None, None)
    assert expected_message in result.reason


def test_a_ratio_over_an_infinite_side_has_no_estimate():
    truth, risk = simulate_risks(40)
    result = evaluate_metric(
        "calibration_slope",
        build_row_sample(truth, risk),
        build_row_sample(truth, (truth + risk) / 2),
        scale="ratio",
        paired=True,
    )
    assert result.estimate is None
    assert "separate" in result.reason


def test_copies_of_a_subject_add_nothing():
    truth, risk = simulate_risks(80)
    copies = Sample(truth=truth.repeat(5), output=risk.repeat(5), unit=np.arange(80).repeat(5))
    for metric in ("auc", "brier", "calibration_intercept"):
        once = evaluate_metric(metric, build_row_sample(truth, risk)).inference.compute_interval(0.95)
        assert evaluate_metric(metric, copies).inference.compute_interval(0.95) == pytest.approx(once)


def test_threads_blocks_and_other_endpoints_change_nothing(monkeypatch):
    sample = build_row_sample(*simulate_risks(3000))
    estimands = [Estimand(METRICS[name], BCA, (sample,)) for name in ("calibration_slope", "auc", "brier")]
    resampling = Resampling(np.zeros(3000, np.intp), 1500, 3)
    monkeypatch.setattr(engine, "THREADS", 4)
    together = evaluate_estimands(estimands, resampling)
    monkeypatch.setattr(engine, "THREADS", 1)
    for estimand, expected in zip(estimands, together, strict=True):
        assert (evaluate_estimands([estimand], resampling)[0].replicates.values == expected.replicates.values).all()
    fewer = evaluate_estimands(estimands[1:], replace(resampling, resamples=1001))[0]
    assert (fewer.replicates.values == together[1].replicates.values[:1001]).all()


def test_one_model_on_the_same_rows_is_bound_once():
    truth, risk = simulate_risks(50)
    first, second = build_row_sample(truth, risk), build_row_sample(truth, risk.round(1))
    estimands = [Estimand(METRICS["auc"], BCA, (first,)), Estimand(METRICS["auc"], PERCENTILE, (second, first))]
    alone, compared = evaluate_estimands(estimands, Resampling(np.zeros(50, np.intp), 1000, 0))
    assert alone.statistics[0] is compared.statistics[1]


@pytest.mark.parametrize("method", bootstrap.SECTION.methods)
def test_a_verdict_that_depends_on_the_seed_is_borderline(method):
    sample = build_row_sample(*simulate_risks(150))
    limit = evaluate_metric("auc", sample, method=method, resamples=100_000).inference.limit(0.025, Side.ABOVE)
    reruns = [evaluate_metric("auc", sample, method=method, seed=seed) for seed in range(1, 31)]
    assert len({rerun.inference.p_value(limit, Side.ABOVE) <= 0.025 for rerun in reruns}) == 2
    assert sum(rerun.is_borderline(limit, Side.ABOVE, 0.025) for rerun in reruns) >= 28
    assert not any(rerun.is_borderline(limit + away, Side.ABOVE, 0.025) for rerun in reruns for away in (-0.04, 0.03))


def test_other_methods_reuse_the_replicates():
    sample = build_row_sample(*simulate_risks(100))
    others = evaluate_metric("brier", sample).compute_alternative_inferences(bootstrap.SECTION.methods)
    assert others[PERCENTILE.name].compute_interval(0.9) == evaluate_metric(
        "brier", sample, method=PERCENTILE
    ).inference.compute_interval(0.9)


def test_long_work_shows_progress_only_on_a_terminal(monkeypatch, capsys):
    monkeypatch.setattr(engine, "_PROGRESS_MIN_WORK", 0)
    evaluate_metric("auc", build_row_sample(*simulate_risks(50)))
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    evaluate_metric("auc", build_row_sample(*simulate_risks(50)))
    assert "Resampling" in capsys.readouterr().err


def test_a_closed_form_does_not_load_numba():
    code = "import planlock, sys; planlock.estimate('auc', [0, 0, 1, 1], [1, 3, 2, 4]); print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
