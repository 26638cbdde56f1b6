"""Write test-set.csv: synthetic ejection fractions of 360 patients at 8 sites. No real person is in it."""

from pathlib import Path

import numpy as np
import pandas as pd

PATIENT_COUNT = 360
rng = np.random.default_rng(2032)

site = rng.integers(8, size=PATIENT_COUNT)
true_value = 15 + 60 * rng.beta(3.5, 2.2, PATIENT_COUNT)
site_bias = rng.normal(0.5, 1.0, 8)
pd.DataFrame(
    {
        "patient": [f"P{number:03}" for number in range(PATIENT_COUNT)],
        "site": np.array(list("ABCDEFGH"))[site],
        "core_lab_ef": rng.normal(true_value, 2.7).round(1),
        "device_ef": rng.normal(true_value + site_bias[site], 2.7).round(1),
    }
).to_csv(Path(__file__).with_name("test-set.csv"), index=False, lineterminator="\n")
