"""The appendices that point from each item of a reporting guideline to its answer."""

from collections.abc import Collection, Iterator, Mapping

from planlock.document.blocks import Cell, Column, Group, Row, Section, Table, make_slug
from planlock.narrative.prose import ProseTemplate
from planlock.protocol.plan import Plan
from planlock.reporting.author_text import get_author_text_anchor
from planlock.reporting.checklists import Checklist, ChecklistItem, load_plan_checklists
from planlock.reporting.parts import list_anchors

_PROSE = ProseTemplate("appendices")


def build_checklist_sections(plan: Plan, text: Mapping[str, str]) -> Iterator[Section]:
    anchors = list_anchors(plan)
    for checklist in load_plan_checklists(plan):
        yield build_checklist_section(checklist, plan, anchors, text)


def build_checklist_section(
    checklist: Checklist, plan: Plan, anchors: Collection[str], text: Mapping[str, str]
) -> Section:
    """`anchors` and `text` are those of the document that the section ends."""

    def build_answer_cell(item: ChecklistItem) -> Cell:
        links = [needed.at for needed in item.requirements if needed.at in anchors]
        links += [get_author_text_anchor(needed.key) for needed in item.requirements if needed.key in text]
        if links:
            return Cell("In part:" if item.list_missing_keys(plan, anchors, text) else "", links=links)
        return Cell("Not applicable (model development)" if item.development else "Not reported", style="faint")

    rows: list[Row | Group] = []
    for part, items in checklist.parts.items():
        rows.append(Group(part))
        rows += [[item.id, item.topic, build_answer_cell(item)] for item in items]
    answered_count, item_count = checklist.count_answers(plan, anchors, text)
    introduction = _PROSE.render_paragraph(
        "checklist", checklist=checklist, item_count=item_count, answered_count=answered_count
    )
    slug, title = make_slug(checklist.title, [checklist.title]), f"{checklist.title} checklist"
    columns = [Column("Item", width=13), Column("Topic", width=45), Column("Location")]
    table = Table(f"checklist-{slug}", title, columns, rows)
    return Section(slug, title, [introduction, table], new_page=True, is_appendix=True)
