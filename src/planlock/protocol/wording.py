"""Phrases for an endpoint and its hypothesis, shared by `check`, the results and the report."""

from collections.abc import Iterable, Mapping

from planlock.catalogue.measures import find_measure
from planlock.catalogue.procedures import EXACT_TESTS
from planlock.catalogue.specs import Side
from planlock.protocol.conditions import ValueSet, format_values
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.nulls import Null, get_better_side, get_null_hypotheses
from planlock.protocol.plan import Plan
from planlock.protocol.reference import Reference

_AVERAGES = {"macro": "macro-averaged", "weighted": "prevalence-weighted"}


def format_list(items: Iterable[str], conjunction: str = "and") -> str:
    *rest, last = items
    return f"{', '.join(rest)} {conjunction} {last}" if rest else last


def format_number(value: float) -> str:
    """A planned value, with every digit that the author wrote."""
    return f"{value:.12g}"


def format_condition(where: Mapping[str, ValueSet]) -> str:
    return " and ".join(f"{column} is {format_values(values)}" for column, values in where.items())


def format_metric_title(endpoint: Endpoint, plan: Plan) -> str:
    """The metric with its parameters, such as "positive predictive value (prevalence 0.05)"."""
    title, reference = endpoint.spec.title, plan.apply_view_keys(endpoint).reference
    if reference and not reference.standard:
        title = endpoint.spec.agreement_title or title
    if endpoint.event:
        title = f"{title} in which {format_condition(endpoint.event)}"
    if endpoint.column:
        title = f"{title} of {endpoint.column}"
    if endpoint.measure:
        known_measure = find_measure(endpoint.measure)
        title = f"{endpoint.metric} {known_measure.title if known_measure else endpoint.measure}"
    if endpoint.class_:
        title = f"{title} for class {endpoint.class_}"
    elif endpoint.average in _AVERAGES:
        title = f"{_AVERAGES[endpoint.average]} {title}"
    if endpoint.band:
        title = f"{title} in band {endpoint.band}"
    if endpoint.k:
        return f"recall at {endpoint.k}"
    if endpoint.weights:
        return f"{title} with {endpoint.weights} weights"
    return title + _format_parameters(endpoint, reference)


def _format_parameters(endpoint: Endpoint, reference: Reference | None) -> str:
    """Return the end of a title, such as " at 365 days (risk threshold 0.2)"."""
    values, text = dict(endpoint.parameters), ""
    if endpoint.target and endpoint.spec.outcome == "detection":
        return f" ({endpoint.target:g} per case)"
    if endpoint.horizon and reference:
        preposition = "up to" if endpoint.metric == "hazard_ratio" else "at"
        text = f" {preposition} {reference.format_time(endpoint.horizon)}"
        del values["horizon"]
    if isinstance(tolerance := values.pop("tolerance", None), float):
        return f"{text} (±{100 * tolerance:.12g}%)" if values.get("relative") else f"{text} (±{tolerance:.12g})"
    parameters = ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in values.items())
    return f"{text} ({parameters})" if parameters else text


def describe_estimand(endpoint: Endpoint, plan: Plan) -> str:
    """What is estimated, such as "sensitivity of ai minus that of clinician"."""
    phrase = format_metric_title(endpoint, plan) + (f" of {endpoint.model}" if endpoint.model else "")
    phrase = f"reader-averaged {phrase}" if endpoint.readers else phrase
    operation = "minus" if endpoint.scale == "difference" else "divided by"
    link = f"{operation} that in" if endpoint.spec.function and endpoint.metric != "location_shift" else "against"
    if endpoint.scale == "odds_ratio":
        phrase, link = f"odds ratio of the {phrase}", "against"
    if endpoint.bands:
        first, second = endpoint.bands
        phrase = f"{format_metric_title(endpoint, plan)} in band {first} of {endpoint.model} {link} band {second}"
    if endpoint.versus:
        phrase += f" {operation} that of {endpoint.versus}"
    if endpoint.between and plan.arms:
        test_name, control_name = plan.arms.get_compared_names(endpoint.arm)
        phrase += f" in arm {test_name} {link} arm {control_name}"
    if endpoint.adjust:
        phrase += f", adjusted for {format_list(endpoint.adjust.columns)}"
    if endpoint.stratify:
        phrase += f", stratified by {format_list(endpoint.stratify)}"
    return f"{phrase}, where {format_condition(endpoint.where)}" if endpoint.where else phrase


def format_parameter_name(endpoint: Endpoint, plan: Plan) -> str:
    """The name of the tested quantity within a hypothesis."""
    if endpoint.comparison_kind == "single":
        return format_metric_title(endpoint, plan)
    return endpoint.scale.replace("_", " ")


def format_null_hypothesis(name: str, nulls: Iterable[Null]) -> str:
    """Such as "difference ≤ -0.05"."""
    bounds = (f"{'≤' if side is Side.ABOVE else '≥'} {format_number(value)}" for value, side in nulls)
    return f"{name} {' or '.join(bounds)}"


def format_alternative_hypothesis(name: str, nulls: Iterable[Null]) -> str:
    """Such as "difference > -0.05"."""
    bounds = (f"{'>' if side is Side.ABOVE else '<'} {format_number(value)}" for value, side in nulls)
    return f"{name} {' and '.join(bounds)}"


def describe_hypothesis(endpoint: Endpoint, plan: Plan) -> str:
    if not (hypothesis := endpoint.hypothesis):
        return "It is estimated and not tested."
    name, nulls = format_parameter_name(endpoint, plan), get_null_hypotheses(endpoint)
    direction = "" if hypothesis.type == "equivalence" else f", where {endpoint.better} is better"
    sentence = (
        f"{hypothesis.type.replace('_', '-').capitalize()}{direction}: the null hypothesis is "
        f"{format_null_hypothesis(name, nulls)}, and the alternative is {format_alternative_hypothesis(name, nulls)}."
    )
    if hypothesis.estimate_must_reach is not None:
        bound = "at least" if get_better_side(endpoint) is Side.ABOVE else "at most"
        sentence += f" The estimate itself must be {bound} {format_number(hypothesis.estimate_must_reach)}."
    if hypothesis.test:
        sentence += f" {EXACT_TESTS[hypothesis.test].title} decides, and the interval is descriptive."
    return sentence
