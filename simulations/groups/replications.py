"""The regular cells in which a default exceeded 4% in another group, with new seeds and more replicates.

The worst of many estimates is biased upward, so these settle whether each excess is Monte Carlo error.
"""

from dataclasses import replace
from functools import partial

from planlock.catalogue.specs import Side
from simulations import weighted_studies
from simulations.groups import readers
from simulations.groups.weighted_comparisons import PAIRED_TARGETS
from simulations.harness import Cell, Group
from simulations.models import Classifiers, Events, Measurements, build_cell, build_target
from simulations.populations import SamplingDesign as Design

NOTE = "replication"
build_replication = partial(build_cell, note=NOTE)
RMSE = build_target("rmse", "", label="RMSE")


def build_reading_time_cell(study):
    return Cell(f"{study}, {NOTE}", partial(readers.run_time_trial, study), 4000)


def build_weighted_cell(setting, *labels):
    targets = [target for target in PAIRED_TARGETS if target.label.removeprefix("weighted paired ") in labels]
    (cell,) = weighted_studies.build_cells([setting], "paired", targets, 8000)
    return replace(cell, setting=f"{cell.setting}, {NOTE}")


GROUP = Group(
    selection=[],
    reporting=[
        build_replication(
            Events(Design(60, 0.6, "1 to 20 rows"), proportions=(0.92,)),
            [build_target("proportion", "", sides=(Side.ABOVE,), label="proportion, clustered")],
            10_000,
        ),
        build_replication(Measurements(Design(60), distribution="log-normal", error_ratio=1.3), [RMSE], 6000),
        build_replication(
            Measurements(Design(60, 0.6, "1 to 20 rows"), distribution="logistic"),
            [RMSE, build_target("mae", "", label="unbounded mean, clustered (MAE)")],
            6000,
        ),
        build_replication(
            Classifiers(Design(200), "paired", 0.85, aucs=(0.9, 0.95), prevalence=0.3, overconfidence=1.3),
            [
                build_target("lr_negative", "", scale="ratio", label="compared lr_negative"),
                build_target("brier", "", label="compared brier"),
            ],
            10_000,
        ),
        build_reading_time_cell(readers.ReaderStudy(12, 55, 0.85, 0.056)),
        build_weighted_cell(
            weighted_studies.REPORTING_SETTINGS[11], "log_loss", "auc, at a margin", "sensitivity_at_specificity"
        ),
        build_weighted_cell(weighted_studies.ACCURATE_REPORTING_SETTINGS[2], "observed_expected, ratio"),
    ],
)
