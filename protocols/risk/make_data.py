"""Write test-set.csv: synthetic predicted risks for 2,000 admissions. No real person is in it."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

PATIENT_COUNT = 2000
rng = np.random.default_rng(2027)

logit = rng.normal(-1.7, 1.3, PATIENT_COUNT)
pd.DataFrame(
    {
        "patient": [f"P{number:04}" for number in range(PATIENT_COUNT)],
        "hospital": rng.choice(["city", "district", "rural"], PATIENT_COUNT, p=[0.5, 0.3, 0.2]),
        "readmitted": 1 * (rng.random(PATIENT_COUNT) < expit(logit)),
        "risk": expit(logit).round(4),
    }
).to_csv(Path(__file__).with_name("test-set.csv"), index=False, lineterminator="\n")
