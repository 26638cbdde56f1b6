"""Special cases and invariances of the estimators. `planlock validate` compares the regular cases with R."""

import math

import numpy as np
import pytest
from scipy import stats

from planlock import DataError, UsageError, estimate
from planlock.catalogue.specs import Side
from planlock.stats.statistic import Sample
from planlock.stats.trials import location_shift, standardisation
from planlock.stats.trials.mantel_haenszel import MantelHaenszel
from tests.trials.cohorts import simulate_trial

TRIAL = simulate_trial()
IS_TEST = (TRIAL.arm == "new").to_numpy()
COVARIATES = {"age": TRIAL.age, "site": TRIAL.site}
SCALES = ("difference", "ratio", "odds_ratio")


def get_limits(result):
    return result.estimate, result.lower, result.upper


def expand_tables(*tables):
    """Return the events, arms and strata of tables of (test events, test rows, control events, control rows)."""
    rows = [
        (row < events, is_test, stratum)
        for stratum, table in enumerate(tables)
        for is_test, (events, row_count) in ((True, table[:2]), (False, table[2:]))
        for row in range(row_count)
    ]
    return map(np.array, zip(*rows, strict=True))


def test_woolf_interval_of_the_indomethacin_trial():
    events, arm, _ = expand_tables((27, 295, 52, 307))
    result = estimate("proportion", None, events, arm=arm, scale="odds_ratio", interval="woolf")
    assert get_limits(result) == pytest.approx((0.49404420206659, 0.300995759278266, 0.810907350259264))


@pytest.mark.parametrize("table", [(27, 295, 52, 307), (0, 40, 9, 50), (12, 12, 5, 14), (3, 20, 0, 25)])
def test_odds_ratio_score_interval_excludes_one_as_the_chi_squared_test_does(table):
    events, arm, _ = expand_tables(table)
    cells = [[table[0], table[1] - table[0]], [table[2], table[3] - table[2]]]
    chi_squared = stats.chi2_contingency(cells, correction=False).statistic * (1 - 1 / len(arm))
    result = estimate(
        "proportion", None, events, arm=arm, scale="odds_ratio", confidence=stats.chi2.cdf(chi_squared, 1)
    )
    assert min(abs(limit - 1) for limit in (result.lower, result.upper) if limit is not None) < 1e-6


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("metric", "column"), [("proportion", "event"), ("mean", "score"), ("rate", "count")])
@pytest.mark.parametrize("is_clustered", [False, True])
def test_row_order_covariate_units_and_arm_labels_change_no_ratio(seed, metric, column, is_clustered):
    def estimate_ratio(frame, test_name):
        options = {
            "exposure": frame.years if metric == "rate" else None,
            "cluster": frame.ward if is_clustered else None,
        }
        covariates = {"age": frame.age, "site": frame.site}
        return estimate(
            metric,
            None,
            frame[column],
            arm=frame.arm == test_name,
            covariates=covariates,
            scale="ratio",
            resamples=1000,
            **options,
        )

    trial = simulate_trial(seed=seed)
    expected = estimate_ratio(trial, "new")
    assert estimate_ratio(trial.sample(frac=1, random_state=seed), "new") == expected
    mirrored = estimate_ratio(trial.assign(age=2e9 + 1e4 * trial.age, years=trial.years * 365), "usual")
    assert (1 / mirrored.estimate, 1 / mirrored.upper, 1 / mirrored.lower) == pytest.approx(get_limits(expected))


def test_collinear_covariates_are_left_out_with_a_note():
    expected = estimate("proportion", None, TRIAL.event, arm=IS_TEST, covariates=COVARIATES)
    redundant = COVARIATES | {"months": 12 * TRIAL.age + 0.1, "constant": np.full(len(TRIAL), 0.3)}
    actual = estimate("proportion", None, TRIAL.event, arm=IS_TEST, covariates=redundant)
    assert get_limits(actual) == pytest.approx(get_limits(expected))
    assert actual.notes == ("Covariate terms left out because they are constant or collinear with others: 2.",)


def test_covariate_that_determines_the_arm_gives_no_estimate():
    result = estimate("proportion", None, TRIAL.event, arm=IS_TEST, covariates={"ward": TRIAL.ward})
    assert get_limits(result) == (None, None, None)
    assert "determine the arm" in result.reason


def test_level_without_events_contributes_a_difference_of_zero():
    is_kept = (TRIAL.site != "west").to_numpy()
    result = estimate("proportion", None, TRIAL.event * is_kept, arm=IS_TEST, covariates=COVARIATES)
    rest = TRIAL[is_kept]
    expected = estimate("proportion", None, rest.event, arm=IS_TEST[is_kept], covariates=dict(rest[["age", "site"]]))
    assert result.estimate == pytest.approx(expected.estimate * is_kept.mean())
    assert "predict some outcomes perfectly" in result.notes[0]


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize(
    "events", [TRIAL.event * ~IS_TEST, TRIAL.age + 9 * IS_TEST > 65], ids=["no events", "complete"]
)
def test_separation_gives_the_unadjusted_comparison_with_a_note(events, scale):
    result = estimate("proportion", None, events, arm=IS_TEST, covariates=COVARIATES, scale=scale)
    expected = estimate("proportion", None, events, arm=IS_TEST, scale=scale, interval="miettinen_nurminen")
    assert result.estimate == pytest.approx(expected.estimate)
    assert get_limits(result) == pytest.approx(get_limits(expected), rel=0.08)
    assert "the comparison is not adjusted" in result.notes[0]


@pytest.mark.parametrize("scale", SCALES)
def test_stratum_that_lacks_an_arm_has_no_weight(scale):
    tables = [(9, 30, 4, 28), (0, 10, 0, 12), (14, 25, 11, 31)]
    results = [
        estimate("proportion", None, events, arm=arm, stratum=stratum, scale=scale)
        for events, arm, stratum in (expand_tables(*tables), expand_tables(*tables, (5, 8, 0, 0)))
    ]
    assert get_limits(results[1]) == pytest.approx(get_limits(results[0]))
    assert results[1].notes == ("Strata that lack an arm, and so have no weight: 1 of 4.",)


@pytest.mark.parametrize("scale", SCALES[1:])
def test_stratified_ratio_of_zero_has_an_upper_limit(scale):
    events, arm, stratum = expand_tables((0, 50, 12, 50), (0, 40, 9, 40))
    result = estimate("proportion", None, events, arm=arm, stratum=stratum, scale=scale)
    assert (result.estimate, result.lower) == (0, 0)
    assert 0.1 < result.upper < 0.3


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("fit", [standardisation.fit_adjusted_proportion, MantelHaenszel.from_samples])
def test_influence_is_the_effect_of_a_row_on_the_estimate(fit, scale):
    columns = frozendict(covariates=TRIAL[["age"]].to_numpy(), stratum=TRIAL.site.factorize()[0])
    rows = Sample(truth=IS_TEST, output=TRIAL.event.to_numpy() == 1, unit=np.arange(len(TRIAL)), columns=columns)
    effect = fit(rows.subset(IS_TEST), rows.subset(~IS_TEST), scale)
    counts = np.full((len(TRIAL), 2), 100, np.uint8)
    counts[7] = 101, 99
    assert -np.diff(effect(counts))[0] * 50 == pytest.approx(effect.compute_unit_influence()[7], rel=1e-3)


@pytest.mark.parametrize("decimals", [0, 1, 9])
def test_bisection_finds_the_same_differences_as_sorting(decimals):
    values = np.random.default_rng(decimals).lognormal(size=1100).round(decimals)
    rows = Sample(truth=values, output=values, unit=np.arange(1100))
    shift = location_shift.LocationShift.from_samples(
        rows.subset(rows.unit < 600), rows.subset(rows.unit >= 600), "difference"
    )
    differences = np.sort(np.subtract.outer(values[:600], values[600:]), axis=None)
    ranks = [1, 77, 149_000, 150_001, 300_000]
    assert [shift.select_difference(rank) for rank in ranks] == pytest.approx(
        differences[np.subtract(ranks, 1)], abs=1e-12
    )
    inference = location_shift.infer_robust_moses(shift, "difference")
    for side in Side:
        limit = inference.limit(0.025, side)
        assert inference.p_value(limit - side * 1e-10, side) <= 0.025 < inference.p_value(limit, side)


def test_rows_without_exposure_change_no_rate_ratio():
    extended = np.r_[np.arange(len(TRIAL)), :9]
    is_at_risk = np.arange(len(extended)) < len(TRIAL)
    counts, years = (TRIAL[name].to_numpy()[extended] * is_at_risk for name in ("count", "years"))
    actual = estimate("rate", None, counts, exposure=years, arm=IS_TEST[extended], scale="ratio")
    expected = estimate("rate", None, TRIAL["count"], exposure=TRIAL.years, arm=IS_TEST, scale="ratio")
    assert get_limits(actual) == pytest.approx(get_limits(expected))


@pytest.mark.parametrize("metric", ["mean", "location_shift"])
def test_constant_arms_give_no_interval(metric):
    result = estimate(metric, None, 0.1 + 0.2 * IS_TEST, arm=IS_TEST, cluster=TRIAL.ward, resamples=1000)
    assert get_limits(result) == (pytest.approx(0.2), None, None)


def test_one_cluster_in_an_arm_gives_no_interval():
    result = estimate("proportion", None, TRIAL.event, arm=IS_TEST, cluster=np.where(IS_TEST, "only", TRIAL.ward))
    assert math.isfinite(result.estimate)
    assert (result.lower, result.upper) == (None, None)


@pytest.mark.parametrize(
    ("metric", "options", "message"),
    [
        ("location_shift", {}, "needs `arm`"),
        ("mean", {"covariates": COVARIATES}, "needs `arm`"),
        ("rate", {}, "needs `exposure`"),
        ("rate", {"exposure": 0 * TRIAL.years}, "is zero in a row with an event"),
        ("median", {"arm": IS_TEST, "covariates": COVARIATES}, "takes no `covariates`"),
        ("mean", {"arm": IS_TEST, "stratum": TRIAL.site}, "Use `covariates`"),
        ("mean", {"arm": IS_TEST, "scale": "odds_ratio"}, "No interval method"),
        ("mean", {"arm": TRIAL.arm}, "must hold numbers or booleans"),
        ("mean", {"arm": IS_TEST, "covariates": {"age": TRIAL.age.where(IS_TEST)}}, "`covariates.age` is missing"),
    ],
)
def test_invalid_arguments_are_refused(metric, options, message):
    with pytest.raises((UsageError, DataError), match=message):
        estimate(metric, None, TRIAL["count"], **options)
