"""Each statement of the report is true of its data, and appears only where it applies."""

import pytest

from planlock.designs.registry import get_layout
from planlock.document.blocks import Heading
from planlock.reporting.parts import list_anchors
from planlock.reporting.sections.disposition import get_evaluable_set
from planlock.reporting.study_report import build_study_report
from tests.reporting.helpers import build_report, get_prose, get_rows, get_synopsis_facts, get_table
from tests.studies import DEFAULT_SECTIONS, build_csv

DATA = DEFAULT_SECTIONS["data"]
EVENT = {"metric": "proportion", "event": {"event": [1]}, "better": "higher"}
TRIAL = {
    "reference": None,
    "models": None,
    "arms": {"column": "arm", "test": "a", "control": "b", "randomised": True},
    "endpoints": {"rate": EVENT | {"role": "primary", "between": "arms", "hypothesis": {"type": "superiority"}}},
}


def get_flow_boxes(results):
    """Return the title and the lines of each box of the flow diagram, depth first."""

    def iter_boxes(node):
        yield node.title, *node.lines
        for child in filter(None, [node.side, *node.children]):
            yield from iter_boxes(child)

    return list(iter_boxes(get_layout(results.plan).reporter().build_flow_nodes(results, get_evaluable_set(results))))


def test_imputation_is_noted_only_for_the_model_that_has_indeterminate_results(study):
    clinician = {"label": "call", "positive": ["yes"], "negative": ["no"], "indeterminate": ["unsure"]}
    document = build_report(
        study,
        csv=build_csv("truth,score,call", {"1,0.9,yes": 30, "1,0.9,unsure": 4, "1,0.1,no": 6, "0,0.1,no": 40}),
        data=DATA | {"on_indeterminate": "worst_case"},
        models=DEFAULT_SECTIONS["models"] | {"clinician": clinician},
        endpoints={
            "alone": {"metric": "sensitivity", "model": "ai"},
            "gain": {"metric": "sensitivity", "model": "ai", "versus": "clinician"},
        },
        subgroups={"call": {"column": "truth", "levels": [0, 1], "endpoints": ["alone"]}},
    )
    assert [row[0] for row in get_rows(document, "estimates")] == [
        "Sensitivity (ai)",
        "Sensitivity (ai − clinician) [a]",
    ]
    assert get_table(document, "estimates").notes[1].endswith("results of “clinician” are counted as correct.")
    assert get_rows(document, "comparisons")[1][:2] == ["clinician", "34/40"]
    assert "imputation" not in " ".join(get_table(document, "subgroups-alone").notes)


def test_a_flow_box_counts_records_under_their_own_name(study):
    rows = {f"p{index},{truth},0.9": 1 for index in range(10) for truth in ("1", "")} | {"q,,0.9": 2}
    data = DATA | {"cluster": "patient", "row_name": "eye", "subject_name": "patient"}
    results = study.write_files(build_csv("patient,truth,score", rows), data=data).lock_and_run()
    assert get_flow_boxes(results) == [
        ("Test set", "11 patients, 22 eyes"),
        ("Index test: ai", "22 eyes"),
        ("Positive by ai", "22 eyes"),
        ("Reference standard", "Positive: 10", "Negative: 0"),
        ("No reference standard result", "12 eyes"),
    ]
    prose = get_prose(build_study_report(results, {}))
    assert "The unit of analysis is the eye." in prose
    assert not {"row", "rows", "subject", "subjects", "resampled"} & set(prose.replace(".", " ").split())


def test_an_endpoint_on_all_subjects_does_not_hide_those_without_a_reference(study):
    results = study.write_files(
        build_csv("truth,score,event", {"1,0.9,1": 40, "1,0.1,1": 5, "0,0.1,1": 50, "0,0.9,1": 2, ",0.9,0": 13}),
        endpoints=DEFAULT_SECTIONS["endpoints"] | {"imageability": EVENT},
    ).lock_and_run()
    facts = get_synopsis_facts(build_study_report(results, {}))
    assert facts["Analysis set"] == "97 of 110 subjects."
    assert get_flow_boxes(results)[1:] == [
        ("Index test: ai", "110 subjects"),
        ("Positive by ai", "55 subjects"),
        ("Reference standard", "Positive: 40", "Negative: 2"),
        ("No reference standard result", "13 subjects"),
        ("Negative by ai", "55 subjects"),
        ("Reference standard", "Positive: 5", "Negative: 50"),
    ]


def test_a_missing_outcome_is_counted_once_in_the_flow_diagram(study):
    counts = {"a,1": 30, "a,0": 20, "a,": 3, "b,1": 20, "b,0": 29}
    results = study.write_files(
        build_csv("arm,event", counts), data=DATA | {"on_missing": "exclude"}, **TRIAL
    ).lock_and_run()
    assert get_flow_boxes(results)[2:4] == [
        ("Excluded after allocation", "3 subjects", "Missing outcome: 3"),
        ("Analysed", "50 subjects"),
    ]


@pytest.mark.parametrize(("policy", "handling"), [("worst_case", "imputed"), ("exclude", "omitted")])
def test_a_trial_accounts_for_exclusions_and_missing_outcomes_by_arm(study, policy, handling):
    counts = {"a,1,0,1": 30, "a,0,0,1": 20, "a,,0,1": 3, "a,1,1,1": 2, "b,1,0,1": 20, "b,0,0,1": 29, "b,,0,1": 1}
    results = study.write_files(
        build_csv("arm,event,withdrew,other", counts | {"b,1,1,1": 5}),
        data=DATA
        | {
            "flow": "any_endpoint",
            "on_missing": policy,
            "exclude": [{"reason": "Withdrew", "where": {"withdrew": [1]}}],
        },
        **TRIAL | {"endpoints": TRIAL["endpoints"] | {"other": EVENT | {"event": {"other": [1]}}}},
    ).lock_and_run()
    boxes, document = get_flow_boxes(results), build_study_report(results, {})
    assert boxes[:3] == [
        ("Randomised", "110 subjects"),
        ("Allocated to a", "55 subjects"),
        ("Excluded after allocation", "2 subjects", "Withdrew: 2"),
    ]
    assert boxes[3][:3] == ("Analysed", "53 subjects", f"Missing primary outcome, {handling}: 3")
    assert boxes[6][:3] == ("Analysed", "50 subjects", f"Missing primary outcome, {handling}: 1")
    assert "modified intention-to-treat" in get_synopsis_facts(document)["Analysis set"]
    assert "excludes 2 of 55 subjects in arm “a” and 5 of 55 subjects in arm “b”" in get_prose(document)


def test_arms_are_not_called_randomised_unless_the_plan_says_so(study):
    csv = build_csv("arm,event", {"a,1": 30, "a,0": 20, "b,1": 20, "b,0": 30})
    document = build_report(study, csv=csv, **TRIAL | {"arms": TRIAL["arms"] | {"randomised": False}})
    assert get_synopsis_facts(document)["Design"] == "Parallel-group trial"
    assert "does not state that allocation was random" in get_prose(document)


def test_clusters_that_contain_both_sexes_get_no_percentage(study):
    rows = {f"{'ab'[team % 2]},{event},t{team},{sex}": 3 for team in range(12) for event in (0, 1) for sex in "fm"}
    document = build_report(
        study,
        csv=build_csv("arm,event,team,sex", rows),
        data=DATA | {"cluster": "team"},
        subgroups={"sex": {"column": "sex", "levels": ["f", "m"]}},
        **TRIAL,
    )
    assert get_table(document, "characteristics").head[1].title == "All clusters"
    assert get_rows(document, "characteristics")[1] == ["f", "12", "72 (50.0%)", "36 (50.0%)", "36 (50.0%)"]


def test_rare_rates_keep_three_significant_digits(study):
    csv = build_csv("arm,event", {"a,1": 31, "a,0": 19969, "b,1": 35, "b,0": 19965})
    rows = get_rows(build_report(study, csv=csv, **TRIAL), "comparisons")
    assert [row[2] for row in rows] == ["0.155%", "0.175%", "−0.020 pp"]


def test_the_accuracy_panel_of_the_fda_example(study):
    # 44, 1, 7 and 168: the likelihood ratios are (44/51)/(1/169) = 145.8 and (7/51)/(168/169) = 0.1381.
    rows = get_rows(build_report(study), "accuracy")
    assert [row[1] for row in rows] == ["44/51", "168/169", "44/45", "168/175", "", ""]
    assert [row[2] for row in rows] == ["86.3%", "99.4%", "97.8%", "96.0%", "146", "0.138"]
    # The guidance gives these score intervals.
    assert [row[3] for row in rows[:2]] == ["74.3 to 93.2", "96.7 to 99.9"]


@pytest.mark.parametrize("data", [DATA, DATA | {"cluster": "patient", "roll_up": "maximum"}])
def test_results_without_a_reference_get_a_worst_case(study, data):
    counts = {"1,0.9": 40, "1,0.1": 5, "0,0.1": 50, "0,0.9": 2, ",0.9": 8, ",0.1": 3}
    rows = {
        f"{row}-{index}".replace(",", "_") + f",{row}": 1 for row, count in counts.items() for index in range(count)
    }
    document = build_report(study, csv=build_csv("patient,truth,score", rows), data=data)
    assert [row[1:3] for row in get_rows(document, "no-reference")] == [["40/48", "83.3%"], ["50/60", "83.3%"]]


def test_the_two_sided_p_value_is_that_of_the_score_test(study):
    # z = (44/51 - 0.7) / sqrt(0.7 * 0.3 / 51) = 2.536, whose tail areas are 0.0056 and 0.011.
    endpoints = {"se": DEFAULT_SECTIONS["endpoints"]["se"] | {"interval": "wilson"}}
    assert get_rows(build_report(study, endpoints=endpoints), "estimates")[0][-2:] == ["0.0056", "0.011"]


def test_the_report_names_the_sample_size_method(study):
    endpoints = {"se": DEFAULT_SECTIONS["endpoints"]["se"] | {"assume": {"value": 0.9}}}
    document = build_report(study, endpoints=endpoints, sample_size={"prevalence": 0.25})
    assert "For se, the planned method was applied to every possible table" in get_prose(document)


def test_two_copies_of_each_subject_give_a_design_effect_of_two(study):
    rows = {f"p{index},1,{0.9 if index % 5 else 0.1}": 2 for index in range(200)}
    document = build_report(
        study,
        csv=build_csv("patient,truth,score", rows),
        data=DATA | {"cluster": "patient"},
        endpoints={"se": DEFAULT_SECTIONS["endpoints"]["se"]},
    )
    design_effect, effective_size = map(float, get_rows(document, "test-robustness")[0][-3:-1])
    assert (design_effect, effective_size) == pytest.approx((2, 200), rel=0.01)


def test_the_authors_text_goes_to_its_section(study):
    text = dict.fromkeys(["sponsor", "abstract", "background", "ethics", "harms", "interpretation", "funding"], "Text.")
    document = build_report(study, text)
    titles = {f"Section {document.numbers[section.id]}": section.title for section in document.sections}
    for block in document.blocks:
        if isinstance(block, Heading) and block.id in document.numbers:
            titles[document.labels[block.id]] = block.title
    assert [titles.get(document.labels[f"statement-{key}"], "Front") for key in text] == [
        "Front",
        "Front",
        "Introduction",
        "Study design",
        "Adverse events and error analysis",
        "Conclusions",
        "Other information",
    ]
    assert get_synopsis_facts(document)["Sponsor"] == "Text."


def test_every_anchor_that_check_assumes_is_in_the_report(study):
    results = study.lock_and_run()
    assert list_anchors(results.plan) <= set(build_study_report(results, {}).labels)
