"""A 10,000-resample BCa interval of one AUC through `planlock.estimate`, with tied scores, against its peers.

Targets: 4 times as fast as fbroc, 100 times as fast as SciPy with scikit-learn, and a million rows under 2 GB.
The peers get the cheaper percentile interval. planlock stratifies by outcome, because fbroc must.
Where they would take long, their time is scaled up from fewer resamples. fbroc is timed if R has it.
No time includes starting the language or loading the packages.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
lazy from scipy import stats
lazy from sklearn.metrics import roc_auc_score

import planlock
from benchmarks.measure import choose_size, measure_process_cost, measure_seconds, print_table

RESAMPLES = 10_000
SIZES = choose_size((1_000, 10_000, 100_000), (200,))
FBROC = """
if (!requireNamespace("fbroc", quietly = TRUE)) quit()
arguments <- commandArgs(TRUE)
rows <- read.table(arguments[1])
once <- function(resamples) system.time(
  fbroc::perf(fbroc::boot.roc(rows[[2]], rows[[1]] == 1, n.boot = resamples), "auc")
)[["elapsed"]]
fixed <- min(once(2), once(2))
resamples <- as.integer(arguments[2])
cat(fixed, min(once(resamples), once(resamples)))
"""


def generate_scores(rows):
    """Binormal scores at 20% prevalence, rounded to two decimals."""
    rng = np.random.default_rng(rows)
    truth = rng.random(rows) < 0.2
    return truth, (rng.normal(size=rows) + 1.5 * truth).round(2)


def estimate_bca_interval(truth, scores):
    return planlock.estimate("auc", truth, scores, interval="bootstrap_bca", resamples=RESAMPLES, stratify=True)


def measure_fbroc_seconds(truth, scores):
    if not shutil.which("Rscript"):
        return None
    resamples = min(RESAMPLES, 5 * 10**7 // len(truth))
    with tempfile.TemporaryDirectory() as directory:
        script, table = Path(directory, "time.R"), Path(directory, "rows.txt")
        script.write_text(FBROC)
        np.savetxt(table, np.column_stack([truth, scores]), "%g")
        process = subprocess.run(["Rscript", script, table, str(resamples)], capture_output=True, text=True, check=True)
    if not process.stdout:
        return None
    fixed, total = map(float, process.stdout.split())
    return fixed + (total - fixed) * RESAMPLES / resamples


def measure_scipy_seconds(truth, scores):
    resamples = min(200, 2 * 10**6 // len(truth))
    options = {"paired": True, "vectorized": False, "method": "percentile", "n_resamples": resamples}
    seconds = measure_seconds(
        lambda: stats.bootstrap((truth, scores), roc_auc_score, **options), repeats=2, warm_up=False
    )
    return seconds * RESAMPLES / resamples


def compare_implementations(rows):
    data = generate_scores(rows)
    planlock_seconds, fbroc, scipy = (
        measure_seconds(lambda: estimate_bca_interval(*data)),
        measure_fbroc_seconds(*data),
        measure_scipy_seconds(*data),
    )
    return (
        rows,
        planlock_seconds,
        fbroc or "absent",
        fbroc / planlock_seconds if fbroc else "",
        scipy,
        scipy / planlock_seconds,
    )


def run_benchmark():
    rows = [compare_implementations(size) for size in SIZES]
    print_table(("Rows", "planlock, s", "fbroc, s", "Ratio", "SciPy and scikit-learn, s", "Ratio"), rows)
    call = f"benchmark.estimate_bca_interval(*benchmark.generate_scores({choose_size(1_000_000, 200)}))"
    code = f"import {__name__} as benchmark; {call}"
    million = measure_process_cost(sys.executable, "-c", code)
    print(f"A million rows, as a whole process: {million.seconds:.1f} s and {million.megabytes:,.0f} MB")
    return million.megabytes < 2000 and all((not row[3] or row[3] >= 4) and row[5] >= 100 for row in rows)
