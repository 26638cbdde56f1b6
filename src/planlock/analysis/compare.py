"""Compare stored findings with recomputed ones."""

import math
from collections.abc import Collection, Iterator

from pydantic import BaseModel

from planlock.results.estimate import Estimate
from planlock.results.record import ProseMarker, Record
from planlock.results.releases import is_added_after

# Far below any printed digit, and far above the last bits that differ between processors and library versions.
RELATIVE_TOLERANCE = 1e-8
ABSOLUTE_TOLERANCE = 1e-10


def find_differences(
    stored: BaseModel, recomputed: BaseModel, ignored_fields: Collection[str] = (), release: str | None = None
) -> list[str]:
    """Return one message for each difference. Floats agree within the tolerance, and all other values exactly.

    `ignored_fields` names top-level fields. `release` is the planlock version that wrote `stored`, and defaults to the
    running one. Only a field that `release` did not know may be missing from `stored`.
    """
    return list(_compare_records(stored, recomputed, "", release, ignored_fields))


def _compare_records(
    stored: BaseModel, recomputed: BaseModel, prefix: str, release: str | None, ignored_fields: Collection[str] = ()
) -> Iterator[str]:
    for name, field in type(recomputed).model_fields.items():
        if name in ignored_fields or ProseMarker in field.metadata:
            continue
        is_missing = name not in stored.model_fields_set
        if is_missing and isinstance(recomputed, Record) and is_added_after(release, type(recomputed), name):
            continue
        recomputed_value = _get_recomputed_value(stored, recomputed, name)
        yield from _compare_values(getattr(stored, name), recomputed_value, prefix + name, release)


def _compare_values(stored: object, recomputed: object, key: str, release: str | None) -> Iterator[str]:
    if isinstance(stored, BaseModel) and isinstance(recomputed, BaseModel):
        yield from _compare_records(stored, recomputed, f"{key}.", release)
    elif isinstance(stored, dict) and isinstance(recomputed, dict):
        for name in stored | recomputed:
            yield from _compare_values(stored.get(name), recomputed.get(name), f"{key}.{name}", release)
    elif isinstance(stored, tuple) and isinstance(recomputed, tuple) and len(stored) == len(recomputed):
        for index, (stored_item, recomputed_item) in enumerate(zip(stored, recomputed, strict=True)):
            yield from _compare_values(stored_item, recomputed_item, f"{key}[{index}]", release)
    elif not _is_equal(stored, recomputed):
        yield f"{key}: stored {_format_value(stored)}, recomputed {_format_value(recomputed)}"


def _get_recomputed_value(stored: BaseModel, recomputed: BaseModel, name: str) -> object:
    """A later release may offer more `other_intervals`, so those are matched by method and confidence level."""
    if name == "other_intervals" and isinstance(stored, Estimate) and isinstance(recomputed, Estimate):
        intervals = {(interval.method, interval.confidence): interval for interval in recomputed.other_intervals}
        return tuple(intervals.get((interval.method, interval.confidence)) for interval in stored.other_intervals)
    return getattr(recomputed, name)


def _is_equal(stored: object, recomputed: object) -> bool:
    if isinstance(stored, float) and isinstance(recomputed, float):
        return math.isclose(stored, recomputed, rel_tol=RELATIVE_TOLERANCE, abs_tol=ABSOLUTE_TOLERANCE)
    return stored == recomputed


def _format_value(value: object) -> str:
    match value:
        case None:
            return "nothing"
        case tuple():
            return f"{len(value)} entries"
        case BaseModel() | dict():
            return "an entry"
    return str(value)
