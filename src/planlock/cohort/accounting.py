"""The participant flow: the planned exclusions, and then the rows that no endpoint can use."""

from collections.abc import Mapping, Sequence

import numpy as np

from planlock.protocol.plan import Plan
from planlock.protocol.policies import Policies
from planlock.results.flow import Flow, FlowStep
from planlock.rows.rows import Rows
from planlock.stats.statistic import BoolArray, IndexArray
from planlock.tables.conditions import evaluate_filter, record_undecided_rows
from planlock.tables.table import Table

# A row's exclusion step is the index of the step that removed it, or this value.
ANALYSED = 2**30
# The steps that follow the planned ones. The audit compares these strings with those in stored results.
UNUSABLE_REASONS = (
    "No reference value",
    "Indeterminate reference",
    "Missing output",
    "Indeterminate output",
    "Left out with its paired read or its query",
)


def apply_planned_exclusions(table: Table, plan: Plan) -> IndexArray:
    """Return each row's exclusion step: the index of the first exclusion that matches it, or `ANALYSED`."""
    exclusion_step = np.full(len(table), ANALYSED, np.intp)
    all_matches = [evaluate_filter(table, exclusion.where) for exclusion in plan.data.exclude]
    for step, matches in reversed(list(enumerate(all_matches))):
        exclusion_step[matches == 1] = step
    # A row that another exclusion removes needs no decision.
    for exclusion, matches in zip(plan.data.exclude, all_matches, strict=True):
        undecided_mask = np.isnan(matches) & (exclusion_step == ANALYSED)
        record_undecided_rows(table, exclusion.where, undecided_mask, f"the exclusion “{exclusion.reason}”")
    return exclusion_step


def list_flow_endpoints(plan: Plan) -> list[str]:
    """Return the endpoints whose rows the participant flow counts as analysed."""
    primary_names = [name for name, endpoint in plan.endpoints.items() if endpoint.role == "primary"]
    return primary_names if primary_names and plan.data.flow == "primary_endpoints" else list(plan.endpoints)


def find_unusable_rows(rows: Rows, plan: Plan, names: Sequence[str]) -> IndexArray:
    """Return the exclusion step of each of `rows`, which is `ANALYSED` if one of the endpoints `names` can use it."""
    policies = Policies.from_data_section(plan.data)
    usable_mask = np.logical_or.reduce([rows.get_usable_mask(plan, name, policies) for name in names])
    if usable_mask.all():
        return np.full(len(rows), ANALYSED, np.intp)
    needs_reference = any(plan.needs_reference(plan.endpoints[name]) for name in names)
    inputs = [column for name in names for column in rows.get_inputs(plan, name)]
    reason_masks = [
        rows.truth.missing & needs_reference,
        rows.truth.indeterminate & needs_reference,
        np.logical_or.reduce([column.missing for column in inputs]) & (policies.missing == "exclude"),
        np.logical_or.reduce([~column.get_usable_mask(policies) for column in inputs]),
    ]
    reason_index = np.select(reason_masks, range(len(reason_masks)), len(reason_masks))
    return np.where(usable_mask, ANALYSED, len(plan.data.exclude) + reason_index)


def build_flow(
    plan: Plan,
    exclusion_step: IndexArray,
    subject: IndexArray,
    arm_masks: Mapping[str, BoolArray],
    notes: Sequence[str],
) -> Flow:
    """Return the flow overall and within each of `arm_masks`. The arrays cover every row that was read."""
    reasons = {step: exclusion.reason for step, exclusion in enumerate(plan.data.exclude)}
    for step, reason in enumerate(UNUSABLE_REASONS, start=len(plan.data.exclude)):
        if (exclusion_step == step).any():
            reasons[step] = reason
    arms = {name: _count_flow(reasons, exclusion_step[mask], subject[mask]) for name, mask in arm_masks.items()}
    return _count_flow(reasons, exclusion_step, subject).model_copy(update={"arms": arms, "notes": tuple(notes)})


def _count_true(mask: BoolArray) -> int:
    return int(np.count_nonzero(mask))


def _count_flow(reasons: Mapping[int, str], exclusion_step: IndexArray, subject: IndexArray) -> Flow:
    # A subject is excluded at the step that removes their last row.
    has_row = np.zeros(subject.max(initial=0) + 1, bool)
    has_row[subject] = True
    subject_step = exclusion_step
    if _count_true(has_row) < len(subject):
        subject_step = np.full(len(has_row), -1, np.intp)
        np.maximum.at(subject_step, subject, exclusion_step)
    return Flow(
        read=len(exclusion_step),
        analysed=_count_true(exclusion_step == ANALYSED),
        subjects_read=_count_true(subject_step >= 0),
        subjects_analysed=_count_true(subject_step == ANALYSED),
        steps=tuple(
            FlowStep(
                reason=reason, rows=_count_true(exclusion_step == step), subjects=_count_true(subject_step == step)
            )
            for step, reason in reasons.items()
        ),
    )
