"""A reference with several classes, against a model's label or class probabilities."""

from planlock.designs.base import OutcomeType
lazy from planlock.designs.multiclass.descriptives import MulticlassDescriber
lazy from planlock.designs.multiclass.listing import MulticlassLister
lazy from planlock.designs.multiclass.load import MulticlassLoader
lazy from planlock.designs.multiclass.report import MulticlassReporter
lazy from planlock.designs.multiclass.rules import MulticlassRules
lazy from planlock.designs.multiclass.samples import MulticlassSampler
lazy from planlock.designs.multiclass.simulate import MulticlassSimulator

MULTICLASS = OutcomeType(
    name="multiclass",
    matches_endpoint=lambda plan, endpoint: (
        bool(plan.reference and plan.reference.classes) and endpoint.spec.input_kind in ("call", "score", "probability")
    ),
    matches_model=lambda plan, model: bool(
        model.probabilities or (model.label and plan.reference and plan.reference.classes)
    ),
    rules=lambda: MulticlassRules(),
    loader=lambda: MulticlassLoader(),
    sampler=lambda: MulticlassSampler(),
    describer=lambda: MulticlassDescriber(),
    simulator=lambda: MulticlassSimulator(),
    reporter=lambda: MulticlassReporter(),
    lister=lambda: MulticlassLister(),
)
