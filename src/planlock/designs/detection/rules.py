"""Validation, defaults and warnings for lesion detection."""

from collections.abc import Iterator, Mapping
from typing import override

from planlock.catalogue.detection import BOUNDED_DETECTION_FAMILIES, MARGIN_METHOD
from planlock.catalogue.methods import get_methods
from planlock.catalogue.specs import MethodSelector
from planlock.designs.hooks.rules import OutcomeRules, SubjectGroup
from planlock.errors import suggest_choice
from planlock.protocol.detection import Lesions, Marks, Matching
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
from planlock.protocol.reference import Reference
from planlock.protocol.source import KeyPath
from planlock.protocol.study import GuidelineName
from planlock.protocol.subgroup import Subgroup
from planlock.protocol.violations import RuleViolation, Violations, find_duplicate_labels

# By rule: the key that locates a lesion and a mark, and the numbers of columns that it may list.
_LOCATION_KEYS: Mapping[str | None, str] = {"centre_within_radius": "centre", "box_iou": "box", "mask_overlap": "mask"}
_COLUMN_COUNTS = {"centre": (2, 3), "box": (4, 6)}
_LESIONS_HINT = "Add `reference: {lesions: {file: FILE, id: COLUMN, case: COLUMN}}`."


class DetectionRules(OutcomeRules):
    requirement = "lesion detection (a model with `marks`)"
    output_keys = ["marks"]
    model_keys = ["operating_point", "positive_when"]
    reference_source_keys = ["lesions"]

    @override
    def apply_plan_defaults(self, plan: Plan) -> Plan:
        if not _has_marks(plan):
            return plan
        data = plan.data
        if not (data.reader or data.row_name or (data.subject_name and not data.cluster)):
            data = data.model_copy(update={"row_name": "case"})
        return plan.model_copy(update={"matching": plan.matching or Matching(), "data": data})

    @override
    def get_default_method(
        self, selector: MethodSelector, endpoint: Endpoint, plan: Plan, *, is_contrast: bool
    ) -> str | None:
        has_margin = endpoint.hypothesis and endpoint.hypothesis.margin
        return MARGIN_METHOD if has_margin and MARGIN_METHOD in get_methods(selector) else None

    @override
    def list_guidelines(self, endpoint: Endpoint) -> list[GuidelineName]:
        return ["stard_ai"]

    @override
    def validate_plan(self, plan: Plan) -> Violations:
        for name, subgroup in plan.subgroups.items():
            if subgroup.table:
                yield from _validate_lesion_subgroup(("subgroups", name), subgroup, plan)
        if _has_marks(plan):
            yield from _validate_matching(plan)
            if not (plan.data.reader or plan.data.id):
                hint = "Add `id: COLUMN`, with one row for each case, including cases without lesions or marks."
                yield RuleViolation(("data",), "No column names the cases to which lesions and marks belong.", hint)
            return
        given_values = {
            ("matching",): plan.matching,
            ("reference", "lesions"): plan.reference and plan.reference.lesions,
            ("sample_size", "lesions_per_case"): plan.sample_size.lesions_per_case,
            ("sample_size", "false_positive_dispersion"): plan.sample_size.false_positive_dispersion,
        }
        for path, value in given_values.items():
            if value is not None:
                yield RuleViolation(path, "No model has `marks`.", f"Add `marks` to one, or remove `{path[-1]}`.")

    @override
    def validate_reference(self, path: KeyPath, reference: Reference, plan: Plan) -> Violations:
        assert reference.lesions
        yield from _validate_source((*path, "lesions"), reference.lesions, plan)
        yield from _validate_no_indeterminate(path, reference)
        if not reference.standard:
            message = "A mark that hits no lesion is a false positive only against a reference standard."
            yield RuleViolation((*path, "standard"), message, "Remove `standard: false`.")

    @override
    def validate_model(self, path: KeyPath, model: Model, plan: Plan) -> Violations:
        assert model.marks
        yield from _validate_source((*path, "marks"), model.marks, plan)
        yield from _validate_no_indeterminate(path, model)
        if model.operating_point and model.operating_point.rule:
            message = "planlock does not choose a threshold for marks."
            yield RuleViolation((*path, "operating_point"), message, "Give `threshold`.")
        if model.operating_point and not model.marks.has_scores:
            yield RuleViolation((*path, "operating_point"), "The marks have no scores.", "Add `score` under `marks`.")
        if model.positive_when == "low" and not model.marks.score:
            message = "Only the `score` column of marks can be reversed."
            yield RuleViolation((*path, "positive_when"), message, "Remove it.")
        if plan.reference and plan.reference.lesions:
            yield from _validate_pairing((*path, "marks"), model.marks, plan.reference.lesions)
        elif not plan.references:
            yield RuleViolation(path, "Marks need reference lesions.", _LESIONS_HINT)

    @override
    def validate_model_input(self, path: KeyPath, endpoint: Endpoint, plan: Plan) -> Violations:
        name = getattr(endpoint, str(path[-1]))
        model, message = plan.models.get(name), f"`{endpoint.metric}` cannot be computed from `{name}`."
        if model is None:
            yield RuleViolation(path, f"There is no model `{name}`.", suggest_choice(name, plan.models))
        elif not model.marks:
            yield RuleViolation(path, message, "Give it `marks`.")
        elif endpoint.spec.input_kind == "scored_marks" and not model.marks.has_scores:
            yield RuleViolation(path, message, "Add `score: COLUMN` under its `marks`.")

    @override
    def validate_endpoint(self, path: KeyPath, endpoint: Endpoint, plan: Plan) -> Violations:
        if not (plan.reference and plan.reference.lesions):
            yield RuleViolation(path, f"`{endpoint.metric}` needs reference lesions.", _LESIONS_HINT)
        if plan.data.roll_up:
            hint = "Remove `roll_up`. With `cluster`, the intervals allow for a subject’s several cases."
            yield RuleViolation(path, "Lesions and marks cannot be rolled up.", hint)

    @override
    def get_limiting_group(self, endpoint: Endpoint, plan: Plan) -> SubjectGroup:
        prevalence, family = plan.sample_size.positive_proportion, endpoint.spec.family
        if not prevalence or family == "false_positive_count":
            return super().get_limiting_group(endpoint, plan)
        if family == "afroc" and prevalence > 0.5:
            return SubjectGroup(1 - prevalence, "cases without lesions")
        return SubjectGroup(prevalence, "cases with lesions")

    @override
    def collect_plan_warnings(self, plan: Plan) -> Iterator[str]:
        for name, endpoint in plan.endpoints.items():
            if endpoint.metric != "lesion_sensitivity" or not endpoint.hypothesis:
                continue
            metrics = {other.metric for other in plan.endpoints.values() if other.model == endpoint.model}
            if "false_positives_per_case" not in metrics:
                yield (
                    f"Endpoint `{name}`: more marks never lower lesion sensitivity, so it shows little alone. "
                    "Add a `false_positives_per_case` endpoint."
                )


def _has_marks(plan: Plan) -> bool:
    return any(model.marks for model in plan.models.values())


def _validate_matching(plan: Plan) -> Violations:
    matching = plan.matching or Matching()
    needs_overlap = matching.rule in ("box_iou", "mask_overlap")
    if needs_overlap and not matching.min_overlap:
        hint = "Add `min_overlap`, the smallest intersection over union that counts as a hit."
        yield RuleViolation(("matching",), f"`{matching.rule}` needs a threshold.", hint)
    for key, is_applicable in {"min_overlap": needs_overlap, "radius": matching.rule == "centre_within_radius"}.items():
        if getattr(matching, key) and not is_applicable:
            yield RuleViolation(("matching", key), f"This rule takes no `{key}`.", "Remove it, or change `rule`.")
    if matching.rule and all(model.marks.lesion for model in plan.models.values() if model.marks):
        message = "All marks are already matched, so the rule would not be applied."
        yield RuleViolation(("matching", "rule"), message, "Remove `rule`, or `lesion` under `marks`.")


def _validate_source(path: KeyPath, source: Lesions | Marks, plan: Plan) -> Violations:
    """Validate that `source` has exactly the keys that the matching rule reads."""
    matching = plan.matching or Matching()
    location_key = _LOCATION_KEYS.get(matching.rule)
    required_keys, optional_keys = ["file", "case"], ["sheet", "id", "score"]
    if location_key == "mask":
        required_keys, optional_keys = ["mask"], []
    elif isinstance(source, Marks) and (source.lesion or not location_key):
        required_keys.append("lesion")
    elif location_key:
        required_keys.append(location_key)
        if isinstance(source, Lesions) and location_key == "centre" and not matching.radius:
            required_keys.append("diameter")
    rule = f"`rule: {matching.rule}`" if matching.rule else "no `rule` under `matching`"
    for key in required_keys:
        if not getattr(source, key):
            yield RuleViolation(path, f"With {rule}, the {source.kind} need `{key}`.", "Add it, or change `matching`.")
    for key in source.list_nondefault_keys():
        if key not in (*required_keys, *optional_keys):
            message = f"With {rule}, `{key}` of these {source.kind} would not be read."
            yield RuleViolation((*path, key), message, "Remove it, or change `matching`.")
    yield from _validate_location_columns(path, source)


def _validate_location_columns(path: KeyPath, source: Lesions | Marks) -> Violations:
    for key, (planar_count, spatial_count) in _COLUMN_COUNTS.items():
        columns = getattr(source, key)
        yield from find_duplicate_labels(path, {key: columns})
        if columns and len(columns) not in (planar_count, spatial_count):
            message = f"`{key}` lists {len(columns)} columns, expected {planar_count} in 2D or {spatial_count} in 3D."
            yield RuleViolation((*path, key), message, "List one column for each coordinate.")


def _validate_pairing(path: KeyPath, marks: Marks, lesions: Lesions) -> Violations:
    if marks.lesion and not lesions.id:
        yield RuleViolation((*path, "lesion"), "The lesions have no ids.", "Add `id: COLUMN` under `lesions`.")
    if marks.mask and marks.mask == lesions.mask:
        yield RuleViolation(path, f"`{marks.mask}` is the reference's own column.", "Name the model's column.")
    if marks.file and (marks.file, marks.sheet) == (lesions.file, lesions.sheet):
        yield RuleViolation(path, f"`{marks.file}` is the table of lesions.", "Name the table of marks.")
    for key in _COLUMN_COUNTS:
        mark_count, lesion_count = len(getattr(marks, key)), len(getattr(lesions, key))
        if mark_count and lesion_count and mark_count != lesion_count:
            message = f"`{key}` lists {mark_count} columns, and that of the lesions lists {lesion_count}."
            yield RuleViolation((*path, key), message, "Give both the same axes, in the same order.")


def _validate_no_indeterminate(path: KeyPath, section: Reference | Model) -> Violations:
    if section.indeterminate:
        hint = "Mark such cases in a column of `data`, and list them under `data.exclude`."
        yield RuleViolation((*path, "indeterminate"), "Lesions and marks have no indeterminate value.", hint)


def _validate_lesion_subgroup(path: KeyPath, subgroup: Subgroup, plan: Plan) -> Violations:
    reason = "needs independent levels, and one case can have lesions in several."
    if subgroup.heterogeneity:
        yield RuleViolation((*path, "heterogeneity"), f"A test of homogeneity {reason}", "Remove it.")
    if subgroup.pool:
        yield RuleViolation((*path, "pool"), f"Random-effects pooling {reason}", "Remove it.")
    for name in subgroup.endpoints:
        endpoint = plan.endpoints.get(name)
        if endpoint is None:
            continue
        reference = plan.apply_view_keys(endpoint).reference
        if not (reference and reference.lesions and reference.lesions.file):
            message = f"The reference of `{name}` has no table of lesions."
            yield RuleViolation((*path, "table"), message, "Remove `table` to divide the rows of `data`.")
        elif endpoint.spec.family not in BOUNDED_DETECTION_FAMILIES:
            message = f"`{name}` does not count lesions, so a lesion’s column cannot divide it."
            yield RuleViolation((*path, "endpoints"), message, "List under `endpoints` only those that count lesions.")
        elif subgroup.hypothesis and endpoint.comparison_kind != "single":
            yield RuleViolation((*path, "hypothesis"), f"An interaction contrast {reason}", "Use `claim: true`.")
