"""Two proportions of clustered rows."""

from simulations.harness import Group
from simulations.models import Events, build_cell, build_target
from simulations.populations import SamplingDesign


def build_cells(*settings, is_stress=False):
    """Each setting is the two proportions, the layout, the correlation and the arguments of a `SamplingDesign`."""
    cells = []
    for proportions, layout, correlation, *design in settings:
        scale = "ratio" if max(proportions) < 0.5 else "difference"
        label = f"{'paired' if layout == 'paired' else 'unpaired'} proportions, clustered"
        target = build_target("proportion", "jackknife", "clustered_score", scale=scale, label=label)
        population = Events(SamplingDesign(*design), layout, correlation, proportions=proportions)
        cells.append(build_cell(population, [target], 2000, is_stress=is_stress))
    return cells


GROUP = Group(
    selection=build_cells(
        ((0.8, 0.8), "paired", 0.7, 30, 0.5, "1 to 20 rows"),
        ((0.85, 0.9), "paired", 0.9, 50, 0.5, "about 3 rows"),
        ((0.9, 0.97), "paired", 0.5, 50, 0.7, "about 3 rows"),
        ((0.9, 0.95), "paired", 0.9, 30, 0.7, "1 to 20 rows"),
        ((0.9, 0.95), "paired", 0.8, 30, 0.2, "30 rows"),
        ((0.8, 0.8), "arms", 0, 30, 0.5, "1 to 20 rows"),
        ((0.9, 0.97), "arms", 0, 50, 0.7, "about 3 rows"),
        ((0.9, 0.95), "arms", 0, 30, 0.5, "1 to 20 rows"),
        ((0.03, 0.02), "arms", 0, 30, 0.05, "about 60 rows"),
        ((0.85, 0.9), "shared", 0.95, 50, 0.7, "1 to 20 rows"),
    ),
    reporting=[
        *build_cells(
            ((0.75, 0.75), "paired", 0.6, 40, 0.4, "about 3 rows"),
            ((0.92, 0.92), "paired", 0.85, 35, 0.3, "30 rows"),
            ((0.8, 0.88), "paired", 0.8, 40, 0.6, "1 to 20 rows"),
            ((0.92, 0.96), "paired", 0.7, 70, 0.4, "about 3 rows"),
            ((0.87, 0.92), "paired", 0.95, 100, 0.5, "1 to 20 rows"),
            ((0.7, 0.7), "arms", 0, 35, 0.4, "1 to 20 rows"),
            ((0.85, 0.93), "arms", 0, 45, 0.5, "about 3 rows"),
            ((0.021, 0.016), "arms", 0, 60, 0.02, "about 60 rows"),
            ((0.1, 0.1), "arms", 0, 35, 0.1, "about 60 rows"),
            ((0.8, 0.85), "shared", 0.9, 60, 0.5, "1 to 20 rows"),
        ),
        *build_cells(((0.85, 0.9), "arms", 0, 6, 0.2, "about 60 rows"), is_stress=True),
    ],
)
