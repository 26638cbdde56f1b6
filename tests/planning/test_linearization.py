"""The approximation of many studies from a few, against distributions that are known exactly."""

import numpy as np
import pytest
from scipy import stats

from planlock.planning.linearization import (
    approximate_studies,
    estimate_sums_at_true_value,
    is_expansion_accurate,
    rescale_influence_sums,
)

# The second to fourth central moments, which are the influence sums of a mean of one row.
EXPONENTIAL_MOMENTS, NORMAL_MOMENTS = np.array([1.0, 2, 9]), np.array([1.0, 0, 3])


def compute_bernoulli_moments(probability):
    return np.array([stats.bernoulli(probability, loc=-probability).moment(order) for order in (2, 3, 4)])


def approximate_mean_limits(values, true_value, moments):
    """Approximate a mean and its Wald lower limit from `values`, of shape (studies, rows)."""
    estimates, variances = values.mean(axis=1), values.var(axis=1, ddof=1) / values.shape[1]
    criteria = [estimates, estimates - 1.96 * np.sqrt(variances)]
    influence_sums = rescale_influence_sums(moments, values.shape[1])
    return approximate_studies(influence_sums, estimates - true_value, variances, criteria)


def test_a_skewed_estimate_has_the_quantiles_of_its_gamma_distribution():
    values = np.random.default_rng(0).exponential(size=(64, 200))
    estimates, _ = approximate_mean_limits(values, 1.0, EXPONENTIAL_MOMENTS)
    probabilities = [0.025, 0.2, 0.5, 0.975]
    expected = stats.gamma.ppf(probabilities, 200, scale=1 / 200)
    assert np.quantile(estimates, probabilities) == pytest.approx(expected, abs=0.001)


@pytest.mark.parametrize("seed", range(5))
def test_the_power_of_a_normal_mean_is_that_of_the_noncentral_t(seed):
    values = np.random.default_rng(seed).normal(0.28, 1, (64, 100))
    _, lower_limits = approximate_mean_limits(values, 0.28, NORMAL_MOMENTS)
    assert np.mean(lower_limits > 0) == pytest.approx(stats.nct.sf(1.96, 99, 2.8), abs=0.015)


def test_large_studies_give_the_moments_of_the_population():
    successes = np.random.default_rng(0).random((12, 4000)) < 0.9
    estimates = successes.mean(axis=1)
    influence = (successes - estimates[:, None]) / 4000
    study_sums = np.column_stack([(influence**power).sum(axis=1) for power in (2, 3, 4)])
    actual = rescale_influence_sums(estimate_sums_at_true_value(estimates - 0.9, study_sums), 1 / 4000)
    assert actual == pytest.approx(compute_bernoulli_moments(0.9), rel=0.002)


@pytest.mark.parametrize(("row_count", "expected"), [(100, False), (400, True)])
def test_an_estimate_that_rests_on_a_few_failures_is_not_approximated(row_count, expected):
    assert is_expansion_accurate(rescale_influence_sums(compute_bernoulli_moments(0.96), row_count)) is expected
