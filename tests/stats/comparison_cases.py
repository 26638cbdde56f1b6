"""Two samples from counts, and their comparison through `infer`."""

import numpy as np

from planlock.catalogue.methods import get_methods
from planlock.catalogue.metrics import METRICS
from planlock.catalogue.specs import MethodSelector
from planlock.stats.infer import Estimand, Resampling, evaluate_estimands
from planlock.stats.statistic import Sample


def build_positive_sample(calls, start=0):
    return Sample(truth=np.ones(len(calls), bool), output=np.asarray(calls, bool), unit=start + np.arange(len(calls)))


def build_paired_samples(*table):
    """From the counts of both, first only, second only and neither."""
    return build_positive_sample(np.repeat([1, 1, 0, 0], table)), build_positive_sample(np.repeat([1, 0, 1, 0], table))


def build_unpaired_samples(x1, n1, x2, n2):
    return build_positive_sample(np.arange(n1) < x1), build_positive_sample(np.arange(n2) < x2, n1)


def get_comparison_methods(metric, paired, scale, clustered, parameters):
    design = "paired" if paired else "unpaired"
    return get_methods(MethodSelector(METRICS[metric].get_family(parameters), clustered, design, scale))


def estimate_comparison(
    metric, samples, method=None, *, paired=True, scale="difference", clustered=False, **parameters
):
    known = get_comparison_methods(metric, paired, scale, clustered, parameters)
    estimand = Estimand(METRICS[metric], known[method or next(iter(known))], samples, parameters, scale, paired)
    unit_count = max(int(sample.unit.max(initial=0)) for sample in samples) + 1
    return evaluate_estimands([estimand], Resampling(np.zeros(unit_count, np.intp), 1000, 0))[0]


def infer_comparison(*arguments, **options):
    return estimate_comparison(*arguments, **options).inference
