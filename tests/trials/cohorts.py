"""A synthetic trial, as a data frame and as a study on disk."""

import json

import numpy as np
import pandas as pd

ARMS = {"column": "arm", "test": "new", "control": "usual"}
ADJUST = {"numeric": ["age"], "categorical": ["site"]}
EVENT = {"metric": "proportion", "event": {"event": [1]}, "better": "higher", "between": "arms"}
MEAN = {"metric": "mean", "column": "score", "better": "higher", "between": "arms"}
RATE = {"metric": "rate", "column": "count", "exposure": "years", "better": "lower", "between": "arms"}
SHIFT = MEAN | {"metric": "location_shift"}
SUPERIORITY = {"role": "primary", "hypothesis": {"type": "superiority"}}


def simulate_trial(row_count=200, seed=0, arm_names=("new", "usual")):
    """Return a trial in 24 wards, each of which is in one arm."""
    rng = np.random.default_rng(seed)
    ward = rng.integers(24, size=row_count)
    arm, age, years = (
        np.array(arm_names)[ward % len(arm_names)],
        rng.normal(60, 10, row_count),
        rng.uniform(0.5, 2, row_count),
    )
    risk = 1.2 * (arm == "new") + (age - 60) / 12 - 0.6
    columns = {
        "id": np.arange(row_count),
        "ward": [f"w{code}" for code in ward],
        "arm": arm,
        "age": age.round(),
        "site": rng.choice(["north", "south", "west"], row_count),
        "years": years.round(2),
        "event": (rng.logistic(size=row_count) < risk).astype(int),
        "score": (10 + risk + rng.normal(size=row_count)).round(2),
        "count": rng.poisson(years * np.exp(-risk / 3)),
    }
    return pd.DataFrame(columns)


def write_trial(study, frame, endpoints, arms=ARMS, data=frozendict(), **sections):
    sections = {"reference": None, "models": None, "data": {"file": "data.csv", "id": "id", **data}} | sections
    csv = frame.to_csv(index=False, float_format="%.12g")
    # A copy without shared objects, which YAML would write as aliases.
    endpoints = json.loads(json.dumps(endpoints))
    return study.write_files(csv, arms=arms, endpoints=endpoints, **sections)
