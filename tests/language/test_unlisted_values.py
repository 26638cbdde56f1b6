"""Values that a condition does not list, and `data.levels`."""

import io
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import planlock
from planlock import DataError
from planlock.cohort.cohort import load_cohort
from planlock.cohort.tuning import load_tuning_rows
from planlock.plan_checks.resolve import resolve_plan
from planlock.provenance.administrative_amendments import is_administrative_change
from planlock.tables.source import DataFile, DataFiles
from tests.analysis.helpers import analyse_csv, build_plan, list_violations
from tests.reporting.helpers import build_report, get_prose
from tests.studies import Study, build_csv

DERIVE = {"truth": {"any": [{"grade": {"at_least": 35}}, {"oedema": ["yes"]}]}}
HEADER = "grade,oedema,score"
# Lines 2 to 12: 3 + 2 positive rows, of which 3 are detected, and 6 negative rows.
ROWS = {"43,no,0.9": 3, "10,yes,0.1": 2, "10,no,0.1": 6}
LEVELS = {"oedema": ["no", "yes", "old"]}
GROUPING = {"oedema": {"column": "oedema", "levels": LEVELS["oedema"]}}
SENSITIVITY = {"role": "primary", "metric": "sensitivity"}


def count_classes(extra_rows, data=frozendict(), **sections):
    """Return the numbers of reference-positive and reference-negative rows."""
    results = analyse_csv(build_csv(HEADER, ROWS | extra_rows), data={"derive": DERIVE, **data}, **sections)
    return results.endpoints["se"].n, results.endpoints["sp"].n


def open_content(content, name="data.csv"):
    return DataFiles(DataFile(Path(name), content))


def build_exclusion(**where):
    return {"exclude": [{"reason": "Ineligible", "where": where}]}


def build_event(values, **keys):
    return {"endpoints": {"rate": {"role": "primary", "metric": "proportion", "event": {"x": values}, **keys}}}


def test_spellings_of_one_unlisted_label_are_accepted():
    assert count_classes({"10,No,0.1": 1, "10, NO ,0.1": 1, "10,,0.1": 4}) == (5, 8)


def test_numeric_spellings_of_one_unlisted_label_are_accepted():
    csv = build_csv("x,score", {"1,0.9": 2, "TRUE,0.9": 1, "0,0.1": 3, "0.0,0.1": 1, "FALSE,0.1": 1})
    results = analyse_csv(csv, data={"derive": {"truth": {"all": [{"x": [1]}]}}})
    assert (results.endpoints["se"].n, results.endpoints["sp"].n) == (3, 5)


@pytest.mark.parametrize("row_count", [1, 20])
def test_second_unlisted_label_is_bad_data(row_count):
    expected = "data.csv.*line 13: column oedema: `ungradable` and `no` are both unlisted.*data.missing.*data.levels"
    with pytest.raises(DataError, match=f"(?s){expected}"):
        count_classes({"10,ungradable,0.1": row_count})


def test_label_declared_missing_leaves_the_reference_missing():
    assert count_classes({"10,ungradable,0.1": 2, "43,ungradable,0.9": 1}, {"missing": ["ungradable"]}) == (6, 6)


OPEN_FORMS = {
    "any": {"data": {"derive": {"truth": {"any": [{"x": ["a"]}]}}}},
    "all": {"data": {"derive": {"truth": {"all": [{"x": {"not": ["a"]}}]}}}},
    "coalesce": {"data": {"derive": {"y": {"coalesce": ["x", "z"]}, "truth": {"any": [{"y": ["a"]}]}}}},
    "negative": {"reference": {"column": "x", "positive": ["a"], "negative": {"not": ["a"]}}},
    "positive": {"reference": {"column": "x", "positive": {"not": ["a"]}, "negative": ["a"]}},
    "model": {
        "models": {"ai": {"label": "x", "positive": ["a"], "negative": {"not": ["a"]}}},
        "endpoints": {"se": SENSITIVITY},
    },
    "event": build_event({"not": ["a"]}),
    "non_event": build_event(["a"], non_event={"not": ["a"]}),
}


@pytest.mark.parametrize("form", OPEN_FORMS)
@pytest.mark.parametrize(
    ("cells", "message"), [("abbc", "line 5.*`c` and `b` are both"), (["a", "Unknown"], "line 3.*spelling of no value")]
)
def test_every_open_form_refuses_an_ambiguous_label(form, cells, message):
    csv = "id,truth,score,z,x\n" + "".join(f"s{index},{index % 2},0.9,,{cell}\n" for index, cell in enumerate(cells))
    with pytest.raises(DataError, match=message):
        analyse_csv(csv, **OPEN_FORMS[form])


@pytest.mark.parametrize(
    "sections",
    [
        build_event({"missing": False}),
        {"data": build_exclusion(x={"missing": True})},
        {"endpoints": {"se": SENSITIVITY | {"where": {"x": {"not": [7]}}}}},
        build_event([1], between="arms", stratify=["x"], event={"truth": [1]})
        | {"arms": {"column": "arm", "test": "ai", "control": "usual"}},
    ],
    ids=["recorded", "exclusion", "where", "stratum"],
)
def test_placeholder_is_not_a_recorded_value(sections):
    rows = {"1,0.9,ai,-1": 1, "0,0.1,usual,2": 1, "1,0.9,usual,3": 1, "0,0.9,ai,NA": 1}
    with pytest.raises(DataError, match=r"line 5: column x: `NA` is a usual spelling") as error:
        analyse_csv(build_csv("truth,score,arm,x", rows), **sections)
    assert len(error.value.problems) == 1


def test_indeterminate_score_is_not_a_placeholder():
    model = {"score": "score", "operating_point": {"threshold": 0.5}, "indeterminate": ["NA"]}
    data = build_exclusion(score={"missing": True}) | {"on_indeterminate": "negative"}
    results = analyse_csv(build_csv("truth,score", {"1,0.9": 3, "1,NA": 1, "1,": 2}), data=data, models={"ai": model})
    assert (results.endpoints["se"].events, results.endpoints["se"].n) == (3, 4)


def test_label_that_another_view_lists_is_known():
    endpoints = {"se": SENSITIVITY, "sp": {"metric": "specificity"}}
    endpoints["subset"] = {"metric": "specificity", "analysis_set": "recent"}
    analysis_sets = {"recent": build_exclusion(oedema=["old"])}
    assert count_classes({"10,old,0.1": 2}, endpoints=endpoints, analysis_sets=analysis_sets) == (5, 8)


def test_no_label_is_unlisted_once_yes_and_no_are_listed():
    endpoints = {"se": SENSITIVITY | {"where": {"oedema": ["no"]}}, "sp": {"metric": "specificity"}}
    with pytest.raises(DataError, match=r"line 13: column oedema: `ungradable` is not among"):
        count_classes({"10,ungradable,0.1": 1}, endpoints=endpoints)


def test_number_that_a_comparison_matches_is_known():
    derive = {"truth": {"any": [{"grade": {"at_least": 35}}, {"grade": [14]}]}}
    assert count_classes({"14,no,0.9": 1, "53,no,0.9": 1}, {"derive": derive}) == (5, 8)


@pytest.mark.parametrize("data", [{}, {"levels": LEVELS}], ids=["open", "levels"])
def test_excluded_rows_are_not_checked(data):
    assert count_classes({"99,ungradable,0.1": 1, "99,NA,0.1": 1}, data | build_exclusion(grade=[99])) == (5, 6)


@pytest.mark.parametrize("sections", [{"data": {"levels": LEVELS}}, {"subgroups": GROUPING}, {"baseline": GROUPING}])
def test_levels_close_a_column(sections):
    assert count_classes({"10,old,0.1": 2}, **sections) == (5, 8)
    with pytest.raises(DataError, match=r"line 13: column oedema: `ungradable` is not among .*no, yes and old"):
        count_classes({"10,ungradable,0.1": 1}, **sections)


def test_placeholder_among_the_levels_is_a_value():
    csv = build_csv(HEADER, {"10,yes,0.9": 2, "10,none,0.1": 3})
    assert analyse_csv(csv, data={"derive": DERIVE, "levels": {"Oedema": ["none", "yes"]}}).endpoints["sp"].n == 3


@pytest.mark.parametrize(
    "sections",
    [
        {"data": build_exclusion(quality=["poor"])},
        {"data": build_exclusion(quality={"not": ["good"]})},
        {"endpoints": {"se": SENSITIVITY | {"where": {"quality": ["good"]}}}},
        {},
    ],
    ids=["list", "not", "where", "unused"],
)
def test_levels_hold_in_every_use(sections):
    csv = build_csv("truth,score,quality", {"1,0.9,good": 2, "0,0.1,poor": 1, "1,0.1,bad": 1})
    data = sections.get("data", {}) | {"levels": {"quality": ["good", "poor"]}}
    with pytest.raises(DataError, match=r"line 5: column quality: `bad` is not among"):
        analyse_csv(csv, **sections | {"data": data})


def test_declared_level_is_not_a_near_miss():
    csv = build_csv("truth,score,quality", {"1,0.9,poor contrast": 2, "1,0.1,poor": 1})
    data = build_exclusion(quality=["poor"]) | {"levels": {"quality": ["poor", "poor contrast"]}}
    assert analyse_csv(csv, data=data).flow.analysed == 2


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"levels": {"oedema": ["absent", "present"]}}, "`yes` is not among the levels of `oedema`"),
        ({"levels": {"site": ["01", "02"]}} | build_exclusion(site=[1]), "`1` is not among the levels"),
        ({"levels": {"site": ["a"]}} | build_exclusion(site={"not": ["b"]}), "`b` is not among the levels"),
        ({"levels": {"oedema": ["yes", "Yes"]}}, "already listed"),
        ({"levels": {"oedema": ["yes"], "Oedema": ["yes"]}}, "already listed"),
        ({"levels": LEVELS, "missing": ["old"]}, "already listed under `data.missing`"),
        ({"levels": {"grade": [10, 35, "ungradable"]}}, "gives its level `ungradable` no meaning"),
        ({"levels": {"id": ["s1"]}}, "identify people"),
    ],
)
def test_inconsistent_levels_are_refused(data, message):
    (violation,) = list_violations(data={"derive": DERIVE, **data})
    assert message in violation


@pytest.mark.parametrize(
    ("values", "label", "is_refused"),
    [
        ([1], "unsure", True),
        ([1, "unsure"], "unsure", False),
        ({"at_least": 1}, 9, True),
        ({"at_least": 1, "not": [9]}, 9, False),
    ],
)
@pytest.mark.parametrize("column", ["x", "y"])
def test_indeterminate_label_must_be_named_by_a_part(values, label, is_refused, column):
    derive = {"y": {"coalesce": ["x", "z"]}, "truth": {"any": [{column: values}]}}
    violations = list_violations(
        data={"derive": derive, "on_indeterminate": "exclude"},
        models={"ai": {"label": "x", "positive": [1], "negative": [0], "indeterminate": [label]}},
        endpoints={"se": SENSITIVITY},
    )
    assert [f"`{label}` in `{column}` is indeterminate" in violation for violation in violations] == [True] * is_refused


def test_levels_are_stored_only_if_set_and_are_administrative():
    before, after = build_plan(data={"derive": DERIVE}), build_plan(data={"derive": DERIVE, "levels": LEVELS})
    assert "levels" not in before.model_dump(mode="json")["data"]
    assert after.model_dump(mode="json")["data"]["levels"] == LEVELS
    assert is_administrative_change(before, after)


@pytest.mark.parametrize("sections", [{"data": {"derive": DERIVE, "levels": LEVELS}}, {"subgroups": GROUPING}])
def test_tuning_data_have_the_same_levels(sections):
    plan = resolve_plan(build_plan(**{"data": {"derive": DERIVE}} | sections))
    truth, _ = load_tuning_rows(open_content(build_csv(HEADER, ROWS | {"10,old,0.1": 2}).encode()), plan, "ai")
    assert (truth.sum(), len(truth)) == (5, 13)
    with pytest.raises(DataError, match="`NA` is not among"):
        load_tuning_rows(open_content(build_csv(HEADER, ROWS | {"10,NA,0.1": 1}).encode()), plan, "ai")


def test_shared_name_is_checked_in_each_file(tmp_path):
    study = Study(tmp_path).write_files(
        build_csv("result", {"refer": 3, "discharge": 3}),
        data={"file": "data.csv", "id": "id", "labels": {"file": "labels.csv"}},
        reference={"column": "result", "positive": ["cancer"], "negative": {"not": ["cancer"]}},
        models={"ai": {"label": "result", "positive": ["refer"], "negative": ["discharge"]}},
        endpoints={"sp": {"role": "primary", "metric": "specificity"}},
    )
    (tmp_path / "labels.csv").write_text(build_csv("result", {"cancer": 2, "benign": 3, "pending": 1}))
    with pytest.raises(DataError, match=r"labels.csv.*line 7.*`pending` and `benign`"):
        planlock.check(study.protocol, data=tmp_path / "data.csv")
    (tmp_path / "labels.csv").write_text(build_csv("result", {"cancer": 2, "benign": 4}))
    assert study.lock_and_run().endpoints["sp"].n == 4


def test_value_label_of_a_code_can_be_a_placeholder():
    frame = pd.DataFrame({"id": ["a", "b"], "grade": 10, "oedema": pd.Categorical(["yes", "unknown"]), "score": 0.9})
    stream = io.BytesIO()
    frame.to_stata(stream, write_index=False)
    with pytest.raises(DataError, match="spelling of no value"):
        load_cohort(open_content(stream.getvalue(), "data.dta"), resolve_plan(build_plan(data={"derive": DERIVE})))


def test_redacted_error_quotes_no_measurement():
    plan = resolve_plan(build_plan(data={"derive": {"truth": {"any": [{"score": [1]}]}}}))
    files = replace(open_content(build_csv("score", {"1": 1, "0.25": 2, "0.75": 1}).encode()), redact_values=True)
    with pytest.raises(DataError, match="The cell and another value are both unlisted"):
        load_cohort(files, plan)


def test_run_refuses_the_data_before_it_opens_the_test_set(tmp_path):
    data = {"file": "data.csv", "id": "id", "derive": DERIVE}
    study = Study(tmp_path).write_files(build_csv(HEADER, ROWS | {"10,ungradable,0.1": 5}), data=data)
    with pytest.raises(DataError, match="`ungradable` and `no`") as error:
        study.lock_and_run()
    assert len(error.value.problems) == 1
    (log,) = tmp_path.rglob("log.jsonl")
    assert "data_opened" not in log.read_text()


def test_check_and_report_state_the_values(tmp_path):
    study = Study(tmp_path)
    data = {"file": "data.csv", "id": "id", "derive": DERIVE, "levels": {"grade": [10, 43]}}
    prose = get_prose(build_report(study, csv=build_csv(HEADER, ROWS), data=data))
    _, levels, unlisted = planlock.check(study.protocol).sentences["Derived columns"]
    assert levels.startswith("The value of grade is 10 or 43. Any other value")
    assert "oedema may hold one value that the plan does not list" in unlisted
    assert levels in prose
    assert unlisted in prose


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    cells=st.lists(st.sampled_from(["yes", "YES", "no", "No", "old", "NA", "lost", ""]), max_size=6),
    levels=st.sampled_from([(), ("yes", "no", "old")]),
    is_negated=st.booleans(),
)
def test_data_are_refused_or_counted_as_derived(cells, levels, is_negated):
    keys = ["yes", *(cell.lower() for cell in cells if cell not in ("", "lost"))]
    unlisted = set(keys) - {"yes", *levels}
    data = {"derive": {"x": {"any": [{"a": {"not": ["yes"]} if is_negated else ["yes"]}]}}, "on_missing": "exclude"}
    data |= {"missing": ["lost"], "levels": {"a": list(levels)} if levels else {}}
    csv = "id,a\n" + "".join(f"s{index},{cell}\n" for index, cell in enumerate(["yes", *cells]))
    sections = {"data": data, "reference": None, "models": None, **build_event([1])}
    if "na" in unlisted or len(unlisted) > (0 if levels else 1):
        with pytest.raises(DataError, match="column a"):
            analyse_csv(csv, **sections)
    else:
        finding = analyse_csv(csv, **sections).endpoints["rate"]
        assert (finding.events, finding.n) == (sum((key == "yes") != is_negated for key in keys), len(keys))
