"""A hypothesis as one or two one-sided nulls. Only this module orients directions and margins."""

from typing import NamedTuple

from planlock.catalogue.specs import Scale, Side
from planlock.protocol.endpoint import Endpoint, Hypothesis


class Null(NamedTuple):
    """Rejected when the data show that the true value lies on `side` of `value`."""

    value: float
    side: Side


def get_better_side(endpoint: Endpoint) -> Side:
    return Side.from_better(endpoint.better)


def get_null_hypotheses(endpoint: Endpoint) -> tuple[Null, ...]:
    """Return the nulls that must all be rejected for the endpoint's hypothesis to be met."""
    return (
        orient_hypothesis(endpoint.hypothesis, get_better_side(endpoint), endpoint.scale) if endpoint.hypothesis else ()
    )


def orient_hypothesis(hypothesis: Hypothesis, better: Side, scale: Scale) -> tuple[Null, ...]:
    margin = hypothesis.margin or 0.0
    if scale != "difference":
        centre = 1.0
        low, high = sorted((margin, 1 / margin)) if margin else (centre, centre)
    else:
        centre = hypothesis.goal or 0.0
        # Rounded so that 0.8 - 0.05 is the 0.75 that the author means.
        low, high = (float(f"{value:.14g}") for value in (centre - margin, centre + margin))
    if hypothesis.type == "equivalence":
        return Null(low, Side.ABOVE), Null(high, Side.BELOW)
    worse = low if better is Side.ABOVE else high
    return (Null(centre if hypothesis.type == "superiority" else worse, better),)
