"""Write test-set.csv: a synthetic trial that randomises 1,600 colonoscopies. No real person is in it."""

from pathlib import Path

import numpy as np
import pandas as pd

SUBJECT_COUNT = 1600
rng = np.random.default_rng(2027)

assisted = rng.permutation(SUBJECT_COUNT) < SUBJECT_COUNT / 2
age = rng.integers(45, 80, SUBJECT_COUNT)
trial = pd.DataFrame(
    {
        "participant": [f"T{number:04}" for number in range(SUBJECT_COUNT)],
        "arm": np.where(assisted, "assisted", "standard"),
        "sex": rng.choice(["female", "male"], SUBJECT_COUNT),
        "age": age,
        "withdrew": rng.choice(["no", "yes"], SUBJECT_COUNT, p=[0.985, 0.015]),
        "adenoma": 1 * (rng.random(SUBJECT_COUNT) < 0.33 + 0.005 * (age - 62) + 0.11 * assisted),
        "advanced_adenoma": 1 * (rng.random(SUBJECT_COUNT) < 0.25 - 0.04 * assisted),
        "needless_removal": 1 * (rng.random(SUBJECT_COUNT) < 0.20 + 0.005 * assisted),
    }
)
trial["advanced_adenoma"] *= trial["adenoma"]
outcomes = ["adenoma", "advanced_adenoma", "needless_removal"]
trial[outcomes] = trial[outcomes].astype("Int64")
trial.loc[(trial["withdrew"] == "yes") | (rng.random(SUBJECT_COUNT) < 0.008), outcomes] = None
trial.to_csv(Path(__file__).with_name("test-set.csv"), index=False, lineterminator="\n")
