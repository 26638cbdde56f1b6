"""The parts of a plan's documents, and their assembly into chapters."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from planlock.designs.hooks.report import Reporter
from planlock.designs.registry import get_layout, list_outcome_types
from planlock.document.blocks import Block, Heading, Paragraph, Section, iter_anchors
from planlock.document.formats import format_sentence_case
from planlock.narrative.outline import PlanPart, ResultPart, Scope, Subsection
from planlock.narrative.terms import get_terms
from planlock.narrative.views import join_view_blocks
from planlock.protocol.plan import Plan
from planlock.protocol.views import list_views
from planlock.reporting.sections import (
    baseline,
    characteristics,
    conclusions,
    derived,
    diagnostics,
    disposition,
    endpoints,
    estimates,
    formulas,
    limitations,
    methods,
    multiplicity,
    pooling,
    provenance,
    sample_size,
    sampling,
    sensitivity,
    study,
    subgroups,
)
from planlock.reporting.sections import views as view_sections
from planlock.results.results import Results
from planlock.results.views import list_view_results

type Content = list[tuple[Subsection, Block]]

# Within a subsection, these parts come first, then those of the layout and of the outcome types.
SHARED_PARTS: tuple[PlanPart | ResultPart, ...] = (
    *study.PARTS,
    *endpoints.PARTS,
    *methods.PARTS,
    *formulas.PARTS,
    *derived.PARTS,
    *sample_size.PARTS,
    *sampling.PARTS,
    *disposition.PARTS,
    *baseline.PARTS,
    *characteristics.PARTS,
    *estimates.PARTS,
    *multiplicity.PARTS,
    *diagnostics.PARTS,
    *subgroups.PARTS,
    *pooling.PARTS,
    *sensitivity.PARTS,
    *view_sections.PARTS,
    *limitations.PARTS,
    *conclusions.PARTS,
    *provenance.PARTS,
)


def _list_design_parts(view_plan: Plan) -> list[PlanPart | ResultPart]:
    reporters: list[Reporter] = [get_layout(view_plan).reporter()]
    reporters += [outcome_type.reporter() for outcome_type in list_outcome_types(view_plan)]
    parts: list[PlanPart | ResultPart] = []
    for reporter in reporters:
        parts += [*reporter.plan_parts, *reporter.result_parts]
    return parts


def _assign_parts(plan: Plan) -> dict[PlanPart | ResultPart, list[int | None]]:
    """Return each part that applies, with the indices of the views for which it is built. None is the whole plan."""
    views = list_views(plan)
    indices_by_scope: dict[Scope, Sequence[int | None]] = {
        "plan": [None],
        "primary_view": [0],
        "each_view": range(len(views)),
    }
    candidates = [(part, index) for part in SHARED_PARTS for index in indices_by_scope[part.scope]]
    candidates += [(part, index) for index, view in enumerate(views) for part in _list_design_parts(view.plan)]
    assignments: dict[PlanPart | ResultPart, list[int | None]] = {}
    for part, index in dict.fromkeys(candidates):
        if isinstance(part, PlanPart) or part.applies(plan if index is None else views[index].plan):
            assignments.setdefault(part, []).append(index)
    return assignments


def iter_part_blocks(plan: Plan, results: Results | None = None) -> Iterator[tuple[PlanPart | ResultPart, Block]]:
    """Build the plan parts and, given `results`, the result parts. Empty paragraphs are omitted."""
    views = list_views(plan)
    view_results = [selected for _, selected in list_view_results(results)] if results else []

    def build_blocks(part: PlanPart | ResultPart, index: int | None) -> list[Block]:
        blocks: Iterable[Block] = ()
        if isinstance(part, PlanPart):
            blocks = part.build(plan if index is None else views[index].plan)
        elif results:
            blocks = part.build(results if index is None else view_results[index])
        return [block for block in blocks if not isinstance(block, Paragraph) or block.text]

    for part, indices in _assign_parts(plan).items():
        if len(views) == 1 or (part in SHARED_PARTS and part.scope != "each_view"):
            blocks: Iterable[Block] = build_blocks(part, indices[0])
        else:
            blocks = join_view_blocks(plan, [(views[index or 0], build_blocks(part, index)) for index in indices])
        yield from ((part, block) for block in blocks)


def build_content(plan: Plan, results: Results | None = None) -> Content:
    """Return each block of `iter_part_blocks` with its subsection."""
    return [(part.subsection, block) for part, block in iter_part_blocks(plan, results)]


def list_anchors(plan: Plan) -> set[str]:
    """Return the anchors that the report of `plan` will have, whatever its results are."""
    anchors = {anchor for part in _assign_parts(plan) if isinstance(part, ResultPart) for anchor in part.anchors}
    for subsection, block in build_content(plan):
        anchors.update(iter_anchors([block]))
        if subsection.title:
            anchors.add(subsection.id)
    return anchors


def build_chapters(plan: Plan, content: Content) -> Iterator[Section]:
    """Yield a section for each chapter of `content`, with a heading before each titled subsection."""
    terms = vars(get_terms(list_views(plan)[0].plan))
    ordered_content = sorted(content, key=lambda entry: entry[0])
    for chapter, chapter_content in groupby(ordered_content, lambda entry: entry[0].chapter):
        blocks: list[Block] = []
        for subsection, subsection_content in groupby(chapter_content, lambda entry: entry[0]):
            if subsection.title:
                blocks.append(Heading(format_sentence_case(subsection.title.format_map(terms)), subsection.id))
            blocks += [block for _, block in subsection_content]
        yield Section(chapter.id, chapter.title, blocks, new_page=chapter.is_appendix, is_appendix=chapter.is_appendix)
