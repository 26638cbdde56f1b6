"""A plan with complete assumptions for each metric of the catalogue, in each layout that accepts it."""

from planlock.catalogue.registry import SECTIONS
from planlock.plan_checks.resolve import resolve_plan
from planlock.plan_checks.rules import validate_plan
from tests.analysis.helpers import build_endpoint, build_plan

ARMS = {"column": "arm", "test": "t", "control": "c"}
READS = {"cluster": "case", "reader": "reader"}
CONTROL = {"where": {"arm": ["c"]}}
# The sections, the endpoint's keys and the keys of `sample_size`. Model `b` is standalone in a reader study.
LAYOUTS = {
    "single": ({}, {}, {}),
    "paired": ({}, {"versus": "b"}, {}),
    "clustered": ({"data": {"cluster": "patient"}}, {}, {"rows_per_subject": 4, "icc": 0.3}),
    "arms": ({"arms": ARMS}, {"between": "arms"}, {}),
    "cluster-randomised": (
        {"arms": ARMS | {"randomised_by": "site"}},
        {"between": "arms"},
        {"cluster_size": 10, "icc": 0.05},
    ),
    "one modality": ({"data": READS, "arms": ARMS}, CONTROL, {"readers": 6}),
    "split-plot": (
        {"data": READS | {"reading_design": "incomplete"}, "arms": ARMS},
        {"between": "arms"},
        {"readers": 6, "reader_groups": 2},
    ),
    "against readers": ({"data": READS}, {"model": "b", "versus": "a"}, {"readers": 6}),
    "standalone": ({"data": READS}, {"model": "b"}, {"readers": 6}),
}
BANDS = {"bands": {"cuts": [0.2, 0.6], "names": ["low", "medium", "high"]}}
BAND_PROPORTIONS = {"band_proportions": {"low": 0.5, "medium": 0.3, "high": 0.2}}
RISK = {"probability": "{}", "operating_point": {"threshold": 0.5}, **BANDS}
CLASS_PROBABILITIES = {"probabilities": {name: "{}" + name for name in "xyz"}}
CLASSES = {"column": "truth", "classes": ["x", "y", "z"]}
CLASS_PROPORTIONS = {"class_proportions": {"x": 0.4, "y": 0.3, "z": 0.3}}
BINARY = {"column": "truth", "positive": [1], "negative": [0]}
# The reference, the model with {} for its name, the endpoint's keys and the keys of `sample_size`.
OUTCOMES = {
    "binary": (BINARY, RISK, {}, {"prevalence": 0.3, "risks": {"logit_normal": [-1.1, 1.4]}, **BAND_PROPORTIONS}),
    "one class": (CLASSES, CLASS_PROBABILITIES, {"class": "y"}, CLASS_PROPORTIONS),
    "all classes": (CLASSES, CLASS_PROBABILITIES, {}, CLASS_PROPORTIONS),
    "class average": (CLASSES, CLASS_PROBABILITIES, {"average": "macro"}, CLASS_PROPORTIONS),
    "value": ({"value": "truth"}, {"value": "{}"}, {}, {}),
    "measure": (None, {"measures": {"dice": "{}"}}, {"measure": "dice"}, {}),
    "column": (None, None, {"column": "minutes"}, {}),
    "event": (None, None, {"event": {"recall": [1]}}, {}),
    "marks": (
        {"lesions": {"file": "lesions.csv", "id": "lesion", "case": "case"}},
        {"marks": {"file": "{}.csv", "case": "case", "score": "score", "lesion": "lesion"}},
        {},
        {"prevalence": 0.5, "lesions_per_case": 1.5, "icc": 0.3, "false_positive_dispersion": 0.5},
    ),
    "time": (
        {"column": "status", "time": "days", "event": [1], "censored": [0]},
        RISK,
        {},
        {"follow_up": {"time": 5, "risk": 0.3, "shortest": 3, "longest": 9}, **BAND_PROPORTIONS},
    ),
}
OUTCOMES["time in bands"] = (*OUTCOMES["time"][:2], {"bands": ["high", "low"]}, OUTCOMES["time"][3])
CATEGORICAL_OUTCOMES = ["binary", "one class", "all classes", "class average"]
# By `Metric.outcome`, or else by `Metric.input_kind`.
OUTCOMES_BY_KIND = {
    "survival": ["time", "time in bands"],
    "detection": ["marks"],
    "value": ["value"],
    "measure": ["measure", "column"],
    "event": ["event"],
}
PARAMETERS = {"min_specificity": 0.8, "target": 0.9, "k": 2, "risk_threshold": 0.3, "horizon": 5, "tolerance": 5}
KEYS_BY_METRIC = {
    "band_risk": {"band": "high"},
    "band_likelihood_ratio": {"band": "high"},
    "recall_at_k": {"query": "patient"},
    "rate": {"exposure": "years"},
}
# Any other metric assumes 0.8.
VALUES = {
    **dict.fromkeys(["mcc", "kappa", "band_risk", "log_loss", "standardised_net_benefit"], 0.5),
    **dict.fromkeys(["lr_positive", "band_likelihood_ratio", "mae", "rmse", "upper_agreement_limit", "rmst"], 4),
    **dict.fromkeys(["brier", "net_benefit", "ece", "partial_auc"], 0.15),
    **dict.fromkeys(["lr_negative", "cumulative_incidence"], 0.25),
    "lower_agreement_limit": -4,
}
OPTIONAL_ASSUMPTIONS = {"sensitivity": 0.85, "specificity": 0.85, "sd": 0.1, "exposure": 1, "dispersion": 0.5}
SINGLE_PILOT = {"cases": 100, "var_reader": 2e-4, "var_error": 1.6e-3, "cov2": 6e-4}
PILOT = {"cases": 100, "var_interaction": 1e-4, "var_error": 1.6e-3, "cov1": 7e-4, "cov2": 6e-4, "cov3": 5e-4}
METRICS = [metric for section in SECTIONS for metric in section.metrics]


def _name_columns(section, name):
    if isinstance(section, dict):
        return {key: _name_columns(value, name) for key, value in section.items()}
    return section.format(name) if isinstance(section, str) else section


def _select_optional_assumptions(metric, outcome):
    if metric.comparator_input_kind:
        return [metric.name.rpartition("_")[2]]
    if metric.name == "rate":
        return ["exposure", "dispersion"]
    if metric.input_kind == "call" and metric.reference_class is None and outcome == "binary":
        return [] if metric.ignores_reference else ["sensitivity"]
    return ["sd"] if metric.assumes_sd else []


def _build_sections(metric, outcome, layout):
    (reference, model, outcome_keys, outcome_size), (sections, layout_keys, layout_size) = (
        OUTCOMES[outcome],
        LAYOUTS[layout],
    )
    keys = {"model": "a"} if model else {}
    keys |= {key: PARAMETERS[key] for key in metric.required_parameters}
    keys |= (KEYS_BY_METRIC.get(metric.name, {}) if "bands" not in outcome_keys else {}) | outcome_keys | layout_keys
    is_comparison = not keys.keys().isdisjoint(["versus", "between", "bands"])
    value = VALUES.get(metric.name, 0.8)
    worse_value = value * (1.05 if metric.better == "lower" else 0.95)
    assume = {"value": value} | {
        key: OPTIONAL_ASSUMPTIONS[key] for key in _select_optional_assumptions(metric, outcome)
    }
    if "sd" in assume and outcome == "value":
        assume["sd"] = 3
    if is_comparison and metric.name != "hazard_ratio":
        assume["versus"] = worse_value
    if "readers" in layout_size and layout != "standalone":
        assume["pilot"] = PILOT if is_comparison else SINGLE_PILOT
    elif "versus" in keys:
        assume["correlation"] = 0.5
    if metric.ideal is None and not metric.better:
        keys["better"] = "higher"
    hypothesis = {"goal": None if is_comparison else worse_value}
    if metric.ideal is not None:
        hypothesis = {"kind": "equivalence", "margin": 0.9}
    endpoints = {"it": build_endpoint(metric.name, assume=assume, **hypothesis, **keys)}
    if outcome == "time" and metric.input_kind in ("probability", "call") and "between" not in keys:
        endpoints |= {name: {"metric": "auc", "horizon": 5, "model": name, "assume": {"value": 0.85}} for name in "ab"}
    models = model and {name: _name_columns(model, name) for name in "ab"}
    if models and "readers" in layout_size:
        models["b"]["standalone"] = True
    size = outcome_size | layout_size
    if metric.outcome == "agreement":
        size["reference_values"] = {"mean": 50, "sd": 10}
    return {"reference": reference, "models": models, "endpoints": endpoints, "sample_size": size, **sections}


def iter_catalogue_plans(layout):
    """Yield the metric, the outcome's name and the resolved plan, whose tested endpoint is `it`, of each valid plan."""
    for metric in METRICS:
        outcomes = OUTCOMES_BY_KIND.get(metric.outcome) or OUTCOMES_BY_KIND.get(metric.input_kind, CATEGORICAL_OUTCOMES)
        for outcome in outcomes:
            plan = build_plan(**_build_sections(metric, outcome, layout))
            if not any(True for _ in validate_plan(plan)):
                yield metric, outcome, resolve_plan(plan)
