"""Lesion detection: marks that are matched to the lesions of each case."""

from planlock.catalogue.detection import MARK_INPUT_KINDS
from planlock.designs.base import OutcomeType
lazy from planlock.designs.detection.descriptives import DetectionDescriber
lazy from planlock.designs.detection.listing import DetectionLister
lazy from planlock.designs.detection.load import DetectionLoader
lazy from planlock.designs.detection.report import DetectionReporter
lazy from planlock.designs.detection.rules import DetectionRules
lazy from planlock.designs.detection.samples import DetectionSampler
lazy from planlock.designs.detection.simulate import DetectionSimulator

DETECTION = OutcomeType(
    name="detection",
    matches_endpoint=lambda plan, endpoint: endpoint.spec.input_kind in MARK_INPUT_KINDS,
    matches_model=lambda plan, model: bool(model.marks),
    rules=lambda: DetectionRules(),
    loader=lambda: DetectionLoader(),
    sampler=lambda: DetectionSampler(),
    describer=lambda: DetectionDescriber(),
    simulator=lambda: DetectionSimulator(),
    reporter=lambda: DetectionReporter(),
    lister=lambda: DetectionLister(),
)
