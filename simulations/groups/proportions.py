"""One proportion of independent rows, by exact enumeration."""

from functools import partial

import numpy as np
from scipy.stats import binom

from planlock.stats.statistic import Sample
from simulations.harness import Cell, Group, Target, evaluate_targets


def enumerate_counts(size, proportion):
    """Yield every probable count at five consecutive sizes, which smooths the steps of a discrete method."""
    for row_count in range(size, size + 5):
        probabilities = binom.pmf(np.arange(row_count + 1), row_count, proportion)
        for event_count in np.flatnonzero(probabilities > 1e-7):
            yield probabilities[event_count], (event_count, row_count)


def run_trial(proportion, outcome):
    event_count, row_count = outcome
    rows = np.arange(row_count)
    sample = Sample(truth=np.ones(row_count, bool), output=rows < event_count, unit=rows)
    target = Target("sensitivity", proportion, "wilson", ("clopper_pearson", "wald"), label="proportion")
    return evaluate_targets([(target, (sample,))])


def build_cells(proportions, sizes):
    return [
        Cell(
            f"{proportion}, {size} rows",
            partial(run_trial, proportion),
            enumerate_outcomes=partial(enumerate_counts, size, proportion),
        )
        for proportion in proportions
        for size in sizes
    ]


GROUP = Group(
    selection=build_cells((0.5, 0.7, 0.8, 0.9, 0.95, 0.98), (50, 100, 200, 500)),
    reporting=build_cells((0.6, 0.75, 0.85, 0.93, 0.97), (55, 80, 150, 400)),
)
