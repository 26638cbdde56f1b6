"""The shells of the report's main tables, for the analysis plan."""

from collections.abc import Iterator

from planlock.document import formats
from planlock.document.blocks import Block, Group, Row, Table, build_columns
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.quantities import ROLES, get_estimate_unit
from planlock.narrative.terms import get_terms
from planlock.narrative.titles import format_endpoint_title, format_level_title
from planlock.protocol.plan import Plan
from planlock.protocol.subgroup import Subgroup
from planlock.protocol.views import list_views
from planlock.reporting.parts import list_anchors

_PROSE = ProseTemplate("analysis_plan")
_COUNT, _NUMBER = "xxx", "x.x"
_INTERVAL = f"{_NUMBER} to {_NUMBER}"


def build_table_shells(plan: Plan) -> Iterator[Block]:
    yield _PROSE.render_paragraph("table_shells")
    primary_plan = list_views(plan)[0].plan
    if plan.baseline or plan.subgroups:
        yield _build_baseline_shell(plan, primary_plan)
    yield _build_estimate_shell(plan)
    if "two-by-two" in list_anchors(plan):
        reference = get_terms(primary_plan).reference
        titles = (f"{formats.format_sentence_case(reference)} {label}" for label in ("positive", "negative"))
        rows = [[result, *[_COUNT] * 3] for result in ("Positive", "Negative", "Total")]
        caption = f"Shell: model result by {reference}, for each model"
        yield Table("shell-two-by-two", caption, build_columns("Result", *titles, "Total"), rows)
    if any(subgroup.endpoints for subgroup in plan.subgroups.values()):
        yield _build_subgroup_shell(plan)


def _build_baseline_shell(plan: Plan, primary_plan: Plan) -> Table:
    terms = get_terms(primary_plan)
    titles = [f"All {terms.subject.plural}"]
    if plan.arms:
        titles += plan.arms.names
    elif primary_plan.reference and primary_plan.reference.positive:
        titles += [f"{formats.format_sentence_case(terms.reference)} {label}" for label in ("positive", "negative")]
    characteristics = {name: Subgroup.model_construct(**dict(grouping)) for name, grouping in plan.baseline.items()}
    rows: list[Row | Group] = [["Number", *[_COUNT] * len(titles)]]
    for name, subgroup in (characteristics or plan.subgroups).items():
        rows.append(Group(name))
        if not (subgroup.levels or subgroup.cuts):
            rows.append(["Mean (SD)", *[f"{_NUMBER} ({_NUMBER})"] * len(titles)])
            rows.append(["Median (quartiles)", *[f"{_NUMBER} ({_INTERVAL})"] * len(titles)])
        rows += [
            [format_level_title(subgroup, level), *[f"{_COUNT} ({_NUMBER}%)"] * len(titles)]
            for level in subgroup.level_names
        ]
    return Table("shell-baseline", "Shell: baseline characteristics", build_columns("Characteristic", *titles), rows)


def _build_estimate_shell(plan: Plan) -> Table:
    rows: list[Row | Group] = []
    for role in ROLES:
        endpoints = {name: endpoint for name, endpoint in plan.endpoints.items() if endpoint.role == role}
        if endpoints:
            rows.append(Group(role.capitalize()))
        for name, endpoint in endpoints.items():
            title = formats.format_sentence_case(format_endpoint_title(plan, name))
            test_cells = ["x.xxx", "Met / Not met"] if endpoint.hypothesis else ["", ""]
            rows.append([title, _COUNT, _NUMBER + get_estimate_unit(endpoint), _INTERVAL, *test_cells])
    columns = build_columns("Endpoint", "N", "Estimate", "CI", "Adjusted p", "Result")
    return Table("shell-estimates", "Shell: estimates and hypothesis tests", columns, rows).drop_empty_columns()


def _build_subgroup_shell(plan: Plan) -> Table:
    cells = _COUNT, _NUMBER, _INTERVAL
    rows: list[Row | Group] = [["Overall", *cells]]
    for name, subgroup in plan.subgroups.items():
        if subgroup.endpoints:
            rows += [Group(name), *([format_level_title(subgroup, level), *cells] for level in subgroup.level_names)]
    columns = build_columns("Level", "N", "Estimate", "CI")
    return Table("shell-subgroups", "Shell: results by subgroup, for each endpoint planned there", columns, rows)
