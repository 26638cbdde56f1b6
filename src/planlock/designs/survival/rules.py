"""Validation, defaults and warnings for time-to-event outcomes."""

from collections.abc import Iterable

from planlock.catalogue.metrics import get_metrics
from planlock.catalogue.survival import SURVIVAL_OUTCOME
from planlock.designs.binary.rules import BinaryRules
from planlock.designs.hooks.rules import MetricRange, SubjectGroup
from planlock.errors import suggest_choice
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
from planlock.protocol.reference import Reference
from planlock.protocol.scalars import normalize_label
from planlock.protocol.source import KeyPath
from planlock.protocol.study import GuidelineName
from planlock.protocol.violations import RuleViolation, Violations, find_duplicate_labels
from planlock.protocol.wording import format_list, format_number

_REFERENCE_HINT = "Add `reference: {column: STATUS, time: TIME, event: [1], censored: [0]}`."


class SurvivalRules(BinaryRules):
    requirement = "a time-to-event outcome (a reference with `time`)"
    endpoint_keys = ["band", "bands", "hazard"]
    reference_keys = ["time", "time_unit", "event", "censored", "competing"]

    accepts_indeterminate_condition = False

    def matches_reference(self, reference: Reference) -> bool:
        return reference.is_time_to_event

    def requires_model(self, endpoint: Endpoint) -> bool:
        return endpoint.spec.input_kind != "follow_up" or bool(endpoint.bands or endpoint.band)

    def list_guidelines(self, endpoint: Endpoint) -> list[GuidelineName]:
        return ["tripod_ai"] if endpoint.model else []

    def list_assumption_keys(self, endpoint: Endpoint) -> Iterable[str]:  # type: ignore[override]
        return ()

    def apply_endpoint_defaults(self, endpoint: Endpoint, plan: Plan) -> Endpoint:
        if endpoint.metric != "hazard_ratio":
            return endpoint
        update: dict[str, object] = {}
        if "scale" not in endpoint.model_fields_set and endpoint.comparison_kind != "single":
            update["scale"] = "ratio"
        if plan.reference and plan.reference.competing and not endpoint.hazard:
            update["hazard"] = "cause_specific"
        if endpoint.assume and endpoint.assume.versus is None:
            update["assume"] = endpoint.assume.model_copy(update={"versus": 1.0})
        return endpoint.model_copy(update=update)

    def validate_plan(self, plan: Plan) -> Violations:
        if not (plan.reference and plan.reference.is_time_to_event):
            return
        unsupported_keys = {
            ("data", "reader"): plan.data.reader,
            ("data", "roll_up"): plan.data.roll_up,
            ("bootstrap", "stratify"): plan.bootstrap.stratify,
            ("reference", "standard"): not plan.reference.standard,
            ("sample_size", "enriched_to"): plan.sample_size.enriched_to,
        }
        for path, value in unsupported_keys.items():
            if value:
                yield RuleViolation(path, f"`{path[1]}` does not apply to a time-to-event reference.", "Remove it.")

    def validate_reference(self, path: KeyPath, reference: Reference, plan: Plan) -> Violations:
        for key in ("column", "time", "event", "censored"):
            if not getattr(reference, key):
                yield RuleViolation(path, f"A time-to-event reference needs `{key}`.", _REFERENCE_HINT)
        label_lists = {key: getattr(reference, key) for key in ("event", "censored", "competing", "indeterminate")}
        yield from find_duplicate_labels(path, {"data.missing": plan.data.missing, **label_lists})
        yield from find_duplicate_labels(
            path, {key: (column,) for key in ("column", "time") if (column := getattr(reference, key))}
        )

    def validate_model(self, path: KeyPath, model: Model, plan: Plan) -> Violations:
        if plan.reference and not plan.reference.is_time_to_event:
            message = "Risks by horizon need a time-to-event reference."
            yield RuleViolation((*path, "probability"), message, "Add `time` to the reference, or name one column.")
        elif model.operating_point and model.operating_point.rule:
            message = f"`rule: {model.operating_point.rule}` does not allow for censoring."
            yield RuleViolation((*path, "operating_point"), message, "Give the `threshold`.")
        elif plan.reference and normalize_label(model.column or "") == normalize_label(plan.reference.time or ""):
            yield RuleViolation(path, f"`{model.column}` is the reference's own time.", "Name the model's column.")
        else:
            yield from super().validate_model(path, model, plan)

    def validate_endpoint(self, path: KeyPath, endpoint: Endpoint, plan: Plan) -> Violations:
        if not (plan.reference and plan.reference.is_time_to_event):
            yield RuleViolation(path, f"`{endpoint.metric}` needs a time-to-event reference.", _REFERENCE_HINT)
        elif endpoint.spec.outcome != SURVIVAL_OUTCOME:
            message = f"`{endpoint.metric}` is not defined for a time-to-event reference."
            yield RuleViolation((*path, "metric"), message, f"Use {format_list(get_metrics(SURVIVAL_OUTCOME), 'or')}.")
        else:
            yield from _validate_bands(path, endpoint, plan)
            yield from _validate_hazard_ratio(path, endpoint, plan.reference)

    def validate_model_input(self, path: KeyPath, endpoint: Endpoint, plan: Plan) -> Violations:
        name = getattr(endpoint, str(path[-1]))
        if name not in plan.models or endpoint.spec.input_kind != "follow_up":
            yield from super().validate_model_input(path, endpoint, plan)
        if name in plan.models:
            yield from _validate_horizon(path[:-1], endpoint, name, plan)

    def get_attainable_range(self, endpoint: Endpoint) -> MetricRange:
        if endpoint.metric == "rmst" and endpoint.horizon:
            return MetricRange(0.0, endpoint.horizon, "Use the unit of `reference.time`.")
        return super().get_attainable_range(endpoint)

    def get_limiting_group(self, endpoint: Endpoint, plan: Plan) -> SubjectGroup:
        follow_up = plan.sample_size.follow_up
        if not follow_up:
            return SubjectGroup(1.0, "subjects")
        return SubjectGroup(follow_up.compute_event_probability(endpoint.horizon), "subjects with the event")


def _validate_horizon(path: KeyPath, endpoint: Endpoint, model_name: str, plan: Plan) -> Violations:
    """Validate that the model has a risk for the endpoint's horizon."""
    risk_columns = plan.models[model_name].risk_columns
    if risk_columns and endpoint.horizon not in risk_columns:
        horizons = format_list(map(format_number, risk_columns), "or")
        given = f"`horizon` is {format_number(endpoint.horizon)}" if endpoint.horizon else "there is no `horizon`"
        hint = "Give one of them, or declare a column as the `score` of another model."
        yield RuleViolation(path, f"`{model_name}` gives risks at {horizons}, and {given}.", hint)
    if risk_columns or endpoint.spec.input_kind != "probability" or not endpoint.horizon:
        return
    for other in plan.endpoints.values():
        is_same_risk = other.spec.input_kind == "probability" and model_name in other.model_names
        if is_same_risk and other.horizon and other.horizon < endpoint.horizon:
            horizons = f"{format_number(other.horizon)} and {format_number(endpoint.horizon)}"
            message = f"One column of `{model_name}` cannot be the risk at both {horizons}."
            yield RuleViolation((*path, "horizon"), message, "Give `probability: {HORIZON: COLUMN, ...}`.")
            return


def _validate_bands(path: KeyPath, endpoint: Endpoint, plan: Plan) -> Violations:
    if endpoint.metric == "band_risk" and not (endpoint.band or endpoint.bands):
        yield RuleViolation(path, "`band_risk` needs `band`.", "Name one of the model’s `bands`.")
    names = endpoint.bands or ((endpoint.band,) if endpoint.band else ())
    if not names:
        return
    key = "bands" if endpoint.bands else "band"
    model = plan.models.get(endpoint.model or "")
    if endpoint.spec.input_kind != "follow_up":
        hint = "Remove it, or use band_risk, hazard_ratio, survival, cumulative_incidence or rmst."
        yield RuleViolation((*path, key), f"`{endpoint.metric}` takes no `{key}`.", hint)
    elif endpoint.versus or (endpoint.bands and (endpoint.between or endpoint.band)):
        other_keys = "`versus`, `between` or `band`" if endpoint.bands else "`versus`"
        yield RuleViolation((*path, key), f"`{key}` cannot be combined with {other_keys}.", "Keep one of them.")
    elif model and not model.bands:
        hint = "Add `bands: {cuts: [...], names: [...]}` to the model."
        yield RuleViolation((*path, key), f"`{endpoint.model}` has no risk bands.", hint)
    elif model and model.bands:
        yield from find_duplicate_labels(path, {key: names})
        for name in names:
            if name not in model.bands.names:
                yield RuleViolation(
                    (*path, key), f"There is no band `{name}`.", suggest_choice(name, model.bands.names)
                )


def _validate_hazard_ratio(path: KeyPath, endpoint: Endpoint, reference: Reference) -> Violations:
    if endpoint.metric != "hazard_ratio":
        if endpoint.hazard:
            message = f"`{endpoint.metric}` takes no `hazard`."
            yield RuleViolation((*path, "hazard"), message, "Remove it, or use `hazard_ratio`.")
        return
    if endpoint.comparison_kind != "unpaired":
        hint = "Add `between: arms`, or `bands: [FIRST, SECOND]`."
        yield RuleViolation(path, "`hazard_ratio` compares two groups.", hint)
    elif endpoint.scale != "ratio":
        yield RuleViolation((*path, "scale"), f"`hazard_ratio` has no `scale: {endpoint.scale}`.", "Remove it.")
    if endpoint.hazard and not reference.competing:
        message = f"`hazard: {endpoint.hazard}` needs competing events."
        yield RuleViolation((*path, "hazard"), message, "Remove it, or add `competing` to the reference.")
    if endpoint.assume and endpoint.assume.versus != 1:
        message = f"versus={endpoint.assume.versus} is given, but `value` is the hazard ratio itself."
        yield RuleViolation((*path, "assume", "versus"), message, "Remove it.")
