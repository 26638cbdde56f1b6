"""Method comparison, and random-effects pooling of a proportion over sites."""

from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from scipy import special

from benchmarks.measure import choose_size
from planlock.analysis.pooling import pool_levels
from planlock.catalogue.agreement import PASSING_BABLOK_FAMILIES
from planlock.catalogue.methods import get_methods
from planlock.catalogue.metrics import METRICS
from planlock.catalogue.specs import MethodSelector, Side
from planlock.stats.infer import Estimand, Resampling, evaluate_estimands
from planlock.stats.statistic import Sample
from simulations.harness import Cell, Group, Key, Target, Trial, evaluate_targets

# The textbook method for independent rows, and further candidates.
METHODS_BY_METRIC = {
    "upper_agreement_limit": ("bland_altman", "mover"),
    "icc": ("f",),
    "ccc": ("fisher_z", "jackknife_z"),
    "pearson": ("fisher_z",),
    "deming_slope": ("jackknife",),
    "deming_intercept": ("jackknife",),
    "passing_bablok_slope": ("rank",),
    "passing_bablok_intercept": ("rank",),
}


class Setting(NamedTuple):
    subject_count: int
    distribution: str = "normal"
    """Of the true values: `normal`, `uniform`, `lognormal`, or `exponential` from near zero."""
    error_sd: float = 0.25
    is_proportional: bool = False
    """Whether the SD of the errors is proportional to the true value."""
    max_pair_count: int = 1
    decimal_count: int = 9
    gross_error_rate: float = 0.0
    bias: float = 0.1
    slope: float = 1.0
    """Multiplies the model's value with its error, as Passing-Bablok regression assumes."""
    integer_scale: int = 0
    """If positive, the values are multiplied by it and rounded to whole numbers."""
    comparison_kind: str = "single"
    """`paired` or `unpaired` for the difference from a second model."""
    second_error_factor: float = 1.4
    """The SD of the second model's errors over that of the first."""
    has_constant_second_sd: bool = False
    """Whether a paired second model has errors of constant SD, with the variance that they would have otherwise."""

    def format_description(self):
        parts = [f"{self.subject_count} subjects", f"{self.distribution} values", f"error SD {self.error_sd}"]
        parts += [f"bias {self.bias}"]
        parts += ["constant CV"] if self.is_proportional else []
        parts += [f"1 to {self.max_pair_count} pairs each"] if self.max_pair_count > 1 else []
        parts += [f"rounded to {self.decimal_count} decimals"] if self.decimal_count < 9 else []
        parts += [f"{self.gross_error_rate:.0%} of errors 6 times larger"] if self.gross_error_rate else []
        parts += [f"slope {self.slope}"] if self.slope != 1 else []
        parts += [f"times {self.integer_scale} in whole numbers"] if self.integer_scale else []
        if self.comparison_kind != "single":
            parts += [f"{self.comparison_kind} comparison with {self.second_error_factor} times the error"]
        parts += ["second model with constant SD"] if self.has_constant_second_sd else []
        return ", ".join(parts)


def transform_scores(distribution, scores):
    """Return the true values that correspond to standard normal `scores`."""
    return {
        "normal": 3 + 0.7 * scores,
        "uniform": 1 + 4 * special.ndtr(scores),
        "exponential": -2 * special.log_ndtr(scores) + 0.5,
        "lognormal": 3 * np.exp(0.35 * scores),
    }[distribution]


@cache
def compute_root_mean_square(distribution):
    scores, weights = special.roots_hermitenorm(60)
    return np.sqrt(np.average(transform_scores(distribution, scores) ** 2, weights=weights))


def draw_pairs(setting, rng):
    """Return the unit, the true value with a mean near 3, and the equal errors of the reference and the model."""
    unit = np.repeat(
        np.arange(setting.subject_count), rng.integers(setting.max_pair_count, size=setting.subject_count) + 1
    )
    scores = rng.normal(size=(3, len(unit)))
    if setting.max_pair_count > 1:
        scores = (scores + rng.normal(size=(3, setting.subject_count))[:, unit]) / np.sqrt(2)
    values = transform_scores(setting.distribution, scores[0])
    errors = setting.error_sd * scores[1:] * (values / 3 if setting.is_proportional else 1)
    errors *= np.where(rng.random(errors.shape) < setting.gross_error_rate, 6, 1)
    return unit, values, errors


def build_sample(setting, unit, values, errors):
    pairs = (values + errors) * [[1], [setting.slope]] + [[0], [setting.bias]]
    x, y = (pairs * setting.integer_scale).round() if setting.integer_scale else pairs.round(setting.decimal_count)
    return Sample(truth=x, output=y, unit=unit)


def draw_samples(setting, rng):
    """Return the sample of the model and, for a comparison, that of the second model."""
    unit, values, errors = draw_pairs(setting, rng)
    first = build_sample(setting, unit, values, errors)
    if setting.comparison_kind == "single":
        return (first,)
    if setting.comparison_kind == "paired":
        # Half of the error variance is shared between the models.
        error_sd = setting.error_sd * (values / 3 if setting.is_proportional else 1)
        second_errors = (errors[1] + rng.normal(0, error_sd, len(unit))) / np.sqrt(2)
        if setting.has_constant_second_sd and setting.is_proportional:
            second_errors *= compute_root_mean_square(setting.distribution) / values
        return first, build_sample(setting, unit, values, [errors[0], setting.second_error_factor * second_errors])
    unit, values, errors = draw_pairs(setting, rng)
    return first, build_sample(
        setting, unit + setting.subject_count, values, errors * [[1], [setting.second_error_factor]]
    )


@cache
def compute_true_values(setting):
    """Return the population value of each metric that `setting` measures.

    A line is that of the unrounded values, which is the subject of a claim. Rounding can move the population's own
    Passing-Bablok slope to exactly 1. The other metrics describe the values as recorded.
    """
    samples = draw_samples(setting._replace(subject_count=choose_size(1_000_000, 2_000)), np.random.default_rng(0))
    coefficients = {"slope": setting.slope, "intercept": setting.bias * (setting.integer_scale or 1)}
    true_values = {}
    for name in METHODS_BY_METRIC:
        if len(samples) == 1 and METRICS[name].ideal is not None:
            true_values[name] = coefficients[name.rpartition("_")[2]]
        elif METRICS[name].family not in PASSING_BABLOK_FAMILIES:
            first, *others = (METRICS[name].build_statistic(sample).estimate for sample in samples)
            true_values[name] = first - sum(others)
    return true_values


def build_target(setting, name, true_value):
    textbook, *candidates = METHODS_BY_METRIC[name]
    # Deming regression is given the population's error ratio, in which rounding adds 1/12 to each variance.
    rounding = 1 / 12 / (setting.error_sd * setting.integer_scale) ** 2 if setting.integer_scale else 0
    parameters = {"error_ratio": (1 + rounding) / (setting.slope**2 + rounding)} if name.startswith("deming") else {}
    return Target(name, true_value, "" if setting.max_pair_count > 1 else textbook, tuple(candidates), parameters)


def run_trial(setting, rng):
    samples = draw_samples(setting, rng)
    cases = [(build_target(setting, name, value), samples) for name, value in compute_true_values(setting).items()]
    return evaluate_targets(cases, rng, clustered=setting.max_pair_count > 1)


def run_pooling_trial(site_count, mean_size, proportion, tau, rng):
    """Draw sites of unequal size whose logits are normal around that of `proportion`."""
    metric, method = METRICS["sensitivity"], get_methods(MethodSelector("proportion", False))["wilson"]
    sizes = rng.integers(mean_size // 2, 3 * mean_size // 2 + 1, site_count)
    rates = special.expit(special.logit(proportion) + tau * rng.normal(size=site_count))
    samples = [
        Sample(truth=np.ones(size, bool), output=rng.random(size) < rate, unit=end - size + np.arange(size))
        for size, end, rate in zip(sizes, sizes.cumsum(), rates, strict=True)
    ]
    estimands = [Estimand(metric, method, (sample,)) for sample in samples]
    results = evaluate_estimands(estimands, Resampling(np.zeros(0, np.intp), 0, 0))
    pooled = pool_levels({str(index): result for index, result in enumerate(results)}, 0.95)
    distance = Side.ABOVE * (proportion - pooled.lower)
    trial = Trial((distance < 0,), (distance,), pooled.upper - pooled.lower)
    return {Key("pooled sensitivity", "hartung_knapp", is_textbook=True): trial}


def build_cell(setting):
    return Cell(setting.format_description(), partial(run_trial, setting), is_stress=setting.gross_error_rate > 0)


def build_pooling_cell(site_count, mean_size, proportion, tau):
    description = f"{site_count} sites of about {mean_size}, proportion {proportion}, tau {tau}"
    return Cell(description, partial(run_pooling_trial, site_count, mean_size, proportion, tau))


GROUP = Group(
    selection=[
        build_cell(Setting(50)),
        build_cell(Setting(60, "uniform", is_proportional=True)),
        build_cell(Setting(100, "lognormal", is_proportional=True)),
        build_cell(Setting(90, "exponential", 0.1, bias=0)),
        build_cell(Setting(30, max_pair_count=5)),
        build_cell(Setting(80, error_sd=0.35)),
        build_cell(Setting(50, "uniform", 0.2, decimal_count=1)),
        build_cell(Setting(70, "lognormal", 0.2, bias=0)),
        build_cell(Setting(120, "uniform", 0.15, is_proportional=True)),
        build_cell(Setting(50, "lognormal", 0.3, is_proportional=True)),
        build_cell(Setting(150, "exponential", 0.12, decimal_count=2)),
        build_cell(Setting(35, "uniform", 0.3, max_pair_count=4)),
        build_cell(Setting(100, gross_error_rate=0.02)),
        build_pooling_cell(5, 100, 0.8, 0.3),
        build_pooling_cell(12, 60, 0.85, 0.5),
        build_cell(Setting(80, error_sd=0.1, slope=1.03, integer_scale=15)),
        build_cell(Setting(50, "uniform", 0.15, slope=1.01, integer_scale=6)),
        build_cell(Setting(60, error_sd=0.15, bias=0, integer_scale=10)),
        build_cell(Setting(400, error_sd=0.1, bias=0, slope=1.005, integer_scale=8)),
        build_cell(Setting(30, "lognormal", is_proportional=True, max_pair_count=4, slope=1.02, integer_scale=8)),
    ],
    reporting=[
        replace(cell, replicates=4000)
        for cell in (
            build_cell(Setting(65, error_sd=0.3, bias=0.05)),
            build_cell(Setting(55, "uniform", 0.25, decimal_count=1, bias=0.2)),
            build_cell(Setting(85, "lognormal", 0.25, bias=0.05)),
            build_cell(Setting(50, "uniform", 0.2, is_proportional=True, bias=0.05)),
            build_cell(Setting(110, "uniform", 0.3, is_proportional=True, bias=0.15)),
            build_cell(Setting(50, "lognormal", 0.35, is_proportional=True, bias=0.15)),
            build_cell(Setting(130, "exponential", 0.15, decimal_count=2, bias=0.05)),
            build_cell(Setting(90, error_sd=0.12, bias=0, slope=1.04, integer_scale=12)),
            build_cell(Setting(50, "lognormal", 0.2, bias=0.05, slope=0.98, integer_scale=7)),
            build_cell(Setting(32, "uniform", 0.25, max_pair_count=6, bias=0.05)),
            build_cell(Setting(36, "lognormal", 0.2, is_proportional=True, max_pair_count=3, integer_scale=10)),
            build_cell(Setting(90, error_sd=0.3, gross_error_rate=0.02)),
            build_pooling_cell(6, 80, 0.9, 0.4),
            build_pooling_cell(15, 50, 0.75, 0.6),
        )
    ],
)
