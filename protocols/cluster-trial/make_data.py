"""Write test-set.csv: a synthetic trial that randomises 36 wards. No real person is in it."""

from pathlib import Path

import numpy as np
import pandas as pd

WARD_COUNT = 36
rng = np.random.default_rng(2027)

ward = np.repeat(np.arange(WARD_COUNT), rng.gamma(7, 40 / 7, WARD_COUNT).round().astype(int))
patient_count = len(ward)
# Wards are randomised within each of two hospitals.
has_alert = np.concatenate([rng.permutation(WARD_COUNT // 2) % 2 for _ in range(2)])[ward]
age = rng.normal(68, 13, patient_count).clip(18, 99).round()
severity = rng.poisson(3 + (age - 68) / 30)
log_odds = 0.65 * has_alert + 0.25 * (severity - 3) + rng.normal(0, 0.35, WARD_COUNT)[ward]
mean_stay = 8 * np.exp(0.08 * (severity - 3) - 0.03 * has_alert + rng.normal(0, 0.07, WARD_COUNT)[ward])
stay_days = rng.gamma(5, mean_stay / 5).round(1)
trial = pd.DataFrame(
    {
        "patient": [f"C{number:04}" for number in range(patient_count)],
        "ward": [f"W{number:02}" for number in ward],
        "hospital": np.where(ward < WARD_COUNT / 2, "north", "south"),
        "arm": np.where(has_alert, "alert", "usual care"),
        "age": age.astype(int),
        "severity": pd.array(severity, "Int64"),
        "opted_out": rng.choice(["no", "yes"], patient_count, p=[0.99, 0.01]),
        "timely_antibiotics": pd.array(rng.random(patient_count) < 1 / (1 + np.exp(-log_odds)), "Int64"),
        "stay_days": stay_days,
        "emergency_calls": pd.array(rng.poisson(0.02 * stay_days * rng.gamma(2, 0.5, patient_count)), "Int64"),
    }
)
for column, missing_fraction in {"severity": 0.02, "timely_antibiotics": 0.05, "stay_days": 0.02}.items():
    trial.loc[rng.random(patient_count) < missing_fraction, column] = None
trial.to_csv(Path(__file__).with_name("test-set.csv"), index=False, lineterminator="\n")
