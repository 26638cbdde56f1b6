"""A slight error never raises the lower limit above that of a perfect result."""

import numpy as np
import pytest
from scipy import stats

import planlock
from planlock.catalogue.metrics import METRICS
from planlock.catalogue.readers import to_reader_average_metric
from planlock.catalogue.specs import Side
from planlock.stats.readers.intervals import infer_average_logit, infer_comparison_logit
from planlock.stats.statistic import Sample


def compute_perfect_wilson_limit(size, df):
    return size / (size + stats.t.ppf(0.975, df) ** 2)


def build_reader_average(metric, wrong_rating=None):
    """Return the average of 10 readers of 50 cases in each class. One positive read has `wrong_rating`, if given."""
    reader, case = np.indices((10, 100)).reshape(2, -1)
    ratings = 100.0 * (case < 50) + case % 50
    if wrong_rating is not None:
        ratings[0] = wrong_rating
    output = ratings if metric == "auc" else ratings > 75
    sample = Sample(truth=case < 50, output=output, unit=case, group=reader)
    return to_reader_average_metric(METRICS[metric]).build_statistic(sample)


@pytest.mark.parametrize("readers", ["random", "fixed"])
@pytest.mark.parametrize(("metric", "worst_case_size"), [("sensitivity", 50), ("auc", 100)])
@pytest.mark.parametrize("wrong_rating", [None, 48.5])
def test_one_wrong_read_keeps_the_limit_of_perfect_readers(readers, metric, worst_case_size, wrong_rating):
    inference = infer_average_logit(readers, build_reader_average(metric, wrong_rating))
    expected = compute_perfect_wilson_limit(worst_case_size, 49)
    assert inference.limit(0.025, Side.ABOVE) == pytest.approx(expected)
    assert inference.p_value(expected, Side.ABOVE) == pytest.approx(0.025)


def test_fifty_almost_perfectly_read_cases_do_not_exclude_a_loss_of_five_points():
    averages = build_reader_average("sensitivity", 0), build_reader_average("sensitivity")
    assert infer_comparison_logit("random", *averages, "difference").p_value(-0.05, Side.ABOVE) > 0.025


@pytest.mark.parametrize("near_miss_count", [0, 1, 2])
def test_near_misses_keep_the_limit_of_a_quadratic_kappa_of_one(near_miss_count):
    truth = np.arange(100) % 5
    calls = truth + (np.arange(100) < near_miss_count)
    estimate = planlock.estimate("kappa", truth, calls, classes=range(5), weights="quadratic")
    # One error of 4 grades costs 4² / 100 over the chance cost of 4, which is 1/50 of kappa's range.
    assert estimate.lower == pytest.approx(2 * compute_perfect_wilson_limit(50, 99) - 1, abs=0.003)


def test_one_misranked_pair_keeps_the_limit_of_a_macro_auc_of_one():
    truth = np.arange(90) % 3
    scores = 0.1 + 0.7 * np.eye(3)[truth]
    scores[:2] = [[0.45, 0.5, 0.05], [0.5, 0.45, 0.05]]
    estimate = planlock.estimate("auc", truth, scores, classes=range(3), average="macro")
    assert estimate.estimate < 1
    assert estimate.lower == pytest.approx(compute_perfect_wilson_limit(90, 89))
