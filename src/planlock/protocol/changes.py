"""The field-by-field difference between two plans."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from planlock.protocol.section import is_named_list


class Change(NamedTuple):
    key: str
    before: Any
    after: Any

    def __str__(self) -> str:
        return f"{self.key}: {self.description}"

    @property
    def description(self) -> str:
        before, after = (
            json.dumps(_drop_empty_values(value), ensure_ascii=False) for value in (self.before, self.after)
        )
        if self.before is None:
            return f"added as {after}"
        return f"removed (was {before})" if self.after is None else f"was {before}, now {after}"


def _drop_empty_values(value: Any) -> Any:
    """Return `value` without the keys that hold None or an empty collection."""
    if isinstance(value, dict):
        return {key: _drop_empty_values(entry) for key, entry in value.items() if entry not in (None, [], {})}
    return value


def diff_plans(before: Any, after: Any, key: str = "") -> Iterator[Change]:
    """Yield the differences between two plans in JSON form. `key` is the dotted path of both values."""
    if is_named_list(before) and is_named_list(after):
        before, after = ({entry["id"]: entry for entry in entries} for entries in (before, after))
        if [name for name in before if name in after] != [name for name in after if name in before]:
            yield Change(f"{key} (order)", list(before), list(after))
    if isinstance(before, dict) and isinstance(after, dict):
        for name in before | after:
            yield from diff_plans(before.get(name), after.get(name), f"{key}.{name}" if key else name)
    elif before != after:
        yield Change(key, before, after)
