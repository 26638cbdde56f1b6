"""Synthetic weighted and two-phase studies."""

import numpy as np

from tests.studies import Study

MODELS = {
    "ai": {
        "probability": "risk",
        "operating_point": {"threshold": 0.4},
        "bands": {"cuts": [0.2, 0.5], "names": ["low", "medium", "high"]},
    },
    "clinician": {"label": "call", "positive": [1], "negative": [0]},
}
WEIGHTED = {"file": "data.csv", "id": "id", "weight": "weight", "stratum": "stratum"}
TWO_PHASE = {"file": "data.csv", "id": "id", "verification": {"strata": ["stratum"]}}
SENSITIVITY = {"se": {"role": "primary", "metric": "sensitivity", "model": "ai"}}


def draw_columns(row_count=300, seed=0):
    """Return columns by name. The weights are whole numbers, so that they can also be read as frequencies."""
    rng = np.random.default_rng(seed)
    risk = np.round(1 / (1 + np.exp(0.7 - 1.6 * rng.normal(size=row_count))), 3).clip(0.001, 0.999)
    truth = rng.random(row_count) < risk
    return {
        "id": np.arange(row_count),
        "truth": truth.astype(int),
        "risk": risk,
        "call": (truth ^ (rng.random(row_count) < 0.25)).astype(int),
        "weight": np.where(risk < 0.3, 4, 1) + rng.integers(0, 2, row_count),
        "stratum": np.where(risk < 0.3, "low", "high"),
        "sex": rng.choice(["f", "m"], row_count),
    }


def remove_references(columns):
    """Return `columns` with the reference of two in three low-risk rows removed."""
    is_unverified = (columns["stratum"] == "low") & (columns["id"] % 3 > 0)
    return columns | {"truth": np.where(is_unverified, "", columns["truth"].astype(str))}


def build_comparator_columns(unverified_positive_count):
    """Return a two-phase study that verifies the 100 positive results of `ai`, and 50 of its 500 negative ones.

    `clinician` has 5 false positives among the former, none among the 50, and `unverified_positive_count` positive
    results among the other 450.
    """
    rows = np.arange(600)
    return {
        "id": rows,
        "truth": np.where(rows < 150, (rows < 90).astype(int).astype(str), ""),
        "risk": np.where(rows < 100, 0.9, 0.1),
        "call": ((rows < 95) | (rows >= 600 - unverified_positive_count)).astype(int),
        "stratum": np.where(rows < 100, "high", "low"),
    }


def format_csv(columns):
    return "".join(",".join(map(str, row)) + "\n" for row in [columns, *zip(*columns.values(), strict=True)])


def write_study(directory, columns, data=WEIGHTED, endpoints=SENSITIVITY, models=MODELS, **sections):
    return Study(directory).write_files(format_csv(columns), data=data, models=models, endpoints=endpoints, **sections)
