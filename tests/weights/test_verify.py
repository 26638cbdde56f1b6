"""verify.R reproduces weighted endpoints, risk bands and net benefit at a prevalence from the line listing."""

import numpy as np
import pytest

from tests.listing.helpers import assert_all_verified, requires_r, run_verify_script
from tests.weights.helpers import (
    TWO_PHASE,
    WEIGHTED,
    build_comparator_columns,
    draw_columns,
    remove_references,
    write_study,
)

COLUMNS = draw_columns(120)
COLUMNS["patient"] = np.char.add(COLUMNS["stratum"], (COLUMNS["id"] // 5).astype(str))
NET_BENEFIT = {"metric": "net_benefit", "role": "primary", "risk_threshold": 0.3, "prevalence": 0.1}
UNWEIGHTED_ENDPOINTS = [
    NET_BENEFIT,
    {"metric": "band_risk", "band": "high", "interval": "korn_graubard"},
    {"metric": "band_likelihood_ratio", "band": "medium", "interval": "koopman"},
]
WEIGHTED_ENDPOINTS = [
    NET_BENEFIT,
    {"metric": "sensitivity"},
    {"metric": "band_risk", "band": "high"},
    {"metric": "band_likelihood_ratio", "band": "medium"},
    *({"metric": name} for name in ("npv", "kappa", "auc", "average_precision", "brier", "calibration_intercept")),
    {"metric": "specificity", "interval": "korn_graubard"},
    {"metric": "ppv", "versus": "clinician", "scale": "ratio"},
    {"metric": "observed_expected", "interval": "survey_t"},
    *({"metric": name} for name in ("log_loss", "observed_expected", "f1", "lr_negative", "calibration_slope")),
    *({"metric": name, "prevalence": 0.1} for name in ("ppv", "npv")),
    *({"metric": name, "risk_threshold": 0.3} for name in ("net_benefit", "standardised_net_benefit")),
    {"metric": "specificity", "versus": "clinician"},
    {"metric": "specificity_at_sensitivity", "target": 0.8},
]


@requires_r
@pytest.mark.parametrize(
    "data",
    [WEIGHTED | {"cluster": "patient"}, TWO_PHASE, {"file": "data.csv", "cluster": "patient"}],
    ids=["weight", "verification", "unweighted"],
)
def test_endpoints_are_verified(tmp_path, data):
    columns = remove_references(COLUMNS) if "verification" in data else COLUMNS
    keys = WEIGHTED_ENDPOINTS if "id" in data else UNWEIGHTED_ENDPOINTS
    study = write_study(tmp_path, columns, data, {f"e{index}": {"model": "ai"} | key for index, key in enumerate(keys)})
    study.lock_and_run()
    assert_all_verified(run_verify_script(study))


@requires_r
@pytest.mark.parametrize("data", [WEIGHTED, TWO_PHASE], ids=["weight", "verification"])
def test_limits_are_verified_with_total_failures_and_discordance_in_one_direction(tmp_path, data):
    # The three highest risks become negative rows.
    truth = np.where(COLUMNS["risk"] >= np.sort(COLUMNS["risk"])[-3], 0, COLUMNS["truth"])
    columns = COLUMNS | {"truth": truth, "call": (COLUMNS["risk"] >= 0.36).astype(int)}
    endpoints = {
        "precision": {"metric": "average_precision", "role": "primary"},
        "area": {"metric": "partial_auc", "min_specificity": 0.7},
        "difference": {"metric": "sensitivity", "versus": "clinician"},
        "ratio": {"metric": "specificity", "versus": "clinician", "scale": "ratio"},
    }
    columns = remove_references(columns) if "verification" in data else columns
    study = write_study(tmp_path, columns, data, {name: {"model": "ai"} | keys for name, keys in endpoints.items()})
    study.lock_and_run()
    assert_all_verified(run_verify_script(study))


@requires_r
def test_case_control_sample_without_errors_has_about_the_exact_limit(tmp_path):
    is_case = COLUMNS["id"] < 50
    columns = COLUMNS | {"truth": is_case.astype(int), "risk": 0.1 + 0.8 * is_case, "weight": np.where(is_case, 1, 9)}
    study = write_study(tmp_path, columns, WEIGHTED | {"stratum": "truth"})
    assert study.lock_and_run().endpoints["se"].lower == pytest.approx(0.025 ** (1 / 50), abs=0.006)
    assert_all_verified(run_verify_script(study))


@requires_r
@pytest.mark.parametrize("decimal_count", [3, 1], ids=["continuous", "tied"])
@pytest.mark.parametrize("data", [WEIGHTED | {"cluster": "patient"}, TWO_PHASE], ids=["weight", "verification"])
def test_curve_points_are_verified(tmp_path, data, decimal_count):
    risk = np.round(COLUMNS["risk"] / 2, decimal_count) * 2
    truth = np.where(np.arange(120) == np.argmax(risk), 0, COLUMNS["truth"])
    columns = COLUMNS | {"truth": truth, "risk": risk, "other": np.round(risk + COLUMNS["call"] / 5, decimal_count)}
    point = {"metric": "sensitivity_at_specificity", "target": 0.8, "model": "ai"}
    endpoints = {
        "sensitivity": point | {"role": "primary"},
        "published": point | {"interval": "survey_t"},
        "specificity": point | {"metric": "specificity_at_sensitivity"},
        "difference": point | {"versus": "other"},
        "ratio": point | {"metric": "specificity_at_sensitivity", "versus": "other", "scale": "ratio"},
    }
    columns = remove_references(columns) if "verification" in data else columns
    study = write_study(tmp_path, columns, data, endpoints, {"ai": {"score": "risk"}, "other": {"score": "other"}})
    study.lock_and_run()
    assert_all_verified(run_verify_script(study))


@requires_r
@pytest.mark.parametrize("data", [WEIGHTED | {"cluster": "patient"}, TWO_PHASE], ids=["weight", "verification"])
def test_comparisons_of_risks_are_verified(tmp_path, data):
    columns = COLUMNS | {"other": np.round(0.8 * COLUMNS["risk"] + 0.15 * COLUMNS["call"], 3)}
    keys = [
        {"metric": "brier", "role": "primary"},
        {"metric": "average_precision", "scale": "ratio"},
        {"metric": "partial_auc", "min_specificity": 0.7},
        {"metric": "auc", "interval": "guarded_survey_t"},
        {"metric": "net_benefit", "risk_threshold": 0.3},
        {"metric": "log_loss", "scale": "ratio"},
        {"metric": "calibration_slope"},
        {"metric": "observed_expected", "scale": "ratio"},
    ]
    endpoints = {f"e{index}": key | {"model": "ai", "versus": "other"} for index, key in enumerate(keys)}
    columns = remove_references(columns) if "verification" in data else columns
    models = {"ai": {"probability": "risk"}, "other": {"probability": "other"}}
    study = write_study(tmp_path, columns, data, endpoints, models)
    study.lock_and_run()
    assert_all_verified(run_verify_script(study))


@requires_r
def test_comparisons_of_perfect_curves_are_verified(tmp_path):
    columns = COLUMNS | {"risk": COLUMNS["risk"] + COLUMNS["truth"], "other": COLUMNS["id"] % 7 + 7 * COLUMNS["truth"]}
    endpoints = {
        name: {"role": "primary", "metric": name, "model": "ai", "versus": "other", "interval": "guarded_survey_t"}
        for name in ("auc", "average_precision")
    }
    study = write_study(tmp_path, columns, WEIGHTED, endpoints, {"ai": {"score": "risk"}, "other": {"score": "other"}})
    study.lock_and_run()
    assert_all_verified(run_verify_script(study))


@requires_r
@pytest.mark.parametrize("roll_up", [{}, {"cluster": "id", "roll_up": "any_positive"}], ids=["rows", "rolled up"])
@pytest.mark.parametrize("unverified_positive_count", [0, 3])
def test_one_result_in_a_verified_stratum_is_verified(tmp_path, unverified_positive_count, roll_up):
    columns = build_comparator_columns(unverified_positive_count)
    endpoints = {
        "single": {"role": "primary", "metric": "specificity", "model": "clinician"},
        "paired": {"metric": "specificity", "model": "ai", "versus": "clinician"},
    }
    study = write_study(tmp_path, columns, TWO_PHASE | roll_up, endpoints)
    study.lock_and_run()
    assert_all_verified(run_verify_script(study))


@requires_r
@pytest.mark.parametrize("declaration", [{}, {"stratified_by": ["ai"]}], ids=["undeclared", "declared"])
def test_known_weights_by_result_are_verified(tmp_path, declaration):
    columns = {name: values[:150] for name, values in build_comparator_columns(0).items()}
    columns["weight"] = np.where(columns["stratum"] == "low", 10, 1)
    endpoints = {name: {"role": "primary", "metric": name, "model": "ai"} for name in ("specificity", "npv", "brier")}
    endpoints["paired"] = {"metric": "specificity", "model": "ai", "versus": "clinician"}
    study = write_study(tmp_path, columns, WEIGHTED | declaration, endpoints)
    study.lock_and_run()
    assert_all_verified(run_verify_script(study))


@requires_r
def test_net_benefit_is_verified_if_no_risk_reaches_the_threshold(tmp_path):
    endpoints = {
        name: {"role": "primary", "metric": name, "model": "ai", "risk_threshold": 0.3}
        for name in ("net_benefit", "standardised_net_benefit")
    }
    study = write_study(tmp_path, COLUMNS | {"risk": COLUMNS["risk"] / 5}, WEIGHTED, endpoints)
    study.lock_and_run()
    assert_all_verified(run_verify_script(study))


@requires_r
def test_bounded_mean_is_verified(tmp_path):
    endpoints = {"dice": {"role": "primary", "metric": "mean", "measure": "dice", "model": "ai"}}
    study = write_study(tmp_path, COLUMNS, WEIGHTED, endpoints, {"ai": {"measures": {"dice": "risk"}}})
    study.lock_and_run()
    assert_all_verified(run_verify_script(study))
