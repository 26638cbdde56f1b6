"""What the report says, read from its blocks, which needs no drawing."""

import pytest

import planlock
from planlock.document.blocks import split_paragraphs
from planlock.reporting.author_text import read_author_text
from planlock.reporting.checklists import list_unanswered_items, load_plan_checklists
from planlock.reporting.parts import list_anchors
from planlock.reporting.study_report import build_study_report
from tests.reporting import sample_studies
from tests.reporting.helpers import build_report, get_prose, get_rows
from tests.studies import DEFAULT_SECTIONS, build_csv


def build_sensitivity_endpoint(goal):
    return {"se": {"role": "primary", "metric": "sensitivity", "hypothesis": {"type": "superiority", "goal": goal}}}


def test_the_worked_example_of_the_fda_guidance(study):
    document = build_report(study)
    assert get_rows(document, "two-by-two") == [
        ["Positive", "44", "1", "45"],
        ["Negative", "7", "168", "175"],
        ["Total", "51", "169", "220"],
    ]
    assert [row[:4] for row in get_rows(document, "estimates")[:2]] == [
        ["Sensitivity", "44/51", "86.3%", "74.3 to 93.2"],
        ["Specificity", "168/169", "99.4%", "96.7 to 99.9"],
    ]
    assert any(source.startswith("Wilson") for source in document.references)


def test_a_limit_just_under_its_goal_is_not_rounded_onto_it(study):
    # Wilson's lower limit for 44 of 51 is 0.74278.
    document = build_report(study, endpoints=build_sensitivity_endpoint(0.743))
    assert get_rows(document, "summary")[0][2:4] == ["74.28 to 93.2", "> 74.3%"]
    assert get_rows(document, "summary")[0][-1] == "Not met"
    assert "lies close to its goal" in get_prose(document)


def test_a_comparator_that_is_no_standard_gives_agreement_only(study):
    document = build_report(
        study,
        reference=DEFAULT_SECTIONS["reference"] | {"standard": False},
        models={"ai": {"probability": "score", "operating_point": {"threshold": 0.5}}},
        endpoints={"ppa": {"metric": "sensitivity"}},
    )
    assert get_rows(document, "summary")[0][0] == "Positive percent agreement"
    assert [figure.id for figure in document.figures] == ["flow-diagram", "roc", "scores-ai"]
    assert "ensitivity" not in get_prose(document)


def test_only_the_figures_that_fit_appear(study):
    figures = [figure.id for figure in build_report(study, **sample_studies.build_numeric_study()).figures]
    assert figures == ["flow-diagram", "goals", "measure-contours.dice", "bland-altman-ai"]


def test_a_study_without_positives_says_so(study):
    document = build_report(study, csv=build_csv("truth,score", {"0,0.1": 80, "0,0.7": 3}))
    assert get_rows(document, "summary")[0][-1] == "Not estimable"
    assert "There is no interval for the sensitivity" in get_prose(document)
    assert "positive in none of the subjects analysed" in get_prose(document)


def test_check_lists_exactly_what_the_report_leaves_unanswered(special_character_study):
    plan, text = special_character_study.results.plan, {"ethics": "Approved."}
    document = build_study_report(special_character_study.results, text)
    listed = " ".join(list_unanswered_items(plan, text))
    (checklist,) = load_plan_checklists(plan)
    for item, (_, _, answer) in zip(checklist.items, get_rows(document, "checklist-stard-ai"), strict=True):
        assert (f"STARD-AI {item.id})" in listed.replace(",", ")")) == answer.startswith(("Not reported", "In part")), (
            item
        )
    assert "ethics:" not in listed


def test_every_anchor_of_a_plan_is_in_its_report(study):
    fields = "intended_use data_source setting dates eligibility data_eligibility index_masking reference_masking "
    fields += "allocation masking interim_analyses registration protocol_access"
    descriptions = dict.fromkeys(fields.split(), "Text.") | {"timing": "prospective", "sampling": "random"}
    results = study.write_files(
        build_csv("truth,score,arm", {"1,0.9,a": 9, "1,0.1,b": 4, "1,0.9,b": 4, "0,0.1,a": 9}),
        study=DEFAULT_SECTIONS["study"]
        | descriptions
        | {"guidelines": ["stard_ai", "tripod_ai", "consort_ai", "consort_2025"]},
        models={"ai": DEFAULT_SECTIONS["models"]["ai"] | {"version": "2"}},
        arms={"column": "arm", "test": "a", "control": "b"},
        endpoints={
            scale: {"metric": "sensitivity", "between": "arms", "scale": scale} for scale in ("difference", "ratio")
        },
        subgroups={"t": {"column": "truth", "levels": [0, 1], "endpoints": ["ratio"], "heterogeneity": True}},
    ).lock_and_run()
    checklist_anchors = {
        needed.at
        for checklist in load_plan_checklists(results.plan)
        for item in checklist.items
        for needed in item.requirements
        if needed.at
    }
    assert checklist_anchors - list_anchors(results.plan) == {"size-justification"}
    assert checklist_anchors & list_anchors(results.plan) <= set(build_study_report(results, {}).labels)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("ethics: Yes.\nfundin: None.\n", "line 2.*Did you mean `funding`"),
        ("ethics: [a]", "not plain"),
        ("Hi", "no keys"),
    ],
)
def test_a_mistake_in_the_authors_text_is_located(tmp_path, content, message):
    (path := tmp_path / "a.text.yaml").write_text(content)
    with pytest.raises(planlock.ProtocolError, match=message):
        read_author_text(path)


@pytest.mark.parametrize("content", ["", "# Only a comment\n", "ethics:\nfunding:  # to do\n"])
def test_the_authors_text_may_be_empty(tmp_path, content):
    (path := tmp_path / "a.text.yaml").write_text(content)
    assert read_author_text(path) == {}


def test_prose_typed_on_several_lines_flows_and_keeps_its_lists():
    paragraphs = split_paragraphs("One\nline.\n\nSites:\n- north\n2. south")
    assert [paragraph.text for paragraph in paragraphs] == ["One line.", "Sites:\n- north\n2. south"]


def test_a_reader_study_is_held_to_its_planned_cases_and_not_its_reads(tmp_path):
    protocol = planlock.init(tmp_path, template="readers")
    planlock.lock(protocol)
    (row,) = get_rows(build_study_report(planlock.run(protocol, tmp_path / "out", report=False), {}), "planned-size")
    assert row[3:5] == ["160", "cases"]
