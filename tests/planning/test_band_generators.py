"""Sizes, simulated studies and rehearsals of risk bands."""

import math

import numpy as np
import pytest
from scipy import optimize, stats

from planlock.analysis.execute import execute_plan
from planlock.cohort.cohort import load_cohort
from planlock.planning.simulate import create_study_generator
from planlock.planning.synthetic_table import write_synthetic_study
from planlock.stats.sizing.latent import RandomStream
from planlock.synthetic.assumptions import CannotPlanError
from planlock.tables.source import DataFile, DataFiles
from tests.analysis.helpers import build_endpoint, list_violations
from tests.planning.helpers import compute_required_rows, compute_sizing, evaluate_drawn_endpoint, resolve_sections

PROPORTIONS = {"low": 0.5, "medium": 0.3, "high": 0.2}
REVERSED_SCORE = {
    "score": "points",
    "positive_when": "low",
    "bands": {"cuts": [30, 60], "names": ["high", "medium", "low"]},
}
BINARY = {
    "models": {"ai": REVERSED_SCORE},
    "endpoints": {
        "risk": build_endpoint("band_risk", band="low", better="lower", goal=0.1, assume={"value": 0.05}),
        "ratio": build_endpoint("band_likelihood_ratio", band="high", better="higher", goal=3, assume={"value": 4}),
    },
    "sample_size": {"prevalence": 0.2, "band_proportions": PROPORTIONS},
}
HAZARD_RATIO = build_endpoint("hazard_ratio", bands=["high", "low"], better="higher", assume={"value": 4})
TIME = {
    "reference": {"column": "status", "time": "years", "event": [1], "censored": [0]},
    "models": {"ai": REVERSED_SCORE},
    "endpoints": {
        "ratio": HAZARD_RATIO,
        "risk": build_endpoint("band_risk", band="low", horizon=5, better="lower", goal=0.3, assume={"value": 0.15}),
        "gap": build_endpoint("survival", bands=["low", "high"], horizon=5, assume={"value": 0.85, "versus": 0.5}),
    },
    "sample_size": {
        "follow_up": {"time": 5, "risk": 0.25, "shortest": 5, "longest": 5},
        "band_proportions": PROPORTIONS,
    },
}


@pytest.mark.parametrize(
    ("sections", "expected"), [(BINARY, {"risk": 0.05, "ratio": 4}), (TIME, {"risk": 0.15, "ratio": 4, "gap": 0.35})]
)
def test_a_large_study_has_the_assumed_values_and_band_proportions(sections, expected):
    generator = create_study_generator(resolve_sections(**sections))
    cohort = generator.draw_cohort(60_000, RandomStream(0, 0))
    results = {name: evaluate_drawn_endpoint(generator.plan, cohort, name) for name in expected}
    assert {name: result.estimate for name, result in results.items()} == pytest.approx(expected, rel=0.06)
    assert len(results["risk"].statistics[0].unit) == pytest.approx(30_000, rel=0.02)


def test_a_band_risk_needs_the_rows_of_any_proportion():
    keys = {"better": "lower", "goal": 0.1, "assume": {"value": 0.05}, "interval": "wilson"}
    expected = compute_required_rows(build_endpoint("proportion", event={"event": [1]}, **keys))
    sizing = compute_sizing(**BINARY | {"endpoints": {"risk": build_endpoint("band_risk", band="low", **keys)}})
    assert sizing.endpoints["risk"].needed == expected
    assert (
        stats.binom.sf(expected - 1, sizing.subjects - 1, 0.5)
        < 0.8
        <= stats.binom.sf(expected - 1, sizing.subjects, 0.5)
    )


def test_a_hazard_ratio_between_bands_has_schoenfelds_events():
    endpoint = HAZARD_RATIO | {"assume": {"value": 1.5}}
    size = compute_sizing(**TIME | {"endpoints": {"ratio": endpoint}}).endpoints["ratio"]
    # The high band has 2/7 of the compared subjects. Their events are more balanced, so that fraction counts.
    event_count = math.ceil((stats.norm.ppf([0.975, 0.8]).sum() / math.log(1.5)) ** 2 / (2 / 7 * 5 / 7))
    weights, ratios = np.array([0.5, 0.3, 0.2]), np.array([1, 1.5**0.5, 1.5])
    low_survival = optimize.brentq(lambda survival: weights @ survival**ratios - 0.75, 0, 1)
    event_fraction = np.average(1 - low_survival ** ratios[::2], weights=weights[::2])
    assert (size.events, size.needed) == pytest.approx((event_count, event_count / event_fraction), rel=0.01)


@pytest.mark.parametrize(("sections", "expected"), [(BINARY, {"risk": 0.05, "ratio": 4}), (TIME, {"ratio": 4})])
def test_a_rehearsal_follows_the_assumed_bands(tmp_path, sections, expected):
    plan = resolve_sections(**sections)
    path = write_synthetic_study(plan, 5000, 0, tmp_path)
    findings = execute_plan(plan, load_cohort(DataFiles(DataFile(path, path.read_bytes())), plan))
    assert {name: findings.endpoints[name].estimate for name in expected} == pytest.approx(expected, rel=0.15)


@pytest.mark.parametrize(
    ("sections", "update", "expected_message"),
    [
        (BINARY, {"band_proportions": None}, "needs `sample_size.band_proportions`, for high, medium, low"),
        (TIME, {"band_proportions": None}, "needs `sample_size.band_proportions`"),
        (BINARY, {"prevalence": 0.02}, "would hold 125% of the positives"),
    ],
)
def test_missing_or_impossible_assumptions_are_named(sections, update, expected_message):
    with pytest.raises(CannotPlanError, match=expected_message):
        create_study_generator(resolve_sections(**sections | {"sample_size": sections["sample_size"] | update}))


@pytest.mark.parametrize(
    ("proportions", "expected_message"),
    [
        (PROPORTIONS | {"hgh": 0.1}, "No model has a band `hgh`"),
        ({"low": 0.5}, "Each band of a model needs a proportion"),
        (PROPORTIONS | {"high": 0.3}, "add up to 1.1"),
    ],
)
def test_band_proportions_must_describe_a_models_bands(proportions, expected_message):
    (violation,) = list_violations(**BINARY | {"sample_size": {"band_proportions": proportions}})
    assert expected_message in violation
