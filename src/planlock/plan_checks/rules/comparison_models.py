"""Rules on adjusted and stratified comparisons, odds ratios and metrics that exist only as a comparison."""

from planlock.catalogue.specs import PROPORTION_FAMILIES
from planlock.catalogue.trials import LOCATION_SHIFT, STRATIFIED_PROPORTION
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.scalars import normalize_label
from planlock.protocol.source import KeyPath
from planlock.protocol.violations import RuleViolation, Violations

_HINTS_BY_KEY = frozendict(
    adjust="It applies to `proportion`, `mean`, `rate` and `hazard_ratio`.",
    stratify="It applies to `proportion` and `hazard_ratio`. For `mean` or `rate`, use `adjust: {categorical: [...]}`.",
)


def validate_comparison_model(path: KeyPath, endpoint: Endpoint, plan: Plan) -> Violations:
    metric, is_between_groups = endpoint.spec, endpoint.comparison_kind == "unpaired" and not plan.data.reader
    for key in filter(lambda key: getattr(endpoint, key), _HINTS_BY_KEY):
        if key not in metric.adjustment_keys or endpoint.average:
            yield RuleViolation((*path, key), f"`{metric.name}` takes no `{key}`.", _HINTS_BY_KEY[key])
        elif not is_between_groups:
            message = f"`{key}` applies only to a comparison of parallel groups."
            yield RuleViolation((*path, key), message, "Add `between: arms`, or remove it.")
        else:
            yield from _validate_columns((*path, key), endpoint, plan)
    has_proportions = is_between_groups and metric.get_family(endpoint.parameters) in PROPORTION_FAMILIES
    if endpoint.scale == "odds_ratio" and endpoint.comparison_kind != "single" and not has_proportions:
        message = f"An odds ratio compares a proportion between parallel arms, and this `{metric.name}` does not."
        yield RuleViolation((*path, "scale"), message, "Use `difference` or `ratio`.")
    if metric.name == LOCATION_SHIFT and not is_between_groups:
        message = f"`{LOCATION_SHIFT}` is a comparison of parallel arms."
        yield RuleViolation(path, message, "Add `between: arms`, or use `median`.")
    if endpoint.stratify and "stratify" in metric.adjustment_keys and metric.outcome is None:
        hint = "List these columns under `adjust: {categorical: [...]}` instead."
        if metric.comparison_family != STRATIFIED_PROPORTION:
            yield RuleViolation((*path, "stratify"), "The Mantel–Haenszel estimate takes no covariates.", hint)
        elif plan.get_method_selector(endpoint).clustered:
            yield RuleViolation((*path, "stratify"), "The Mantel–Haenszel variance assumes independent rows.", hint)


def _validate_columns(path: KeyPath, endpoint: Endpoint, plan: Plan) -> Violations:
    data, arms = plan.data, plan.arms
    roles = {
        "identifies subjects": (data.id, data.cluster),
        "holds the arm": (arms.column,) if arms else (),
        "names the randomised clusters, each of which is in one arm": (arms.randomised_by,) if arms else (),
        "holds this endpoint’s outcome": (endpoint.column, *(endpoint.event or ())),
        "holds the follow-up": (plan.reference.column, plan.reference.time)
        if endpoint.outcome and plan.reference
        else (),
    }
    columns = endpoint.adjust.columns if endpoint.adjust and path[-1] == "adjust" else endpoint.stratify
    keys = [normalize_label(column) for column in columns]
    for index, (column, key) in enumerate(zip(columns, keys, strict=True)):
        if key in keys[:index]:
            yield RuleViolation(path, f"`{column}` is listed twice.", "Remove one.")
        for role, role_columns in roles.items():
            if key in map(normalize_label, filter(None, role_columns)):
                yield RuleViolation(path, f"`{column}` {role}.", "List only baseline characteristics.")
