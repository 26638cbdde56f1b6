"""Curves over time with numbers at risk, and curves at a horizon. `series` are keyed by label."""

from collections.abc import Mapping

lazy from matplotlib.figure import Figure as Canvas

from planlock.designs.binary import report_figures as binary_figures
from planlock.document.blocks import FULL_WIDTH
from planlock.document.figures.plots import add_legend_below, add_unit_square_axes, format_legend_label
from planlock.document.figures.style import (
    INK,
    LINE_HEIGHT,
    add_axes,
    draw_reference_line,
    get_line_style,
    get_marker_style,
    wrap_text,
)
from planlock.results.descriptives import HorizonCurves, RiskDescriptives
from planlock.results.survival import FollowUpSummary

_PLOT_HEIGHT = 3.0
_LABEL_WIDTH = 1.0
_LEFT_MARGIN = 1.35


def compute_time_figure_size(series: Mapping[str, FollowUpSummary]) -> tuple[float, float]:
    line_count = sum(wrap_text(label, _LABEL_WIDTH).count("\n") + 1 for label in series)
    return FULL_WIDTH, _PLOT_HEIGHT + LINE_HEIGHT * (line_count + 1.5)


def draw_time_curves(series: Mapping[str, FollowUpSummary], shows_survival: bool, x_title: str, canvas: Canvas) -> None:
    """Draw one minus the cumulative incidence if `shows_survival`, and otherwise the incidence."""
    width, height = canvas.get_size_inches()
    axes = add_axes(canvas, _LEFT_MARGIN, height - _PLOT_HEIGHT + 0.45, right=0.3)
    curves = {label: summary.incidence for label, summary in series.items() if summary.incidence}
    for index, (label, curve) in enumerate(curves.items()):
        values = [1 - value for value in curve.y] if shows_survival else curve.y
        axes.plot(curve.x, values, label=format_legend_label(label), clip_on=False, **get_line_style(index))
    ticks = sorted({time for summary in series.values() for time, _ in summary.at_risk})
    end = max(*ticks, *(curve.x[-1] for curve in curves.values()))
    top = 1.0 if shows_survival else max(0.01, *(1.1 * curve.y[-1] for curve in curves.values()))
    axes.set(xlim=(0, end), ylim=(0, min(top, 1.0)), xticks=ticks, xlabel=x_title)
    axes.set_ylabel("Probability of no event" if shows_survival else "Cumulative incidence")
    if len(series) > 1:
        axes.legend(loc="lower left" if shows_survival else "upper left")
    y, x_position = 1 - _PLOT_HEIGHT / height, axes.get_position()
    canvas.text(0.02 / width, y, "Number at risk", weight="bold", va="top")
    y -= LINE_HEIGHT / height
    for label, summary in series.items():
        text = wrap_text(label, _LABEL_WIDTH)
        canvas.text(0.02 / width, y, text, va="top")
        for time, count in summary.at_risk:
            canvas.text(x_position.x0 + x_position.width * time / end, y, f"{count:,}", ha="center", va="top")
        y -= LINE_HEIGHT * (text.count("\n") + 1) / height


def draw_roc(series: Mapping[str, HorizonCurves], canvas: Canvas) -> None:
    axes = add_unit_square_axes(canvas, "1 − specificity", "Sensitivity")
    draw_reference_line(axes, [0, 1], [0, 1])
    for index, (label, curves) in enumerate(series.items()):
        axes.plot(curves.roc.x, curves.roc.y, label=format_legend_label(label), **get_line_style(index))
        if curves.operating_point:
            axes.plot(*curves.operating_point, zorder=3, **get_marker_style(0))
    add_legend_below(canvas)


def draw_calibration(series: Mapping[str, RiskDescriptives], canvas: Canvas) -> None:
    axes = add_unit_square_axes(canvas, "Predicted risk", "Observed cumulative incidence")
    draw_reference_line(axes, [0, 1], [0, 1])
    top = 0.01
    for index, (label, risks) in enumerate(series.items()):
        x, y = [group.mean_risk for group in risks.groups], [group.observed for group in risks.groups]
        axes.plot(x, y, linestyle="none", label=format_legend_label(label), zorder=3, **get_marker_style(index))
        for group in risks.groups:
            top = max(top, group.mean_risk, group.upper or group.observed)
            if group.lower is not None and group.upper is not None:
                axes.plot([group.mean_risk] * 2, [group.lower, group.upper], color=INK, linewidth=0.6)
    axes.set(xlim=(-0.02 * top, 1.03 * top), ylim=(-0.02 * top, 1.03 * top))
    add_legend_below(canvas)


def draw_decision_curve(series: Mapping[str, RiskDescriptives], is_single_cohort: bool, canvas: Canvas) -> None:
    """Draw up to the highest threshold at which a model has a net benefit other than 0."""
    binary_figures.draw_decision_curve(series, is_single_cohort, canvas)
    curves = [risks.net_benefit for risks in series.values()]
    end = max((x for curve in curves for x, y in zip(curve.x, curve.y, strict=True) if y), default=1.0)
    canvas.axes[0].set_xlim(0, end)
