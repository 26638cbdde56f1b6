"""Where two features meet."""

import json

import pytest

from planlock.reporting.sections import limitations
from tests.analysis.helpers import LABEL_MODEL, analyse_csv, build_endpoint, list_violations
from tests.studies import build_csv

TWO_MODELS = {"ai": LABEL_MODEL, "old": LABEL_MODEL | {"label": "old"}}
PAIRED = {"model": "ai", "versus": "old"}
SCORES = {"ai": {"score": "a"}, "old": {"score": "b"}}
BY_PATIENT = {"id": None, "cluster": "patient"}
EQUIVALENCE = {"type": "equivalence", "margin": 0.25}


@pytest.mark.parametrize(
    "endpoint",
    [
        build_endpoint("lr_positive", goal=5, estimate_must_reach=10, model="ai"),
        build_endpoint(scale="ratio", estimate_must_reach=2, **PAIRED),
    ],
)
def test_an_infinite_ratio_reaches_any_required_estimate(endpoint):
    csv = build_csv("truth,call,old", {"1,1,0": 90, "1,0,0": 10, "0,0,0": 200})
    finding = analyse_csv(csv, models=TWO_MODELS, endpoints={"e": endpoint}).endpoints["e"]
    assert (finding.estimate, finding.verdict) == (None, "met")


def test_equal_estimates_reach_a_difference_of_zero():
    # (0.1 + 0.7) / 2 and (0.3 + 0.5) / 2 differ in the last bit.
    csv = build_csv("truth,call,old", {"1,1,1": 10, "1,0,1": 20, "1,0,0": 70, "0,0,0": 50, "0,0,1": 20, "0,1,1": 30})
    endpoint = build_endpoint("balanced_accuracy", kind="non_inferiority", margin=0.2, estimate_must_reach=0, **PAIRED)
    assert analyse_csv(csv, models=TWO_MODELS, endpoints={"e": endpoint}).success


def test_no_seed_can_change_the_verdict_of_an_exact_test():
    csv = build_csv("truth,call,old", {"1,1,1": 60, "1,1,0": 15, "1,0,1": 6, "1,0,0": 20})
    endpoints = {
        test or "interval": build_endpoint(test=test, interval="bootstrap_percentile", **PAIRED)
        for test in (None, "mcnemar_exact")
    }
    actual = analyse_csv(csv, models=TWO_MODELS, endpoints=endpoints, bootstrap={"resamples": 1000}).endpoints
    assert (actual["interval"].borderline, actual["mcnemar_exact"].borderline) == (True, False)


def test_a_comparison_between_levels_inherits_their_monte_carlo_error(study):
    counts = {"1,1,1": 60, "1,1,0": 15, "1,0,1": 6, "1,0,0": 20}
    csv = build_csv("sex,truth,call,old", {f"{sex},{row}": count for sex in "fm" for row, count in counts.items()})
    tested = {"role": "primary", "hypothesis": {"type": "non_inferiority", "margin": 0.1}}
    endpoints = {"e": {"metric": "sensitivity", "interval": "bootstrap_percentile", **tested, **PAIRED}}

    def build_sections(margin):
        subgroup = {"column": "sex", "levels": ["f", "m"], "hypothesis": EQUIVALENCE | {"margin": margin}}
        return {
            "models": TWO_MODELS,
            "endpoints": endpoints,
            "subgroups": {"sex": subgroup},
            "bootstrap": {"resamples": 1000},
        }

    (clear,) = analyse_csv(csv, **build_sections(0.5)).subgroups["sex"].contrasts
    assert not clear.borderline
    at_limit = study.write_files(
        csv, **json.loads(json.dumps(build_sections(max(clear.upper, -clear.lower))))
    ).lock_and_run()
    assert "between f and m (sex) is within Monte Carlo error" in str(list(limitations.build_limitations(at_limit)))


def test_complete_subjects_give_a_predictive_value_without_selection_by_disease():
    # Two thirds of those called have the disease, and every second subject has an eye without a grade.
    eyes = (f"{at},{truth},0.9" for at in range(60) for truth in (int(at % 3 > 0), "" if at % 2 else 0))
    sections = {"data": BY_PATIENT | {"roll_up": "maximum"}, "endpoints": {"ppv": {"metric": "ppv"}}}
    actual = analyse_csv("\n".join(["patient,truth,score", *eyes]), **sections)
    planned, complete = actual.endpoints["ppv"], actual.roll_up_analyses[0].endpoints["ppv"]
    assert (planned.events, planned.n) == (40, 50)
    assert (complete.events, complete.n) == (20, 30)


@pytest.mark.parametrize("rule", ["maximum", "any_positive"])
@pytest.mark.parametrize(("positive_when", "sign"), [("high", ""), ("low", "-")])
def test_a_row_that_counts_as_negative_does_not_hide_its_subjects_other_rows(rule, positive_when, sign):
    rows = ["a,0,#0.9", "a,0,unsure", "b,0,#0.4", "b,0,unsure", "c,0,unsure", "d,0,#0.1", "e,1,#0.3"]
    model = {"score": "score", "positive_when": positive_when, "operating_point": {"threshold": f"{sign}0.5"}}
    actual = analyse_csv(
        "\n".join(["patient,truth,score", *rows]).replace("#", sign),
        data=BY_PATIENT | {"roll_up": rule, "on_indeterminate": "negative"},
        models={"ai": model | {"indeterminate": ["unsure"]}},
        endpoints={"sp": {"metric": "specificity"}, "auc": {"metric": "auc"}},
    ).endpoints
    # Only a is called positive, and the positive subject outranks c and d.
    assert (actual["sp"].estimate, actual["auc"].estimate) == (3 / 4, 2 / 4)


@pytest.mark.parametrize(
    ("sections", "expected_message"),
    [
        ({"endpoints": {"e": build_endpoint("partial_auc", goal=0.7, min_specificity=0.8)}}, "a perfect model has 0.2"),
        (
            {
                "models": SCORES,
                "endpoints": {
                    "e": build_endpoint(
                        "partial_auc", kind="non_inferiority", margin=0.2, min_specificity=0.8, **PAIRED
                    )
                },
            },
            "strictly between -0.2 and 0.2",
        ),
        (
            {
                "endpoints": {"e": build_endpoint("partial_auc", goal=0.1, min_specificity=0.8)},
                "subgroups": {"sex": {"column": "sex", "levels": ["f", "m"], "hypothesis": EQUIVALENCE}},
            },
            "as wide as the whole range",
        ),
        (
            {
                "models": TWO_MODELS,
                "endpoints": {
                    "e": build_endpoint(**PAIRED),
                    "d": {"metric": "specificity", "interval": "wald", **PAIRED},
                },
                "subgroups": {
                    "sex": {"column": "sex", "levels": ["f", "m"], "endpoints": ["d"], "hypothesis": EQUIVALENCE}
                },
            },
            "`wald` supports no claim",
        ),
        (
            {
                "endpoints": {"e": build_endpoint(goal=0.8)},
                "subgroups": {
                    "ct": {"column": "x", "levels": ["mr/new"], "claim": True},
                    "ct/mr": {"column": "y", "levels": ["new"], "claim": True},
                },
                "testing": {"subgroups": {"weights": {"ct/mr/new/e": 1}}},
            },
            "both called `ct/mr/new/e`",
        ),
        (
            {
                "data": {"on_missing": "exclude"},
                "reference": None,
                "models": {"ai": {"measures": {"dice": "dice"}}},
                "endpoints": {"e": {"metric": "mean", "measure": "dice"}},
            },
            "is a failed case",
        ),
    ],
)
def test_a_plan_that_could_mislead_is_refused(sections, expected_message):
    (violation,) = list_violations(**sections)
    assert expected_message in violation
