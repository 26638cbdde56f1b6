"""The difference and regression plots of CLSI EP09.

All are drawn from the cells of one Bland-Altman plot, so that comparing two plots isolates no subject.
"""

from typing import NamedTuple

lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure as Canvas

from planlock.designs.continuous.report_figures import draw_agreement_lines
from planlock.document.figures.plots import add_legend_below, add_unit_square_axes, format_legend_label
from planlock.document.figures.style import GREY, INK, LIGHT, SHADE, add_axes
from planlock.document.formats import Notation, choose_decimals
from planlock.results.descriptives import Agreement, RegressionLine

_LINE_STYLES = ("-", (0, (4, 2)), (0, (4, 1.5, 1, 1.5)))


class PlotPoint(NamedTuple):
    """The centre of a cell, with the area of its marker in square points."""

    mean: float
    difference: float
    area: float


def list_plot_points(agreement: Agreement) -> list[PlotPoint]:
    max_count = max(4, *(count for _, _, count in agreement.cells))
    return [
        PlotPoint(
            sum(agreement.mean_edges[mean_index : mean_index + 2]) / 2,
            sum(agreement.difference_edges[difference_index : difference_index + 2]) / 2,
            max(0.6, 30 * count / max_count),
        )
        for mean_index, difference_index, count in agreement.cells
    ]


def format_line_label(line: RegressionLine) -> str:
    name = "Passing–Bablok" if line.error_ratio is None else f"Deming, error ratio {line.error_ratio:g}"
    intercept = Notation(choose_decimals(line.intercept))(line.intercept)
    equation = f"{intercept} {'−' if line.slope < 0 else '+'} {abs(line.slope):.3f} x"
    return f"{name}: " + equation.replace(" ", "\u00a0")


def _draw_points(axes: Axes, x: list[float], y: list[float], points: list[PlotPoint]) -> None:
    axes.scatter(x, y, [point.area for point in points], color=GREY, linewidths=0, zorder=2)


def draw_difference_plot(agreement: Agreement, intervals: list[tuple[float, float]], canvas: Canvas) -> None:
    """Draw the differences with the bias and the limits of agreement, and shade each of `intervals`."""
    axes, points = add_axes(canvas, 0.7, right=1.45, top=0.15), list_plot_points(agreement)
    _draw_points(axes, [point.mean for point in points], [point.difference for point in points], points)
    axes.axhline(0, color=LIGHT, linewidth=0.7, zorder=1)
    for lower, upper in intervals:
        axes.axhspan(lower, upper, color=SHADE, linewidth=0, zorder=0)
    draw_agreement_lines(axes, agreement, ("Bias", "Upper limit", "Lower limit"))
    axes.margins(y=0.08)


def draw_percent_difference_plot(agreement: Agreement, canvas: Canvas) -> None:
    axes, points = (
        add_unit_square_axes(canvas, "Mean of model and reference", "Difference, % of the mean"),
        list_plot_points(agreement),
    )
    _draw_points(
        axes, [point.mean for point in points], [100 * point.difference / point.mean for point in points], points
    )
    axes.axhline(0, color=LIGHT, linewidth=0.7, zorder=1)
    axes.autoscale()


def draw_regression_plot(agreement: Agreement, canvas: Canvas) -> None:
    axes, points = add_unit_square_axes(canvas, "Reference", "Model"), list_plot_points(agreement)
    x = [point.mean - point.difference / 2 for point in points]
    y = [point.mean + point.difference / 2 for point in points]
    _draw_points(axes, x, y, points)
    lower, upper = min(*x, *y), max(*x, *y)
    margin = 0.06 * (upper - lower) or 1
    limits = lower - margin, upper + margin
    axes.plot(limits, limits, color=GREY, linewidth=0.7, linestyle=(0, (1, 1.5)), label=format_legend_label("Identity"))
    for index, line in enumerate(agreement.lines):
        fitted = [line.intercept + line.slope * limit for limit in limits]
        style, label = _LINE_STYLES[index % len(_LINE_STYLES)], format_legend_label(format_line_label(line))
        axes.plot(limits, fitted, color=INK, linewidth=0.8, linestyle=style, label=label)
    axes.set(xlim=limits, ylim=limits)
    add_legend_below(canvas)
