"""Passing-Bablok regression with its intervals through `planlock.estimate`, against R's mcr.

Targets: 5 times as fast as `mcreg` at 5,000 rows, and 100,000 rows under 1 GB. Both sides compute the slope and the
intercept, each with an interval. mcr is timed if R has it. No time includes starting the language or loading packages.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import planlock
from benchmarks.measure import choose_size, measure_process_cost, measure_seconds, print_table

ROW_COUNT = choose_size(5_000, 200)
LARGE_ROW_COUNT = choose_size(100_000, 200)
PEER = """
if (!requireNamespace("mcr", quietly = TRUE)) quit()
rows <- read.table(commandArgs(TRUE)[1])
fit <- function() mcr::mcreg(rows[[1]], rows[[2]], method.reg = "PaBa", method.ci = "analytical")
cat(min(replicate(3, system.time(fit())[["elapsed"]])))
"""


def generate_pairs(row_count, decimal_count):
    """Return a reference and a model's value. Two decimals give many ties and slopes of -1."""
    rng = np.random.default_rng(row_count)
    # mcr refuses negative values.
    true_value = 1 + rng.lognormal(0, 0.5, row_count)
    return (rng.normal(factor * true_value, 0.1).round(decimal_count) for factor in (1, 1.03))


def fit_regression(x, y):
    return [planlock.estimate(f"passing_bablok_{coefficient}", x, y) for coefficient in ("slope", "intercept")]


def measure_peer_seconds(x, y):
    """Return the seconds of `mcreg`, or None if R lacks it."""
    if not shutil.which("Rscript") or choose_size(False, True):
        return None
    with tempfile.TemporaryDirectory() as directory:
        script, table = Path(directory, "time.R"), Path(directory, "rows.txt")
        script.write_text(PEER)
        np.savetxt(table, np.column_stack([x, y]), "%.15g")
        process = subprocess.run(["Rscript", script, table], capture_output=True, text=True, check=True)
    return float(process.stdout) if process.stdout else None


def compare_implementations(decimal_count):
    x, y = generate_pairs(ROW_COUNT, decimal_count)
    seconds, peer_seconds = measure_seconds(lambda: fit_regression(x, y), repeats=5), measure_peer_seconds(x, y)
    return [ROW_COUNT, decimal_count, seconds, peer_seconds or "absent", peer_seconds / seconds if peer_seconds else ""]


def run_benchmark():
    rows = [compare_implementations(decimal_count) for decimal_count in (2, 12)]
    print_table(("Rows", "Decimals", "planlock, s", "mcr, s", "Ratio"), rows)
    code = f"import {__name__} as benchmark; benchmark.fit_regression(*benchmark.generate_pairs({LARGE_ROW_COUNT}, 12))"
    cost = measure_process_cost(sys.executable, "-c", code)
    print(f"{LARGE_ROW_COUNT:,} rows, as a whole process: {cost.seconds:.1f} s and {cost.megabytes:,.0f} MB")
    return cost.megabytes < 1000 and all(not row[-1] or row[-1] >= 5 for row in rows)
