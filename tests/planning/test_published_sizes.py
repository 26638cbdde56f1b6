"""Sizes against other tools and against formulas."""

import math

import numpy as np
import pytest
from scipy import stats

from planlock.plan_checks.warnings import collect_plan_warnings
from planlock.planning.exact import ExactPower
from tests.analysis.helpers import build_endpoint
from tests.planning.helpers import EVENT, TRIAL, TWO_MODELS, compute_required_rows, compute_sizing, resolve_sections

RISK = {"ai": {"probability": "risk"}}


# presize 0.3.7, prec_prop.
@pytest.mark.parametrize(
    ("value", "half_width", "sizes"),
    [
        (0.9, 0.03, (385, 388, 417)),
        (0.95, 0.05, (73, 83, 94)),
        (0.8, 0.05, (246, 245, 264)),
        (0.5, 0.05, (385, 381, 402)),
        (0.99, 0.01, (381, 454, 497)),
    ],
)
def test_precision_of_a_proportion(value, half_width, sizes):
    endpoint = {"metric": "sensitivity", "assume": {"value": value, "half_width": half_width}}
    assert (
        tuple(
            compute_required_rows(endpoint | {"interval": method}) for method in ("wald", "wilson", "clopper_pearson")
        )
        == sizes
    )


# Enumeration in R with qbinom and pbinom, to 3,000 rows.
@pytest.mark.parametrize(
    ("goal", "value", "alpha", "power", "stable", "power_of_100"),
    [
        (0.8, 0.9, 0.025, 0.8, 113, 0.7030331002887538),
        (0.85, 0.95, 0.025, 0.9, 102, 0.8720395213796207),
        (0.75, 0.9, 0.05, 0.8, 50, 0.9899927207378749),
        (0.9, 0.95, 0.025, 0.8, 255, 0.4359813006857112),
    ],
)
def test_exact_binomial_power_stays_above_its_target(goal, value, alpha, power, stable, power_of_100):
    plan = resolve_sections(
        endpoints={"it": build_endpoint(goal=goal, interval="clopper_pearson", assume={"value": value})},
        testing={"alpha": alpha, "one_sided": True},
    )
    curve = ExactPower(plan, "it", plan.endpoints["it"].assume, alpha)
    assert curve.find_required_rows(power) == stable
    assert curve(100) == pytest.approx(power_of_100, abs=1e-10)


def test_a_lower_rate_mirrors_a_higher_one():
    rare = build_endpoint("proportion", goal=0.2, better="lower", event={"event": [1]}, interval="clopper_pearson")
    assert compute_required_rows(rare | {"assume": {"value": 0.1}}) == 113


# presize 0.3.7, prec_auc.
@pytest.mark.parametrize(
    ("area", "prevalence", "half_width", "size"),
    [(0.85, 0.5, 0.03, 644), (0.85, 0.1, 0.03, 2581), (0.75, 0.3, 0.05, 495), (0.95, 0.5, 0.02, 490)],
)
def test_precision_of_an_auc(area, prevalence, half_width, size):
    endpoint = {"metric": "auc", "interval": "delong", "assume": {"value": area, "half_width": half_width}}
    assert compute_required_rows(endpoint, sample_size={"prevalence": prevalence}) == pytest.approx(size, rel=0.04)


# O/E and slope by Riley's formulas in R, with quadrature; the c-statistic by pmvalsampsize 0.1.0.
@pytest.mark.parametrize(
    ("prevalence", "risks", "area", "width", "sizes"),
    [
        (0.018, {"logit_normal": [-5, 2.5]}, 0.8, 1, (906, 4554, 4252)),
        (0.43, {"beta": [1.33, 1.75]}, 0.77, 0.22, (423, 2135, 347)),
        (0.2, {"logit_normal": [-1.8, 1.4]}, 0.8, 0.2, (1542, 2568, 471)),
    ],
)
def test_criteria_for_a_risk_model(prevalence, risks, area, width, sizes):
    targets = {"observed_expected": (1, width / 2), "calibration_slope": (1, 0.1), "auc": (area, 0.05)}
    endpoints = {
        name: {"metric": name, "assume": {"value": aim[0], "half_width": aim[1]}} for name, aim in targets.items()
    }
    sizing = compute_sizing(models=RISK, endpoints=endpoints, sample_size={"prevalence": prevalence, "risks": risks})
    assert tuple(size.needed for size in sizing.endpoints.values()) == sizes
    assert sizing.subjects == max(sizes)


@pytest.mark.parametrize(("prevalence", "warned"), [(0.2, False), (0.02, True)])
def test_risks_that_contradict_the_prevalence_are_warned_of(prevalence, warned):
    slope = {"metric": "calibration_slope", "assume": {"value": 1, "half_width": 0.15}}
    size = {"prevalence": prevalence, "risks": {"logit_normal": [-1.8, 1.4]}}
    plan = compute_sizing(models=RISK, endpoints={"slope": slope}, sample_size=size).plan
    assert any("`sample_size.risks` average" in warning for warning in collect_plan_warnings(plan)) == warned


def test_criterion_for_net_benefit():
    # pmvalsampsize gives 453 for a standardised width of 0.2, having rounded the standard error to 0.051.
    assume = {"value": 0.318, "half_width": 0.051 * stats.norm.ppf(0.975), "sensitivity": 0.53, "specificity": 0.84}
    endpoint = {"metric": "standardised_net_benefit", "risk_threshold": 0.5, "assume": assume}
    assert compute_required_rows(endpoint, models=RISK, sample_size={"prevalence": 0.43}) == 453


def test_plain_net_benefit_is_sized_with_the_prevalence_unknown():
    # A row is worth 1 with chance 0.16 and -1/4 with chance 0.16: a variance of 0.1556, and 0.1556 (1.96 / 0.02)² rows.
    assume = {"value": 0.12, "half_width": 0.02, "sensitivity": 0.8, "specificity": 0.8}
    endpoint = {"metric": "net_benefit", "risk_threshold": 0.2, "assume": assume}
    assert compute_required_rows(endpoint, models=RISK, sample_size={"prevalence": 0.2}) == 1495


def test_two_arms_agree_with_the_formula_for_the_score_test():
    # R: power.prop.test(p1 = 0.4, p2 = 0.3, power = 0.8) gives 355.9 in each arm.
    endpoint = build_endpoint("proportion", better="higher", assume={"value": 0.4, "versus": 0.3}, **EVENT)
    assert compute_required_rows(endpoint, **TRIAL) == pytest.approx(712, rel=0.015)


def test_exact_mcnemar_agrees_with_a_full_enumeration():
    assume = {"value": 0.9, "versus": 0.8, "discordance": 0.16}
    endpoint = build_endpoint(model="ai", versus="old", test="mcnemar_exact", assume=assume)
    plan = resolve_sections(models=TWO_MODELS, endpoints={"it": endpoint})
    discordant = np.arange(121)
    critical = stats.binom.ppf(0.975, discordant, 0.5)
    power = stats.binom.pmf(discordant, 120, 0.16) @ stats.binom.sf(critical, discordant, 0.13 / 0.16)
    assert ExactPower(plan, "it", plan.endpoints["it"].assume, 0.025)(120) == pytest.approx(power, abs=0.002)


def test_a_mean_agrees_with_the_noncentral_t():
    # R: power.t.test(delta = 0.3, power = 0.8, type = "one.sample") gives 89.1.
    endpoint = build_endpoint(
        "mean", goal=0, measure="gain", better="higher", interval="t", assume={"value": 0.3, "sd": 1}
    )
    models = {"ai": {"measures": {"gain": "gain"}}}
    assert compute_required_rows(endpoint, models=models, reference=None) == pytest.approx(90, rel=0.06)


def test_clusters_multiply_the_size_by_the_design_effect():
    endpoint = {"metric": "sensitivity", "interval": "korn_graubard", "assume": {"value": 0.8, "half_width": 0.04}}
    rows = compute_required_rows(endpoint, data={"cluster": "patient"}, sample_size={"rows_per_subject": 3, "icc": 0.4})
    assert rows == pytest.approx(
        compute_required_rows(endpoint | {"interval": "clopper_pearson"}) * (1 + 2 * 0.4), rel=0.04
    )


def test_readers_are_sized_from_a_pilot():
    pilot = {"cases": 100, "var_error": 0.001, "cov1": 0.0004, "cov2": 0.0003, "cov3": 0.0002, "var_interaction": 0.002}
    endpoint = build_endpoint("auc", between="arms", assume={"value": 0.88, "versus": 0.85, "pilot": pilot})
    sections = {
        "data": {"id": None, "cluster": "case", "reader": "reader"},
        "arms": TRIAL["arms"],
        "sample_size": {"readers": 5},
    }
    # With fixed readers the test is normal, and the variance is 2 (0.0005 / 5 + 0.0001) × 100 / cases.
    cases = 0.04 * ((stats.norm.ppf(0.975) + stats.norm.ppf(0.8)) / 0.03) ** 2
    assert compute_required_rows(endpoint | {"readers": "fixed"}, **sections) == math.ceil(cases)
    assert "readers" in compute_sizing(endpoints={"it": endpoint}, **sections).endpoints["it"].reason
