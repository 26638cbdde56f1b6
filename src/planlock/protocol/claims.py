"""Every hypothesis of a plan, stage by stage and in order."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from planlock.catalogue.specs import Side
from planlock.protocol.endpoint import Hypothesis
from planlock.protocol.nulls import Null, get_null_hypotheses, orient_hypothesis
from planlock.protocol.plan import Plan
from planlock.protocol.testing import STAGES, Stage


class Level(NamedTuple):
    subgroup: str
    name: str


class Target(NamedTuple):
    """An endpoint in all its rows, in one level, or in one level minus another."""

    endpoint: str
    levels: tuple[Level, ...] = ()

    def __str__(self) -> str:
        if not self.levels:
            return self.endpoint
        return f"{self.levels[0].subgroup}/{' vs '.join(level.name for level in self.levels)}/{self.endpoint}"


@dataclass(frozen=True)
class Claim:
    target: Target
    hypothesis: Hypothesis
    nulls: tuple[Null, ...]


def group_claims_by_stage(plan: Plan) -> dict[Stage, list[Claim]]:
    """Return the claims of each stage that has any, in testing order."""
    stages = {stage: list(_iter_stage_claims(stage, plan)) for stage in STAGES}
    return {stage: claims for stage, claims in stages.items() if claims}


def has_equivalence_hypothesis(plan: Plan) -> bool:
    return any(len(claim.nulls) == 2 for stage in group_claims_by_stage(plan).values() for claim in stage)


def _iter_stage_claims(stage: Stage, plan: Plan) -> Iterator[Claim]:
    if stage != "subgroups":
        for name, endpoint in plan.endpoints.items():
            if endpoint.role == stage:
                yield from _iter_endpoint_claim(Target(name), plan)
        return
    for subgroup_name, subgroup in plan.subgroups.items():
        levels = [Level(subgroup_name, name) for name in subgroup.level_names]
        for name in subgroup.endpoints:
            for level in levels if subgroup.claim else ():
                yield from _iter_endpoint_claim(Target(name, (level,)), plan)
            if hypothesis := subgroup.hypothesis:
                nulls = orient_hypothesis(hypothesis, Side.ABOVE, "difference")
                yield from (Claim(Target(name, pair), hypothesis, nulls) for pair in combinations(levels, 2))


def _iter_endpoint_claim(target: Target, plan: Plan) -> Iterator[Claim]:
    endpoint = plan.endpoints[target.endpoint]
    if endpoint.hypothesis:
        yield Claim(target, endpoint.hypothesis, get_null_hypotheses(endpoint))
