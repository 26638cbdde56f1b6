"""Simulated reader studies have the assumed values and the pilot's variance components."""

import math

import numpy as np
import pytest
from scipy import stats

from planlock.planning.simulate import create_study_generator
from planlock.stats.readers.free_response_models import SiteModel
from planlock.stats.readers.roe_metz import list_variance_terms
from planlock.stats.readers.variance import Jackknife, ReaderVarianceComponents
from planlock.stats.sizing.latent import RandomStream
from planlock.synthetic.assumptions import CannotPlanError
from simulations import reader_power
from tests.analysis.helpers import build_endpoint
from tests.planning.helpers import compute_required_rows, evaluate_drawn_endpoint, resolve_sections

READERS = {"data": {"cluster": "case", "reader": "reader"}, "arms": {"column": "arm", "test": "t", "control": "c"}}
VALUES = {"reference": {"value": "truth"}, "models": {"readers": {"value": "age"}}, "size": {}}
MAE = reader_power.build_comparison("mae", 5, 6, (100, 0.1, 0.02, 0.17, 0.08, 0.06, 0.05))
DESIGNS = {
    "wafroc": (reader_power.WAFROC, reader_power.MARKS, 1),
    "lesions": (reader_power.LESIONS, reader_power.MARKS, 1),
    "false positives": (reader_power.FALSE_POSITIVES, reader_power.MARKS, 1),
    "froc point": (
        reader_power.CPM | {"metric": "sensitivity_at_false_positives", "target": 0.25},
        reader_power.MARKS,
        1,
    ),
    # Its components are asymptotic: in a small study the readers' observed thresholds differ, and share less error.
    "matched point": (reader_power.MATCHED, reader_power.STANDALONE, 8),
    "mae": (MAE, VALUES, 1),
}


def build_reader_plan(endpoint, sections, **size):
    sections = dict(sections)
    size = {"readers": 4, **sections.pop("size"), **size}
    return resolve_sections(endpoints={"it": endpoint}, sample_size=size, **READERS, **sections)


@pytest.mark.parametrize(("endpoint", "sections", "size_factor"), DESIGNS.values(), ids=DESIGNS)
def test_the_jackknife_of_drawn_studies_recovers_the_pilot(endpoint, sections, size_factor):
    plan = build_reader_plan(endpoint, sections)
    generator, assume = create_study_generator(plan), plan.endpoints["it"].assume
    case_count = size_factor * (100 if endpoint is MAE else 200)
    # Antithetic pairs cancel most of the variation among readers.
    cohorts = (generator.draw_cohort(case_count, RandomStream(1, index)) for index in range(60))
    jackknives = [
        Jackknife.from_averages(*evaluate_drawn_endpoint(plan, cohort, "it").statistics) for cohort in cohorts
    ]
    values = np.mean([jackknife.values.mean(axis=1) for jackknife in jackknives], axis=0)
    assert values == pytest.approx([assume.value, assume.versus], rel=0.025)
    components = ReaderVarianceComponents(
        *np.mean([jackknife.estimate_components() for jackknife in jackknives], axis=0)
    )
    expected = list_variance_terms(ReaderVarianceComponents(**assume.pilot.model_dump(exclude={"cases"})))
    assert size_factor * list_variance_terms(components)[1:] == pytest.approx(expected[1:], abs=0.1 * expected[1])


def test_a_cpm_is_drawn_with_its_assumed_value():
    plan = build_reader_plan(reader_power.CPM | {"readers": "fixed"}, reader_power.MARKS, readers=2)
    generator = create_study_generator(plan)
    cohorts = (generator.draw_cohort(3000, RandomStream(0, index)) for index in range(2))
    values = [[side.estimate for side in evaluate_drawn_endpoint(plan, cohort, "it").statistics] for cohort in cohorts]
    assert np.mean(values, axis=0) == pytest.approx([0.66, 0.6], abs=0.012)


@pytest.mark.parametrize(("correlation", "expected_factor"), [(0, 1 / 2), (1, 5 / 4)])
def test_lesion_sensitivity_has_the_variance_of_a_ratio_estimator(correlation, expected_factor):
    # m = 1 + Poisson(1) has E m = 2 and E m² = 5. The variance is p q / E m, or p q E m² / (E m)² for equal lesions.
    model = SiteModel("proportion", (0.8,), (False,), site_correlation=correlation)
    components = model.with_lesion_counts(2, weight_by_case=False).compute_components(100, 0.5)
    assert components.var_error == pytest.approx(0.16 * expected_factor / 100, rel=1e-3)


def test_an_afroc_area_of_one_half_has_the_variance_of_the_rank_sum_statistic():
    model = SiteModel("auc", (0.5,), (False,), site_correlation=0.3).with_lesion_counts(1, weight_by_case=True)
    assert model.compute_components(100, 0.4).var_error == pytest.approx((40 + 60 + 1) / (12 * 40 * 60))


def test_a_ratio_is_sized_on_the_log_scale():
    pilot = {"cases": 100, "var_interaction": 0, "var_error": 0.02, "cov1": 0.01, "cov2": 0.006, "cov3": 0.005}
    assume = {"value": 1.6, "versus": 2, "pilot": pilot}
    endpoint = build_endpoint(
        "mean", column="minutes", between="arms", scale="ratio", better="lower", readers="fixed", assume=assume
    )
    # For 5 fixed readers and 100 cases, the difference has the variance 2 (Var - Cov1 + 4 (Cov2 - Cov3)) / 5.
    log_variance = 2 * (0.01 + 4 * 0.001) / 5 / (1.6 * 2)
    expected = 100 * log_variance * (stats.norm.ppf([0.975, 0.8]).sum() / math.log(0.8)) ** 2
    actual = compute_required_rows(endpoint, models=None, reference=None, sample_size={"readers": 5}, **READERS)
    assert actual == math.ceil(expected)


@pytest.mark.parametrize(
    ("endpoint", "sections", "key"),
    [
        (reader_power.WAFROC, reader_power.MARKS, "lesions_per_case"),
        (reader_power.CLASS_ACCURACY, reader_power.CLASSES, "class_proportions"),
    ],
)
def test_a_missing_key_of_sample_size_is_named(endpoint, sections, key):
    with pytest.raises(CannotPlanError, match=key):
        create_study_generator(build_reader_plan(endpoint, sections, **{key: None}))


def test_a_matched_point_needs_the_readers_matched_rate():
    endpoint = reader_power.MATCHED | {"assume": reader_power.MATCHED["assume"] | {"sensitivity": None}}
    with pytest.raises(CannotPlanError, match="the readers’ `sensitivity` in `assume`"):
        create_study_generator(build_reader_plan(endpoint, reader_power.STANDALONE))
