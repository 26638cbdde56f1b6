"""The reporting guidelines, and which of their items a plan and its author's text answer."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, get_args

from planlock.document.assets import TEMPLATE_DIRECTORY
from planlock.protocol.plan import Plan
from planlock.protocol.study import GuidelineName
from planlock.resources import load_yaml_resource
lazy from planlock.reporting.parts import list_anchors

ANALYSIS_PLAN_GUIDELINE = "spirit_ai"


def _has_unsourced_size(plan: Plan) -> bool:
    assumptions = [endpoint.assume for endpoint in plan.endpoints.values() if endpoint.assume]
    return not (plan.sample_size.rationale or all(assume.source for assume in assumptions))


def _has_unexplained_threshold(plan: Plan) -> bool:
    points = [model.operating_point for model in plan.models.values() if model.operating_point]
    return not (points and all(point.rule for point in points))


def _has_single_scale(plan: Plan) -> bool:
    """Return whether some binary outcome is compared between arms on only an absolute or only a relative scale."""
    scales_by_outcome: dict[str, set[bool]] = {}
    for endpoint in plan.endpoints.values():
        if endpoint.between and endpoint.spec.is_percentage:
            outcome = repr((endpoint.metric, endpoint.model, endpoint.event, endpoint.where))
            scales_by_outcome.setdefault(outcome, set()).add(endpoint.scale == "difference")
    return any(len(scales) == 1 for scales in scales_by_outcome.values())


_GAP_CONDITIONS: Mapping[str, Callable[[Plan], bool]] = frozendict(
    unsourced_size=_has_unsourced_size,
    unexplained_threshold=_has_unexplained_threshold,
    single_scale=_has_single_scale,
    no_indeterminate_rule=lambda plan: plan.data.on_indeterminate is None,
)


@dataclass(frozen=True, kw_only=True)
class Requirement:
    key: str
    """The key of the author's text that satisfies it. Equivalent requirements share a key."""
    at: str = ""
    """The anchor at which the document satisfies it, if the plan's document has that anchor."""
    partly: bool = False
    """Whether that answer still needs the author's text."""
    unless: str = ""
    """The name of a condition in `_GAP_CONDITIONS`, under which that answer still needs the author's text."""

    def is_satisfied(self, plan: Plan, anchors: Collection[str], text: Mapping[str, str]) -> bool:
        is_partial = self.partly or (bool(self.unless) and _GAP_CONDITIONS[self.unless](plan))
        return self.key in text or (self.at in anchors and not is_partial)


@dataclass(frozen=True, kw_only=True)
class ChecklistItem(Requirement):
    id: str
    topic: str
    also: Sequence[Requirement] = ()
    """Further requirements of an item that asks for several things."""
    development: bool = False
    """Whether it applies only to a study that develops a model."""

    @property
    def requirements(self) -> list[Requirement]:
        return [self, *self.also]

    def list_missing_keys(self, plan: Plan, anchors: Collection[str], text: Mapping[str, str]) -> list[str]:
        return [needed.key for needed in self.requirements if not needed.is_satisfied(plan, anchors, text)]


@dataclass(frozen=True)
class Checklist:
    title: str
    citation: str
    parts: Mapping[str, list[ChecklistItem]]
    note: str = ""

    @property
    def items(self) -> Iterator[ChecklistItem]:
        return (item for items in self.parts.values() for item in items)

    def count_answers(self, plan: Plan, anchors: Collection[str], text: Mapping[str, str]) -> tuple[int, int]:
        """Return the number of answered items and the number of applicable items."""
        items = [item for item in self.items if not item.development]
        return sum(not item.list_missing_keys(plan, anchors, text) for item in items), len(items)


def _parse_item(fields: dict[str, Any]) -> ChecklistItem:
    further_requirements = [Requirement(**other) for other in fields.pop("also", ())]
    return ChecklistItem(**fields, also=further_requirements)


@cache
def load_checklist(name: str) -> Checklist:
    stored = load_yaml_resource(TEMPLATE_DIRECTORY / "checklists" / f"{name}.yaml")
    parts = {part: list(map(_parse_item, items)) for part, items in stored["parts"].items()}
    return Checklist(stored["title"], stored["citation"], parts, stored.get("note", ""))


def load_plan_checklists(plan: Plan) -> list[Checklist]:
    return [load_checklist(name) for name in dict.fromkeys(plan.study.guidelines or ())]


def get_topics(plan: Plan | None = None) -> dict[str, str]:
    """Return the topic of every checklist key. The wording of the guidelines of `plan` takes precedence."""
    topics: dict[str, str] = {}
    for checklist in [*(load_plan_checklists(plan) if plan else ()), *map(load_checklist, get_args(GuidelineName))]:
        for item in checklist.items:
            topics.setdefault(item.key, item.topic)
    return topics


def list_unanswered_items(plan: Plan, text: Mapping[str, str]) -> list[str]:
    """Return one line for each key that `text` lacks, such as "ethics: Ethics approval (STARD-AI 6)"."""
    anchors, topics = list_anchors(plan), get_topics(plan)
    items_by_key: dict[str, list[str]] = {}
    for checklist in load_plan_checklists(plan):
        for item in checklist.items:
            for key in () if item.development else item.list_missing_keys(plan, anchors, text):
                items_by_key.setdefault(key, []).append(f"{checklist.title} {item.id}")
    return [f"{key}: {topics[key]} ({', '.join(items)})" for key, items in items_by_key.items()]


def summarize_checklists(plan: Plan, text: Mapping[str, str]) -> str:
    """Return a text such as "14 of 48 STARD-AI items", which is empty for a plan without guidelines."""
    anchors = list_anchors(plan)
    phrases = []
    for checklist in load_plan_checklists(plan):
        answered_count, item_count = checklist.count_answers(plan, anchors, text)
        phrases.append(f"{answered_count} of {item_count} {checklist.title} items")
    return ", ".join(phrases)
