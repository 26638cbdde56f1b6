"""Rules on subgroups."""

import math
from itertools import pairwise

from planlock.catalogue.methods import get_methods
from planlock.errors import suggest_choice
from planlock.plan_checks.design_rules import get_outcome_rules
from planlock.plan_checks.rules.endpoints import validate_method
from planlock.protocol.endpoint import Hypothesis
from planlock.protocol.plan import Plan
from planlock.protocol.source import KeyPath
from planlock.protocol.subgroup import MAX_LEVELS, MISSING_LEVEL, Grouping, Subgroup
from planlock.protocol.violations import RuleViolation, Violations, find_duplicate_labels

# Pairs grow with the square of the levels, and each is a row of the report and a hypothesis that needs alpha.
MAX_CONTRASTS = 200


def validate_subgroups(plan: Plan) -> Violations:
    for name, grouping in plan.baseline.items():
        if grouping.column_levels:
            yield from _validate_grouping(("baseline", name), grouping)
    for name, subgroup in plan.subgroups.items():
        path = ("subgroups", name)
        yield from _validate_grouping(path, subgroup)
        if subgroup.crossed_with:
            yield from _validate_grouping((*path, "crossed_with"), subgroup.crossed_with)
        yield from _validate_level_count(path, subgroup)
        unknown_names = [endpoint for endpoint in subgroup.endpoints if endpoint not in plan.endpoints]
        for endpoint in unknown_names:
            yield RuleViolation(
                (*path, "endpoints"), f"There is no endpoint `{endpoint}`.", suggest_choice(endpoint, plan.endpoints)
            )
        if not unknown_names:
            yield from _validate_analyses(path, subgroup, plan)


def _validate_grouping(path: KeyPath, grouping: Grouping) -> Violations:
    if bool(grouping.levels) == bool(grouping.cuts):
        yield RuleViolation(path, "The levels must be fixed in the plan.", "Give either `levels` or `cuts`.")
    if any(low >= high for low, high in pairwise(grouping.cuts)):
        yield RuleViolation(
            (*path, "cuts"),
            f"Each cut must be larger than the one before, and they are {list(grouping.cuts)}.",
            "Put them in rising order.",
        )
    yield from find_duplicate_labels(
        path, {"the level of rows without one": [MISSING_LEVEL], "levels": grouping.levels}
    )


def _validate_level_count(path: KeyPath, subgroup: Subgroup) -> Violations:
    level_count = math.prod(len(grouping.column_levels) for grouping in subgroup.groupings)
    contrast_count = math.comb(level_count, 2) * len(subgroup.endpoints)
    if level_count > MAX_LEVELS:
        yield RuleViolation(path, f"There are {level_count:,} levels, and the limit is {MAX_LEVELS}.", "Merge some.")
    elif subgroup.hypothesis and contrast_count > MAX_CONTRASTS:
        message = f"That is {contrast_count:,} pairwise hypotheses, and the limit is {MAX_CONTRASTS:,}."
        yield RuleViolation(path, message, "Merge some levels, or replace `hypothesis` with `heterogeneity: true`.")
    elif level_count == 1 and (subgroup.hypothesis or subgroup.heterogeneity or subgroup.pool):
        yield RuleViolation(path, "One level cannot be compared with another.", "List at least two.")
    elif subgroup.crossed_with and len(set(subgroup.level_names)) < level_count:
        yield RuleViolation(path, "Two crossed levels would have the same name.", "Rename a level.")


def _validate_analyses(path: KeyPath, subgroup: Subgroup, plan: Plan) -> Violations:
    if not subgroup.endpoints:
        yield RuleViolation(path, "There is no primary endpoint to repeat.", "List some under `endpoints`.")
    elif subgroup.claim and not any(plan.endpoints[name].hypothesis for name in subgroup.endpoints):
        yield RuleViolation((*path, "claim"), "None of its endpoints has a hypothesis.", "Add one, or remove `claim`.")
    yield from find_duplicate_labels(path, {"endpoints": subgroup.endpoints})
    for name in subgroup.intervals:
        if not subgroup.hypothesis or name not in subgroup.endpoints:
            yield RuleViolation((*path, "intervals", name), "No levels are compared on this endpoint.", "Remove it.")
    if subgroup.hypothesis:
        yield from _validate_equivalence(path, subgroup.hypothesis, subgroup, plan)


def _validate_equivalence(path: KeyPath, hypothesis: Hypothesis, subgroup: Subgroup, plan: Plan) -> Violations:
    other_values = (hypothesis.goal, hypothesis.estimate_must_reach, hypothesis.test)
    if hypothesis.type != "equivalence" or not hypothesis.margin or other_values != (None, None, None):
        hint = "Write `{type: equivalence, margin: ...}`; `claim: true` tests each level on its own."
        yield RuleViolation((*path, "hypothesis"), "Levels are compared for equivalence only.", hint)
        return
    for name in subgroup.endpoints:
        endpoint = plan.endpoints[name]
        low, high, hint = get_outcome_rules(plan, endpoint).get_attainable_range(endpoint)
        if hypothesis.margin >= high - low:
            message = f"margin={hypothesis.margin:g} is as wide as the whole range of `{name}`, {low:g} to {high:g}."
            yield RuleViolation((*path, "hypothesis", "margin"), message, hint)
        method, selector = subgroup.intervals.get(name), plan.get_contrast_selector(endpoint)
        yield from validate_method((*path, "intervals", name), method, selector, for_claims=True)
        endpoint_method = get_methods(plan.get_method_selector(endpoint)).get(endpoint.interval or "")
        if endpoint_method and not endpoint_method.supports_claims and selector.comparison_kind == "interaction":
            message = (
                f"Levels are compared through their own intervals, and `{endpoint_method.name}` supports no claim."
            )
            yield RuleViolation(("endpoints", name, "interval"), message, "Remove `interval`.")
