"""Report content of measures that are computed from segmentation masks."""

from collections.abc import Iterator

from planlock.catalogue.measures import MEASURES, split_measure_name
from planlock.designs.continuous.report import ContinuousReporter, get_measure_unit
from planlock.document.blocks import Paragraph
from planlock.narrative import outline
from planlock.narrative.outline import PlanPart
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.quantities import Quantity
from planlock.protocol.plan import Plan

_PROSE = ProseTemplate("designs/segmentation")


def _build_reference_paragraph(plan: Plan) -> Iterator[Paragraph]:
    yield _PROSE.render_paragraph("reference_mask", plan)


def _build_scoring_paragraph(plan: Plan) -> Iterator[Paragraph]:
    kinds = dict.fromkeys(
        split_measure_name(endpoint.measure)[1]
        for endpoint in plan.endpoints.values()
        if endpoint.measure and any(plan.models[name].mask for name in endpoint.model_names)
    )
    yield _PROSE.render_paragraph("scoring", plan, masks=plan.masks, measures=[MEASURES[kind] for kind in kinds])


class SegmentationReporter(ContinuousReporter):
    plan_parts = (
        PlanPart(outline.REFERENCE, _build_reference_paragraph, check_heading="Reference"),
        PlanPart(outline.ENDPOINTS, _build_scoring_paragraph, check_heading="Masks"),
    )

    def describe_model_output(self, plan: Plan, name: str) -> str:
        return _PROSE.render_text("model_output", plan, model=plan.models[name])

    def list_endpoint_notes(self, quantity: Quantity) -> Iterator[str]:
        endpoint = quantity.endpoint
        if endpoint.measure and endpoint.model and endpoint.scale == "difference":
            unit = get_measure_unit(quantity.results, endpoint.model, endpoint.measure)
            if unit:
                measure = MEASURES[split_measure_name(endpoint.measure)[1]]
                yield _PROSE.render_text("measure_unit", title=measure.title, measure_unit=unit)
