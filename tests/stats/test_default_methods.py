"""The special cases of the default methods. `planlock validate` checks their regular limits against R."""

import numpy as np
import pytest
from scipy import stats

import planlock
from planlock.catalogue.defaults import get_margin_method_name
from planlock.catalogue.specs import MethodSelector, Side
from planlock.stats.comparisons.mover import nest_intervals
from planlock.stats.inference import Inference


def estimate_sensitivity(error_count, cluster_count, **options):
    """Return the estimate for clusters of 5 positive rows, with at most one error in each."""
    row = np.arange(5 * cluster_count)
    is_detected = (row % 5 > 0) | (row // 5 >= error_count)
    return planlock.estimate("sensitivity", np.ones(len(row)), is_detected, cluster=row // 5, **options)


def test_a_perfect_auc_has_the_exact_limit_of_the_smaller_class():
    truth = np.arange(550) < 50
    result = planlock.estimate("auc", truth, truth + np.arange(550) / 1000)
    assert (result.lower, result.upper) == pytest.approx((0.025 ** (1 / 50), 1))


def test_a_first_error_does_not_raise_the_limit_of_a_clustered_proportion():
    limits = [estimate_sensitivity(error_count, 30).lower for error_count in range(5)]
    assert limits[0] == pytest.approx(stats.binomtest(150, 150).proportion_ci().low)
    assert limits == sorted(limits, reverse=True)


def test_fewer_than_twenty_clusters_take_the_conservative_limits():
    for cluster_count, is_conservative in ((19, True), (20, False)):
        conservative = estimate_sensitivity(2, cluster_count, interval="guarded_wilson")
        assert (estimate_sensitivity(2, cluster_count).lower == conservative.lower) == is_conservative


@pytest.mark.parametrize(
    ("scale", "margin", "expected"),
    [
        ("difference", None, None),
        ("difference", 0.02, "logit_normal"),
        ("difference", 0.021, "mover"),
        ("ratio", 0.98, "logit_normal"),
        ("ratio", 1.02, "logit_normal"),
        ("ratio", 0.95, "mover"),
    ],
)
def test_the_margin_selects_the_default_for_paired_aucs(scale, margin, expected):
    assert get_margin_method_name(MethodSelector("auc", False, "paired", scale), margin) == expected


def test_nested_limits_keep_the_outermost_value_while_the_original_moves_inward():
    def compute_limit(alpha, side):
        z = -stats.norm.ppf(alpha)
        return -side * np.interp(z, [0, 1, 2, 8], [0, 1, 0.5, 6.5])

    nested = nest_intervals(Inference(compute_limit, None))
    limits = [nested.limit(stats.norm.sf(z), Side.BELOW) for z in (0.6, 1.4, 2.1, 3.1)]
    assert limits == pytest.approx([0.6, 1, 1, 1.6])


def test_the_studentised_bootstrap_nears_the_t_interval_for_symmetric_values():
    errors = stats.norm.ppf((np.arange(200) + 0.5) / 200)
    result = planlock.estimate("bias", np.zeros(200), errors)
    assert (result.lower, result.upper) == pytest.approx(stats.ttest_1samp(errors, 0).confidence_interval(), rel=0.05)
