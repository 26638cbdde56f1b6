import json
import shutil
from itertools import product
from typing import get_args

import numpy as np
import pytest
from pypdf import PdfReader
from typer.testing import CliRunner

import planlock
from planlock.catalogue.classes import get_supported_averages
from planlock.catalogue.measures import MEASURES
from planlock.catalogue.methods import METHODS
from planlock.catalogue.metrics import METRICS
from planlock.catalogue.procedures import EXACT_TESTS, PROCEDURES
from planlock.cli.app import app
from planlock.plan_checks.load import read_protocol
from planlock.plan_checks.resolve import resolve_plan
from planlock.protocol.operating_point import Rule
from planlock.results.sizing import SizingBasis
from planlock.stats import multiplicity
from planlock.workflow import validate as workflow

CASES = workflow.load_references().cases


@pytest.fixture(scope="module")
def plans():
    return {
        name: resolve_plan(read_protocol(workflow.REFERENCE_DIRECTORY / f"{name}.yaml"))
        for name in {case.study for case in CASES}
    }


def iter_endpoints_expecting(key, plans):
    """Each case that expects this value of an endpoint, with its plan and that endpoint."""
    for case in CASES:
        if key in case.expected and len(case.at) == 2 and case.at[0] == "endpoints":
            yield plans[case.study], plans[case.study].endpoints[case.at[1]]


def test_this_installation_passes():
    validation = planlock.validate()
    assert validation.passed, str(validation)
    assert len(validation.checks) == len(CASES)


def test_every_metric_and_mask_measure_has_a_reference(plans):
    estimated = list(iter_endpoints_expecting("estimate", plans))
    forms = {(name, average) for name in METRICS for average in (None, *get_supported_averages(name))}
    assert forms - {(endpoint.metric, endpoint.average) for _, endpoint in estimated} == set()
    assert set(MEASURES) - {endpoint.measure for plan, endpoint in estimated if plan.masks} == set()


def test_every_method_has_a_reference_in_each_design_that_it_serves(plans):
    def get_signature(method, design, scale, clustered):
        compared = design in ("paired", "unpaired")
        function = method.function()
        # A reader method is a new `partial` on each call, so it is compared by its parts.
        implementation = getattr(function, "func", function), getattr(function, "args", ())
        return method.name, implementation, design, scale if compared else None, clustered

    checked = set()
    for plan, endpoint in iter_endpoints_expecting("lower", plans):
        checked.add(
            get_signature(plan.get_method(endpoint), endpoint.comparison_kind, endpoint.scale, plan.data.is_clustered)
        )
    for case in (case for case in CASES if "contrasts" in case.at):
        plan = plans[case.study]
        subgroup = plan.subgroups[case.at[1]]
        method = plan.get_contrast_method(subgroup, subgroup.endpoints[0])
        selector = plan.get_contrast_selector(plan.endpoints[subgroup.endpoints[0]])
        checked.add(get_signature(method, selector.comparison_kind, selector.scale, plan.data.is_clustered))
    offered = {
        get_signature(method, design, scale, clustered)
        for method in METHODS
        for design, scale, clustered in product(method.comparison_kinds, method.scales, (False, True))
        if (method.clustered if clustered else method.independent and not method.readers)
    }
    assert offered - checked == set()


def test_every_test_procedure_and_rule_has_a_reference(plans):
    assert set(EXACT_TESTS) <= {endpoint.hypothesis.test for _, endpoint in iter_endpoints_expecting("p_value", plans)}
    adjusted = (case for case in CASES if {"p_adjusted", "verdict"} <= set(case.expected))
    stages = {"endpoints": "primary", "subgroups": "subgroups"}
    assert set(PROCEDURES) == {plans[case.study].testing.get_procedure_name(stages[case.at[0]]) for case in adjusted}
    tuned = (plans[case.study].models[case.at[1]] for case in CASES if "threshold" in case.expected)
    assert set(get_args(Rule)) == {model.operating_point.rule for model in tuned}


def test_every_way_of_sizing_has_a_reference():
    sized = {case.study for case in CASES if case.command == "plan"}
    sizes = (planlock.plan(workflow.REFERENCE_DIRECTORY / f"{study}.yaml").endpoints["e1"] for study in sized)
    assert {basis for size in sizes for basis in size.basis} == set(get_args(SizingBasis))


@pytest.fixture
def set_holm_expected(tmp_path, monkeypatch):
    """Reduce the references to the study of Holm's procedure. Return a setter for expected values of its first case."""
    suite_directory = shutil.copytree(workflow.REFERENCE_DIRECTORY / "core", tmp_path / "references/core")
    monkeypatch.setattr(workflow, "REFERENCE_DIRECTORY", suite_directory.parent)
    references = json.loads((suite_directory / workflow.CASES_FILE).read_bytes())
    references["cases"] = [case for case in references["cases"] if case["study"] == "holm"]

    def set_expected(**values):
        references["cases"][0]["expected"] |= values
        (suite_directory / workflow.CASES_FILE).write_text(json.dumps(references))

    set_expected()
    return set_expected


def run_validate_command(out):
    result = CliRunner().invoke(app, ["validate", "--out", str(out)])
    pages = PdfReader(out / "validation.pdf").pages
    return result, " ".join(" ".join(page.extract_text() for page in pages).split())


def test_the_evidence_shows_values_sources_and_versions(set_holm_expected, tmp_path):
    result, text = run_validate_command(tmp_path / "out")
    record = json.loads((tmp_path / "out/validation.json").read_bytes())
    assert (result.exit_code, record["passed"]) == (0, True)
    adjusted = f"{record['checks'][0]['expected']['p_adjusted']:.9f}".rstrip("0")
    for expected_text in ("This installation passed", f"{adjusted} {adjusted}", "p.adjust", "Quality assurance"):
        assert expected_text in text
    assert f"scipy {record['versions']['scipy']}" in text
    with pytest.raises(planlock.UsageError, match="earlier validation"):
        planlock.validate(tmp_path / "out")


def test_a_wrong_value_fails_the_command(set_holm_expected, tmp_path):
    set_holm_expected(p_adjusted=0.5)
    result, text = run_validate_command(tmp_path / "out")
    assert result.exit_code == 1
    assert "p_adjusted should be 0.5" in result.output
    assert "This installation failed" in text


@pytest.mark.parametrize("wrong_values", [{"verdict": "not_tested"}, {"no_such_value": 0.0}, {"reason": 0.0}])
def test_a_wrong_verdict_or_an_absent_value_fails(set_holm_expected, wrong_values):
    set_holm_expected(**wrong_values)
    assert [check.differing_keys for check in planlock.validate().failures] == [list(wrong_values)]


def test_a_wrong_calculation_fails(set_holm_expected, monkeypatch):
    monkeypatch.setattr(multiplicity, "_build_weight_update", lambda count, rule: lambda rejected: np.ones(count))
    assert not planlock.validate().passed


def test_a_study_that_stops_fails_with_its_error(set_holm_expected, tmp_path):
    (workflow.REFERENCE_DIRECTORY / "core/rows.csv").unlink()
    result, text = run_validate_command(tmp_path / "out")
    assert result.exit_code == 1
    assert "The study core/holm stopped. DataError" in text
