"""A resolved plan in sentences, for `planlock check`. They are those of the report's methods."""

from planlock.document.blocks import Paragraph, to_plain_text
from planlock.narrative.outline import PlanPart
from planlock.protocol.plan import Plan
from planlock.reporting.parts import iter_part_blocks
from planlock.reporting.sections.endpoints import describe_endpoint
from planlock.reporting.sections.views import describe_endpoint_view

_HEADING_ORDER = ("Data", "Reference", "Models", "Endpoints", "Masks", "Subgroups", "Testing")


def describe_plan(plan: Plan) -> dict[str, list[str]]:
    """Return plain-text paragraphs by heading."""
    paragraphs: dict[str, list[str]] = {heading: [] for heading in _HEADING_ORDER}
    for name in plan.endpoints:
        paragraphs["Endpoints"].append(f"{describe_endpoint(plan, name)} {describe_endpoint_view(plan, name)}".strip())
    for part, block in sorted(iter_part_blocks(plan), key=lambda entry: entry[0].subsection):
        if isinstance(part, PlanPart) and part.check_heading and isinstance(block, Paragraph):
            # The run-in heading names the views to which a paragraph applies.
            lead = block.lead if plan.has_views else ""
            if text := to_plain_text(block.text):
                paragraphs.setdefault(part.check_heading, []).append(f"{lead} {text}".strip())
    return {heading: texts for heading, texts in paragraphs.items() if texts}
