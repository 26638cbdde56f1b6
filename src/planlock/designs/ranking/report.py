"""Report content of rankings within queries."""

from collections.abc import Iterator

from planlock.designs.binary.report import BinaryReporter
from planlock.document.blocks import Paragraph
from planlock.narrative import outline
from planlock.narrative.outline import PlanPart
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.quantities import Quantity
from planlock.narrative.terms import Noun
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan

_PROSE = ProseTemplate("designs/ranking")


def _build_ranking_paragraph(plan: Plan) -> Iterator[Paragraph]:
    if columns := list(dict.fromkeys(endpoint.query for endpoint in plan.endpoints.values() if endpoint.query)):
        yield _PROSE.render_paragraph("ranking", plan, columns=columns)


class RankingReporter(BinaryReporter):
    plan_parts = (*BinaryReporter.plan_parts, PlanPart(outline.ENDPOINTS, _build_ranking_paragraph, "Endpoints"))
    # Tables and curves pooled over queries would mislead, so only the cautions apply.
    result_parts = tuple(part for part in BinaryReporter.result_parts if part.subsection == outline.LIMITATIONS)

    def get_size_unit(self, endpoint: Endpoint, noun: Noun) -> str:
        return "queries"

    def describe_simulated_outputs(self, plan: Plan, endpoint: Endpoint) -> str:
        return _PROSE.render_text("simulated_scores", plan)

    def list_endpoint_notes(self, quantity: Quantity) -> Iterator[str]:
        yield _PROSE.render_text("query_counts", quantity.plan)
