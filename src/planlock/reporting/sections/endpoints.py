"""The planned endpoints, their hypotheses and their definitions."""

from collections.abc import Iterator

from planlock.catalogue.specs import Side
from planlock.designs.registry import get_layout
from planlock.document import formats
from planlock.document.blocks import Block, Cell, Column, Group, Row, Table, split_paragraphs
from planlock.narrative import outline
from planlock.narrative.outline import PlanPart
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.quantities import ROLES, build_goal_cell, get_estimate_unit
from planlock.narrative.terms import parse_noun
from planlock.narrative.titles import format_endpoint_title, format_hypothesis_type
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.nulls import get_null_hypotheses
from planlock.protocol.plan import Plan
from planlock.protocol.views import list_views
from planlock.protocol.wording import describe_estimand, describe_hypothesis, format_metric_title

_PROSE = ProseTemplate("statistical_methods")


def describe_endpoint(plan: Plan, name: str) -> str:
    """Return the endpoint's line of the hypothesis table as sentences, for the terminal."""
    endpoint = plan.endpoints[name]
    return _PROSE.render_text(
        "endpoint",
        plan,
        name=name,
        endpoint=endpoint,
        estimand=describe_estimand(endpoint, plan),
        hypothesis=describe_hypothesis(endpoint, plan),
    )


def format_plain_metric_title(plan: Plan, endpoint: Endpoint) -> str:
    """Return the title of the endpoint's metric, without its parameters."""
    return format_metric_title(
        Endpoint.model_construct(metric=endpoint.metric, average=endpoint.average), plan.apply_view_keys(endpoint)
    )


def build_hypothesis_table(plan: Plan) -> Table:
    rows: list[Row | Group] = []
    for role in ROLES:
        if names := [name for name, endpoint in plan.endpoints.items() if endpoint.role == role]:
            rows += [Group(role.capitalize()), *(_build_hypothesis_row(plan, name) for name in names)]
    columns = [
        Column("Endpoint", width=50),
        Column("Hypothesis"),
        Column("Null", numeric=True),
        Column("Alternative", numeric=True),
    ]
    return Table("planned-endpoints", "Endpoints and hypotheses of the plan", columns, rows).drop_empty_columns()


def _build_hypothesis_row(plan: Plan, name: str) -> Row:
    endpoint, hypothesis = plan.endpoints[name], plan.endpoints[name].hypothesis
    title = formats.format_sentence_case(format_endpoint_title(plan, name))
    # The title of a metric already states its definition, unlike an author's title.
    label = Cell(title, f"{name}: {describe_estimand(endpoint, plan)}" if endpoint.title or endpoint.event else name)
    if not hypothesis:
        return [label, "None", "", ""]
    unit, limits = get_estimate_unit(endpoint), {null.side: null.value for null in get_null_hypotheses(endpoint)}
    null_hypothesis = " or ".join(
        f"{'≤' if side is Side.ABOVE else '≥'}\u00a0{formats.Notation(unit=unit).format_exact(value)}"
        for side, value in limits.items()
    )
    direction = "" if hypothesis.type == "equivalence" else f"{endpoint.better} is better"
    goal_limits = limits.get(Side.ABOVE), limits.get(Side.BELOW), hypothesis.estimate_must_reach
    alternative = build_goal_cell(endpoint, unit, goal_limits)
    return [label, Cell(format_hypothesis_type(hypothesis), direction), null_hypothesis, alternative]


def _list_definitions(plan: Plan) -> Iterator[tuple[str, str, str]]:
    """Yield the title, definition and citation of each metric, in the plan's terms."""
    nouns = {get_layout(plan).reporter().get_counted_noun(view.plan) for view in list_views(plan)}
    unit = nouns.pop() if len(nouns) == 1 else parse_noun("unit")
    for endpoint in {(endpoint.metric, endpoint.average): endpoint for endpoint in plan.endpoints.values()}.values():
        title, definition = format_plain_metric_title(plan, endpoint), endpoint.spec.definition
        reference = plan.apply_view_keys(endpoint).reference
        if reference and not reference.standard:
            definition = definition.replace("reference", "comparator")
        if not definition.startswith(f"the {title} "):
            yield title, unit.substitute_rows(definition), endpoint.spec.citation


def _build_endpoint_blocks(plan: Plan) -> Iterator[Block]:
    yield _PROSE.render_paragraph("definitions", definitions=list(_list_definitions(plan)))
    yield build_hypothesis_table(plan)
    hypotheses = [(format_endpoint_title(plan, name), endpoint.hypothesis) for name, endpoint in plan.endpoints.items()]
    hypotheses += [(name, subgroup.hypothesis) for name, subgroup in plan.subgroups.items()]
    for title, hypothesis in hypotheses:
        if hypothesis and hypothesis.rationale:
            kind = "Margin" if hypothesis.margin else "Performance goal"
            yield from split_paragraphs(hypothesis.rationale, f"{kind} for {title}.")


PARTS = (PlanPart(outline.ENDPOINTS, _build_endpoint_blocks),)
