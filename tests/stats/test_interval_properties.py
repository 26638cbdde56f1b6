"""Rules that hold for every closed-form interval of one estimate."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from planlock.catalogue import intervals
from planlock.catalogue.bands import BAND_METRIC_NAMES
from planlock.catalogue.methods import get_methods
from planlock.catalogue.metrics import get_metrics
from planlock.catalogue.specs import MethodSelector, Side
from planlock.stats.infer import Estimand, Resampling, evaluate_estimands
from planlock.stats.statistic import Sample
from tests.stats.metric_cases import simulate_risks

PARAMETERS = {"prevalence": 0.1, "target": 0.8, "min_specificity": 0.7, "risk_threshold": 0.3}
VARIANTS = [
    (metric, {name: PARAMETERS[name] for name in (*metric.required_parameters, *extra)})
    for metric in get_metrics().values()
    if set(metric.required_parameters) <= set(PARAMETERS)
    and any(metric.family in method.families for method in intervals.SECTION.methods)
    for extra in {(), tuple(metric.family_by_parameter)}
]
ROWS = st.lists(
    st.tuples(st.booleans(), st.sampled_from([0, 0.1, 0.35, 0.5, 0.62, 0.9, 1]), st.integers(0, 11)),
    min_size=1,
    max_size=40,
)
# Enough varied rows, in units of their own, that every method must give an interval whatever is added to them.
REGULAR_ROWS = list(zip(*simulate_risks(120), 12 + np.arange(120) // 2, strict=True))


def evaluate_all_metrics(truth, values, unit, clustered, defaults_only=False):
    truth, values = np.array(truth), np.array(values, float)
    unit = np.array(unit) if clustered else np.arange(len(truth))
    estimands = []
    for metric, parameters in VARIANTS:
        output = values >= 0.5 if metric.input_kind in ("call", "event") or metric.name in BAND_METRIC_NAMES else values
        sample = Sample(truth=truth.astype(float) if metric.input_kind == "value" else truth, output=output, unit=unit)
        methods = list(get_methods(MethodSelector(metric.get_family(parameters), clustered)).values())
        chosen = methods[:1] if defaults_only else methods
        estimands += [Estimand(metric, method, (sample,), parameters) for method in chosen if not method.uses_resamples]
    return evaluate_estimands(estimands, Resampling(np.zeros(unit.max() + 1, np.intp), 1000, 0))


def is_outside_betting_range(result):
    if result.estimand.method.name != "betting":
        return False
    values = result.statistics[0].values
    return values.min() < 0 or values.max() > 1


@settings(max_examples=60, deadline=None, derandomize=True)
@given(ROWS, st.booleans(), st.sampled_from([0.001, 0.025, 0.2]), st.booleans())
@example([], False, 0.025, True)
@example([], True, 0.025, True)
def test_an_interval_has_width_and_agrees_with_its_test(rows, clustered, alpha, is_regular):
    if is_regular:
        rows = rows + REGULAR_ROWS
    for result in evaluate_all_metrics(*zip(*rows, strict=True), clustered):
        case = result.estimand.metric.name, result.estimand.method.name
        if not (inference := result.inference):
            assert result.reason, case
            assert not is_regular or is_outside_betting_range(result), (case, result.reason)
            continue
        lower, upper = inference.compute_interval(1 - 2 * alpha)
        assert lower < upper, case
        assert result.estimate is None or lower - 1e-9 <= result.estimate <= upper + 1e-9, case
        low, high = result.estimand.metric.bounds
        if result.estimand.method.name == "betting" or "partial" in case[0]:
            low, high = 0, 0.3 if "partial" in case[0] else 1
        for side, limit in ((Side.ABOVE, lower), (Side.BELOW, upper)):
            for null in (limit - 1e-6 * (1 + abs(limit)), limit + 1e-6 * (1 + abs(limit)), 0.013, 0.27, 0.93):
                if low < null < high:
                    assert (inference.p_value(null, side) <= alpha) == (side * (limit - null) > 0), (case, null)


@pytest.mark.parametrize("clustered", [False, True])
def test_a_perfect_classifier_gets_a_real_interval_by_default(clustered):
    truth = np.arange(80) < 40
    for result in evaluate_all_metrics(
        truth, np.where(truth, 0.9, 0.2), np.arange(80) // 2, clustered, defaults_only=True
    ):
        metric = result.estimand.metric
        if metric.input_kind in ("call", "score"):
            lower, upper = result.inference.compute_interval(0.95)
            assert upper - lower > 0.005, metric.name


def test_copies_of_a_row_add_nothing():
    rng = np.random.default_rng(0)
    truth = np.arange(120) < 60
    values = 1 / (1 + np.exp(1 - 2 * truth - rng.normal(size=120)))
    once = evaluate_all_metrics(truth, values, None, False, defaults_only=True)
    copied = evaluate_all_metrics(
        *(np.repeat(column, 5) for column in (truth, values, np.arange(120))), True, defaults_only=True
    )
    for plain, clustered in zip(once, copied, strict=True):
        widths = [np.ptp(estimate.inference.compute_interval(0.95)) for estimate in (plain, clustered)]
        assert widths[1] == pytest.approx(widths[0], rel=0.2), plain.estimand.metric.name
