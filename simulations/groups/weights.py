"""Sampling weights and two-phase verification: the estimates of one model."""

from functools import partial

from simulations.harness import Group
from simulations.weighted_studies import (
    ACCURATE_REPORTING_SETTINGS,
    ACCURATE_SELECTION_SETTINGS,
    DICE,
    REPORTING_SETTINGS,
    SELECTION_SETTINGS,
    build_cells,
    build_target,
)

build_single = partial(build_target, "single")
TARGETS = [
    *map(build_single, ("sensitivity", "specificity", "ppv", "npv", "accuracy", "lr_positive", "lr_negative")),
    *map(build_single, ("f1", "balanced_accuracy", "kappa", "mcc", "auc", "average_precision", "brier", "log_loss")),
    *map(build_single, ("calibration_slope", "calibration_intercept", "observed_expected")),
    *map(build_single, ("mean", DICE, "mae", "bias", "rmse")),
    *(build_single(name, prevalence=0.15) for name in ("ppv", "npv")),
    build_single("partial_auc", min_specificity=0.8),
    *(build_single(name, target=0.8) for name in ("sensitivity_at_specificity", "specificity_at_sensitivity")),
    *(build_single(name, risk_threshold=0.2) for name in ("net_benefit", "standardised_net_benefit")),
    build_single("net_benefit", risk_threshold=0.2, prevalence=0.15),
]

GROUP = Group(
    selection=build_cells((*SELECTION_SETTINGS, *ACCURATE_SELECTION_SETTINGS), "single", TARGETS, 1000),
    reporting=build_cells((*REPORTING_SETTINGS, *ACCURATE_REPORTING_SETTINGS), "single", TARGETS, 4000),
)
