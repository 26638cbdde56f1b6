"""Read a protocol file into a plan, and report all of its errors together."""

from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from planlock.errors import Problem, ProtocolError
from planlock.plan_checks.rules import validate_plan
from planlock.protocol.ambiguous_numbers import find_ambiguous_numbers
from planlock.protocol.ambiguous_text import find_ambiguous_text
from planlock.protocol.plan import Plan
from planlock.protocol.source import KeyPath, ProtocolSource, read_source
from planlock.protocol.validation_errors import convert_validation_error, get_key_path

MAX_LISTED_ERRORS = 50
PLACEHOLDER = "<choose>"
"""What a draft holds where the user must decide."""
# Without a malformed entry of one of these sections, the rest of the plan can still be validated.
_SECTIONS_WITH_REMOVABLE_ENTRIES = ("endpoints", "subgroups", "study", "testing")


def read_protocol(path: Path, *, apply_rules: bool = True) -> Plan:
    """Return the plan in `path` as written, with no default resolved. Raise `ProtocolError` if it is invalid.

    Args:
        path: The protocol file.
        apply_rules: Whether to check for ambiguous values and to apply the rules across keys. Pass false for a
            locked protocol, which must still run after a later release has tightened the rules.
    """
    source = read_source(path)
    if not (isinstance(source.values, dict) and source.values):
        raise ProtocolError(
            f"{path}: This holds no keys, so it is no protocol. `planlock init` writes one to start from."
        )
    if apply_rules and (paths := list(_iter_placeholder_paths(source.values, ()))):
        hint = "Replace it with your choice; the comment beside it explains."
        raise ProtocolError.from_problems(
            [source.create_problem(key, f"This is still {PLACEHOLDER}.", hint) for key in paths]
        )
    problems, omitted_count = list(source.problems), 0
    try:
        plan = Plan.model_validate(source.values)
    except ValidationError as validation_error:
        errors = _drop_secondary_errors(validation_error.errors())
        problems += [convert_validation_error(error, source) for error in errors[:MAX_LISTED_ERRORS]]
        omitted_count = len(errors[MAX_LISTED_ERRORS:])
        problems += _validate_remaining_keys(source, errors)
    else:
        if apply_rules:
            # The rules are skipped after an ambiguous value, which could be the only cause of their violations.
            ambiguities = [*find_ambiguous_numbers(source, plan), *find_ambiguous_text(source, plan)]
            problems += ambiguities or [source.create_problem(*violation) for violation in validate_plan(plan)]
        if not problems:
            return plan
    problems.sort(key=lambda problem: problem.line or 0)
    omitted_count += len(problems[MAX_LISTED_ERRORS:])
    raise ProtocolError.from_problems(problems[:MAX_LISTED_ERRORS], omitted_count)


def _iter_placeholder_paths(value: object, path: KeyPath) -> Iterator[KeyPath]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _iter_placeholder_paths(item, (*path, key))
    elif value == PLACEHOLDER or (isinstance(value, list) and PLACEHOLDER in value):
        yield path


def _drop_secondary_errors(errors: list[ErrorDetails]) -> list[ErrorDetails]:
    """Drop the `too_short` error that pydantic adds to a list whose only entry is malformed."""
    parent_paths = {error["loc"][:-1] for error in errors}
    return [error for error in errors if not (error["type"] == "too_short" and error["loc"] in parent_paths)]


def _get_removable_path(error: ErrorDetails) -> KeyPath:
    """Return the key whose removal resolves `error`, or () if the plan cannot be validated without it."""
    path = get_key_path(error)
    if error["type"] == "extra_forbidden":
        return path
    return path[:2] if path and path[0] in _SECTIONS_WITH_REMOVABLE_ENTRIES else ()


def _validate_remaining_keys(source: ProtocolSource, errors: list[ErrorDetails]) -> list[Problem]:
    """Apply the rules to the plan without the keys that have `errors`, if that plan is well formed."""
    removed_paths = {_get_removable_path(error) for error in errors}
    if () in removed_paths:
        return []
    values = deepcopy(source.values)
    for path in sorted(removed_paths, key=len, reverse=True):
        parent = values
        for key in path[:-1]:
            parent = parent.get(key) if isinstance(parent, dict) else None
        if isinstance(parent, dict):
            parent.pop(path[-1], None)
    try:
        plan = Plan.model_validate(values)
    except ValidationError:
        return []
    # A section can violate a rule only because a key was removed from it.
    modified_paths = {path[:-1] for path in removed_paths}
    violations = [violation for violation in validate_plan(plan) if violation.path not in modified_paths]
    return [source.create_problem(*violation) for violation in violations]
