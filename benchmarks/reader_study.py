"""A whole `planlock run --no-report` of a reader study, against the work that no run can avoid.

20 synthetic readers, 2,000 cases and two conditions; the gain in AUC, sensitivity and specificity, with each side.
The floor is one process that does `check`, reads the file and imports the statistics. Target: at most twice the floor.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

import planlock
from benchmarks.measure import PLANLOCK_COMMAND, choose_size, measure_process_cost, print_table

READERS, CASES, REPEATS = choose_size((20, 2000, 3), (3, 30, 1))
PROTOCOL = {
    "format": 1,
    "study": {"id": "benchmark", "title": "A synthetic reader study"},
    "data": {"file": "data.csv", "cluster": "case", "reader": "reader"},
    "reference": {"column": "truth", "positive": [1], "negative": [0]},
    "arms": {"column": "aided", "test": 1, "control": 0},
    "models": {"readers": {"score": "rating", "operating_point": {"threshold": 1}}},
    "endpoints": {
        metric: {"role": "primary", "metric": metric, "between": "arms", "hypothesis": {"type": "superiority"}}
        for metric in ("auc", "sensitivity", "specificity")
    },
}
FLOOR = """
from planlock.cli.app import app
app(["check", "protocol.yaml"], standalone_mode=False)
import planlock.stats.infer, pyarrow.csv
pyarrow.csv.read_csv("data.csv")
"""


def generate_table():
    rng = np.random.default_rng(0)
    aided, reader, case = np.indices((2, READERS, CASES)).reshape(3, -1)
    truth = (case % 3 == 0).astype(int)
    rating = truth * (2 + 0.2 * aided) + rng.normal(size=CASES)[case] + rng.normal(size=len(case))
    return pd.DataFrame({"case": case, "reader": reader, "aided": aided, "truth": truth, "rating": rating.round(4)})


def run_benchmark():
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        generate_table().to_csv(directory / "data.csv", index=False)
        (directory / "protocol.yaml").write_text(yaml.safe_dump(PROTOCOL))
        planlock.lock(directory / "protocol.yaml")
        command = (*PLANLOCK_COMMAND, "run", "protocol.yaml", "--no-report", "--out")
        run_cost = min(measure_process_cost(*command, f"out-{repeat}", cwd=directory) for repeat in range(REPEATS))
        floor = min(measure_process_cost(sys.executable, "-c", FLOOR, cwd=directory) for _ in range(REPEATS))
    ratio = run_cost.seconds / floor.seconds
    print_table(("Run, s", "Peak memory, MB", "Floor, s", "Ratio"), [(*run_cost, floor.seconds, ratio)])
    return ratio <= 2
