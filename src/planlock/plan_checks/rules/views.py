"""Rules on `references`, `analysis_sets` and the keys that select them."""

from collections.abc import Collection

from planlock.errors import suggest_choice
from planlock.plan_checks.design_rules import get_outcome_rules
from planlock.protocol.plan import Plan
from planlock.protocol.source import KeyPath
from planlock.protocol.view_keys import ViewKeys
from planlock.protocol.views import View, list_views
from planlock.protocol.violations import RuleViolation, Violations


def validate_view_keys(plan: Plan) -> Violations:
    """Yield the violations that leave the views of `plan` undefined."""
    if plan.reference and plan.references:
        hint = "Move it into `references`, under a name."
        yield RuleViolation(("reference",), "The plan has both `reference` and `references`.", hint)
    for name, endpoint in plan.endpoints.items():
        path = ("endpoints", name)
        yield from _validate_name((*path, "reference"), endpoint.reference, plan.references, "references")
        yield from _validate_name((*path, "analysis_set"), endpoint.analysis_set, plan.analysis_sets, "analysis_sets")
        has_mask = any(plan.models[model].mask for model in endpoint.model_names if model in plan.models)
        needs_reference = has_mask or (
            endpoint.needs_reference and get_outcome_rules(plan, endpoint).requires_model(endpoint)
        )
        if needs_reference and len(plan.references) > 1 and not endpoint.reference:
            yield _build_ambiguous_reference_violation(path, plan)
    yield from _validate_operating_points(plan)


def validate_view_usage(plan: Plan) -> Violations:
    """Report each reference and analysis set that no endpoint uses, because its columns would never be read."""
    used_names = {
        "references": {plan.get_reference_name(endpoint) for endpoint in plan.endpoints.values()},
        "analysis_sets": {endpoint.analysis_set for endpoint in plan.endpoints.values()},
    }
    for section, key in (("references", "reference"), ("analysis_sets", "analysis_set")):
        for name in getattr(plan, section):
            if name not in used_names[section]:
                hint = f"Add `{key}: {name}` to an endpoint, or remove it."
                yield RuleViolation((section, name), f"No endpoint uses `{name}`.", hint)
    yield from _validate_prevalences(plan)
    if plan.data.positive_reference_decides and plan.data.verification:
        message = "Whether a subject counts as verified must not depend on the result of its verification."
        yield RuleViolation(("data", "positive_reference_decides"), message, "Remove it.")
    for key, section in (("prevalences", "references"), ("retained", "analysis_sets")):
        for name in getattr(plan.sample_size, key):
            yield from _validate_name(("sample_size", key, name), name, getattr(plan, section), section)


def locate_violation(violation: RuleViolation, view: View, plan: Plan) -> RuleViolation:
    """Return `violation`, which was found in `view`, with the key path that it has in `plan`."""
    path = violation.path
    match path:
        case ("reference", *keys) if view.reference_name:
            path = ("references", view.reference_name, *keys)
        case ("data", "exclude", int(index), *keys) if view.analysis_set and index >= len(plan.data.exclude):
            path = ("analysis_sets", view.analysis_set, "exclude", index - len(plan.data.exclude), *keys)
        case ("data", str(key)) if key in ViewKeys.model_fields:
            names = [name for name in view.plan.endpoints if getattr(plan.endpoints[name], key)]
            if names:
                path = ("endpoints", names[0], key)
    return violation._replace(path=path)


def _validate_prevalences(plan: Plan) -> Violations:
    """`sample_size.prevalence` is that of the primary reference, and must not size an endpoint against another."""
    size, (primary, *others) = plan.sample_size, list_views(plan)
    for view in others:
        name, reference = view.reference_name, view.plan.reference
        is_sized = size.positive_proportion and any(endpoint.assume for endpoint in view.plan.endpoints.values())
        if is_sized and reference and reference.positive and name not in (primary.reference_name, *size.prevalences):
            message = f"An endpoint with `assume` uses the reference `{name}`, whose prevalence is not stated."
            yield RuleViolation(("sample_size",), message, f"Add `prevalences: {{{name}: PROPORTION}}`.")


def _validate_operating_points(plan: Plan) -> Violations:
    for name, model in plan.models.items():
        point, path = model.operating_point, ("models", name, "operating_point")
        if not point:
            continue
        if not point.rule and (point.reference or point.roll_up):
            message = "`reference` and `roll_up` apply to tuning data, and this threshold is stated."
            yield RuleViolation(path, message, "Remove them.")
        yield from _validate_name((*path, "reference"), point.reference, plan.references, "references")
        reference = plan.references.get(point.reference or "")
        if point.rule and len(plan.references) > 1 and not point.reference:
            yield _build_ambiguous_reference_violation(path, plan)
        elif reference and not reference.positive:
            message = f"`{point.reference}` has no `positive` and `negative` labels to choose a threshold by."
            yield RuleViolation((*path, "reference"), message, "Name a binary reference.")
        if point.roll_up not in (None, "none") and not plan.data.cluster:
            message = f"`{point.roll_up}` needs the column that says which rows belong together."
            yield RuleViolation((*path, "roll_up"), message, "Add `cluster: COLUMN` under `data`.")


def _build_ambiguous_reference_violation(path: KeyPath, plan: Plan) -> RuleViolation:
    hint = f"Add `reference`, one of: {', '.join(plan.references)}."
    return RuleViolation(path, f"The plan has {len(plan.references)} references, and none is named here.", hint)


def _validate_name(path: KeyPath, name: str | None, names: Collection[str], section: str) -> Violations:
    if name and name not in names:
        hint = suggest_choice(name, names) if names else f"Declare it under `{section}`."
        yield RuleViolation(path, f"There is no `{name}` under `{section}`.", hint)
