"""Results as matplotlib figures."""

from collections.abc import Sequence
from functools import partial

from matplotlib.figure import Figure as Canvas

from planlock.document.blocks import Figure
from planlock.document.figures.notebook import NotebookCanvas
from planlock.document.figures.style import INK, draw_canvas
from planlock.errors import UsageError
from planlock.reporting.study_report import build_study_report
from planlock.results.evaluation import Evaluation, EvaluationEntry
from planlock.results.results import Results

_ROW_HEIGHT_INCHES = 0.25


def plot_results(results: Results | Evaluation) -> dict[str, Canvas]:
    """Return figures by name: the report’s for `run` or `rehearse`, or a forest plot of each `evaluate` metric."""
    if isinstance(results, Results):
        report = build_study_report(results, {})
        return {figure.id: draw_canvas(figure, report.banner, NotebookCanvas) for figure in report.figures}
    if not isinstance(results, Evaluation):
        raise UsageError(f"`plot` takes the result of `run`, `rehearse` or `evaluate`, not a {type(results).__name__}.")
    figures = {}
    for name in dict.fromkeys(entry.name for entry in results.entries):
        entries = [entry for entry in results.entries if entry.name == name]
        figure = Figure(name, name, partial(_draw_forest, entries), (5.0, 0.7 + _ROW_HEIGHT_INCHES * len(entries)))
        figures[name] = draw_canvas(figure, "", NotebookCanvas)
    return figures


def _draw_forest(entries: Sequence[EvaluationEntry], canvas: Canvas) -> None:
    canvas.set_layout_engine("constrained")
    axes = canvas.add_subplot()
    for row, entry in enumerate(entries):
        estimate = entry.estimate
        if estimate.lower is not None and estimate.upper is not None:
            axes.hlines(row, estimate.lower, estimate.upper, color=INK)
        if estimate.estimate is not None:
            axes.plot(estimate.estimate, row, "o", color=INK)
    labels = [f"{entry.subgroup}: {entry.level}" if entry.subgroup else "All" for entry in entries]
    axes.set_yticks(range(len(entries)), labels)
    axes.set_ylim(len(entries) - 0.5, -0.5)
    axes.set_xlabel(f"{entries[0].name}, with {100 * entries[0].estimate.confidence:g}% confidence interval")
