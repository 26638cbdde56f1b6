"""Finds the estimates that, subtracted from the same estimate in another view, would describe a few subjects."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from planlock.protocol.plan import Plan
from planlock.protocol.testing import STAGES
from planlock.results.findings import Findings

type EndpointScope = tuple[str, str | None]
"""An endpoint with one subgroup, or with None for all of its estimates."""

_INPUT_KEYS = {"metric", "measure", "column", "where", "reference", "class_"}


def find_differenced_scopes(plan: Plan, findings_by_view: Sequence[Findings], min_count: int) -> set[EndpointScope]:
    """Return the scopes whose subject count is within `min_count` of that of an equal endpoint in another view.

    Of each pair, the endpoint of the later stage is returned. One with a hypothesis is returned only for a difference
    of one subject, since the study's conclusion depends on its estimate.
    """
    view_indices = {name: index for index, findings in enumerate(findings_by_view) for name in findings.endpoints}
    roles = (*STAGES, "descriptive")
    names = sorted(plan.endpoints, key=lambda name: (roles.index(plan.endpoints[name].role), view_indices[name]))
    scopes = set()
    for first, second in combinations(names if len(findings_by_view) > 1 else (), 2):
        if view_indices[first] == view_indices[second] or not _has_same_inputs(plan, first, second):
            continue
        max_difference = 1 if plan.endpoints[second].hypothesis else min_count - 1
        first_counts = dict(_iter_subject_counts(findings_by_view[view_indices[first]], first))
        for key, count in _iter_subject_counts(findings_by_view[view_indices[second]], second):
            if 0 < abs(first_counts.get(key, count) - count) <= max_difference:
                scopes.add((second, key[0]))
    return scopes


def _has_same_inputs(plan: Plan, first_name: str, second_name: str) -> bool:
    first, second = plan.endpoints[first_name], plan.endpoints[second_name]
    shares_model = first.model_names == second.model_names or not set(first.model_names).isdisjoint(second.model_names)
    return shares_model and first.model_dump(include=_INPUT_KEYS) == second.model_dump(include=_INPUT_KEYS)


def _iter_subject_counts(findings: Findings, name: str) -> Iterator[tuple[tuple[str | None, ...], int]]:
    """Yield each subject count of endpoint `name`, keyed by (subgroup, level, side)."""
    estimates = {(None, None): findings.endpoints[name]} | {
        (subgroup_name, level): level_findings[name]
        for subgroup_name, subgroup in findings.subgroups.items()
        for level, level_findings in subgroup.levels.items()
        if name in level_findings
    }
    for key, estimate in estimates.items():
        yield (*key, None), estimate.subjects
        yield from (((*key, side), part.subjects) for side, part in estimate.parts.items())
