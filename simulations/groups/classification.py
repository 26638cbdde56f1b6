"""Metrics of one classifier's 2×2 table and curves, other than proportions and the AUC."""

from simulations.harness import Group
from simulations.models import Classifiers, ResampledFeatures, build_cell, build_target
from simulations.populations import SamplingDesign as Design

PERCENTILE, BCA = "bootstrap_percentile", "bootstrap_bca"
TABLE_TARGETS = [
    build_target(metric, PERCENTILE, "guarded_wilson", "mee", "jaccard_wilson", "koopman")
    for metric in ("kappa", "mcc", "f1", "balanced_accuracy", "lr_positive", "lr_negative")
]


def build_curve_point_target(specificity):
    candidates = (BCA, "bootstrap_wilson", "profile_score")
    return build_target("sensitivity_at_specificity", PERCENTILE, *candidates, parameters={"target": specificity})


CURVE_TARGETS = [
    build_target("average_precision", PERCENTILE, BCA),
    build_target("partial_auc", PERCENTILE, BCA, parameters={"min_specificity": 0.8}),
    build_curve_point_target(0.9),
]
TARGETS = [*TABLE_TARGETS, *CURVE_TARGETS]

GROUP = Group(
    selection=[
        build_cell(Classifiers(Design(100), aucs=(0.85,), prevalence=0.5), TARGETS, 1000),
        build_cell(Classifiers(Design(250), aucs=(0.97,)), TARGETS, 1000),
        build_cell(Classifiers(Design(100, 0.7), aucs=(0.97,), prevalence=0.5), TARGETS, 1000),
        build_cell(Classifiers(Design(250), aucs=(0.9,), grade_width=0.7), CURVE_TARGETS, 1000),
        build_cell(Classifiers(Design(100), aucs=(0.95,), prevalence=0.5), [build_curve_point_target(0.98)], 1000),
    ],
    reporting=[
        build_cell(Classifiers(Design(120), aucs=(0.8,), prevalence=0.5), TARGETS, 1500),
        build_cell(Classifiers(Design(200), aucs=(0.96,), prevalence=0.3), TARGETS, 1500),
        build_cell(Classifiers(Design(400), aucs=(0.9,), prevalence=0.15, spread=1.7, grade_width=0.4), TARGETS, 1500),
        build_cell(Classifiers(Design(120, 0.5, "1 to 20 rows"), aucs=(0.93,), prevalence=0.5), TARGETS, 1500),
        build_cell(ResampledFeatures(Design(160), features=("worst texture", "mean texture")), CURVE_TARGETS, 1500),
    ],
)
