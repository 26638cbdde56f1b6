"""Infinite measures under a median, and censored values under `cuts`."""

import numpy as np
import pytest

from planlock import DataError, estimate
from tests.analysis.helpers import analyse_csv

DISTANCE_MODEL = {"measures": {"hausdorff_95": "distance"}}
MEDIAN = {"metric": "median", "measure": "hausdorff_95"}


def analyse_distances(cells, endpoint=MEDIAN, **sections):
    csv = "id,distance\n" + "".join(f"c{index},{cell}\n" for index, cell in enumerate(cells))
    return analyse_csv(csv, reference=None, models={"ai": DISTANCE_MODEL}, endpoints={"e": endpoint}, **sections)


def analyse_ages(cells, cuts, **sections):
    csv = "id,truth,score,age\n" + "".join(f"c{index},1,0.9,{cell}\n" for index, cell in enumerate(cells))
    subgroups = {"age": {"column": "age", "cuts": cuts, "endpoints": ["e"]}}
    return analyse_csv(csv, endpoints={"e": {"metric": "sensitivity"}}, subgroups=subgroups, **sections)


@pytest.mark.parametrize("infinity", ["inf", "Inf", "Infinity"])
def test_a_median_counts_infinity_as_the_largest_value(infinity):
    finding = analyse_distances([2, 3, 4, 5, infinity]).endpoints["e"]
    assert (finding.estimate, finding.n) == (4, 5)


@pytest.mark.parametrize("interval", [None, "bootstrap_percentile", "bootstrap_bca"])
@pytest.mark.parametrize("cluster", [None, np.arange(60) // 2])
@pytest.mark.parametrize("infinite_count", [3, 18])
def test_infinity_gives_the_interval_of_any_other_largest_value(interval, cluster, infinite_count):
    finite_values = np.random.default_rng(1).gamma(2, 2, 60 - infinite_count)
    infinite, large = (
        estimate("median", None, np.r_[finite_values, [value] * infinite_count], cluster=cluster, interval=interval)
        for value in (np.inf, 1e6)
    )
    assert (infinite.estimate, infinite.lower, infinite.upper) == pytest.approx(
        (large.estimate, large.lower, large.upper)
    )


@pytest.mark.parametrize("finite_count", [0, 3, 20])
def test_an_infinite_median_meets_no_goal(finite_count):
    endpoint = MEDIAN | {"role": "primary", "hypothesis": {"type": "superiority", "goal": 100}}
    finding = analyse_distances([*range(finite_count), *["inf"] * 20], endpoint).endpoints["e"]
    assert finding.estimate is None
    assert finding.verdict != "met"
    assert "infinite" in finding.reason


def test_infinity_is_no_value_under_a_mean_or_if_the_plan_calls_it_missing():
    mean = MEDIAN | {"metric": "mean"}
    with pytest.raises(DataError, match=r"line 4.*`inf` is not a finite number, so the mean"):
        analyse_distances([2, 4, "inf"], mean)
    with pytest.raises(DataError, match=r"line 4.*without a value"):
        analyse_distances([2, 4, "inf"], data={"missing": ["inf"]})


@pytest.mark.parametrize(
    ("cell", "cuts", "expected_level"),
    [
        (">89", [65], ">=65"),
        ("> 89", [65, 90], ">=90"),
        ("90+", [65], ">=65"),
        ("≥90", [90], ">=90"),
        ("90 or older", [65], ">=65"),
        ("<18", [18, 65], "<18"),
    ],
)
def test_a_limit_is_read_where_its_level_is_certain(cell, cuts, expected_level):
    findings = analyse_ages([cell, cell, cell, 40], cuts)
    assert findings.descriptives.levels["age"][expected_level].rows == 3
    assert "age" not in findings.descriptives.covariates
    assert "mean and quartiles are not reported" in findings.flow.notes[0]


@pytest.mark.parametrize(
    ("cells", "cuts"), [([">89", 40], [95]), (["<=18", 40], [18]), (["<70", 40], [65]), ([">89", 40.5], [90])]
)
def test_a_limit_that_spans_a_cut_is_refused(cells, cuts):
    with pytest.raises(DataError, match=r"line 2.*spans more than one level"):
        analyse_ages(cells, cuts)


def test_a_limit_that_the_plan_calls_missing_stays_missing():
    findings = analyse_ages([">89", 40, 70], [65], data={"missing": [">89"]})
    assert findings.descriptives.levels["age"][">=65"].rows == 1
