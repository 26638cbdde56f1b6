"""Sampling weights and two-phase verification. `planlock validate` compares the intervals with R's survey."""

import numpy as np
import pytest

import planlock
from planlock.catalogue.bands import BAND_METRIC_NAMES
from planlock.catalogue.guards import Guard
from planlock.catalogue.metrics import METRICS
from planlock.catalogue.specs import Side
from planlock.errors import DataError, ProtocolError, UsageError
from planlock.reporting.study_report import build_study_report
from planlock.stats.intervals.guarded_survey import infer_beta
from planlock.stats.sampling_design import build_two_phase_design
from planlock.stats.statistic import Sample
from tests.reporting.helpers import get_prose, get_rows, get_table
from tests.stats.metric_cases import build_sample, list_parameter_sets
from tests.weights.helpers import MODELS, SENSITIVITY, TWO_PHASE, WEIGHTED, draw_columns, remove_references, write_study

COLUMNS = draw_columns()
WEIGHTED_METRICS = [
    metric for metric in METRICS.values() if metric.weighted_by and metric.name not in BAND_METRIC_NAMES
]
GOAL = {"type": "superiority", "goal": 0.3}


def repeat_rows(columns):
    repeated = {name: np.repeat(values, columns["weight"]) for name, values in columns.items()}
    return repeated | {"id": np.arange(len(repeated["id"]))}


@pytest.mark.parametrize("metric", WEIGHTED_METRICS, ids=lambda metric: metric.name)
def test_integer_weights_give_the_estimate_and_influence_of_repeated_rows(metric):
    rows = np.repeat(COLUMNS["id"], COLUMNS["weight"])
    sample = build_sample(metric, COLUMNS["truth"] == 1, COLUMNS["risk"], COLUMNS["id"])
    weighted = Sample(truth=sample.truth, output=sample.output, unit=sample.unit, sampling_weight=COLUMNS["weight"] / 7)
    for parameters in list_parameter_sets(metric):
        actual, expected = (metric.build_statistic(side, **parameters) for side in (weighted, sample.subset(rows)))
        assert actual.estimate == pytest.approx(expected.estimate, rel=1e-9)
        # The slope of the curve is smoothed over a window that depends on the effective sample size.
        if metric.family != "curve_point":
            assert actual.compute_unit_influence(300) == pytest.approx(expected.compute_unit_influence(300), abs=1e-8)


def test_curves_equal_those_of_repeated_rows(tmp_path):
    weighted = write_study(tmp_path / "weighted", COLUMNS).lock_and_run().descriptives
    repeated = repeat_rows(COLUMNS)
    truth, risk = repeated["truth"] == 1, repeated["risk"]
    model = weighted.models["ai"]
    assert weighted.weighted_prevalence == pytest.approx(truth.mean())
    assert model.weighted_calls.negative.positive == pytest.approx((truth & (risk < 0.4)).mean())
    points = {(round((risk[~truth] >= cut).mean(), 4), round((risk[truth] >= cut).mean(), 4)) for cut in [*risk, 2]}
    assert set(zip(model.ranking.roc.x, model.ranking.roc.y, strict=True)) <= points
    for threshold, benefit in zip(model.risks.net_benefit.x, model.risks.net_benefit.y, strict=True):
        expected = np.mean((risk >= threshold) * np.where(truth, 1, -threshold / (1 - threshold)))
        assert benefit == pytest.approx(expected, abs=1e-4)
    first_group = model.risks.groups[0]
    in_group = risk <= np.sort(COLUMNS["risk"])[first_group.rows - 1]
    assert (first_group.observed, first_group.mean_risk) == pytest.approx(
        (truth[in_group].mean(), risk[in_group].mean())
    )


def test_filters_subgroups_and_exclusions_keep_the_full_design(tmp_path):
    endpoint = SENSITIVITY["se"] | {"interval": "survey_t"}
    subgroups = {"sex": {"column": "sex", "levels": ["f", "m"], "endpoints": ["se"]}}
    endpoints = {"se": endpoint, "women": endpoint | {"where": {"sex": ["f"]}}}
    results = write_study(tmp_path / "all", COLUMNS, endpoints=endpoints, subgroups=subgroups).lock_and_run()
    data = WEIGHTED | {"exclude": [{"reason": "Male", "where": {"sex": ["m"]}}]}
    excluded = write_study(tmp_path / "excluded", COLUMNS, data, {"se": endpoint}).lock_and_run().endpoints["se"]
    for finding in (results.subgroups["sex"].levels["f"]["se"], excluded):
        assert finding.lower == pytest.approx(results.endpoints["women"].lower, rel=1e-12)
    women = {name: values[COLUMNS["sex"] == "f"] for name, values in COLUMNS.items()}
    subset = write_study(tmp_path / "subset", women, endpoints={"se": endpoint}).lock_and_run().endpoints["se"]
    assert subset.lower != pytest.approx(excluded.lower, rel=1e-6)


def test_row_order_changes_nothing_and_the_audit_passes(tmp_path):
    columns = remove_references(COLUMNS)
    data = {"file": "data.csv", "independent": True, "verification": TWO_PHASE["verification"]}
    endpoints = {"se": SENSITIVITY["se"] | {"hypothesis": GOAL}, "auc": {"metric": "auc", "model": "ai"}}
    forward = write_study(tmp_path / "forward", columns, data, endpoints)
    backward = write_study(tmp_path / "backward", {key: value[::-1] for key, value in columns.items()}, data, endpoints)
    results = forward.lock_and_run()
    assert results.endpoints == backward.lock_and_run().endpoints
    assert results.endpoints["se"].diagnostics.tipping_point.subjects > 0
    assert planlock.audit(forward.output_directory, data=forward.data).passed


def test_verification_by_result_gives_the_begg_greenes_estimate(tmp_path):
    counts = {("1", 1): 40, ("0", 1): 20, ("", 1): 15, ("1", 0): 3, ("0", 0): 47, ("", 0): 450}
    truth, call = np.repeat(np.array(list(counts)), list(counts.values()), axis=0).T
    columns = {"id": np.arange(len(truth)), "truth": truth, "call": call}
    data = TWO_PHASE | {"verification": {"strata": ["call"]}}
    models = {"ai": {"label": "call", "positive": [1], "negative": [0]}}
    finding = write_study(tmp_path, columns, data, models=models).lock_and_run().endpoints["se"]
    assert finding.estimate == pytest.approx((75 * 40 / 60) / (75 * 40 / 60 + 500 * 3 / 50))
    assert (finding.n, finding.events) == (43, None)


def test_a_further_false_negative_never_raises_the_lower_limit():
    is_verified = (np.arange(660) < 80) | (np.arange(660) % 10 == 0)
    output = np.arange(660) < 80
    design, rows = build_two_phase_design(output.astype(int), np.arange(660), is_verified), np.flatnonzero(is_verified)
    limits = []
    for false_negative_count in range(8):
        truth = (rows < 60) | (rows >= 660 - 10 * false_negative_count)
        sample = Sample(truth=truth, output=output[rows], unit=rows).attach_design(design, rows)
        limits.append(
            infer_beta(METRICS["sensitivity"].build_statistic(sample), guard=Guard(1)).limit(0.025, Side.ABOVE)
        )
    assert limits == sorted(limits, reverse=True)
    # With no false negative among 58 verified of 580 negative results, the exact upper limit of their rate is 6.2%.
    assert limits[0] < 60 / (60 + 580 * (1 - 0.025 ** (1 / 58)))


@pytest.mark.parametrize(("cell", "message"), [("0", "not a positive"), ("-2", "not a positive"), ("", "without a")])
def test_invalid_weight_is_bad_data(tmp_path, cell, message):
    weight = COLUMNS["weight"].astype(str)
    weight[5] = cell
    with pytest.raises(DataError, match=rf"line 7.*{message} sampling weight"):
        write_study(tmp_path, COLUMNS | {"weight": weight}).lock_and_run()


@pytest.mark.parametrize("data", [WEIGHTED, TWO_PHASE], ids=["weight", "verification"])
def test_placeholder_stratum_is_bad_data(tmp_path, data):
    columns = remove_references(COLUMNS)
    columns["stratum"] = np.where(columns["id"] % 4 == 0, "NA", columns["stratum"])
    with pytest.raises(DataError, match="usual spelling of no value, and the sampling design"):
        write_study(tmp_path, columns, data).lock_and_run()


@pytest.mark.parametrize("data", [WEIGHTED, TWO_PHASE], ids=["weight", "verification"])
@pytest.mark.parametrize("spellings", [("Low", "low"), ("low risk", "LOW  risk"), ("1", "1.0")])
def test_spellings_of_a_stratum_are_one_stratum(tmp_path, data, spellings):
    columns = remove_references(COLUMNS) if "verification" in data else COLUMNS
    stratum = np.where(columns["stratum"] == "low", np.array(spellings)[columns["id"] % 2], "high")
    (tmp_path / "clean").mkdir()
    expected = write_study(tmp_path / "clean", columns, data).lock_and_run().endpoints["se"]
    finding = write_study(tmp_path, columns | {"stratum": stratum}, data).lock_and_run().endpoints["se"]
    assert (finding.estimate, finding.lower) == pytest.approx((expected.estimate, expected.lower), abs=1e-12)


def test_misspelt_verification_stratum_is_bad_data_unless_declared(tmp_path):
    columns = remove_references(COLUMNS)
    columns["stratum"] = np.where(columns["id"] == np.argmax(columns["truth"] != ""), "rare", columns["stratum"])
    with pytest.raises(DataError, match="stratum of one subject"):
        write_study(tmp_path, columns, TWO_PHASE).lock_and_run()
    (tmp_path / "declared").mkdir()
    data = TWO_PHASE | {"levels": {"stratum": np.unique(columns["stratum"]).tolist()}}
    assert write_study(tmp_path / "declared", columns, data).lock_and_run().endpoints["se"].lower > 0


@pytest.mark.parametrize(("data", "message"), [(WEIGHTED, "only subject"), (TWO_PHASE, "fewer than two verified")])
def test_stratum_without_a_variance_is_bad_data(tmp_path, data, message):
    columns = remove_references(COLUMNS)
    columns["stratum"] = np.where(columns["id"] == np.argmax(columns["truth"] == ""), "rare", columns["stratum"])
    with pytest.raises(DataError, match=message):
        write_study(tmp_path, columns, data).lock_and_run()


@pytest.mark.parametrize(
    ("data", "keys", "message"),
    [
        (WEIGHTED, {"interval": "wilson"}, "`wilson` cannot take sampling weights"),
        (WEIGHTED, {"interval": "bootstrap_bca"}, "cannot take sampling weights"),
        (TWO_PHASE, {"metric": "ece"}, "`ece` cannot take the sampling weights"),
        (
            WEIGHTED,
            {"versus": "clinician", "hypothesis": {"type": "superiority", "test": "mcnemar_exact"}},
            "mcnemar_exact` cannot take",
        ),
        (WEIGHTED | TWO_PHASE, {}, "Keep one of them"),
        (TWO_PHASE | {"verification": {"strata": ["truth"]}}, {}, "is the reference"),
        ({"file": "data.csv", "id": "id", "stratum": "stratum"}, {}, "without `weight`"),
        (TWO_PHASE | {"stratified_by": ["ai"]}, {}, "without `stratum`"),
        (WEIGHTED | {"stratified_by": ["other"]}, {}, "not a model with a binary result"),
        ({"file": "data.csv", "id": "id"}, {"interval": "survey_t"}, "does not fit here"),
    ],
)
def test_check_refuses(tmp_path, data, keys, message):
    with pytest.raises(ProtocolError, match=message):
        planlock.check(write_study(tmp_path, COLUMNS, data, {"se": SENSITIVITY["se"] | keys}).protocol)


def test_estimate_equals_a_run(tmp_path):
    columns = COLUMNS | {"patient": np.char.add(COLUMNS["stratum"], (COLUMNS["id"] // 4).astype(str))}
    endpoints = {"se": SENSITIVITY["se"] | {"versus": "clinician"}}
    expected = (
        write_study(tmp_path, columns, WEIGHTED | {"cluster": "patient"}, endpoints).lock_and_run().endpoints["se"]
    )
    arguments = {"cluster": columns["patient"], "weight": columns["weight"], "stratum": columns["stratum"]}
    actual = planlock.estimate(
        "sensitivity", columns["truth"], columns["risk"] >= 0.4, versus=columns["call"], **arguments
    )
    assert (actual.estimate, actual.lower, actual.upper) == pytest.approx(
        (expected.estimate, expected.lower, expected.upper)
    )
    assert (actual.n, actual.subjects) == (expected.n, expected.subjects)
    with pytest.raises(UsageError, match="cannot take sampling weights"):
        planlock.estimate("median", None, columns["risk"], weight=columns["weight"])
    with pytest.raises(DataError, match="`weight` is not positive"):
        planlock.estimate("mean", None, columns["risk"], weight=columns["weight"] - 1)


def test_report_has_no_article_before_a_possessive_metric_title(tmp_path):
    endpoints = SENSITIVITY | {"kappa": {"metric": "kappa", "model": "ai"}}
    prose = get_prose(build_study_report(write_study(tmp_path, COLUMNS, endpoints=endpoints).lock_and_run(), {}))
    assert "For Cohen’s kappa, the method" in prose
    assert "For the sensitivity" in prose


def test_report_labels_unweighted_counts(tmp_path):
    document = build_study_report(write_study(tmp_path, remove_references(COLUMNS), TWO_PHASE).lock_and_run(), {})
    assert "The design has two phases" in get_prose(document)
    assert "The weighted prevalence is" in get_prose(document)
    assert get_table(document, "two-by-two").notes[0].startswith("Unweighted counts")
    assert sum(float(row[3].rstrip("%")) for row in get_rows(document, "weighted-two-by-two")[:2]) == pytest.approx(100)
    assert "accuracy" not in [table.id for table in document.tables]


@pytest.mark.parametrize("data", [WEIGHTED, TWO_PHASE], ids=["weight", "verification"])
def test_planning_multiplies_the_size_by_the_design_effect(tmp_path, data):
    endpoints = {"se": SENSITIVITY["se"] | {"assume": {"value": 0.7, "half_width": 0.04}}}
    study = write_study(tmp_path, COLUMNS, data, endpoints, sample_size={"prevalence": 0.3, "design_effect": 2})
    assert planlock.plan(study.protocol).endpoints["se"].needed == pytest.approx(
        2 * 0.21 * (1.96 / 0.04) ** 2, rel=0.12
    )
    assert planlock.rehearse(study.protocol, study.output_directory, report=False).endpoints["se"].lower < 0.75


def test_each_reference_has_its_own_weights(tmp_path):
    columns = remove_references(COLUMNS) | {"complete": COLUMNS["truth"]}
    references = {name: {"column": name, "positive": [1], "negative": [0]} for name in ("truth", "complete")}
    endpoints = {name: SENSITIVITY["se"] | {"reference": name} for name in references}
    study = write_study(tmp_path, columns, TWO_PHASE, endpoints, reference=None, references=references)
    findings = study.lock_and_run().endpoints
    is_positive, is_low = columns["truth"] == "1", COLUMNS["stratum"] == "low"
    weight = np.where(is_low, is_low.sum() / (is_low & (columns["truth"] != "")).sum(), 1)
    is_called = COLUMNS["risk"] >= 0.4
    assert findings["truth"].estimate == pytest.approx(np.average(is_called, weights=weight * is_positive))
    assert findings["complete"].estimate == pytest.approx(is_called[COLUMNS["truth"] == 1].mean())


def test_a_stratifying_model_need_not_be_read_against_every_reference(tmp_path):
    references = {
        "status": {"column": "truth", "positive": [1], "negative": [0]},
        "number": {"value": "weight"},
    }
    models = {"ai": MODELS["ai"], "meter": {"value": "risk"}}
    endpoints = {
        "se": SENSITIVITY["se"] | {"reference": "status"},
        "bias": {"metric": "bias", "model": "meter", "reference": "number"},
    }
    data = WEIGHTED | {"stratified_by": ["ai"]}
    study = write_study(tmp_path, COLUMNS, data, endpoints, models, reference=None, references=references)
    expected = np.average(COLUMNS["risk"] - COLUMNS["weight"], weights=COLUMNS["weight"])
    assert study.lock_and_run().endpoints["bias"].estimate == pytest.approx(expected)


def test_partly_verified_subject_cannot_be_rolled_up(tmp_path):
    columns = remove_references(COLUMNS) | {
        "patient": np.char.add(COLUMNS["stratum"], (COLUMNS["id"] // 4).astype(str))
    }
    with pytest.raises(DataError, match="verified as a whole"):
        write_study(tmp_path, columns, TWO_PHASE | {"cluster": "patient", "roll_up": "any_positive"}).lock_and_run()
