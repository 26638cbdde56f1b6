"""Power, or precision, against the size of the study."""

lazy from matplotlib.figure import Figure as Canvas

from planlock.document.figures.style import GREY, INK, add_axes, draw_reference_line, get_marker_style
from planlock.results.sizing import EndpointSize


def draw_size_curve(size: EndpointSize, target: float, titles: tuple[str, str], canvas: Canvas) -> None:
    """A faint line marks the target, and a dot the size that is needed."""
    axes = add_axes(canvas, left=0.6)
    rows, values = zip(*size.curve, strict=True)
    draw_reference_line(axes, [rows[0], rows[-1]], [target] * 2)
    axes.plot(rows, values, color=INK, linewidth=0.8)
    axes.plot(size.needed or 0, dict(size.curve).get(size.needed or 0, target), linestyle="none", **get_marker_style(0))
    if size.rows and rows[0] <= size.rows <= rows[-1]:
        axes.axvline(size.rows, color=GREY, linewidth=0.7, linestyle=(0, (4, 1.6)))
    axes.set(xlabel=titles[0], ylabel=titles[1], ylim=(0, 1.02 if size.level else None))
    axes.locator_params(axis="x", nbins=4, integer=True)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    if size.level:
        axes.yaxis.set_major_formatter("{x:.0%}")
