"""One AUC, and the difference of two."""

from planlock.catalogue.defaults import get_margin_method_name
from planlock.catalogue.specs import MethodSelector
from simulations.harness import Group
from simulations.models import Classifiers, ResampledFeatures, build_cell, build_target
from simulations.populations import SamplingDesign as Design

CANDIDATES = ("delong_logit", "obuchowski_logit", "tilted_score", "mover", "logit_normal")


def build_auc_cell(population, margin=None, *, is_stress=False):
    """`margin` selects the default of a paired comparison. The null value is the true difference in any case."""
    is_clustered = population.design.is_clustered
    labels = {"single": "AUC", "paired": "paired AUCs, margin" if margin else "paired AUCs, superiority"}
    target = build_target(
        "auc",
        "obuchowski" if is_clustered else "delong",
        *CANDIDATES,
        label=labels.get(population.layout, "unpaired AUCs"),
        default=get_margin_method_name(MethodSelector("auc", is_clustered, "paired"), margin) or "",
    )
    return build_cell(population, [target], 2000, is_stress=is_stress, note=margin and f"margin {margin}")


SELECTION = [
    build_auc_cell(Classifiers(Design(100), aucs=(0.85,), prevalence=0.5)),
    build_auc_cell(Classifiers(Design(250), aucs=(0.97,))),
    build_auc_cell(Classifiers(Design(500), aucs=(0.8,), prevalence=0.1, spread=2)),
    build_auc_cell(Classifiers(Design(500), aucs=(0.9,), prevalence=0.1, spread=2)),
    build_auc_cell(Classifiers(Design(100, 0.5), aucs=(0.9,), prevalence=0.5)),
    build_auc_cell(Classifiers(Design(250), "paired", 0.8, aucs=(0.8, 0.8))),
    build_auc_cell(Classifiers(Design(250), "paired", 0.8, aucs=(0.85, 0.9)), 0.05),
    build_auc_cell(Classifiers(Design(250), "paired", 0.8, aucs=(0.93, 0.98)), 0.05),
    build_auc_cell(Classifiers(Design(250), "paired", 0.99, aucs=(0.85, 0.85)), 0.015),
    build_auc_cell(Classifiers(Design(100), "paired", 0.99, aucs=(0.89, 0.9), prevalence=0.5), 0.01),
    build_auc_cell(Classifiers(Design(500), "paired", aucs=(0.9, 0.95), prevalence=0.1, spread=2), 0.05),
    build_auc_cell(Classifiers(Design(250), "paired", 0.9, aucs=(0.95, 0.95), undetected_fraction=0.1), 0.045),
    build_auc_cell(Classifiers(Design(250), "arms", aucs=(0.93, 0.98))),
]
REPORTING = [
    build_auc_cell(Classifiers(Design(120), aucs=(0.72,), prevalence=0.5)),
    build_auc_cell(Classifiers(Design(200), aucs=(0.88,), prevalence=0.3)),
    build_auc_cell(Classifiers(Design(400), aucs=(0.95,), prevalence=0.5)),
    build_auc_cell(Classifiers(Design(400), aucs=(0.84,), prevalence=0.15, spread=1.7)),
    build_auc_cell(Classifiers(Design(200), aucs=(0.83,), prevalence=0.3, grade_width=1.2)),
    build_auc_cell(Classifiers(Design(200), aucs=(0.98,), prevalence=0.3, undetected_fraction=0.2)),
    build_auc_cell(ResampledFeatures(Design(160), features=("mean texture", "worst texture"))),
    build_auc_cell(Classifiers(Design(120, 0.6, "1 to 20 rows"), aucs=(0.82,), prevalence=0.5)),
    build_auc_cell(Classifiers(Design(35, 0.4), aucs=(0.88,), prevalence=0.5, has_mixed_subjects=True)),
    build_auc_cell(Classifiers(Design(250), aucs=(0.999,), inverted_fraction=0.04), is_stress=True),
    build_auc_cell(Classifiers(Design(500), aucs=(0.999,), inverted_fraction=0.02), is_stress=True),
    build_auc_cell(Classifiers(Design(200), "paired", 0.6, aucs=(0.75, 0.75), prevalence=0.3)),
    build_auc_cell(Classifiers(Design(120), "paired", 0.9, aucs=(0.93, 0.93), prevalence=0.5)),
    build_auc_cell(Classifiers(Design(200), "paired", 0.7, aucs=(0.85, 0.85), prevalence=0.3, grade_width=1.2)),
    build_auc_cell(Classifiers(Design(70, 0.6), "paired", 0.7, aucs=(0.85, 0.85), prevalence=0.5)),
    build_auc_cell(Classifiers(Design(200), "paired", 0.6, aucs=(0.78, 0.82), prevalence=0.3), 0.04),
    build_auc_cell(Classifiers(Design(200), "paired", 0.85, aucs=(0.9, 0.94), prevalence=0.3), 0.04),
    build_auc_cell(Classifiers(Design(200), "paired", 0.85, aucs=(0.88, 0.88), prevalence=0.3), 0.05),
    build_auc_cell(Classifiers(Design(400), "paired", 0.7, aucs=(0.85, 0.9), prevalence=0.15, spread=1.7), 0.05),
    build_auc_cell(Classifiers(Design(200), "paired", 0.985, aucs=(0.87, 0.87), prevalence=0.3), 0.02),
    build_auc_cell(Classifiers(Design(200), "paired", 0.98, aucs=(0.905, 0.92), prevalence=0.3), 0.015),
    build_auc_cell(ResampledFeatures(Design(160), "paired", features=("mean concavity", "worst concave points")), 0.03),
    build_auc_cell(Classifiers(Design(120, 0.4), "paired", 0.8, aucs=(0.87, 0.92), prevalence=0.5), 0.05),
    build_auc_cell(
        Classifiers(Design(250), "paired", 0.9, aucs=(0.92, 0.92), inverted_fraction=0.02), 0.02, is_stress=True
    ),
    build_auc_cell(
        Classifiers(Design(250), "paired", 0.9, aucs=(0.92, 0.92), inverted_fraction=0.05), 0.05, is_stress=True
    ),
    build_auc_cell(Classifiers(Design(200), "arms", aucs=(0.8, 0.8), prevalence=0.3)),
    build_auc_cell(Classifiers(Design(200), "arms", aucs=(0.88, 0.94), prevalence=0.3)),
    build_auc_cell(Classifiers(Design(120, 0.5), "shared", 0.9, aucs=(0.85, 0.9), prevalence=0.5)),
]
GROUP = Group(selection=SELECTION, reporting=REPORTING)
