import shutil

import pytest

import planlock
from planlock.narrative.prose import ProseTemplate
from planlock.reporting.analysis_plan import build_analysis_plan
from planlock.reporting.checklists import list_unanswered_items
from planlock.resources import get_resource_directory
from tests.reporting.helpers import get_prose, get_rows
from tests.studies import DEFAULT_SECTIONS


@pytest.mark.parametrize("name", ["screening", "trial"])
def test_the_example_answers_every_item(tmp_path, name):
    shutil.copytree(get_resource_directory("protocols") / name, tmp_path / name)
    assert planlock.check(tmp_path / name / "protocol.yaml").unanswered == []


@pytest.mark.parametrize(
    ("key", "item"),
    [
        ("data_eligibility", "STARD-AI 7"),
        ("threshold", "STARD-AI 15c"),
        ("reference_threshold", "STARD-AI 16c"),
        ("indeterminate_results", "STARD-AI 19"),
        ("care_pathway", "TRIPOD+AI 3b"),
        ("heterogeneity_methods", "TRIPOD+AI 12d"),
        ("other_analyses", "TRIPOD+AI 23a"),
    ],
)
def test_an_item_needs_text_where_the_plan_gives_only_part_of_the_answer(study, key, item):
    descriptions = {"eligibility": "Adults.", "intended_use": "Triage.", "guidelines": ["stard_ai", "tripod_ai"]}
    plan = planlock.check(study.write_files(study=DEFAULT_SECTIONS["study"] | descriptions).protocol).plan
    assert any(line.startswith(f"{key}:") and item in line for line in list_unanswered_items(plan, {}))
    assert not any(f"{item})" in line for line in list_unanswered_items(plan, {key: "Text."}))


def test_the_analysis_plan_has_shells_and_no_text_about_results(study):
    sizing = planlock.plan(study.write_files().protocol)
    document = build_analysis_plan(sizing, "Not locked.", {"users": "Nurses.", "interpretation": "It worked."})
    assert "Nurses." in get_prose(document)
    assert "It worked." not in get_prose(document)
    assert [row[:3] for row in get_rows(document, "shell-estimates")] == [
        ["Sensitivity", "xxx", "x.x%"],
        ["Specificity", "xxx", "x.x%"],
        ["Area under the ROC curve", "xxx", "x.x"],
    ]
    answers = {row[0]: row[2] for row in get_rows(document, "checklist-spirit-ai")}
    assert (answers["AI-11a(iv)"], answers["AI-22"], answers["12"]) == ("", "Not reported", "In part:")


def test_each_cited_source_has_its_own_entry_with_its_title():
    citations = "Rao JNK, Scott AJ. Biometrics 1992;48:577–585. Doe J. Unknown 2000;1:1–2."
    paragraph = ProseTemplate("statistical_methods").render_paragraph(
        "definitions", definitions=[("a", "b", citations)]
    )
    assert [span.source for span in paragraph.text[-2:]] == [
        "Rao JNK, Scott AJ. A simple method for the analysis of clustered binary data. Biometrics 1992;48:577–585.",
        "Doe J. Unknown 2000;1:1–2.",
    ]
