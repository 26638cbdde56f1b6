"""Calibration, and the scores of predicted risks."""

from simulations.harness import Group
from simulations.models import Classifiers, build_cell, build_target
from simulations.populations import SamplingDesign as Design

AT_THRESHOLD = {"risk_threshold": 0.2}
TARGETS = [
    build_target("brier", "t", "hall"),
    build_target("log_loss", "t", "hall"),
    build_target("net_benefit", "t", "hall", parameters=AT_THRESHOLD),
    build_target("standardised_net_benefit", "bootstrap_percentile", "bootstrap_bca", parameters=AT_THRESHOLD),
    build_target("calibration_slope", "t"),
    build_target("calibration_intercept", "t"),
    build_target("observed_expected", "log_t", "hall"),
]
# The true calibration error of a calibrated model is on its bound, where no claim can be false.
ECE_TARGET = build_target("ece", "bootstrap_percentile", parameters={"bins": 10})

GROUP = Group(
    selection=[
        build_cell(Classifiers(Design(250), aucs=(0.95,)), TARGETS, 1000),
        build_cell(Classifiers(Design(250), aucs=(0.8,), overconfidence=1.6), [*TARGETS, ECE_TARGET], 1000),
    ],
    reporting=[
        build_cell(Classifiers(Design(200), aucs=(0.85,), prevalence=0.3), TARGETS, 1500),
        build_cell(Classifiers(Design(500), aucs=(0.75,), overconfidence=1.4), [*TARGETS, ECE_TARGET], 1500),
        build_cell(Classifiers(Design(120, 0.5), aucs=(0.9,), prevalence=0.5, overconfidence=1.3), TARGETS, 1500),
        build_cell(
            Classifiers(Design(170), aucs=(0.995,), prevalence=0.37, overconfidence=2), TARGETS, 1000, is_stress=True
        ),
    ],
)
