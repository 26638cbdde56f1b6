"""Synthetic time-to-event data, as arrays or as a study on disk."""

import json

import numpy as np
import pandas as pd
from scipy.special import expit

HORIZON = 20
REFERENCE = {"column": "status", "time": "time", "event": [1], "censored": [0], "competing": [2]}
ARMS = {"column": "arm", "test": 1, "control": 0}
POINT = {"threshold": 0.3}
MODELS = {
    "a": {"probability": "a", "operating_point": POINT, "bands": {"cuts": [0.4], "names": ["low", "high"]}},
    "b": {"probability": "b", "operating_point": POINT},
}


def draw_cohort(row_count=240, seed=0):
    """Return rows with tied times and risks, competing events, two arms and 30 sites."""
    rng = np.random.default_rng(seed)
    x, arm = rng.normal(size=row_count), np.arange(row_count) % 2
    times = [
        rng.uniform(4, 60, row_count),
        rng.exponential(45 / np.exp(x - 0.5 * arm)),
        rng.exponential(120, row_count),
    ]
    return pd.DataFrame(
        {
            "id": [f"subject-{index}" for index in range(row_count)],
            "time": np.ceil(np.min(times, axis=0)),
            "status": np.argmin(times, axis=0),
            "a": expit(x - 0.9).round(2).clip(0.01, 0.99),
            "b": expit(0.6 * x + 0.7 * rng.normal(size=row_count) - 0.9).round(2).clip(0.01, 0.99),
            "arm": arm,
            "site": rng.integers(30, size=row_count),
            "age": rng.integers(40, 80, row_count),
            "stage": rng.choice(["I", "II", "III"], row_count),
            "weight": rng.integers(1, 4, row_count),
        }
    )


def build_endpoint(metric, **keys):
    return {"metric": metric, "horizon": HORIZON, **keys}


def write_study(study, endpoints, rows=None, **sections):
    csv = (draw_cohort() if rows is None else rows).to_csv(index=False)
    sections = {"reference": REFERENCE, "models": MODELS, "endpoints": endpoints, **sections}
    # The round trip copies shared objects, which YAML would write as aliases.
    return study.write_files(csv, **json.loads(json.dumps(sections)))
