from planlock.reporting.sections.diagnostics import describe_diagnostics
from planlock.reporting.sections.formulas import extract_shared_passages
from planlock.reporting.study_report import build_study_report
from tests.reporting.helpers import get_prose, get_rows


def test_report_and_terminal_give_the_stored_diagnostics(study):
    hypothesis = {"type": "superiority", "goal": 0.55}
    endpoints = {"area": {"metric": "auc", "role": "primary", "interval": "delong_logit", "hypothesis": hypothesis}}
    results = study.write_files(endpoints=endpoints).lock_and_run()
    diagnostics, report = results.endpoints["area"].diagnostics, build_study_report(results, {})
    ((*_, conventional_interval, agreement, tipping_point),) = get_rows(report, "test-robustness")
    assert float(conventional_interval.split()[0]) == round(diagnostics.conventional.lower, 3)
    assert (agreement, tipping_point) == ("Yes", str(diagnostics.tipping_point.subjects))
    assert f"is planlock’s own method. {diagnostics.origin.formula}" in get_prose(report)
    (line,) = describe_diagnostics(results)
    assert line.startswith("area: delong_logit (planlock’s own). Conventional delong: ")
    assert f"same conclusion. Tipping point: {tipping_point} further worst-case subject" in line


def test_the_formula_of_an_untested_method_is_printed_once(study):
    endpoint = {"metric": "auc", "interval": "delong_logit"}
    results = study.write_files(endpoints={"area": endpoint, "again": dict(endpoint)}).lock_and_run()
    formula = results.plan.get_method(results.plan.endpoints["area"]).origin.formula
    assert get_prose(build_study_report(results, {})).count(f"is planlock’s own method. {formula}") == 1


def test_a_passage_of_several_formulas_becomes_one_definition():
    passage = f"Let {'x + ' * 30}x be V. Then use V."
    formulas, passages = extract_shared_passages([f"First. {passage} Short.", f"{passage} Second.", "Third. Short."])
    assert formulas == ["First. Definition 1 applies. Short.", "Definition 1 applies. Second.", "Third. Short."]
    assert passages == [passage]
