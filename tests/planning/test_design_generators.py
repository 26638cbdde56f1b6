"""Simulated studies of readers, several classes and rankings have their assumed values."""

import numpy as np
import pytest

from planlock.cohort.cohort import load_cohort
from planlock.plan_checks.resolve import resolve_plan
from planlock.planning.simulate import create_study_generator, simulate_studies
from planlock.planning.synthetic_table import write_synthetic_study
from planlock.stats.sizing.latent import RandomStream
from planlock.synthetic.assumptions import CannotPlanError
from planlock.tables.source import DataFile, DataFiles
from tests.analysis.helpers import build_endpoint, build_plan, list_violations
from tests.planning.helpers import evaluate_drawn_endpoint

SINGLE_PILOT = {"cases": 100, "var_reader": 2e-4, "var_error": 1.3e-3, "cov2": 4e-4}
PILOT = {"cases": 100, "var_interaction": 1e-4, "var_error": 1.3e-3, "cov1": 5e-4, "cov2": 5e-4, "cov3": 4e-4}
PAIR, CORRELATED = {"value": 0.88, "versus": 0.8, "pilot": PILOT}, {"value": 0.8, "versus": 0.7, "correlation": 0.5}
CONTROL = {"where": {"arm": ["c"]}}
READERS = {
    "data": {"cluster": "case", "reader": "reader", "reading_design": "incomplete"},
    "arms": {"column": "arm", "test": "t", "control": "c"},
    "models": {
        "readers": {"score": "rating", "positive_when": "low", "operating_point": {"threshold": 3}},
        "ai": {"score": "ai", "standalone": True},
    },
    "endpoints": {
        "auc": build_endpoint("auc", model="readers", between="arms", assume=PAIR),
        "specificity": build_endpoint("specificity", model="readers", between="arms", assume=PAIR, readers="fixed"),
        "versus": build_endpoint("auc", model="ai", versus="readers", assume=PAIR, **CONTROL),
        "alone": build_endpoint("auc", model="ai", goal=0.8, assume={"value": 0.9}),
        "event": build_endpoint(
            "proportion",
            event={"recall": [1]},
            better="higher",
            goal=0.1,
            assume={"value": 0.2, "pilot": SINGLE_PILOT},
            **CONTROL,
        ),
    },
    "sample_size": {"prevalence": 0.5, "readers": 20, "reader_groups": 4},
}
CLASSES = {
    "reference": {"column": "truth", "classes": ["a", "b", "c"]},
    "models": {"ai": {"probabilities": {"a": "pa", "b": "pb", "c": "pc"}}, "old": {"label": "old"}},
    "endpoints": {
        "accuracy": build_endpoint("accuracy", model="ai", versus="old", assume=CORRELATED),
        "kappa": build_endpoint("kappa", model="ai", goal=0.5, assume={"value": 0.65}),
        "auc": build_endpoint("auc", model="ai", goal=0.8, assume={"value": 0.9}, **{"class": "c"}),
    },
    "sample_size": {"class_proportions": {"a": 0.5, "b": 0.3, "c": 0.2}},
}
RANKING = {
    "data": {"cluster": "query"},
    "models": {"ai": {"score": "a", "positive_when": "low"}, "old": {"score": "b"}},
    "endpoints": {
        "recall": build_endpoint("recall_at_k", k=3, query="query", model="ai", versus="old", assume=CORRELATED)
    },
    "sample_size": {"rows_per_subject": 10, "rows_sd": 3, "prevalence": 0.2, "icc": 0.3},
}
READERS_IN_TWO_VIEWS = READERS | {
    "endpoints": {
        name: READERS["endpoints"][name] | {"on_missing": policy}
        for name, policy in (("auc", "exclude"), ("versus", "worst_case"))
    }
}


def create_generator(sections):
    assert list_violations(**sections) == []
    return create_study_generator(resolve_plan(build_plan(**sections)))


@pytest.mark.parametrize("sections", [READERS, CLASSES, RANKING], ids=["readers", "classes", "ranking"])
def test_large_simulated_studies_give_the_assumed_effects(sections):
    generator = create_generator(sections)
    plan = generator.plan
    cohorts = (generator.draw_cohort(3000, RandomStream(0, index)) for index in range(4))
    actual = [[evaluate_drawn_endpoint(plan, cohort, name).estimate for name in plan.endpoints] for cohort in cohorts]
    expected = [endpoint.assume.value - (endpoint.assume.versus or 0) for endpoint in plan.endpoints.values()]
    assert np.mean(actual, axis=0) == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize("sections", [READERS_IN_TWO_VIEWS, RANKING], ids=["readers", "ranking"])
def test_claims_are_frequent_under_the_assumptions_and_rare_at_the_margins(sections):
    simulation = simulate_studies(create_generator(sections), 400, 10, 0)
    assert simulation.success.share >= 0.8
    assert max(scenario.false_claim.share for scenario in simulation.margins) <= 0.3


@pytest.mark.parametrize(
    ("sections", "key"), [(READERS, "reader_groups"), (CLASSES, "class_proportions"), (RANKING, "icc")]
)
def test_a_missing_assumption_is_named(sections, key):
    with pytest.raises(CannotPlanError, match=key):
        create_generator(sections | {"sample_size": sections["sample_size"] | {key: None}})


def test_endpoints_without_a_joint_model_are_drawn_independently():
    event = {"event": {"event": [1]}, "between": "arms", "better": "higher"}
    counts = {"column": "count", "exposure": "years", "between": "arms", "better": "lower", "scale": "ratio"}
    endpoints = {
        "response": build_endpoint("proportion", assume={"value": 0.5, "versus": 0.4}, **event),
        "rate": build_endpoint("rate", assume={"value": 1, "versus": 2, "exposure": 1, "dispersion": 0}, **counts),
        "untested": {"metric": "proportion", "event": {"other": [1]}},
    }
    generator = create_generator({"arms": READERS["arms"], "models": None, "reference": None, "endpoints": endpoints})
    simulation = simulate_studies(generator, 3000, 4, 0, margins=False)
    # The z statistics have means of 5.5 and 22.
    assert simulation.success.share == 1
    assert "independently: response; rate." in simulation.notes[0]


def test_clustered_classes_have_the_assumed_accuracy_and_design_effect():
    endpoints = {"it": build_endpoint("accuracy", model="old", goal=0.7, assume={"value": 0.8})}
    size = CLASSES["sample_size"] | {"rows_per_subject": 4, "icc": 0.4}
    generator = create_generator(CLASSES | {"data": {"cluster": "eye"}, "endpoints": endpoints, "sample_size": size})
    rows = generator.draw_cohort(10_000, RandomStream(0, 0)).rows
    (output,) = rows.outputs.values()
    subject_means = (output.values == rows.truth.values).reshape(-1, 4).mean(axis=1)
    assert subject_means.mean() == pytest.approx(0.8, abs=0.01)
    assert subject_means.var() == pytest.approx(0.8 * 0.2 / 4 * (1 + 3 * 0.4), rel=0.06)
    assert generator.compute_denominator_fraction("it") == 1


def test_classes_in_two_arms_are_drawn_and_rehearsed_with_each_arms_value(tmp_path):
    endpoints = {"it": build_endpoint("accuracy", model="old", between="arms", assume={"value": 0.8, "versus": 0.6})}
    sections = CLASSES | {"arms": READERS["arms"], "endpoints": endpoints}
    generator, plan = create_generator(sections), resolve_plan(build_plan(**sections))
    path = write_synthetic_study(plan, 6000, 0, tmp_path)
    results = (
        evaluate_drawn_endpoint(generator.plan, generator.draw_cohort(6000, RandomStream(0, 0)), "it"),
        evaluate_drawn_endpoint(plan, load_cohort(DataFiles(DataFile(path, path.read_bytes())), plan), "it"),
    )
    for result in results:
        assert [side.estimate for side in result.statistics] == pytest.approx([0.8, 0.6], abs=0.025)
