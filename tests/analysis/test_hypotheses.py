import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import stats

from tests.analysis.helpers import LABEL_MODEL, analyse_csv, build_endpoint, list_violations
from tests.studies import build_csv

TWO_MODELS = {"ai": LABEL_MODEL, "old": LABEL_MODEL | {"label": "old"}}
PAIRED = {"model": "ai", "versus": "old"}
RISKS = {"ai": {"probability": "p"}, "old": {"probability": "q"}}
ARMS = {"column": "arm", "test": "ai", "control": "usual"}
HARM = {"metric": "proportion", "event": {"harm": [1]}, "better": "lower", "between": "arms"}


def build_site_csv(**hits):
    """100 positives at each site, of which so many are found."""
    counts = {f"{site},1,{call}": n if call else 100 - n for site, n in hits.items() for call in (1, 0)}
    return build_csv("site,truth,call", counts)


def build_site_endpoint(site, role="primary", **keys):
    return build_endpoint(role=role, goal=0.8, where={"site": [site]}, **keys)


def get_verdicts(findings):
    return [finding.verdict for finding in findings.endpoints.values()]


@pytest.mark.parametrize(
    ("endpoint", "above", "below"),
    [
        (build_endpoint("auc", kind="non_inferiority", goal=0.8, margin=0.05, model="ai"), 0.75, None),
        (build_endpoint("brier", kind="non_inferiority", goal=0.1, margin=0.02, model="ai"), None, 0.12),
        (build_endpoint("auc", kind="non_inferiority", margin=0.05, **PAIRED), -0.05, None),
        (build_endpoint("brier", kind="non_inferiority", margin=0.01, **PAIRED), None, 0.01),
        (build_endpoint("brier", scale="ratio", **PAIRED), None, 1.0),
        (build_endpoint("brier", kind="non_inferiority", margin=1.2, scale="ratio", **PAIRED), None, 1.2),
        (build_endpoint("brier", kind="equivalence", margin=1.25, scale="ratio", **PAIRED), 0.8, 1.25),
        (build_endpoint("observed_expected", kind="equivalence", margin=0.2, model="ai"), 0.8, 1.2),
    ],
)
def test_each_margin_lies_on_the_worse_side(endpoint, above, below):
    csv = build_csv("truth,p,q", {"1,0.8,0.7": 20, "0,0.3,0.4": 20, "1,0.2,0.5": 5, "0,0.6,0.8": 5})
    stated = analyse_csv(csv, models=RISKS, endpoints={"e": endpoint}).endpoints["e"].hypothesis
    assert (stated.above, stated.below) == (above, below)


@pytest.mark.parametrize(
    ("endpoint", "words"),
    [
        (build_endpoint("auc", goal=0.8, margin=0.05, model="ai"), "Superiority has no margin"),
        (build_endpoint("auc", goal=0.1, **PAIRED), "against no difference"),
        (build_endpoint("auc", kind="non_inferiority", margin=5, **PAIRED), "write 0.85 for 85%"),
        (build_endpoint("auc", kind="non_inferiority", margin=1.1, scale="ratio", **PAIRED), "below 1"),
        (build_endpoint("auc", kind="non_inferiority", margin=0.05, scale="ratio", **PAIRED), "write 0.95"),
        (build_endpoint("brier", kind="non_inferiority", margin=0.9, scale="ratio", **PAIRED), "above 1"),
        (build_endpoint("calibration_slope", goal=0.9, model="ai"), "no better direction"),
        (build_endpoint("auc", goal=0.8, better="lower", model="ai"), "higher is better"),
        (build_endpoint("auc", test="mcnemar_exact", **PAIRED), "two paired proportions"),
        (build_endpoint("auc", "secondary", goal=0.8, model="ai"), "no primary"),
    ],
)
def test_a_hypothesis_that_could_mislead_is_refused(endpoint, words):
    (fault,) = list_violations(models=RISKS, endpoints={"e": endpoint})
    assert words in fault


def test_a_failed_co_primary_closes_the_gate_and_voids_the_claim():
    endpoints = {
        "a": build_site_endpoint("a"),
        "b": build_site_endpoint("b"),
        "c": build_site_endpoint("a", "secondary"),
    }
    actual = analyse_csv(build_site_csv(a=95, b=80), models={"ai": LABEL_MODEL}, endpoints=endpoints)
    assert (actual.success, get_verdicts(actual)) == (False, ["met", "not_met", "not_tested"])
    assert not actual.endpoints["a"].supports_claim
    assert actual.endpoints["c"].estimate == 0.95


def test_one_met_primary_is_success_under_holm_but_opens_no_gate():
    endpoints = {
        "a": build_site_endpoint("a"),
        "b": build_site_endpoint("b"),
        "c": build_site_endpoint("a", "secondary"),
    }
    actual = analyse_csv(
        build_site_csv(a=90, b=80), models={"ai": LABEL_MODEL}, endpoints=endpoints, testing={"primary": "holm"}
    )
    assert (actual.success, get_verdicts(actual)) == (True, ["met", "not_met", "not_tested"])
    assert actual.endpoints["a"].p_adjusted == pytest.approx(2 * stats.norm.sf(2.5))
    assert [(step.hypothesis, step.level) for step in actual.stages[0].steps] == [("a", 0.0125), ("b", 0.025)]
    assert actual.endpoints["a"].simultaneous.lower == 0.8
    assert actual.endpoints["b"].simultaneous.lower == pytest.approx(actual.endpoints["b"].lower)


def test_bonferroni_bounds_are_limits_at_the_split_alpha():
    endpoints = {"a": build_site_endpoint("a"), "b": build_site_endpoint("b")}
    actual = analyse_csv(
        build_site_csv(a=95, b=80), models={"ai": LABEL_MODEL}, endpoints=endpoints, testing={"primary": "bonferroni"}
    )
    expected = stats.binomtest(95, 100).proportion_ci(0.975, "wilson").low
    assert actual.endpoints["a"].simultaneous.lower == pytest.approx(expected)


@pytest.mark.parametrize(("reach", "expected"), [(0.95, ["met", "met"]), (0.96, ["not_met", "not_tested"])])
def test_an_estimate_that_falls_short_passes_on_no_alpha(reach, expected):
    endpoints = {"a": build_site_endpoint("a", estimate_must_reach=reach), "b": build_site_endpoint("b")}
    graph = {"weights": {"a": 1}, "transitions": {"a": {"b": 1}}}
    for procedure in ("fixed_sequence", graph):
        actual = analyse_csv(
            build_site_csv(a=95, b=99), models={"ai": LABEL_MODEL}, endpoints=endpoints, testing={"primary": procedure}
        )
        assert get_verdicts(actual) == expected


def test_a_graph_may_not_create_or_strand_alpha():
    graph = {"weights": {"a": 0.7, "x": 0.7}}
    actual = "\n".join(
        list_violations(
            endpoints={"a": build_site_endpoint("a"), "b": build_site_endpoint("b")}, testing={"primary": graph}
        )
    )
    assert all(words in actual for words in ("add up to 1.4", "`x` is not a hypothesis", "ever reach `b`"))


def test_a_named_exact_test_decides():
    csv = build_csv("arm,harm", {"ai,1": 1, "ai,0": 33, "usual,1": 7, "usual,0": 27})
    endpoints = {"e": build_endpoint(**HARM, test="fisher_exact")}
    actual = analyse_csv(csv, reference=None, models=None, arms=ARMS, endpoints=endpoints).endpoints["e"]
    assert actual.p_value == pytest.approx(stats.fisher_exact([[1, 33], [7, 27]], alternative="less").pvalue)
    assert (actual.upper < 0, actual.verdict) == (True, "not_met")
    assert [part.events for part in actual.parts.values()] == [1, 7]


pairs = st.dictionaries(
    st.tuples(st.sampled_from("01"), st.sampled_from("01"), st.sampled_from("01")).map(",".join),
    st.integers(1, 40),
    min_size=4,
)


@given(pairs, st.sampled_from(["sensitivity", "specificity", "accuracy", "ppv"]), st.floats(0.01, 0.5))
@example({f"{cell >> 2},{cell >> 1 & 1},{cell & 1}": 5 + cell for cell in range(8)}, "ppv", 0.3)
def test_the_verdict_follows_the_interval_and_swapping_mirrors_it(counts, metric, margin):
    endpoints = {
        "e": build_endpoint(metric, kind="non_inferiority", margin=margin, **PAIRED),
        "swapped": {"metric": metric, "model": "old", "versus": "ai"},
    }
    actual, swapped = analyse_csv(
        build_csv("truth,call,old", counts), models=TWO_MODELS, endpoints=endpoints
    ).endpoints.values()
    assert (actual.verdict == "met") == (actual.lower is not None and actual.lower > -margin)
    # With all eight cells filled, every metric is defined for both models and must have an interval.
    if actual.lower is not None or len(counts) == 8:
        assert actual.lower is not None
        assert (actual.estimate, actual.lower) == pytest.approx((-swapped.estimate, -swapped.upper), abs=1e-9)
