"""The sampling design of a weighted plan."""

from collections.abc import Iterator

from planlock.catalogue.weights import LUMLEY
from planlock.document.blocks import Paragraph
from planlock.narrative import outline
from planlock.narrative.outline import PlanPart, Subsection
from planlock.narrative.prose import ProseTemplate
from planlock.protocol.plan import Plan

_PROSE = ProseTemplate("sampling")
_SAMPLING = Subsection(outline.STATISTICAL_METHODS, 25, "sampling-weights", "Sampling weights")


def _build_design(plan: Plan) -> Iterator[Paragraph]:
    if plan.data.is_weighted:
        yield _PROSE.render_paragraph("design", plan, citation=LUMLEY)
        has_values = any(model.value or model.measures for model in plan.models.values())
        yield _PROSE.render_paragraph("reporting", plan, has_values=has_values)


def _build_design_effect(plan: Plan) -> Iterator[Paragraph]:
    if plan.sample_size.design_effect:
        yield _PROSE.render_paragraph("design_effect", plan)


PARTS = (
    PlanPart(_SAMPLING, _build_design, check_heading="Sampling weights"),
    PlanPart(outline.SAMPLE_SIZE, _build_design_effect),
)
