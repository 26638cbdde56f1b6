"""Look up the rules of the registered designs, and report the keys that none of the applicable designs reads."""

from collections.abc import Callable, Collection, Iterable

from planlock.designs.hooks.rules import DesignRules, OutcomeRules
from planlock.designs.registry import LAYOUTS, OUTCOME_TYPES, get_layout, get_outcome_type
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.section import Section
from planlock.protocol.source import KeyPath
from planlock.protocol.violations import RuleViolation, Violations
from planlock.protocol.wording import format_list


def list_outcome_rules() -> list[OutcomeRules]:
    """Return the rules of every registered outcome type, in registry order."""
    return [outcome_type.rules() for outcome_type in OUTCOME_TYPES]


def get_outcome_rules(plan: Plan, endpoint: Endpoint) -> OutcomeRules:
    return get_outcome_type(plan, endpoint).rules()


def list_endpoint_rules(plan: Plan, endpoint: Endpoint) -> list[DesignRules]:
    """Return the rules of the plan's layout, then those of the outcome type of `endpoint`."""
    return [get_layout(plan).rules(), get_outcome_rules(plan, endpoint)]


def list_all_rules() -> list[DesignRules]:
    return [*list_outcome_rules(), *(layout.rules() for layout in LAYOUTS)]


def find_unused_keys(
    path: KeyPath,
    section: Section,
    used_keys: Collection[str],
    subject: str,
    get_design_keys: Callable[[DesignRules], Iterable[str]] = lambda rules: (),
) -> Violations:
    """Report each key that is set in `section` and is not in `used_keys`.

    Args:
        path: The key path of `section`.
        section: An endpoint, a model, a reference or an `assume` section.
        used_keys: The field names that apply to `section`.
        subject: The noun phrase for `section` that starts the message.
        get_design_keys: Returns the keys of such a section that a design reads, for the hint.
    """
    for name in section.list_nondefault_keys():
        if name in used_keys:
            continue
        key = type(section).model_fields[name].alias or name
        requirements = [rules.requirement for rules in list_all_rules() if name in get_design_keys(rules)]
        hint = "Remove it."
        if requirements:
            hint += f" It applies only with {format_list(requirements, 'or')}."
        yield RuleViolation((*path, key), f"{subject} takes no `{key}`.", hint)
