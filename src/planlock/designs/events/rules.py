"""Validation and defaults for binary events that are read from a column."""

from planlock.designs.hooks.rules import OutcomeRules
from planlock.protocol.conditions import Condition
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.source import KeyPath
from planlock.protocol.violations import RuleViolation, Violations, find_conflicting_conditions, find_duplicate_labels


class EventsRules(OutcomeRules):
    requirement = "`metric: proportion`"
    endpoint_keys = ["event", "non_event"]

    def requires_model(self, endpoint: Endpoint) -> bool:
        return False

    def apply_endpoint_defaults(self, endpoint: Endpoint, plan: Plan) -> Endpoint:
        if endpoint.event and list(endpoint.event.values()) == [("1",)] and not endpoint.non_event:
            return endpoint.model_copy(update={"non_event": ("0",)})
        return endpoint

    def validate_endpoint(self, path: KeyPath, endpoint: Endpoint, plan: Plan) -> Violations:
        if not endpoint.event:
            yield RuleViolation(path, "The event to count is not named.", "Add `event: {COLUMN: [values]}`.")
            return
        ((column, event_values),) = endpoint.event.items()
        if not (endpoint.non_event or isinstance(event_values, Condition)):
            message = f"The values of `{column}` that are not the event are not listed."
            yield RuleViolation(path, message, "Add `non_event: [values]`.")
        outcomes = {"event": event_values, "non_event": endpoint.non_event}
        yield from find_duplicate_labels(path, outcomes)
        yield from find_conflicting_conditions(path, outcomes)
