"""A positive or negative reference, against a model's label, score or probability."""

from planlock.designs.base import OutcomeType
lazy from planlock.designs.binary.descriptives import BinaryDescriber
lazy from planlock.designs.binary.listing import BinaryLister
lazy from planlock.designs.binary.load import BinaryLoader
lazy from planlock.designs.binary.report import BinaryReporter
lazy from planlock.designs.binary.rules import BinaryRules
lazy from planlock.designs.binary.samples import BinarySampler
lazy from planlock.designs.binary.simulate import BinarySimulator

BINARY = OutcomeType(
    name="binary",
    matches_endpoint=lambda plan, endpoint: endpoint.spec.input_kind in ("call", "score", "probability"),
    matches_model=lambda plan, model: bool(model.label or model.score or model.probability),
    rules=lambda: BinaryRules(),
    loader=lambda: BinaryLoader(),
    sampler=lambda: BinarySampler(),
    describer=lambda: BinaryDescriber(),
    simulator=lambda: BinarySimulator(),
    reporter=lambda: BinaryReporter(),
    lister=lambda: BinaryLister(),
)
