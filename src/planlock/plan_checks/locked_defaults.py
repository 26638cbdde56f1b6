"""Resolve an amended protocol without changing the defaults that an earlier version locked."""

from typing import Any, NamedTuple

from planlock.plan_checks.resolve import resolve_plan
from planlock.protocol.plan import Plan
from planlock.protocol.section import Section

# `lock` computes these keys from files after resolution, so they are not defaults.
_FILE_DERIVED_KEYS = frozenset({"threshold", "tuned", "sha256", "data_sha256"})
_ABSENT = object()


class _Versions(NamedTuple):
    """The values at one key path in five plans, each `_ABSENT` if that plan does not have the key."""

    resolved: Any
    """The amended protocol, resolved by this release."""
    baseline: Any
    """The locked protocol, resolved by this release."""
    locked: Any
    """The locked protocol, resolved by the release that locked it."""
    written: Any
    locked_written: Any

    def get_child(self, key: str | int) -> _Versions:
        resolved_values = (_get_entry(value, key) for value in (self.resolved, self.baseline, self.locked))
        written_values = (_get_written_entry(value, key) for value in (self.written, self.locked_written))
        return _Versions(*resolved_values, *written_values)


def resolve_amended_plan(written: Plan, locked_written: Plan, locked: Plan) -> Plan:
    """Resolve `written`, and keep each default of `locked` on which the author's edits have no effect.

    A default is resolved again only if the author added, changed or removed its key, or if an edit changes what this
    release would choose (a new `cluster` changes the method, and a new `alpha` the confidence level). Tuned thresholds
    and file digests are not copied.

    Args:
        written: The amended protocol, as written. It must be valid.
        locked_written: The latest locked version, as written (`as-written.json`).
        locked: The latest locked version, resolved (`plan.json`).
    """
    resolved = resolve_plan(written)
    merged = _merge_versions(_Versions(resolved, resolve_plan(locked_written), locked, written, locked_written))
    return _reset_inapplicable_methods(merged, resolved, locked)


def _get_entry(container: Any, key: str | int) -> Any:
    if isinstance(container, Section):
        return getattr(container, str(key), _ABSENT)
    if isinstance(container, tuple):
        container = dict(enumerate(container))
    return container.get(key, _ABSENT) if isinstance(container, dict) else _ABSENT


def _get_written_entry(container: Any, key: str | int) -> Any:
    if isinstance(container, Section) and key not in container.model_fields_set:
        return _ABSENT
    return _get_entry(container, key)


def _merge_versions(versions: _Versions) -> Any:
    resolved = versions.resolved
    if versions.locked is _ABSENT or versions.locked == versions.baseline:
        return resolved
    if isinstance(resolved, Section) and isinstance(versions.locked, Section):
        names = [name for name in type(resolved).model_fields if name not in _FILE_DERIVED_KEYS]
        return resolved.model_copy(update={name: _merge_versions(versions.get_child(name)) for name in names})
    if isinstance(resolved, dict) and isinstance(versions.locked, dict):
        return {key: _merge_versions(versions.get_child(key)) for key in resolved}
    if isinstance(resolved, tuple) and any(isinstance(entry, Section) for entry in resolved):
        return tuple(_merge_versions(versions.get_child(index)) for index in range(len(resolved)))
    is_unaffected = resolved == versions.baseline and versions.written == versions.locked_written
    return versions.locked if is_unaffected else resolved


def _reset_inapplicable_methods(merged: Plan, resolved: Plan, locked: Plan) -> Plan:
    """Use the methods of `resolved` for each endpoint whose method selector differs from the one in `locked`.

    Two selectors can share this release's default although the locked method supports only one of them.
    """
    changed_names = {
        name
        for name, endpoint in merged.endpoints.items()
        if name in locked.endpoints
        and merged.get_method_selector(endpoint) != locked.get_method_selector(locked.endpoints[name])
    }
    endpoints = dict(merged.endpoints)
    for name in changed_names:
        methods = resolved.endpoints[name].model_dump(include={"interval", "side_interval"})
        endpoints[name] = endpoints[name].model_copy(update=methods)
    subgroups = {}
    for name, subgroup in merged.subgroups.items():
        methods = {key: method for key, method in resolved.subgroups[name].intervals.items() if key in changed_names}
        subgroups[name] = subgroup.model_copy(update={"intervals": subgroup.intervals | methods})
    return merged.model_copy(update={"endpoints": endpoints, "subgroups": subgroups})
