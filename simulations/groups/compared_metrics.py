"""Comparisons of two classifiers by metrics other than proportions and the AUC."""

from simulations.harness import Group
from simulations.models import Classifiers, build_cell, build_target
from simulations.populations import SamplingDesign as Design


def build_compared_target(metric, textbook="delta_method", **fields):
    return build_target(metric, textbook, "tilted_score", label=f"compared {metric}", **fields)


TARGETS = [
    *map(build_compared_target, ("ppv", "npv", "f1", "kappa", "balanced_accuracy", "average_precision")),
    *map(build_compared_target, ("calibration_slope", "observed_expected")),
    build_compared_target("lr_positive", scale="ratio"),
    build_compared_target("lr_negative", scale="ratio"),
    build_compared_target("partial_auc", parameters={"min_specificity": 0.8}),
    build_compared_target("sensitivity_at_specificity", "bootstrap_percentile", parameters={"target": 0.9}),
    build_compared_target("brier", "t"),
]


def build_cells(*populations):
    return [build_cell(population, TARGETS, 1000) for population in populations]


GROUP = Group(
    selection=build_cells(
        Classifiers(Design(250), "paired", 0.7, aucs=(0.93, 0.97)),
        Classifiers(Design(250), "paired", 0.98, aucs=(0.92, 0.92), undetected_fraction=0.08),
    ),
    reporting=build_cells(
        Classifiers(Design(200), "paired", 0.8, aucs=(0.82, 0.82), prevalence=0.3),
        Classifiers(Design(200), "paired", 0.85, aucs=(0.9, 0.95), prevalence=0.3, overconfidence=1.3),
        Classifiers(Design(120, 0.5), "paired", 0.6, aucs=(0.87, 0.92), prevalence=0.5),
    ),
)
