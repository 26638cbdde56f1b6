"""The assumed value of each metric on each output, and the assumptions that are still missing."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from planlock.catalogue.metrics import METRICS
from planlock.catalogue.specs import Direction, Metric
from planlock.protocol.arms import Arms
from planlock.protocol.conditions import ValueSet
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.sizing import Assume
from planlock.rows.rows import CONTROL_ARM, TEST_ARM, OutputKey

_LATENT_INPUT_KINDS = ("call", "score", "probability", "value", "measure", "event")


class CannotPlanError(Exception):
    """The assumptions do not determine a sample size or a simulation. The message names the key to add."""


class Event(NamedTuple):
    column: str
    values: ValueSet


class NumericColumn(NamedTuple):
    """The `column` of an endpoint that reads no model."""

    column: str


type Source = OutputKey | Event | NumericColumn


class AssumedMetricValue(NamedTuple):
    """The true value of `metric` on one output, pooled over `arms`."""

    endpoint: str
    source: Source
    arms: tuple[int, ...]
    metric: Metric
    parameters: Mapping[str, object]
    value: float
    sd: float | None = None
    failure_rate: float = 0.0
    """The probability of a value at the worst bound."""
    better: Direction | None = None


def list_endpoint_sides(endpoint: Endpoint, arms: Arms | None = None) -> list[tuple[Source, tuple[int, ...]]]:
    """Return the output and the arms of the one side of `endpoint`, or of the two sides that it compares.

    `arms` is needed for the arm codes if there may be several test arms.
    """
    sources: list[Source] = [Event(*item) for item in (endpoint.event or {}).items()]
    if endpoint.column:
        sources.append(NumericColumn(endpoint.column))
    sources += [OutputKey(model, endpoint.measure) for model in endpoint.model_names]
    arm_groups = [list_arm_codes(arms)]
    if endpoint.between:
        arm_groups = [(code,) for code in (arms.get_compared_codes(endpoint.arm) if arms else list_arm_codes(None))]
    return [(source, codes) for source in sources for codes in arm_groups]


def list_arm_codes(arms: Arms | None) -> tuple[int, ...]:
    """Return the code of each arm of a population, which has two even if the plan has none."""
    return tuple(range(len(arms.names))) if arms else (TEST_ARM, CONTROL_ARM)


def list_assumed_values(plan: Plan, assumptions: Mapping[str, Assume]) -> list[AssumedMetricValue]:
    """Return the metric values that `assumptions`, by endpoint name, state."""
    return [value for name, assume in assumptions.items() for value in _iter_values(plan, name, assume)]


def _iter_values(plan: Plan, name: str, assume: Assume) -> Iterator[AssumedMetricValue]:
    endpoint = plan.endpoints[name]
    sides = list_endpoint_sides(endpoint, plan.arms)
    if endpoint.spec.comparator_input_kind:
        yield from _iter_matched_point_values(name, sides, assume)
        return
    for (source, arms), value in zip(sides, (assume.value, assume.versus), strict=False):
        for metric, rate in (("sensitivity", assume.sensitivity), ("specificity", assume.specificity)):
            if rate and endpoint.spec.input_kind == "call":
                yield AssumedMetricValue(name, source, arms, METRICS[metric], {}, rate)
        if value is not None:
            yield AssumedMetricValue(
                name,
                source,
                arms,
                endpoint.spec,
                endpoint.parameters,
                value,
                assume.sd,
                assume.failure_rate,
                endpoint.better,
            )


def _iter_matched_point_values(
    name: str, sides: list[tuple[Source, tuple[int, ...]]], assume: Assume
) -> Iterator[AssumedMetricValue]:
    """Yield a point of the standalone model's ROC curve, and the readers' two rates, if the matched one is assumed."""
    rate = assume.sensitivity or assume.specificity
    if not (rate and assume.versus):
        return
    matched, compared = ("sensitivity", "specificity") if assume.sensitivity else ("specificity", "sensitivity")
    yield AssumedMetricValue(name, *sides[0], METRICS[f"{compared}_at_{matched}"], {"target": rate}, assume.value)
    yield AssumedMetricValue(name, *sides[1], METRICS[matched], {}, rate)
    yield AssumedMetricValue(name, *sides[1], METRICS[compared], {}, assume.versus)


def sort_assumptions(plan: Plan) -> dict[str, Assume]:
    """Return the assumptions by endpoint, in order of priority: hypotheses first, and comparisons of arms first."""
    endpoints = sorted(plan.endpoints.items(), key=lambda item: (not item[1].hypothesis, not item[1].between))
    return {name: endpoint.assume for name, endpoint in endpoints if endpoint.assume}


def get_latent_assumptions(plan: Plan) -> dict[str, Assume]:
    """Return the sorted assumptions of the endpoints that the latent normal model describes."""
    return {name: assume for name, assume in sort_assumptions(plan).items() if _is_latent(plan.endpoints[name])}


def _is_latent(endpoint: Endpoint) -> bool:
    spec = endpoint.spec
    return spec.input_kind in _LATENT_INPUT_KINDS and not (
        endpoint.class_ or endpoint.average or endpoint.band or spec.per_query or spec.outcome
    )


def find_pair_assumption(plan: Plan, endpoint: Endpoint) -> Endpoint | None:
    """Return the endpoint that states the dependence of this one's two models: itself, or one on the same outputs."""
    for other in (endpoint, *plan.endpoints.values()):
        has_dependence = other.assume and (other.assume.correlation is not None or other.assume.discordance)
        if has_dependence and set(list_endpoint_sides(other)) == set(list_endpoint_sides(endpoint)):
            return other
    return None


def list_missing_cluster_keys(plan: Plan) -> list[str]:
    """Return the keys that clustered rows need, as one item of a message, if `plan` lacks either."""
    size = plan.sample_size
    is_missing = plan.data.is_clustered and None in (size.rows_per_subject, size.icc)
    return ["`sample_size.rows_per_subject` and `icc`"] if is_missing else []


def validate_cluster_assumptions(plan: Plan) -> None:
    if missing_keys := list_missing_cluster_keys(plan):
        raise CannotPlanError(f"It needs {missing_keys[0]}.")


def validate_assumptions(plan: Plan, name: str, *, any_prevalence: bool = False) -> None:
    """Raise `CannotPlanError` if the rows of endpoint `name` could be drawn only by guessing.

    `any_prevalence` is for a study of one reference class, which needs no prevalence.
    """
    endpoint, size = plan.endpoints[name], plan.sample_size
    if not _is_latent(endpoint):
        raise CannotPlanError(f"planlock has no model from which to simulate this `{endpoint.metric}`.")
    if not endpoint.assume:
        raise CannotPlanError("It has no `assume`.")
    missing_keys = []
    has_classes = endpoint.needs_reference and endpoint.spec.input_kind != "value"
    if has_classes and not (size.positive_proportion or any_prevalence):
        missing_keys.append("`sample_size.prevalence`")
    missing_keys += list_missing_cluster_keys(plan)
    if plan.data.is_weighted and not size.design_effect:
        missing_keys.append("`sample_size.design_effect`")
    if endpoint.versus and not find_pair_assumption(plan, endpoint):
        missing_keys.append("`correlation` or `discordance` in `assume`")
    assumed_values = list_assumed_values(plan, get_latent_assumptions(plan))
    for source, _ in list_endpoint_sides(endpoint):
        source_values = [assumed for assumed in assumed_values if assumed.source == source]
        missing_keys.append(_find_missing_output_key(plan, endpoint.spec, source_values))
    if keys := list(dict.fromkeys(filter(None, missing_keys))):
        raise CannotPlanError(f"It needs {', and '.join(keys)}.")


def _find_missing_output_key(plan: Plan, spec: Metric, assumed_values: list[AssumedMetricValue]) -> str:
    """Return the key that the distribution of one output still needs for the metric `spec`, or an empty string."""
    metrics = [assumed.metric for assumed in assumed_values]
    if (
        spec.input_kind == "call"
        and spec.reference_class is None
        and spec.name != "accuracy"
        and not spec.ignores_reference
    ):
        is_determined = any(metric.reference_class is not None for metric in metrics)
        return "" if is_determined else "`sensitivity` or `specificity` in `assume`"
    if spec.input_kind == "probability":
        is_determined = any(metric.reflects_discrimination or metric.input_kind == "score" for metric in metrics)
        return "" if is_determined or plan.sample_size.risks else "an assumed AUC for its model, or `sample_size.risks`"
    if spec.assumes_sd:
        is_determined = any(assumed.sd or is_spread_metric(assumed.metric) for assumed in assumed_values)
        return "" if is_determined else "`sd` in `assume`"
    return ""


def is_spread_metric(metric: Metric) -> bool:
    """Return whether `metric` measures the spread of a model's errors, as MAE and RMSE do."""
    return metric.input_kind == "value" and not metric.assumes_sd
