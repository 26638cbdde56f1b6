"""Rules that span several keys of a protocol."""

from planlock.designs.registry import get_layout
from planlock.plan_checks.design_rules import list_outcome_rules
from planlock.plan_checks.resolve import apply_defaults
from planlock.plan_checks.rules.bounds import validate_bounds
from planlock.plan_checks.rules.data import validate_data
from planlock.plan_checks.rules.derived import validate_derived_columns
from planlock.plan_checks.rules.endpoints import validate_endpoints
from planlock.plan_checks.rules.evidence import validate_evidence
from planlock.plan_checks.rules.indeterminate import validate_indeterminate_labels
from planlock.plan_checks.rules.inputs import validate_inputs
from planlock.plan_checks.rules.levels import validate_levels
from planlock.plan_checks.rules.sampling import validate_sampling, validate_stratifying_models
from planlock.plan_checks.rules.sizing import validate_level_proportions, validate_sizing
from planlock.plan_checks.rules.stages import validate_stages
from planlock.plan_checks.rules.subgroups import validate_subgroups
from planlock.plan_checks.rules.views import locate_violation, validate_view_keys, validate_view_usage
from planlock.protocol.plan import Plan
from planlock.protocol.views import list_views
from planlock.protocol.violations import Violations

_VALIDATORS = (
    validate_data,
    validate_sampling,
    validate_inputs,
    validate_endpoints,
    validate_evidence,
    validate_sizing,
    validate_bounds,
)


def validate_plan(written: Plan) -> Violations:
    """Yield every rule violation of `written`, a plan whose defaults are not yet resolved."""
    plan = apply_defaults(written)
    yield from validate_derived_columns(plan)
    yield from validate_levels(plan)
    yield from validate_stratifying_models(plan)
    yield from dict.fromkeys(validate_indeterminate_labels(plan))
    view_violations = list(validate_view_keys(plan))
    yield from view_violations
    if view_violations:
        return
    yield from validate_view_usage(plan)
    # Views share sections, so they can repeat a violation.
    yield from dict.fromkeys(
        locate_violation(violation, view, plan) for view in list_views(plan) for violation in _validate_view(view.plan)
    )
    yield from validate_level_proportions(plan)
    subgroup_violations = list(validate_subgroups(plan))
    yield from subgroup_violations
    # The hypotheses of an invalid subgroup cannot be listed.
    yield from validate_stages(plan, has_valid_subgroups=not subgroup_violations)


def _validate_view(plan: Plan) -> Violations:
    for rules in (get_layout(plan).rules(), *list_outcome_rules()):
        yield from rules.validate_plan(plan)
    for validate_section in _VALIDATORS:
        yield from validate_section(plan)
