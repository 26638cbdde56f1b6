"""ROC, precision-recall, calibration and decision curves, and score histograms. `series` are keyed by label."""

from collections.abc import Mapping

lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure as Canvas

from planlock.document.figures.plots import add_legend_below, add_unit_square_axes, draw_histogram, format_legend_label
from planlock.document.figures.style import (
    GREY,
    INK,
    LIGHT,
    add_axes,
    draw_reference_line,
    get_line_style,
    get_marker_style,
)
from planlock.results.descriptives import ConfidenceBand, RankingCurves, RiskDescriptives, ScoreHistograms


def _draw_band(axes: Axes, band: ConfidenceBand | None, *, is_roc: bool = False) -> None:
    """Shade `band`. That of an ROC curve extends to the corners (0, 0) and (1, 1)."""
    if band:
        start, end = ([0.0], [1.0]) if is_roc else ([], [])
        x = [*start, *band.upper.x, *end, *reversed(band.lower.x)]
        y = [*start, *band.upper.y, *end, *reversed(band.lower.y)]
        axes.fill(x, y, color=GREY, alpha=0.22, linewidth=0, zorder=0)


def draw_roc(
    series: Mapping[str, RankingCurves],
    points: Mapping[str, tuple[float, float]],
    rate_titles: tuple[str, str],
    canvas: Canvas,
) -> None:
    """`points` are those of models without a score. `rate_titles` name sensitivity and specificity."""
    axes = add_unit_square_axes(canvas, f"1 − {rate_titles[1]}", rate_titles[0].capitalize())
    draw_reference_line(axes, [0, 1], [0, 1])
    for index, (label, ranking) in enumerate(series.items()):
        _draw_band(axes, ranking.roc_band, is_roc=True)
        axes.plot(ranking.roc.x, ranking.roc.y, label=format_legend_label(label), **get_line_style(index))
        rows = ranking.weighted_rows or ranking.rows
        if test_positive := ranking.weighted_called_positive or ranking.called_positive:
            axes.plot(
                test_positive.negative / rows.negative,
                test_positive.positive / rows.positive,
                zorder=3,
                **get_marker_style(0),
            )
    for index, (label, point) in enumerate(points.items()):
        axes.plot(*point, linestyle="none", label=format_legend_label(label), zorder=3, **get_marker_style(index + 1))
    add_legend_below(canvas)


def draw_precision_recall(series: Mapping[str, RankingCurves], canvas: Canvas) -> None:
    axes = add_unit_square_axes(canvas, "Sensitivity (recall)", "Positive predictive value")
    for index, (label, ranking) in enumerate(series.items()):
        curve, rows = ranking.precision_recall, ranking.weighted_rows or ranking.rows
        draw_reference_line(axes, [0, 1], [rows.positive / (rows.positive + rows.negative)] * 2)
        # A straight line between two points of this curve would overstate the precision at the thresholds between them.
        axes.plot(
            [0, *curve.x],
            [curve.y[0], *curve.y],
            drawstyle="steps-pre",
            label=format_legend_label(label),
            **get_line_style(index),
        )
        test_positive = ranking.weighted_called_positive or ranking.called_positive
        if test_positive and test_positive.positive + test_positive.negative:
            precision = test_positive.positive / (test_positive.positive + test_positive.negative)
            axes.plot(test_positive.positive / rows.positive, precision, zorder=3, **get_marker_style(0))
    add_legend_below(canvas)


def draw_decision_curve(series: Mapping[str, RiskDescriptives], is_single_cohort: bool, canvas: Canvas) -> None:
    axes = add_unit_square_axes(canvas, "Risk threshold", "Net benefit")
    for index, (label, risks) in enumerate(series.items()):
        axes.plot(risks.net_benefit.x, risks.net_benefit.y, label=format_legend_label(label), **get_line_style(index))
    for index, risks in enumerate(list(series.values())[: 1 if is_single_cohort else None]):
        treat_all = risks.net_benefit_of_all
        axes.plot(
            treat_all.x, treat_all.y, color=LIGHT, zorder=1, label=None if index else format_legend_label("Treat all")
        )
    axes.plot([0, 1], [0, 0], color=GREY, linewidth=0.5, zorder=1, label=format_legend_label("Treat none"))
    top = max(0.01, *(max(risks.net_benefit.y + risks.net_benefit_of_all.y) for risks in series.values()))
    axes.set_ylim(-0.15 * top, 1.08 * top)
    add_legend_below(canvas)


def draw_calibration(risks: RiskDescriptives, scores: ScoreHistograms, canvas: Canvas) -> None:
    axes, histogram_axes = add_axes(canvas, bottom=1.02), add_axes(canvas, top=canvas.get_size_inches()[1] - 0.92)
    highest = max(scores.positive.edges[-1], *(group.upper or group.observed for group in risks.groups))
    top = min(1.0, highest)
    limits = (-0.02 * top, 1.02 * top)
    draw_reference_line(axes, [0, 1], [0, 1])
    _draw_band(axes, risks.smooth_band)
    axes.plot(risks.smooth.x, risks.smooth.y, color=GREY)
    for group in risks.groups:
        if group.lower is not None and group.upper is not None:
            axes.plot([group.mean_risk] * 2, [group.lower, group.upper], color=INK, linewidth=0.6)
    rates = [(group.mean_risk, group.observed) for group in risks.groups]
    axes.plot(*zip(*rates, strict=True), linestyle="none", markersize=3.5, **get_marker_style(0))
    axes.set(xlim=limits, ylim=limits, ylabel="Observed proportion")
    axes.tick_params(labelbottom=False)
    for histogram, sign, colour in ((scores.positive, 1, INK), (scores.negative, -1, LIGHT)):
        heights = [sign * height / (max(histogram.heights) or 1) for height in histogram.heights]
        histogram_axes.stairs(heights, histogram.edges, fill=True, color=colour)
    histogram_axes.set(xlim=limits, ylim=(-1.15, 1.05), xlabel="Predicted risk")
    histogram_axes.set_yticks([0.5, -0.5], ["Pos.", "Neg."])
    histogram_axes.tick_params(left=False)
    histogram_axes.spines.left.set_visible(False)


def draw_score_histograms(scores: ScoreHistograms, threshold: float | None, x_title: str, canvas: Canvas) -> None:
    half_height = (canvas.get_size_inches()[1] - 0.3) / 2
    upper = add_axes(canvas, 0.6, half_height + 0.45, top=0.22)
    lower = add_axes(canvas, 0.6, top=half_height + 0.22)
    panels = (upper, scores.positive, "Positive", GREY), (lower, scores.negative, "Negative", LIGHT)
    for axes, histogram, class_title, colour in panels:
        draw_histogram(axes, histogram.heights, histogram.edges, colour)
        axes.set_title(f"{class_title} (n = {sum(histogram.counts):,})", pad=3, y=1)
        if threshold is not None:
            axes.axvline(threshold, color=INK, linewidth=0.8, linestyle=(0, (3, 2)))
    upper.tick_params(labelbottom=False)
    lower.set_xlabel(x_title)
