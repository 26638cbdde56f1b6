"""One more total failure never improves the limit of a bounded metric under its default method."""

import numpy as np
import pytest

from planlock.catalogue.methods import get_methods
from planlock.catalogue.metrics import get_metrics
from planlock.catalogue.specs import MethodSelector, Side
from planlock.protocol.bounds import BoundsKeys
from planlock.stats.infer import Estimand, Resampling, evaluate_estimands
from tests.stats.metric_cases import PARAMETERS, build_sample, simulate_risks

MAX_FAILURE_COUNT = 6
RESAMPLE_COUNT = 2000
# The expected calibration error has no worst case: one wrong risk can offset the gap of its bin.
BOUNDED_METRICS = [
    metric
    for metric in map(BoundsKeys(bounds=(0, 1)).refine_metric, get_metrics().values())
    if metric.is_bounded and metric.has_worst_case and metric.function
]


def iter_failing_samples(metric, seed, rows_per_subject, failing_class):
    """Yield a sample with 0, 1, ... further subjects of `failing_class`, each with the most wrong output."""
    subject_count = (40, 120)[seed % 2]
    truth, risk = simulate_risks(subject_count * rows_per_subject, seed, spread=(1.5, 4, 12)[seed % 3])
    if metric.input_kind in ("measure", "event"):
        risk = 1 - risk / (1, 5)[seed % 2]
    for failure_count in range(MAX_FAILURE_COUNT + 1):
        added_count = failure_count * rows_per_subject
        added_truth = np.full(added_count, failing_class)
        if metric.per_query:
            added_truth = np.arange(added_count) % rows_per_subject == 0
        yield build_sample(
            metric,
            np.append(truth, added_truth),
            np.append(risk, 1.0 - added_truth),
            np.arange(len(truth) + added_count) // rows_per_subject,
        )


@pytest.mark.parametrize(
    ("metric", "rows_per_subject"),
    [
        pytest.param(metric, row_count, id=f"{metric.name}-{row_count}")
        for metric in BOUNDED_METRICS
        for row_count in ([3] if metric.per_query else [1, 3])
    ],
)
def test_a_further_total_failure_never_improves_the_limit(metric, rows_per_subject):
    parameters = {name: PARAMETERS[name] for name in metric.required_parameters}
    is_clustered = rows_per_subject > 1
    selector = MethodSelector(metric.get_family(parameters), is_clustered, bounded=True)
    method = next(iter(get_methods(selector).values()))
    side = Side.BELOW if metric.better == "lower" else Side.ABOVE
    failing_classes = [True] if metric.input_kind in ("measure", "event") or metric.per_query else [True, False]
    # With seed 35, the outputs of the failures tie with saturated risks of the other class.
    for seed in (*range(6), 35):
        for failing_class in failing_classes:
            estimates, limits = [], []
            for sample in iter_failing_samples(metric, seed, rows_per_subject, failing_class):
                resampling = Resampling(np.zeros(sample.unit[-1] + 1, np.intp), RESAMPLE_COUNT, 0)
                (result,) = evaluate_estimands([Estimand(metric, method, (sample,), parameters)], resampling)
                if result.inference:
                    estimates.append(side * result.estimate)
                    limits.append(side * result.inference.limit(0.025, side))
            # A missed positive raises the prevalence, and with it can raise an average precision itself.
            is_worse = np.diff(estimates) <= 0
            assert np.diff(limits)[is_worse].max(initial=0) <= 1e-12, (
                method.name,
                seed,
                failing_class,
                np.round(limits, 4),
            )
