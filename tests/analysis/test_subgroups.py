import math

import numpy as np
import pytest
from scipy import stats

import planlock
from tests.analysis.helpers import LABEL_MODEL, analyse_csv, build_endpoint
from tests.studies import build_csv

SEX = {"column": "sex", "levels": ["f", "m"]}
EQUIVALENT = {"hypothesis": {"type": "equivalence", "margin": 0.1}}
SENSITIVITY = {"models": {"ai": LABEL_MODEL}, "endpoints": {"se": build_endpoint(goal=0.5)}}
BY_SEX = build_csv("sex,truth,call", {"f,1,1": 56, "f,1,0": 14, "m,1,1": 48, "m,1,0": 32})


def test_empty_and_missing_levels_stay_listed_and_a_cut_starts_its_level():
    csv = build_csv("sex,age,truth,call", {"f,49.9,1,1": 1, "f,50,1,1": 2, "m,65,1,0": 3, "m,,1,1": 4})
    crossed = SEX | {"crossed_with": {"column": "age", "cuts": [50, 65]}}
    sizes = analyse_csv(csv, **SENSITIVITY, subgroups={"both": crossed}).subgroups["both"].sizes
    assert {name: size.rows for name, size in sizes.items()} == {
        "f, <50": 1,
        "f, 50-<65": 2,
        "f, >=65": 0,
        "m, <50": 0,
        "m, 50-<65": 0,
        "m, >=65": 3,
        "(missing)": 4,
    }


def test_an_unlisted_level_is_bad_data():
    with pytest.raises(planlock.DataError, match="`x`"):
        analyse_csv(BY_SEX + "extra,x,1,1\n", **SENSITIVITY, subgroups={"sex": SEX})


def test_claims_and_contrasts_share_one_family():
    subgroup = SEX | EQUIVALENT | {"claim": True, "intervals": {"se": "miettinen_nurminen"}}
    results = analyse_csv(
        BY_SEX, **SENSITIVITY, subgroups={"sex": subgroup}, testing={"alpha": 0.05, "one_sided": True}
    )
    (contrast,) = results.subgroups["sex"].contrasts
    # ratesci 1.0.0 gives this at 90%, for 56/70 against 48/80.
    assert contrast.estimate == pytest.approx(0.2)
    assert (contrast.confidence, contrast.lower, contrast.upper) == pytest.approx((0.9, 0.077019942, 0.316667211))
    women = results.subgroups["sex"].levels["f"]["se"]
    assert women.p_adjusted == pytest.approx(3 * women.p_value)
    assert {step.hypothesis: step.verdict for step in results.stages[-1].steps} == {
        "sex/f/se": "met",
        "sex/m/se": "not_met",
        "sex/f vs m/se": "not_met",
    }


def test_benjamini_hochberg_supports_no_claim():
    subgroups, testing = {"sex": SEX | {"claim": True}}, {"subgroups": "benjamini_hochberg"}
    results = analyse_csv(BY_SEX, **SENSITIVITY, subgroups=subgroups, testing=testing)
    women = results.subgroups["sex"].levels["f"]["se"]
    assert (women.verdict, women.supports_claim, results.stages[-1].exploratory) == ("met", False, True)


def test_heterogeneity_of_wald_estimates_is_cochrans_q():
    endpoints = {"se": {"metric": "sensitivity", "interval": "wald"}}
    subgroups = {"sex": SEX | {"endpoints": ["se"], "heterogeneity": True, "heterogeneity_test": "chi_squared"}}
    results = analyse_csv(BY_SEX, models={"ai": LABEL_MODEL}, endpoints=endpoints, subgroups=subgroups)
    q = 0.2**2 / (0.8 * 0.2 / 70 + 0.6 * 0.4 / 80)
    test = results.subgroups["sex"].heterogeneity["se"]
    assert (test.statistic, test.df, test.p_value) == pytest.approx((q, 1, stats.chi2.sf(q, 1)))


def test_levels_that_share_subjects_get_no_test_of_heterogeneity():
    csv = build_csv("patient,sex,truth,call", {f"{n},{sex},1,{int(n % 3 > 0)}": 1 for n in range(30) for sex in "fm"})
    results = analyse_csv(
        csv, data={"cluster": "patient"}, **SENSITIVITY, subgroups={"sex": SEX | {"heterogeneity": True}}
    )
    assert "independent levels" in results.subgroups["sex"].heterogeneity["se"].reason


def test_a_comparison_is_compared_between_levels():
    gains = {"f": np.array([1.0, 2, 3, 4, 6]), "m": np.array([0.0, 1, 1, 2, 5])}
    lines = (f"{sex}{row},{sex},{gain},0\n" for sex in gains for row, gain in enumerate(gains[sex]))
    results = analyse_csv(
        "id,sex,new,old\n" + "".join(lines),
        models={name: {"measures": {"volume": name}} for name in ("new", "old")},
        reference=None,
        endpoints={
            "gain": build_endpoint("mean", measure="volume", better="higher", model="new", versus="old", interval="t")
        },
        subgroups={"sex": SEX | EQUIVALENT},
    )
    (contrast,) = results.subgroups["sex"].contrasts
    half_width = stats.t.ppf(0.975, 4) * math.hypot(*map(stats.sem, gains.values()))
    assert (contrast.estimate, contrast.lower, contrast.n) == pytest.approx((1.4, 1.4 - half_width, 10))
    assert contrast.upper == pytest.approx(1.4 + half_width)
