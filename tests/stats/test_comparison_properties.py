"""What holds for every closed-form comparison, on small and degenerate samples."""

import math
from itertools import product

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from planlock.catalogue.defaults import get_margin_method_name
from planlock.catalogue.metrics import METRICS, get_metrics
from planlock.catalogue.specs import MethodSelector, Side
from tests.stats.comparison_cases import (
    build_paired_samples,
    build_unpaired_samples,
    estimate_comparison,
    get_comparison_methods,
    infer_comparison,
)
from tests.stats.metric_cases import build_sample, list_parameter_sets, simulate_risks

SCALES = ("difference", "ratio")
ALPHAS = (0.2, 0.05, 0.025, 0.005, 1e-4)
# One metric of each family, since a family shares its methods.
FAMILIES = {
    metric.get_family(parameters): (metric.name, parameters)
    for metric in reversed(get_metrics().values())
    if not {"query", "k"} & set(metric.required_parameters)
    for parameters in list_parameter_sets(metric)
}
RISK = st.sampled_from([0, 0.05, 0.3, 0.5, 0.62, 0.9, 1])
ROWS = st.lists(st.tuples(st.booleans(), RISK, RISK, st.integers(0, 9), st.booleans()), min_size=1, max_size=40)
COUNT = st.sampled_from([0, 0, 1, 2, 3, 10, 47, 500])
# Enough varied rows, in units of their own, that every method must give an interval whatever is added to them.
TRUTH, RISKS = simulate_risks(160)
OTHER_RISKS = 0.7 * RISKS + 0.3 * np.roll(RISKS, 1)
REGULAR_ROWS = list(zip(TRUTH, RISKS, OTHER_RISKS, 10 + np.arange(160) // 2, np.arange(160) < 80, strict=True))


def check_all_methods(metric, samples, is_regular, **options):
    """Check each closed-form method. With `is_regular`, each must give an interval wherever the contrast exists."""
    for name, method in get_comparison_methods(metric, **options).items():
        if method.uses_resamples:
            continue
        keys = {key: value for key, value in options.items() if key != "parameters"} | options["parameters"]
        forward, backward = (estimate_comparison(metric, order, name, **keys) for order in (samples, samples[::-1]))
        if is_regular and (options["scale"] == "difference" or min(side.estimate for side in forward.statistics) > 0):
            assert forward.inference, (name, forward.reason)
            assert backward.inference, (name, backward.reason)
        if forward.inference is None:
            assert forward.reason
            continue
        check_agreement(forward)
        if backward.inference:
            check_mirror(forward.inference, backward.inference, options["scale"])


def check_agreement(result):
    """Intervals have width, hold the estimate and nest, and the test changes its verdict at each limit."""
    inference, (lowest, highest) = result.inference, result.estimand.metric.bounds
    edges = (0,) if result.estimand.scale == "ratio" else (lowest - highest, highest - lowest)
    low, high = inference.compute_interval(0.95)
    assert low < high
    assert result.estimate is None or low - 1e-9 <= result.estimate <= high + 1e-9
    for side in Side:
        limits = [inference.limit(alpha, side) for alpha in ALPHAS]
        assert limits == sorted(limits, reverse=side is Side.ABOVE)
        for alpha, limit in zip(ALPHAS, limits, strict=True):
            if abs(limit) < 1e9 and all(abs(limit - edge) > 1e-5 for edge in edges):
                step = 1e-6 * side * max(abs(limit), 1)
                assert inference.p_value(limit - step, side) <= alpha <= inference.p_value(limit + step, side)


def check_mirror(forward, backward, scale):
    mirrored = [
        -limit if scale == "difference" else 1 / limit if limit else math.inf
        for limit in backward.compute_interval(0.95)
    ]
    assert forward.compute_interval(0.95) == pytest.approx(mirrored[::-1], rel=1e-6, abs=1e-7)


@pytest.mark.parametrize("family", FAMILIES)
@settings(max_examples=25)
@given(ROWS, st.booleans(), st.sampled_from(SCALES), st.booleans(), st.booleans())
@example(rows=[], paired=True, scale="difference", clustered=False, is_regular=True)
@example(rows=[], paired=False, scale="difference", clustered=True, is_regular=True)
def test_every_comparison_is_coherent(family, rows, paired, scale, clustered, is_regular):
    if is_regular:
        rows = rows + REGULAR_ROWS
    metric, parameters = FAMILIES[family]
    truth, first, second, subject, arm = map(np.array, zip(*rows, strict=True))
    unit = subject if clustered else np.arange(len(rows))
    sides = [np.ones(len(rows), bool)] * 2 if paired else [arm, ~arm]
    samples = tuple(
        build_sample(METRICS[metric], truth[kept], risk[kept].astype(float), unit[kept])
        for risk, kept in zip((first, second), sides, strict=True)
    )
    check_all_methods(
        metric, samples, is_regular, paired=paired, scale=scale, clustered=clustered, parameters=parameters
    )


@settings(max_examples=100)
@given(st.tuples(COUNT, COUNT, COUNT, COUNT), st.booleans(), st.sampled_from(SCALES))
def test_tables_with_empty_cells_are_coherent(table, paired, scale):
    a, b, c, d = table
    samples = build_paired_samples(*table) if paired else build_unpaired_samples(a, a + b, c, c + d)
    check_all_methods("sensitivity", samples, all(table), paired=paired, scale=scale, clustered=False, parameters={})
    # Unlike a Wald interval, the default score interval exists with empty cells, unless a side has no rows.
    if all(len(sample.unit) for sample in samples):
        assert infer_comparison("sensitivity", samples, paired=paired, scale=scale) is not None


@pytest.mark.parametrize("family", FAMILIES)
def test_a_model_against_itself_gets_no_claim(family):
    metric, parameters = FAMILIES[family]
    truth, risk = simulate_risks(90)
    for (scale, null), rows in product(zip(SCALES, (0, 1), strict=True), (1, 3)):
        sample = build_sample(METRICS[metric], truth, risk, np.arange(90) // rows)
        if scale == "difference" or METRICS[metric].bounds[0] >= 0:
            result = estimate_comparison(metric, (sample, sample), scale=scale, clustered=rows > 1, **parameters)
            if result.inference:
                assert min(result.inference.p_value(null + side * -0.001, side) for side in Side) > 0.2
            else:
                assert "standard error is zero" in result.reason or "Every resample gives the same" in result.reason


@pytest.mark.parametrize("metric", ["auc", "average_precision", "f1", "ppv", "sensitivity"])
@pytest.mark.parametrize("paired", [True, False])
def test_two_perfect_samples_of_twenty_show_no_non_inferiority_at_five_points(metric, paired):
    truth = np.arange(40) < 20
    samples = tuple(
        build_sample(METRICS[metric], truth, truth * 1.0, np.arange(40) + at) for at in (0, 40 * (not paired))
    )
    method = get_margin_method_name(MethodSelector(metric, False, "paired"), 0.05)
    assert infer_comparison(metric, samples, method, paired=paired).p_value(-0.05, Side.ABOVE) > 0.05
