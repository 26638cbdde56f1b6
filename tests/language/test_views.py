"""Several references, analysis sets and units of analysis in one plan. All data are synthetic."""

import csv
import io
import json

import numpy as np
import pytest

import planlock
from planlock.errors import DataError, ProtocolError
from planlock.results.views import list_view_results
from tests.studies import Study

REFERENCES = {
    "referable": {"column": "grade", "positive": [2, 3], "negative": [0, 1], "indeterminate": ["ungradable"]},
    "severe": {"column": "grade", "positive": [3], "negative": [0, 1, 2], "indeterminate": ["ungradable"]},
    "thickness": {"value": "thickness"},
    "stage": {"column": "grade", "classes": [0, 1, 2, 3], "indeterminate": ["ungradable"]},
}
MODELS = {
    "ai": {"score": "score", "operating_point": {"threshold": 0.5}},
    "gauge": {"value": "estimate"},
    "grader": {"label": "predicted"},
}
EXCLUSIONS = [{"reason": "Major deviation", "where": {"deviation": ["major"]}}]
GOAL = {"type": "superiority", "goal": 0.6}
DATA = {"file": "data.csv", "cluster": "patient", "on_missing": "exclude", "row_name": "eye", "subject_name": "patient"}
SENSITIVITY = {"metric": "sensitivity", "model": "ai", "reference": "referable"}
ENDPOINTS = {
    "by_patient": {**SENSITIVITY, "role": "primary", "roll_up": "any_positive", "hypothesis": GOAL},
    "by_eye": {**SENSITIVITY, "role": "secondary", "hypothesis": GOAL},
    "severe": {**SENSITIVITY, "role": "secondary", "reference": "severe", "hypothesis": GOAL},
    "per_protocol": {**SENSITIVITY, "analysis_set": "per_protocol"},
    "worst_case": {**SENSITIVITY, "on_missing": "worst_case"},
    "f1": {**SENSITIVITY, "metric": "f1", "interval": "bootstrap_percentile"},
    "error": {"metric": "mae", "model": "gauge", "reference": "thickness"},
    "accuracy": {"metric": "accuracy", "model": "grader", "reference": "stage"},
}
SECTIONS = {
    "data": DATA,
    "reference": None,
    "references": REFERENCES,
    "analysis_sets": {"per_protocol": {"exclude": EXCLUSIONS}},
    "models": MODELS,
    "endpoints": ENDPOINTS,
    "subgroups": {"sex": {"column": "sex", "levels": ["F", "M"], "endpoints": ["by_patient", "by_eye", "error"]}},
    "testing": {"secondary": "holm"},
    "bootstrap": {"resamples": 1000},
}


def build_eye_rows(patient_count=150):
    generator, rows = np.random.default_rng(16), []
    for patient in range(patient_count):
        sex, age = generator.choice(["F", "M"]), int(generator.integers(30, 80))
        deviation = "major" if generator.random() < 0.15 else "none"
        for _ in range(2):
            grade, thickness = int(generator.integers(4)), round(generator.normal(300, 30), 1)
            score = round(0.25 * grade + generator.normal(0.15, 0.15), 3)
            rows.append(
                {
                    "patient": f"p{patient}",
                    "sex": sex,
                    "age": age,
                    "deviation": deviation,
                    "grade": "ungradable" if generator.random() < 0.1 else grade,
                    "score": "" if generator.random() < 0.05 else score,
                    "thickness": thickness,
                    "estimate": round(thickness + generator.normal(0, 10), 1),
                    "predicted": grade if generator.random() < 0.8 else int(generator.integers(4)),
                }
            )
    return rows


def format_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0], lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


ROWS = build_eye_rows()
TABLE = format_csv(ROWS)


def write_study(directory, table=TABLE, **sections):
    # The round trip removes shared objects, which would be written as YAML aliases.
    return Study(directory).write_files(table, **json.loads(json.dumps(SECTIONS | sections)))


def get_numbers(finding):
    return finding.estimate, finding.lower, finding.upper, finding.n, finding.method, finding.p_value


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return write_study(tmp_path_factory.mktemp("views"))


@pytest.fixture(scope="module")
def results(study):
    return study.lock_and_run()


@pytest.mark.parametrize("name", ENDPOINTS)
def test_endpoint_equals_that_of_a_plan_without_view_keys(results, tmp_path, name):
    endpoint = {**ENDPOINTS[name], "role": "primary" if "hypothesis" in ENDPOINTS[name] else "descriptive"}
    data = DATA | {key: endpoint.pop(key) for key in ("roll_up", "on_missing") if key in endpoint}
    if endpoint.pop("analysis_set", None):
        data["exclude"] = EXCLUSIONS
    subgroups = {"sex": {"column": "sex", "levels": ["F", "M"], "endpoints": [name]}}
    single = Study(tmp_path).write_files(
        TABLE,
        data=data,
        reference=REFERENCES[endpoint.pop("reference")],
        models={endpoint["model"]: MODELS[endpoint["model"]]},
        endpoints={name: endpoint},
        subgroups=subgroups,
        bootstrap=SECTIONS["bootstrap"],
    )
    expected = single.lock_and_run()
    assert get_numbers(results.endpoints[name]) == get_numbers(expected.endpoints[name])
    view_results = next(selected for view, selected in list_view_results(results) if name in view.plan.endpoints)
    assert view_results.flow == expected.flow
    if name in SECTIONS["subgroups"]["sex"]["endpoints"]:
        assert view_results.subgroups["sex"] == expected.subgroups["sex"]


def test_counts_match_a_direct_count(results):
    eyes = [row for row in ROWS if row["grade"] in (2, 3) and row["deviation"] != "major" and row["score"] != ""]
    finding = results.endpoints["per_protocol"]
    assert (finding.events, finding.n) == (sum(row["score"] >= 0.5 for row in eyes), len(eyes))


def test_hypotheses_of_different_views_form_one_family(results):
    smaller, larger = sorted((results.endpoints[name] for name in ("by_eye", "severe")), key=lambda row: row.p_value)
    assert smaller.p_adjusted == pytest.approx(2 * smaller.p_value, rel=1e-12, abs=0)
    assert larger.p_adjusted == pytest.approx(max(larger.p_value, 2 * smaller.p_value), rel=1e-12, abs=0)


def test_audit_recomputes_every_view(study, results):
    audit = planlock.audit(study.output_directory, data=study.data)
    assert not [check for check in audit.checks if check.status == "failed"]


@pytest.mark.parametrize("has_references", [True, False])
def test_other_endpoints_change_no_bootstrap_interval_without_identifiers(tmp_path, has_references):
    models = {"ai": MODELS["ai"], "other": {"score": "estimate"}}
    first = {"f1": {"metric": "f1", "model": "ai", "interval": "bootstrap_percentile"}}
    added = {
        "auc": {"metric": "auc", "model": "other"},
        "last": {"metric": "f1", "model": "ai", "on_missing": "worst_case"},
    }
    references = {"references": {"referable": REFERENCES["referable"]}}
    if not has_references:
        references = {"references": None, "reference": REFERENCES["referable"]}
    sections = {"data": {"file": "data.csv", "independent": True, "on_missing": "exclude"}, "models": models}
    sections |= {"analysis_sets": None, "subgroups": None, **references}
    alone, together = (
        write_study(tmp_path / str(index), endpoints=endpoints, **sections).lock_and_run().endpoints["f1"]
        for index, endpoints in enumerate([first, added | first])
    )
    assert get_numbers(alone) == get_numbers(together)


def test_adding_a_view_after_the_run_leaves_the_other_endpoints_prespecified(tmp_path):
    sections = {"references": {"referable": REFERENCES["referable"]}, "models": {"ai": MODELS["ai"]}, "subgroups": None}
    primary = {"by_eye": {**SENSITIVITY, "role": "primary", "hypothesis": GOAL}}
    study = write_study(tmp_path, endpoints=primary, analysis_sets=None, **sections)
    study.lock_and_run()
    added = {"added": {**SENSITIVITY, "analysis_set": "per_protocol", "roll_up": "any_positive"}}
    write_study(tmp_path, endpoints=primary | added, **sections)
    planlock.amend(study.protocol, reason="A further analysis set")
    assert planlock.run(study.protocol, tmp_path / "second", report=False).post_hoc.endpoints == ("added",)


@pytest.mark.parametrize(
    ("sections", "expected"),
    [
        ({"reference": REFERENCES["severe"]}, "both `reference` and `references`"),
        ({"endpoints": ENDPOINTS | {"x": {"metric": "auc", "model": "ai"}}}, "4 references, and none is named"),
        ({"endpoints": ENDPOINTS | {"x": {**SENSITIVITY, "reference": "sever"}}}, "no `sever` under `references`"),
        ({"endpoints": ENDPOINTS | {"x": {**SENSITIVITY, "analysis_set": "pp"}}}, "no `pp` under `analysis_sets`"),
        ({"endpoints": ENDPOINTS | {"x": {**SENSITIVITY, "reference": "thickness"}}}, "needs reference labels"),
        ({"references": REFERENCES | {"spare": REFERENCES["severe"]}}, "No endpoint uses `spare`"),
        ({"references": REFERENCES | {"severe": {"column": "grade", "positive": [3]}}}, "references.severe"),
        ({"data": {"file": "data.csv", "independent": True}}, "endpoints.by_patient.roll_up"),
        ({"baseline": {"Patient": {"column": "patient"}}}, "identify people"),
        (
            {"models": MODELS | {"ai": {"score": "score", "operating_point": {"rule": "youden", "data": "t.csv"}}}},
            "4 references, and none is named",
        ),
    ],
)
def test_invalid_plan_is_refused(tmp_path, sections, expected):
    with pytest.raises(ProtocolError, match=expected):
        planlock.check(write_study(tmp_path, **sections).protocol)


def test_threshold_is_tuned_on_the_named_reference(tmp_path):
    (tmp_path / "t.csv").write_text("patient,grade,score\na,0,0.1\nb,2,0.4\nc,3,0.8\n")
    point = {"rule": "youden", "data": "t.csv", "reference": "severe"}
    study = write_study(tmp_path, models=MODELS | {"ai": {"score": "score", "operating_point": point}})
    assert study.lock_and_run().operating_points["ai"].threshold == 0.8


def test_flow_follows_the_primary_endpoints(tmp_path):
    table = "id,truth,score,imaged\n" + "".join(
        f"s{index},{index % 2 if index < 16 else ''},0.9,{int(index < 16)}\n" for index in range(20)
    )
    endpoints = {
        "imaged": {"metric": "proportion", "event": {"imaged": [1]}},
        "sensitivity": {"metric": "sensitivity", "role": "primary"},
    }
    results = Study(tmp_path).write_files(table, endpoints=endpoints).lock_and_run()
    assert (results.flow.read, results.flow.analysed, results.descriptives.cohort.subjects) == (20, 16, 16)
    assert [(step.reason, step.rows) for step in results.flow.steps] == [("No reference value", 4)]
    assert results.endpoints["imaged"].n == 20


# Patient b has one ungradable eye and is missed; patient c has one eye without a result and is detected.
ROLL_UP_TABLE = "patient,truth,score\na,1,0.9\na,0,0.1\nb,1,0.1\nb,u,0.1\nc,1,0.9\nc,1,\nd,0,0.1\nd,u,0.1\n"
ROLL_UP_SECTIONS = {
    "reference": {"column": "truth", "positive": [1], "negative": [0], "indeterminate": ["u"]},
    "endpoints": {"se": {"metric": "sensitivity"}, "sp": {"metric": "specificity"}},
}


@pytest.mark.parametrize(
    ("keys", "planned", "other_reference", "other_outputs"),
    [
        ({}, (1, 2), (1, 1), (2, 3)),
        ({"positive_reference_decides": False}, (1, 1), (1, 2), (2, 2)),
        ({"positive_output_decides": True}, (2, 3), (2, 2), (1, 2)),
    ],
)
def test_roll_up_rule_and_its_sensitivity_analyses(tmp_path, keys, planned, other_reference, other_outputs):
    data = DATA | {"roll_up": "any_positive"} | keys
    results = Study(tmp_path).write_files(ROLL_UP_TABLE, data=data, **ROLL_UP_SECTIONS).lock_and_run()
    findings = [results.endpoints["se"], *(analysis.endpoints["se"] for analysis in results.roll_up_analyses)]
    assert [(finding.events, finding.n) for finding in findings] == [planned, other_reference, other_outputs]
    assert results.endpoints["sp"].n == 0


def test_refuse_covers_the_ungradable_row_of_a_positive_subject(tmp_path):
    data = DATA | {"roll_up": "any_positive", "on_missing": "refuse"}
    study = Study(tmp_path).write_files("patient,truth,score\na,1,0.9\na,u,\nb,0,0.1\n", data=data, **ROLL_UP_SECTIONS)
    with pytest.raises(DataError, match="without a value"):
        study.lock_and_run()


BASELINE = {
    "Age (years)": {"column": "age"},
    "Age group": {"column": "age", "cuts": [50]},
    "Sex": {"column": "sex", "levels": ["F", "M"]},
}


def test_baseline_counts_subjects_by_arm(tmp_path):
    rows = [{**row, "age": "" if row["patient"] == "p0" else row["age"]} for row in ROWS]
    study = Study(tmp_path).write_files(
        format_csv(rows),
        data=DATA,
        reference=None,
        models=None,
        arms={"column": "deviation", "test": "major", "control": "none"},
        endpoints={"mean": {"metric": "mean", "column": "thickness"}},
        baseline=BASELINE,
    )
    baseline, patients = study.lock_and_run().baseline, rows[::2]
    ages = [row["age"] for row in patients if row["deviation"] == "major" and row["age"]]
    age = baseline.characteristics["Age (years)"]
    assert baseline.subjects.total == 150
    assert age.summary.groups["major"].mean == pytest.approx(np.mean(ages))
    assert age.summary.groups["major"].sd == pytest.approx(np.std(ages, ddof=1))
    assert age.levels["(missing)"].total == 1
    assert baseline.characteristics["Age group"].levels["<50"].groups["major"] == sum(value < 50 for value in ages)
    assert baseline.characteristics["Sex"].levels["F"].total == sum(row["sex"] == "F" for row in patients)


def test_baseline_withholds_the_summary_of_few_subjects(tmp_path):
    results = write_study(tmp_path, format_csv(ROWS[:16]), baseline=BASELINE).lock_and_run()
    summary = results.baseline.characteristics["Age (years)"].summary
    assert (summary.cohort, summary.groups) == (None, {})


@pytest.mark.parametrize(("excluded_count", "is_withheld"), [(0, False), (1, True), (4, True), (5, False), (28, True)])
def test_mean_is_withheld_if_two_sets_would_disclose_a_few_subjects(tmp_path, excluded_count, is_withheld):
    table = "id,delay,deviation\n" + "".join(
        f"s{index},{index**2},{'major' if index < excluded_count else 'none'}\n" for index in range(30)
    )
    mean = {"metric": "mean", "column": "delay"}
    study = Study(tmp_path).write_files(
        table,
        reference=None,
        models=None,
        analysis_sets=SECTIONS["analysis_sets"],
        endpoints={"all": mean, "per_protocol": mean | {"analysis_set": "per_protocol"}},
    )
    endpoints = study.lock_and_run().endpoints
    assert (endpoints["all"].withheld, endpoints["per_protocol"].withheld) == (False, is_withheld)


def test_rehearsal_fills_every_view(tmp_path):
    results = planlock.rehearse(write_study(tmp_path, baseline=BASELINE).protocol, tmp_path / "out", report=False)
    assert all(finding.estimate is not None for finding in results.endpoints.values())
    assert results.endpoints["per_protocol"].n < results.endpoints["by_eye"].n


def test_each_view_is_sized_and_simulated_with_its_prevalence_and_retention(tmp_path):
    sized = {**SENSITIVITY, "role": "primary", "hypothesis": GOAL, "assume": {"value": 0.8}}
    common = {"data": {"file": "data.csv", "id": "id"}, "models": {"ai": MODELS["ai"]}, "subgroups": None}
    study = write_study(
        tmp_path / "views",
        references={name: REFERENCES[name] for name in ("referable", "severe")},
        endpoints={"first": sized, "second": {**sized, "reference": "severe", "analysis_set": "per_protocol"}},
        sample_size={"prevalence": 0.4, "prevalences": {"severe": 0.2}, "retained": {"per_protocol": 0.75}},
        **common,
    )
    single = write_study(
        tmp_path / "single",
        references={"referable": REFERENCES["referable"]},
        analysis_sets=None,
        endpoints={"second": sized},
        sample_size={"prevalence": 0.2, "dropout": 0.25},
        **common,
    )
    sizing = planlock.plan(study.protocol, simulate=True, studies=200)
    assert sizing.endpoints["second"].subjects == planlock.plan(single.protocol).endpoints["second"].subjects
    simulated = sizing.simulation.claims["second"]
    assert simulated.share == pytest.approx(sizing.joint_power, abs=3 * simulated.error)
    study.edit_protocol("  prevalences:\n    severe: 0.2\n", "")
    with pytest.raises(ProtocolError, match="whose prevalence is not stated"):
        planlock.check(study.protocol)
