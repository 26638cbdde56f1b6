"""Solves the parameters of a `SurvivalPopulation` from the assumed values of the endpoints.

Each parameter follows the first assumption that determines it.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial

import numpy as np
from scipy.optimize import brentq

from planlock.designs.survival.population import OutputParameters, SurvivalPopulation
from planlock.designs.survival.quadrature import QuadratureRows, build_quadrature_rows
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.sizing import Assume
from planlock.protocol.survival import FollowUpAssumptions
from planlock.stats.statistic import BoolArray, FloatArray, Sample
from planlock.stats.survival.censoring import EVENT, TIME_COLUMN
from planlock.synthetic.assumptions import CannotPlanError

_MAX_CORRELATION = 0.995
_MAX_SHIFT = 12.0
_BISECTION_COUNT = 8
# A rarer result counts as absent, so that no predictive value is fitted to rows that a study would not have.
_MIN_RESULT_FRACTION = 2e-5
# The other metrics weight for censoring, so their true values do not depend on it.
_CENSORING_DEPENDENT_METRICS = ("harrell_c", "hazard_ratio")

type AssumedSide = tuple[Endpoint, int, float]
"""An endpoint, one of its sides, and that side's assumed value."""


def _list_arm_codes(plan: Plan, endpoint: Endpoint) -> list[int]:
    """Return the test and the control arm of a comparison of arms, and otherwise every arm."""
    if plan.arms and endpoint.between:
        return list(plan.arms.get_compared_codes(endpoint.arm))
    return list(range(len(plan.arms.names) if plan.arms else 1))


def compute_event_fractions(population: SurvivalPopulation, endpoint: Endpoint) -> FloatArray:
    """Return, for each arm of `endpoint`, its observed events as a fraction of the rows of all those arms."""
    codes = _list_arm_codes(population.plan, endpoint)
    rows = build_quadrature_rows(population, codes, 0.0, endpoint.horizon, censored=True)
    return np.asarray(np.bincount(rows.arm, rows.weight * (rows.status == EVENT))[codes] / rows.weight.sum())


def compute_rarest_fraction(population: SurvivalPopulation, name: str) -> float:
    """Return `StudyGenerator.get_rarest_fraction` of endpoint `name`."""
    return min(max(float(compute_event_fractions(population, population.plan.endpoints[name]).sum()), 1e-4), 0.5)


def _compute_metric_input(
    population: SurvivalPopulation, rows: QuadratureRows, endpoint: Endpoint, name: str
) -> FloatArray | BoolArray:
    """Return the scores, risks or binary results of model `name`, whichever `endpoint` reads."""
    model = population.plan.models[name]
    output = model.sign * population.convert_to_output(rows.score, rows.arm, name, endpoint.horizon)
    if endpoint.spec.input_kind != "call":
        return output
    is_positive = output >= (0.5 if model.threshold is None else model.sign * model.threshold)
    positive_fraction = np.average(is_positive, weights=rows.weight)
    if min(positive_fraction, 1 - positive_fraction) < _MIN_RESULT_FRACTION:
        return np.full(len(output), positive_fraction > 0.5)
    return is_positive


def compute_side_value(population: SurvivalPopulation, endpoint: Endpoint, side: int) -> float:
    """Return the true value of one side of `endpoint`: 0 for the tested model or arm, 1 for the other."""
    spec, arms = endpoint.spec, _list_arm_codes(population.plan, endpoint)
    if spec.joint_fit and side:
        return 1.0
    if endpoint.between and not spec.joint_fit:
        arms = [arms[side]]
    name = endpoint.model_names[side] if endpoint.model else None
    correlation = population.get_output_parameters(name).correlation if name else 0.0
    censored = spec.name in _CENSORING_DEPENDENT_METRICS
    rows = build_quadrature_rows(population, arms, correlation, endpoint.horizon, censored=censored)
    sample = Sample(
        truth=rows.status,
        output=_compute_metric_input(population, rows, endpoint, name) if name else rows.time,
        unit=np.arange(len(rows.time)),
        sampling_weight=rows.weight,
        columns=frozendict({TIME_COLUMN: rows.time}),
    )
    if spec.joint_fit:
        test_sample, control_sample = (sample.subset(rows.arm == arm) for arm in arms)
        return spec.build_joint_statistic(test_sample, control_sample, "ratio", **endpoint.parameters).estimate
    return spec.build_statistic(sample, **endpoint.parameters).estimate


def _find_defined_bound(function: Callable[[float], float], bound: float, opposite_bound: float) -> float:
    """Return `bound` or, if `function` is NaN there, the nearest argument toward `opposite_bound` where it is not."""
    if not math.isnan(function(bound)):
        return bound
    for _ in range(_BISECTION_COUNT):
        middle = (bound + opposite_bound) / 2
        bound, opposite_bound = (middle, opposite_bound) if math.isnan(function(middle)) else (bound, middle)
    return opposite_bound


def _solve_parameter(
    build_population: Callable[[float], SurvivalPopulation],
    assumed: AssumedSide,
    bounds: tuple[float, float],
) -> SurvivalPopulation:
    """Return `build_population(x)` for the x within `bounds` at which `assumed` is true."""
    endpoint, side, value = assumed

    @cache
    def compute_excess(parameter: float) -> float:
        return compute_side_value(build_population(parameter), endpoint, side) - value

    # At an extreme parameter a metric can be undefined, as the PPV is without positive results.
    low = _find_defined_bound(compute_excess, *bounds)
    high = _find_defined_bound(compute_excess, bounds[1], low)
    if compute_excess(low) * compute_excess(high) <= 0:
        return build_population(brentq(compute_excess, low, high, xtol=1e-4))
    raise CannotPlanError(
        f"No population that planlock can draw has {endpoint.metric}={value:g} with the other assumptions. "
        "Check `assume` and `sample_size.follow_up`."
    )


def _list_assumed_sides(plan: Plan, assumptions: Mapping[str, Assume]) -> list[AssumedSide]:
    return [
        (plan.endpoints[name], side, value)
        for name, assume in assumptions.items()
        for side, value in enumerate(assume.side_values)
    ]


def _fit_hazards(population: SurvivalPopulation, sides: list[AssumedSide]) -> SurvivalPopulation:
    """Fit each arm to the first assumption on it among the endpoints without a model."""
    fitted_arms: set[int] = set()
    for assumed in sides:
        endpoint, side, value = assumed
        codes = _list_arm_codes(population.plan, endpoint)
        arms = [codes[side]] if endpoint.between else codes
        if endpoint.model or fitted_arms.intersection(arms):
            continue
        fitted_arms.update(arms)
        if not endpoint.spec.joint_fit:
            set_factor = partial(_set_log_hazard_factor, population, arms)
            population = _solve_parameter(set_factor, assumed, (-7.0, 7.0))
            continue
        fitted_arms.add(codes[1])
        factor = population.hazard_factors.get(codes[1], 1.0)
        if endpoint.hazard == "subdistribution":
            population = replace(
                population, subdistribution_ratios={**population.subdistribution_ratios, arms[0]: value}
            )
        else:
            factor *= value
        population = _set_log_hazard_factor(population, arms, math.log(factor))
    return population


def _set_log_hazard_factor(population: SurvivalPopulation, arms: list[int], log_factor: float) -> SurvivalPopulation:
    return replace(
        population, hazard_factors={**population.hazard_factors, **dict.fromkeys(arms, math.exp(log_factor))}
    )


def _set_output_parameter(population: SurvivalPopulation, name: str, key: str, value: float) -> SurvivalPopulation:
    parameters = replace(population.get_output_parameters(name), **{key: value})
    return replace(population, outputs={**population.outputs, name: parameters})


def _assign_output_parameters(sides: list[AssumedSide], name: str) -> dict[str, AssumedSide]:
    """Return the assumption that determines each field of `OutputParameters` for model `name`."""
    assigned: dict[str, AssumedSide] = {}
    for assumed in sides:
        endpoint, side, _ = assumed
        if endpoint.model_names[side : side + 1] != [name]:
            continue
        key = {"calibration_slope": "slope", "observed_expected": "shift"}.get(endpoint.metric, "correlation")
        if endpoint.spec.input_kind == "call":
            is_repeated = "shift" in assigned and assigned["shift"][0].metric == endpoint.metric
            key = "correlation" if "shift" in assigned and not is_repeated else "shift"
        assigned.setdefault(key, assumed)
    return assigned


def has_assumed_discrimination(plan: Plan, assumptions: Mapping[str, Assume], model_name: str) -> bool:
    return "correlation" in _assign_output_parameters(_list_assumed_sides(plan, assumptions), model_name)


def _fit_output(population: SurvivalPopulation, name: str, assigned: Mapping[str, AssumedSide]) -> SurvivalPopulation:
    if "slope" in assigned:
        if assigned["slope"][2] <= 0:
            raise CannotPlanError(f"The assumed calibration slope is {assigned['slope'][2]:g}, and must be above 0.")
        population = _set_output_parameter(population, name, "slope", assigned["slope"][2])

    def fit_shift(correlation: float) -> SurvivalPopulation:
        correlated = _set_output_parameter(population, name, "correlation", correlation)
        if "shift" not in assigned:
            return correlated
        set_shift = partial(_set_output_parameter, correlated, name, "shift")
        return _solve_parameter(set_shift, assigned["shift"], (-_MAX_SHIFT, _MAX_SHIFT))

    if "correlation" not in assigned:
        return fit_shift(OutputParameters().correlation)
    if assigned["correlation"][0].spec.input_kind == "score":
        # A rank metric does not depend on the shift.
        set_correlation = partial(_set_output_parameter, population, name, "correlation")
        ranked = _solve_parameter(set_correlation, assigned["correlation"], (-0.1, _MAX_CORRELATION))
        return fit_shift(ranked.outputs[name].correlation)
    return _solve_parameter(fit_shift, assigned["correlation"], (0.05, 0.97))


def fit_population(
    plan: Plan,
    follow_up: FollowUpAssumptions,
    assumptions: Mapping[str, Assume],
    hazard_factors: Mapping[int, float] = frozendict(),
) -> SurvivalPopulation:
    """Return the population of `assumptions`, by endpoint and in order of priority.

    `hazard_factors` are those of the arms that no assumption determines.
    """
    population = SurvivalPopulation(plan, follow_up, dict(hazard_factors))
    correlations = [assume.correlation for assume in assumptions.values() if assume.correlation is not None]
    if correlations:
        if correlations[0] < 0:
            raise CannotPlanError(f"correlation={correlations[0]:g} must be at least 0 for a time-to-event outcome.")
        population = replace(population, error_correlation=correlations[0])
    sides = _list_assumed_sides(plan, assumptions)
    population = _fit_hazards(population, sides)
    for name in plan.models:
        population = _fit_output(population, name, _assign_output_parameters(sides, name))
    return population
