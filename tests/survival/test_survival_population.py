"""A fitted population has its assumed values, by integrals that use none of the estimators or the fit's quadrature.

A row has the latent event e and the score -r e + d ε, for independent standard normal e and ε, and d² = 1 - r².
Its event occurs at the time t where the cumulative incidence is Φ(e).
"""

import math

import numpy as np
import pytest
from scipy import optimize, special, stats

from planlock.designs.survival import fitting
from planlock.planning.simulate import create_study_generator
from planlock.stats.sizing.latent import RandomStream
from planlock.synthetic.assumptions import CannotPlanError, sort_assumptions
from tests.analysis.helpers import build_endpoint
from tests.planning.helpers import evaluate_drawn_endpoint, resolve_sections

HORIZON, SHORTEST, LONGEST = 5, 2, 9
REFERENCE = {"column": "status", "time": "years", "event": [1], "censored": [0], "competing": [2]}
ARMS = {"column": "arm", "test": "t", "control": "c"}
SCORE_MODEL = {"score": "score", "operating_point": {"threshold": 0}}
RISKS = pytest.mark.parametrize(("risk", "competing_risk"), [(0.005, 0), (0.1, 0), (0.1, 0.3), (0.7, 0), (0.6, 0.2)])
NODES, NODE_WEIGHTS = np.polynomial.legendre.leggauss(200)


def build_assumed_endpoint(metric, value, **keys):
    return {"metric": metric, "horizon": HORIZON, "assume": {"value": value}, **keys}


def resolve_survival_plan(risk, competing_risk, endpoints, **sections):
    times = {"time": HORIZON, "shortest": SHORTEST, "longest": LONGEST}
    size = {"follow_up": {"risk": risk, "competing_risk": competing_risk, **times}}
    sections = {"models": {"ai": SCORE_MODEL}, **sections}
    return resolve_sections(reference=REFERENCE, endpoints=endpoints, sample_size=size, **sections)


def fit_population(risk, competing_risk, *endpoints, **sections):
    named_endpoints = {f"e{index}": endpoint for index, endpoint in enumerate(endpoints)}
    plan = resolve_survival_plan(risk, competing_risk, named_endpoints, **sections)
    return fitting.fit_population(plan, plan.sample_size.follow_up, sort_assumptions(plan))


def build_normal_rule(lower, upper):
    """Return Gauss-Legendre nodes and weights for the standard normal measure, along a new last axis."""
    lower, upper = (np.clip(bound, -8, 8)[..., None] for bound in (lower, upper))
    nodes = lower + (upper - lower) * (NODES + 1) / 2
    return nodes, (upper - lower) / 2 * NODE_WEIGHTS * stats.norm.pdf(nodes)


def integrate_concordance(metric, risk, competing_risk, correlation, horizon):
    """A row at e outranks one at e' with the probability Φ(r (e' - e) / (d √2)). Return its mean over the pairs."""
    total_hazard = -math.log1p(-risk - competing_risk) / HORIZON
    final_risk = risk / (risk + competing_risk)
    case_bound = special.ndtri(final_risk * -math.expm1(-total_hazard * (horizon or LONGEST)))
    case, case_weights = build_normal_rule(-8, case_bound)
    later, later_weights = build_normal_rule(case_bound if metric == "auc" else case, special.ndtri(final_risk))
    competing, competing_weights = build_normal_rule(special.ndtri(final_risk), 8)
    if metric == "harrell_c":
        # A pair is comparable if neither row is censored before the case's time or its own competing event.
        time = -np.log1p(-special.ndtr(case) / final_risk)[:, None] / total_hazard
        uncensored = np.minimum((LONGEST - time) / (LONGEST - SHORTEST), 1)
        early_decay = math.exp(-total_hazard * SHORTEST) - np.exp(-total_hazard * np.maximum(time, SHORTEST))
        later_weights = later_weights * uncensored**2
        # E G(min(t, competing time)) = 1 - ∫ exp(-λ c) dc / (LONGEST - SHORTEST), from SHORTEST to t.
        competing_weights = competing_weights * uncensored * (1 - early_decay / total_hazard / (LONGEST - SHORTEST))
    slope = correlation / math.sqrt(2 - 2 * correlation**2)
    concordant = comparable = 0
    for other, other_weights in ((later, later_weights), (competing, competing_weights)):
        pair_weights = case_weights[:, None] * other_weights
        concordant += (pair_weights * special.ndtr(slope * (other - case[:, None]))).sum()
        comparable += pair_weights.sum()
    return concordant / comparable


def integrate_accuracy(risk, correlation, cutoff):
    """Return the metrics of the result score >= `cutoff`, which has the probability Φ((-r e - cutoff) / d) at e."""
    case, weights = build_normal_rule(-8, special.ndtri(risk))
    true_positive = weights @ special.ndtr((-correlation * case - cutoff) / math.sqrt(1 - correlation**2))
    positive = special.ndtr(-cutoff)
    true_negative = 1 - risk - positive + true_positive
    return {
        "sensitivity": true_positive / risk,
        "specificity": true_negative / (1 - risk),
        "ppv": true_positive / positive,
        "npv": true_negative / (1 - positive),
    }


@RISKS
@pytest.mark.parametrize(
    ("metric", "horizon", "value"),
    [
        ("auc", HORIZON, 0.75),
        ("auc", 1, 0.92),
        ("uno_c", HORIZON, 0.8),
        ("harrell_c", 4, 0.9),
        ("harrell_c", None, 0.7),
    ],
)
def test_a_concordance_has_its_assumed_value(metric, horizon, value, risk, competing_risk):
    population = fit_population(risk, competing_risk, build_assumed_endpoint(metric, value, horizon=horizon))
    actual = integrate_concordance(metric, risk, competing_risk, population.outputs["ai"].correlation, horizon)
    assert actual == pytest.approx(value, abs=2e-4)


@RISKS
@pytest.mark.parametrize("metric", ["sensitivity", "specificity", "ppv", "npv"])
def test_an_operating_point_has_its_assumed_value(metric, risk, competing_risk):
    value = {"ppv": risk**0.5, "npv": 1 - risk / 3}.get(metric, 0.85)
    endpoints = build_assumed_endpoint("auc", 0.8), build_assumed_endpoint(metric, value)
    parameters = fit_population(risk, competing_risk, *endpoints).outputs["ai"]
    actual = integrate_accuracy(risk, parameters.correlation, -parameters.shift)[metric]
    assert special.logit(actual) == pytest.approx(special.logit(value), abs=2e-3)


@pytest.mark.parametrize("risk", [0.005, 0.7])
def test_a_sensitivity_and_a_specificity_are_fitted_together(risk):
    endpoints = build_assumed_endpoint("sensitivity", 0.8), build_assumed_endpoint("specificity", 0.7)
    parameters = fit_population(risk, 0, *endpoints).outputs["ai"]
    actual = integrate_accuracy(risk, parameters.correlation, -parameters.shift)
    assert (actual["sensitivity"], actual["specificity"]) == pytest.approx((0.8, 0.7), abs=4e-4)


def test_the_predictive_value_of_a_rare_result_is_fitted():
    correlation = optimize.brentq(lambda x: integrate_concordance("auc", 0.1, 0, x, HORIZON) - 0.65, 0, 0.9)
    cutoff = -special.ndtri(0.002)
    ppv = float(integrate_accuracy(0.1, correlation, cutoff)["ppv"])
    endpoints = build_assumed_endpoint("auc", 0.65), build_assumed_endpoint("ppv", ppv)
    model = {"probability": "risk", "operating_point": {"threshold": 0.05}}
    shift = fit_population(0.1, 0, *endpoints, models={"ai": model}).outputs["ai"].shift
    true_risk = special.ndtr((special.ndtri(0.1) + correlation * cutoff) / math.sqrt(1 - correlation**2))
    assert shift == pytest.approx(special.logit(0.05) - special.logit(true_risk), abs=2e-3)


def test_a_predictive_value_that_almost_no_row_reaches_is_refused():
    # At an AUC of 0.75 and a risk of 0.1, a PPV of 0.9 needs a cutoff that fewer than 1 in 100,000 rows exceed.
    correlation = optimize.brentq(lambda x: integrate_concordance("auc", 0.1, 0, x, HORIZON) - 0.75, 0, 0.9)
    assert integrate_accuracy(0.1, correlation, -special.ndtri(1e-5))["ppv"] < 0.9
    with pytest.raises(CannotPlanError, match=r"has ppv=0\.9"):
        fit_population(0.1, 0, build_assumed_endpoint("auc", 0.75), build_assumed_endpoint("ppv", 0.9))


@pytest.mark.parametrize(("risk", "competing_risk"), [(0.02, 0), (0.6, 0.2)])
@pytest.mark.parametrize("metric", ["brier", "net_benefit"])
def test_a_risk_model_has_its_assumed_values(metric, risk, competing_risk):
    value = {"brier": 0.9 * risk * (1 - risk), "net_benefit": 0.4 * risk}[metric]
    keys = {"risk_threshold": risk} if metric == "net_benefit" else {}
    endpoints = [build_assumed_endpoint("calibration_slope", 0.8), build_assumed_endpoint("observed_expected", 1.1)]
    endpoints.append(build_assumed_endpoint(metric, value, **keys))
    population = fit_population(risk, competing_risk, *endpoints, models={"ai": {"probability": "risk"}})
    parameters, score = population.outputs["ai"], np.linspace(-7, 7, 200_001)
    weights = special.softmax(-(score**2) / 2)
    probit = (special.ndtri(risk) + parameters.correlation * score) / math.sqrt(1 - parameters.correlation**2)
    true_risk = special.ndtr(probit)
    predicted = special.expit(special.logit(true_risk) / 0.8 + parameters.shift)
    actual = {
        "brier": weights @ (true_risk - 2 * true_risk * predicted + predicted**2),
        "net_benefit": weights @ ((predicted >= risk) * (true_risk - (1 - true_risk) * risk / (1 - risk))),
    }
    assert (actual[metric], risk / (weights @ predicted)) == pytest.approx((value, 1.1), rel=3e-4)
    assert fitting.compute_side_value(population, population.plan.endpoints["e0"], 0) == pytest.approx(0.8, abs=1e-4)


@RISKS
@pytest.mark.parametrize("metric", ["cumulative_incidence", "survival", "rmst"])
def test_each_arm_has_its_assumed_outcome(metric, risk, competing_risk):
    def compute_value(hazard_factor):
        hazard = -math.log1p(-risk - competing_risk) / HORIZON / (risk + competing_risk)
        event_hazard, total_hazard = hazard * risk * hazard_factor, hazard * (risk * hazard_factor + competing_risk)
        survival = math.exp(-total_hazard * HORIZON)
        rmst = (1 - survival) / total_hazard
        return {"cumulative_incidence": event_hazard * rmst, "survival": survival, "rmst": rmst}[metric]

    assume = {"value": compute_value(0.6), "versus": compute_value(1.1)}
    endpoint = build_assumed_endpoint(metric, None, between="arms", assume=assume)
    population = fit_population(risk, competing_risk, endpoint, arms=ARMS, models=None)
    assert population.hazard_factors == pytest.approx({0: 0.6, 1: 1.1}, rel=2e-3)


@pytest.mark.parametrize(("risk", "competing_risk"), [(0.005, 0.01), (0.6, 0.2)])
@pytest.mark.parametrize("hazard", ["cause_specific", "subdistribution"])
def test_the_true_hazard_ratio_is_the_assumed_one(hazard, risk, competing_risk):
    endpoint = build_assumed_endpoint("hazard_ratio", 0.7, horizon=None, between="arms", hazard=hazard)
    population = fit_population(risk, competing_risk, endpoint, arms=ARMS, models=None)
    assert fitting.compute_side_value(population, population.plan.endpoints["e0"], 0) == pytest.approx(0.7, abs=2e-4)


def test_drawn_rows_follow_the_integrated_model():
    values = {"auc": 0.8, "sensitivity": 0.85}
    endpoints = {
        metric: build_endpoint(metric, horizon=HORIZON, goal=0.6, assume={"value": value})
        for metric, value in values.items()
    }
    generator = create_study_generator(resolve_survival_plan(0.4, 0.2, endpoints))
    cohort = generator.draw_cohort(300_000, RandomStream(0, 0))
    actual = {name: evaluate_drawn_endpoint(generator.plan, cohort, name).estimate for name in values}
    # The standard errors are about 0.001.
    assert actual == pytest.approx(values, abs=0.0035)
