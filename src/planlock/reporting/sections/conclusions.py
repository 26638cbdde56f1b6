"""The conclusions: which claims the hypothesis tests support."""

from collections.abc import Iterator

from planlock.document.blocks import Paragraph
from planlock.narrative import outline
from planlock.narrative.outline import ResultPart
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.quantities import get_target_quantity, list_endpoint_quantities
from planlock.protocol.claims import group_claims_by_stage
from planlock.reporting.sections.outcome import collect_notices, describe_outcome
from planlock.results.results import Results

_PROSE = ProseTemplate("conclusions")


def _build_conclusions(results: Results) -> Iterator[Paragraph]:
    yield _PROSE.render_paragraph("outcome", outcome=describe_outcome(results), has_notices=collect_notices(results))
    for quantity in list_endpoint_quantities(results):
        if quantity.endpoint.hypothesis:
            yield _PROSE.render_paragraph(
                "claim",
                lead=f"{quantity.title}.",
                quantity=quantity,
                finding=quantity.finding,
                hypothesis=quantity.endpoint.hypothesis,
            )
    targets = [claim.target for claims in group_claims_by_stage(results.plan).values() for claim in claims]
    findings = [get_target_quantity(results, target).finding for target in targets if target.levels]
    if findings:
        claim_count = sum(bool(finding.supports_claim) for finding in findings)
        yield _PROSE.render_paragraph("subgroups", lead="Subgroups.", claim_count=claim_count, count=len(findings))


PARTS = (ResultPart(outline.CONCLUSIONS, _build_conclusions),)
