"""Validation and defaults for measures that are computed from segmentation masks."""

from planlock.catalogue.measures import MEASURES, split_measure_name
from planlock.designs.continuous.rules import ContinuousRules
from planlock.errors import suggest_choice
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.masks import Masks
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
from planlock.protocol.source import KeyPath
from planlock.protocol.violations import RuleViolation, Violations


class SegmentationRules(ContinuousRules):
    requirement = "a model with `mask`"
    accepts_indeterminate_condition = False
    output_keys = ["mask"]
    model_keys = ["measures"]
    reference_source_keys = ["mask"]

    def apply_plan_defaults(self, plan: Plan) -> Plan:
        """List under `measures` the measures that the endpoints use of each model with `mask`.

        Dice is always listed, so that the report can count the cases without any overlap.
        """
        if not _has_mask_model(plan):
            return plan
        masks, models = plan.masks or Masks(), dict(plan.models)
        dice_names = [f"{structure}.dice" for structure in masks.structures] or ["dice"]
        for name, model in plan.models.items():
            if not model.mask:
                continue
            endpoints = [endpoint for endpoint in plan.endpoints.values() if name in endpoint.model_names]
            measure_names = dice_names + [endpoint.measure for endpoint in endpoints if endpoint.measure]
            measures = dict.fromkeys(measure_names, model.mask) | model.measures
            models[name] = model.model_copy(update={"measures": measures})
        return plan.model_copy(update={"masks": masks, "models": models})

    def validate_plan(self, plan: Plan) -> Violations:
        if not _has_mask_model(plan):
            if plan.masks:
                hint = "Add `mask: COLUMN` to one, or remove this section."
                yield RuleViolation(("masks",), "No model has a `mask`.", hint)
        elif not (plan.reference and plan.reference.mask):
            yield RuleViolation(("reference",), "Masks need reference masks.", "Add `reference: {mask: COLUMN}`.")
        masks = plan.masks or Masks()
        if masks.both_empty == "exclude" and (plan.data.roll_up or plan.data.reader):
            message = "`exclude` cannot be combined with `data.roll_up` or `data.reader`, which need every row."
            yield RuleViolation(("masks", "both_empty"), message, "Use `perfect` or `failure`.")
        for structure, labels in masks.structures.items():
            for label in sorted(set(labels) & set(masks.ignore)):
                message = f"Label {label} is ignored, but it is also part of the structure `{structure}`."
                yield RuleViolation(("masks", "ignore"), message, "Remove it from one of the two lists.")

    def validate_model(self, path: KeyPath, model: Model, plan: Plan) -> Violations:
        if plan.reference and model.mask == plan.reference.mask:
            yield RuleViolation(path, f"`{model.mask}` is the reference's own column.", "Name the model's column.")
        if set(model.measures.values()) - {model.mask}:
            yield RuleViolation((*path, "measures"), "The measures come from the masks.", "Remove `measures`.")

    def validate_endpoint(self, path: KeyPath, endpoint: Endpoint, plan: Plan) -> Violations:
        if not endpoint.measure:
            return
        path, masks = (*path, "measure"), plan.masks or Masks()
        structure, kind = split_measure_name(endpoint.measure)
        if kind not in MEASURES:
            yield RuleViolation(path, f"`{kind}` cannot be computed from masks.", suggest_choice(kind, MEASURES))
        elif masks.structures and structure not in masks.structures:
            hint = suggest_choice(endpoint.measure, [f"{name}.{kind}" for name in masks.structures])
            yield RuleViolation(path, f"`{endpoint.measure}` must name one of the structures.", hint)
        elif structure and not masks.structures:
            hint = "List its labels under `masks.structures`."
            yield RuleViolation(path, f"There is no structure `{structure}`.", hint)
        if kind == "surface_dice" and masks.tolerance is None:
            hint = "Add `tolerance`, in millimetres, under `masks`."
            yield RuleViolation(path, "Surface Dice needs a tolerance.", hint)


def _has_mask_model(plan: Plan) -> bool:
    return any(model.mask for model in plan.models.values())
