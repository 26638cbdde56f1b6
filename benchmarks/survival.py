"""Time-to-event metrics with their intervals through `planlock.estimate`, against R's survival and riskRegression.

Targets: Harrell's C twice as fast as `concordancefit`, a paired AUC and a paired Brier score together 5 times as fast
as `Score`, and a million rows under 2 GB. Both peers compute standard errors; `Score` allows for the censoring weights,
as planlock does. A peer is timed if R has it. No time includes starting the language or loading the packages.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import planlock
from benchmarks.measure import choose_size, measure_process_cost, measure_seconds, print_table

SIZES = choose_size((10_000, 100_000), (200,))
HORIZON = 1826
PEERS = """
if (!requireNamespace("riskRegression", quietly = TRUE)) quit()
arguments <- commandArgs(TRUE)
rows <- read.table(arguments[1], col.names = c("time", "status", "first", "second"))
Surv <- survival::Surv
Hist <- prodlim::Hist
measure <- function(call, count) min(replicate(3, system.time(for (index in 1:count) call())[["elapsed"]])) / count
fit_concordance <- function() survival::concordancefit(Surv(rows$time, rows$status), rows$first, reverse = TRUE)
fit_scores <- function() riskRegression::Score(
  list(rows$first, rows$second), Hist(time, status) ~ 1, rows, times = as.numeric(arguments[2]),
  null.model = FALSE, conservative = FALSE
)
cat(measure(fit_concordance, 5), measure(fit_scores, 1))
"""


def generate_rows(row_count):
    """Return times in whole days, statuses with about 60% censored, and two models' risks without ties."""
    rng = np.random.default_rng(row_count)
    score = rng.normal(size=row_count)
    event_time, censoring_time = rng.exponential(4000 * np.exp(-score)), rng.uniform(0, 3650, row_count)
    risks = [-np.expm1(-HORIZON / 4000 * np.exp(x)) for x in (score, 0.8 * score + 0.5 * rng.normal(size=row_count))]
    return np.ceil(np.minimum(event_time, censoring_time)), 1 * (event_time <= censoring_time), *risks


def estimate_concordance(time, status, first, second):
    return planlock.estimate("harrell_c", status, first, time=time)


def estimate_paired_scores(time, status, first, second):
    return [
        planlock.estimate(metric, status, first, versus=second, time=time, horizon=HORIZON)
        for metric in ("auc", "brier")
    ]


def measure_peer_seconds(columns):
    """Return the seconds of `concordancefit` and of `Score`, or None for each if R lacks them."""
    if not shutil.which("Rscript") or choose_size(False, True):
        return None, None
    with tempfile.TemporaryDirectory() as directory:
        script, table = Path(directory, "time.R"), Path(directory, "rows.txt")
        script.write_text(PEERS)
        np.savetxt(table, np.column_stack(columns), "%.15g")
        process = subprocess.run(["Rscript", script, table, str(HORIZON)], capture_output=True, text=True, check=True)
    return tuple(map(float, process.stdout.split())) or (None, None)


def compare_implementations(row_count):
    columns, cells = generate_rows(row_count), [row_count]
    functions = (estimate_concordance, estimate_paired_scores)
    for function, peer_seconds in zip(functions, measure_peer_seconds(columns), strict=True):
        seconds = measure_seconds(lambda function=function: function(*columns), repeats=7)
        cells += [seconds, peer_seconds or "absent", peer_seconds / seconds if peer_seconds else ""]
    return cells


def run_benchmark():
    rows = [compare_implementations(size) for size in SIZES]
    print_table(("Rows", "Harrell’s C, s", "concordancefit, s", "Ratio", "AUC and Brier, s", "Score, s", "Ratio"), rows)
    code = (
        f"import {__name__} as benchmark; columns = benchmark.generate_rows({choose_size(1_000_000, 200)}); "
        "benchmark.estimate_concordance(*columns); benchmark.estimate_paired_scores(*columns)"
    )
    million = measure_process_cost(sys.executable, "-c", code)
    print(f"A million rows, as a whole process: {million.seconds:.1f} s and {million.megabytes:,.0f} MB")
    return million.megabytes < 2000 and all(not row[3] or (row[3] >= 2 and row[6] >= 5) for row in rows)
