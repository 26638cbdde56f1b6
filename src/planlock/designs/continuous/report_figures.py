"""Histograms of per-case measures, and Bland-Altman plots. Both are drawn from bins."""

lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure as Canvas

from planlock.document.figures.plots import draw_histogram
from planlock.document.figures.style import GREY, INK, LIGHT, LINE_HEIGHT, add_axes, wrap_text
from planlock.document.formats import Notation, choose_decimals
from planlock.results.descriptives import Agreement, Histogram


def draw_measure_histogram(histogram: Histogram, title: str, canvas: Canvas) -> None:
    label = wrap_text(title, canvas.get_size_inches()[0] - 0.8)
    axes = add_axes(canvas, 0.6, 0.45 + LINE_HEIGHT * label.count("\n"), top=0.2)
    draw_histogram(axes, histogram.heights, histogram.edges, LIGHT)
    axes.set_xlabel(label)


def draw_bland_altman(agreement: Agreement, canvas: Canvas) -> None:
    axes = add_axes(canvas, 0.7, right=1.25, top=0.15)
    max_count = max(4, *(count for _, _, count in agreement.cells))
    x = [sum(agreement.mean_edges[index : index + 2]) / 2 for index, _, _ in agreement.cells]
    y = [sum(agreement.difference_edges[index : index + 2]) / 2 for _, index, _ in agreement.cells]
    areas = [max(0.6, 42 * count / max_count) for _, _, count in agreement.cells]
    axes.scatter(x, y, areas, color=GREY, linewidths=0)
    axes.axhline(0, color=LIGHT, linewidth=0.7, zorder=0)
    draw_agreement_lines(axes, agreement, ("Mean", "+1.96 SD", "−1.96 SD"))


def draw_agreement_lines(axes: Axes, agreement: Agreement, labels: tuple[str, str, str]) -> None:
    """Draw the bias, the upper limit and the lower limit with their `labels`, and title the axes."""
    notation = Notation(choose_decimals(agreement.lower, agreement.upper))
    lines = {labels[0]: agreement.bias}
    if agreement.upper > agreement.lower:
        lines |= {labels[1]: agreement.upper, labels[2]: agreement.lower}
    for label, value in lines.items():
        axes.axhline(value, color=INK, linewidth=0.8, linestyle="-" if label == labels[0] else (0, (3, 2)))
        axes.text(1.015, value, f"{label}: {notation(value)}", va="center", transform=axes.get_yaxis_transform())
    axes.set(xlabel="Mean of model and reference", ylabel="Model − reference")
