"""Per-case measures that are computed from a model's masks and the reference masks."""

from planlock.designs.base import OutcomeType
lazy from planlock.designs.continuous.samples import ContinuousSampler
lazy from planlock.designs.segmentation.descriptives import SegmentationDescriber
lazy from planlock.designs.segmentation.load import SegmentationLoader
lazy from planlock.designs.segmentation.report import SegmentationReporter
lazy from planlock.designs.segmentation.rules import SegmentationRules
lazy from planlock.designs.segmentation.simulate import SegmentationSimulator

SEGMENTATION = OutcomeType(
    name="segmentation",
    matches_endpoint=lambda plan, endpoint: (
        endpoint.spec.input_kind == "measure"
        and any(model.mask for name, model in plan.models.items() if name in endpoint.model_names)
    ),
    matches_model=lambda plan, model: bool(model.mask),
    rules=lambda: SegmentationRules(),
    loader=lambda: SegmentationLoader(),
    sampler=lambda: ContinuousSampler(),
    describer=lambda: SegmentationDescriber(),
    simulator=lambda: SegmentationSimulator(),
    reporter=lambda: SegmentationReporter(),
)
