"""Write test-set.csv: synthetic scores of two devices for 900 scans. No real person is in it."""

from pathlib import Path

import numpy as np
import pandas as pd

SCAN_COUNT = 900
rng = np.random.default_rng(2027)

bleed = rng.random(SCAN_COUNT) < 0.5
noise = rng.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], SCAN_COUNT, method="cholesky")
pd.DataFrame(
    {
        "scan": [f"S{number:03}" for number in range(SCAN_COUNT)],
        "haemorrhage": np.where(bleed, "yes", "no"),
        "new_score": (2.8 * (bleed - 0.5) + noise[:, 0]).round(3),
        "predicate_score": (2.5 * (bleed - 0.5) + noise[:, 1]).round(3),
    }
).to_csv(Path(__file__).with_name("test-set.csv"), index=False, lineterminator="\n")
