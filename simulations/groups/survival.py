"""Time-to-event metrics, with about 50 to 60 events by the horizon: one model, two paired models and two arms."""

from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
from scipy import special

from benchmarks.measure import choose_size
from planlock.catalogue.methods import get_conventional_method
from planlock.catalogue.metrics import get_metrics
from planlock.catalogue.specs import MethodSelector, Side
from planlock.catalogue.survival import HAZARD_RATIOS
from planlock.stats.scales import compute_contrast
from planlock.stats.statistic import Sample
from simulations.harness import Cell, Group, Target, evaluate_targets

HORIZON = 1.0
METRICS = get_metrics("survival") | {"fine_gray": HAZARD_RATIOS["subdistribution"]}
CANDIDATES = ("ipcw_logit", "ipcw_t", "ipcw_wald", "cox_robust")
SINGLE = (
    *("harrell_c", "uno_c", "auc", "brier", "observed_expected", "calibration_slope"),
    *("sensitivity", "specificity", "ppv", "npv", "net_benefit", "cumulative_incidence", "rmst"),
)
PAIRED = ("harrell_c", "auc", "brier", "sensitivity", "net_benefit")
UNPAIRED = ("hazard_ratio", "fine_gray", "cumulative_incidence", "rmst")


@dataclass(frozen=True)
class Setting:
    """Weibull times with the hazard `rate` exp(`effect` x) at the horizon, for a standard normal or bimodal x."""

    size: int
    rate: float
    effect: float
    censoring: tuple[float, float]
    """The range of the uniform censoring times."""
    threshold: float = 0.3
    shape: float = 1.0
    competing_rate: float = 0.0
    cluster_size: int = 1
    """The mean size of clusters of unequal size, which share a frailty and part of x."""
    has_ties: bool = False
    is_bimodal: bool = False


def draw_study(setting, size, rng):
    """Return the samples of two models' risks, and each row's arm. The test arm has a hazard ratio of 0.7."""
    cluster = np.arange(size)
    x, frailty = rng.normal(size=size), 0.0
    if setting.cluster_size > 1:
        cluster = np.repeat(cluster, 1 + rng.poisson(setting.cluster_size - 1, size))
        x = 0.5 * x[cluster] + 0.85 * rng.normal(size=len(cluster))
        frailty = 0.4 * rng.normal(size=size)[cluster]
    row_count, is_test_arm = len(cluster), cluster % 2 == 0
    if setting.is_bimodal:
        x = 0.6 * x + rng.choice([-0.8, 0.8], row_count)
    hazard = setting.rate * np.exp(setting.effect * x + frailty) * np.where(is_test_arm, 0.7, 1.0)
    times = np.array(
        [
            rng.uniform(*setting.censoring, row_count),
            (rng.exponential(size=row_count) / hazard) ** (1 / setting.shape),
            rng.exponential(size=row_count) / (setting.competing_rate or 1e-12),
        ]
    )
    scores = [x, 0.85 * x + 0.5 * rng.normal(size=row_count)]
    time = times.min(axis=0)
    if setting.has_ties:
        time, scores = np.ceil(time * 12) / 12 - 1 / 24, [np.round(2 * score) / 2 for score in scores]
    risks = [special.expit(np.log(setting.rate) + 1.1 * setting.effect * score) for score in scores]
    sample = Sample(truth=times.argmin(axis=0), output=risks[0], unit=cluster, columns=frozendict(time=time))
    return sample, replace(sample, output=risks[1]), is_test_arm


def list_estimands(setting, study, comparison_kind):
    """Return the name, the samples and the parameters of each metric of `comparison_kind`."""
    first, second, is_test_arm = study
    names, samples = {
        "single": (SINGLE, (first,)),
        "paired": (PAIRED, (first, second)),
        "unpaired": (UNPAIRED, (first.subset(is_test_arm), first.subset(~is_test_arm))),
    }[comparison_kind]
    results = tuple(replace(sample, output=sample.output >= setting.threshold) for sample in samples)
    values = {"horizon": HORIZON, "risk_threshold": setting.threshold}
    return [
        (
            name,
            results if METRICS[name].input_kind == "call" else samples,
            {key: values[key] for key in METRICS[name].required_parameters},
        )
        for name in names
        if name != "fine_gray" or setting.competing_rate
    ]


@cache
def build_targets(setting):
    """Return each `Target` by comparison kind and name. True values come from one study of 400,000 rows."""
    study = draw_study(setting, choose_size(400_000, 2_000) // setting.cluster_size, np.random.default_rng(0))
    targets, is_clustered = {}, setting.cluster_size > 1
    for kind in ("single", "paired", "unpaired"):
        for name, samples, parameters in list_estimands(setting, study, kind):
            metric = METRICS[name]
            scale = "ratio" if metric.joint_fit else "difference"
            if metric.joint_fit:
                statistics = [metric.build_joint_statistic(*samples, scale)]
            else:
                statistics = [metric.build_statistic(sample, **parameters) for sample in samples]
            truth = float(compute_contrast([statistic.estimate for statistic in statistics], scale))
            textbook = get_conventional_method(MethodSelector(metric.family, is_clustered, kind, scale)).name
            sides = () if kind == "single" and name != "cumulative_incidence" else tuple(Side)
            label = name if kind == "single" else f"{name}, {kind}"
            targets[kind, name] = Target(metric, truth, textbook, CANDIDATES, parameters, scale, sides, label)
    return targets


def run_trial(setting, rng):
    study, targets, trials = draw_study(setting, setting.size, rng), build_targets(setting), {}
    for kind in ("single", "paired", "unpaired"):
        pairs = [(targets[kind, name], samples) for name, samples, _ in list_estimands(setting, study, kind)]
        trials |= evaluate_targets(pairs, clustered=setting.cluster_size > 1, comparison_kind=kind)
    return trials


def build_cells(settings):
    return [Cell(description, partial(run_trial, setting)) for description, setting in settings.items()]


GROUP = Group(
    selection=build_cells(
        {
            "70% censored, 220 rows": Setting(220, 0.36, 0.9, (0.0, 1.6)),
            "strong score, little censoring, 150 rows": Setting(150, 0.3, 2.0, (0.8, 4.0)),
            "competing events and ties, 500 rows": Setting(
                500, 0.16, 0.7, (0.2, 2.5), 0.15, competing_rate=0.5, has_ties=True
            ),
            "30 clusters of 8": Setting(30, 0.3, 1.0, (0.3, 2.0), cluster_size=8),
        }
    ),
    reporting=build_cells(
        {
            "70% censored, rising hazard, 190 rows": Setting(190, 0.45, 1.2, (0.1, 1.7), 0.35, shape=1.5),
            "85% censored, bimodal score, 480 rows": Setting(480, 0.15, 0.8, (0.2, 1.5), 0.15, is_bimodal=True),
            "no censoring by the horizon, strong score, 130 rows": Setting(130, 0.45, 1.7, (1.5, 3.0), 0.4),
            "competing events and ties, falling hazard, 300 rows": Setting(
                300, 0.24, 1.0, (0.0, 3.0), 0.2, shape=0.8, competing_rate=0.3, has_ties=True
            ),
            "35 clusters of 6, competing events": Setting(
                35, 0.36, 0.8, (0.4, 2.2), 0.35, competing_rate=0.15, cluster_size=6
            ),
        }
    ),
)
