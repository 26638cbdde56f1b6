"""Samples whose own spread says far too little about their uncertainty."""

import numpy as np
import pytest

import planlock


def test_medians_that_one_subject_could_make_equal_do_not_differ():
    # 101 and 99 of 200 stays last three days or fewer, so either true median may be 3 or 4.
    shorter, longer = (np.repeat([2, 3, 4, 5], [60, short - 60, 140 - short, 60]) for short in (101, 99))
    result = planlock.estimate("median", None, shorter, versus=longer, interval="tilted_score")
    assert (result.estimate, result.upper) == pytest.approx((3 - 4, 4 - 3))


def test_one_discordant_subject_does_not_separate_two_ordinal_scores():
    truth = np.repeat([1, 0], 100)
    first = np.concatenate([np.repeat([3, 2, 1], [50, 35, 15]), np.repeat([3, 2, 1], [3, 7, 90])])
    second = first.copy()
    second[-1] = 2
    result = planlock.estimate("sensitivity_at_specificity", truth, first, versus=second, target=0.9)
    assert result.estimate == pytest.approx(0.35)
    assert result.lower < 0


def test_five_right_calls_do_not_make_a_class_certain():
    truth = np.repeat([0, 1, 2], [300, 300, 5])
    calls = np.where((np.arange(605) % 50 == 0) & (truth < 2), 1 - truth, truth)
    # A sensitivity of 0.68 gives five of five in one study of seven.
    assert planlock.estimate("sensitivity", truth, calls, classes=range(3), average="macro").lower < (1.96 + 0.68) / 3


def test_weighted_kappa_allows_for_gross_errors_that_the_sample_lacks():
    truth = np.arange(250) % 5
    # Calling 1% of subjects four grades off leaves 8% of samples spotless. Chance disagreement costs 4.
    result = planlock.estimate("kappa", truth, truth, classes=range(5), weights="quadratic")
    assert result.lower < 1 - 0.01 * 16 / 4
    # Errors of one grade give the sample a variance, which says nothing of the gross ones.
    calls = np.where((truth == 0) & (np.arange(250) < 125), 1, truth)
    result = planlock.estimate("kappa", truth, calls, classes=range(5), weights="quadratic", interval="guarded_wilson")
    assert result.lower < result.estimate - 0.01 * 16 / 4


def test_standardised_net_benefit_is_no_surer_than_the_sensitivity_that_bounds_it():
    truth, risk = np.repeat([1, 0, 0], [50, 90, 360]), np.repeat([0.5, 0.5, 0.01], [50, 90, 360])
    result = planlock.estimate("standardised_net_benefit", truth, risk, risk_threshold=0.02)
    # Wilson's lower limit for 50 of 50.
    assert result.lower < 50 / (50 + 1.96**2)


def test_one_subject_with_half_of_the_rows_gets_no_sandwich_interval():
    subject, errors = np.r_[np.zeros(60), 1:61], np.random.default_rng(0).normal(size=120)
    result = planlock.estimate("bias", np.zeros(120), errors, cluster=subject)
    assert result.lower is None
    assert "largest cluster has 60 of 120 rows (50%), and the maximum is 25%" in result.reason
