"""Weighted comparisons in which the sample can lack the rows on which one side fails."""

import numpy as np
import pytest
from scipy import stats

import planlock
from planlock.catalogue.methods import get_methods
from planlock.catalogue.metrics import METRICS
from planlock.catalogue.specs import MethodSelector, Side
from planlock.stats.infer import Estimand, Resampling, evaluate_estimands
from planlock.stats.sampling_design import StratifiedDesign
from planlock.stats.statistic import Sample
from tests.weights.helpers import TWO_PHASE, WEIGHTED, build_comparator_columns, write_study

MAX_TYPE_I_ERROR = 0.04
ROWS = np.arange(200)
TRUTH = ROWS < 100


@pytest.mark.parametrize(
    ("metric", "parameters"),
    [
        *((name, {"threshold": 0.5}) for name in ("sensitivity", "balanced_accuracy", "f1", "npv")),
        *((name, {"risk_threshold": 0.2}) for name in ("net_benefit", "standardised_net_benefit")),
    ],
)
def test_rare_misses_of_one_model_keep_the_type_i_error_by_enumeration(metric, parameters):
    comparator = TRUTH ^ (ROWS % 10 == 0)
    true_positive_rows, miss_counts = np.flatnonzero(TRUTH & comparator), np.arange(25)
    results = [
        planlock.estimate(
            metric,
            TRUTH,
            0.1 + 0.8 * (comparator & ~np.isin(ROWS, true_positive_rows[:count])),
            versus=0.1 + 0.8 * comparator,
            weight=np.ones(200),
            **parameters,
        )
        for count in miss_counts
    ]
    estimates, limits = np.array([(result.estimate, result.lower) for result in results]).T
    for expected_count in np.arange(0.5, 8, 0.1):
        is_rejected = limits > np.interp(expected_count, miss_counts, estimates)
        assert stats.binom.pmf(miss_counts, 90, expected_count / 90)[is_rejected].sum() <= MAX_TYPE_I_ERROR


@pytest.mark.parametrize("weight_scale", [1, 0.37, 1e4])
@pytest.mark.parametrize("seed", range(4))
def test_two_perfect_curve_points_allow_for_unobserved_failures(seed, weight_scale):
    rng = np.random.default_rng(seed)
    first, second = rng.normal(size=(2, 200)) + 20 * TRUTH
    weight = weight_scale * rng.uniform(1, 3, 200)
    result = planlock.estimate("sensitivity_at_specificity", TRUTH, first, versus=second, weight=weight, target=0.8)
    # A model that fails in a smaller fraction passes all 100 positives with a probability above 4%.
    min_distance = 1 - MAX_TYPE_I_ERROR ** (1 / 100)
    assert result.reason or min(-result.lower, result.upper) > min_distance


def test_an_ordinal_and_a_continuous_score_are_compared_on_many_rows():
    rng = np.random.default_rng(0)
    truth = np.arange(50_000) < 200
    scores = rng.normal(size=(2, 50_000)) + 1.5 * truth
    result = planlock.estimate(
        "specificity_at_sensitivity",
        truth,
        np.round(scores[0], 1),
        versus=scores[1],
        weight=np.ones(50_000),
        target=0.9,
    )
    # The two scores have the same distribution, but for rounding.
    assert result.lower < 0 < result.upper


def test_two_subgroups_without_errors_allow_for_unobserved_ones():
    design = StratifiedDesign(
        stratum=np.zeros(200, np.intp), cluster=ROWS, weight=np.ones(200), cluster_counts=np.array([200.0])
    )
    sample = Sample(truth=TRUTH, output=TRUTH, unit=ROWS).attach_design(design, ROWS)
    method = get_methods(MethodSelector("proportion", False, "unpaired", weighted=True))["guarded_survey_t"]
    estimand = Estimand(METRICS["sensitivity"], method, (sample.subset(ROWS % 2 == 0), sample.subset(ROWS % 2 == 1)))
    inference = evaluate_estimands([estimand], Resampling(np.zeros(0, np.intp), 0, 0))[0].inference
    assert inference.limit(0.025, Side.ABOVE) < MAX_TYPE_I_ERROR ** (1 / 50) - 1


# No false positive among 50 verified of 500 negative results leaves their rate up to this value.
MAX_UNSEEN_RATE = 1 - MAX_TYPE_I_ERROR ** (1 / 50)


def run_comparator_study(directory, unverified_positive_count):
    endpoints = {
        "single": {"role": "primary", "metric": "specificity", "model": "clinician"},
        "paired": {"metric": "specificity", "model": "clinician", "versus": "ai"},
    }
    columns = build_comparator_columns(unverified_positive_count)
    return write_study(directory, columns, TWO_PHASE, endpoints).lock_and_run().endpoints


def test_a_model_that_did_not_define_the_strata_may_have_unverified_false_positives(tmp_path):
    findings = run_comparator_study(tmp_path, 3)
    assert findings["single"].lower < 1 - 500 * MAX_UNSEEN_RATE / 510
    assert findings["paired"].lower < (5 - 500 * MAX_UNSEEN_RATE) / 510


def test_a_stratum_without_any_positive_result_adds_no_weighted_false_positive(tmp_path):
    # All 5 false positives of the first phase are known, so the limit is about the exact one for 5 of 510.
    exact_limit = stats.binomtest(505, 510).proportion_ci().low
    assert run_comparator_study(tmp_path, 0)["single"].lower == pytest.approx(exact_limit, abs=0.001)


def test_unverified_rows_without_an_output_do_not_confirm_the_strata(tmp_path):
    columns = build_comparator_columns(0)
    columns["call"] = np.where(columns["truth"] == "", "", columns["call"].astype(str))
    endpoints = {"single": {"role": "primary", "metric": "specificity", "model": "clinician"}}
    finding = write_study(tmp_path, columns, TWO_PHASE, endpoints).lock_and_run().endpoints["single"]
    assert finding.lower < 1 - 500 * MAX_UNSEEN_RATE / 510


@pytest.mark.parametrize("is_declared", [True, False])
def test_known_weights_rule_out_false_positives_only_in_strata_that_the_plan_attributes_to_the_model(
    tmp_path, is_declared
):
    columns = {name: values[:150] for name, values in build_comparator_columns(0).items()}
    columns["weight"] = np.where(columns["stratum"] == "low", 10, 1)
    endpoints = {"single": {"role": "primary", "metric": "specificity", "model": "ai"}}
    data = WEIGHTED | {"stratified_by": ["ai"]} if is_declared else WEIGHTED
    lower = write_study(tmp_path, columns, data, endpoints).lock_and_run().endpoints["single"].lower
    assert (lower > 1 - 500 * MAX_UNSEEN_RATE / 510) == is_declared


def test_a_false_negative_of_small_weight_does_not_remove_the_guard_of_its_stratum():
    rows = np.arange(151)
    truth, call = (rows < 90) | (rows == 150), (rows < 95) | (rows == 149)
    weight, stratum = np.where(rows < 100, 1, np.where(rows % 2, 10, 2)), (rows < 100).astype(int)
    before, after = (
        planlock.estimate("sensitivity", truth[:count], call[:count], weight=weight[:count], stratum=stratum[:count])
        for count in (150, 151)
    )
    assert after.lower < before.lower


@pytest.mark.parametrize(
    ("metric", "parameters"),
    [
        ("auc", {}),
        ("average_precision", {}),
        ("partial_auc", {"min_specificity": 0.8}),
        ("sensitivity_at_specificity", {"target": 0.9}),
    ],
)
@pytest.mark.parametrize("large_weight", [1, 5])
def test_failures_of_a_perfect_model_do_not_improve_its_paired_limit(metric, parameters, large_weight):
    first, second = np.random.default_rng(0).normal(size=(2, 200)) + 20 * TRUTH
    second[0] = np.sort(second[~TRUTH])[-2:].mean()
    weight = np.where(ROWS % 4, 1, large_weight)
    limits = [
        planlock.estimate(
            metric,
            np.append(TRUTH, [True] * count).astype(bool),
            np.append(first, [-9] * count),
            versus=np.append(second, [20] * count),
            weight=np.append(weight, [1] * count),
            interval="guarded_survey_t",
            **parameters,
        ).lower
        for count in range(6)
    ]
    assert np.diff(limits).max() < 0


def test_known_weights_allow_for_false_positives_in_a_stratum_that_another_variable_defines():
    rows = np.arange(150)
    result = planlock.estimate(
        "specificity", rows < 90, rows < 95, weight=np.where(rows < 100, 1, 10), stratum=(rows < 100).astype(int)
    )
    assert result.lower < 1 - 500 * MAX_UNSEEN_RATE / 510


def test_known_weights_allow_for_false_negatives_in_a_stratum_without_positives():
    rows = np.arange(150)
    # The stratum of the weight 10 has both results, so the model did not define it.
    result = planlock.estimate(
        "sensitivity",
        rows < 90,
        (rows < 95) | (rows == 149),
        weight=np.where(rows < 100, 1, 10),
        stratum=(rows < 100).astype(int),
    )
    assert result.lower < 90 / (90 + 500 * MAX_UNSEEN_RATE)


@pytest.mark.parametrize("metric", ["auc", "average_precision"])
def test_a_perfect_ranking_allows_for_unobserved_failures(metric):
    first, second = np.random.default_rng(0).normal(size=(2, 200)) + 20 * TRUTH
    second[0] = np.sort(second[~TRUTH])[-2:].mean()
    result = planlock.estimate(metric, TRUTH, first, versus=second, weight=np.ones(200), interval="guarded_survey_t")
    # A positive that ranks as a random negative costs half its weight in the AUC, and 1 - ln 2 in the precision.
    loss = 0.5 if metric == "auc" else 1 - np.log(2)
    assert result.lower < -loss * (1 - MAX_TYPE_I_ERROR ** (1 / 100))
