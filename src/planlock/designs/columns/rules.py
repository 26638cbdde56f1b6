"""Validation and warnings for an endpoint that summarises a column."""

from collections.abc import Iterator

from planlock.designs.hooks.rules import OutcomeRules
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.scalars import normalize_label
from planlock.protocol.source import KeyPath
from planlock.protocol.violations import RuleViolation, Violations


class ColumnsRules(OutcomeRules):
    requirement = "a summary of a `column`, such as `metric: mean`"
    endpoint_keys = ["column", "unit"]

    def requires_model(self, endpoint: Endpoint) -> bool:
        return False

    def list_assumption_keys(self, endpoint: Endpoint) -> Iterator[str]:
        if endpoint.spec.assumes_sd:
            yield "sd"

    def validate_endpoint(self, path: KeyPath, endpoint: Endpoint, plan: Plan) -> Violations:
        data = plan.data
        identifier_columns = {normalize_label(column) for column in (data.id, data.cluster, data.reader) if column}
        if normalize_label(str(endpoint.column)) in identifier_columns:
            message = f"`{endpoint.column}` holds identifiers, not measurements."
            yield RuleViolation((*path, "column"), message, "Name a column of numbers.")
        if data.roll_up == "any_positive":
            message = f"`roll_up: any_positive` cannot combine the numbers in `{endpoint.column}`."
            yield RuleViolation((*path, "column"), message, "Use `maximum` or `mean`.")
