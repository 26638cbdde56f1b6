"""How rows without a usable output are counted."""

from typing import Literal, NamedTuple, Self

from planlock.protocol.data import Data, Policy
from planlock.protocol.endpoint import Endpoint

MissingDataKind = Literal["missing", "indeterminate"]


class Policies(NamedTuple):
    missing: Policy
    indeterminate: Policy

    @classmethod
    def from_data_section(cls, data: Data) -> Self:
        # Under `refuse`, no row that an endpoint uses is missing by the time of the analysis.
        return cls("exclude" if data.on_missing == "refuse" else data.on_missing, data.on_indeterminate or "exclude")


def is_policy_applicable(policy: Policy, endpoint: Endpoint) -> bool:
    """Return whether `policy` defines a value to impute for the metric of `endpoint`."""
    if policy == "exclude":
        return True
    if policy == "worst_case":
        return endpoint.spec.has_worst_case and endpoint.better is not None
    is_binary = endpoint.spec.input_kind in ("call", "score", "probability") and not endpoint.average
    return endpoint.spec.has_worst_case and is_binary
