import numpy as np
import pytest

import planlock
from tests.studies import build_csv

# Table 1 of Hanley and McNeil, Radiology 1982;143:29.
RATINGS = {
    f"{truth},{rating}": count
    for truth, counts in enumerate([(33, 6, 6, 11, 2), (3, 2, 2, 11, 33)])
    for rating, count in enumerate(counts)
}


@pytest.mark.parametrize(
    ("method", "hits", "n", "expected"),
    [
        # Table II of Newcombe, Stat Med 1998;17:857.
        ("wald", 81, 263, (0.2522, 0.3638)),
        ("wilson", 81, 263, (0.2553, 0.3662)),
        ("wilson", 0, 20, (0.0, 0.1611)),
        ("clopper_pearson", 81, 263, (0.2527, 0.3676)),
        ("clopper_pearson", 1, 29, (0.0009, 0.1776)),
    ],
)
def test_proportions(study, method, hits, n, expected):
    csv = build_csv("truth,score", {"1,1": hits, "1,0": n - hits})
    se = (
        study.write_files(csv, endpoints={"se": {"metric": "sensitivity", "interval": method}})
        .lock_and_run()
        .endpoints["se"]
    )
    assert (se.events, se.n) == (hits, n)
    assert (se.lower, se.upper) == pytest.approx(expected, abs=5e-5)


def test_delong_agrees_with_proc(study):
    study.write_files(build_csv("truth,score", RATINGS), endpoints={"auc": {"metric": "auc", "interval": "delong"}})
    auc = study.lock_and_run().endpoints["auc"]
    assert (auc.estimate, auc.lower, auc.upper) == pytest.approx((0.8931710615, 0.8329523277, 0.9533897954))


def compute_limits(metric, truth, prediction, **options):
    result = planlock.estimate(metric, truth, prediction, **options)
    return result.lower, result.upper


def build_two_by_two(tp, fn, fp, tn):
    return np.repeat([1, 1, 0, 0], [tp, fn, fp, tn]), np.repeat([1, 0, 1, 0], [tp, fn, fp, tn])


def apply_bayes_rule(prevalence, ratios):
    return [prevalence * ratio / (prevalence * ratio + 1 - prevalence) for ratio in ratios]


KOOPMAN = 2.6142778621, 3.9550157822


@pytest.mark.parametrize(
    ("metric", "options", "expected"),
    [
        # ratesci 1.0.0 scoreci, DTComPair 1.2.2 acc.1test, bdpv 1.4 and R's prop.test.
        ("lr_positive", {}, KOOPMAN),
        ("lr_negative", {}, (0.1947425696, 0.2830086939)),
        ("lr_negative", {"interval": "log_wald"}, (0.1950097884, 0.2835243969)),
        ("ppv", {"prevalence": 0.03}, apply_bayes_rule(0.03, KOOPMAN)),
        ("ppv", {"prevalence": 0.03, "interval": "mercaldo"}, (0.0742668743, 0.1084054356)),
        ("npv", {"prevalence": 0.03, "interval": "mercaldo"}, (0.9913074276, 0.9940049271)),
        ("f1", {}, (0.8292727661, 0.8726840772)),
    ],
)
def test_exercise_test_of_the_cass_study(metric, options, expected):
    assert compute_limits(metric, *build_two_by_two(502, 106, 68, 195), **options) == pytest.approx(expected, abs=1e-7)


def test_balanced_accuracy_rescales_mee():
    # ratesci 1.0.0 for 56/70 - 48/80.
    expected = (1 + 0.0533338493) / 2, (1 + 0.3377294637) / 2
    assert compute_limits("balanced_accuracy", *build_two_by_two(56, 14, 48, 32)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        # R: survey's svyciprop(method = "beta"), and prop.test at the guarded size from svymean's variance.
        ("korn_graubard", (0.628112856, 0.9030682478)),
        ("guarded_wilson", (0.6292323404, 0.8916354968)),
    ],
)
def test_clustered_proportions(method, expected):
    misses = [0, 1, 0, 0, 3, 1, 0, 0, 2, 0, 0, 0, 3, 0, 1, 0, 0, 0, 0, 0, 0, 2, 1, 0, 0, 0, 0, 0, 1, 4]
    rows = [(subject, row >= missed) for subject, missed in enumerate(misses) for row in range(subject % 5 + 1)]
    subjects, calls = zip(*rows, strict=True)
    assert compute_limits("sensitivity", [1] * 90, calls, cluster=subjects, interval=method) == pytest.approx(expected)


def test_hall_widens_only_the_side_of_the_long_tail():
    # R: the lower limit of t.test, and the root of Hall's cubic.
    assert compute_limits("mae", np.zeros(20), np.arange(1, 21) ** 2, interval="hall") == pytest.approx(
        (83.63987796, 210.95841856)
    )


def test_the_median_of_twenty_lies_between_the_sixth_and_fifteenth():
    # P(Binomial(20, 1/2) <= 5) = 0.021, and with 6 it is 0.058.
    assert compute_limits("median", None, np.arange(1.0, 21)) == (6, 15)


def test_betting_on_equal_values():
    # Sixteen values have one stake, so the lower limit solves (0.01 + 0.99 × 0.9 / θ)^16 = 40.
    compute_lower_limit, _ = compute_limits("mean", None, np.full(16, 0.9), interval="betting")
    assert compute_lower_limit == pytest.approx(0.99 * 0.9 / (40 ** (1 / 16) - 0.01))


def test_a_curve_point_needs_enough_negatives_to_place_its_threshold():
    def compute_lower_limit(negatives):
        truth = np.arange(100 + negatives) >= negatives
        return compute_limits("sensitivity_at_specificity", truth, np.arange(len(truth)), target=0.95)[0]

    # No false positive among n rejects a rate of 5% from n = 1.96² × 19 = 73.
    assert compute_lower_limit(72) == 0
    assert compute_lower_limit(73) > 0
    assert compute_lower_limit(5000) == pytest.approx(100 / (100 + 1.959964**2))
