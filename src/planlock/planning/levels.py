"""The significance level at which each hypothesis is sized."""

import numpy as np

from planlock.analysis.decisions import adjust_p_values
from planlock.protocol.claims import Target, group_claims_by_stage
from planlock.protocol.plan import Plan
from planlock.protocol.power_targets import compute_initial_alphas


def compute_planning_levels(plan: Plan) -> dict[Target, float]:
    """Return each level before any alpha is passed on, so that the power is a lower bound.

    A hypothesis that starts with none gets the level that it holds once those before it are met.
    """
    levels: dict[Target, float] = {}
    for stage, claims in group_claims_by_stage(plan).items():
        all_met = adjust_p_values(plan.testing.get_procedure(stage), claims, np.zeros(len(claims)), plan.testing.alpha)
        for claim, first, later in zip(
            claims, compute_initial_alphas(plan, stage, claims), all_met.levels.tolist(), strict=True
        ):
            levels[claim.target] = first or later
    return levels
