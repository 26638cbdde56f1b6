import pytest

import planlock
from planlock.plan_checks.warnings.intervals import collect_interval_warnings
from tests.analysis.helpers import build_endpoint
from tests.planning.helpers import resolve_sections

MODELS = {"ai": {"probability": "risk", "operating_point": {"threshold": 0.5}}, "seg": {"measures": {"dice": "dice"}}}


def list_warnings(study, endpoint, goal=0.8, **sections):
    claim = {"role": "primary", "model": "ai", "hypothesis": {"type": "superiority", "goal": goal}}
    study.write_files(models=MODELS, endpoints={"e": claim | endpoint}, **sections)
    return list(collect_interval_warnings(planlock.check(study.protocol).plan))


@pytest.mark.parametrize(
    "endpoint",
    [
        {"metric": "auc"},
        {"metric": "sensitivity"},
        {"metric": "sensitivity_at_specificity", "target": 0.9},
        {"metric": "mean", "model": "seg", "measure": "dice", "interval": "betting"},
        {"metric": "mean", "model": "seg", "measure": "dice"},
    ],
)
def test_sound_plans_get_no_warning(study, endpoint):
    assert list_warnings(study, endpoint, sample_size={"subjects": 500, "prevalence": 0.2}) == []


@pytest.mark.parametrize(
    ("endpoint", "goal", "expected_message"),
    [
        ({"metric": "auc", "interval": "delong"}, 0.8, "`delong` has a type I error"),
        ({"metric": "mean", "model": "seg", "measure": "dice", "interval": "hall"}, 0.8, "interval: gaffke"),
        ({"metric": "log_loss", "interval": "betting"}, 0.5, "outside 0 to 1"),
        ({"metric": "ppv"}, 0.02, "clopper_pearson"),
        # 1.96² × 0.99 / 0.01 = 380.3
        ({"metric": "sensitivity_at_specificity", "target": 0.99}, 0.8, "381 reference-negative"),
    ],
)
def test_unassured_hypotheses_are_named(study, endpoint, goal, expected_message):
    (warning,) = list_warnings(study, endpoint, goal)
    assert warning.startswith("Endpoint `e`")
    assert expected_message in warning


@pytest.mark.parametrize(
    ("metric", "expected_message"), [("mae", "on an MAE can reach 4%"), ("rmse", "`mae` is safer")]
)
def test_claims_on_errors_are_warned_of_heavy_tails(metric, expected_message):
    sections = {"reference": {"value": "truth"}, "models": {"ai": {"value": "guess"}}}
    (warning,) = collect_interval_warnings(
        resolve_sections(**sections, endpoints={"e": build_endpoint(metric, goal=2)})
    )
    assert expected_message in warning
    assert not list(
        collect_interval_warnings(resolve_sections(**sections, endpoints={"e": {"metric": metric, "role": "primary"}}))
    )


def test_a_mean_without_bounds_is_pointed_to_the_median():
    endpoint = build_endpoint("mean", goal=5, measure="distance", better="lower")
    plan = resolve_sections(reference=None, models={"ai": {"measures": {"distance": "mm"}}}, endpoints={"e": endpoint})
    (warning,) = collect_interval_warnings(plan)
    assert warning.endswith("claim a `median` instead.")


@pytest.mark.parametrize("claimed", [True, False])
def test_a_claim_in_each_level_is_warned_of_small_levels(study, claimed):
    site = {"column": "site", "levels": ["a", "b"], "claim": claimed}
    actual = list_warnings(study, {"metric": "sensitivity"}, subgroups={"site": site})
    assert [warning.startswith("Subgroup `site`: the error rate") for warning in actual] == [True] * claimed


def test_size_is_that_of_the_class_used(study):
    size = {"subjects": 200, "prevalence": 0.1, "dropout": 0.1}
    assert "about 18 reference-positive" in list_warnings(study, {"metric": "sensitivity"}, sample_size=size)[0]
    assert list_warnings(study, {"metric": "specificity"}, sample_size=size) == []
