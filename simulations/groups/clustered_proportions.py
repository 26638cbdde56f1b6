"""One proportion of clustered rows."""

from planlock.catalogue.specs import Side
from simulations.harness import Group
from simulations.models import Events, build_cell, build_target
from simulations.populations import SamplingDesign

TARGETS = [
    build_target("proportion", "korn_graubard", "guarded_wilson", sides=(Side.ABOVE,), label="proportion, clustered")
]


def build_cells(*settings, is_stress=False):
    """Each setting is the proportion, followed by the arguments of its `SamplingDesign`."""
    return [
        build_cell(Events(SamplingDesign(*design), proportions=(proportion,)), TARGETS, 2500, is_stress=is_stress)
        for proportion, *design in settings
    ]


GROUP = Group(
    selection=build_cells(
        (0.7, 30, 0.5, "1 to 20 rows"),
        (0.9, 30, 0.3, "about 3 rows"),
        (0.9, 50, 0.7, "about 3 rows"),
        (0.9, 50, 0.7, "1 to 20 rows"),
        (0.95, 50, 0.7, "about 3 rows"),
        (0.95, 50, 0.7, "1 to 20 rows"),
        (0.95, 200, 0.7, "1 to 20 rows"),
        (0.95, 30, 0.15, "30 rows"),
        (0.95, 30, 0.4, "30 rows"),
    ),
    reporting=[
        *build_cells(
            (0.6, 35, 0.3, "about 3 rows"),
            (0.8, 35, 0.6, "1 to 20 rows"),
            (0.85, 60, 0.4, "about 3 rows"),
            (0.85, 40, 0.2, "about 60 rows"),
            (0.92, 35, 0.25, "30 rows"),
            (0.92, 60, 0.6, "1 to 20 rows"),
            (0.92, 150, 0.5, "about 3 rows"),
            (0.97, 60, 0.5, "about 3 rows"),
            (0.97, 100, 0.3, "1 to 20 rows"),
        ),
        *build_cells((0.85, 5, 0.3, "about 60 rows"), (0.85, 10, 0.3, "about 60 rows"), is_stress=True),
        build_cell(
            Events(SamplingDesign(40, 0.3, "1 to 20 rows"), proportions=(0.9,), size_effect=0.1),
            TARGETS,
            2500,
            is_stress=True,
        ),
    ],
)
