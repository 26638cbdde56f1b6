"""Reading and checking a synthetic CSV file, against `pandas.read_csv` alone.

The rows are in random order, with a text id, a label, a probability of six digits, a site and an age. Each size is
read in a process of its own; the time leaves out imports, and the memory is the process's peak.

The target covers all that `check --data` does. A run then also orders the rows and counts the flow, which gives the
cohort; the scaling is that of the cohort.

Targets: a million rows take at most three times as long as in pandas, and ten million cost at most twelve times
the time and the memory of one million. Deriving five columns at most doubles the time of reading their sources.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
lazy import pandas as pd
lazy import polars as pl

from benchmarks.measure import choose_size, measure_process_cost, measure_seconds, print_table
from planlock.cohort.cohort import load_cohort
from planlock.cohort.validation import load_validated_views
from planlock.plan_checks.load import read_protocol
from planlock.plan_checks.resolve import resolve_plan
from planlock.tables.derived.table import read_table_with_derived_columns
from planlock.tables.source import open_data_file

PROTOCOL = """
format: 1
study: {id: reading, title: Synthetic rows}
data: {file: data.csv, id: id}
reference: {column: truth, positive: [malignant], negative: [benign]}
models: {ai: {probability: risk}}
endpoints: {auc: {role: primary, metric: auc}}
subgroups:
  site: {column: site, levels: [north, south, east, west]}
  age: {column: age, cuts: [50, 65]}
"""
DERIVE_PROTOCOL = """
format: 1
study: {id: deriving, title: Synthetic rows}
data:
  file: derive.csv
  id: id
  derive:
    change: {absolute_difference: [before, after]}
    relative_change: {ratio: [change, before]}
    delay: {difference: [notified, scanned], unit: minutes}
    referable: {any: [{grade: {at_least: 35}}, {oedema: [yes]}]}
    severity: {map: {column: grade, values: {10: 0, 20: 1, 35: 2, 53: 3}}}
endpoints: {delay: {role: primary, metric: mean, column: delay}}
"""
MILLION = choose_size(1_000_000, 100)
FILE_FORMATS = {
    "plain": {},
    "quoted text, as from R": {"quote_style": "non_numeric"},
    "semicolons, decimal commas, CRLF": {"separator": ";", "decimal_comma": True, "line_terminator": "\r\n"},
}


def write_study(study_directory, rows, **form):
    rng = np.random.default_rng(0)
    pl.select(
        id="S" + pl.Series(rng.permutation(rows)).cast(str).str.zfill(8),
        truth=pl.Series(["benign", "malignant"]).gather(rng.binomial(1, 0.2, rows)),
        risk=pl.Series(rng.random(rows).round(6)),
        site=pl.Series(["north", "south", "east", "west"]).gather(rng.integers(4, size=rows)),
        age=pl.Series(rng.integers(18, 95, rows)),
    ).write_csv(study_directory / "data.csv", **form)
    (study_directory / "study.yaml").write_text(PROTOCOL)


def measure_planlock_seconds(study_directory, read=load_cohort, repeats=3):
    plan = resolve_plan(read_protocol(study_directory / "study.yaml"))
    return measure_seconds(lambda: read(open_data_file(study_directory / "data.csv"), plan), repeats, warm_up=False)


def compare_with_pandas(study_directory, name):
    write_study(study_directory, MILLION, **FILE_FORMATS[name])
    options = {"sep": ";", "decimal": ","} if "separator" in FILE_FORMATS[name] else {}
    pandas_seconds = measure_seconds(lambda: pd.read_csv(study_directory / "data.csv", **options), warm_up=False)
    cohort, checked = (
        measure_planlock_seconds(study_directory),
        measure_planlock_seconds(study_directory, load_validated_views),
    )
    return name, pandas_seconds, cohort, cohort / pandas_seconds, checked, checked / pandas_seconds


def measure_in_subprocess(study_directory, rows):
    measure_process_cost(sys.executable, "-m", __name__, study_directory, rows)
    megabytes = measure_process_cost(sys.executable, "-m", __name__, study_directory).megabytes
    return rows, float((study_directory / "seconds").read_text()), megabytes


def measure_scaling(study_directory):
    small, large = measure_in_subprocess(study_directory, MILLION), measure_in_subprocess(study_directory, 10 * MILLION)
    growth = ("Ratio", large[1] / small[1], large[2] / small[2])
    print_table(("Rows", "Seconds", "Peak memory, MB"), [small, large, growth])
    return max(growth[1:]) <= 12


def compare_formats(study_directory):
    rows = [compare_with_pandas(study_directory, name) for name in FILE_FORMATS]
    print_table(("A million rows", "pandas, s", "Cohort, s", "Ratio", "Read and checked, s", "Ratio"), rows)
    return all(row[-1] <= 3 for row in rows)


def compare_derived_columns(study_directory):
    """Time the reading of the source columns, with and without the five columns that are derived from them."""
    rng = np.random.default_rng(0)
    scanned = np.datetime64("2026-01-01", "ms") + 1000 * rng.integers(365 * 86_400, size=MILLION)
    sources = pl.select(
        id="S" + pl.Series(rng.permutation(MILLION)).cast(str).str.zfill(8),
        before=pl.Series(rng.uniform(20, 80, MILLION).round(2)),
        after=pl.Series(rng.uniform(20, 80, MILLION).round(2)),
        scanned=pl.Series(scanned),
        notified=pl.Series(scanned + 1000 * rng.integers(7200, size=MILLION)),
        grade=pl.Series(rng.choice([10, 20, 35, 53], MILLION)),
        oedema=pl.Series(["no", "yes"]).gather(rng.binomial(1, 0.1, MILLION)),
    )
    sources.write_csv(study_directory / "derive.csv", datetime_format="%Y-%m-%d %H:%M:%S")
    (study_directory / "derive.yaml").write_text(DERIVE_PROTOCOL)
    plan = resolve_plan(read_protocol(study_directory / "derive.yaml"))

    def measure_reading_seconds(columns):
        path = study_directory / "derive.csv"
        return measure_seconds(lambda: read_table_with_derived_columns(open_data_file(path), plan, columns))

    read_seconds = measure_reading_seconds(sources.columns)
    derive_seconds = measure_reading_seconds([*sources.columns, *plan.data.derive])
    ratio = derive_seconds / read_seconds
    print_table(("Read, s", "Read and derive five columns, s", "Ratio"), [(read_seconds, derive_seconds, ratio)])
    return ratio <= 2


def run_benchmark():
    with tempfile.TemporaryDirectory() as name:
        return all([measure_scaling(Path(name)), compare_formats(Path(name)), compare_derived_columns(Path(name))])


if __name__ == "__main__":
    directory = Path(sys.argv[1])
    if sys.argv[2:]:
        write_study(directory, int(sys.argv[2]))
    else:
        (directory / "seconds").write_text(str(measure_planlock_seconds(directory, repeats=2)))
