"""Fits the distribution of one output in one arm, so that the metrics have their assumed values."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

import numpy as np
from scipy import special
from scipy.optimize import brentq

from planlock.catalogue.measures import find_measure
from planlock.catalogue.specs import UNBOUNDED, Metric
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
from planlock.rows.rows import OutputKey
from planlock.stats.sizing import distributions, riley
from planlock.stats.statistic import FloatArray, Sample, Statistic
from planlock.synthetic.assumptions import AssumedMetricValue, Event, NumericColumn, Source, is_spread_metric
from planlock.synthetic.column_domains import needs_positive_distribution

DEFAULT_PREVALENCE = 0.3
"""Used where the prevalence does not affect the result, and in a rehearsal of a plan that states none."""
_PROPORTION_RANGE = (0.002, 0.9995)

type DistributionParameters = Mapping[str, float]


@dataclass(frozen=True)
class DistributionFamily:
    """A parametric family of output distributions."""

    tabulate: Callable[[DistributionParameters], FloatArray]
    """Returns quantiles of shape (classes, len(LATENT_GRID))."""
    ranges: Mapping[str, tuple[float, float]]
    list_parameter_names: Callable[[Metric], Sequence[str]]
    """The parameters that can move a metric, in order of preference. One with the metric's name equals the metric."""
    defaults: DistributionParameters = field(default_factory=dict)


def get_positive_cutoff(plan: Plan, source: Source) -> float:
    """Return the value from which a quantile of `source` is a positive result or an event."""
    model = plan.models[source.model] if isinstance(source, OutputKey) else None
    if model is None or model.label:
        return 0.0
    return model.sign * (0.5 if model.threshold is None else model.threshold)


def get_prevalence(plan: Plan) -> float:
    return plan.sample_size.positive_proportion or DEFAULT_PREVALENCE


@cache
def _compute_normal_quantiles(count: int) -> FloatArray:
    return np.asarray(special.ndtri((np.arange(count) + 0.5) / count))


def compute_expected_statistic(
    plan: Plan, assumed: AssumedMetricValue, weighted_tables: Sequence[tuple[FloatArray, float]]
) -> tuple[Statistic, int]:
    """Return the metric of `assumed` on evenly spaced quantiles of a mixture of tables, and the row count used."""
    prevalence = get_prevalence(plan)
    row_count = min(4000 / min(prevalence, 1 - prevalence), 200_000)
    parts = []
    for class_index, class_fraction in enumerate((1 - prevalence, prevalence)):
        for table, weight in weighted_tables:
            latent = _compute_normal_quantiles(max(round(row_count * class_fraction * weight), 1))
            parts.append(
                distributions.interpolate_quantiles(table[class_index], np.zeros(len(latent), np.intp), latent)
            )
    output = np.concatenate(parts)
    is_positive = np.arange(len(output)) >= sum(map(len, parts[: len(weighted_tables)]))
    input_kind = assumed.metric.input_kind
    sample = Sample(
        truth=np.zeros(len(output)) if input_kind == "value" else is_positive,
        output=output >= get_positive_cutoff(plan, assumed.source) if input_kind in ("call", "event") else output,
        unit=np.arange(len(output)),
    )
    return assumed.metric.build_statistic(sample, **assumed.parameters), len(output)


def fit_distribution(plan: Plan, source: Source, assumed_values: Sequence[AssumedMetricValue]) -> FloatArray:
    """Fit the distribution of `source` to `assumed_values`, and return its quantiles by class.

    Each value, in order, is assigned one free parameter, which is solved by root finding. A value with no free
    parameter is not enforced.
    """
    family = _select_family(plan, source, assumed_values)
    parameters = dict(family.defaults)
    unsolved = {}
    for name, assumed in _assign_parameters(family, assumed_values).items():
        if name == assumed.metric.name:
            parameters[name] = assumed.value
        else:
            unsolved[name] = assumed
    for _ in range(1 if len(unsolved) < 2 else 4):
        for name, assumed in unsolved.items():
            parameters |= _solve_parameter(plan, family, parameters, name, assumed)
    return family.tabulate(parameters)


def _assign_parameters(
    family: DistributionFamily, assumed_values: Sequence[AssumedMetricValue]
) -> dict[str, AssumedMetricValue]:
    assigned: dict[str, AssumedMetricValue] = {}
    for assumed in sorted(assumed_values, key=lambda assumed: assumed.metric.name not in family.ranges):
        if any((assumed.metric, assumed.parameters) == (other.metric, other.parameters) for other in assigned.values()):
            continue
        if free_names := [name for name in family.list_parameter_names(assumed.metric) if name not in assigned]:
            assigned[free_names[0]] = assumed
    return assigned


def _solve_parameter(
    plan: Plan, family: DistributionFamily, parameters: DistributionParameters, name: str, assumed: AssumedMetricValue
) -> DistributionParameters:
    """Return the largest value of parameter `name` that gives the assumed value, or an empty mapping if none does."""

    @cache
    def compute_residual(value: float) -> float:
        statistic, _ = compute_expected_statistic(plan, assumed, [(family.tabulate({**parameters, name: value}), 1.0)])
        # The arctangent keeps an infinite ratio finite for the root finder.
        return float(np.arctan(statistic.estimate - assumed.value))

    for upper, lower in pairwise(reversed(np.linspace(*family.ranges[name], 7).tolist())):
        if compute_residual(lower) * compute_residual(upper) <= 0:
            return {name: brentq(compute_residual, lower, upper, xtol=1e-5 * (upper - lower))}
    return {}


def _select_family(plan: Plan, source: Source, assumed_values: Sequence[AssumedMetricValue]) -> DistributionFamily:
    if isinstance(source, Event):
        ranges = {"proportion": _PROPORTION_RANGE}
        return DistributionFamily(_tabulate_events, ranges, lambda metric: ["proportion"], {"proportion": 0.3})
    if isinstance(source, NumericColumn):
        endpoints = [endpoint for endpoint in plan.endpoints.values() if endpoint.column == source.column]
        return _build_bounded_family(endpoints, assumed_values, needs_positive_distribution(plan, source.column))
    model = plan.models[source.model]
    if source.measure:
        column = model.measures.get(source.measure)
        is_positive = bool(column and needs_positive_distribution(plan, column))
        return _build_measure_family(plan, source.measure, assumed_values, is_positive)
    if model.value:
        return _build_numeric_family("bias", 0.0, UNBOUNDED, assumed_values)
    if assumed_values and all(assumed.metric.ignores_reference for assumed in assumed_values):
        return _build_positive_rate_family(model, get_positive_cutoff(plan, source))
    has_risk_metric = any(assumed.metric.input_kind == "probability" for assumed in assumed_values)
    if model.probability and (has_risk_metric or not assumed_values):
        return _build_risk_family(plan)
    return _build_score_family(plan, model, get_positive_cutoff(plan, source))


def _tabulate_events(parameters: DistributionParameters) -> FloatArray:
    return np.array([distributions.LATENT_GRID + special.ndtri(parameters["proportion"])] * 2)


def _build_measure_family(
    plan: Plan, measure: str, assumed_values: Sequence[AssumedMetricValue], is_positive: bool
) -> DistributionFamily:
    endpoints = [endpoint for endpoint in plan.endpoints.values() if endpoint.measure == measure]
    if any(endpoint.bounds for endpoint in endpoints):
        return _build_bounded_family(endpoints, assumed_values, is_positive)
    if assumed_values:
        location, bounds = assumed_values[0].value, assumed_values[0].metric.bounds
    else:
        known_measure = find_measure(measure)
        bounds = known_measure.bounds if known_measure else UNBOUNDED
        location = 0.85 if bounds[1] == 1 else 5.0
    if is_positive and location > 0:
        bounds = max(bounds[0], 0.0), bounds[1]
    return _build_numeric_family("mean", location, bounds, assumed_values)


def _build_bounded_family(
    endpoints: Sequence[Endpoint], assumed_values: Sequence[AssumedMetricValue], is_positive: bool
) -> DistributionFamily:
    """Return a family within the bounds of all `endpoints`, which read the same values.

    With `is_positive` it has no negative values, unless the assumed value is not positive.
    """
    all_bounds = [endpoint.spec.bounds for endpoint in endpoints]
    lower, upper = max(bounds[0] for bounds in all_bounds), min(bounds[1] for bounds in all_bounds)
    if is_positive and (assumed_values[0].value if assumed_values else upper) > 0:
        lower = max(lower, 0.0)
    if assumed_values:
        location = assumed_values[0].value
    elif np.isfinite(upper - lower):
        location = (lower + upper) / 2
    else:
        location = min(max(lower + 5.0, 5.0), upper - 5.0)
    return _build_numeric_family("mean", location, (lower, upper), assumed_values)


def _build_numeric_family(
    location_name: str, location: float, bounds: tuple[float, float], assumed_values: Sequence[AssumedMetricValue]
) -> DistributionFamily:
    """Return the family of a per-case measure, or of a model's error against a numeric reference."""
    lower, upper = bounds
    sd = next((assumed.sd for assumed in assumed_values if assumed.sd), min(0.1 * (upper - lower), 1.0))
    scale = max([sd, *(abs(assumed.value) for assumed in assumed_values)])
    location_range = (max(lower + 1e-3 * sd, location - sd), min(upper - 1e-3 * sd, location + sd))
    failing = next((assumed for assumed in assumed_values if assumed.failure_rate), None)

    def tabulate_values(parameters: DistributionParameters) -> FloatArray:
        mean, spread = parameters[location_name], parameters["sd"]
        if failing is None:
            return distributions.tabulate_measure_quantiles(mean, spread, bounds)
        worst = lower if failing.better == "higher" else upper
        return distributions.tabulate_failure_mixture_quantiles(mean, spread, bounds, worst, failing.failure_rate)

    return DistributionFamily(
        tabulate_values,
        {location_name: location_range, "sd": (1e-9, 2 * scale)},
        lambda metric: ["sd" if is_spread_metric(metric) else location_name],
        {location_name: location, "sd": sd},
    )


def compute_assumed_logits(plan: Plan) -> FloatArray | None:
    """Return quantiles of the logit of the risks in `sample_size.risks`, or None if the plan has none."""
    risks = plan.sample_size.risks
    if not risks:
        return None
    if risks.beta:
        return riley.tabulate_beta_logits(*risks.beta)
    return riley.tabulate_normal_logits(*risks.logit_normal or (0, 1))


def _build_risk_family(plan: Plan) -> DistributionFamily:
    prevalence, spread = get_prevalence(plan), 2.0
    if (logits := compute_assumed_logits(plan)) is not None:
        variance = riley.compute_expectation(logits**2) - riley.compute_expectation(logits) ** 2
        spread = distributions.solve_logit_spread(variance, prevalence)

    def list_parameter_names(metric: Metric) -> list[str]:
        if metric.input_kind == "call":
            return ["shift", "spread"]
        if metric.input_kind == "score" or metric.reflects_discrimination:
            return ["spread"]
        return ["calibration_slope" if metric.name == "calibration_slope" else "shift"]

    return DistributionFamily(
        lambda parameters: distributions.tabulate_risk_quantiles(
            prevalence, parameters["spread"], parameters["calibration_slope"], parameters["shift"]
        ),
        {"spread": (0.02, 5.0), "calibration_slope": (0.1, 5.0), "shift": (-4.5, 4.5)},
        list_parameter_names,
        {"spread": spread, "calibration_slope": 1.0, "shift": 0.0},
    )


def _shift_to_cutoff(model: Model, scores: FloatArray, cutoff: float) -> FloatArray:
    """Return `scores`, which are positive from 0, as outputs of `model` that are positive from `cutoff`."""
    if not model.probability:
        return scores + cutoff
    return np.asarray(special.expit(scores + special.logit(min(max(cutoff, 1e-6), 1 - 1e-6))))


def _build_positive_rate_family(model: Model, cutoff: float) -> DistributionFamily:
    """Return outputs that are independent of the reference, for a model with no assumption but its positive rate."""
    return DistributionFamily(
        lambda parameters: _shift_to_cutoff(
            model, _tabulate_events({"proportion": parameters["positive_rate"]}), cutoff
        ),
        {"positive_rate": _PROPORTION_RANGE},
        lambda metric: ["positive_rate"],
    )


def _build_score_family(plan: Plan, model: Model, cutoff: float) -> DistributionFamily:
    def tabulate_scores(parameters: DistributionParameters) -> FloatArray:
        auc = parameters.get("auc") if parameters else 0.9
        scores = distributions.tabulate_score_quantiles(
            auc, parameters.get("sensitivity"), parameters.get("specificity"), plan.sample_size.scores
        )
        return _shift_to_cutoff(model, scores, cutoff)

    def list_parameter_names(metric: Metric) -> list[str]:
        if metric.input_kind == "score":
            return ["auc"]
        return ["specificity", "sensitivity"] if metric.reference_class is None else [metric.name]

    ranges = dict.fromkeys(["auc", "sensitivity", "specificity"], _PROPORTION_RANGE)
    return DistributionFamily(tabulate_scores, ranges, list_parameter_names)
