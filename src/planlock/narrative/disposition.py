"""The content of flow diagrams that study layouts and outcome types share."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import shorten

from planlock.document.figures.flow import FlowNode
from planlock.narrative.terms import Terms
from planlock.protocol.plan import Plan
from planlock.results.flow import Flow

MAX_DRAWN_REASON_COUNT = 6
MAX_DRAWN_REASON_LENGTH = 90


@dataclass(frozen=True)
class EvaluableSet:
    """The part of the analysis set in which the tested model can be compared with the reference."""

    count: int
    exclusions: dict[str, int]
    """By reason: the units of the analysis set that are not evaluable."""
    branches: Sequence[FlowNode] = ()
    """The boxes into which the flow diagram divides the set."""
    index_test: FlowNode | None = None
    """If some reference is unknown: the diagram of all units after the planned exclusions, by the model's result."""


def get_tested_model_name(plan: Plan) -> str | None:
    """Return the model of the first primary endpoint that has one, or else the first model of `plan`."""
    names = [endpoint.model for endpoint in plan.endpoints.values() if endpoint.role == "primary" and endpoint.model]
    return next(iter(names or plan.models), None)


def format_flow_size(terms: Terms, flow: Flow, subject_count: int, record_count: int) -> str:
    """Return "900 patients", followed by the number of records if a subject of `flow` has several."""
    size = terms.subject.format_count(subject_count)
    return size if flow.read == flow.subjects_read else f"{size}, {terms.record.format_count(record_count)}"


def are_reasons_drawn(flow: Flow) -> bool:
    """Return whether the flow diagram has room for every reason for exclusion, unabridged."""
    return len(flow.steps) <= MAX_DRAWN_REASON_COUNT and all(
        len(step.reason) <= MAX_DRAWN_REASON_LENGTH for step in flow.steps
    )


def format_exclusion_reason(terms: Terms, reason: str) -> str:
    """Return the stored `reason` as a report prints it: a model has results, and a trial has outcomes."""
    if reason in ("Missing output", "Indeterminate output"):
        return reason.replace("output", terms.output)
    return reason


def build_exclusion_node(title: str, terms: Terms, flow: Flow) -> FlowNode:
    """Return the box of the records that `flow` excludes. It counts no subjects, who may keep another record."""
    reasons = []
    for step in flow.steps:
        label = shorten(format_exclusion_reason(terms, step.reason), MAX_DRAWN_REASON_LENGTH, placeholder="…")
        reasons.append(f"{label}: {step.rows:,}")
    if len(reasons) > MAX_DRAWN_REASON_COUNT:
        other_count = sum(step.rows for step in flow.steps[MAX_DRAWN_REASON_COUNT:])
        reasons[MAX_DRAWN_REASON_COUNT:] = [f"Other reasons: {other_count:,}"]
    return FlowNode(title, [terms.record.format_count(sum(step.rows for step in flow.steps)), *reasons])
