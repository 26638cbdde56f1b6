"""Validation, defaults and warnings for binary outcomes."""

import math
from collections.abc import Iterator, Mapping
from statistics import NormalDist

from planlock.catalogue.defaults import get_margin_method_name
from planlock.catalogue.metrics import METRICS
from planlock.catalogue.specs import MethodSelector
from planlock.designs.binary.band_rules import validate_band_endpoint, validate_model_bands
from planlock.designs.hooks.rules import MetricRange, OutcomeRules, SubjectGroup
from planlock.protocol.conditions import ValueSet
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.model import Model
from planlock.protocol.operating_point import OperatingPoint
from planlock.protocol.plan import Plan
from planlock.protocol.reference import Reference
from planlock.protocol.sizing import MIN_VALIDATED_SAMPLE_SIZE
from planlock.protocol.source import KeyPath
from planlock.protocol.study import GuidelineName
from planlock.protocol.violations import RuleViolation, Violations, find_conflicting_conditions, find_duplicate_labels


class BinaryRules(OutcomeRules):
    requirement = "a binary outcome (a model with `label`, `score` or `probability`, and a reference with `column`)"
    output_keys = ["probability", "score", "label"]
    model_keys = ["positive_when", "operating_point", "positive", "negative", "bands"]
    endpoint_keys = ["band"]
    reference_source_keys = ["column", "panel"]
    reference_keys = ["positive", "negative"]
    accepts_indeterminate_condition = True
    input_hints = {
        "call": "a `label`, or an `operating_point` for its score",
        "score": "a `score` or a `probability`, or `probabilities` among several classes",
        "probability": "a `probability`, or `probabilities` among several classes",
    }

    def list_guidelines(self, endpoint: Endpoint) -> list[GuidelineName]:
        return ["tripod_ai" if endpoint.spec.input_kind == "probability" else "stard_ai"]

    def list_assumption_keys(self, endpoint: Endpoint) -> Iterator[str]:
        if endpoint.spec.input_kind == "call" or endpoint.risk_threshold:
            yield from (key for key in ("sensitivity", "specificity") if key != endpoint.metric)

    def validate_reference(self, path: KeyPath, reference: Reference, plan: Plan) -> Violations:
        yield from self.validate_labels(path, reference, plan)
        yield from find_duplicate_labels(path, {"panel": reference.panel})

    def validate_labels(self, path: KeyPath, section: Reference | Model, plan: Plan) -> Violations:
        """Validate that each outcome has labels in `section`, and that each label has one meaning."""
        label_lists = self.get_label_lists(section, plan)
        for key, labels in label_lists.items():
            if not labels:
                yield RuleViolation(path, f"The {key} labels are not listed.", f"Add `{key}: [...]`.")
        yield from find_duplicate_labels(
            path, {"data.missing": plan.data.missing, **label_lists, "indeterminate": section.indeterminate}
        )
        yield from find_conflicting_conditions(path, label_lists, section.indeterminate)

    def get_label_lists(self, section: Reference | Model, plan: Plan) -> Mapping[str, ValueSet]:
        """Return the labels that the column of `section` may hold, by the key that lists them."""
        return {"positive": section.positive, "negative": section.negative}

    def validate_model(self, path: KeyPath, model: Model, plan: Plan) -> Violations:
        if model.label:
            yield from self.validate_labels(path, model, plan)
        elif model.positive or model.negative:
            message = f"`positive` and `negative` list the values of a `label`, and `{model.column}` is not one."
            yield RuleViolation(path, message, "Use `operating_point` here.")
        if model.positive_when == "low" and not model.score:
            message = f"Only a `score` can be reversed, and `{model.column}` is not one."
            yield RuleViolation((*path, "positive_when"), message, "Declare the column as `score`.")
        yield from validate_model_bands((*path, "bands"), model)
        if model.operating_point:
            yield from _validate_operating_point((*path, "operating_point"), model.operating_point, model, plan)

    def validate_endpoint(self, path: KeyPath, endpoint: Endpoint, plan: Plan) -> Violations:
        yield from validate_band_endpoint(path, endpoint, plan)
        if not (plan.reference and plan.reference.label_columns):
            yield RuleViolation(path, f"`{endpoint.metric}` needs reference labels.", "Add `reference` with `column`.")
        elif not plan.reference.standard and not endpoint.spec.agreement_title:
            message = f"`{endpoint.metric}` would mislead against a comparator that is not a reference standard."
            names = [name for name, metric in METRICS.items() if metric.agreement_title]
            hint = f"Use {', '.join(names)}; they are reported as agreement."
            yield RuleViolation((*path, "metric"), message, hint)

    def get_attainable_range(self, endpoint: Endpoint) -> MetricRange:
        if endpoint.metric != "partial_auc" or not endpoint.min_specificity:
            return super().get_attainable_range(endpoint)
        max_area = round(1 - endpoint.min_specificity, 12)
        hint = f"The partial area is raw, not standardised: a perfect model has {max_area:g}."
        return MetricRange(0.0, max_area, hint)

    def get_limiting_group(self, endpoint: Endpoint, plan: Plan) -> SubjectGroup:
        prevalence = plan.sample_size.positive_proportion
        if not prevalence or endpoint.metric == "accuracy":
            return super().get_limiting_group(endpoint, plan)
        positives = SubjectGroup(prevalence, "reference-positive subjects")
        negatives = SubjectGroup(1 - prevalence, "reference-negative subjects")
        if endpoint.spec.reference_class is None:
            return min(positives, negatives)
        return positives if endpoint.spec.reference_class else negatives

    def get_default_method(
        self, selector: MethodSelector, endpoint: Endpoint, plan: Plan, *, is_contrast: bool
    ) -> str | None:
        return get_margin_method_name(selector, endpoint.hypothesis.margin if endpoint.hypothesis else None)

    def collect_goal_warnings(self, endpoint: Endpoint, plan: Plan) -> Iterator[str]:
        if not endpoint.target or not plan.get_method(endpoint).name.endswith("profile_score"):
            return
        # The size from which the Wilson limit of a proportion of 1 reaches `target`.
        z_squared = NormalDist().inv_cdf(plan.testing.alpha) ** 2
        min_subject_count = math.ceil(z_squared * endpoint.target / (1 - endpoint.target))
        if min_subject_count > MIN_VALIDATED_SAMPLE_SIZE:
            threshold_class = "positive" if endpoint.spec.threshold_class else "negative"
            yield (
                f"with fewer than {min_subject_count:,} reference-{threshold_class} subjects the threshold may lie "
                "beyond all their scores, and the lower limit can then be 0."
            )


def _validate_operating_point(path: KeyPath, point: OperatingPoint, model: Model, plan: Plan) -> Violations:
    if not model.provides_input("score"):
        yield RuleViolation(path, "Only a `score` or a `probability` has a threshold.", "Remove `operating_point`.")
    elif model.probability and point.threshold is not None and not 0 <= point.threshold <= 1:
        message = f"The threshold is {point.threshold:g}, and that of a probability must lie between 0 and 1."
        yield RuleViolation(path, message, "Write 0.42 for 42%.")
    if point.rule and (point.threshold is not None or point.tuned):
        message = f"`rule: {point.rule}` chooses the threshold at the lock."
        yield RuleViolation(path, message, "Keep either `threshold` or `rule`.")
    if point.rule and not (plan.reference and plan.reference.positive):
        message = f"`rule: {point.rule}` needs reference labels."
        yield RuleViolation(path, message, "Add `reference` with `positive` and `negative`.")
