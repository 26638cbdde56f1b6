"""Numeric outputs: values against a numeric reference, and per-case measures."""

from planlock.designs.base import OutcomeType
lazy from planlock.designs.continuous.descriptives import ContinuousDescriber
lazy from planlock.designs.continuous.load import ContinuousLoader
lazy from planlock.designs.continuous.report import ContinuousReporter
lazy from planlock.designs.continuous.rules import ContinuousRules
lazy from planlock.designs.continuous.samples import ContinuousSampler
lazy from planlock.designs.continuous.simulate import ContinuousSimulator

CONTINUOUS = OutcomeType(
    name="continuous",
    matches_endpoint=lambda plan, endpoint: endpoint.spec.input_kind in ("value", "measure"),
    matches_model=lambda plan, model: bool(model.value or model.measures),
    rules=lambda: ContinuousRules(),
    loader=lambda: ContinuousLoader(),
    sampler=lambda: ContinuousSampler(),
    describer=lambda: ContinuousDescriber(),
    simulator=lambda: ContinuousSimulator(),
    reporter=lambda: ContinuousReporter(),
)
