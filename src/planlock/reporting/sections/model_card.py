"""The model card: the device, its evaluation and its limitations on one page."""

from collections.abc import Iterator, Mapping, Sequence
from textwrap import shorten

from planlock.designs.registry import get_layout
from planlock.document.blocks import Block, Code, Column, Fact, Facts, Paragraph, Row, Section, Table, build_columns
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.quantities import build_verdict_cell, list_endpoint_quantities
from planlock.narrative.tables import build_interval_cell, format_counts, get_counts_heading, get_interval_heading
from planlock.protocol.views import list_views
from planlock.reporting.notes import describe_table
from planlock.reporting.sections.disposition import describe_analysis_set
from planlock.reporting.sections.outcome import describe_outcome
from planlock.reporting.sections.study import describe_model_output
from planlock.reporting.sections.synopsis import describe_design
from planlock.results.results import Results

_PROSE = ProseTemplate("appendices")
# These limits keep the card on one page.
_MAX_TEXT_LENGTH = 200
_MAX_TITLE_LENGTH = 90
_MAX_ENDPOINT_COUNT = 6


def build_model_card(results: Results, text: Mapping[str, str], cautions: Sequence[Block]) -> Iterator[Section]:
    """Yield the card, unless the plan has no model and no intended use. `cautions` are the report's limitations."""
    plan = results.plan
    name = get_layout(plan).reporter().get_device_name(plan)
    model = plan.models[name] if name else None
    if not (model or plan.study.intended_use):
        return
    descriptions = {
        "Device": model.name if model and model.name else text.get("model_name", name),
        "Version": model.version if model and model.version else text.get("model_version"),
        "Description": model.description if model and model.description else text.get("model_description"),
        "Intended use": plan.study.intended_use or text.get("intended_use"),
        "Users": text.get("users"),
        "Input": text.get("acquisition"),
        "Output": describe_model_output(plan, name) if name else text.get("model_output"),
        "Development": text.get("model_development"),
        "Study design": describe_design(results),
        "Test data": plan.study.data_source or text.get("data_source"),
        "Analysis set": describe_analysis_set(results),
    }
    if reference := list_views(plan)[0].plan.reference:
        descriptions["Reference procedure"] = reference.description or text.get("reference_description")
    facts = [
        Fact(label, _shorten_text(value or "Not stated", _MAX_TEXT_LENGTH)) for label, value in descriptions.items()
    ]
    if model and model.sha256:
        facts.insert(2, Fact("Model SHA-256", Code(model.sha256)))
    headings = [block.lead for block in cautions if isinstance(block, Paragraph) and block.lead]
    topics = list(dict.fromkeys(heading.partition(" (")[0].rstrip(".").lower() for heading in headings))
    facts += [
        Fact("Outcome", describe_outcome(results)),
        Fact("Limitations", _PROSE.render_spans("card_limitations", topics=topics)),
    ]
    blocks: list[Block] = [Facts(facts), _build_performance_table(results)]
    yield Section("model-card", "Model card", blocks, new_page=True, is_appendix=True)


def _shorten_text(text: str, max_length: int) -> str:
    return shorten(text, max_length, placeholder=" …")


def _build_performance_table(results: Results) -> Table:
    all_quantities = list_endpoint_quantities(results)
    quantities = all_quantities[:_MAX_ENDPOINT_COUNT]
    heading = get_interval_heading(quantities)
    rows: list[Row] = [
        [
            _shorten_text(quantity.title, _MAX_TITLE_LENGTH),
            format_counts(quantity.finding),
            quantity.estimate,
            build_interval_cell(quantity, heading),
            quantity.goal,
            build_verdict_cell(quantity.finding),
        ]
        for quantity in quantities
    ]
    counts_heading = get_counts_heading(quantity.finding for quantity in quantities)
    columns = [*build_columns("Endpoint", counts_heading, "Estimate", heading, "Goal or margin"), Column("Result")]
    omissions = _PROSE.render_text("card_omissions", count=len(all_quantities) - len(quantities))
    notes = [f"{describe_table(quantities, 'none')} {omissions}".strip()]
    return Table("model-card-performance", "Performance", columns, rows, notes).drop_empty_columns()
