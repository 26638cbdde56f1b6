"""Errors against a numeric reference and per-case measures, alone and compared."""

from dataclasses import replace

from planlock.catalogue.metrics import METRICS
from planlock.catalogue.specs import Side
from simulations.harness import Group
from simulations.models import Measurements, build_cell, build_target
from simulations.populations import SamplingDesign as Design

DICE = replace(METRICS["mean"], bounds=(0.0, 1.0), better="higher")
PERCENTILE = "bootstrap_percentile"


def list_targets(population):
    suffix = ", clustered" if population.design.is_clustered else ""
    if population.layout == "single":
        return [
            build_target(DICE, "t", "hall", label=f"bounded mean{suffix}"),
            build_target("bias", "t", "hall", label=f"unbounded mean{suffix} (bias)"),
            build_target("mae", "t", "hall", label=f"unbounded mean{suffix} (MAE)"),
            build_target("rmse", PERCENTILE, "bootstrap_bca", label="RMSE"),
            build_target("median", PERCENTILE, sides=(Side.ABOVE,)),
        ]
    label = f"{'paired' if population.layout == 'paired' else 'unpaired'} means{suffix}"
    return [
        build_target(DICE, "t", "tilted_score", label=f"{label} (Dice)"),
        build_target("mae", "t", "tilted_score", label=f"{label} (MAE)"),
        build_target("rmse", "delta_method", label="compared RMSE"),
        build_target("median", PERCENTILE, "bootstrap_bca", "tilted_score", label="compared medians"),
    ]


def build_cells(*populations):
    return [build_cell(population, list_targets(population), 1500) for population in populations]


def build_stress_cell(population, *metric_names):
    targets = [target for target in list_targets(population) if target.get_metric().name in metric_names]
    return build_cell(population, targets, 1500, is_stress=True)


GROUP = Group(
    selection=build_cells(
        Measurements(Design(50)),
        Measurements(Design(50), distribution="exponential"),
        Measurements(Design(30, 0.5, "1 to 20 rows"), distribution="t(5)"),
        Measurements(Design(50), "paired", 0.9, error_ratio=1.3),
        Measurements(Design(50), "paired", 0.95, tie_width=0.05),
        Measurements(Design(30, 0.5, "1 to 20 rows"), "arms", error_ratio=1.3),
    ),
    reporting=[
        *build_cells(
            Measurements(Design(60), distribution="logistic"),
            Measurements(Design(60), distribution="log-normal", error_ratio=1.3),
            Measurements(Design(150), distribution="exponential", tie_width=0.02),
            Measurements(Design(35, 0.4), error_ratio=1.2),
            Measurements(Design(60, 0.6, "1 to 20 rows"), distribution="logistic"),
            Measurements(Design(60), "paired", 0.8, distribution="logistic"),
            Measurements(Design(60), "paired", 0.85, error_ratio=1.2),
            Measurements(Design(60), "paired", 0.9, failure_fractions=(0.04, 0.04)),
            Measurements(Design(35, 0.4, "1 to 20 rows"), "paired", 0.7, error_ratio=1.15),
            Measurements(Design(60), "arms", distribution="log-normal", error_ratio=1.4),
            Measurements(Design(35, 0.6), "arms", distribution="logistic", error_ratio=1.2),
        ),
        *(build_stress_cell(Measurements(Design(size), failure_fractions=(0.02, 0)), "mean") for size in (30, 50, 100)),
        *(
            build_stress_cell(Measurements(Design(size), distribution="2% sixfold"), "rmse", "mae")
            for size in (50, 200)
        ),
        *(
            build_stress_cell(Measurements(Design(size, 0.1, "30 rows"), failure_fractions=(fraction, 0)), "mean")
            for size, fraction in ((5, 0.15), (10, 0.15), (40, 0.04))
        ),
        build_stress_cell(Measurements(Design(50), "paired", 0.9, failure_fractions=(0.03, 0)), "mean"),
    ],
)
