"""Each reader's estimate, and the readers' average ROC curves."""

import math
from collections.abc import Mapping, Sequence

lazy import numpy as np
lazy from matplotlib.figure import Figure as Canvas
lazy from matplotlib.ticker import MaxNLocator

from planlock.document.figures.plots import add_legend_below, add_unit_square_axes, format_legend_label
from planlock.document.figures.style import LIGHT, draw_reference_line, get_line_style, get_marker_style
from planlock.results.descriptives import Curve
from planlock.results.designs import ReaderEstimates

_MAX_LABEL_COUNT = 20


def draw_reader_estimates(
    readers: Sequence[ReaderEstimates],
    averages: Mapping[str, float | None],
    title: str,
    is_percentage: bool,
    canvas: Canvas,
) -> None:
    """Draw one line for each reader and one for their mean. A segment joins the two sides of a comparison."""
    axes = add_unit_square_axes(canvas, title, "Reader")
    lines = [*(reader.estimates for reader in readers), tuple(averages.values())]
    heights = [*range(len(readers), 0, -1), -len(readers) / 16]
    for y, values in zip(heights, lines, strict=True):
        defined_values = [value for value in values if value is not None]
        axes.plot(defined_values, [y] * len(defined_values), color=LIGHT, zorder=1)
    for side, label in enumerate(averages):
        x = np.array([values[side] for values in lines], dtype=float)
        axes.plot(
            x, heights, linestyle="none", label=format_legend_label(label), zorder=3 - side, **get_marker_style(side)
        )
    step = math.ceil(len(readers) / _MAX_LABEL_COUNT)
    axes.set_yticks([*heights[:-1:step], heights[-1]], [*(str(reader.number) for reader in readers[::step]), "Mean"])
    axes.autoscale()
    axes.yaxis.set_label_coords(-0.12, 0.55)
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    if is_percentage:
        axes.xaxis.set_major_formatter(lambda value, _: f"{100 * value:g}%")
    add_legend_below(canvas)


def draw_average_roc(curves: Mapping[str, Curve], canvas: Canvas) -> None:
    axes = add_unit_square_axes(canvas, "1 − specificity", "Sensitivity")
    draw_reference_line(axes, [0, 1], [0, 1])
    for index, (label, curve) in enumerate(curves.items()):
        axes.plot(curve.x, curve.y, label=format_legend_label(label), **get_line_style(index))
    add_legend_below(canvas)
