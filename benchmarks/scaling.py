"""A BCa interval of every core metric through `planlock.estimate`, at sizes ten times apart.

Target: ten times the rows cost at most about twelve times the time, taken as under thirteen.
"""

from functools import partial
from itertools import pairwise

import numpy as np

import planlock
from benchmarks.measure import choose_size, measure_seconds, print_table
from planlock.catalogue import core_metrics
from tests.stats.metric_cases import build_sample, list_parameter_sets, simulate_risks

SIZES = choose_size((10_000, 100_000, 1_000_000), (200, 400))
RESAMPLES, ROUNDS = choose_size((2_000, 4), (1_000, 1))


def build_estimate_call(metric, rows):
    sample = build_sample(metric, *simulate_risks(rows), None)
    options = {"interval": "bootstrap_bca", "resamples": RESAMPLES, **list_parameter_sets(metric)[0]}
    if metric.per_query:
        options["cluster"] = np.arange(rows) // 10
    return partial(planlock.estimate, metric.name, sample.truth, sample.output, **options)


def measure_metric(metric):
    """The sizes take turns, with equal work each, so that a slow spell of the machine falls on all of them."""
    calls = {rows: build_estimate_call(metric, rows) for rows in SIZES}
    calls[SIZES[0]]()
    rounds = [
        [measure_seconds(calls[rows], 1, warm_up=False, calls=SIZES[-1] // rows) for rows in SIZES]
        for _ in range(ROUNDS)
    ]
    times = np.mean(rounds, axis=0).tolist()
    return metric.name, *times, max(later / earlier for earlier, later in pairwise(times))


def run_benchmark():
    rows = [measure_metric(metric) for metric in core_metrics.SECTION.metrics]
    print_table(("Metric", *(f"{size:,} rows, s" for size in SIZES), "Largest step"), rows)
    return all(row[-1] < 13 for row in rows)
