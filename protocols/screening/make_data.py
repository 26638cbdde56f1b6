"""Write test-set.csv: a synthetic screening study of both eyes of 900 people. No real person is in it."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

SUBJECT_COUNT = 900
rng = np.random.default_rng(2027)

people = pd.DataFrame(
    {
        "patient": [f"P{number:04}" for number in range(SUBJECT_COUNT)],
        "site": rng.choice(["north", "central", "south"], SUBJECT_COUNT, p=[0.4, 0.35, 0.25]),
        "sex": rng.choice(["female", "male"], SUBJECT_COUNT),
        "age": rng.normal(59, 11, SUBJECT_COUNT).round().clip(22, 90).astype(int),
        "completed": rng.choice(["yes", "no"], SUBJECT_COUNT, p=[0.98, 0.02]),
        "liability": rng.normal(size=SUBJECT_COUNT),
        "look": rng.normal(size=SUBJECT_COUNT),
    }
)
eyes = people.loc[people.index.repeat(2)].reset_index(drop=True)
eyes.insert(0, "image", eyes["patient"] + np.tile(["L", "R"], SUBJECT_COUNT))


def draw_noise(shared):
    return shared * eyes["look"] + np.sqrt(1 - shared**2) * rng.normal(size=len(eyes))


severity = 0.9 * eyes["liability"] + 0.44 * rng.normal(size=len(eyes))
eyes["grade"] = pd.cut(severity, [-np.inf, 0.2, 0.8, 1.6, np.inf], labels=["none", "mild", "moderate", "severe"])
referable = severity > 0.8
# Scores are binormal, 2.6 apart, and this is their calibrated risk at a prevalence of 21%.
eyes["ai_risk"] = expit(2.6 * (2.6 * referable + draw_noise(0.5)) - 2.6**2 / 2 - 1.31).round(4).clip(1e-4, 1 - 1e-4)
eyes["clinician_call"] = np.where(2.1 * referable + draw_noise(0.4) > 1.25, "refer", "no_refer")
eyes.loc[rng.random(len(eyes)) < 0.02, "clinician_call"] = "unsure"
eyes["grade"] = eyes["grade"].astype(str).mask(rng.random(len(eyes)) < 0.03, "ungradable")
is_gradable = eyes["grade"] != "ungradable"
has_oedema = referable & (rng.random(len(eyes)) < 0.3)
eyes["oedema"] = np.where(is_gradable, np.where(has_oedema, "yes", "no"), "ungradable")
# These eyes are referable for their oedema alone.
eyes.loc[has_oedema & is_gradable & (severity < 1.1), "grade"] = "mild"
eyes["diabetes_years"] = (
    np.exp(2.2 + 0.3 * people["liability"] + rng.normal(0, 0.4, SUBJECT_COUNT)).round(1).to_numpy().repeat(2)
)
eyes["days_to_grading"] = rng.geometric(0.09, SUBJECT_COUNT).repeat(2)
eyes.loc[eyes["completed"] == "no", ["grade", "oedema", "ai_risk", "clinician_call"]] = None
eyes.drop(columns=["liability", "look"]).to_csv(
    Path(__file__).with_name("test-set.csv"), index=False, lineterminator="\n"
)
