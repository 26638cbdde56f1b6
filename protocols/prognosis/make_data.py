"""Write test-set.csv: synthetic follow-up and predicted risks for 1,500 patients. No real person is in it."""

from pathlib import Path

import numpy as np
import pandas as pd

PATIENT_COUNT = 1500
DEATH_HAZARD = 0.00005
rng = np.random.default_rng(2031)


def compute_incidence(hazard, days):
    """Return the probability of a recurrence by `days`, with death as a competing event."""
    return hazard / (hazard + DEATH_HAZARD) * -np.expm1(-(hazard + DEATH_HAZARD) * days)


predictor = rng.normal(size=PATIENT_COUNT)
hazard = 0.00012 * np.exp(1.05 * predictor)
times = np.array(
    [
        rng.uniform(700, 3300, PATIENT_COUNT),
        rng.exponential(1 / hazard),
        rng.exponential(1 / DEATH_HAZARD, PATIENT_COUNT),
    ]
)
pd.DataFrame(
    {
        "patient": [f"P{number:04}" for number in range(PATIENT_COUNT)],
        "hospital": rng.choice(["city", "district"], PATIENT_COUNT, p=[0.6, 0.4]),
        "days": np.ceil(times.min(axis=0)).astype(int),
        "status": np.array(["censored", "recurrence", "death"])[times.argmin(axis=0)],
        "risk_2y": compute_incidence(hazard, 730).round(4),
        "risk_5y": compute_incidence(hazard, 1826).round(4),
        "stage": np.digitize(0.7 * predictor + 0.7 * rng.normal(size=PATIENT_COUNT), [-0.6, 0.3, 1.1]) + 1,
    }
).to_csv(Path(__file__).with_name("test-set.csv"), index=False, lineterminator="\n")
