"""Two proportions of independent rows, by exact enumeration."""

from functools import partial
from itertools import product

import numpy as np
from scipy.stats import binom, multinomial

from simulations.harness import Cell, Group, evaluate_targets
from simulations.models import build_target, set_true_contrast
from tests.stats.comparison_cases import build_paired_samples, build_unpaired_samples

MIN_PROBABILITY = 3e-6
# Outcomes are enumerated at this many consecutive sizes, which smooths the steps of a discrete method.
SIZE_COUNT = 2
TARGETS = {
    "paired": [
        build_target("sensitivity", "tango", "wald", label="paired proportions"),
        build_target("sensitivity", "nam_blackwelder", "log_wald", scale="ratio", label="paired proportions, ratio"),
    ],
    "unpaired": [
        build_target("sensitivity", "miettinen_nurminen", "newcombe", "guarded_score", label="unpaired proportions"),
        build_target(
            "sensitivity", "miettinen_nurminen", "log_wald", scale="ratio", label="unpaired proportions, ratio"
        ),
    ],
}


def list_probable_counts(row_count, proportion):
    return np.flatnonzero(binom.pmf(np.arange(row_count + 1), row_count, proportion) > MIN_PROBABILITY)


def enumerate_paired_samples(size, cell_probabilities):
    for row_count in range(size, size + SIZE_COUNT):
        counts = np.array(list(product(*(list_probable_counts(row_count, value) for value in cell_probabilities[1:]))))
        tables = np.column_stack([row_count - counts.sum(axis=1), counts])[counts.sum(axis=1) <= row_count]
        for probability, table in zip(multinomial.pmf(tables, row_count, cell_probabilities), tables, strict=True):
            if probability > MIN_PROBABILITY:
                yield probability, build_paired_samples(*table)


def enumerate_unpaired_samples(sizes, proportions):
    for increment in range(SIZE_COUNT):
        row_counts = np.array(sizes) + increment
        tables = np.array(list(product(*map(list_probable_counts, row_counts, proportions, strict=True))))
        for probability, table in zip(binom.pmf(tables, row_counts, proportions).prod(axis=1), tables, strict=True):
            if probability > MIN_PROBABILITY:
                yield probability, build_unpaired_samples(table[0], row_counts[0], table[1], row_counts[1])


def run_trial(comparison_kind, proportions, samples):
    target_samples = [(set_true_contrast(target, *proportions), samples) for target in TARGETS[comparison_kind]]
    return evaluate_targets(target_samples, comparison_kind=comparison_kind)


def build_paired_cell(size, first, second, first_only):
    second_only = second - first + first_only
    cell_probabilities = (first - first_only, first_only, second_only, 1 - second - first_only)
    return Cell(
        f"{first} and {second}, {size} pairs, {first_only + second_only:.0%} discordant",
        partial(run_trial, "paired", (first, second)),
        enumerate_outcomes=partial(enumerate_paired_samples, size, cell_probabilities),
    )


def build_unpaired_cell(sizes, proportions):
    return Cell(
        f"{proportions[0]} and {proportions[1]}, {sizes[0]} and {sizes[1]} rows",
        partial(run_trial, "unpaired", proportions),
        enumerate_outcomes=partial(enumerate_unpaired_samples, sizes, proportions),
    )


GROUP = Group(
    selection=[
        build_paired_cell(50, 0.9, 0.9, 0.02),
        build_paired_cell(50, 0.85, 0.9, 0),
        build_paired_cell(100, 0.93, 0.98, 0.01),
        *(
            build_unpaired_cell(sizes, proportions)
            for proportions in [(0.9, 0.9), (0.93, 0.98), (0.98, 0.98)]
            for sizes in [(50, 50), (50, 200), (200, 50)]
        ),
    ],
    reporting=[
        build_paired_cell(60, 0.85, 0.85, 0.05),
        build_paired_cell(60, 0.8, 0.88, 0.01),
        build_paired_cell(120, 0.92, 0.96, 0.005),
        build_paired_cell(150, 0.95, 0.95, 0.02),
        *(
            build_unpaired_cell(sizes, proportions)
            for proportions in [(0.7, 0.7), (0.85, 0.93), (0.97, 0.97)]
            for sizes in [(60, 60), (55, 160), (160, 55)]
        ),
        build_unpaired_cell((1500, 1500), (0.01, 0.006)),
    ],
)
