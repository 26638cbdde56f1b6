"""The assumptions of the sample size, and the planned against the achieved size."""

from collections.abc import Iterator, Mapping

from planlock.designs.registry import get_layout, get_outcome_type
from planlock.document import formats
from planlock.document.blocks import Block, Cell, Column, Paragraph, Row, Span, Table, build_columns, split_paragraphs
from planlock.narrative import outline
from planlock.narrative.outline import PlanPart, ResultPart
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.terms import get_terms
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.sizing import Assume
from planlock.protocol.wording import format_number
from planlock.results.results import Results
from planlock.results.sizing import EndpointSize, PlannedEndpoint

_PROSE = ProseTemplate("sample_size")
_ASSUMPTION_TITLES = frozendict(
    sd="SD",
    correlation="correlation",
    discordance="discordance",
    sensitivity="sensitivity",
    specificity="specificity",
    share="proportion included",
)


def format_probability(probability: float | None) -> str:
    """Return a whole percentage, which is the precision that assumptions support."""
    if probability is not None and not 0.005 <= probability < 0.995:
        return ">99%" if probability > 0.5 else "<1%"
    return formats.Notation(2, "%", (0, 1))(probability)


def get_size_unit(endpoint: Endpoint, plan: Plan) -> str:
    """Return the plural in which the size of `endpoint` is counted, such as "positive eyes"."""
    plan = plan.apply_view_keys(endpoint)
    layout = get_layout(plan).reporter()
    unit = get_outcome_type(plan, endpoint).reporter().get_size_unit(endpoint, layout.get_counted_noun(plan))
    return layout.format_size_unit(endpoint, unit)


def _format_size_target(endpoint: Endpoint, plan: Plan) -> str:
    targets = [f"{formats.PERCENT.format_exact(plan.sample_size.power)} power"] if endpoint.hypothesis else []
    if endpoint.assume and endpoint.assume.half_width:
        targets.append(f"±{format_number(endpoint.assume.half_width)}")
    return ", ".join(targets)


def _build_assumed_value_cell(assume: Assume) -> Cell:
    values = {title: getattr(assume, key) for key, title in _ASSUMPTION_TITLES.items()}
    if assume.pilot:
        values |= assume.pilot.model_dump()
    details = [f"{title} {format_number(value)}" for title, value in values.items() if value is not None]
    versus = "" if assume.versus is None else f" against {format_number(assume.versus)}"
    return Cell(format_number(assume.value) + versus, ", ".join(details))


def _build_assumptions(plan: Plan) -> Iterator[Block]:
    rationale, layout = plan.sample_size.rationale, get_layout(plan).reporter()
    if rationale:
        yield from split_paragraphs(rationale, id="size-justification")
    rows: list[Row] = [
        [
            name,
            _build_assumed_value_cell(endpoint.assume),
            _format_size_target(endpoint, plan),
            endpoint.assume.source or "Not stated",
        ]
        for name, endpoint in plan.endpoints.items()
        if endpoint.assume
    ]
    if not rows:
        yield _PROSE.render_paragraph("no_assumptions", plan)
        return
    yield _PROSE.render_paragraph(
        "assumptions",
        plan,
        id="" if rationale else "size-justification",
        size=plan.sample_size,
        is_clustered=plan.data.is_clustered and layout.get_counted_noun(plan) != get_terms(plan).subject,
        layout_assumptions=list(layout.list_size_assumptions(plan)),
    )
    yield Table("assumptions", "Sample size assumptions", ["Endpoint", "Assumed value", "Target", "Source"], rows)


def describe_size_methods(plan: Plan, sizes: Mapping[str, EndpointSize | PlannedEndpoint]) -> list[Span]:
    """Return sentences on how the required `sizes`, by endpoint name, were computed."""
    names_by_basis: dict[str, list[str]] = {}
    for name, size in sizes.items():
        for basis in size.basis:
            names_by_basis.setdefault(basis, []).append(name)
    distributions = dict.fromkeys(
        get_outcome_type(plan, plan.endpoints[name]).reporter().describe_simulated_outputs(plan, plan.endpoints[name])
        for name in names_by_basis.get("simulated", ())
    )
    events = [f"{size.events:,} for {name}" for name, size in sizes.items() if size.events]
    return _PROSE.render_spans("size_methods", names=names_by_basis, distributions=distributions, events=events)


def build_achieved_size(results: Results) -> Iterator[Block]:
    plan, size = results.plan, results.planned_size
    if size:
        yield Paragraph(describe_size_methods(plan, size.endpoints))
    yield _PROSE.render_paragraph(
        "enrolment",
        plan,
        count=size.subjects if size else plan.sample_size.subjects,
        flow=results.flow,
        is_amended=results.post_hoc and results.evidence and results.evidence.versions[-1].after_opening,
    )
    if size and size.endpoints:
        rows = [
            _build_size_row(results, name, size.endpoints[name]) for name in plan.endpoints if name in size.endpoints
        ]
        columns = [*build_columns("Endpoint", "Planned power", "Required", "Achieved"), Column("Unit"), Column("Size")]
        notes = [_PROSE.render_text("planned_power")]
        yield Table("planned-size", "Required and achieved size", columns, rows, notes).drop_empty_columns()


def _build_size_row(results: Results, name: str, planned: PlannedEndpoint) -> Row:
    plan = results.plan
    achieved = get_outcome_type(plan, plan.endpoints[name]).reporter().get_achieved_size(results, name)
    if achieved is None:
        achieved = get_layout(plan).reporter().get_achieved_size(results.endpoints[name])
    if planned.needed is None:
        required, status = formats.NOT_AVAILABLE, Cell("Not computed")
    elif plan.data.verification:
        # The required size counts the first phase, and the achieved size only its verified part.
        required, status = f"{planned.needed:,}", Cell("Not comparable")
    elif achieved < planned.needed:
        required, status = f"{planned.needed:,}", Cell(f"Short by {planned.needed - achieved:,}", style="strong")
    else:
        required, status = f"{planned.needed:,}", Cell("Reached")
    power = "" if planned.power is None else format_probability(planned.power)
    return [name, power, required, f"{achieved:,}", get_size_unit(plan.endpoints[name], plan), status]


PARTS = (PlanPart(outline.SAMPLE_SIZE, _build_assumptions), ResultPart(outline.SAMPLE_SIZE, build_achieved_size))
