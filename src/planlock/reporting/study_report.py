"""The clinical study report."""

from collections.abc import Mapping
from dataclasses import replace

from planlock.document.model import Document
from planlock.document.parts import build_signature_section
from planlock.narrative import outline
from planlock.narrative.prose import ProseTemplate
from planlock.reporting.author_text import build_author_content, build_title_block
from planlock.reporting.parts import build_chapters, build_content
from planlock.reporting.sections.abbreviations import build_abbreviation_section
from planlock.reporting.sections.checklist_tables import build_checklist_sections
from planlock.reporting.sections.explorer import build_interval_explorer
from planlock.reporting.sections.model_card import build_model_card
from planlock.reporting.sections.outcome import get_banner
from planlock.reporting.sections.synopsis import build_synopsis
from planlock.results.results import Results

_PROSE = ProseTemplate("synopsis")


def build_study_report(results: Results, text: Mapping[str, str]) -> Document:
    """Build the report of `results`. `text` is the author's text, by key."""
    plan = results.plan
    content = build_content(plan, results)
    cautions = [block for subsection, block in content if subsection == outline.LIMITATIONS]
    statement = _PROSE.render_text("signatures")
    report = Document(
        kind="Clinical study report",
        title=plan.study.title,
        front=[*build_title_block(text), *build_synopsis(results, text), build_interval_explorer(results)],
        sections=[
            *build_model_card(results, text, cautions),
            *build_chapters(plan, content + build_author_content(plan, text)),
            build_signature_section(statement, "Statistician", "Principal investigator", "Sponsor"),
        ],
        subject=plan.study.id,
        footer=f"Plan SHA-256 {results.plan_sha256}",
        banner=get_banner(results),
        date=results.provenance.run_at,
        contents=True,
    )
    # The abbreviations and the checklists refer to the rest of the report.
    appendices = [*build_abbreviation_section(report), *build_checklist_sections(plan, text)]
    sections = sorted([*report.sections, *appendices], key=lambda section: section.is_appendix)
    return replace(report, sections=sections)
