"""Estimates and their intervals, one to a line, against goals and margins."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure as Canvas
lazy from matplotlib.ticker import MaxNLocator

from planlock.document.blocks import FULL_WIDTH, Figure
from planlock.document.figures.style import GREY, INK, LINE_HEIGHT, SHADE, add_axes, measure_text_width, wrap_text
from planlock.document.formats import Notation
from planlock.narrative.quantities import Quantity, build_verdict_cell
from planlock.results.claims import Finding, HypothesisStatement

# Lengths are in inches.
MAX_FIGURE_HEIGHT = 7.3
_MAX_LABEL_WIDTH, _AXIS_HEIGHT, _GAP, _INDENT = 2.3, 0.46, 0.055, 0.12
_GOAL_ROW_HEIGHT = 0.54
_MAX_LABEL_LENGTH = 300


@dataclass(frozen=True)
class ForestEntry:
    """One line of a forest plot. Without a `quantity`, it is a heading."""

    label: str
    quantity: Quantity | None = None
    is_overall: bool = False
    is_prediction: bool = False
    """Whether `quantity` is a prediction interval, which has no estimate and is drawn as a thick bar."""

    @cached_property
    def text(self) -> str:
        # The table beside the figure has the unabridged label.
        label = self.label if len(self.label) <= _MAX_LABEL_LENGTH else f"{self.label[:_MAX_LABEL_LENGTH]}…"
        width = _MAX_LABEL_WIDTH - _INDENT
        wrapped = wrap_text(label, width)
        # Before the bracket is the best place for a break, if that takes no more lines.
        at_bracket = "\n(".join(wrap_text(part, width) for part in label.rsplit(" (", 1))
        return at_bracket if at_bracket.count("\n") <= wrapped.count("\n") else wrapped

    @property
    def height(self) -> float:
        return LINE_HEIGHT * (self.text.count("\n") + 1) + _GAP * (1 if self.quantity else 2)


def _paginate_entries(entries: Sequence[ForestEntry], min_entry_height: float = 0.0) -> Iterator[list[ForestEntry]]:
    """Split `entries` into the fewest pages of about equal height. A continued group repeats its heading."""
    total_height = sum(max(entry.height, min_entry_height) for entry in entries)
    page_count = math.ceil(total_height / (MAX_FIGURE_HEIGHT - 0.6))
    max_height = min(MAX_FIGURE_HEIGHT, total_height / page_count + 0.6)
    page: list[ForestEntry] = []
    heading = None
    for entry in entries:
        if page and sum(max(line.height, min_entry_height) for line in [*page, entry]) > max_height:
            ends_in_heading = page[-1].quantity is None
            yield page[:-1] if ends_in_heading else page
            page = []
            if heading and entry.quantity:
                page.append(heading if ends_in_heading else ForestEntry(f"{heading.label} (continued)"))
        if not entry.quantity:
            heading = entry
        page.append(entry)
    yield page


def _number_pages(
    name: str, caption: str, pages: list[list[ForestEntry]]
) -> Iterator[tuple[str, str, list[ForestEntry]]]:
    for number, page in enumerate(pages, start=1):
        part = f" (part {number} of {len(pages)})" if len(pages) > 1 else ""
        yield name if number == 1 else f"{name}.{number}", f"{caption}{part}.", page


def build_forest_figures(name: str, caption: str, entries: Sequence[ForestEntry], note: str) -> Iterator[Figure]:
    """One quantity in many groups of rows, on one scale. The first entry that has a quantity gives the goal."""
    quantities = [entry.quantity for entry in entries if entry.quantity]
    limits = _compute_axis_limits(quantities, quantities[0].finding.hypothesis)
    if any(end in limits for quantity in quantities for end in _clip_interval(quantity.finding, limits)):
        note += " An arrow marks an interval that extends beyond the axis."
    for part, title, page in _number_pages(name, caption, list(_paginate_entries(entries))):
        height = sum(entry.height for entry in page) + _AXIS_HEIGHT + LINE_HEIGHT + _GAP
        yield Figure(part, title, partial(_draw_forest, page, quantities[0], limits), (FULL_WIDTH, height), note)


def build_goal_figures(name: str, caption: str, quantities: Sequence[Quantity], note: str) -> Iterator[Figure]:
    """Different quantities, each on a scale of its own."""
    entries = [ForestEntry(quantity.title, quantity) for quantity in quantities]
    for part, title, page in _number_pages(name, caption, list(_paginate_entries(entries, _GOAL_ROW_HEIGHT))):
        height = sum(max(entry.height, _GOAL_ROW_HEIGHT) for entry in page)
        yield Figure(part, title, partial(_draw_goals, page), (FULL_WIDTH, height), note)


def _compute_axis_limits(quantities: Sequence[Quantity], hypothesis: HypothesisStatement | None) -> tuple[float, float]:
    """Wide enough for every estimate and goal. An interval far wider than all of those ends in an arrow."""
    findings, first = [quantity.finding for quantity in quantities], quantities[0]
    marks = [finding.estimate for finding in findings] + [
        first.finding.lower,
        first.finding.upper,
        first.no_effect_value,
    ]
    marks += [hypothesis.above, hypothesis.below, hypothesis.estimate_must_reach] if hypothesis else []
    core = [mark for mark in marks if mark is not None] or [0.0]
    ends = core + [limit for finding in findings for limit in (finding.lower, finding.upper) if limit is not None]
    max_extension = 2 * (max(core) - min(core)) or abs(core[0]) or 1
    low, high = max(min(ends), min(core) - max_extension), min(max(ends), max(core) + max_extension)
    margin = 0.07 * (high - low or max_extension)
    return low - margin, high + margin


def _draw_axis(axes: Axes, quantity: Quantity, limits: tuple[float, float]) -> None:
    """The axis, with the values that the null hypothesis allows shaded."""
    lower_bound, upper_bound = quantity.bounds
    ticks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(*limits)
    visible_ticks = [
        round(tick, 12)
        for tick in ticks
        if max(limits[0], lower_bound) - 1e-9 <= tick <= min(limits[1], upper_bound) + 1e-9
    ]
    decimals = -math.floor(math.log10(ticks[1] - ticks[0]) + 1e-9)
    notation = Notation(max(decimals, quantity.notation.exponent), quantity.notation.unit)
    # The title of the axis holds the unit of a rate.
    format_tick = notation.format_number if quantity.endpoint.per else notation
    axes.set_xticks(visible_ticks, list(map(format_tick, visible_ticks)))
    axes.set(xlim=limits, yticks=[])
    axes.spines.left.set_visible(False)
    axes.spines.bottom.set_bounds(max(limits[0], lower_bound), min(limits[1], upper_bound))
    if hypothesis := quantity.finding.hypothesis:
        for goal, end in ((hypothesis.above, limits[0]), (hypothesis.below, limits[1])):
            if goal is not None:
                axes.axvspan(goal, end, color=SHADE, linewidth=0, zorder=0)
                axes.axvline(goal, color=INK, linewidth=0.8, linestyle=(0, (3, 2)))
    goals = (hypothesis.above, hypothesis.below) if hypothesis else ()
    if quantity.no_effect_value is not None and quantity.no_effect_value not in goals:
        axes.axvline(quantity.no_effect_value, color=GREY, linewidth=0.5)


def _clip_interval(finding: Finding, limits: tuple[float, float]) -> tuple[float, ...]:
    if finding.lower is None and finding.upper is None:
        return ()
    low = limits[0] if finding.lower is None else max(finding.lower, limits[0])
    return low, limits[1] if finding.upper is None else min(finding.upper, limits[1])


def _draw_interval(
    axes: Axes, finding: Finding, y: float, limits: tuple[float, float], marker: str, filled: bool
) -> None:
    ends = _clip_interval(finding, limits)
    axes.plot(ends, [y] * len(ends), color=INK)
    for end, arrow in zip(ends, "<>", strict=False):
        if end in limits:
            axes.plot(end, y, color=INK, marker=arrow, markersize=3.5, clip_on=False)
    if finding.estimate is not None:
        axes.plot(finding.estimate, y, color=INK, marker=marker, markerfacecolor=INK if filled else "white")


def _draw_text(canvas: Canvas, x: float, y: float, text: str, bold: bool = False, ha: str = "left") -> None:
    """At a point given in inches from the lower left corner."""
    width, height = canvas.get_size_inches()
    canvas.text(x / width, y / height, text, va="center", ha=ha, weight="bold" if bold else "normal")


def _compute_label_width(page: Sequence[ForestEntry]) -> float:
    longest = max(measure_text_width(line) for entry in page for line in entry.text.splitlines())
    return min(max(longest + 2 * _INDENT, 1.2), _MAX_LABEL_WIDTH)


def _draw_forest(page: Sequence[ForestEntry], first: Quantity, limits: tuple[float, float], canvas: Canvas) -> None:
    top = sum(entry.height for entry in page)
    number_width = (
        max(measure_text_width(entry.quantity.estimate_with_interval) for entry in page if entry.quantity) + _INDENT
    )
    axes = add_axes(
        canvas, _compute_label_width(page), _AXIS_HEIGHT, min(max(number_width, 1.4), 2.4), LINE_HEIGHT + _GAP
    )
    _draw_axis(axes, first, limits)
    axes.set(ylim=(0, top), xlabel=first.axis_title)
    if first.finding.estimate is not None:
        axes.axvline(first.finding.estimate, color=GREY, linewidth=0.7, linestyle=(0, (1, 1.5)))
    _draw_text(
        canvas,
        FULL_WIDTH,
        _AXIS_HEIGHT + top + LINE_HEIGHT / 2,
        f"Estimate ({first.confidence_level} CI)",
        bold=True,
        ha="right",
    )
    for entry in page:
        y, top = top - entry.height / 2, top - entry.height
        is_level = entry.quantity and not entry.is_overall
        _draw_text(
            canvas,
            _INDENT if is_level else 0,
            _AXIS_HEIGHT + y - (0 if entry.quantity else _GAP / 2),
            entry.text,
            not is_level,
        )
        if entry.quantity and entry.is_prediction:
            _draw_text(canvas, FULL_WIDTH, _AXIS_HEIGHT + y, entry.quantity.interval, ha="right")
            ends = _clip_interval(entry.quantity.finding, limits)
            axes.plot(ends, [y] * len(ends), color=GREY, linewidth=4, solid_capstyle="butt")
            _draw_interval(axes, entry.quantity.finding, y, limits, "s", filled=True)
        elif entry.quantity:
            _draw_text(canvas, FULL_WIDTH, _AXIS_HEIGHT + y, entry.quantity.estimate_with_interval, ha="right")
            _draw_interval(axes, entry.quantity.finding, y, limits, "D" if entry.is_overall else "s", filled=True)


def _draw_goals(page: Sequence[ForestEntry], canvas: Canvas) -> None:
    canvas_height = top = canvas.get_size_inches()[1]
    verdict_width = (
        max(measure_text_width(build_verdict_cell(entry.quantity.finding).text) for entry in page if entry.quantity)
        + 0.45
    )
    for entry in page:
        assert entry.quantity
        quantity, height = entry.quantity, max(entry.height, _GOAL_ROW_HEIGHT)
        y, top = top - height / 2 + 0.1, top - height
        axes = add_axes(
            canvas, _compute_label_width(page) + _INDENT, y - 0.11, verdict_width + 0.15, canvas_height - y - 0.11
        )
        limits, outcome = (
            _compute_axis_limits([quantity], quantity.finding.hypothesis),
            build_verdict_cell(quantity.finding),
        )
        _draw_axis(axes, quantity, limits)
        axes.set_ylim(-1, 1)
        axes.tick_params(pad=1.5)
        _draw_interval(axes, quantity.finding, 0, limits, "s", filled=outcome.style == "met")
        _draw_text(canvas, 0, min(y, top + height - entry.height / 2), entry.text)
        _draw_text(canvas, FULL_WIDTH - verdict_width + 0.1, y, f"{outcome.text}\n{outcome.detail}".strip(), bold=True)
