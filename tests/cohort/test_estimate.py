import numpy as np
import pandas as pd
import polars as pl
import pytest

from planlock import DataError, UsageError, estimate
from planlock.catalogue.bands import BAND_METRIC_NAMES
from planlock.catalogue.metrics import METRICS, get_metrics
from tests.stats.metric_cases import build_sample, list_parameter_sets, simulate_risks

TRUTH, RISK = simulate_risks(120)
OTHER = (RISK + np.random.default_rng(1).normal(0, 0.15, 120)).clip(0.01, 0.99).round(2)
PATIENT = [f"p{row // 3}" for row in range(120)]
NEEDS_OTHER_ARGUMENTS = (*BAND_METRIC_NAMES, "rate", "location_shift")


@pytest.mark.parametrize("name", [name for name in get_metrics() if name not in NEEDS_OTHER_ARGUMENTS])
@pytest.mark.parametrize("clustered", [False, True])
def test_row_order_changes_no_estimate_or_interval(name, clustered):
    metric = METRICS[name]
    first, second = (build_sample(metric, TRUTH, risk, None) for risk in (RISK.round(1), OTHER))

    def estimate_in_order(rows):
        cluster = np.array(PATIENT)[rows] if clustered or metric.per_query else None
        options = {
            "versus": second.output[rows],
            "cluster": cluster,
            "resamples": 1000,
            **list_parameter_sets(metric)[-1],
        }
        return estimate(name, first.truth[rows], first.output[rows], **options)

    actual = estimate_in_order(np.arange(120))
    assert actual == estimate_in_order(np.random.default_rng(2).permutation(120))
    assert actual.estimate == pytest.approx(actual.parts["prediction"].estimate - actual.parts["versus"].estimate)
    assert actual.reason or actual.lower < actual.upper


@pytest.mark.parametrize(
    "column",
    [list, pd.Series, pl.Series, lambda values: pd.Series(values).convert_dtypes(), lambda values: np.c_[values]],
)
def test_every_kind_of_column_gives_one_result(column):
    expected = estimate("brier", TRUTH, RISK, cluster=np.array(PATIENT), resamples=1000)
    actual = estimate("brier", column(TRUTH.astype(int)), column(RISK), cluster=column(PATIENT), resamples=1000)
    assert actual == expected
    assert (actual.n, actual.subjects) == (120, 40)


def test_exchanging_the_models_mirrors_the_interval():
    one = estimate("brier", TRUTH, RISK, versus=OTHER, interval="bootstrap_bca")
    other = estimate("brier", TRUTH, OTHER, versus=RISK, interval="bootstrap_bca")
    assert (one.lower, one.estimate, one.upper) == pytest.approx((-other.upper, -other.estimate, -other.lower))


def test_a_score_at_the_threshold_is_positive_in_any_precision():
    assert estimate("recall", [1, 1], np.array([0.42, 0.41], np.float32), threshold=0.42).estimate == 0.5


def test_each_model_can_have_its_own_threshold():
    actual = estimate("sensitivity", [1] * 4, [3, 5, 7, 9], versus=[1, 0, 0, 1], threshold=(5, None), scale="ratio")
    assert actual.estimate == 1.5


def test_the_repr_reads_as_a_sentence():
    """Wilson's interval for 81 of 263 is in Newcombe, Stat Med 1998;17:857."""
    actual = estimate("proportion", None, np.arange(263) < 81, interval="wilson")
    assert repr(actual) == "proportion = 0.308, 95% CI 0.2553 to 0.3662 (wilson; n = 263)"
    assert "It needs both" in repr(estimate("auc", [1, 1], [1, 2]))


@pytest.mark.parametrize(
    ("arguments", "options", "error", "expected_message"),
    [
        (("aucc", [0, 1], [1, 2]), {}, UsageError, "Did you mean `auc`"),
        (([0, 1], [0, 1], [1, 2]), {}, UsageError, "first argument"),
        (("ppv", [0, 1], [0, 1]), {"prevalance": 0.1}, UsageError, "Did you mean `prevalence`"),
        (("ppv", [0, 1], [0, 1]), {"prevalence": 5}, UsageError, "`prevalence` should be less than 1"),
        (("partial_auc", [0, 1], [0, 1]), {}, UsageError, "needs `min_specificity`"),
        (("auc", [0, 1], [1, 2]), {"threshold": 0.5}, UsageError, "takes no `threshold`"),
        (("auc", [0, 1], [1, 2]), {"confidence": 95}, UsageError, "such as 0.95"),
        (("auc", [0, 1], [1, 2]), {"resamples": 10}, UsageError, "`resamples`"),
        (("auc", [0, 1], [1, 2]), {"scale": "ratio"}, UsageError, "with `versus`"),
        (("auc", None, [1, 2]), {}, UsageError, "needs `truth`"),
        (("mae", [0, 1], [1, 2]), {"stratify": True}, UsageError, "outcome classes"),
        (("recall", [0, 1], [0, 1]), {"cluster": [1, 1], "interval": "wilson"}, UsageError, "independent rows"),
        (("recall", [0, 1], [3, 9]), {"versus": [0, 1], "threshold": 5}, UsageError, "only 0 and 1"),
        (("recall", [0, 1], [0.2, 0.7]), {}, DataError, "`threshold`"),
        (("auc", [1, 2], [1, 2]), {}, DataError, "`truth` is neither 0 nor 1"),
        (("auc", ["no", "yes"], [1, 2]), {}, DataError, "numbers or booleans"),
        (("auc", [0, 1], [1, 2, 3]), {}, DataError, "`prediction` has 3"),
        (("auc", [], []), {}, DataError, "no rows"),
        (("auc", [0, 1], [[0.9, 0.1], [0.2, 0.8]]), {}, DataError, "predict_proba"),
        (("auc", [0, 1], [1, np.nan]), {}, DataError, "missing in 1 of 2 rows, first at position 1"),
        (("auc", [0, 1], [1, np.inf]), {}, DataError, "not finite"),
        (("auc", [0, 1], np.ma.masked_equal([1, -99], -99)), {}, DataError, "missing"),
        (("auc", pd.Series([True, None], dtype="boolean"), [1, 2]), {}, DataError, "missing"),
        (("auc", pl.Series([True, None]), [1, 2]), {}, DataError, "missing"),
        (("auc", [0, 1], [1, 2]), {"cluster": ["a", np.nan]}, DataError, "`cluster` is missing"),
        (("auc", pd.Series([0, 1]), pd.Series([1, 2], index=[1, 0])), {}, DataError, "different order"),
        (("brier", [0, 1], [20, 70]), {}, DataError, "percentages"),
    ],
)
def test_bad_input_is_refused_with_its_cause(arguments, options, error, expected_message):
    with pytest.raises(error, match=expected_message):
        estimate(*arguments, **options)


def test_a_32_bit_score_reaches_itself_as_a_threshold():
    scores = np.float32([0.1, 0.3, 0.05, 0.7])
    for threshold in (scores[0], float(scores[0]), 0.1):
        assert estimate("sensitivity", [1, 1, 0, 1], scores, threshold=threshold).estimate == 1


def test_labels_that_contradict_the_positions_are_refused():
    truth, risk = pd.Series([0, 1] * 5), pd.Series(np.linspace(0.1, 0.9, 10))
    with pytest.raises(DataError, match="indexes"):
        estimate("auc", truth.drop(2), risk.drop(7))
    with pytest.raises(DataError, match="another order"):
        estimate("auc", truth, pd.DataFrame({0: 1 - risk, 1: risk}), classes=[1, 0], average="macro")
