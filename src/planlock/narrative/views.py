"""The words that tell a plan's views apart, and the joining of content that is built for each view."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from planlock.document.blocks import Block, Facts, Figure, Paragraph, Ref, Table, iter_anchors, to_spans
from planlock.document.formats import format_sentence_case
from planlock.narrative.terms import get_terms
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.views import View, list_views
from planlock.protocol.wording import format_list


def get_analysis_set_title(plan: Plan, name: str | None) -> str:
    """Return the title of the analysis set `name` within a sentence. None is the set without further exclusions."""
    if name is None:
        return "full analysis set"
    if title := plan.analysis_sets[name].title:
        return title[0].lower() + title[1:] if title[1:2].islower() else title
    return f"{name.replace('_', ' ')} set"


def list_endpoint_qualifiers(plan: Plan, endpoint: Endpoint) -> list[str]:
    """Return phrases for the reference, analysis set and unit of `endpoint`, where `plan` has several."""
    if not plan.has_views:
        return []
    endpoints, qualifiers = plan.endpoints.values(), []
    if len(plan.references) > 1 and endpoint.reference:
        qualifiers.append(endpoint.reference.replace("_", " "))
    if endpoint.analysis_set and any(other.analysis_set != endpoint.analysis_set for other in endpoints):
        qualifiers.append(get_analysis_set_title(plan, endpoint.analysis_set))
    if len({(other.roll_up or plan.data.roll_up or "none") == "none" for other in endpoints}) > 1:
        qualifiers.append(f"per {get_terms(plan.apply_view_keys(endpoint)).unit}")
    return qualifiers


def _list_view_qualifiers(plan: Plan, view: View) -> list[str]:
    qualifiers = list_endpoint_qualifiers(plan, plan.endpoints[next(iter(view.plan.endpoints))])
    if plan.analysis_sets and not view.analysis_set:
        qualifiers.append(get_analysis_set_title(plan, None))
    return qualifiers


def _format_view_title(plan: Plan, selected: Sequence[View], *, is_minimal: bool) -> str:
    """Return the common qualifiers of `selected` if they identify those views, and otherwise their endpoints.

    With `is_minimal`, return the fewest qualifiers that do.
    """
    all_qualifiers = [set(_list_view_qualifiers(plan, view)) for view in list_views(plan)]
    first, *others = (_list_view_qualifiers(plan, view) for view in selected)
    common = [qualifier for qualifier in first if all(qualifier in other for other in others)]
    for size in range(1 if is_minimal else max(len(common), 1), len(common) + 1):
        for subset in combinations(common, size):
            if sum(qualifiers.issuperset(subset) for qualifiers in all_qualifiers) == len(selected):
                return "; ".join(subset)
    names = [name for view in selected for name in view.plan.endpoints]
    return f"{'endpoints' if len(names) > 1 else 'endpoint'} {format_list(names)}"


def join_view_blocks(plan: Plan, blocks_by_view: Sequence[tuple[View, list[Block]]]) -> Iterator[Block]:
    """Yield the blocks that one part built for each view. Equal content appears once, and other content is titled."""
    views, used_ids = list_views(plan), set[str]()
    distinct_lists: list[list[Block]] = []
    for _, blocks in blocks_by_view:
        if blocks and blocks not in distinct_lists:
            distinct_lists.append(blocks)
    for blocks in distinct_lists:
        selected = [view for view, view_blocks in blocks_by_view if view_blocks == blocks]
        if len(selected) == len(views):
            yield from blocks
            continue
        ids = set(iter_anchors(blocks))
        new_ids = {old_id: f"{old_id}--{views.index(selected[0]) + 1}" for old_id in ids & used_ids}
        used_ids |= ids
        for index, block in enumerate(blocks):
            title = _format_view_title(plan, selected, is_minimal=isinstance(block, Paragraph))
            yield _add_title(_replace_ids(block, new_ids), title, is_first=index == 0)


def _add_title(block: Block, title: str, *, is_first: bool) -> Block:
    if isinstance(block, Table | Figure):
        full_stop = "." if block.caption.endswith(".") else ""
        caption = block.caption.removesuffix(".")
        start = f"{caption[:-1]}; " if caption.endswith(")") else f"{caption} ("
        return replace(block, caption=f"{start}{title}){full_stop}")
    if isinstance(block, Paragraph) and block.lead:
        return replace(block, lead=f"{block.lead.removesuffix('.')} ({title}).")
    if isinstance(block, Paragraph) and is_first:
        return replace(block, lead=f"{format_sentence_case(title)}.")
    return block


def _replace_ids(block: Block, new_ids: dict[str, str]) -> Block:
    if isinstance(block, Paragraph):
        spans = to_spans(block.text)
        text = [Ref(new_ids.get(span.id, span.id)) if isinstance(span, Ref) else span for span in spans]
        block = replace(block, text=text)
    if isinstance(block, Facts):
        block = replace(block, entries=[replace(fact, id=new_ids.get(fact.id, fact.id)) for fact in block.entries])
    return replace(block, id=new_ids.get(block.id, block.id))
