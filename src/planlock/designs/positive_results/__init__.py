"""A model's positive results, counted without a reference. The binary outcome type reads the model itself."""

from planlock.designs.base import OutcomeType
lazy from planlock.designs.binary.simulate import BinarySimulator
lazy from planlock.designs.events.descriptives import EventsDescriber
lazy from planlock.designs.positive_results.load import PositiveResultsLoader
lazy from planlock.designs.positive_results.rules import PositiveResultsRules
lazy from planlock.designs.positive_results.samples import PositiveResultsSampler

POSITIVE_RESULTS = OutcomeType(
    name="positive_results",
    matches_endpoint=lambda plan, endpoint: endpoint.spec.ignores_reference,
    matches_model=lambda plan, model: False,
    rules=lambda: PositiveResultsRules(),
    loader=lambda: PositiveResultsLoader(),
    sampler=lambda: PositiveResultsSampler(),
    describer=lambda: EventsDescriber(),
    simulator=lambda: BinarySimulator(),
)
