"""Selects the sensitivity analyses for missing and indeterminate outputs."""

from collections.abc import Iterator
from typing import NamedTuple, get_args

import numpy as np

from planlock.protocol.data import Policy
from planlock.protocol.plan import Plan
from planlock.protocol.policies import MissingDataKind, Policies, is_policy_applicable
from planlock.rows.cohort import Cohort
from planlock.stats.statistic import BoolArray


class PolicyVariation(NamedTuple):
    outputs: MissingDataKind
    policy: Policy
    policies: Policies
    rows: int
    endpoints: tuple[str, ...]


def iter_policy_variations(plan: Plan, cohort: Cohort) -> Iterator[PolicyVariation]:
    """Yield each policy but the planned one, for each kind of missing output, with the endpoints that it affects."""
    planned = Policies.from_data_section(plan.data)
    for outputs in get_args(MissingDataKind):
        missing_masks = {name: _find_missing_rows(plan, cohort, name, outputs) for name in plan.endpoints}
        rows = int(np.logical_or.reduce(list(missing_masks.values())).sum())
        for policy in get_args(Policy):
            policies = planned._replace(**{outputs: policy})
            endpoints = tuple(
                name
                for name in missing_masks
                if missing_masks[name].any() and is_policy_applicable(policy, plan.endpoints[name])
            )
            if endpoints and policies != planned:
                yield PolicyVariation(outputs, policy, policies, rows, endpoints)


def _find_missing_rows(plan: Plan, cohort: Cohort, name: str, outputs: MissingDataKind) -> BoolArray:
    rows = cohort.rows
    is_missing = np.logical_or.reduce([getattr(column, outputs) for column in rows.get_inputs(plan, name)])
    return np.asarray(is_missing & rows.get_scope_mask(name) & rows.get_reference_mask(plan, name))
