"""Binary events that are read from a column, with no model and no reference."""

from planlock.designs.base import OutcomeType
lazy from planlock.designs.events.descriptives import EventsDescriber
lazy from planlock.designs.events.load import EventsLoader
lazy from planlock.designs.events.rules import EventsRules
lazy from planlock.designs.events.samples import EventsSampler
lazy from planlock.designs.events.simulate import EventsSimulator

EVENTS = OutcomeType(
    name="events",
    matches_endpoint=lambda plan, endpoint: endpoint.spec.input_kind == "event",
    matches_model=lambda plan, model: False,
    rules=lambda: EventsRules(),
    loader=lambda: EventsLoader(),
    sampler=lambda: EventsSampler(),
    describer=lambda: EventsDescriber(),
    simulator=lambda: EventsSimulator(),
)
