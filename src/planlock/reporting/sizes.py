"""The results of `planlock plan`, as blocks for the analysis plan and for the terminal."""

from collections.abc import Iterator

from planlock.designs.registry import get_outcome_type
from planlock.document import formats
from planlock.document.blocks import Cell, Code, Group, Paragraph, Row, Span, Table, build_columns
from planlock.narrative.prose import ProseTemplate
from planlock.reporting.sections.sample_size import format_probability, get_size_unit
from planlock.results.sizing import EndpointSize, ExpectedPrecision, SimulatedRate, Simulation, Sizing

_PROSE = ProseTemplate("sample_size")


def parse_code_spans(message: str) -> list[Span]:
    """Split a terminal `message`, whose backticks mark keys and commands, into spans."""
    return [Code(part) if index % 2 else part for index, part in enumerate(message.split("`"))]


def _format_size(size: float | None) -> str:
    return "" if size is None else f"{round(size):,}"


def _format_precision(expected: ExpectedPrecision) -> list[str]:
    """Return the expected size, the power and the half-width."""
    half_width = expected.half_width
    decimals = max(0, formats.choose_decimals(half_width) - 1)
    return [
        _format_size(expected.rows),
        "" if expected.power is None else format_probability(expected.power),
        f"±{formats.format_decimal(half_width, decimals)}" if half_width else "",
    ]


def describe_enrolment(sizing: Sizing) -> Iterator[str]:
    """Yield sentences on the number of subjects to enrol, the most important first."""
    plan = sizing.plan
    if plan.sample_size.subjects:
        yield _PROSE.render_text("planned_enrolment", plan)
    if sizing.subjects:
        yield _PROSE.render_text("required_enrolment", plan, sizing=sizing, is_random=_has_random_size(sizing))
    else:
        has_assumptions = any(endpoint.assume for endpoint in plan.endpoints.values())
        yield _PROSE.render_text("no_enrolment", has_assumptions=has_assumptions)
    if sizing.joint_power is not None:
        yield _PROSE.render_text("joint_power", sizing=sizing, power=format_probability(sizing.joint_power))
    if sizing.screened:
        yield _PROSE.render_text("screening", sizing=sizing)


def _has_random_size(sizing: Sizing) -> bool:
    """Return whether the denominator of the endpoint that determines enrolment is random."""
    plan, endpoint = sizing.plan, sizing.plan.endpoints[sizing.set_by[0]]
    if plan.sample_size.dropout or plan.filters_subjects(endpoint):
        return True
    return get_outcome_type(plan, endpoint).reporter().has_random_denominator(plan, endpoint)


def build_size_blocks(sizing: Sizing) -> Iterator[Table | Paragraph]:
    rows = [_build_size_row(sizing, name, size) for name, size in sizing.endpoints.items() if size.needed or size.rows]
    if rows:
        columns = build_columns("Endpoint", "α", "Required", "Events", "Expected", "Power", "Half-width", "P(reached)")
        notes = [_PROSE.render_text("size_table", sizing.plan, sizing=sizing)] if sizing.enrolled else []
        yield Table("sizes", "Size, power and precision", columns, rows, notes).drop_empty_columns()
    for name, size in sizing.endpoints.items():
        if size.reason:
            yield Paragraph(parse_code_spans(size.reason), f"{name}:")


def _build_size_row(sizing: Sizing, name: str, size: EndpointSize) -> Row:
    return [
        Cell(name, get_size_unit(sizing.plan.endpoints[name], sizing.plan)),
        f"{size.level:.3g}" if size.level else "",
        _format_size(size.needed),
        _format_size(size.events),
        *_format_precision(size),
        "" if size.chance_of_enough is None else format_probability(size.chance_of_enough),
    ]


def build_subgroup_blocks(sizing: Sizing) -> Iterator[Table | Paragraph]:
    rows: list[Row | Group] = []
    for subgroup_name, subgroup in sizing.subgroups.items():
        for name in next(iter(subgroup.levels.values())):
            rows.append(Group(f"{name} by {subgroup_name}"))
            for level, precisions in subgroup.levels.items():
                rows.append([level, format_probability(subgroup.shares[level]), *_format_precision(precisions[name])])
    if rows:
        unstated_names = [name for name in sizing.subgroups if name not in sizing.plan.sample_size.shares]
        notes = [_PROSE.render_text("subgroup_table", unstated_names=unstated_names)]
        columns = build_columns("Level", "Proportion", "Expected", "Power", "Half-width")
        yield Table("subgroup-sizes", "Expected size and power by subgroup", columns, rows, notes).drop_empty_columns()
    for subgroup_name, subgroup in sizing.subgroups.items():
        if powers := [f"{format_probability(power)} for {name}" for name, power in subgroup.equivalence_power.items()]:
            yield _PROSE.render_paragraph("equivalence_power", name=subgroup_name, powers=powers)


def _format_rate(rate: SimulatedRate | None) -> list[str]:
    """Return the proportion of studies and its Monte Carlo standard error."""
    values = (rate.share, rate.error) if rate else (None, None)
    return [formats.Notation(unit="%")(value) for value in values]


def build_simulation_tables(simulation: Simulation) -> Iterator[Table]:
    titles = "Proportion of studies", "Monte Carlo SE"
    rows: list[Row] = [[Cell("The study succeeds", style="strong"), *_format_rate(simulation.success)]]
    rows += [[f"{name} is claimed", *_format_rate(rate)] for name, rate in simulation.claims.items()]
    notes = [_PROSE.render_text("simulated_power", simulation=simulation), *simulation.notes]
    yield Table("simulated-success", "Simulated power of the plan", build_columns("Outcome", *titles), rows, notes)
    rows = []
    for scenario in simulation.margins:
        label = scenario.at_margin[0] if len(scenario.at_margin) == 1 else "All of them"
        rows.append([Cell(label, scenario.reason or ""), *_format_rate(scenario.false_claim)])
    columns, notes = build_columns("True null hypothesis", *titles), [_PROSE.render_text("simulated_error")]
    yield Table("simulated-type-i-error", "Simulated familywise type I error", columns, rows, notes)
