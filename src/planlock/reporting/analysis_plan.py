"""The statistical analysis plan, to be signed and registered before any data exist."""

from collections.abc import Iterator, Mapping
from functools import partial

from planlock.document import formats
from planlock.document.blocks import (
    HALF_WIDTH,
    Block,
    Code,
    Fact,
    Facts,
    Figure,
    Paragraph,
    Section,
    iter_anchors,
    make_slug,
)
from planlock.document.model import Document
from planlock.document.parts import build_signature_section
from planlock.narrative import outline
from planlock.narrative.prose import ProseTemplate
from planlock.protocol.wording import describe_estimand, describe_hypothesis
from planlock.reporting import sizes
from planlock.reporting.author_text import build_author_content, build_title_block
from planlock.reporting.checklists import ANALYSIS_PLAN_GUIDELINE, load_checklist
from planlock.reporting.figures.power import draw_size_curve
from planlock.reporting.parts import build_chapters, build_content
from planlock.reporting.sections.checklist_tables import build_checklist_section
from planlock.reporting.sections.sample_size import describe_size_methods, get_size_unit
from planlock.reporting.table_shells import build_table_shells
from planlock.results.sizing import Sizing

_PROSE = ProseTemplate("analysis_plan")


def build_analysis_plan(sizing: Sizing, lock_status: str, text: Mapping[str, str] = frozendict()) -> Document:
    """`lock_status` is a sentence on whether the plan is locked. `text` is the author's text, by key."""
    plan = sizing.plan
    facts = [
        Fact("Study", plan.study.id),
        Fact("Plan SHA-256", Code(sizing.plan_sha256 or "")),
        Fact("Lock", lock_status),
        Fact("Sample size", " ".join(sizes.describe_enrolment(sizing))),
    ]
    objectives = [
        Paragraph(
            f"The {describe_estimand(endpoint, plan)}. {describe_hypothesis(endpoint, plan)}", "Primary endpoint."
        )
        for endpoint in plan.endpoints.values()
        if endpoint.role == "primary"
    ]
    checklist = load_checklist(ANALYSIS_PLAN_GUIDELINE)
    # The rest of the author's text may describe results, and its document number and revision are the report's.
    planning_keys = {"sponsor", *(needed.key for item in checklist.items for needed in item.requirements)}
    text = {key: value for key, value in text.items() if key in planning_keys}
    content = build_content(plan) + [(outline.SAMPLE_SIZE, block) for block in _build_sample_size(sizing)]
    anchors = {anchor for section in build_chapters(plan, content) for anchor in iter_anchors(section.blocks)}
    content += build_author_content(plan, text)
    sections = [
        *build_chapters(plan, content),
        Section("warnings", "Open points", [Paragraph(sizes.parse_code_spans(warning)) for warning in sizing.warnings]),
        build_signature_section(_PROSE.render_text("signatures"), "Statistician", "Principal investigator", "Sponsor"),
        Section("table-shells", "Table shells", list(build_table_shells(plan)), new_page=True, is_appendix=True),
        build_checklist_section(checklist, plan, anchors, text),
    ]
    digest_note = Paragraph(_PROSE.render_text("digest", has_author_text=text.keys() - {"sponsor"}), style="note")
    return Document(
        kind="Statistical analysis plan",
        title=plan.study.title,
        front=[*build_title_block(text), Facts(facts), *objectives, digest_note],
        sections=[section for section in sections if section.blocks],
        subject=plan.study.id,
        footer=f"Plan SHA-256 {sizing.plan_sha256}",
        contents=True,
    )


def _build_sample_size(sizing: Sizing) -> Iterator[Block]:
    yield from sizes.build_size_blocks(sizing)
    methods = describe_size_methods(sizing.plan, sizing.endpoints)
    if methods:
        yield Paragraph([*methods, " ", _PROSE.render_text("power_conventions", sizing=sizing)])
    yield from _build_size_curves(sizing)
    yield from sizes.build_subgroup_blocks(sizing)
    if sizing.simulation:
        yield from sizes.build_simulation_tables(sizing.simulation)


def _build_size_curves(sizing: Sizing) -> Iterator[Figure]:
    plan = sizing.plan
    for name, size in sizing.endpoints.items():
        endpoint = plan.endpoints[name]
        if not (size.curve and endpoint.assume):
            continue
        if endpoint.hypothesis:
            title, target = "Power", plan.sample_size.power
        else:
            title, target = "Half-width", endpoint.assume.half_width or 0
        axis_titles = formats.format_sentence_case(get_size_unit(endpoint, plan)), title
        note = _PROSE.render_text(
            "size_curve", has_line=size.rows and size.curve[0][0] <= size.rows <= size.curve[-1][0]
        )
        draw = partial(draw_size_curve, size, target, axis_titles)
        yield Figure(f"size-{make_slug(name, plan.endpoints)}", f"{title} of {name}.", draw, (HALF_WIDTH, 2.2), note)
