"""Rules on alpha and on the stages in which hypotheses are tested."""

import math
from collections import Counter
from collections.abc import Mapping

from planlock.errors import suggest_choice
from planlock.protocol.claims import group_claims_by_stage
from planlock.protocol.plan import Plan
from planlock.protocol.source import KeyPath
from planlock.protocol.testing import STAGES, Graph, Testing
from planlock.protocol.violations import RuleViolation, Violations

CONVENTIONAL_ALPHA = 0.025
MAX_GRAPH_HYPOTHESES = 200


def validate_stages(plan: Plan, *, has_valid_subgroups: bool) -> Violations:
    yield from _validate_alpha(plan.testing)
    stages = group_claims_by_stage(plan if has_valid_subgroups else plan.model_copy(update={"subgroups": {}}))
    if stages and "primary" not in stages:
        message = "A later stage has a hypothesis, but no primary endpoint has one."
        yield RuleViolation(("endpoints",), message, "Give a primary endpoint a hypothesis.")
    for stage in STAGES:
        path, procedure = ("testing", stage), plan.testing.get_procedure(stage)
        if procedure == "all" and stage != "primary":
            yield RuleViolation(path, "`all` is for the primary stage only.", "Use `holm`.")
        elif procedure == "benjamini_hochberg" and stage != "subgroups":
            yield RuleViolation(
                path, "`benjamini_hochberg` supports no claim, so it is for subgroups only.", "Use `holm`."
            )
        elif isinstance(procedure, Graph) and (has_valid_subgroups or stage != "subgroups"):
            yield from _validate_graph(path, procedure, [str(claim.target) for claim in stages.get(stage, [])])


def _validate_alpha(testing: Testing) -> Violations:
    alpha = testing.alpha
    if alpha > CONVENTIONAL_ALPHA and not testing.one_sided:
        yield RuleViolation(
            ("testing", "alpha"),
            f"`alpha` is one-sided, so {alpha:g} gives {testing.confidence * 100:g}% intervals.",
            f"For a two-sided {alpha:g} write {alpha / 2:g}; if you mean it one-sided, add `one_sided: true`.",
        )


def _validate_graph(path: KeyPath, graph: Graph, names: list[str]) -> Violations:
    if not 0 < len(names) <= MAX_GRAPH_HYPOTHESES:
        message = f"A graph holds 1 to {MAX_GRAPH_HYPOTHESES} hypotheses, and this stage has {len(names)}."
        yield RuleViolation(path, message, "Name a procedure instead.")
        return
    duplicate_names = [name for name, count in Counter(names).items() if count > 1]
    for name in duplicate_names:
        message = f"Two hypotheses are both called `{name}`, and each would get its weight."
        yield RuleViolation(path, message, "Rename a subgroup, a level or an endpoint.")
    yield from _validate_weights((*path, "weights"), graph.weights, names)
    yield from _validate_weights((*path, "transitions"), dict.fromkeys(graph.transitions, 0.0), names)
    for source, weights in graph.transitions.items():
        yield from _validate_weights((*path, "transitions", source), weights, names)
        if weights.get(source):
            yield RuleViolation(
                (*path, "transitions", source), "A hypothesis cannot pass alpha to itself.", "Remove that."
            )
    reachable_names = {name for name, weight in graph.weights.items() if weight}
    for _ in names:
        reachable_names |= {
            name for source in reachable_names for name, weight in graph.transitions.get(source, {}).items() if weight
        }
    for name in names:
        if name not in reachable_names:
            yield RuleViolation(path, f"No alpha can ever reach `{name}`.", "Give it a weight, or a transition to it.")


def _validate_weights(path: KeyPath, weights: Mapping[str, float], names: list[str]) -> Violations:
    for name in weights:
        if name not in names:
            yield RuleViolation(
                (*path, name), f"`{name}` is not a hypothesis of this stage.", suggest_choice(name, names)
            )
    if (total := math.fsum(weights.values())) > 1 + 1e-12:
        yield RuleViolation(
            path, f"These weights add up to {total:.12g}.", "Lower them until they add up to at most 1."
        )
