"""Synthetic studies hold what was assumed, and their verdicts come out as theory says."""

from dataclasses import asdict

import numpy as np
import pytest
from joblib import parallel_config
from scipy import stats
from sklearn.metrics import brier_score_loss, roc_auc_score

from planlock.analysis.execute import iter_supported_claims
from planlock.planning.simulate import create_study_generator, simulate_studies
from planlock.protocol.claims import Target
from planlock.protocol.sizing import Assume
from planlock.stats.sizing.latent import RandomStream, compute_joint_probability
from planlock.synthetic.assumptions import CannotPlanError
from planlock.synthetic.draw import draw_latent_study
from planlock.synthetic.generator import StudyGenerator
from tests.analysis.helpers import build_endpoint
from tests.planning.helpers import TWO_MODELS, resolve_sections

SE = build_endpoint(goal=0.8, model="ai", interval="clopper_pearson", assume={"value": 0.9})
SP = SE | {"metric": "specificity"}
HALF = {"enriched_to": 0.5}


@pytest.fixture(autouse=True)
def _in_this_process():
    with parallel_config(backend="sequential"):
        yield


def draw_large_study(**sections):
    population = create_study_generator(resolve_sections(**sections)).population
    drawn = draw_latent_study(population, 100_000, RandomStream(1, 0)).to_simulated_rows(population)
    return drawn.truth == 1, list(drawn.outputs.values())


def test_the_bivariate_normal_agrees_with_scipy():
    expected = stats.multivariate_normal(cov=[[1, 0.7], [0.7, 1]]).cdf(stats.norm.ppf([0.9, 0.3]))
    assert compute_joint_probability(0.9, 0.3, 0.7) == pytest.approx(expected, abs=1e-5)


def test_one_score_has_its_sensitivity_specificity_auc_and_discordance():
    paired = build_endpoint(model="ai", versus="old", assume={"value": 0.9, "versus": 0.8, "discordance": 0.14})
    endpoints = {"se": SE, "sp": SP | {"assume": {"value": 0.85}}, "pair": paired}
    endpoints["auc"] = build_endpoint("auc", goal=0.8, model="ai", assume={"value": 0.93})
    truth, (ai, old) = draw_large_study(models=TWO_MODELS, endpoints=endpoints, sample_size=HALF)
    calls, old_calls = ai >= 0.5, old >= 0.5
    seen = calls[truth].mean(), 1 - calls[~truth].mean(), roc_auc_score(truth, ai), (calls != old_calls)[truth].mean()
    assert seen == pytest.approx((0.9, 0.85, 0.93, 0.14), abs=0.005)


def test_risks_have_their_brier_score_and_their_miscalibration():
    endpoints = {
        "brier": build_endpoint("brier", goal=0.2, assume={"value": 0.12}),
        "oe": build_endpoint("observed_expected", kind="equivalence", margin=0.3, assume={"value": 0.9}),
    }
    truth, (risks,) = draw_large_study(
        models={"ai": {"probability": "p"}}, endpoints=endpoints, sample_size={"prevalence": 0.25}
    )
    assert (brier_score_loss(truth, risks), truth.sum() / risks.sum()) == pytest.approx((0.12, 0.9), rel=0.015)


def test_calls_of_one_subject_have_the_intracluster_correlation():
    size = HALF | {"rows_per_subject": 2, "icc": 0.4}
    truth, (scores,) = draw_large_study(
        data={"cluster": "patient"}, endpoints={"se": SE | {"interval": None}}, sample_size=size
    )
    assert np.corrcoef((scores[truth] >= 0.5).reshape(-1, 2).T)[0, 1] == pytest.approx(0.4, abs=0.02)


def test_success_and_false_claims_of_co_primaries_match_the_binomial():
    result = simulate_studies(
        create_study_generator(resolve_sections(endpoints={"se": SE, "sp": SP}, sample_size=HALF)), 214, 600, 0
    )
    # 107 rows reject from 94 hits: a size of 0.0233 and a power of 0.8191.
    assert result.success.share == pytest.approx(0.8191**2, abs=3 * result.success.error)
    assert [scenario.at_margin for scenario in result.margins] == [("se",), ("sp",), ("se", "sp")]
    rates = [scenario.false_claim.share for scenario in result.margins]
    assert rates == pytest.approx([0.0233 * 0.8191] * 2 + [0.0233**2], abs=0.015)
    assert min(rates[:2]) > 0


def test_a_secondary_margin_is_tried_with_the_gate_open():
    assume = {"value": 0.9, "versus": 0.85, "correlation": 0.5}
    paired = build_endpoint(
        role="secondary", kind="non_inferiority", margin=0.05, model="ai", versus="old", assume=assume
    )
    plan = resolve_sections(
        models=TWO_MODELS,
        endpoints={"se": SE, "pair": paired},
        sample_size=HALF,
        testing={"alpha": 0.2, "one_sided": True},
    )
    assert simulate_studies(create_study_generator(plan), 600, 300, 0).margins[1].false_claim.share == pytest.approx(
        0.2, abs=0.07
    )


def test_variants_get_the_studies_that_they_would_draw_alone():
    size = HALF | {"rows_per_subject": 2.5, "icc": 0.2}
    endpoint = build_endpoint(goal=0.8, model="ai", assume={"value": 0.9})
    plan = resolve_sections(endpoints={"se": endpoint}, data={"cluster": "patient"}, sample_size=size)
    generator = create_study_generator(plan)
    variants = [generator, generator.with_assumptions({"se": Assume(value=0.6)})]
    for draw_variant_cohorts in (StudyGenerator.draw_variant_cohorts, type(generator).draw_variant_cohorts):
        cohorts = draw_variant_cohorts(generator, variants, 80, RandomStream(3, 0))
        for variant, actual in zip(variants, cohorts, strict=True):
            expected = variant.draw_cohort(80, RandomStream(3, 0))
            np.testing.assert_equal(asdict(actual.rows), asdict(expected.rows))


def test_any_backend_gives_the_same_result(cluster):
    population = create_study_generator(
        resolve_sections(endpoints={"se": SE}, sample_size={"prevalence": 0.5, "dropout": 0.1})
    )
    alone = simulate_studies(population, 200, 130, 7)
    assert simulate_studies(population, 200, 130, 7, dask=cluster) == alone
    assert simulate_studies(population, 200, 130, 8) != alone


@pytest.mark.parametrize(
    ("endpoints", "expected_message"),
    [
        ({"auc": {"metric": "auc", "assume": {"value": 0.9}}}, "no hypothesis"),
        ({"se": SE, "sp": SP | {"assume": None}}, "`sp`: It has no `assume`"),
        ({"se": SE, "again": SE | {"assume": {"value": 0.95}}}, "Make the assumptions agree"),
        (
            {"se": SE, "sp": SP, "auc": build_endpoint("auc", goal=0.6, assume={"value": 0.7})},
            "Make the assumptions agree",
        ),
    ],
)
def test_what_cannot_be_simulated_is_refused(endpoints, expected_message):
    with pytest.raises(CannotPlanError, match=expected_message):
        create_study_generator(resolve_sections(endpoints=endpoints, sample_size=HALF))


def test_screening_a_claim_changes_none_of_its_decisions():
    endpoints = {
        "se": build_endpoint(goal=0.8, assume={"value": 0.88}),
        "sp": build_endpoint("specificity", "secondary", goal=0.8, assume={"value": 0.86}),
    }
    generator = create_study_generator(resolve_sections(endpoints=endpoints, sample_size=HALF))
    cohorts = [generator.draw_cohort(300, RandomStream(0, index)) for index in range(60)]
    expected = [claims[1] for claims in iter_supported_claims(generator.plan, cohorts)]
    assert [claims[1] for claims in iter_supported_claims(generator.plan, cohorts, {Target("sp")})] == expected
    assert 5 < sum(expected) < 55
