"""A whole `planlock run --no-report` process against the scikit-learn loop that a user would write.

20,000 synthetic rows of 8,000 patients; two models; AUC, average precision, Brier score, F1 and calibration slope;
overall and in 12 subgroup levels; BCa intervals from 10,000 resamples. The loop's time is scaled up from a few.
Target: 300 times as fast, and under 1 GB.
"""

import itertools
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from scipy import special
from sklearn import linear_model, metrics

import planlock
from benchmarks.measure import PLANLOCK_COMMAND, choose_size, measure_process_cost, measure_seconds, print_table

RESAMPLES = choose_size(10_000, 1_000)
PATIENTS, ROWS = choose_size((8_000, 20_000), (400, 1_000))
MODELS = ("new", "old")
METRICS = ("auc", "average_precision", "brier", "f1", "calibration_slope")
SUBGROUPS = {"sex": ["female", "male"], "age": ["young", "middle", "old"], "device": list("abc"), "site": list("wxyz")}
THRESHOLD = 0.3


def generate_table():
    rng = np.random.default_rng(0)
    patient = np.concatenate([np.arange(PATIENTS), rng.integers(0, PATIENTS, ROWS - PATIENTS)])
    logit = -2 + rng.normal(size=PATIENTS)[patient] + 1.2 * rng.normal(size=ROWS)
    return pd.DataFrame(
        {
            "id": np.arange(ROWS),
            "patient": patient,
            "truth": (rng.random(ROWS) < special.expit(logit)).astype(int),
            "new": special.expit(logit),
            "old": special.expit(logit + rng.normal(size=ROWS)),
            **{name: rng.choice(levels, PATIENTS)[patient] for name, levels in SUBGROUPS.items()},
        }
    )


def build_protocol():
    endpoints = {
        f"{metric}_{model}": {"role": "primary", "metric": metric, "model": model, "interval": "bootstrap_bca"}
        for metric, model in itertools.product(METRICS, MODELS)
    }
    return {
        "format": 1,
        "study": {"id": "benchmark", "title": "A synthetic study"},
        "data": {"file": "data.csv", "id": "id", "cluster": "patient"},
        "reference": {"column": "truth", "positive": [1], "negative": [0]},
        "models": {model: {"probability": model, "operating_point": {"threshold": THRESHOLD}} for model in MODELS},
        "endpoints": endpoints,
        "subgroups": {name: {"column": name, "levels": levels} for name, levels in SUBGROUPS.items()},
        "bootstrap": {"resamples": RESAMPLES},
    }


def measure_loop_seconds(table):
    rng = np.random.default_rng(0)
    rows_by_patient = list(table.groupby("patient").indices.values())

    def evaluate_resample():
        drawn = table.iloc[
            np.concatenate([rows_by_patient[patient] for patient in rng.integers(0, PATIENTS, PATIENTS)])
        ]
        levels = [part for name in SUBGROUPS for _, part in drawn.groupby(name)]
        for part, model in itertools.product([drawn, *levels], MODELS):
            truth, risk = part["truth"].to_numpy(), part[model].to_numpy()
            metrics.roc_auc_score(truth, risk)
            metrics.average_precision_score(truth, risk)
            metrics.brier_score_loss(truth, risk)
            metrics.f1_score(truth, risk >= THRESHOLD)
            linear_model.LogisticRegression(C=np.inf).fit(special.logit(risk)[:, None], truth)

    return RESAMPLES * measure_seconds(evaluate_resample)


def write_study(study_directory, table):
    table.to_csv(study_directory / "data.csv", index=False)
    (study_directory / "protocol.yaml").write_text(yaml.safe_dump(build_protocol()))
    planlock.lock(study_directory / "protocol.yaml")


def run_benchmark():
    table = generate_table()
    with tempfile.TemporaryDirectory() as study_directory:
        write_study(Path(study_directory), table)
        command = (*PLANLOCK_COMMAND, "run", "protocol.yaml", "--no-report", "--out")
        # The first run may have to compile.
        run_cost = min(measure_process_cost(*command, out, cwd=study_directory) for out in ("first", "second"))
    loop = measure_loop_seconds(table)
    print_table(("planlock, s", "Peak memory, MB", "Loop, s", "Ratio"), [(*run_cost, loop, loop / run_cost.seconds)])
    return loop / run_cost.seconds >= 300 and run_cost.megabytes < 1000
