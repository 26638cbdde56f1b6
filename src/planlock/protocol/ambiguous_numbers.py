"""Find numbers that have two plausible readings. This needs the typed plan, so it runs after type validation."""

import re
from collections.abc import Iterator
from itertools import groupby

from planlock.errors import Problem
from planlock.protocol.conditions import COMPARISON_KEYS
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.source import KeyPath, ProtocolSource, get_typed_value

# These keys hold a proportion in every section.
_PROPORTION_KEYS = {"prevalence", "target", "min_specificity", "risk_threshold", "confidence", "power", "dropout"}


def find_ambiguous_numbers(source: ProtocolSource, plan: Plan) -> Iterator[Problem]:
    """Yield an error for each percentage of an unknown whole, and each comma that may be a decimal mark."""
    numbers = {path: node.value for path, node in source.scalars.items() if _is_number(plan, path)}
    for path, text in numbers.items():
        if text.strip().endswith("%") and not _is_proportion(path, plan):
            message = f"`{text}` could be meant out of 1 or out of 100, or relative to another number."
            hint = "Write a plain number, in the units of the data or of the metric."
            yield source.create_problem(path, message, hint)
    uses_decimal_comma = any("," in text for text in numbers.values())
    for path, unspaced_commas in source.unspaced_commas.items():
        if (*path, 0) not in numbers:
            continue
        has_spaced_comma = not all(unspaced_commas)
        for index in _find_isolated_commas(unspaced_commas):
            integer_part, fraction_part = numbers[*path, index], numbers[*path, index + 1]
            has_leading_zero = re.fullmatch(r"\D?0", integer_part) or re.match(r"0\d", fraction_part)
            if uses_decimal_comma or has_spaced_comma or has_leading_zero:
                message = f"`{integer_part},{fraction_part}` could be one number or two."
                hint = f"Write {integer_part}.{fraction_part} for one, or put a space after the comma."
                yield source.create_problem(path, message, hint)


def _find_isolated_commas(unspaced_commas: list[bool]) -> Iterator[int]:
    """Yield the index of each unspaced comma that joins exactly two numbers. Three cannot be one number."""
    for is_unspaced, group in groupby(range(len(unspaced_commas)), unspaced_commas.__getitem__):
        indices = list(group)
        if is_unspaced and len(indices) == 1:
            yield indices[0]


def _is_number(plan: Plan, path: KeyPath) -> bool:
    value = get_typed_value(plan, path)
    if isinstance(value, tuple) and len(value) == 1:  # A list of one value that is written without brackets.
        value = value[0]
    return isinstance(value, float)


def _is_proportion(path: KeyPath, plan: Plan) -> bool:
    """Return whether the number at `path` is a proportion, so that 5% can only mean 0.05."""
    if path[-1] in COMPARISON_KEYS:
        return False
    if path[-1] in _PROPORTION_KEYS:
        return True
    match path:
        case ("models", str(name), *_) if name in plan.models:
            return plan.models[name].probability is not None
        case ("endpoints", str(name), *_) if name in plan.endpoints:
            return _is_on_unit_scale(plan.endpoints[name])
        case ("subgroups", str(name), "hypothesis", *_) if name in plan.subgroups:
            primary_names = [key for key, endpoint in plan.endpoints.items() if endpoint.role == "primary"]
            endpoint_names = plan.subgroups[name].endpoints or primary_names
            return all(_is_on_unit_scale(plan.endpoints[key]) for key in endpoint_names if key in plan.endpoints)
    return path[0] in ("testing", "sample_size")


def _is_on_unit_scale(endpoint: Endpoint) -> bool:
    return endpoint.scale == "difference" and endpoint.spec.bounds[1] <= 1
