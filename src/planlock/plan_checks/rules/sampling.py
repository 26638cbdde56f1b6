"""Rules on sampling weights and two-phase verification."""

from planlock.plan_checks.design_rules import list_all_rules
from planlock.protocol.plan import Plan
from planlock.protocol.scalars import normalize_label
from planlock.protocol.violations import RuleViolation, Violations, find_duplicate_labels


def validate_sampling(plan: Plan) -> Violations:
    data = plan.data
    if data.stratum and not data.weight:
        hint = "Add `weight: COLUMN` or, for a two-phase design, list the column under `verification.strata`."
        yield RuleViolation(("data", "stratum"), f"`stratum: {data.stratum}` is given without `weight`.", hint)
    if not data.is_weighted:
        if plan.sample_size.design_effect:
            message = "`design_effect` is that of sampling weights, and `data` has no `weight` or `verification`."
            hint = "Remove it. For clustered rows, give `rows_per_subject` and `icc`."
            yield RuleViolation(("sample_size", "design_effect"), message, hint)
        return
    key = "verification" if data.verification else "weight"
    path = ("data", key)
    if data.verification:
        yield from _validate_verification(plan)
    for rules in list_all_rules():
        for other_key in rules.list_keys_excluding_weights(plan):
            yield RuleViolation(path, f"`{key}` cannot be combined with `{other_key}`.", "Remove one of them.")
    if plan.bootstrap.stratify:
        message = f"With `{key}`, every interval is design-based and none uses the bootstrap."
        yield RuleViolation(("bootstrap", "stratify"), message, "Remove it.")
    for name, model in plan.models.items():
        if model.operating_point and model.operating_point.rule:
            message = f"`rule: {model.operating_point.rule}` chooses the threshold without sampling weights."
            yield RuleViolation(("models", name, "operating_point"), message, "Give the `threshold`.")
    yield from _validate_endpoints(plan, key)


def validate_stratifying_models(plan: Plan) -> Violations:
    """`plan` is the whole plan, since a view lacks the models that its endpoints do not use."""
    path = ("data", "stratified_by")
    if plan.data.stratified_by and not plan.data.stratum:
        hint = "Add `stratum: COLUMN`, or remove it. `verification` does not need it."
        yield RuleViolation(path, "`stratified_by` is given without `stratum`.", hint)
    for name in plan.data.stratified_by:
        if not (name in plan.models and plan.models[name].provides_input("call")):
            message = f"`{name}` is not a model with a binary result."
            yield RuleViolation(path, message, "Name a model that has a `label` or an `operating_point`.")


def _validate_endpoints(plan: Plan, key: str) -> Violations:
    for name, endpoint in plan.endpoints.items():
        if not endpoint.spec.supports_sampling_weights or endpoint.spec.combined_by:
            message = f"Here `{endpoint.metric}` cannot take the sampling weights of `data.{key}`."
            yield RuleViolation(("endpoints", name, "metric"), message, "Choose another metric.")
        if endpoint.hypothesis and endpoint.hypothesis.test:
            message = f"`test: {endpoint.hypothesis.test}` cannot take the sampling weights of `data.{key}`."
            yield RuleViolation(("endpoints", name, "hypothesis", "test"), message, "Remove `test`.")


def _validate_verification(plan: Plan) -> Violations:
    path, strata = ("data", "verification"), plan.data.stratum_columns
    if plan.data.weight:
        message = f"`verification` estimates the weights, and `weight: {plan.data.weight}` gives them."
        yield RuleViolation(path, message, "Keep one of them.")
    yield from find_duplicate_labels(path, {"strata": strata})
    if not plan.reference:
        hint = "Add `reference` or, among several `references`, name one in every endpoint."
        yield RuleViolation(path, "`verification` needs a reference, which identifies the verified rows.", hint)
        return
    reference_columns = {
        normalize_label(column) for column in (plan.reference.value, *plan.reference.label_columns) if column
    }
    for column in strata:
        if normalize_label(column) in reference_columns:
            message = f"`{column}` is the reference, which an unverified row does not have."
            yield RuleViolation((*path, "strata"), message, "List the columns that were known before verification.")
