"""The blocks with markup of their own that several kinds of document share."""

from planlock.document.blocks import Part, Section

OUTCOME_TEMPLATE = "parts/outcome.html.jinja"
SIGNATURES_TEMPLATE = "parts/signatures.html.jinja"


def build_outcome_box(success: bool | None, headline: str, detail: str) -> Part:
    """Return the box that states the outcome. `success` is None if no hypothesis was tested."""
    style = {True: "met", False: "not-met", None: ""}[success]
    return Part(OUTCOME_TEMPLATE, {"style": style, "headline": headline, "detail": detail})


def build_signature_section(statement: str, *roles: str) -> Section:
    block = Part(SIGNATURES_TEMPLATE, {"statement": statement, "roles": roles})
    return Section("signatures", "Signatures", [block])
