"""Averages over four ordered classes, alone and compared between two models."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from planlock.catalogue.classes import to_multiclass_metric
from planlock.catalogue.metrics import METRICS
from simulations.harness import Group
from simulations.models import Population, build_cell, build_target
from simulations.populations import SamplingDesign as Design

GRADES = np.arange(4)
QUANTITIES = {
    "macro sensitivity": ("sensitivity", "macro", {}),
    "macro F1": ("f1", "macro", {}),
    "macro AUC": ("auc", "macro", {}),
    "macro average precision": ("average_precision", "macro", {}),
    "multiclass kappa": ("kappa", "overall", {}),
    "quadratic kappa": ("kappa", "overall", {"weights": "quadratic"}),
}


@dataclass(frozen=True, kw_only=True)
class Graders(Population):
    """Two models that observe each grade through normal noise."""

    noise_sds: tuple[float, float]
    class_proportions: tuple[float, ...] = (0.35, 0.25, 0.2, 0.2)
    random_fraction: float = 0.0
    """The fraction of rows in which the first model observes a grade drawn at random."""

    def draw_rows(self, rng, unit):
        truth = rng.choice(GRADES, len(unit), p=self.class_proportions)
        observed = truth + np.array(self.noise_sds)[:, None] * self.draw_latent(rng, unit)
        is_random = rng.random(len(unit)) < self.random_fraction
        observed[0] += is_random * (rng.choice(GRADES, len(unit)) - truth)
        scores = softmax(-2 * (observed[..., None] - GRADES) ** 2, axis=-1)
        return truth, {"score": scores, "call": scores.argmax(axis=-1)[..., None] == GRADES}

    def __str__(self):
        return (
            f"noise {self.format_values(self.noise_sds)}, {super().__str__()}, "
            f"rarest class {min(self.class_proportions):.0%}, {self.random_fraction:.0%} graded at random"
        )


def build_cells(*populations, is_stress=False):
    cells = []
    for population in populations:
        is_single = population.layout == "single"
        targets = [
            build_target(
                to_multiclass_metric(METRICS[name], average),
                "bootstrap_percentile" if is_single and name == "average_precision" else "delta_method",
                "guarded_wilson",
                "tilted_score",
                parameters=parameters,
                label=label if is_single else f"compared {label}",
            )
            for label, (name, average, parameters) in QUANTITIES.items()
        ]
        cells.append(build_cell(population, targets, 1000, is_stress=is_stress))
    return cells


GROUP = Group(
    selection=build_cells(
        Graders(Design(250), noise_sds=(0.3, 0.25)),
        Graders(Design(250), "paired", noise_sds=(0.3, 0.25)),
    ),
    reporting=[
        *build_cells(
            Graders(Design(300), noise_sds=(0.45, 0.4)),
            Graders(Design(300), noise_sds=(0.33, 0.3)),
            Graders(Design(300), "paired", 0.7, noise_sds=(0.4, 0.33)),
        ),
        *build_cells(
            Graders(Design(300), noise_sds=(0.33, 0.3), random_fraction=0.03),
            Graders(Design(250), noise_sds=(0.4, 0.3), class_proportions=(0.4, 0.3, 0.27, 0.03)),
            is_stress=True,
        ),
    ],
)
