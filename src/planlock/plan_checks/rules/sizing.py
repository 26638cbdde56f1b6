"""Rules on `assume` and `sample_size`."""

from planlock.errors import suggest_choice
from planlock.plan_checks.design_rules import find_unused_keys, list_endpoint_rules
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.sizing import Assume
from planlock.protocol.source import KeyPath
from planlock.protocol.violations import RuleViolation, Violations

# Allows for proportions that were rounded to two decimal places.
_PROPORTION_SUM_TOLERANCE = 0.02


def validate_sizing(plan: Plan) -> Violations:
    yield from _validate_band_proportions(plan)
    for name, endpoint in plan.endpoints.items():
        if endpoint.assume:
            path = ("endpoints", name, "assume")
            yield from _validate_assumed_values(path, endpoint.assume, endpoint)
            yield from find_unused_keys(path, endpoint.assume, _list_assumption_keys(endpoint, plan), "This endpoint")


def _validate_band_proportions(plan: Plan) -> Violations:
    path, proportions = ("sample_size", "band_proportions"), plan.sample_size.band_proportions
    name_lists = dict.fromkeys(model.bands.names for model in plan.models.values() if model.bands)
    known_names = [name for names in name_lists for name in names]
    for name in proportions:
        if name not in known_names:
            hint = suggest_choice(name, known_names) if known_names else "Add `bands` to a model, or remove it."
            yield RuleViolation((*path, name), f"No model has a band `{name}`.", hint)
    for names in name_lists:
        given = [proportions[name] for name in names if name in proportions]
        if given and len(given) < len(names):
            yield RuleViolation(path, "Each band of a model needs a proportion.", f"Give {', '.join(names)}.")
        elif given and abs(sum(given) - 1) > _PROPORTION_SUM_TOLERANCE:
            message = f"The proportions of {', '.join(names)} add up to {sum(given):g}."
            yield RuleViolation(path, message, "Make them add up to 1.")


def _validate_assumed_values(path: KeyPath, assume: Assume, endpoint: Endpoint) -> Violations:
    low, high = endpoint.spec.bounds
    is_single = endpoint.comparison_kind == "single"
    for key, value in {"value": assume.value, "versus": assume.versus}.items():
        if value is not None and not low < value < high:
            hint = "Write 0.85 for 85%, and in a comparison give each side’s own value, not their difference."
            yield RuleViolation((*path, key), f"{key}={value:g} must lie strictly between {low:g} and {high:g}.", hint)
    if not is_single and assume.versus is None:
        hint = "Give the tested side’s own value as `value`, and the other’s as `versus`."
        yield RuleViolation(path, "A comparison needs the assumed value of each side.", hint)
    max_half_width = (high - low) / 2
    if assume.half_width and endpoint.scale == "difference" and assume.half_width >= max_half_width:
        message = (
            f"half_width={assume.half_width:g} must be less than {max_half_width:g}, "
            f"half the range [{low:g}, {high:g}] of {endpoint.metric}."
        )
        yield RuleViolation((*path, "half_width"), message, "Use a proportion: 0.03 for three points.")
    if assume.pilot and (assume.pilot.var_interaction is None) != is_single:
        hint = "Give `var_interaction`, `cov1` and `cov3` for a comparison, and leave them out otherwise."
        yield RuleViolation((*path, "pilot"), "These variance components are of another design.", hint)
    if assume.correlation is not None and assume.discordance:
        yield RuleViolation(path, "`correlation` and `discordance` specify the same dependence.", "Keep one.")


def _list_assumption_keys(endpoint: Endpoint, plan: Plan) -> list[str]:
    keys = ["value", "half_width", "source", "failure_rate"]
    if endpoint.comparison_kind != "single":
        keys.append("versus")
    if endpoint.comparison_kind == "paired":
        keys.append("correlation")
        if endpoint.spec.family == "proportion":
            keys.append("discordance")
    if plan.filters_subjects(endpoint):
        keys.append("share")
    for rules in list_endpoint_rules(plan, endpoint):
        keys += rules.list_assumption_keys(endpoint)
    return keys


def validate_level_proportions(plan: Plan) -> Violations:
    for name, proportions in plan.sample_size.shares.items():
        path = ("sample_size", "shares", name)
        if name not in plan.subgroups:
            yield RuleViolation(path, f"There is no subgroup `{name}`.", suggest_choice(name, plan.subgroups))
            continue
        level_names, total = plan.subgroups[name].level_names, sum(proportions.values())
        if set(proportions) != set(level_names):
            message = f"Each level needs a proportion, and these are given: {'; '.join(proportions)}."
            yield RuleViolation(path, message, f"List exactly: {'; '.join(level_names)}.")
        elif abs(total - 1) > _PROPORTION_SUM_TOLERANCE:
            yield RuleViolation(path, f"The proportions add up to {total:g}.", "Make them add up to 1.")
