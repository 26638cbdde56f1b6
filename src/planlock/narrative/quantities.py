"""The text of an estimate, its goal and its verdict, the same in every table, figure and terminal."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from textwrap import shorten

from planlock.catalogue.specs import NON_NEGATIVE, UNBOUNDED
from planlock.document import formats
from planlock.document.blocks import Cell
from planlock.document.formats import Notation
from planlock.narrative.post_hoc import get_endpoint_post_hoc_label
from planlock.narrative.titles import format_endpoint_title, format_short_title
from planlock.protocol.claims import Target
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.wording import format_list
from planlock.results.claims import Finding
from planlock.results.results import Results
from planlock.results.views import list_view_results

ROLES = ("primary", "secondary", "descriptive")
NOMINALLY_SIGNIFICANT = "Nominally significant"

_VERDICT_CELLS = frozendict(
    met=Cell("Met", style="met"),
    not_met=Cell("Not met", style="not-met"),
    not_estimable=Cell("Not estimable", style="not-met"),
    not_tested=Cell("Not tested", style="open"),
    post_hoc_met=Cell("Met, post hoc", style="open"),
    post_hoc_not_met=Cell("Not met, post hoc", style="not-met"),
)


def build_verdict_cell(finding: Finding) -> Cell:
    if finding.verdict == "met" and not finding.supports_claim:
        return Cell(NOMINALLY_SIGNIFICANT, "supports no claim", "open")
    return _VERDICT_CELLS[finding.verdict] if finding.verdict else Cell("")


def get_metric_unit(endpoint: Endpoint) -> str:
    """Return the unit to which the endpoint's metric is scaled: "%", that of `per`, or ""."""
    if endpoint.per:
        return formats.format_rate_unit(endpoint.per)
    return "%" if endpoint.spec.is_percentage else ""


def get_estimate_unit(endpoint: Endpoint, *, is_contrast: bool = False) -> str:
    """Return the unit of the endpoint's estimate: "%", percentage points for a difference of those, or ""."""
    if endpoint.comparison_kind == "single" and not is_contrast:
        return get_metric_unit(endpoint)
    return Notation(unit=get_metric_unit(endpoint)).difference_unit if endpoint.scale == "difference" else ""


def build_goal_cell(endpoint: Endpoint, unit: str, limits: tuple[float | None, ...]) -> Cell:
    """Return an alternative hypothesis such as "> 85%". `limits` are `above`, `below` and `estimate_must_reach`."""
    above, below, estimate_must_reach = limits
    format_limit = Notation(unit=unit).format_exact
    if above is not None and below is not None:
        text = f"{format_limit(above).removesuffix(unit)} to {format_limit(below)}"
    else:
        signed_limits = ((">", above), ("<", below))
        text = "".join(f"{sign}\u00a0{format_limit(limit)}" for sign, limit in signed_limits if limit is not None)
    if estimate_must_reach is None:
        return Cell(text)
    sign = "≤" if endpoint.better == "lower" else "≥"
    return Cell(text, f"estimate {sign}\u00a0{format_limit(estimate_must_reach)}")


@dataclass(frozen=True)
class Quantity:
    """A finding on the endpoint `name`: overall, in a subgroup level or in a sensitivity analysis."""

    results: Results
    name: str
    finding: Finding
    is_contrast: bool = False
    """Whether it is the difference between two levels of a subgroup."""

    @cached_property
    def plan(self) -> Plan:
        """The plan with the `reference` and the `data` that apply to this endpoint."""
        return self.results.plan.apply_view_keys(self.endpoint)

    def restrict_to_view(self) -> Quantity:
        """Return this quantity with the results of its own view, such as its descriptives."""
        results = next(view for _, view in list_view_results(self.results) if self.name in view.endpoints)
        return replace(self, results=results)

    @property
    def endpoint(self) -> Endpoint:
        return self.results.plan.endpoints[self.name]

    @cached_property
    def phrase(self) -> str:
        """The title within a sentence, such as "specificity (ai − clinician)"."""
        return format_endpoint_title(self.results.plan, self.name)

    @property
    def title(self) -> str:
        post_hoc_label = get_endpoint_post_hoc_label(self.results, self.name)
        return formats.format_sentence_case(self.phrase) + (f", {post_hoc_label}" if post_hoc_label else "")

    @property
    def no_effect_value(self) -> float | None:
        """The value of a comparison whose two sides are equal, or None if this is no comparison."""
        if self.endpoint.comparison_kind == "single":
            return 0 if self.is_contrast else None
        return 0 if self.endpoint.scale == "difference" else 1

    @property
    def bounds(self) -> tuple[float, float]:
        if self.no_effect_value is None:
            return self.endpoint.spec.bounds
        return NON_NEGATIVE if self.no_effect_value == 1 else UNBOUNDED

    @property
    def axis_title(self) -> str:
        title = self.endpoint.scale.replace("_", " ").capitalize()
        if self.no_effect_value is None:
            title = formats.format_sentence_case(format_short_title(self.plan, self.endpoint))
        units = [self.endpoint.unit, self.notation.unit.strip() if self.endpoint.per else ""]
        unit = "" if self.no_effect_value == 1 else " ".join(filter(None, units))
        return shorten(title, 70, placeholder="…") + (f" ({unit})" if unit else "")

    @cached_property
    def side_notation(self) -> Notation:
        """The notation of the metric itself, such as one side of a comparison. It follows the overall finding."""
        spec, overall = self.endpoint.spec, self.results.endpoints[self.name]
        sides = list(overall.parts.values()) or [overall]
        if spec.input_kind in ("value", "measure") or spec.bounds == NON_NEGATIVE:
            values = [side.estimate for side in sides]
            if not overall.parts:
                values += [overall.lower, overall.upper]
            decimals = formats.choose_decimals(*values)
        else:
            decimals = max(formats.choose_interval_decimals(side.estimate, side.lower, side.upper) for side in sides)
        if self.endpoint.per:
            decimals = max(decimals, Notation(unit=get_metric_unit(self.endpoint)).exponent + 1)
        scale_ends = tuple(bound for bound in spec.bounds if abs(bound) <= 1)
        return Notation(decimals, get_metric_unit(self.endpoint), scale_ends)

    @cached_property
    def notation(self) -> Notation:
        side, hypothesis = self.side_notation, self.finding.hypothesis
        if not (hypothesis or self.is_contrast):
            hypothesis = self.results.endpoints[self.name].hypothesis
        goals = (hypothesis.above, hypothesis.below, hypothesis.estimate_must_reach) if hypothesis else ()
        unit = get_estimate_unit(self.endpoint, is_contrast=self.is_contrast)
        if self.no_effect_value == 1:
            return Notation(3, unit, (*goals, 0, 1))
        if self.no_effect_value == 0:
            return Notation(side.decimals, unit, (*goals, 0))
        return Notation(side.decimals, unit, (*goals, *side.reference_values, self.endpoint.spec.ideal))

    @property
    def estimate(self) -> str:
        return self.notation(self.finding.estimate)

    @property
    def interval(self) -> str:
        return self.notation.format_interval(self.finding.lower, self.finding.upper)

    @property
    def estimate_with_interval(self) -> str:
        """Such as "86.3% (74.3 to 93.2)"."""
        return self.estimate if self.interval == formats.NOT_AVAILABLE else f"{self.estimate} ({self.interval})"

    @property
    def confidence_level(self) -> str:
        return formats.format_confidence_level(self.finding.confidence)

    @property
    def goal(self) -> Cell:
        """The alternative hypothesis, such as "> 85%", or an empty cell."""
        hypothesis = self.finding.hypothesis
        if not hypothesis:
            return Cell("")
        limits = hypothesis.above, hypothesis.below, hypothesis.estimate_must_reach
        return build_goal_cell(self.endpoint, self.notation.unit, limits)

    @property
    def goal_phrase(self) -> str:
        return format_list(filter(None, [self.goal.text, self.goal.detail]))

    @property
    def p_value(self) -> str:
        return self._format_p_value(self.finding.p_value)

    @property
    def p_adjusted(self) -> str:
        return self._format_p_value(self.finding.p_adjusted)

    @property
    def p_two_sided(self) -> str:
        """Twice the one-sided p-value. It is defined for one null hypothesis and a one-sided p-value below 0.5."""
        hypothesis, p_value = self.finding.hypothesis, self.finding.p_value
        if not hypothesis:
            return ""
        if p_value is None or p_value >= 0.5 or None not in (hypothesis.above, hypothesis.below):
            return formats.NOT_AVAILABLE
        return formats.format_p_value(2 * p_value, 2 * self.plan.testing.alpha)

    def _format_p_value(self, p_value: float | None) -> str:
        if not self.finding.hypothesis:
            return ""
        levels = (step.level for stage in self.results.stages for step in stage.steps if step.p_value == p_value)
        return formats.format_p_value(p_value, self.plan.testing.alpha, *levels)


def list_endpoint_quantities(results: Results) -> list[Quantity]:
    """Return the overall findings, by role and then in the plan's order."""
    quantities = [Quantity(results, name, finding) for name, finding in results.endpoints.items()]
    return sorted(quantities, key=lambda quantity: ROLES.index(quantity.endpoint.role))


def group_by_role(quantities: Iterable[Quantity]) -> Iterator[tuple[str, Iterator[Quantity]]]:
    return groupby(quantities, lambda quantity: quantity.endpoint.role)


def get_target_quantity(results: Results, target: Target) -> Quantity:
    name, levels = target.endpoint, target.levels
    if not levels:
        return Quantity(results, name, results.endpoints[name])
    subgroup, level_names = results.subgroups[levels[0].subgroup], [level.name for level in levels]
    if len(levels) == 1:
        return Quantity(results, name, subgroup.levels[level_names[0]][name])
    contrast = next(
        contrast
        for contrast in subgroup.contrasts
        if contrast.endpoint == name and [contrast.first, contrast.second] == level_names
    )
    return Quantity(results, name, contrast, is_contrast=True)
