"""The test of homogeneity among subgroup levels, at a nominal 2.5% like the other groups."""

from functools import partial

import numpy as np

from planlock.catalogue.metrics import METRICS
from planlock.catalogue.specs import MethodSelector
from planlock.protocol.plan import choose_method
from planlock.stats.infer import Estimand, Resampling, evaluate_estimands
from planlock.stats.levels import compute_homogeneity_test, compute_permutation_test
from planlock.stats.statistic import Sample
from simulations.harness import ALPHA, Cell, Group, Key, Trial

PERMUTATION_COUNT = 399
QUANTITY = "homogeneity of a proportion"


def run_trial(proportion, level_sizes, rng):
    level = np.repeat(np.arange(len(level_sizes)), level_sizes)
    sample = Sample(truth=level >= 0, output=rng.random(len(level)) < proportion, unit=np.arange(len(level)))
    method = choose_method(MethodSelector("proportion", clustered=False), None)
    estimands = [Estimand(METRICS["proportion"], method, (sample.subset(level == code),)) for code in np.unique(level)]
    levels = evaluate_estimands(estimands, Resampling(np.zeros(0, np.intp), 0, 0))
    *_, permutation_p_value = compute_permutation_test(levels, int(rng.integers(2**31)), PERMUTATION_COUNT)
    *_, chi_squared_p_value = compute_homogeneity_test(levels)
    return {
        Key(QUANTITY, "permutation"): Trial((permutation_p_value <= ALPHA,)),
        Key(QUANTITY, "chi_squared", is_default=False, is_textbook=True): Trial((chi_squared_p_value <= ALPHA,)),
    }


def build_cell(proportion, level_sizes):
    return Cell(f"{proportion}, levels of {level_sizes} rows", partial(run_trial, proportion, level_sizes), 1000)


GROUP = Group(
    selection=[build_cell(0.95, (5, 5, 10, 10, 200))],
    reporting=[build_cell(0.93, (4, 6, 6, 8, 12, 150)), build_cell(0.8, (10, 25, 60))],
)
