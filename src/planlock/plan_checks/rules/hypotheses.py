"""Rules on an endpoint's hypothesis."""

import math

from planlock.catalogue.procedures import EXACT_TESTS
from planlock.plan_checks.design_rules import get_outcome_rules
from planlock.protocol.endpoint import Endpoint, Hypothesis
from planlock.protocol.nulls import get_null_hypotheses
from planlock.protocol.plan import Plan
from planlock.protocol.source import KeyPath
from planlock.protocol.violations import RuleViolation, Violations


def validate_hypothesis(endpoint_path: KeyPath, endpoint: Endpoint, plan: Plan) -> Violations:
    hypothesis = endpoint.hypothesis
    if not hypothesis:
        return
    if endpoint.role == "descriptive":
        hint = "Add `role: primary` or `role: secondary`."
        yield RuleViolation(endpoint_path, "A descriptive endpoint cannot have a hypothesis.", hint)
    path = (*endpoint_path, "hypothesis")
    null_violations = [*_validate_goal(path, hypothesis, endpoint), *_validate_margin(path, hypothesis, endpoint)]
    yield from null_violations or _validate_range(path, hypothesis, endpoint, plan)
    yield from _validate_direction(path, hypothesis, endpoint)
    yield from _validate_exact_test((*path, "test"), hypothesis, endpoint, plan)


def _validate_goal(path: KeyPath, hypothesis: Hypothesis, endpoint: Endpoint) -> Violations:
    if endpoint.comparison_kind == "single" and hypothesis.goal is None:
        yield RuleViolation(
            path,
            "The hypothesis has no performance goal and no comparator.",
            "Add `goal`, or compare with `versus` or `between`.",
        )
    elif endpoint.comparison_kind != "single" and hypothesis.goal is not None:
        yield RuleViolation(
            (*path, "goal"),
            f"A comparison is tested against no difference, not against {hypothesis.goal:g}.",
            "Remove `goal`.",
        )


def _validate_margin(path: KeyPath, hypothesis: Hypothesis, endpoint: Endpoint) -> Violations:
    margin, path = hypothesis.margin, (*path, "margin")
    if hypothesis.type == "superiority":
        if margin:
            yield RuleViolation(
                path, f"Superiority has no margin, and {margin:g} is given.", "Remove it, or use `non_inferiority`."
            )
    elif not margin:
        yield RuleViolation(path, f"`{hypothesis.type}` needs a margin.", "Add `margin`.")
    elif endpoint.scale != "difference":
        is_lower_better = endpoint.better == "lower"
        if margin == 1 or (hypothesis.type == "non_inferiority" and (margin > 1) != is_lower_better):
            expected = "above" if is_lower_better else "below"
            message = f"With `scale: {endpoint.scale}` the margin is the null ratio, {expected} 1 here, "
            message += f"and {margin:g} is given."
            yield RuleViolation(path, message, f"Write, for example, {'1.20' if is_lower_better else '0.85'}.")
        elif margin < 0.5 and endpoint.scale == "ratio":
            message = f"With `scale: ratio` the margin is the null ratio, so {margin:g} tolerates over half the value."
            yield RuleViolation(path, message, f"For a relative loss of {margin:.0%}, write {1 - margin:g}.")


def _validate_range(path: KeyPath, hypothesis: Hypothesis, endpoint: Endpoint, plan: Plan) -> Violations:
    low, high, hint = get_outcome_rules(plan, endpoint).get_attainable_range(endpoint)
    if endpoint.comparison_kind != "single":
        low, high = (low - high, high - low) if endpoint.scale == "difference" else (0.0, math.inf)
    for null in get_null_hypotheses(endpoint):
        if not low < null.value < high:
            message = f"The null value {null.value:g} must lie strictly between {low:g} and {high:g}."
            yield RuleViolation(path, message, hint)
    required = hypothesis.estimate_must_reach
    if required is not None and not low <= required <= high:
        message = f"estimate_must_reach={required:g} must lie between {low:g} and {high:g}."
        yield RuleViolation((*path, "estimate_must_reach"), message, hint)


def _validate_direction(path: KeyPath, hypothesis: Hypothesis, endpoint: Endpoint) -> Violations:
    if hypothesis.type == "equivalence":
        if hypothesis.estimate_must_reach is not None:
            yield RuleViolation(
                (*path, "estimate_must_reach"), "Equivalence has no direction to reach in.", "Remove it."
            )
    elif endpoint.spec.ideal is not None:
        yield RuleViolation((*path, "type"), f"`{endpoint.metric}` has no better direction.", "Use `equivalence`.")
    elif not endpoint.better:
        yield RuleViolation(
            path, "The better direction is not known.", "Add `better: higher` or `lower` to the endpoint."
        )


def _validate_exact_test(path: KeyPath, hypothesis: Hypothesis, endpoint: Endpoint, plan: Plan) -> Violations:
    if not hypothesis.test:
        return
    test, selector = EXACT_TESTS[hypothesis.test], plan.get_method_selector(endpoint)
    if hypothesis.type != "superiority":
        yield RuleViolation(path, f"{test.title} tests superiority only.", "Remove `test`.")
    if selector.clustered:
        yield RuleViolation(
            path, f"{test.title} assumes independent rows, but `data` has a `cluster`.", "Remove `test`."
        )
    if selector.comparison_kind != test.comparison_kind or selector.family not in test.families:
        yield RuleViolation(
            path, f"{test.title} compares two {test.comparison_kind} {test.compared}.", "Remove `test`."
        )
