"""Report content of a multi-reader multi-case study."""

from collections.abc import Iterator

from planlock.designs.readers.report_design import build_design_blocks
from planlock.designs.readers.report_results import PROSE, build_reader_blocks, count_readers
from planlock.designs.single_arm.report import SingleArmReporter
from planlock.document import formats
from planlock.document.blocks import Paragraph
from planlock.narrative import outline
from planlock.narrative.outline import PlanPart, ResultPart, Subsection
from planlock.narrative.quantities import Quantity
from planlock.narrative.terms import Noun, get_terms
from planlock.protocol.plan import Plan
from planlock.results.claims import Finding
from planlock.results.results import Results

READING_DESIGN = Subsection(outline.RESULTS, 49, "observed-reading-design", "Reading design")
READER_RESULTS = Subsection(outline.RESULTS, 50, "readers", "Results by reader")


def _build_design_paragraph(plan: Plan) -> Iterator[Paragraph]:
    yield PROSE.render_paragraph("reading_design", plan)


def _build_estimation_paragraph(plan: Plan) -> Iterator[Paragraph]:
    effects = {endpoint.readers for endpoint in plan.endpoints.values()}
    has_matched_point = any(endpoint.spec.comparator_input_kind for endpoint in plan.endpoints.values())
    yield PROSE.render_paragraph("estimation", plan, effects=effects, has_matched_point=has_matched_point)


class ReadersReporter(SingleArmReporter):
    """Cases are not allocated to modalities, so the flow diagram is that of a single arm."""

    side_heading = "Modality or model"
    plan_parts = (
        PlanPart(outline.STUDY_DESIGN, _build_design_paragraph, check_heading="Data"),
        PlanPart(outline.ESTIMATION, _build_estimation_paragraph, check_heading="Testing"),
    )
    result_parts = (ResultPart(READING_DESIGN, build_design_blocks), ResultPart(READER_RESULTS, build_reader_blocks))

    def describe_design(self, plan: Plan) -> str:
        return "multi-reader multi-case study"

    def describe_analysis_set(self, results: Results) -> str:
        return PROSE.render_text("reader_count", count=count_readers(results))

    def format_model_subject(self, plan: Plan, name: str) -> str:
        return f"The standalone model “{name}”" if plan.models[name].standalone else f"For “{name}”, each reader"

    def get_device_name(self, plan: Plan) -> str | None:
        standalone_names = (name for name, model in plan.models.items() if model.standalone)
        return next(standalone_names, None) or super().get_device_name(plan)

    def get_counted_noun(self, plan: Plan) -> Noun:
        return get_terms(plan).subject

    def get_achieved_size(self, finding: Finding) -> int:
        return finding.subjects

    def list_size_assumptions(self, plan: Plan) -> Iterator[str]:
        if plan.sample_size.readers:
            yield formats.format_count(plan.sample_size.readers, "reader")
        if (plan.sample_size.reader_groups or 1) > 1:
            yield f"{plan.sample_size.reader_groups} split-plot groups"

    def list_endpoint_notes(self, quantity: Quantity) -> Iterator[str]:
        if quantity.endpoint.is_standalone(quantity.plan.models):
            yield PROSE.render_text("standalone_counts", quantity.plan)

    def list_side_notes(self, quantity: Quantity, side: str) -> Iterator[str]:
        endpoint = quantity.endpoint
        if endpoint.readers and side in endpoint.model_names and quantity.plan.models[side].standalone:
            yield PROSE.render_text("standalone_side", quantity.plan)
