"""Binds any catalogue metric to made-up rows, so that properties are checked for every metric there is."""

import numpy as np

from planlock.catalogue.bands import BAND_METRIC_NAMES
from planlock.stats.statistic import Sample

PARAMETERS = {"target": 0.8, "min_specificity": 0.7, "risk_threshold": 0.3, "prevalence": 0.05, "bins": 4, "k": 2}


def build_sample(metric, truth, risk, unit):
    """What the metric reads, made from a yes-or-no truth and a number in [0, 1]."""
    match "call" if metric.name in BAND_METRIC_NAMES else metric.input_kind:
        case "call" | "event":
            return Sample(truth=truth, output=risk >= 0.5, unit=unit)
        case "value":
            return Sample(truth=truth + 0.25, output=3 * risk, unit=unit)
        case "score" | "probability" | "measure":
            return Sample(truth=truth, output=risk, unit=unit)


def list_parameter_sets(metric):
    """The metric's parameters, without and with the optional ones."""
    required = {name: PARAMETERS[name] for name in metric.required_parameters}
    return [required, required | {name: PARAMETERS[name] for name in metric.optional_parameters}][
        : 1 + bool(metric.optional_parameters)
    ]


def bind_metric(metric, sample, **parameters):
    return metric.build_statistic(sample, **parameters)


def simulate_risks(rows, seed=0, spread=1.5):
    """Calibrated risks and their outcomes."""
    random = np.random.default_rng(seed)
    risk = 1 / (1 + np.exp(1 - spread * random.normal(size=rows)))
    return random.random(rows) < risk, risk
