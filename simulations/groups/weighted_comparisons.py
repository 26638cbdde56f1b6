"""Sampling weights and two-phase verification: two models on the same rows, and two subgroups."""

from dataclasses import replace
from functools import partial
from itertools import cycle

from planlock.catalogue.defaults import get_margin_method_name
from planlock.catalogue.specs import MethodSelector, Side
from simulations.harness import Group
from simulations.weighted_studies import (
    ACCURATE_REPORTING_SETTINGS,
    ACCURATE_SELECTION_SETTINGS,
    DICE,
    REPORTING_SETTINGS,
    SELECTION_SETTINGS,
    SIMILAR_REPORTING_SETTINGS,
    SIMILAR_SELECTION_SETTINGS,
    build_cells,
    build_target,
)

build_paired, build_unpaired = partial(build_target, "paired"), partial(build_target, "unpaired")
PAIRED_TARGETS = [
    *map(build_paired, ("sensitivity", "specificity", "accuracy", "ppv", "npv", "f1", "balanced_accuracy", "kappa")),
    *map(build_paired, ("average_precision", "brier", "log_loss", "calibration_slope", "mean", DICE, "rmse")),
    build_paired("calibration_intercept"),
    build_paired("observed_expected", "ratio"),
    *(build_paired(name, "ratio") for name in ("sensitivity", "positive_rate", "ppv", "lr_positive", "mean")),
    # The first model is the better one, so a claim at a non-inferiority margin is one for the second.
    replace(build_paired("auc"), sides=(Side.ABOVE,)),
    replace(
        build_paired("auc"),
        sides=(Side.BELOW,),
        label="weighted paired auc, at a margin",
        default=get_margin_method_name(MethodSelector("auc", False, "paired", weighted=True), 0.05),
    ),
    build_paired("partial_auc", min_specificity=0.8),
    *(build_paired(name, target=0.8) for name in ("sensitivity_at_specificity", "specificity_at_sensitivity")),
    *(build_paired(name, risk_threshold=0.2) for name in ("net_benefit", "standardised_net_benefit")),
]
SUBGROUP_TARGETS = [
    *map(build_unpaired, ("sensitivity", "specificity", "ppv", "auc", "brier", "mean")),
    build_unpaired("sensitivity_at_specificity", target=0.8),
]


def build_grid(settings, similar_settings, replicates):
    with_subgroups = [replace(setting, subgroup_ratio=ratio) for setting, ratio in zip(settings, cycle((1, 2, 5)))]
    return [
        *build_cells((*settings, *similar_settings), "paired", PAIRED_TARGETS, replicates),
        *build_cells(with_subgroups, "unpaired", SUBGROUP_TARGETS, replicates),
    ]


GROUP = Group(
    selection=build_grid((*SELECTION_SETTINGS, *ACCURATE_SELECTION_SETTINGS), SIMILAR_SELECTION_SETTINGS, 1000),
    reporting=build_grid((*REPORTING_SETTINGS, *ACCURATE_REPORTING_SETTINGS), SIMILAR_REPORTING_SETTINGS, 2000),
)
