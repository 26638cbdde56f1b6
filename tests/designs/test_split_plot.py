"""Incomplete reader designs, matched ROC points, and the simulation of reader studies."""

import json

import numpy as np
import pytest
from scipy import stats

import planlock
from planlock.errors import DataError, ProtocolError, UsageError
from planlock.stats.metrics.confusion import build_sensitivity
from planlock.stats.metrics.curve import Auc
from planlock.stats.metrics.readers import ReaderAverage
from planlock.stats.readers.power import compute_planned_variance, compute_reader_power
from planlock.stats.readers.roe_metz import RoeMetzModel, fit_roe_metz_model, list_variance_terms
from planlock.stats.readers.variance import Jackknife, ReaderVarianceComponents, VarianceEstimate
from planlock.stats.sizing.latent import RandomStream
from planlock.stats.statistic import Sample
from tests.designs.test_readers import (
    BOTH_ARMS,
    DATA,
    GAIN,
    SECTIONS,
    UNAIDED,
    compute_textbook_interval,
    create_reads,
    get_confidence_limits,
    run_study,
)
from tests.docs.test_manual import DOCS, extract_code_blocks
from tests.listing.helpers import assert_all_verified, requires_r, run_verify_script
from tests.reporting.helpers import build_report, get_prose, get_rows
from tests.studies import Study

INCOMPLETE = DATA | {"reading_design": "incomplete"}
MATCHED = {"metric": "specificity_at_reader_sensitivity", "model": "ai", "versus": "readers", **UNAIDED}
PILOT = ReaderVarianceComponents(0.0015, 0.0008, 0.00034, 0.0002, 0.00035, 0.00024)


def create_split_plot_reads():
    table = create_reads(["R1", "R2", "R3", "R4"], cases=60)
    return table[table["reader"].isin(["R1", "R2"]) == (table["case"] < 30)]


def build_sections(table=None, **sections):
    # Through JSON, since YAML would write a shared value as an alias.
    return json.loads(json.dumps(SECTIONS | sections)) | ({} if table is None else {"csv": table.to_csv(index=False)})


def write_study(directory, **sections):
    return Study(directory).write_files(**build_sections(**sections))


def test_an_incomplete_design_matches_an_explicit_jackknife_with_unpaired_reads(tmp_path):
    table = create_split_plot_reads().iloc[1:]
    results = run_study(tmp_path, table, data=INCOMPLETE)
    assert compute_textbook_interval(table, BOTH_ARMS) == get_confidence_limits(results.endpoints["gain"])
    assert [(block.readers, block.cases, block.reads) for block in results.reading_blocks] == [
        ((1, 2), 30, (59, 60)),
        ((3, 4), 30, (60, 60)),
    ]
    assert results.readers["gain"].roc


def test_the_report_shows_the_observed_design_of_a_split_plot_and_of_a_padded_table(tmp_path):
    table = create_split_plot_reads()
    report = build_report(Study(tmp_path / "split"), **build_sections(table, data=INCOMPLETE))
    assert "split-plot, with 2 fully crossed blocks" in get_prose(report)
    assert get_rows(report, "reading-design")[-1] == ["3–4", "30", "30", "2", "60", "60"]
    padded = create_reads(["R1", "R2", "R3", "R4"], cases=60).assign(rating=table["rating"])
    prose = get_prose(
        build_report(Study(tmp_path / "padded"), **build_sections(padded, data=DATA | {"on_missing": "exclude"}))
    )
    assert "240 of the 480 reads" in prose


def test_a_crossed_plan_refuses_split_plot_data_and_an_incomplete_plan_refuses_duplicates(tmp_path):
    table = create_split_plot_reads()
    with pytest.raises(DataError, match="reading_design: incomplete"):
        run_study(tmp_path / "crossed", table)
    with pytest.raises(DataError, match="read twice"):
        run_study(tmp_path / "duplicate", table.iloc[[0, *range(len(table))]], data=INCOMPLETE)


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"sample_size": {"reader_groups": 2}}, "Only a split-plot study"),
        ({"data": INCOMPLETE, "sample_size": {"readers": 4, "reader_groups": 5}}, "5 groups for 4 readers"),
        ({"endpoints": {"e": MATCHED | {"model": "readers", "versus": "ai"}}}, "standalone model with readers"),
        ({"endpoints": {"e": MATCHED | {"versus": None}}}, "standalone model with readers"),
    ],
)
def test_inconsistent_keys_are_refused(tmp_path, sections, message):
    with pytest.raises(ProtocolError, match=message):
        planlock.lock(write_study(tmp_path, **sections).protocol)


def test_estimate_refuses_a_metric_that_needs_readers():
    with pytest.raises(UsageError, match="protocol"):
        planlock.estimate(MATCHED["metric"], [1, 0], [0.9, 0.1])


def test_a_matched_point_is_the_mean_of_each_readers_point_and_reads_that_endpoints_readers(tmp_path):
    table = create_reads(cases=60).assign(call=lambda table: 1 * (table["rating"] >= 0))
    models = SECTIONS["models"] | {"lenient": {"label": "call", "positive": [1], "negative": [0]}}
    endpoints = {"readers": MATCHED, "lenient": MATCHED | {"versus": "lenient"}}
    results = run_study(tmp_path, table, models=models, endpoints=endpoints)
    for name, threshold in (("readers", 1), ("lenient", 0)):
        expected = []
        for _, reads in table[table["condition"] == "unaided"].groupby("reader"):
            positives, negatives = reads[reads["truth"] == 1], reads[reads["truth"] == 0]
            cutoff = positives["ai"].nlargest((positives["rating"] >= threshold).sum()).min()
            expected.append([(negatives["ai"] < cutoff).mean(), (negatives["rating"] < threshold).mean()])
        actual = [side.estimate for side in results.endpoints[name].parts.values()]
        assert actual == pytest.approx(np.mean(expected, axis=0))


@requires_r
def test_r_reproduces_a_split_plot_study_with_imputed_outputs(tmp_path):
    table = create_split_plot_reads()
    table = table.assign(rating=table["rating"].mask(table.index % 37 == 0), ai=table["ai"].mask(table["case"] == 7))
    claim = {"role": "primary", "hypothesis": {"type": "non_inferiority", "margin": 0.5}}
    mirror = MATCHED | {"metric": "sensitivity_at_reader_specificity", "readers": "fixed", "scale": "ratio"}
    endpoints = {"gain": GAIN, "matched": MATCHED | claim, "mirror": mirror}
    study = write_study(tmp_path, table=table, data=INCOMPLETE | {"on_missing": "worst_case"}, endpoints=endpoints)
    assert study.lock_and_run().endpoints["matched"].verdict == "met"
    assert_all_verified(run_verify_script(study))


def test_split_plot_variance_is_that_of_the_mean_of_independent_crossed_blocks():
    block = compute_planned_variance(PILOT, 114, 100, 4, "random")
    assert compute_planned_variance(PILOT, 114, 300, 12, "random", 3).variance == pytest.approx(block.variance / 3)


def test_reader_power_is_noncentral_t_only_without_shared_variance():
    expected = stats.nct.sf(stats.t.ppf(0.975, 3), 3, 5)
    assert compute_reader_power(5, VarianceEstimate(1, 3), 0.025, 4) == pytest.approx(expected, abs=5e-4)
    rng = np.random.default_rng(0)
    reader_term = rng.chisquare(3, 50_000) / 3 * 2 / 3
    variance = reader_term + 1 / 3
    is_rejected = rng.normal(4.5, size=50_000) > stats.t.ppf(0.975, 3 * (variance / reader_term) ** 2) * variance**0.5
    assert compute_reader_power(4.5, VarianceEstimate(1, 6.75), 0.025, 4) == pytest.approx(is_rejected.mean(), abs=3e-3)


@pytest.mark.parametrize(("kind", "values"), [("auc", (0.92, 0.89)), ("proportion", (0.9, 0.87))])
def test_roe_metz_draws_reproduce_the_assumed_values_and_the_pilots_components(kind, values):
    model = fit_roe_metz_model(RoeMetzModel(kind, values, (False, False)), PILOT, 114, 0.4)
    truth = np.arange(114) < (46 if kind == "auc" else 114)
    case, reader = np.indices((114, 6)).reshape(2, -1)
    estimates, components = [], []
    for study_index in range(300):
        outputs = model.draw_outputs(truth, 6, RandomStream(1, 2 * study_index)).reshape(2, -1)
        metric, outputs = (Auc, outputs) if kind == "auc" else (build_sensitivity, outputs > 0)
        samples = (Sample(truth=truth[case], output=output, unit=case, group=reader) for output in outputs)
        jackknife = Jackknife.from_averages(*(ReaderAverage(metric, sample) for sample in samples))
        estimates.append(jackknife.values.mean(axis=1))
        components.append(jackknife.estimate_components())
    assert np.mean(estimates, axis=0) == pytest.approx(values, abs=0.005)
    actual = list_variance_terms(ReaderVarianceComponents(*np.mean(components, axis=0)))
    assert actual[0] == pytest.approx(PILOT.var_interaction, rel=0.4)
    assert actual[1:] == pytest.approx(list_variance_terms(PILOT)[1:], rel=0.12)


def test_the_documented_split_plot_protocol_rehearses(tmp_path):
    excerpt = extract_code_blocks(DOCS / "reader-studies.md")[0][1]
    protocol = tmp_path / "protocol.yaml"
    protocol.write_text(f"format: 1\nstudy: {{id: example, title: Example}}\n{excerpt}", encoding="utf-8")
    results = planlock.rehearse(protocol, tmp_path / "rehearsal", report=False)
    assert [block.readers for block in results.reading_blocks] == [(1, 4, 7, 10), (2, 5, 8, 11), (3, 6, 9, 12)]
