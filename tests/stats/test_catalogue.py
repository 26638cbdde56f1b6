"""The catalogue's lazy references, and its extension points: joint fits, per-row columns, weights and subjects."""

import math
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from planlock.catalogue import metrics
from planlock.catalogue.methods import METHODS, get_methods
from planlock.catalogue.metrics import METRICS, get_metrics
from planlock.catalogue.origins import mark_published
from planlock.catalogue.procedures import EXACT_TESTS
from planlock.catalogue.readers import to_reader_average_metric
from planlock.catalogue.specs import NON_NEGATIVE, Method, MethodSelector, Metric
from planlock.stats.comparisons.contrast import build_wald_contrast
from planlock.stats.infer import Estimand, Resampling, evaluate_estimands
from planlock.stats.statistic import GroupedWeightedSums, Sample, SumsStatistic

SAMPLE = Sample(truth=np.arange(12) < 8, output=np.arange(12) % 3 > 0, unit=np.arange(12))
WILSON = get_methods(MethodSelector("proportion", clustered=False))["wilson"]


def evaluate_estimand(estimand, unit_count=12):
    return evaluate_estimands([estimand], Resampling(np.zeros(unit_count, np.intp), 2000, 1))[0]


def test_the_catalogue_imports_no_numpy():
    script = "import sys, planlock.catalogue.methods, planlock.catalogue.metrics; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_every_reference_resolves():
    entries = [*METRICS.values(), *METHODS, *EXACT_TESTS.values()]
    assert all(callable(entry.function()) for entry in entries if entry.function)


def test_entries_survive_pickling():
    assert pickle.loads(pickle.dumps(METHODS)) == METHODS
    metric = pickle.loads(pickle.dumps(to_reader_average_metric(METRICS["sensitivity"])))
    assert metric.build_statistic(SAMPLE).estimate == 5 / 8


def test_an_outcome_type_has_only_its_own_definitions(monkeypatch):
    at_horizon = replace(METRICS["auc"], outcome="example", required_parameters=("horizon",))
    monkeypatch.setattr(metrics, "_DEFINITIONS", (*METRICS.values(), at_horizon))
    assert get_metrics("example") == {"auc": at_horizon}
    assert get_metrics()["auc"] is METRICS["auc"]


def test_a_subset_indexes_every_per_row_array():
    index = np.arange(12)
    sample = replace(SAMPLE, group=index, subject=index, sampling_weight=index / 4, columns=frozendict(time=index * 10))
    subset = sample.subset(index % 5 == 0)
    assert subset.truth.tolist() == [True, True, False]
    assert subset.unit.tolist() == subset.group.tolist() == subset.subject.tolist() == [0, 5, 10]
    assert subset.sampling_weight.tolist() == [0, 1.25, 2.5]
    assert subset.columns["time"].tolist() == [0, 50, 100]


def test_sampling_weights_are_never_ignored_or_truncated():
    sample = replace(SAMPLE, sampling_weight=np.full(12, 1.5))
    weighted_method = replace(WILSON, supports_sampling_weights=True)
    selector = MethodSelector("proportion", clustered=False, weighted=True)
    assert (WILSON.supports(selector), weighted_method.supports(selector)) == (False, True)
    metric = replace(METRICS["sensitivity"], supports_sampling_weights=False)
    with pytest.raises(ValueError, match="Method `wilson` does not support sampling weights"):
        evaluate_estimand(Estimand(metric, WILSON, (sample,)))
    with pytest.raises(ValueError, match="Metric `sensitivity` does not support sampling weights"):
        evaluate_estimand(Estimand(metric, weighted_method, (sample,)))
    with pytest.raises(TypeError, match="float64, expected uint8"):
        metric.build_statistic(SAMPLE)(np.full((12, 1), 1.5))


def test_subjects_are_counted_apart_from_resampling_units():
    sample = replace(SAMPLE, unit=np.arange(12) // 4, subject=np.arange(12) // 2)
    result = evaluate_estimand(Estimand(METRICS["sensitivity"], WILSON, (sample,)))
    assert result.statistics[0].unit.tolist() == [0, 0, 0, 0, 1, 1, 1, 1]
    assert result.get_row_subjects()[0].tolist() == [0, 0, 1, 1, 2, 2, 3, 3]


def fit_rate_ratio(first, second, scale):
    samples = first, second
    sums = GroupedWeightedSums(
        np.concatenate([sample.unit for sample in samples]),
        np.concatenate([sample.output for sample in samples]),
        np.concatenate([sample.columns["exposure"] for sample in samples]),
        group=np.repeat([0, 1], [len(sample.unit) for sample in samples]),
        groups=2,
    )
    return SumsStatistic(sums, lambda totals: np.divide(*totals[1] / totals[2]), "An arm has no exposure.")


def infer_log_sandwich(ratio, scale):
    return build_wald_contrast(
        ratio.estimate, 1, scale, (ratio.compute_unit_influence() ** 2).sum() / ratio.estimate**2
    )


def test_a_joint_fit_gets_closed_form_and_bootstrap_intervals():
    metric = Metric("rate", "rate", "", None, "event", "rate", bounds=NON_NEGATIVE, joint_fit=lambda: fit_rate_ratio)
    sandwich = Method(
        "sandwich", "sandwich interval", lambda: infer_log_sandwich, ("rate",), ("unpaired",), origin=mark_published()
    )
    bootstrap = get_methods(MethodSelector("rate", False, "unpaired", "ratio"))["bootstrap_bca"]
    counts, test_arm = np.tile([0.0, 2.0], 200), np.arange(400) < 200
    rows = Sample(
        truth=counts, output=counts, unit=np.arange(400), columns=frozendict(exposure=np.where(test_arm, 1.0, 2.0))
    )
    # Each arm's counts have mean 1 and variance 1, so the log of the ratio has variance 2 / 200.
    expected = [2 * math.exp(sign * 1.959964 * 0.1) for sign in (-1, 1)]
    for method, tolerance in ((sandwich, 1e-6), (bootstrap, 0.03)):
        estimand = Estimand(metric, method, (rows.subset(test_arm), rows.subset(~test_arm)), scale="ratio")
        result = evaluate_estimand(estimand, unit_count=400)
        assert result.estimate == pytest.approx(2)
        assert result.inference.compute_interval(0.95) == pytest.approx(expected, rel=tolerance)
