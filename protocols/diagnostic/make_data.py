"""Write test-set.csv: synthetic scores for 700 chest radiographs. No real person is in it."""

from pathlib import Path

import numpy as np
import pandas as pd

CASE_COUNT = 700
rng = np.random.default_rng(2027)

present = rng.random(CASE_COUNT) < 0.3
pd.DataFrame(
    {
        "case": [f"C{number:03}" for number in range(CASE_COUNT)],
        "sex": rng.choice(["female", "male"], CASE_COUNT),
        "age": rng.integers(18, 90, CASE_COUNT),
        "finding": np.where(present, "present", "absent"),
        "ai_score": rng.normal(np.where(present, 65, 35), 11).round(1),
    }
).to_csv(Path(__file__).with_name("test-set.csv"), index=False, lineterminator="\n")
