import itertools
import json
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import planlock
from planlock.errors import DataError, ProtocolError
from planlock.stats.metrics.confusion import build_sensitivity
from planlock.stats.metrics.curve import Auc
from planlock.stats.metrics.readers import ReaderAverage
from planlock.stats.readers.power import compute_planned_variance, compute_power
from planlock.stats.readers.variance import Jackknife, ReaderVarianceComponents
from planlock.stats.statistic import Sample
from tests.studies import Study

DATA = {"file": "data.csv", "cluster": "case", "reader": "reader"}
GAIN = {"role": "primary", "metric": "auc", "model": "readers", "between": "arms"}
UNAIDED = {"where": {"condition": ["unaided"]}}
SECTIONS = {
    "data": DATA,
    "arms": {"column": "condition", "test": "aided", "control": "unaided"},
    "models": {
        "readers": {"score": "rating", "operating_point": {"threshold": 1}},
        "ai": {"score": "ai", "standalone": True},
    },
    "endpoints": {"gain": GAIN},
}


def create_reads(names=("Dr 10", "Dr 2", "Dr 1"), cases=24, seed=0):
    rng = np.random.default_rng(seed)
    truth, look, ai = np.arange(cases) % 3 == 0, rng.normal(size=cases), rng.normal(size=cases)
    frames = [
        pd.DataFrame(
            {
                "case": np.arange(cases),
                "reader": name,
                "condition": condition,
                "truth": truth.astype(int),
                "ai": (ai + 2 * truth).round(1),
                "rating": (gain * truth + look + rng.normal(size=cases)).round(),
            }
        )
        for name in names
        for condition, gain in (("aided", 2), ("unaided", 1))
    ]
    return pd.concat(frames, ignore_index=True)


def run_study(study_directory, table, report=False, **sections):
    # Through JSON, since YAML would write a shared value as an alias.
    return (
        Study(study_directory)
        .write_files(table.to_csv(index=False), **json.loads(json.dumps(SECTIONS | sections)))
        .lock_and_run(report)
    )


def compute_auc(truth, score):
    return (np.sign(np.subtract.outer(score[truth], score[~truth])).mean() + 1) / 2


def compute_textbook_interval(table, sides, fixed=False):
    """Obuchowski and Rockette's analysis as Hillis (2007) writes it, deleting each case in turn."""

    def compute_estimates(rows):
        return [
            compute_auc(own["truth"].to_numpy() == 1, own[column].to_numpy())
            for condition, column in sides
            for _, own in rows[rows["condition"] == condition].groupby("reader")
        ]

    cases, r = table["case"].unique(), table["reader"].nunique()
    theta = np.reshape(compute_estimates(table), (2, r))
    cov = np.cov([compute_estimates(table[table["case"] != case]) for case in cases], rowvar=False, bias=True)
    cov *= len(cases) - 1
    same_side, same_reader = np.kron(np.eye(2), np.ones((r, r))) == 1, np.kron(np.ones((2, 2)), np.eye(r)) == 1
    error, cov2, cov1, cov3 = (
        cov[(same_side == side) & (same_reader == reader)].mean()
        for side, reader in itertools.product((True, False), repeat=2)
    )
    ms_tr = ((theta - theta.mean(axis=0) - theta.mean(axis=1)[:, None] + theta.mean()) ** 2).sum() / (r - 1)
    denominator = error - cov1 + (r - 1) * (cov2 - cov3) if fixed else ms_tr + r * max(cov2 - cov3, 0)
    df = math.inf if fixed else denominator**2 / (ms_tr**2 / (r - 1))
    difference = theta[0].mean() - theta[1].mean()
    return difference, *stats.t.interval(0.95, df, difference, math.sqrt(2 * denominator / r))


BOTH_ARMS = [("aided", "rating"), ("unaided", "rating")]


def get_confidence_limits(finding):
    return pytest.approx((finding.estimate, finding.lower, finding.upper))


def test_comparisons_match_a_jackknife_that_deletes_cases(tmp_path):
    table = create_reads()
    versus = {"metric": "auc", "model": "ai", "versus": "readers", "interval": "obuchowski_rockette", **UNAIDED}
    actual = run_study(
        tmp_path, table, endpoints={"gain": GAIN, "fixed": GAIN | {"readers": "fixed"}, "ai": versus}
    ).endpoints
    assert compute_textbook_interval(table, BOTH_ARMS) == get_confidence_limits(actual["gain"])
    assert compute_textbook_interval(table, BOTH_ARMS, fixed=True) == get_confidence_limits(actual["fixed"])
    assert compute_textbook_interval(table, [("unaided", "ai"), ("unaided", "rating")]) == get_confidence_limits(
        actual["ai"]
    )


@settings(max_examples=25)
@given(seed=st.integers(0, 10**6), metric=st.sampled_from([Auc, build_sensitivity]))
def test_the_closed_form_equals_zero_weights_with_reads_missing(seed, metric):
    rng = np.random.default_rng(seed)
    reader, case = np.nonzero((rng.random((3, 12)) < 0.8) | (np.arange(12) < 4))
    output = rng.integers(0, 4, len(case)) if metric is Auc else rng.random(len(case)) < 0.6
    average = ReaderAverage(metric, Sample(truth=case % 2 == 0, output=output, unit=case, group=reader))
    used = np.unique(average.unit)
    without = np.array([part(1 - np.eye(12, dtype=np.uint8))[used] for part in average.by_reader.values()])
    assert Jackknife.from_averages(average).compute_contrasts()[1] == pytest.approx(
        np.cov(without, bias=True) * (len(used) - 1)
    )


def test_a_margin_gets_the_logit_interval_which_mirrors_and_the_wilson_form_holds_the_textbook_one(tmp_path):
    margin = {"hypothesis": {"type": "non_inferiority", "margin": 0.05}}
    pair = {"role": "primary", "metric": "auc", **UNAIDED, **margin}
    endpoints = {
        "one": pair | {"model": "ai", "versus": "readers"},
        "other": pair | {"model": "readers", "versus": "ai"},
        "textbook": pair | {"model": "ai", "versus": "readers", "interval": "obuchowski_rockette"},
        "wilson": pair | {"model": "ai", "versus": "readers", "interval": "obuchowski_rockette_wilson"},
    }
    one, other, textbook, wilson = run_study(tmp_path, create_reads(), endpoints=endpoints).endpoints.values()
    assert one.method == "obuchowski_rockette_logit"
    assert (-other.estimate, -other.upper, -other.lower) == get_confidence_limits(one)
    assert wilson.lower < textbook.lower < textbook.upper <= wilson.upper


def test_a_missing_read_is_lost_to_both_arms_and_counted(tmp_path):
    table = create_reads()
    table.loc[0, "rating"] = np.nan
    results = run_study(tmp_path, table, data=DATA | {"on_missing": "exclude"})
    paired = table[(table["case"] != 0) | (table["reader"] != "Dr 10")]
    assert compute_textbook_interval(paired, BOTH_ARMS) == get_confidence_limits(results.endpoints["gain"])
    assert [step.rows for step in results.flow.steps] == [1, 1]
    assert [item.cases for item in results.readers["gain"].readers] == [(24, 24), (24, 24), (23, 23)]
    worst = next(item for item in results.sensitivity_analyses if item.policy == "worst_case")
    assert worst.endpoints["gain"].estimate == pytest.approx(compute_textbook_interval(table.fillna(-99), BOTH_ARMS)[0])


def test_a_standalone_model_counts_each_case_once(tmp_path):
    table = create_reads()
    actual = run_study(tmp_path, table, endpoints={"ai": {"metric": "auc", "model": "ai"}}).endpoints["ai"]
    alone = planlock.estimate("auc", table["truth"][:24], table["ai"][:24])
    assert (alone.estimate, alone.lower, alone.upper) == get_confidence_limits(actual)
    assert actual.n == 24


def test_a_missing_read_is_counted_only_where_its_class_is(tmp_path):
    table = create_reads()
    table.loc[table["case"] == 0, "ai"] = np.nan
    models = {"ai": {"score": "ai", "standalone": True, "operating_point": {"threshold": 0}}, "rd": {"score": "rating"}}
    endpoints = {metric: {"metric": metric, "model": "ai"} for metric in ("sensitivity", "specificity")}
    endpoints["gain"] = {"metric": "auc", "model": "rd", "between": "arms"}
    actual = run_study(
        tmp_path, table, data=DATA | {"on_missing": "exclude"}, models=models, endpoints=endpoints
    ).endpoints
    assert table["truth"][0] == 1
    assert (actual["sensitivity"].left_out, actual["specificity"].left_out) == (1, 0)


def test_every_case_that_is_enrolled_is_read_in_one_condition(tmp_path):
    pilot = {"cases": 114, "var_reader": 0.0015, "var_error": 0.0008, "cov2": 0.00034}
    endpoint = {"role": "primary", "metric": "auc", "model": "rd", "where": {"condition": ["aided"]}}
    endpoint |= {"hypothesis": {"type": "superiority", "goal": 0.8}, "assume": {"value": 0.9, "pilot": pilot}}
    planned = {"models": {"rd": {"score": "rating"}}, "endpoints": {"e": endpoint}, "sample_size": {"readers": 10}}
    sizing = planlock.plan(Study(tmp_path).write_files(**(SECTIONS | planned)).protocol)
    assert sizing.subjects == sizing.endpoints["e"].needed


def test_fifty_positives_do_not_show_more_than_fifty_can(tmp_path):
    table = pd.DataFrame(itertools.product(range(10), range(50)), columns=["reader", "case"]).assign(truth=1, ai=1)
    table["call"] = np.where(table["case"] == table["reader"] * 5, 0, 1)
    models = {"rd": {"label": "call"}, "ai": {"label": "ai", "standalone": True}}
    endpoints = {"gain": {"role": "primary", "metric": "sensitivity", "model": "ai", "versus": "rd"}}
    endpoints["gain"]["hypothesis"] = {"type": "superiority"}
    endpoints["rd"] = {"metric": "sensitivity", "model": "rd", "interval": "obuchowski_rockette_wilson"}
    models = {name: item | {"positive": [1], "negative": [0]} for name, item in models.items()}
    table.loc[:3, "call"] = 0
    actual = run_study(tmp_path, table, arms=None, models=models, endpoints=endpoints).endpoints
    # The model's 50 of 50 has a lower limit of 0.93, below the readers' average.
    assert actual["gain"].verdict == "not_met"
    assert actual["rd"].lower < 0.95


def test_row_order_changes_nothing_and_no_name_is_written(tmp_path):
    first = run_study(tmp_path / "a", create_reads(), report=True)
    second = run_study(tmp_path / "b", create_reads().sample(frac=1, random_state=1))
    assert (first.endpoints, first.readers) == (second.endpoints, second.readers)
    for name in ("results.json", "report.html"):
        assert "Dr 1" not in (tmp_path / "a/out" / name).read_text(encoding="utf-8")
    assert "Reader 3" in (tmp_path / "a/out/report.html").read_text(encoding="utf-8")
    assert not json.loads((tmp_path / "a/out/results.json").read_text())["descriptives"]["models"]


def test_levels_that_are_too_small_give_a_reason(tmp_path):
    table = create_reads().assign(
        seniority=lambda t: np.where(t["reader"] == "Dr 1", "senior", "junior"),
        kind=lambda t: np.where(t["case"] % 3 == 1, "clear", "mixed"),
    )
    subgroups = {
        "seniority": {"column": "seniority", "levels": ["senior", "junior", "none"]},
        "kind": {"column": "kind", "levels": ["clear", "mixed"]},
    }
    actual = run_study(tmp_path, table, subgroups=subgroups).subgroups
    assert "at least two" in actual["seniority"].levels["senior"]["gain"].reason
    assert actual["seniority"].levels["none"]["gain"].estimate is None
    assert "No reader has a value" in actual["kind"].levels["clear"]["gain"].reason
    assert compute_textbook_interval(table[table["kind"] == "mixed"], BOTH_ARMS) == get_confidence_limits(
        actual["kind"].levels["mixed"]["gain"]
    )


def test_readers_who_all_gain_alike_make_no_claim(tmp_path):
    table = create_reads(cases=21).assign(rating=lambda t: t["truth"])
    # Each reader misses one positive unaided, and each another one.
    for case, name in zip((0, 3, 6), table["reader"].unique(), strict=True):
        table.loc[(table["case"] == case) & (table["reader"] == name) & (table["condition"] == "unaided"), "rating"] = 0
    endpoint = GAIN | {"metric": "sensitivity", "hypothesis": {"type": "superiority"}}
    actual = run_study(tmp_path, table, endpoints={"gain": endpoint}).endpoints["gain"]
    assert (actual.estimate, actual.lower, actual.verdict) == (pytest.approx(1 / 7), None, "not_estimable")
    assert 0.4 < actual.parts["aided"].lower < 7 / (7 + 1.96**2)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda t: t.drop(5), "column case.*does not have a row for every reader"),
        (lambda t: t.assign(reader=t["reader"].mask(t.index == 5, "Dr 100")), "column reader.*for every case"),
        (lambda t: pd.concat([t, t[:1]]), "read twice"),
        (lambda t: t.assign(truth=t["truth"].mask(t.index == 24, 0)), "column truth.*no reader affects"),
        (lambda t: t.assign(ai=t["ai"].mask(t.index == 30, 9)), "column ai.*no reader affects"),
        (lambda t: t.assign(reader=t["reader"].mask(t.index == 3)), "is no identifier"),
    ],
)
def test_a_wrong_design_is_bad_data(tmp_path, damage, message):
    with pytest.raises(DataError, match=message):
        run_study(tmp_path, damage(create_reads()))


def test_excluded_readers_and_conditions_need_not_be_complete(tmp_path):
    extra = pd.concat([create_reads(["Trainee"])[:5], create_reads()[:3].assign(condition="washout")]).assign(
        note="practice"
    )
    exclude = [{"reason": "Practice", "where": {"note": ["practice"]}}]
    results = run_study(tmp_path, pd.concat([create_reads(), extra]), data=DATA | {"exclude": exclude})
    assert compute_textbook_interval(create_reads(), BOTH_ARMS) == get_confidence_limits(results.endpoints["gain"])


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"endpoints": {"e": GAIN | {"interval": "bootstrap_bca"}}}, "does not allow for readers"),
        ({"endpoints": {"e": GAIN | {"side_interval": "obuchowski"}}}, "does not allow for readers"),
        ({"endpoints": {"e": GAIN | {"metric": "ppv"}}}, "No method allows for readers"),
        ({"endpoints": {"e": {"metric": "auc", "model": "readers"}}}, "would pool"),
        ({"endpoints": {"e": GAIN | {"model": "ai"}}}, "neither readers nor arms"),
        ({"subgroups": {"s": {"column": "reader", "levels": ["a"]}}}, "identify people"),
        ({"subgroups": {"s": {"column": "s", "levels": ["a", "b"], "heterogeneity": True}}}, "independent levels"),
        ({"data": {"file": "data.csv", "id": "id", "reader": "reader"}}, "which reads are of one case"),
    ],
)
def test_no_plan_treats_reads_as_independent(tmp_path, sections, message):
    with pytest.raises(ProtocolError, match=message):
        run_study(tmp_path, create_reads(), **sections)


@pytest.mark.parametrize(("readers", "cases", "expected"), [(10, 165, 0.80541995), (6, 111, 0.5526116)])
def test_power_matches_rjafroc_on_van_dyke_s_pilot(readers, cases, expected):
    pilot = ReaderVarianceComponents(
        var_reader=0.0015349993451,
        var_interaction=0.00020040252358,
        var_error=0.00080228826557,
        cov1=0.00034661370944,
        cov2=0.00034407482886,
        cov3=0.00023902837089,
    )
    error = compute_planned_variance(pilot, 114, cases, readers, "random")
    # RJafroc counts rejections on both sides.
    assert sum(compute_power(side * 0.043800322, error, 0.025) for side in (1, -1)) == pytest.approx(expected, abs=1e-7)
