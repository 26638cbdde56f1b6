"""Checks computed sizes: `python -m simulations.planned_power [WORD ...]` prints a table for the docs.

Each kind of endpoint is sized for 80% power. Whole studies of that size then go through the executor, on draws
that had no part in the sizing.
"""

import sys

from benchmarks.measure import print_table
from planlock.plan_checks.resolve import resolve_plan
from planlock.planning.simulate import create_study_generator, simulate_studies
from planlock.planning.sizes import StudySizer
from tests.analysis.helpers import build_endpoint, build_plan, list_violations

STUDY_COUNT = 3000
SCORE = {"operating_point": {"threshold": 0.5}}
TWO = {"models": {"ai": {"score": "a", **SCORE}, "old": {"score": "b", **SCORE}}}
PAIR = {"model": "ai", "versus": "old"}
ARMS = {"arms": {"column": "arm", "test": "t", "control": "c"}, "models": None, "reference": None}
EVENT = {"event": {"event": [1]}, "between": "arms"}
CLUSTERS = {"data": {"cluster": "patient"}, "size": {"rows_per_subject": 3, "rows_sd": 1.5, "icc": 0.4}}
DICE = {"models": {"ai": {"measures": {"dice": "a"}}, "old": {"measures": {"dice": "b"}}}, "reference": None}
VALUES = {"models": {"ai": {"value": "a"}}, "reference": {"value": "truth"}}
RISKS = {"models": {"ai": {"probability": "a"}}, "size": {"risks": {"logit_normal": [-1.1, 1.4]}}}
NOT_ENRICHED = {"size": {"enriched_to": None}}
CLASSES = {
    "reference": {"column": "grade", "classes": ["a", "b", "c"]},
    "models": {"ai": {"label": "a"}},
    "size": {"prevalence": None, "enriched_to": None, "class_proportions": {"a": 0.5, "b": 0.3, "c": 0.2}},
}
CLUSTERED_CLASSES = CLASSES | CLUSTERS | {"size": CLASSES["size"] | CLUSTERS["size"]}
BANDS = {
    "models": {"ai": {"probability": "a", "bands": {"cuts": [0.1, 0.3], "names": ["low", "medium", "high"]}}},
    "size": {"enriched_to": None, "band_proportions": {"low": 0.5, "medium": 0.3, "high": 0.2}},
}
FOLLOW_UP = {"time": 5, "risk": 0.25, "shortest": 2, "longest": 9}
TIME_BANDS = BANDS | {
    "reference": {"column": "status", "time": "years", "event": [1], "censored": [0]},
    "size": BANDS["size"] | {"prevalence": None, "follow_up": FOLLOW_UP},
}
NI = {"kind": "non_inferiority"}


def build_case(metric, assume, sections=None, **keys):
    sections = dict(sections or {})
    # With the share of positives fixed, the endpoint gets the computed size and no more.
    size = {"prevalence": 0.3, "enriched_to": 0.3, "chance_of_enough": 0.5, **sections.pop("size", {})}
    return {"endpoints": {"it": build_endpoint(metric, assume=assume, **keys)}, "sample_size": size, **sections}


def build_paired_assumptions(value, versus, **more):
    return {"value": value, "versus": versus, **more}


KINDS = {
    "Sensitivity, Wilson": build_case("sensitivity", {"value": 0.9}, goal=0.8),
    "Specificity, estimate must reach": build_case("specificity", {"value": 0.9}, goal=0.8, estimate_must_reach=0.88),
    "Predictive value": build_case("ppv", {"value": 0.7, "sensitivity": 0.85}, NOT_ENRICHED, goal=0.6),
    "Paired sensitivity, margin": build_case(
        "sensitivity", build_paired_assumptions(0.88, 0.88, discordance=0.1), TWO, margin=0.05, **NI, **PAIR
    ),
    "Paired sensitivity, McNemar": build_case(
        "sensitivity", build_paired_assumptions(0.9, 0.8, correlation=0.5), TWO, test="mcnemar_exact", **PAIR
    ),
    "Paired sensitivity, ratio": build_case(
        "sensitivity",
        build_paired_assumptions(0.85, 0.85, discordance=0.12),
        TWO,
        scale="ratio",
        margin=0.9,
        **NI,
        **PAIR,
    ),
    "Two arms, superiority": build_case(
        "proportion", build_paired_assumptions(0.4, 0.3), ARMS, better="higher", **EVENT
    ),
    "Two arms, ratio margin": build_case(
        "proportion", build_paired_assumptions(0.2, 0.2), ARMS, better="lower", scale="ratio", margin=1.4, **NI, **EVENT
    ),
    "Two arms, equivalence": build_case(
        "proportion", build_paired_assumptions(0.5, 0.48), ARMS, kind="equivalence", margin=0.12, **EVENT
    ),
    "AUC": build_case("auc", {"value": 0.85}, goal=0.78),
    "AUC, high": build_case("auc", {"value": 0.97}, goal=0.9),
    "Paired AUC, superiority": build_case("auc", build_paired_assumptions(0.88, 0.82, correlation=0.6), TWO, **PAIR),
    "Paired AUC, margin": build_case(
        "auc", build_paired_assumptions(0.9, 0.9, correlation=0.7), TWO, margin=0.05, **NI, **PAIR
    ),
    "Clustered sensitivity": build_case("sensitivity", {"value": 0.9}, CLUSTERS, goal=0.8),
    "Clustered paired specificity": build_case(
        "specificity", build_paired_assumptions(0.9, 0.84, correlation=0.5), TWO | CLUSTERS, **PAIR
    ),
    "Clustered AUC": build_case("auc", {"value": 0.85}, CLUSTERS, goal=0.77),
    "Sensitivity at a specificity": build_case("sensitivity_at_specificity", {"value": 0.8}, goal=0.68, target=0.9),
    "F1": build_case("f1", {"value": 0.8, "sensitivity": 0.85}, goal=0.72),
    "Mean Dice": build_case("mean", {"value": 0.86, "sd": 0.1}, DICE, goal=0.82, measure="dice", model="ai"),
    "Paired mean Dice, margin": build_case(
        "mean",
        build_paired_assumptions(0.85, 0.85, sd=0.1, correlation=0.7),
        DICE,
        margin=0.03,
        measure="dice",
        **NI,
        **PAIR,
    ),
    "Median Dice": build_case("median", {"value": 0.88, "sd": 0.1}, DICE, goal=0.84, measure="dice", model="ai"),
    "Mean absolute error": build_case("mae", {"value": 4}, VALUES, goal=5),
    "Bias, equivalence": build_case("bias", {"value": 0.5, "sd": 5}, VALUES, kind="equivalence", margin=2),
    "Brier score": build_case("brier", {"value": 0.15}, RISKS, goal=0.175),
    "O/E ratio, equivalence": build_case(
        "observed_expected",
        {"value": 1},
        RISKS | {"size": RISKS["size"] | {"enriched_to": None}},
        kind="equivalence",
        margin=0.2,
    ),
    "Calibration slope, equivalence": build_case(
        "calibration_slope", {"value": 1}, RISKS, kind="equivalence", margin=0.3
    ),
    "Classes: clustered accuracy": build_case("accuracy", {"value": 0.85}, CLUSTERED_CLASSES, goal=0.77),
    "Classes: clustered kappa": build_case("kappa", {"value": 0.7}, CLUSTERED_CLASSES, goal=0.6),
    "Classes: accuracy in two arms": build_case(
        "accuracy", build_paired_assumptions(0.85, 0.75), CLASSES | {"arms": ARMS["arms"]}, between="arms"
    ),
    "Bands: risk": build_case("band_risk", {"value": 0.05}, BANDS, goal=0.1, band="low", better="lower"),
    "Bands: likelihood ratio": build_case(
        "band_likelihood_ratio", {"value": 4.5}, BANDS, goal=3, band="high", better="higher"
    ),
    "Bands: risk at a horizon": build_case(
        "band_risk", {"value": 0.1}, TIME_BANDS, goal=0.17, band="low", better="lower", horizon=5
    ),
    "Bands: hazard ratio": build_case("hazard_ratio", {"value": 2}, TIME_BANDS, bands=["high", "low"], better="higher"),
}


def check_planned_power(kind):
    assert list_violations(**KINDS[kind]) == []
    plan = resolve_plan(build_plan(**KINDS[kind]))
    sizing = StudySizer(plan).build_sizing()
    size = sizing.endpoints["it"]
    simulation = simulate_studies(create_study_generator(plan), sizing.subjects, STUDY_COUNT, 0)
    error_rate = simulation.margins[0].false_claim
    rates = f"{size.power:.1%}", f"{simulation.success.share:.1%}", f"{error_rate.share:.1%}" if error_rate else ""
    return kind, size.basis[0], size.needed, *rates


if __name__ == "__main__":
    chosen = [kind for kind in KINDS if not sys.argv[1:] or any(word in kind for word in sys.argv[1:])]
    print_table(
        ("Endpoint", "Sized by", "Needed", "Computed power", "Simulated power", "Type I error"),
        map(check_planned_power, chosen),
    )
