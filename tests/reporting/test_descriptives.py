import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score, roc_curve

from planlock.designs.binary.curves import describe_ranking, describe_risks, partition_scores
from planlock.designs.continuous.descriptives import describe_agreement
from planlock.rows.histograms import build_histogram, compute_round_edges
from planlock.stats.statistic import Sample
from tests.studies import DEFAULT_SECTIONS, build_csv

property_settings = settings(max_examples=40, derandomize=True, deadline=None)


def build_sample(truth, output):
    return Sample(truth=np.asarray(truth), output=np.asarray(output, float), unit=np.arange(len(truth)))


def compute_roc(truth, scores, min_subject_count=5):
    sample = build_sample(truth, scores)
    return describe_ranking(sample, partition_scores(sample, None, min_subject_count), None).roc


def compute_risk_curves(truth, risks):
    sample = build_sample(truth, risks)
    return describe_risks(sample, partition_scores(sample, None, 5), is_clustered=False)


@property_settings
@given(st.lists(st.tuples(st.booleans(), st.integers(0, 12)), max_size=60))
def test_the_full_resolution_roc_curve_is_scikit_learns_with_ties(rows):
    truth, score = zip((True, 3), (False, 4), *rows, strict=True)
    curve = compute_roc(truth, score, min_subject_count=1)
    x, y, _ = roc_curve(truth, score, drop_intermediate=False)
    assert np.array([curve.x, curve.y]) == pytest.approx(np.array([x, y]), abs=6e-5)


def test_a_thinned_roc_curve_keeps_its_area():
    rng = np.random.default_rng(1)
    truth = rng.random(50_000) < 0.02
    score = rng.normal(size=len(truth)) + 2.5 * truth
    curve = compute_roc(truth, score)
    assert len(curve.x) <= 480
    assert np.trapezoid(curve.y, curve.x) == pytest.approx(roc_auc_score(truth, score), abs=5e-4)


def test_calibration_and_net_benefit_by_hand():
    actual = compute_risk_curves([True] * 2 + [False] * 8 + [True] * 7 + [False] * 3, [0.1] * 10 + [0.6] * 10)
    low, high = actual.groups
    assert (low.rows, low.mean_risk, low.observed, high.observed) == pytest.approx((10, 0.1, 0.2, 0.7))
    assert (high.lower, high.upper) == pytest.approx(binomtest(7, 10).proportion_ci(method="wilson"), abs=1e-4)
    benefit = dict(zip(actual.net_benefit.x, actual.net_benefit.y, strict=True))
    # A risk equal to the threshold counts as positive.
    assert (benefit[0.2], benefit[0.6], benefit[0.61]) == pytest.approx(((7 - 3 / 4) / 20, (7 - 3 * 1.5) / 20, 0))
    assert actual.net_benefit_of_all.y[49] == pytest.approx((9 - 11) / 20)


def test_the_smooth_curve_finds_a_known_miscalibration():
    rng = np.random.default_rng(2)
    risk = rng.random(100_000)
    smooth = compute_risk_curves(rng.random(len(risk)) < risk**2, risk).smooth
    assert smooth.y == pytest.approx(np.square(smooth.x), abs=0.06)


def test_limits_of_agreement_in_bland_and_altman_1986():
    wright = [494, 395, 516, 434, 476, 557, 413, 442, 650, 433, 417, 656, 267, 478, 178, 423, 427]
    mini = [512, 430, 520, 428, 500, 600, 364, 380, 658, 445, 432, 626, 260, 477, 259, 350, 451]
    actual = describe_agreement(build_sample(np.array(mini, float), wright), min_subject_count=5)
    assert (actual.bias, (actual.upper - actual.bias) / 1.96) == pytest.approx((-2.1, 38.8), abs=0.05)
    assert sum(rows for _, _, rows in actual.cells) == 17


@property_settings
@given(st.lists(st.floats(-1e12, 1e12).map(lambda value: round(value, 9)), min_size=1, max_size=30))
def test_a_histogram_counts_every_row_in_few_bins(values):
    actual = build_histogram(np.array(values), compute_round_edges(np.array(values)))
    assert sum(actual.counts) == len(values)
    assert len(actual.counts) <= 32


@pytest.mark.parametrize("values", [[0.73519], [0.73519] * 9, [0.735191, 0.735192, 0.735197]])
def test_edges_do_not_disclose_the_values_of_a_few_rows(values):
    assert not set(compute_round_edges(np.array(values))) & set(values)


@pytest.mark.parametrize(("positive_count", "separation"), [(10, 1), (10, 3), (30, 4), (30, 50), (100, 2)])
def test_a_coarsened_roc_curve_keeps_its_area_in_small_studies(positive_count, separation):
    truth = np.arange(positive_count + 100) < positive_count
    for seed in range(10):
        scores = np.random.default_rng(seed).normal(size=len(truth)) + separation * truth
        curve = compute_roc(truth, scores)
        assert np.trapezoid(curve.y, curve.x) == pytest.approx(roc_auc_score(truth, scores), abs=0.03)


def test_results_are_counted_as_observed_and_by_arm(study):
    counts = {"1,0.9,new": 20, "1,0.2,new": 3, "1,?,new": 2, "0,0.1,new": 30, "1,0.9,old": 9, "0,0.8,old": 4}
    study.write_files(
        build_csv("truth,score,arm", counts),
        data=DEFAULT_SECTIONS["data"] | {"on_indeterminate": "worst_case"},
        models={"ai": DEFAULT_SECTIONS["models"]["ai"] | {"indeterminate": ["?"]}},
        arms={"column": "arm", "test": "new", "control": "old"},
        endpoints={"se": {"metric": "sensitivity", "between": "arms"}},
    )
    descriptives = study.lock_and_run().descriptives
    new = descriptives.arms["new"].models["ai"]
    assert [calls.positive for _, calls in new.calls] == [20, 3, 2, 0]
    # The curve is that of the endpoints, in which an indeterminate output counts against the model.
    assert (new.ranking.called_positive.positive, new.ranking.rows.positive) == (20, 25)
    assert dict(descriptives.cohort.reference) == {"positive": 34, "negative": 34}
