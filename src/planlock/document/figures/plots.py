"""Axes, legends and histograms that the figures of several designs share. Lengths are in inches."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import batched

lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure as Canvas

from planlock.document.blocks import HALF_WIDTH
from planlock.document.figures.style import INK, LINE_HEIGHT, add_axes, wrap_text

MAX_CURVE_COUNT = 4
"""The number of dash patterns that distinguish the curves of one figure."""

_UNIT_LIMITS = (-0.02, 1.02)
_PLOT_HEIGHT = 2.85


def batch_curves[T](curves: Mapping[str, T]) -> Iterator[tuple[str, dict[str, T]]]:
    """Yield up to `MAX_CURVE_COUNT` curves at a time, each batch with the suffix of its figure's id."""
    for number, batch in enumerate(batched(curves.items(), MAX_CURVE_COUNT, strict=False), start=1):
        yield "" if number == 1 else f"-{number}", dict(batch)


def format_legend_label(text: str) -> str:
    # matplotlib omits a label that starts with an underscore from the legend.
    return " " + wrap_text(text, 2.0)


def compute_size_with_legend(labels: Sequence[str]) -> tuple[float, float]:
    """Return the width and height of a square plot with a legend of `labels` below it."""
    line_count = sum(format_legend_label(label).count("\n") + 1 for label in labels)
    return HALF_WIDTH, _PLOT_HEIGHT + LINE_HEIGHT * line_count + 0.045 * len(labels) + 0.05


def add_unit_square_axes(canvas: Canvas, x_title: str, y_title: str) -> Axes:
    axes = add_axes(canvas, bottom=canvas.get_size_inches()[1] - _PLOT_HEIGHT + 0.46)
    axes.set(xlabel=x_title, ylabel=y_title, xlim=_UNIT_LIMITS, ylim=_UNIT_LIMITS)
    return axes


def add_legend_below(canvas: Canvas) -> None:
    width, height = canvas.get_size_inches()
    canvas.legend(loc="upper left", bbox_to_anchor=(0.42 / width, 1 - _PLOT_HEIGHT / height), borderpad=0)


def draw_histogram(axes: Axes, heights: Sequence[float], edges: Sequence[float], colour: str) -> None:
    axes.stairs(heights, edges, fill=True, color=colour)
    axes.stairs(heights, edges, color=INK, linewidth=0.6)
    axes.set_ylim(0, 1.05 * max(1, *heights))
    axes.locator_params("y", integer=True, nbins=4)
    axes.locator_params("x", nbins=6)
    axes.ticklabel_format(scilimits=(-4, 4))
    axes.set_ylabel("Count")
