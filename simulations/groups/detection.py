"""Lesion detection: one system, and two on the same cases.

Scores come from a binormal search model, which is not the model that `plan` draws from: a lesion is marked with some
probability, and each case has a difficulty and a gamma-distributed rate of false positives.
"""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from benchmarks.measure import choose_size
from planlock.catalogue.detection import MARGIN_METHOD
from planlock.catalogue.metrics import METRICS
from planlock.stats.detection.metrics import UNMARKED, build_detection_sample
from planlock.stats.ragged import RaggedArray
from simulations.harness import Cell, Group, Target, evaluate_targets

METRIC_PARAMETERS = {
    "lesion_sensitivity": {},
    "false_positives_per_case": {},
    "sensitivity_at_false_positives": {"target": 0.5},
    "cpm": {},
    "afroc": {},
    "wafroc": {},
}
_CANDIDATES = ("rao_scott", "mover")


@dataclass(frozen=True)
class Setting:
    diseased_count: int
    normal_count: int
    separation: float
    marked_quantile: float = -1.3
    """The latent value below which a lesion is not marked."""
    extra_lesions: float = 0.7
    lesion_correlation: float = 0.3
    false_positive_rate: float = 2.0
    dispersion: float = 0.5
    rating_step: float = 0.0
    """Above 0, scores are rounded to multiples of it."""
    second_shift: float | None = None
    """For a paired comparison: how much higher the first system's lesions lie."""
    system_correlation: float = 0.7
    failure_rate: float = 0.0
    """The proportion of cases in which every lesion is missed and there are 20 times as many false positives."""


def draw_samples(setting, rng, scale=1, shifts=None):
    """Return the sample of each system, with `scale` times the setting's cases. `shifts` replace the setting's."""
    if shifts is None:
        shifts = (0.0,) if setting.second_shift is None else (setting.second_shift, 0.0)
    has_lesion = np.repeat([True, False], [setting.diseased_count * scale, setting.normal_count * scale])
    case_count, is_paired = len(has_lesion), len(shifts) > 1
    lesion_counts = has_lesion * rng.geometric(1 / (1 + setting.extra_lesions), case_count)
    lesion_cases, icc = np.repeat(np.arange(case_count), lesion_counts), setting.lesion_correlation
    has_failed = rng.random(case_count) < setting.failure_rate
    rates = setting.false_positive_rate * rng.gamma(1 / setting.dispersion, setting.dispersion, case_count)
    rates *= np.where(has_failed, 20, 1)

    def draw_latent():
        return icc**0.5 * rng.normal(size=case_count)[lesion_cases] + (1 - icc) ** 0.5 * rng.normal(
            size=len(lesion_cases)
        )

    def draw_false_positives(fraction):
        cases = np.repeat(np.arange(case_count), rng.poisson(rates * fraction))
        return cases, rng.normal(size=len(cases))

    def round_scores(scores):
        return np.round(scores / setting.rating_step) if setting.rating_step else scores

    shared = setting.system_correlation if is_paired else 0.0
    shared_latent, shared_false_positives, samples = draw_latent(), draw_false_positives(shared), []
    for shift in shifts:
        latent = shift + shared**0.5 * shared_latent + (1 - shared) ** 0.5 * draw_latent()
        is_marked = (latent > setting.marked_quantile) & ~has_failed[lesion_cases]
        lesions = RaggedArray(
            lesion_counts, np.where(is_marked, round_scores(setting.separation + 1.3 * latent), UNMARKED)
        )
        own_false_positives = draw_false_positives((1 - shared) * (1 + shift))
        cases, scores = map(np.concatenate, zip(shared_false_positives, own_false_positives, strict=True))
        false_positives = RaggedArray.from_row_indices(cases, round_scores(scores), case_count)
        samples.append(build_detection_sample(has_lesion, lesions, false_positives, np.arange(case_count)))
    return tuple(samples)


@cache
def compute_true_values(setting):
    scale = choose_size(200_000, 1_000) // min(setting.diseased_count, setting.normal_count)
    samples = draw_samples(setting, np.random.default_rng(1), scale)
    estimates = {
        name: [METRICS[name].build_statistic(sample, **parameters).estimate for sample in samples]
        for name, parameters in METRIC_PARAMETERS.items()
    }
    return {name: values[0] - sum(values[1:]) for name, values in estimates.items()}


def run_trial(setting, rng):
    samples, true_values = draw_samples(setting, rng), compute_true_values(setting)
    kind = "paired" if len(samples) == 2 else "single"
    targets = []
    for name, parameters in METRIC_PARAMETERS.items():
        # A true difference other than 0 is the null value only of a hypothesis with a margin.
        has_margin = bool(setting.second_shift)
        default = MARGIN_METHOD if has_margin and METRICS[name].input_kind == "scored_marks" else ""
        truth = 0.0 if setting.second_shift == 0 else true_values[name]
        label = f"{name}, {kind}" + (" with a margin" if has_margin else "")
        targets.append(Target(name, truth, "jackknife", _CANDIDATES, parameters, label=label, default=default))
    return evaluate_targets([(target, samples) for target in targets], rng, comparison_kind=kind)


def run_false_positive_trial(setting, rng):
    name = "false_positives_per_case"
    target = Target(name, compute_true_values(setting)[name], "jackknife", label=f"{name}, replication")
    return evaluate_targets([(target, draw_samples(setting, rng))])


def build_cell(description, setting, replicates, is_stress=False, run=run_trial):
    description = f"{setting.diseased_count} + {setting.normal_count} cases, {description}"
    return Cell(description, partial(run, setting), replicates, is_stress)


_SINGLE_SETTINGS = {
    "moderate": Setting(70, 50, 1.8, -1.1, 1.0, 0.2, 3.0, 0.3),
    "accurate": Setting(55, 150, 3.0, -1.7, 0.4, 0.5, 0.6, 1.0),
    "ratings": Setting(100, 100, 2.0, -0.9, 0.5, 0.4, 0.8, 0.6, 0.8),
    "large clusters": Setting(50, 70, 2.5, -1.5, 3.0, 0.5, 6.0, 0.8),
}

GROUP = Group(
    selection=[
        build_cell("moderate", Setting(50, 50, 1.5), 1000),
        build_cell("accurate", Setting(50, 100, 3.2, -1.8, false_positive_rate=0.4, dispersion=1.5), 1000),
        build_cell("ratings, large clusters", Setting(60, 60, 2.2, -1.4, 2.0, 0.6, 4.0, 1.0, 1.0), 1000),
        *(build_cell(description, setting, 2000) for description, setting in _SINGLE_SETTINGS.items()),
        *(
            build_cell(f"{description}, replication", setting, 20_000, run=run_false_positive_trial)
            for description, setting in _SINGLE_SETTINGS.items()
        ),
        build_cell("2% gross failures", Setting(50, 50, 3.0, -2.2, failure_rate=0.02), 2000, is_stress=True),
        build_cell("paired", Setting(50, 50, 1.8, second_shift=0.3), 1000),
        build_cell("paired, accurate and worse", Setting(60, 100, 3.2, -1.9, 0.5, 0.3, 0.6, 1.5, 0, -0.3, 0.9), 1000),
        build_cell("paired, much worse", Setting(50, 50, 3.0, -2.0, 0.5, 0.3, 1.0, 1.0, 0, -0.5, 0.9), 1000),
        build_cell("paired", Setting(80, 60, 2.0, -1.2, 1.0, 0.4, 1.5, 0.7, 0, 0.2, 0.6), 2000),
        build_cell("paired, ratings and worse", Setting(50, 80, 2.8, -1.7, 0.6, 0.3, 1.0, 1.0, 0.8, -0.25, 0.85), 2000),
        build_cell("paired and equal", Setting(50, 50, 2.6, -1.5, 0.8, 0.3, 1.0, 1.0, 0, 0.0, 0.8), 2000),
        build_cell("paired, large clusters", Setting(50, 60, 2.5, -1.5, 3.0, 0.6, 3.0, 0.8, 0, -0.5, 0.8), 2000),
        build_cell("paired, nested", Setting(50, 60, 2.6, -1.5, 0.7, 0.3, 1.0, 0.8, 0, -0.5, 1.0), 2000),
        build_cell("paired, accurate and close", Setting(60, 60, 3.0, -1.8, 1.0, 0.4, 1.5, 0.8, 0, -0.1, 0.7), 2000),
        build_cell("paired", Setting(70, 70, 1.9, -1.15, 0.9, 0.35, 1.8, 0.6, 0, 0.25, 0.65), 2000),
        build_cell(
            "paired, ratings and worse", Setting(55, 70, 2.7, -1.65, 0.5, 0.35, 1.2, 0.9, 0.7, -0.2, 0.85), 2000
        ),
        build_cell("paired and equal", Setting(55, 55, 2.7, -1.55, 0.7, 0.35, 0.9, 1.1, 0, 0.0, 0.8), 2000),
        build_cell("paired, accurate and worse", Setting(65, 90, 3.1, -1.9, 0.6, 0.4, 0.7, 1.3, 0, -0.4, 0.9), 2000),
        build_cell("paired, large clusters", Setting(55, 55, 2.3, -1.35, 2.6, 0.55, 3.5, 0.9, 0, -0.4, 0.8), 2000),
        build_cell("paired, nested", Setting(90, 70, 2.8, -1.4, 0.2, 0.3, 0.8, 1.0, 0, -0.35, 1.0), 2000),
        build_cell("paired, nested, single lesions", Setting(200, 60, 2.8, -1.8, 0, 0.3, 0.8, 1.0, 0, -0.3, 1.0), 4000),
    ],
    reporting=[
        build_cell("moderate", Setting(60, 55, 1.7, -1.2, 0.9, 0.25, 2.5, 0.4), 4000),
        build_cell("accurate", Setting(52, 130, 3.1, -1.75, 0.5, 0.45, 0.5, 1.2), 4000),
        build_cell("ratings", Setting(90, 110, 2.1, -1.0, 0.6, 0.35, 0.9, 0.7, 0.9), 4000),
        build_cell("large clusters", Setting(55, 60, 2.4, -1.45, 2.8, 0.55, 5.0, 0.9), 4000),
        build_cell("paired", Setting(75, 65, 2.0, -1.25, 0.8, 0.3, 1.6, 0.7, 0, 0.3, 0.6), 4000),
        build_cell(
            "paired, ratings and worse", Setting(52, 75, 2.75, -1.6, 0.55, 0.3, 1.1, 1.0, 0.75, -0.22, 0.85), 4000
        ),
        build_cell("paired and equal", Setting(58, 52, 2.65, -1.6, 0.75, 0.3, 1.0, 1.0, 0, 0.0, 0.8), 4000),
        build_cell(
            "paired, accurate and worse", Setting(62, 95, 3.15, -1.85, 0.55, 0.35, 0.65, 1.4, 0, -0.35, 0.9), 4000
        ),
        build_cell("paired, large clusters", Setting(52, 58, 2.4, -1.4, 2.8, 0.55, 3.2, 0.85, 0, -0.45, 0.8), 4000),
        build_cell("paired, nested", Setting(80, 65, 2.7, -1.45, 0.3, 0.3, 0.9, 0.9, 0, -0.4, 1.0), 4000),
        build_cell(
            "paired, nested, single lesions", Setting(300, 80, 2.9, -1.9, 0, 0.3, 0.7, 1.0, 0, -0.25, 1.0), 4000
        ),
        build_cell("3% gross failures", Setting(50, 60, 2.9, -2.1, failure_rate=0.03), 4000, is_stress=True),
        build_cell(
            "paired, few cases", Setting(15, 20, 2.4, -1.4, 1.5, 0.5, 1.5, 0.8, 0, -0.5, 0.85), 4000, is_stress=True
        ),
    ],
)
