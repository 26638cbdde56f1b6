"""Declared bounds, and the origin, conventional analysis, design effect and tipping point of a hypothesis."""

from itertools import count

import numpy as np
import pytest
from scipy import stats

from planlock.errors import DataError
from planlock.plan_checks.resolve import resolve_plan
from planlock.stats.sizing.distributions import LATENT_GRID
from planlock.synthetic.population import build_population
from tests.analysis.helpers import LABEL_MODEL, analyse_csv, build_endpoint, build_plan, list_violations

MEASURE_SECTIONS = {"reference": None, "models": {"ai": {"measures": {"dice": "value", "grade": "value"}}}}


def format_csv(header, rows):
    return "\n".join([f"id,{header}", *(",".join(map(str, (index, *row))) for index, row in enumerate(rows))])


def analyse_measure(values, measure="dice", **keys):
    endpoints = {"e": build_endpoint("mean", measure=measure, **keys)}
    sections = {"reference": None, "models": {"ai": {"measures": {measure: "value"}}}}
    return analyse_csv(format_csv("value", zip(values)), endpoints=endpoints, **sections).endpoints["e"]


def test_value_outside_declared_bounds_is_bad_data():
    with pytest.raises(DataError, match=r"(?s)line 3.*outside 1 to 5"):
        analyse_measure([4, 6, 5], measure="grade", better="higher", bounds=[1, 5], goal=3)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"bounds": [0, 100]}, "exceeds the range of `dice`"),
        ({"assume": {"value": 0.95, "sd": 0.3, "failure_rate": 0.1}}, "is impossible"),
        ({"assume": {"value": 0.85, "sd": 0.05, "failure_rate": 0.05}}, "alone gives an SD of 0.195"),
        ({"measure": "grade", "assume": {"value": 3, "sd": 1, "failure_rate": 0.1}}, "known bounds"),
    ],
)
def test_inconsistent_bounds_and_failure_rates_are_refused(keys, message):
    endpoints = {"e": {"metric": "mean", "measure": "dice"} | keys}
    assert message in " ".join(list_violations(endpoints=endpoints, **MEASURE_SECTIONS))


@pytest.mark.parametrize(("better", "mean", "worst"), [("higher", 4.2, 1), ("lower", 1.8, 5)])
def test_planned_population_has_the_assumed_failure_rate(better, mean, worst):
    assume = {"value": mean, "sd": 0.8, "failure_rate": 0.04}
    endpoint = {"metric": "mean", "measure": "grade", "bounds": [1, 5], "better": better, "assume": assume}
    plan = resolve_plan(build_plan(endpoints={"e": endpoint}, **MEASURE_SECTIONS))
    (tables,) = build_population(plan, {"e": plan.endpoints["e"].assume}).tables.values()
    weights = stats.norm.pdf(LATENT_GRID)
    assert np.average(tables[0, 0] == worst, weights=weights) == pytest.approx(0.04, abs=1e-3)
    assert np.average(tables[0, 0], weights=weights) == pytest.approx(mean, abs=0.005)
    assert np.cov(tables[0, 0], aweights=weights, ddof=0) ** 0.5 == pytest.approx(0.8, abs=0.005)


def test_conventional_interval_of_a_bounded_mean_is_the_t_interval():
    values = [0.88, 0.92] * 10
    finding = analyse_measure(values, goal=0.85)
    conventional = finding.diagnostics.conventional
    assert (finding.method, finding.verdict, finding.diagnostics.origin.kind) == ("gaffke", "not_met", "exact")
    assert (conventional.lower, conventional.upper) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())
    assert (conventional.met, conventional.agrees, finding.diagnostics.tipping_point) == (True, False, None)


def test_tipping_point_of_a_mean_is_the_first_failure_count_that_is_not_met():
    values = [0.88, 0.92] * 25
    failure_count = analyse_measure(values, goal=0.65).diagnostics.tipping_point.subjects
    verdicts = [
        analyse_measure(values + [0] * added, goal=0.65).verdict for added in (failure_count - 1, failure_count)
    ]
    assert verdicts == ["met", "not_met"]


def test_tipping_point_uses_the_level_of_the_multiplicity_procedure():
    endpoints = {
        name: build_endpoint(name, goal=0.8, interval="clopper_pearson") for name in ("sensitivity", "specificity")
    }
    csv = format_csv("truth,call", [(1, 1)] * 100 + [(0, 0)] * 100)
    findings = analyse_csv(csv, models={"ai": LABEL_MODEL}, endpoints=endpoints, testing={"primary": "bonferroni"})
    expected = next(added for added in count(1) if stats.binom.sf(99, 100 + added, 0.8) > 0.0125)
    for finding in findings.endpoints.values():
        assert (finding.diagnostics.tipping_point.subjects, finding.diagnostics.tipping_point.level) == (
            expected,
            0.0125,
        )


def test_tipping_point_of_a_paired_comparison_adds_discordant_pairs():
    csv = format_csv("truth,call,other", [(1, 1, 0)] * 20 + [(1, 1, 1)] * 40 + [(0, 0, 0)] * 5)
    models = {"ai": LABEL_MODEL, "old": LABEL_MODEL | {"label": "other"}}
    endpoints = {"e": build_endpoint(model="ai", versus="old", test="mcnemar_exact")}
    expected = next(added for added in count(1) if stats.binom.sf(19, 20 + added, 0.5) > 0.025)
    finding = analyse_csv(csv, models=models, endpoints=endpoints).endpoints["e"]
    assert finding.diagnostics.tipping_point.subjects == expected


def test_tipping_point_of_an_auc_adds_to_the_class_that_overturns_it_soonest():
    rows = [(0, score) for score in range(90)] + [(1, score + 70.5) for score in range(40)]

    def analyse_auc(added_rows):
        csv, endpoints = format_csv("truth,score", rows + added_rows), {"e": build_endpoint("auc", goal=0.75)}
        return analyse_csv(csv, models={"ai": {"score": "score"}}, endpoints=endpoints).endpoints["e"]

    added = analyse_auc([]).diagnostics.tipping_point.subjects
    extensions = [(1, -1)] * added, [(1, -1)] * (added - 1), [(0, 999)] * (added - 1)
    assert [analyse_auc(extension).verdict for extension in extensions] == ["not_met", "met", "met"]


@pytest.mark.parametrize("comparison", [{"goal": 0.5}, {"versus": "old"}])
def test_rows_repeated_within_clusters_have_their_count_as_design_effect(comparison):
    rows = [(subject, 1, int(subject % 10 > 0), subject % 2) for subject in range(50) for _ in range(3)]
    findings = analyse_csv(
        format_csv("subject,truth,call,other", rows),
        data={"cluster": "subject"},
        models={"ai": LABEL_MODEL, "old": LABEL_MODEL | {"label": "other"}},
        endpoints={"e": build_endpoint(model="ai", **comparison)},
    )
    clustering = findings.endpoints["e"].diagnostics.clustering
    expected = 3 * (50 / 49) / (150 / 149)
    assert (clustering.design_effect, clustering.effective_size) == pytest.approx((expected, 150 / expected))
