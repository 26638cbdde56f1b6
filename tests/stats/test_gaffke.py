import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import planlock
from planlock.catalogue.specs import Side
from planlock.errors import DataError, UsageError
from planlock.stats.intervals import gaffke
from planlock.stats.statistic import RowMean

VALUES = st.lists(st.integers(0, 1000).map(lambda value: value / 1000), min_size=1, max_size=60)


def infer_unit_mean(values):
    return gaffke.infer_gaffke(RowMean(np.asarray(values, float), np.arange(len(values))), (0.0, 1.0))


def compute_simplex_fraction(values, null):
    """Return P(Dirichlet mean <= null) by the exact recursion for the volume of a simplex below a hyperplane."""
    positives = [value - null for value in values if value > null]
    fractions = [1.0] + [0.0] * len(positives)
    for negative in (value - null for value in values if value <= null):
        for index, positive in enumerate(positives, 1):
            fractions[index] = (positive * fractions[index] - negative * fractions[index - 1]) / (positive - negative)
    return fractions[-1]


@given(VALUES, st.integers(1, 999))
def test_p_value_equals_the_exact_recursion(values, null_thousandths):
    null = null_thousandths / 1000
    expected = compute_simplex_fraction([0, *values], null)
    assert infer_unit_mean(values).p_value(null, Side.ABOVE) == pytest.approx(expected, rel=1e-9, abs=0)


@given(VALUES, st.sampled_from([1e-6, 0.0125, 0.025, 0.3]), st.sampled_from(Side))
def test_p_value_at_a_limit_is_alpha(values, alpha, side):
    inference = infer_unit_mean(values)
    limit = inference.limit(alpha, side)
    assert side * (np.mean(values) - limit) >= 0
    if 1e-6 < limit < 1 - 1e-6:
        assert inference.p_value(limit, side) == pytest.approx(alpha, rel=1e-6)


@pytest.mark.parametrize(("event_count", "row_count"), [(0, 1), (1, 1), (0, 20), (17, 20), (999_990, 1_000_000)])
def test_binary_values_give_clopper_pearson_limits(event_count, row_count):
    expected = stats.binomtest(event_count, row_count).proportion_ci()
    assert infer_unit_mean(np.arange(row_count) < event_count).compute_interval(0.95) == pytest.approx(expected)


def test_one_value_gives_markov_limits():
    assert infer_unit_mean([0.8]).compute_interval(0.95) == pytest.approx((0.8 * 0.025, 1 - 0.2 * 0.025))


def test_binning_many_values_keeps_the_limits(monkeypatch):
    values = np.append(np.random.default_rng(1).beta(40, 2, 3000), np.zeros(5))
    binned = infer_unit_mean(values).compute_interval(0.95)
    monkeypatch.setattr(gaffke, "_MAX_DISTINCT_VALUE_COUNT", len(values))
    assert binned == pytest.approx(infer_unit_mean(values).compute_interval(0.95), abs=1e-10)


def test_estimate_rescales_with_declared_bounds():
    grades = np.array([1, 4, 5, 5, 3.5, 4])
    estimate = planlock.estimate("mean", None, grades, bounds=(1, 5))
    expected = 1 + 4 * np.array(infer_unit_mean((grades - 1) / 4).compute_interval(0.95))
    assert estimate.method == "gaffke"
    assert [estimate.lower, estimate.upper] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("metric", "keywords", "error", "message"),
    [
        ("mean", {"bounds": (0, 0.6)}, DataError, "outside the bounds 0 to 0.6 in 1 of 2 rows, first at position 1"),
        ("mean", {"bounds": (1, 0)}, UsageError, "lower bound 1 is not below"),
        ("mean", {"bounds": (0, np.inf)}, UsageError, "`bounds`"),
        ("mean", {"interval": "gaffke"}, UsageError, "`gaffke`"),
        ("mean", {"bounds": (0, 1), "interval": "gaffke", "cluster": [1, 1]}, UsageError, "`gaffke`"),
        ("auc", {"bounds": (0, 1)}, UsageError, "takes no `bounds`"),
    ],
)
def test_estimate_refuses_invalid_bounds(metric, keywords, error, message):
    with pytest.raises(error, match=message):
        planlock.estimate(metric, None, [0.5, 0.7], **keywords)
