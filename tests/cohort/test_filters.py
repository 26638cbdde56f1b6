"""Values of `exclude` and `where` against the cells of their column."""

import pytest

from planlock import DataError
from tests.analysis.helpers import analyse_csv


def build_filter_csv(cells):
    lines = [
        f'r{index},{index % 2},0.{index + 1},"{cell}"'
        for index, cell in enumerate(cell for cell in cells for _ in "ab")
    ]
    return "\n".join(["id,truth,score,x", *lines])


def analyse_exclusion(value, cells, **sections):
    data = {"exclude": [{"reason": "Reason", "where": {"x": [value]}}]}
    return analyse_csv(build_filter_csv(cells), data=data, **sections)


def analyse_restriction(value, cells):
    return analyse_csv(build_filter_csv(cells), endpoints={"auc": {"metric": "auc", "where": {"x": [value]}}})


@pytest.mark.parametrize("analyse_filter", [analyse_exclusion, analyse_restriction])
@pytest.mark.parametrize(
    ("value", "cells"),
    [
        ("yes", ["N", "Y"]),
        ("yes", ["no", "yes", "Y"]),
        ("yes", ["0", "1"]),
        ("yes", ["FALSE", "TRUE"]),
        ("yes", ["Unchecked", "Checked"]),
        ("yes", ["", "x"]),
        ("no", ["", "2"]),
        ("1", ["no", "yes"]),
        ("false", ["T", "F"]),
        ("1", ["02", "01"]),
        ("<40", ["40", "39"]),
        ("<40", ["<40", "50", "39"]),
        ("≥ 65", ["64", "65"]),
        ("under 18", ["18", "17.5"]),
        ("90+", ["89", "93"]),
        ("18-39", ["40", "25"]),
        ("<2024-01-01", ["", "2023-05-01"]),
        ("poor", ["good", "poor", "poor."]),
        ("poor", ["good", "poor", "poro"]),
        ("poor", ["good", "poor quality"]),
        ("poor", ["good", "very poor"]),
        ("poor, unreadable", ["good", "poor"]),
        ("poor or unreadable", ["good", "unreadable"]),
        ("poor", ["good", "poor", "motion; poor"]),
        ("poor quality", ["good", "poor_quality"]),
        ("non-diagnostic", ["good", "nondiagnostic"]),
        ("ungradable", ["good", "ungradable", "ungradeable"]),
        ("artefact", ["none", "artifact"]),
        ("Zurich", ["Bern", "Zürich"]),
        ("female", ["M", "F"]),
    ],
)
def test_a_near_miss_is_refused_at_its_rows(analyse_filter, value, cells):
    with pytest.raises(DataError) as error_info:
        analyse_filter(value, cells)
    assert f"`{value}`" in str(error_info.value)
    assert [problem.line for problem in error_info.value.problems] == [2 * len(cells), 2 * len(cells) + 1]


@pytest.mark.parametrize(
    ("value", "cells"),
    [
        ("yes", ["no", "no"]),
        ("yes", ["0", ""]),
        ("poor", ["good", "fair"]),
        ("ungradable", ["0", "3"]),
        ("<18", ["18", "70"]),
        (">89", [">89", "70"]),
        ("<40", ["<40", ">=40"]),
        ("3+", ["3+", "3", "4"]),
        ("1", ["1", "10", "11", "1.5"]),
        ("ER+", ["ER+", "ER-"]),
        ("male", ["female"]),
        ("typical", ["typical", "atypical"]),
        ("HSIL", ["LSIL"]),
        ("stage VII", ["stage VIII", "stage VI"]),
        ("site A", ["site B"]),
        ("site 1", ["site 10"]),
        ("microadenoma", ["microadenoma", "macroadenoma"]),
        ("F", ["F", "M", "N"]),
    ],
)
def test_distinct_values_exclude_exactly_the_matching_rows(value, cells):
    flow = analyse_exclusion(value, cells).flow
    assert flow.steps[0].rows == 2 * cells.count(value)
    assert bool(flow.notes) == (value not in cells)


def test_a_longer_label_is_refused_for_an_exclusion_unless_the_plan_declares_it():
    cells = ["CT", "CT angiography", "MR"]
    with pytest.raises(DataError, match="`CT angiography` resembles `CT`"):
        analyse_exclusion("CT", cells)
    subgroups = {"modality": {"column": "x", "levels": cells, "endpoints": ["auc"]}}
    assert analyse_exclusion("CT", cells, subgroups=subgroups).flow.analysed == 4
    assert analyse_restriction("CT", cells).endpoints["auc"].n == 2


def test_a_near_miss_in_a_row_that_it_cannot_affect_is_accepted():
    csv = "id,truth,score,site,x\na,1,0.9,A,poor.\nb,0,0.1,B,good\nc,1,0.8,B,good\nd,1,0.8,B,poor\n"
    both_columns = [{"reason": "Poor at B", "where": {"x": ["poor"], "site": ["B"]}}]
    two_steps = [{"reason": "Poor", "where": {"x": ["poor"]}}, {"reason": "Site", "where": {"site": ["A"]}}]
    assert analyse_csv(csv, data={"exclude": both_columns}).flow.analysed == 3
    assert analyse_csv(csv, data={"exclude": two_steps}).flow.analysed == 2


def test_the_check_command_prints_an_unmatched_value(study):
    study.write_files(
        data={"file": "data.csv", "id": "id", "exclude": [{"reason": "R", "where": {"truth": ["seven"]}}]}
    )
    assert "No row holds “seven”" in study.run_command("check", "study.yaml", "--data", "data.csv").stdout
