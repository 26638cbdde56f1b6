"""Simulating 2,000 studies of 1,000 subjects with co-primary sensitivity and specificity and a paired AUC.

Target: less time than pROC needs for the 2,000 paired DeLong tests alone, from the scores to the p-value.
planlock's time covers drawing each study, its three tests and its verdicts, on all cores. pROC is also timed on
`roc.test` only, with both curves built beforehand. Its time is scaled up from 500 studies.
No time includes starting the language or its workers, or loading the packages.
"""

import shutil
import subprocess

from benchmarks.measure import choose_size, measure_seconds, print_table
from planlock.plan_checks.resolve import resolve_plan
from planlock.planning.simulate import create_study_generator, simulate_studies
from tests.analysis.helpers import build_endpoint, build_plan

STUDIES, SUBJECTS = choose_size((2000, 1000), (10, 100))
PROC = f"""
if (!requireNamespace("pROC", quietly = TRUE)) quit()
studies <- lapply(1:500, function(study) {{
  truth <- rbinom({SUBJECTS}, 1, 0.2)
  shared <- rnorm({SUBJECTS})
  list(truth, 3.1 * truth + shared + rnorm({SUBJECTS}), 2.6 * truth + shared + rnorm({SUBJECTS}))
}})
curves <- function(rows) lapply(2:3, function(model) pROC::roc(rows[[1]], rows[[model]], levels = 0:1, direction = "<"))
test <- function(pair) pROC::roc.test(pair[[1]], pair[[2]], method = "delong", paired = TRUE)$p.value
pairs <- lapply(studies, curves)
invisible(test(pairs[[1]]))
cat(system.time(for (rows in studies) test(curves(rows)))[["elapsed"]] * {STUDIES} / 500, "")
cat(system.time(for (pair in pairs) test(pair))[["elapsed"]] * {STUDIES} / 500)
"""


def measure_planlock_seconds():
    paired = {"value": 0.94, "versus": 0.90, "correlation": 0.5}
    plan = build_plan(
        models={"ai": {"score": "ai", "operating_point": {"threshold": 0.5}}, "old": {"score": "old"}},
        endpoints={
            "se": build_endpoint("sensitivity", goal=0.8, model="ai", assume={"value": 0.90}),
            "sp": build_endpoint("specificity", goal=0.8, model="ai", assume={"value": 0.85}),
            "auc": build_endpoint("auc", "secondary", model="ai", versus="old", assume=paired),
        },
        sample_size={"prevalence": 0.2},
    )
    return measure_seconds(
        lambda: simulate_studies(create_study_generator(resolve_plan(plan)), SUBJECTS, STUDIES, 0, margins=False),
        repeats=2,
    )


def run_benchmark():
    planlock_seconds = measure_planlock_seconds()
    output = (
        shutil.which("Rscript") and subprocess.run(["Rscript", "-"], input=PROC, capture_output=True, text=True).stdout
    )
    if not output:
        print(f"planlock took {planlock_seconds:.2f} s. pROC is absent.")
        return True
    whole, test_only = map(float, output.split())
    header = ("planlock, s", "pROC from scores, s", "Ratio", "`roc.test` only, s", "Ratio")
    print_table(header, [(planlock_seconds, whole, whole / planlock_seconds, test_only, test_only / planlock_seconds)])
    return planlock_seconds < whole
