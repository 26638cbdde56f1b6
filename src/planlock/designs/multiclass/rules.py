"""Validation and defaults for outcomes with several classes."""

from collections.abc import Iterator, Mapping

from planlock.catalogue.classes import MAX_CLASS_COUNT, OVERALL, get_supported_averages
from planlock.designs.binary.rules import BinaryRules
from planlock.errors import suggest_choice
from planlock.protocol.conditions import ValueSet
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
from planlock.protocol.reference import Reference
from planlock.protocol.scalars import normalize_label
from planlock.protocol.source import KeyPath
from planlock.protocol.violations import RuleViolation, Violations, find_duplicate_labels
from planlock.protocol.wording import format_list

_NO_CLASSES_MESSAGE = "The reference lists no classes."
_NO_CLASSES_HINT = "List them as `classes` under `reference`, or remove this."


class MulticlassRules(BinaryRules):
    requirement = "several classes (`classes` and `column` under `reference`)"
    output_keys = ["label", "probabilities"]
    model_keys = []
    accepts_indeterminate_condition = False
    endpoint_keys = ["class_", "average"]
    reference_keys = ["classes"]

    def list_keys_excluding_weights(self, plan: Plan) -> list[str]:
        return ["reference.classes"] if plan.reference and plan.reference.classes else []

    def matches_reference(self, reference: Reference) -> bool:
        return bool(reference.classes) and super().matches_reference(reference)

    def apply_endpoint_defaults(self, endpoint: Endpoint, plan: Plan) -> Endpoint:
        classes = {normalize_label(name): name for name in _get_classes(plan)}
        if endpoint.class_:
            class_name = classes.get(normalize_label(endpoint.class_), endpoint.class_)
            return endpoint.model_copy(update={"class_": class_name})
        if classes and not endpoint.average and endpoint.metric in OVERALL:
            return endpoint.model_copy(update={"average": "overall"})
        return endpoint

    def list_assumption_keys(self, endpoint: Endpoint) -> Iterator[str]:
        yield from super().list_assumption_keys(endpoint)
        if endpoint.class_:
            yield "share"

    def get_label_lists(self, section: Reference | Model, plan: Plan) -> Mapping[str, ValueSet]:
        classes = _get_classes(plan)
        return {"classes": classes} if classes else super().get_label_lists(section, plan)

    def validate_plan(self, plan: Plan) -> Violations:
        classes = _get_classes(plan)
        if plan.sample_size.class_proportions:
            yield from _validate_class_proportions(plan)
        if not classes:
            return
        if not 2 <= len(classes) <= MAX_CLASS_COUNT:
            message = f"There must be 2 to {MAX_CLASS_COUNT} classes, and {len(classes)} are listed."
            yield RuleViolation(("reference", "classes"), message, "List every class once.")
        if plan.data.roll_up:
            message = f"Several classes cannot be rolled up with `{plan.data.roll_up}`."
            yield RuleViolation(("data", "roll_up"), message, "Give one row for each subject.")
        for name, model in plan.models.items():
            if model.score or model.probability:
                hint = (
                    "Give `label: COLUMN`, or `probabilities` with a column for each class, and no `operating_point`."
                )
                message = "One score or threshold cannot choose among several classes."
                yield RuleViolation(("models", name), message, hint)

    def validate_model(self, path: KeyPath, model: Model, plan: Plan) -> Violations:
        classes = _get_classes(plan)
        if model.label:
            yield from self.validate_labels(path, model, plan)
        elif not classes:
            yield RuleViolation((*path, "probabilities"), _NO_CLASSES_MESSAGE, _NO_CLASSES_HINT)
        else:
            if sorted(map(normalize_label, model.probabilities)) != sorted(map(normalize_label, classes)):
                message = f"Each class needs one column, and columns are given for {format_list(model.probabilities)}."
                yield RuleViolation((*path, "probabilities"), message, f"Give {format_list(classes)}.")
            yield from find_duplicate_labels(path, {"probabilities": model.probabilities.values()})

    def validate_endpoint(self, path: KeyPath, endpoint: Endpoint, plan: Plan) -> Violations:
        yield from super().validate_endpoint(path, endpoint, plan)
        classes, averages = _get_classes(plan), get_supported_averages(endpoint.metric)
        options = ["`class: NAME`", *(f"`average: {average}`" for average in averages)]
        hint = f"Give {format_list(options, 'or')}."
        if not classes:
            if endpoint.class_ or endpoint.average:
                key = "class" if endpoint.class_ else "average"
                yield RuleViolation((*path, key), _NO_CLASSES_MESSAGE, _NO_CLASSES_HINT)
        elif bool(endpoint.class_) == bool(endpoint.average):
            message = f"Among several classes, `{endpoint.metric}` needs exactly one of `class` and `average`."
            yield RuleViolation(path, message, hint)
        elif endpoint.class_ and endpoint.class_ not in classes:
            message = f"There is no class `{endpoint.class_}`."
            yield RuleViolation((*path, "class"), message, suggest_choice(endpoint.class_, classes))
        elif endpoint.average and endpoint.average not in averages:
            message = f"`{endpoint.metric}` has no such average as `{endpoint.average}`."
            yield RuleViolation((*path, "average"), message, hint)


def _validate_class_proportions(plan: Plan) -> Violations:
    path, proportions = ("sample_size", "class_proportions"), plan.sample_size.class_proportions
    references = filter(None, (plan.reference, *plan.references.values()))
    class_lists = [reference.classes for reference in references if reference.classes]
    if not class_lists:
        yield RuleViolation(path, _NO_CLASSES_MESSAGE, _NO_CLASSES_HINT)
    for classes in class_lists:
        if set(classes) != set(proportions):
            message = f"Each class needs one proportion, and they are given for {format_list(proportions)}."
            yield RuleViolation(path, message, f"Give {format_list(classes)}.")
    if abs(sum(proportions.values()) - 1) > 0.011:
        yield RuleViolation(path, f"The proportions sum to {sum(proportions.values()):g}.", "Make them sum to 1.")
    for name, endpoint in plan.endpoints.items():
        expected = proportions.get(endpoint.class_ or "")
        share = endpoint.assume.share if endpoint.assume and not endpoint.where else None
        if share and expected and share != expected:
            message = f"`share` is {share:g}, and `sample_size.class_proportions` gives {expected:g}."
            yield RuleViolation(("endpoints", name, "assume", "share"), message, "Remove `share`.")


def _get_classes(plan: Plan) -> tuple[str, ...]:
    return plan.reference.classes if plan.reference else ()
