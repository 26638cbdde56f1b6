"""Warnings on a valid plan."""

from collections.abc import Iterator

from planlock.designs.registry import get_layout, list_outcome_types
from planlock.plan_checks.warnings.comparisons import collect_comparison_warnings
from planlock.plan_checks.warnings.intervals import collect_interval_warnings
from planlock.plan_checks.warnings.planning import collect_planning_warnings
from planlock.plan_checks.warnings.rates import collect_rate_warnings
from planlock.protocol.plan import Plan
from planlock.protocol.views import list_views


def collect_plan_warnings(plan: Plan) -> Iterator[str]:
    """Yield the warnings on the resolved `plan`, as complete sentences. A warning does not prevent a lock."""
    yield from dict.fromkeys(warning for view in list_views(plan) for warning in _collect_view_warnings(view.plan))
    yield from collect_planning_warnings(plan)


def _collect_view_warnings(plan: Plan) -> Iterator[str]:
    yield from collect_interval_warnings(plan)
    yield from collect_comparison_warnings(plan)
    yield from collect_rate_warnings(plan)
    yield from get_layout(plan).rules().collect_plan_warnings(plan)
    for outcome_type in list_outcome_types(plan):
        yield from outcome_type.rules().collect_plan_warnings(plan)
