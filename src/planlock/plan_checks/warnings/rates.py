"""Warnings on an endpoint that is printed as a rate."""

from collections.abc import Iterator

from planlock.protocol.plan import Plan
from planlock.protocol.wording import format_number

# A goal or margin of this size, for a proportion rare enough to be printed per 1,000, was probably typed per 1,000.
_MIN_SUSPICIOUS_PROPORTION = 0.05
# Per 100, smaller values are usual. A proportion's own range refuses most larger ones, but a rate has no upper bound.
_MIN_SUSPICIOUS_RATE_PER_100 = 1.0


def collect_rate_warnings(plan: Plan) -> Iterator[str]:
    for name, endpoint in plan.endpoints.items():
        hypothesis, per = endpoint.hypothesis, endpoint.per
        if not (hypothesis and per and endpoint.scale == "difference"):
            continue
        min_value = _MIN_SUSPICIOUS_PROPORTION if per > 100 else _MIN_SUSPICIOUS_RATE_PER_100
        for key, value in (("goal", hypothesis.goal), ("margin", hypothesis.margin)):
            if value and abs(value) >= min_value:
                yield (
                    f"Endpoint `{name}`: `per` changes only how results print, so `{key}: {format_number(value)}` "
                    f"is {format_number(value * per)} per {per:,}. For {format_number(value)} per {per:,}, write "
                    f"{value / per:.12f}".rstrip("0")
                    + "."
                )
