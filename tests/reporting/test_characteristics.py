import statistics

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats.mstats import hdquantiles

from planlock.reporting.sections.characteristics import build_characteristics_table
from planlock.rows.summaries import summarize_values
from tests.studies import DEFAULT_SECTIONS, Study, build_csv

BY_AGE = {"age": {"column": "age", "cuts": [50]}}


def run_with_ages(study, positives, negatives):
    rows = {f"{truth},0.5,{age}": 1 for truth, ages in ((1, positives), (0, negatives)) for age in ages}
    return study.write_files(build_csv("truth,score,age", rows), subgroups=BY_AGE).lock_and_run()


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(10, 3000), st.integers(0, 99))
def test_a_summary_is_scipys_and_holds_no_subjects_value(size, seed):
    values = np.random.default_rng(seed).lognormal(size=size)
    summary = summarize_values(values)
    assert (summary.mean, summary.sd) == pytest.approx((statistics.fmean(values), statistics.stdev(values)))
    assert summary.quartiles == pytest.approx(tuple(hdquantiles(values)), rel=1e-10)
    assert not set(summary.quartiles) & set(values)


def test_the_table_gives_mean_and_median_by_class_without_the_missing(study):
    rows = build_characteristics_table(run_with_ages(study, range(60, 71), [*range(30, 41), ""])).rows
    # Eleven consecutive numbers have the variance 11, and two such runs 30 apart have (220 + 22 × 15²) / 21.
    assert rows[2] == ["Mean (SD)", "50.0 (15.7)", "65.0 (3.3)", "35.0 (3.3)"]
    assert [cell.split()[0] for cell in rows[3]] == ["Median", "50.0", "65.0", "35.0"]


def test_a_small_class_cannot_be_had_by_subtraction(study):
    results = run_with_ages(study, [87], range(30, 50))
    assert results.descriptives.covariates["age"].groups == {}
    assert build_characteristics_table(results).rows[2][2:] == ["–", "–"]


@pytest.mark.parametrize("roll_up", [{}, {"roll_up": "mean"}])
def test_a_subject_counts_once_with_the_mean_of_their_rows(tmp_path, roll_up):
    rows = {f"p{age},{age % 2},0.5,{age}": 1 for age in range(20, 29)} | {"x,1,0.5,31": 3, "x,1,0.5,23": 1}
    data = DEFAULT_SECTIONS["data"] | {"cluster": "patient", **roll_up}
    results = (
        Study(tmp_path)
        .write_files(build_csv("patient,truth,score,age", rows), data=data, subgroups=BY_AGE)
        .lock_and_run()
    )
    assert results.descriptives.covariates["age"].cohort.mean == pytest.approx(24.5)
