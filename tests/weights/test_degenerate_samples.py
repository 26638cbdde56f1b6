"""Degenerate samples: tied scores, a dominant weight, identical models, and a ratio with a mean near 0."""

import numpy as np
import pytest

import planlock
from tests.weights.helpers import draw_columns

COLUMNS = draw_columns()
# A five-point score. Its false-positive rate at 4 or more is 0.19, just within a target specificity of 0.8.
TRUTH = np.repeat([0, 1], [400, 200])
SCORE = np.repeat([1, 2, 3, 4, 5] * 2, [150, 100, 74, 68, 8, 4, 6, 10, 100, 80])


def test_tied_curve_point_with_equal_weights_allows_for_the_next_threshold():
    actual = planlock.estimate("sensitivity_at_specificity", TRUTH, SCORE, weight=np.full(600, 0.3), target=0.8)
    # If the true rate exceeds 0.2, the threshold is 5, and the sensitivity is 0.4 instead of 0.9.
    assert actual.lower < actual.estimate - 0.5
    unweighted = planlock.estimate("sensitivity_at_specificity", TRUTH, SCORE, target=0.8)
    assert actual.lower == pytest.approx(unweighted.lower, abs=0.01)
    assert actual.upper >= unweighted.upper


def test_compared_tied_curve_points_allow_for_the_next_threshold_of_one_model():
    versus = np.minimum(SCORE, 4) + (np.arange(600) % 2) * (SCORE == 5)
    actual = planlock.estimate(
        "sensitivity_at_specificity", TRUTH, SCORE, versus=versus, weight=np.full(600, 0.3), target=0.8
    )
    # The sensitivities are then 0.4 and 0.9, of nested events, so their difference is a proportion of 0.5 in 200 rows.
    assert actual.lower == pytest.approx(-0.5 - 1.96 * np.sqrt(0.5 * 0.5 / 200), abs=0.01)


def test_compared_tied_curve_points_use_the_pairing_if_the_thresholds_are_certain():
    # Both models have the false-positive rates 0.02 and 0.5 around the target, and 10 of 400 positives are discordant.
    truth = np.repeat([0, 1], 400)
    first = np.repeat([1, 2, 3] * 2, [200, 192, 8, 20, 180, 200])
    second = np.repeat([1, 2, 3] * 2, [200, 192, 8, 20, 190, 190])
    actual = planlock.estimate(
        "sensitivity_at_specificity", truth, first, versus=second, weight=np.ones(800), target=0.8
    )
    assert actual.estimate == pytest.approx(0.025)
    # Wald's paired interval has a width of 0.031, and the unpaired one of 0.139.
    assert actual.upper - actual.lower < 0.05


@pytest.mark.parametrize("metric", ["mean", "brier", "ppv", "average_precision"])
def test_dominant_weight_withholds_the_interval(metric):
    weight = np.where(COLUMNS["id"] == np.argmax(COLUMNS["risk"]), 1e6, 1)
    output = COLUMNS["risk"] >= 0.4 if metric == "ppv" else COLUMNS["risk"]
    result = planlock.estimate(metric, None if metric == "mean" else COLUMNS["truth"], output, weight=weight)
    assert (result.lower, result.upper) == (None, None)
    assert "One subject has 100.0% of the sampling weight" in result.reason


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("metric", ["average_precision", "brier", "observed_expected"])
def test_rounding_error_gives_identical_models_no_interval(metric, seed):
    columns = draw_columns(seed=seed)
    risk, weight = columns["risk"], columns["weight"] / 7
    result = planlock.estimate(metric, columns["truth"], risk, versus=risk, scale="ratio", weight=weight)
    assert (result.lower, result.upper) == (None, None)
    assert "standard error is zero" in result.reason


@pytest.mark.parametrize("mean", [1e-7, 1e-4, 1e-3])
def test_ratio_with_a_mean_near_zero_does_not_overflow(mean):
    values = np.linspace(-3, 3, 40)
    result = planlock.estimate("mean", None, values + mean, versus=values + 5, scale="ratio")
    assert result.reason or result.lower < result.estimate
