"""Caching of values that are derived from plan sections, which are immutable but not hashable."""

from collections.abc import Callable
from functools import wraps

_MAX_ENTRY_COUNT = 1024


def cache_by_identity[*Arguments, Result](function: Callable[[*Arguments], Result]) -> Callable[[*Arguments], Result]:
    """Cache `function` by the identity of its positional arguments.

    A simulation asks the same plan the same questions in every study. `cached_property` would be wrong here, because
    `model_copy` would carry its value into an edited copy.
    """
    entries: dict[tuple[int, ...], tuple[tuple[*Arguments], Result]] = {}

    @wraps(function)
    def call_cached(*arguments: *Arguments) -> Result:
        key = tuple(map(id, arguments))
        entry = entries.get(key)
        if entry is None:
            if len(entries) >= _MAX_ENTRY_COUNT:
                entries.clear()
            # The entry keeps its arguments alive, so that no other object can get their ids.
            entry = entries[key] = arguments, function(*arguments)
        return entry[1]

    return call_cached
