import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import planlock
from tests.analysis.helpers import LABEL_MODEL, analyse_csv, build_endpoint, list_violations
from tests.studies import build_csv

INDETERMINATE_MODEL = LABEL_MODEL | {"indeterminate": ["?"]}
TWO_MODELS = {"ai": INDETERMINATE_MODEL, "old": INDETERMINATE_MODEL | {"label": "old"}}
SENSITIVITY_ENDPOINT = {"se": {"metric": "sensitivity", "role": "primary"}}
BY_PATIENT = {"cluster": "patient"}


def get_steps(flow):
    return [(step.reason, step.rows, step.subjects) for step in flow.steps]


def test_exclusions_apply_in_order_and_a_subject_leaves_with_the_last_row():
    csv = build_csv("patient,late,blurred,truth,call", {"a,y,y,1,1": 1, "a,n,y,1,1": 1, "b,y,n,1,1": 1, "b,n,n,1,0": 1})
    exclude = [{"reason": "Late", "where": {"late": ["y"]}}, {"reason": "Blurred", "where": {"blurred": ["y", "yes"]}}]
    flow = analyse_csv(
        csv, data=BY_PATIENT | {"exclude": exclude}, models={"ai": LABEL_MODEL}, endpoints=SENSITIVITY_ENDPOINT
    ).flow
    assert get_steps(flow) == [("Late", 2, 0), ("Blurred", 1, 1)]
    assert (flow.analysed, flow.subjects_analysed) == (1, 1)
    (note,) = flow.notes
    assert "“yes”" in note


def test_a_missing_comparator_output_leaves_the_single_model_endpoint_unchanged():
    csv = build_csv("truth,call,old", {"1,1,1": 8, "1,0,?": 2})
    endpoints = {
        "alone": {"metric": "sensitivity", "model": "ai"},
        "difference": {"metric": "sensitivity", "model": "ai", "versus": "old"},
    }
    actual = analyse_csv(csv, data={"on_indeterminate": "exclude"}, models=TWO_MODELS, endpoints=endpoints)
    assert [(item.n, item.left_out) for item in actual.endpoints.values()] == [(10, 0), (8, 2)]


def test_the_other_policies_are_sensitivity_analyses():
    csv = build_csv("truth,call", {"1,1": 6, "1,0": 2, "1,?": 2})
    actual = analyse_csv(
        csv, data={"on_indeterminate": "exclude"}, models={"ai": INDETERMINATE_MODEL}, endpoints=SENSITIVITY_ENDPOINT
    )
    assert actual.endpoints["se"].estimate == 0.75
    others = {item.policy: item.endpoints["se"].estimate for item in actual.sensitivity_analyses}
    assert others == {"positive": 0.8, "negative": 0.6, "worst_case": 0.6}


def test_a_missing_output_stops_the_run_unless_the_plan_counts_it():
    csv = build_csv("truth,score", {"1,0.9": 3, "0,0.1": 4, "1,": 1, ",": 1})
    with pytest.raises(planlock.DataError, match="on_missing") as error_info:
        analyse_csv(csv)
    assert [problem.line for problem in error_info.value.problems] == [9]
    assert analyse_csv(csv, data={"on_missing": "worst_case"}).endpoints["auc"].estimate == 0.75


def test_equivalence_must_hold_under_the_worst_case_both_ways():
    csv = build_csv("truth,call,old", {"1,1,1": 380, "1,?,0": 20})
    endpoints = {"e": build_endpoint(kind="equivalence", margin=0.04, model="ai", versus="old")}
    actual = analyse_csv(
        csv, data={"on_indeterminate": "worst_case"}, models=TWO_MODELS, endpoints=endpoints
    ).endpoints["e"]
    assert (actual.estimate, actual.verdict) == (pytest.approx(0.05), "not_met")
    assert actual.lower < 0


def test_worst_case_is_refused_without_a_worst_value():
    models, endpoints = {"ai": {"probability": "p"}}, {"e": {"metric": "log_loss"}}
    assert (
        "no value to count" in list_violations(data={"on_missing": "worst_case"}, models=models, endpoints=endpoints)[0]
    )


cells = st.sampled_from(["0", "1", "?"])
rows = st.lists(st.tuples(st.sampled_from("01"), cells, cells), min_size=8, max_size=60)


@given(rows, st.sampled_from(["sensitivity", "specificity", "accuracy"]), st.sampled_from([None, "old"]), st.randoms())
def test_worst_case_is_no_better_than_any_imputation(rows, metric, versus, rng):
    rows = [*rows, ("0", "0", "0"), ("1", "1", "1")]
    endpoint = build_endpoint(metric, goal=None if versus else 0.5, model="ai", versus=versus)

    def compute_finding(fill):
        lines = (f"{index},{truth},{fill(ai)},{fill(old)}\n" for index, (truth, ai, old) in enumerate(rows))
        sections = {"data": {"on_indeterminate": "worst_case"}, "models": TWO_MODELS, "endpoints": {"e": endpoint}}
        return analyse_csv("id,truth,call,old\n" + "".join(lines), **sections).endpoints["e"]

    worst, other = compute_finding(str), compute_finding(lambda cell: rng.choice("01") if cell == "?" else cell)
    assert worst.estimate <= other.estimate + 1e-12
    assert worst.lower <= other.lower + 1e-9


@given(
    st.lists(
        st.tuples(st.integers(0, 9), st.sampled_from("yn"), *[st.sampled_from(["0", "1", "?", ""])] * 2), min_size=1
    ),
    st.sampled_from([None, "any_positive"]),
)
def test_rows_and_subjects_add_up(rows, roll_up):
    rows = [*rows, (0, "n", "1", "1")]
    lines = (f"{index},{'ab'[row[0] % 2]},{','.join(map(str, row))}\n" for index, row in enumerate(rows))
    exclude = [{"reason": "Late", "where": {"late": ["y"]}}]
    flow = analyse_csv(
        "id,arm,patient,late,truth,call\n" + "".join(lines),
        data=BY_PATIENT
        | {"exclude": exclude, "roll_up": roll_up, "on_missing": "exclude", "on_indeterminate": "exclude"},
        reference={"column": "truth", "positive": [1], "negative": [0], "indeterminate": ["?"]},
        arms={"column": "arm", "test": "a", "control": "b"},
        models={"ai": INDETERMINATE_MODEL},
        endpoints=SENSITIVITY_ENDPOINT,
    ).flow
    assert (flow.read, flow.subjects_read) == (len(rows), len({row[0] for row in rows}))
    assert sum(arm.analysed for arm in flow.arms.values()) == flow.analysed
    for item in (flow, *flow.arms.values()):
        assert item.read == item.analysed + sum(step.rows for step in item.steps)
        assert item.subjects_read == item.subjects_analysed + sum(step.subjects for step in item.steps)


@pytest.mark.parametrize(
    ("rule", "event_count", "row_count"), [("any_positive", 2, 3), ("maximum", 2, 3), ("mean", 1, 3)]
)
def test_roll_up(rule, event_count, row_count):
    scores = {"a": "0.1 0.7", "b": "0.1 0.5", "c": "0.1 0.2", "d": "0.9 NA", "e": "0.1 NA"}
    lines = {
        f"{patient},{truth},{score}": 1 for patient in scores for truth, score in enumerate(scores[patient].split())
    }
    se = analyse_csv(
        build_csv("patient,truth,score", lines),
        data=BY_PATIENT | {"roll_up": rule, "missing": ["NA"], "on_missing": "exclude"},
        models={"ai": {"score": "score", "operating_point": {"threshold": 0.4}}},
        endpoints=SENSITIVITY_ENDPOINT,
    ).endpoints["se"]
    assert (se.events, se.n, se.method) == (event_count, row_count, "wilson")


CELLS = st.sampled_from(["0.1", "0.4", "0.6", "0.9", "", "?"])


@given(
    st.lists(st.tuples(st.sampled_from("01"), st.lists(CELLS, min_size=1, max_size=3)), max_size=12),
    st.sampled_from(["any_positive", "maximum"]),
    st.sampled_from(["exclude", "worst_case"]),
    st.sampled_from(["exclude", "worst_case", "positive", "negative"]),
)
def test_a_roll_up_equals_counting_each_row_by_its_policy_first(subjects, rule, on_missing, on_indeterminate):
    subjects = [*subjects, ("0", ["0.4", "0.1"]), ("1", ["0.6"]), ("0", ["", "?"]), ("1", ["0.9", "?"])]
    policies = {"": on_missing, "?": on_indeterminate}

    def impute_cell(truth, cell):
        ends = {"positive": 1, "negative": 0, "worst_case": 1 - int(truth)}
        return ends[policies[cell]] if cell in policies else float(cell)

    def compute_estimates(lines, **data):
        actual = analyse_csv(
            "\n".join(["patient,truth,score", *lines]),
            data=BY_PATIENT | {"id": None, "on_missing": on_missing, "on_indeterminate": on_indeterminate} | data,
            models={"ai": {"score": "score", "indeterminate": ["?"], "operating_point": {"threshold": 0.5}}},
            endpoints={metric: {"metric": metric} for metric in ("sensitivity", "specificity", "auc")},
        ).endpoints
        return [(item.estimate, item.n) for item in actual.values()]

    rows = (f"{index},{truth},{cell}" for index, (truth, cells) in enumerate(subjects) for cell in cells)
    expected_rows = (
        f"{index},{truth},{max(impute_cell(truth, cell) for cell in cells)}"
        for index, (truth, cells) in enumerate(subjects)
        if "exclude" not in map(policies.get, cells)
    )
    assert compute_estimates(rows, roll_up=rule) == compute_estimates(expected_rows)


def test_a_panel_needs_a_majority_of_all_its_members():
    csv = build_csv("a,b,c,call", {"1,1,0,1": 3, "1,,1,0": 1, "0,0,1,1": 5, "1,0,,1": 2, "1,,,1": 1, ",,,1": 1})
    reference = {"panel": ["a", "b", "c"], "positive": [1], "negative": [0]}
    actual = analyse_csv(csv, reference=reference, models={"ai": LABEL_MODEL}, endpoints=SENSITIVITY_ENDPOINT)
    assert (actual.endpoints["se"].events, actual.endpoints["se"].n) == (3, 4)
    assert get_steps(actual.flow) == [("No reference value", 1, 1), ("Indeterminate reference", 3, 3)]


def test_without_a_reference_standard_only_agreement_is_allowed():
    reference = {"column": "truth", "positive": [1], "negative": [0], "standard": False}
    (violation,) = list_violations(reference=reference)
    assert "`auc` would mislead" in violation
    actual = analyse_csv(
        build_csv("truth,score", {"1,1": 9}), reference=reference, endpoints={"ppa": build_endpoint(goal=0.5)}
    )
    assert actual.endpoints["ppa"].hypothesis.alternative == "positive percent agreement > 0.5"


def test_a_plan_lists_no_identifier():
    assert "identify people" in list_violations(data={"exclude": [{"reason": "Late", "where": {"ID": ["P17"]}}]})[0]


@pytest.mark.parametrize("data", [{"id": None, "independent": True}, {"id": None, "cluster": "patient"}, {}])
def test_neither_row_order_nor_other_endpoints_change_an_interval(data):
    rng = random.Random(1)
    lines = [
        f"{row},{row // 3},{rng.randint(0, 1)},{rng.randint(0, 3)},{rng.choice('ab')},{rng.choice('xy')}\n"
        for row in range(150)
    ]
    own = {"metric": "auc", "interval": "bootstrap_percentile", "where": {"site": ["a"]}}
    other = own | {"where": {"device": ["x"]}}

    def compute_finding(endpoints):
        csv = "id,patient,truth,score,site,device\n" + "".join(rng.sample(lines, len(lines)))
        return analyse_csv(csv, data=data, endpoints=endpoints, bootstrap={"resamples": 1000}).endpoints["own"]

    first, second = compute_finding({"own": own}), compute_finding({"other": other, "own": own})
    assert (first.estimate, first.lower, first.upper) == (second.estimate, second.lower, second.upper)
