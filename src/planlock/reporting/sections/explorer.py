"""The HTML controls for other confidence levels and methods. The page's script only selects precomputed strings."""

from planlock.catalogue.methods import get_methods
from planlock.document import formats
from planlock.document.blocks import Part
from planlock.narrative.quantities import Quantity, build_verdict_cell, list_endpoint_quantities
from planlock.results.estimate import Interval
from planlock.results.results import Results


def build_interval_explorer(results: Results) -> Part:
    quantities = list_endpoint_quantities(results)
    levels = sorted({interval.confidence for quantity in quantities for interval in _list_intervals(quantity)})
    context = {"levels": list(map(formats.format_confidence_level, levels)), "rows": list(map(_build_row, quantities))}
    return Part("parts/explorer.html.jinja", context)


def _list_intervals(quantity: Quantity) -> list[Interval]:
    """The planned interval comes last, so that it replaces its copy among the others."""
    return [*quantity.finding.other_intervals, quantity.finding]


def _build_row(quantity: Quantity) -> dict[str, object]:
    finding, hypothesis, intervals = quantity.finding, quantity.finding.hypothesis, _list_intervals(quantity)
    goals = [goal for goal in (hypothesis.above, hypothesis.below) if goal is not None] if hypothesis else []
    limits = [limit for interval in intervals for limit in (interval.lower, interval.upper)]
    values = [value for value in (finding.estimate, *goals, *limits) if value is not None] or [0.0]

    def compute_position(value: float) -> float:
        """Return the position of `value` as a percentage of the track's width."""
        return round(3 + 94 * (value - min(values)) / (max(values) - min(values) or 1), 1)

    choices: dict[str, dict[str, object]] = {finding.method: {}}
    for interval in intervals:
        left = 0 if interval.lower is None else compute_position(interval.lower)
        right = 100 if interval.upper is None else compute_position(interval.upper)
        is_defined = interval.lower is not None or interval.upper is not None
        choices.setdefault(interval.method, {})[formats.format_confidence_level(interval.confidence)] = {
            "text": quantity.notation.format_interval(interval.lower, interval.upper),
            "bar": f"left: {left}%; width: {right - left:.1f}%" if is_defined else "",
        }
    methods = get_methods(quantity.plan.get_method_selector(quantity.endpoint))
    return {
        "quantity": quantity,
        "verdict": build_verdict_cell(finding),
        "choices": choices,
        "titles": {name: methods[name].title if name in methods else name for name in choices},
        "point": None if finding.estimate is None else compute_position(finding.estimate),
        "goals": list(map(compute_position, goals)),
    }
