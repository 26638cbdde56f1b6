"""Validation of an endpoint that counts positive results."""

from planlock.designs.binary.rules import BinaryRules
from planlock.designs.hooks.rules import OutcomeRules
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.source import KeyPath
from planlock.protocol.violations import RuleViolation, Violations


class PositiveResultsRules(OutcomeRules):
    requirement = "`metric: positive_rate`"
    input_hints = BinaryRules.input_hints

    def validate_endpoint(self, path: KeyPath, endpoint: Endpoint, plan: Plan) -> Violations:
        if plan.reference and plan.reference.classes:
            message = f"`{endpoint.metric}` needs positive and negative results, and the reference has `classes`."
            yield RuleViolation(path, message, "Use `metric: proportion`, with the model’s column as the `event`.")
