"""Method comparisons and pooling, through the commands that a user runs."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import planlock
from planlock.catalogue.specs import Side
from planlock.stats.agreement import comparisons, differences, moments
from planlock.stats.statistic import Sample
from tests.listing.helpers import (
    assert_all_verified,
    requires_r,
    run_rscript,
    run_verify_script,
    write_verification_inputs,
)
from tests.studies import Study

METRIC_NAMES = (
    "lower_agreement_limit",
    "upper_agreement_limit",
    "icc",
    "ccc",
    "pearson",
    "deming_slope",
    "deming_intercept",
    "passing_bablok_slope",
    "passing_bablok_intercept",
)
SITE = {"column": "site", "levels": [0, 1, 2, 3], "pool": "random_effects"}
WITHIN = {"metric": "within_tolerance", "tolerance": 0.5}


def generate_table(row_count=80):
    rng = np.random.default_rng(5)
    index, true_value = np.arange(row_count), rng.uniform(2, 9, row_count)
    columns = {name: rng.normal(true_value, 0.3).round(2) for name in ("x", "a", "b")}
    return pd.DataFrame({"id": index, "subject": index * 2 // 5, "site": index * 4 // row_count, **columns})


def write_study(directory, endpoints, table=None, data=None, **sections):
    table = generate_table() if table is None else table
    return Study(directory).write_files(
        table.to_csv(index=False),
        data={"file": "data.csv", "id": "id", **(data or {})},
        reference={"value": "x"},
        endpoints=endpoints,
        **({"models": {"a": {"value": "a"}}} | sections),
    )


@pytest.mark.parametrize("metric", METRIC_NAMES)
def test_estimate_is_equivariant_to_scale_and_row_order(metric):
    table = generate_table()
    original = planlock.estimate(metric, table.x, table.a)
    rescaled = planlock.estimate(metric, 1000 * table.x[::-1], 1000 * table.a[::-1])
    factor = 1000 if metric.endswith(("limit", "intercept")) else 1
    expected = [factor * value for value in (original.estimate, original.lower, original.upper)]
    assert [rescaled.estimate, rescaled.lower, rescaled.upper] == pytest.approx(expected)
    assert original.lower < original.estimate < original.upper


@pytest.mark.parametrize("metric", METRIC_NAMES)
@pytest.mark.parametrize(
    ("x", "y"),
    [
        ([1.0], [2.0]),
        ([0.3] * 25, [0.1] * 25),
        (np.arange(25) / 10, np.arange(25) / 10),
        (np.arange(25) / 10, (25 - np.arange(25)) / 10),
        ([0.7] * 25, np.arange(25) / 10),
        ([1.0, 2.0, 4.0], [1.5, 1.9, 4.2]),
        ([0.1, 0.7, 0.3, 0.5], [0.1, 0.7, 0.5, 0.3]),
    ],
    ids=["one row", "constant", "identical", "slope -1", "constant reference", "three rows", "equal jackknife slopes"],
)
def test_degenerate_rows_give_a_reason_or_a_positive_width(metric, x, y):
    result = planlock.estimate(metric, x, y)
    assert result.reason if None in (result.lower, result.upper) else result.upper - result.lower > 1e-6


def test_deming_slope_is_undefined_for_zero_covariance_in_decimal_arithmetic():
    assert planlock.estimate("deming_slope", [0.1, 0.2, 0.3, 0.4, 0.5], [0.9, 0.2, 0.1, 0.2, 0.9]).estimate is None


def test_jackknife_z_has_no_interval_if_all_points_but_one_are_collinear():
    x = np.array([0.3, 1.1, 2.3, 3.7, 4.1, 5.9])
    result = planlock.estimate("pearson", x, 1.1 * x + (x == 0.3))
    assert result.lower is None
    assert "Without one of the subjects" in result.reason


@pytest.mark.parametrize("build_limit", [differences.build_lower_limit, differences.build_upper_limit])
@pytest.mark.parametrize("side", Side)
def test_mover_kurtosis_p_value_is_alpha_at_the_limit_for_three_pairs(build_limit, side):
    sample = Sample(truth=np.array([1.0, 2.0, 3.0]), output=np.array([1.0, 3.0, 2.0]), unit=np.arange(3))
    inference = differences.infer_mover_kurtosis(build_limit(sample))
    assert inference.p_value(inference.limit(0.025, side), side) == pytest.approx(0.025)


@pytest.mark.parametrize("row_count", [6, 80])
def test_profile_z_is_the_jackknife_test_of_fisher_z_at_a_null_of_zero(row_count):
    table = generate_table(row_count)

    def compute_z_difference(rows):
        return np.arctanh(rows.x.corr(rows.a)) - np.arctanh(rows.x.corr(rows.b))

    values = [compute_z_difference(table.drop(index)) for index in table.index]
    expected = stats.t.sf(compute_z_difference(table) / math.sqrt((row_count - 1) * np.var(values)), row_count / 4)
    first, second = (
        moments.build_pearson(Sample(truth=table.x.to_numpy(), output=table[name].to_numpy(), unit=table.id.to_numpy()))
        for name in "ab"
    )
    assert comparisons.infer_profile_z(first, second, "difference").p_value(0, Side.ABOVE) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("hypothesis", "expected_method"),
    [
        (None, "profile_z"),
        ({"type": "superiority"}, "jackknife"),
        ({"type": "non_inferiority", "margin": 0.02}, "profile_z"),
        ({"type": "equivalence", "margin": 0.02}, "profile_z"),
    ],
)
def test_default_for_compared_correlations_follows_the_hypothesis(tmp_path, hypothesis, expected_method):
    endpoint = {"metric": "ccc", "model": "a", "versus": "b"}
    endpoint |= {"role": "primary", "hypothesis": hypothesis} if hypothesis else {}
    study = write_study(tmp_path, {"difference": endpoint}, models={name: {"value": name} for name in "ab"})
    assert "type I error above alpha" not in repr(planlock.check(study.protocol).warnings)
    assert study.lock_and_run().endpoints["difference"].method == expected_method


def test_tolerance_includes_its_boundary_in_decimal_arithmetic():
    reference = np.arange(1, 2001) / 10
    assert planlock.estimate("within_tolerance", reference, (reference + 0.1).round(1), tolerance=0.1).estimate == 1
    assert planlock.estimate("within_tolerance", reference, reference + 0.100001, tolerance=0.1).estimate == 0
    values = (1.1 * reference).round(2)
    assert planlock.estimate("within_tolerance", reference, values, tolerance=0.1, relative=True).estimate == 1


def test_missing_value_is_outside_the_tolerance_in_the_worst_case(tmp_path):
    table = generate_table()
    table.loc[:9, "a"] = math.nan
    results = write_study(tmp_path, {"within": WITHIN}, table, {"on_missing": "worst_case"}).lock_and_run()
    expected_count = ((table.a - table.x).abs().round(2) <= 0.5).sum()
    assert (results.endpoints["within"].events, results.endpoints["within"].n) == (expected_count, 80)


@pytest.mark.parametrize(
    ("endpoint", "message"),
    [
        ({"metric": "within_tolerance"}, "needs `tolerance`"),
        ({"metric": "within_tolerance", "tolerance": 10, "relative": True}, "0.1 for 10%"),
        ({"metric": "icc", "error_ratio": 2}, "error_ratio"),
        ({"metric": "deming_slope", "role": "primary", "hypothesis": {"type": "superiority"}}, "equivalence"),
    ],
)
def test_invalid_endpoint_is_refused(tmp_path, endpoint, message):
    with pytest.raises(planlock.ProtocolError, match=message):
        planlock.check(write_study(tmp_path, {"endpoint": endpoint}).protocol)


@requires_r
@pytest.mark.parametrize("is_clustered", [False, True])
def test_verify_script_reproduces_every_metric(tmp_path, is_clustered):
    endpoints = {name: {"metric": name, "model": "a"} for name in METRIC_NAMES}
    endpoints["within"] = WITHIN | {"model": "a", "tolerance": 0.1, "relative": True}
    endpoints |= {f"paired_{name}": {"metric": name, "model": "a", "versus": "b"} for name in METRIC_NAMES[:7]}
    methods = {"noncentral_t": 0, "bland_altman": 1, "mover": 1, "f": 2, "fisher_z": 3, "rank": 8}
    if not is_clustered:
        for method, index in methods.items():
            endpoints[method] = {"metric": METRIC_NAMES[index], "model": "a", "interval": method}
    data, models = {"cluster": "subject"} if is_clustered else {}, {name: {"value": name} for name in "ab"}
    study = write_study(tmp_path, endpoints, data=data, models=models)
    study.lock_and_run()
    assert_all_verified(run_verify_script(study))


def generate_rounded_pairs(seed):
    """Return 80 pairs of whole numbers whose true slope is 1.01 and whose true intercept is 0."""
    rng = np.random.default_rng(seed)
    x, y = rng.normal(rng.normal(50, 10, 80), 1.5, (2, 80))
    return x.round(), (1.01 * y).round()


@pytest.mark.parametrize(("metric", "true_value"), [("passing_bablok_slope", 1.01), ("passing_bablok_intercept", 0)])
@pytest.mark.parametrize("method", [None, "sandwich"])
def test_interval_covers_the_unrounded_value_for_rounded_pairs(metric, true_value, method):
    results = [planlock.estimate(metric, *generate_rounded_pairs(seed), interval=method) for seed in range(100)]
    # At 95% coverage, fewer than 88 of 100 has a probability of 0.001.
    assert sum(result.lower <= true_value <= result.upper for result in results) >= 88


@requires_r
@pytest.mark.parametrize("data", [{}, {"cluster": "subject"}], ids=["independent", "clustered"])
def test_verify_script_reproduces_the_correction_for_rounding(tmp_path, data):
    x, y = generate_rounded_pairs(0)
    table = generate_table().assign(x=x / 10, a=y / 10)
    study = write_study(tmp_path, {name: {"metric": name} for name in METRIC_NAMES[-2:]}, table, data)
    study.lock_and_run()
    assert_all_verified(run_verify_script(study))


def test_corrected_rank_interval_is_the_published_one_without_ties():
    x, y = np.random.default_rng(1).normal(np.arange(60), 3, (2, 60))
    corrected, published = (planlock.estimate("passing_bablok_slope", x, y, interval=name) for name in (None, "rank"))
    assert (corrected.method, corrected.lower, corrected.upper) == ("corrected_rank", published.lower, published.upper)


@requires_r
@pytest.mark.parametrize("data", [{}, {"cluster": "subject"}], ids=["independent", "clustered"])
def test_verify_script_reproduces_comparisons_between_arms(tmp_path, data):
    table = generate_table()
    table["arm"] = np.where(table.subject % 2, "new", "usual")
    endpoints = {name: {"metric": name, "between": "arms"} for name in METRIC_NAMES[:7]}
    endpoints["within"] = WITHIN | {"between": "arms"}
    study = write_study(tmp_path, endpoints, table, data, arms={"column": "arm", "test": "new", "control": "usual"})
    study.lock_and_run()
    assert_all_verified(run_verify_script(study))


@pytest.mark.parametrize("metric", METRIC_NAMES[:7])
def test_comparison_of_identical_models_has_no_interval(tmp_path, metric):
    table = generate_table().assign(b=lambda table: table.a)
    endpoints = {"difference": {"metric": metric, "model": "a", "versus": "b"}}
    study = write_study(tmp_path, endpoints, table, models={name: {"value": name} for name in "ab"})
    finding = study.lock_and_run().endpoints["difference"]
    assert (finding.estimate, finding.lower, finding.upper) == (0, None, None)


@requires_r
@pytest.mark.parametrize("data", [{}, {"cluster": "subject"}], ids=["independent", "clustered"])
def test_verify_script_reproduces_pooled_estimates(tmp_path, data):
    endpoints = {name: {"metric": name, "model": "a"} for name in ("bias", "rmse", "ccc", "upper_agreement_limit")}
    endpoints["within"] = WITHIN | {"model": "a"}
    endpoints["always_within"] = WITHIN | {"model": "a", "tolerance": 1.1}
    endpoints["difference"] = WITHIN | {"model": "a", "versus": "b"}
    subgroup = SITE | {"levels": [0, 1, 2, 3, 4], "endpoints": list(endpoints)}
    models = {name: {"value": name} for name in "ab"}
    study = write_study(tmp_path, endpoints, generate_table(240), data, models=models, subgroups={"site": subgroup})
    study.lock_and_run()
    verification = run_verify_script(study)
    assert_all_verified(verification)
    assert {f"subgroups.site.pooled.{name}" for name in endpoints} <= set(verification.statuses)


@requires_r
def test_verify_script_reports_a_changed_pooled_estimate(tmp_path):
    study = write_study(tmp_path, {"within": WITHIN | {"role": "primary"}}, subgroups={"site": SITE})
    study.lock_and_run()
    directory = write_verification_inputs(study.output_directory, study.data)
    path = directory / "output" / "results.json"
    results = json.loads(path.read_bytes())
    results["subgroups"]["site"]["pooled"]["within"]["prediction_lower"] += 0.001
    path.write_text(json.dumps(results), encoding="utf-8")
    verification = run_rscript(directory)
    assert verification.exit_status == 1
    assert verification.statuses == {"within": "VERIFIED", "subgroups.site.pooled.within": "DIFFERENT"}


def test_plotted_points_cover_five_subjects_and_lines_match_endpoints(tmp_path):
    endpoints = {name: {"metric": name} for name in ("upper_agreement_limit", "deming_slope")}
    results = write_study(tmp_path, endpoints, data={"cluster": "subject"}).lock_and_run()
    agreement = results.descriptives.models["a"].agreement
    assert min(count for _, _, count in agreement.cells) >= 5
    assert agreement.upper == pytest.approx(results.endpoints["upper_agreement_limit"].estimate)
    assert [line.slope for line in agreement.lines] == [pytest.approx(results.endpoints["deming_slope"].estimate)]


def test_planned_size_of_a_limit_matches_noncentral_t_power(tmp_path):
    endpoint = {
        "role": "primary",
        "metric": "upper_agreement_limit",
        "interval": "noncentral_t",
        "hypothesis": {"type": "superiority", "goal": 2.7},
        "assume": {"value": 1.96, "sd": 1},
    }
    counts = np.arange(20, 400)
    critical_values = stats.nct.ppf(0.975, counts - 1, 1.96 * np.sqrt(counts))
    expected_count = counts[np.argmax(stats.nct.sf(critical_values, counts - 1, 2.7 * np.sqrt(counts)) >= 0.8)]
    sizes = planlock.plan(write_study(tmp_path, {"limit": endpoint}).protocol)
    assert sizes.subjects == pytest.approx(expected_count, rel=0.1)


def test_tipping_point_counts_further_subjects_outside_the_tolerance(tmp_path):
    endpoint = WITHIN | {"role": "primary", "hypothesis": {"type": "superiority", "goal": 0.5}}
    finding = write_study(tmp_path, {"within": endpoint}).lock_and_run().endpoints["within"]
    # Wilson's test against 0.5 has z = (2 x - n) / sqrt(n).
    counts = np.arange(80, 160)
    expected_count = np.argmax((2 * finding.events - counts) / np.sqrt(counts) < 1.96)
    assert finding.diagnostics.tipping_point.subjects == expected_count > 0


def test_rehearsal_draws_a_population_with_the_assumed_limits(tmp_path):
    endpoints = {"limit": {"metric": "upper_agreement_limit", "assume": {"value": 30, "sd": 10}}}
    sample_size = {"subjects": 2000, "reference_values": {"mean": 200, "sd": 40}}
    study = write_study(tmp_path, endpoints, sample_size=sample_size)
    results = planlock.rehearse(study.protocol, tmp_path / "rehearsal", report=False)
    assert results.endpoints["limit"].estimate == pytest.approx(30, abs=1.5)


def test_pooling_omits_an_empty_level(tmp_path):
    endpoints = {"bias": {"metric": "bias", "role": "primary", "interval": "t"}}
    results = write_study(tmp_path, endpoints, subgroups={"site": SITE | {"levels": [0, 1, 2, 3, 4]}}).lock_and_run()
    pooled, levels = results.subgroups["site"].pooled["bias"], results.subgroups["site"].levels
    assert pooled.omitted_levels == ("4",)
    assert pooled.estimate == pytest.approx(
        sum(w * levels[name]["bias"].estimate for name, w in pooled.weights.items())
    )
    assert pooled.prediction_lower < pooled.lower < pooled.upper < pooled.prediction_upper


def test_pooled_estimate_is_withheld_with_a_small_level(tmp_path):
    table = generate_table()
    table.loc[3:19, "site"] = 1
    endpoints = {"bias": {"metric": "bias", "role": "primary", "interval": "t"}}
    pooled = write_study(tmp_path, endpoints, table, subgroups={"site": SITE}).lock_and_run().subgroups["site"].pooled
    assert (pooled["bias"].estimate, pooled["bias"].tau2, pooled["bias"].weights) == (None, None, {})
    assert "privacy" in pooled["bias"].reason


def test_levels_with_shared_subjects_are_not_pooled(tmp_path):
    table = generate_table().assign(site=np.arange(80) % 4)
    endpoints = {"within": WITHIN | {"role": "primary"}}
    study = write_study(tmp_path, endpoints, table, {"cluster": "subject"}, subgroups={"site": SITE})
    pooled = study.lock_and_run().subgroups["site"].pooled["within"]
    assert pooled.estimate is None
    assert "independent levels" in pooled.reason
