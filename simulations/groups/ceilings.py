"""Defaults whose lower limit is capped, or monotone in total failures, in populations where that rule applies."""

from functools import partial

from planlock.catalogue.classes import to_multiclass_metric
from planlock.catalogue.metrics import METRICS
from simulations.groups import readers
from simulations.groups.classes import Graders
from simulations.harness import Cell, Group
from simulations.models import Classifiers, build_cell, build_target
from simulations.populations import SamplingDesign as Design

KAPPA = build_target(
    to_multiclass_metric(METRICS["kappa"], "overall"),
    "fleiss_cohen_everitt",
    parameters={"weights": "quadratic"},
    label="quadratic kappa",
)
CURVE_TARGETS = [
    build_target("average_precision", ""),
    build_target("partial_auc", "", parameters={"min_specificity": 0.8}),
    build_target("sensitivity_at_specificity", "", parameters={"target": 0.8}),
]
READER_STUDY = readers.ReaderStudy(8, 55, 0.94, 0.02)

GROUP = Group(
    selection=[],
    reporting=[
        build_cell(Graders(Design(280), noise_sds=(0.36, 0.3)), [KAPPA], 1500),
        build_cell(Graders(Design(280), noise_sds=(0.28, 0.3)), [KAPPA], 1500),
        build_cell(Classifiers(Design(130, 0.4), aucs=(0.75,), prevalence=0.45), CURVE_TARGETS, 1000),
        Cell(str(READER_STUDY), partial(readers.run_trial, READER_STUDY), 1000),
        build_cell(Graders(Design(280), noise_sds=(0.25, 0.3), random_fraction=0.015), [KAPPA], 1500, is_stress=True),
        build_cell(Classifiers(Design(260), aucs=(0.92,), inverted_fraction=0.03), CURVE_TARGETS, 1000, is_stress=True),
    ],
)
