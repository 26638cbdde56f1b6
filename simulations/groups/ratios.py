"""Ratios of two means or medians of a positive measurement, such as a time to treatment."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from planlock.catalogue.specs import Side
from simulations.harness import Group
from simulations.models import Population, build_cell, build_target
from simulations.populations import SamplingDesign as Design
from simulations.populations import join_descriptions

DISTRIBUTIONS = {
    "log-normal": lambda normals: np.exp(0.8 * normals),
    "exponential": lambda normals: -special.log_ndtr(-normals),
    "whole days": lambda normals: np.ceil(4 * np.exp(0.7 * normals)),
}


@dataclass(frozen=True, kw_only=True)
class Durations(Population):
    distribution: str
    spread_ratio: float = 1.0
    """The scale of the first side's latent values, where that of the second is 1."""

    def draw_rows(self, rng, unit):
        latent = self.draw_latent(rng, unit) * [[self.spread_ratio], [1]] - [[0.3], [0]]
        return np.zeros(len(unit)), {"measure": DISTRIBUTIONS[self.distribution](latent)}

    def __str__(self):
        spread = self.spread_ratio != 1 and f"spread ratio {self.spread_ratio}"
        return join_descriptions(f"{self.distribution} durations", spread, super().__str__())


TARGETS = [
    build_target(metric, textbook, scale="ratio", sides=tuple(Side), label=f"ratio of {metric}s")
    for metric, textbook in (("mean", "t"), ("median", "bootstrap_percentile"))
]

GROUP = Group(
    selection=[
        build_cell(population, TARGETS, 2000)
        for population in (
            Durations(Design(60), "arms", distribution="log-normal"),
            Durations(Design(60), "arms", distribution="log-normal", spread_ratio=1.3),
            Durations(Design(100), "arms", distribution="whole days"),
            Durations(Design(60), "paired", 0.7, distribution="exponential"),
            Durations(Design(35, 0.3, "1 to 20 rows"), "arms", distribution="exponential"),
            Durations(Design(50), "arms", distribution="log-normal", spread_ratio=1.4),
            Durations(Design(50), "arms", distribution="whole days", spread_ratio=1.3),
            Durations(Design(60), "paired", 0.6, distribution="log-normal", spread_ratio=1.3),
        )
    ],
    reporting=[
        build_cell(population, TARGETS, 3000)
        for population in (
            Durations(Design(55), "arms", distribution="log-normal", spread_ratio=1.1),
            Durations(Design(65), "arms", distribution="log-normal", spread_ratio=1.35),
            Durations(Design(80), "arms", distribution="whole days", spread_ratio=0.8),
            Durations(Design(55), "paired", 0.6, distribution="exponential", spread_ratio=1.15),
            Durations(Design(70), "paired", 0.5, distribution="log-normal", spread_ratio=1.25),
            Durations(Design(32, 0.4, "1 to 20 rows"), "arms", distribution="exponential"),
        )
    ],
)
