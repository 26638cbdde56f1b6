"""Validation of an endpoint whose metric is a rate."""

from collections.abc import Iterator
from typing import override

from planlock.designs.columns.rules import ColumnsRules
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.source import KeyPath
from planlock.protocol.violations import RuleViolation, Violations


class RatesRules(ColumnsRules):
    requirement = "`metric: rate`"
    endpoint_keys = [*ColumnsRules.endpoint_keys, "exposure"]

    @override
    def list_assumption_keys(self, endpoint: Endpoint) -> Iterator[str]:
        yield from ("exposure", "dispersion")

    @override
    def validate_endpoint(self, path: KeyPath, endpoint: Endpoint, plan: Plan) -> Violations:
        if not (endpoint.column and endpoint.exposure):
            hint = "Add `column` for each row’s number of events, and `exposure` for its time at risk."
            yield RuleViolation(path, "`rate` needs `column` and `exposure`.", hint)
        elif plan.data.roll_up:
            message = f"`roll_up: {plan.data.roll_up}` cannot combine counts and exposures."
            yield RuleViolation(path, message, "Add `roll_up: none` to this endpoint.")
        else:
            yield from super().validate_endpoint(path, endpoint, plan)
        if endpoint.bounds:
            yield RuleViolation((*path, "bounds"), "A rate has no upper bound.", "Remove it.")
