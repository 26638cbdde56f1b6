"""Cells of the simulation study, and the measurement of type I error, power, width and sample size ratio.

One set of draws serves all four. The population stays fixed and the null value varies: a test rejects a null value
exactly when the confidence limit excludes it, so the distribution of the limit is the whole power curve.
"""

import itertools
import math
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from benchmarks.measure import choose_size
from planlock.catalogue.methods import get_methods
from planlock.catalogue.metrics import METRICS
from planlock.catalogue.specs import MethodSelector, Metric, Side
from planlock.stats.infer import Estimand, Resampling, evaluate_estimands

ALPHA = 0.025
RESAMPLES = 1000
_SMOKE_REPLICATES = 2
# Powers around 80%, whose average smooths the steps of a discrete method.
_POWER_LEVELS = np.linspace(0.75, 0.85, 11)


class Key(NamedTuple):
    quantity: str
    method: str
    is_default: bool = True
    is_textbook: bool = False


class Trial(NamedTuple):
    """The result of one method in one simulated study. The tuples have one element for each side of a claim."""

    type_i_errors: tuple[bool, ...]
    limit_distances: tuple[float, ...] = ()
    """How far the one-sided limit lies on the unfavourable side of the true value; infinite without an interval."""
    width: float = math.nan
    is_withheld: bool = False


class Measurement(NamedTuple):
    """The operating characteristics of one method in one cell. NaN where one does not apply."""

    replicates: int
    """0 for exact enumeration."""
    type_i_error: float
    """On the side where it is higher."""
    power: float
    """Against the null value at which the textbook method has 80% power."""
    median_width: float
    size_ratio: float
    """(d / d of the textbook method)², where d is the distance from the truth that is detected with 80% power."""
    withheld_fraction: float


@dataclass(frozen=True)
class Target:
    """A metric, its true value, and the methods to measure beside its default."""

    metric: str | Metric
    """A catalogue name, or the entry itself for a derived one (a survival metric, an average over readers)."""
    truth: float
    textbook: str = ""
    """The name of the method that a reviewer expects. Power and the size ratio are relative to it."""
    candidates: tuple[str, ...] = ()
    """Further method names. They run on the selection grid only."""
    parameters: Mapping[str, object] = field(default_factory=dict)
    scale: str = "difference"
    sides: tuple[Side, ...] = ()
    """The sides on which a claim can be made. By default the metric's better side, or both where it has none."""
    label: str = ""
    default: str = ""
    """The default's name, where the plan selects another than the catalogue's first."""
    selector_fields: Mapping[str, object] = field(default_factory=dict)
    """Further fields of `MethodSelector`, such as `readers` or `weighted`."""

    def get_metric(self):
        return METRICS[self.metric] if isinstance(self.metric, str) else self.metric

    def get_sides(self):
        return (
            self.sides or {"higher": (Side.ABOVE,), "lower": (Side.BELOW,), None: tuple(Side)}[self.get_metric().better]
        )


@dataclass(frozen=True)
class Cell:
    setting: str
    """A description that is unique in its grid. With the grid's name it seeds the generator."""
    run_trial: Callable[..., Mapping[Key, Trial]]
    """Takes a random generator, draws one study and evaluates it."""
    replicates: int = 2000
    is_stress: bool = False
    """Whether the population is outside the regular cells, in which type I error must be at most 4%."""
    enumerate_outcomes: Callable[[], Iterable[tuple[float, object]]] | None = None
    """For exact enumeration: yields (probability, outcome). `run_trial` then takes an outcome."""


@dataclass(frozen=True, kw_only=True)
class Group:
    """The `GROUP` of a module in `simulations.groups`."""

    selection: Sequence[Cell]
    """The grid on which defaults are chosen."""
    reporting: Sequence[Cell]
    """A grid of other settings, run after the choice. Published figures come from it."""


class _RunState:
    includes_candidates = True


def evaluate_targets(target_samples, rng=None, *, clustered=False, comparison_kind="single"):
    """Return the trials of one study, by the product's own code, from pairs of a `Target` and its tuple of samples."""
    cases = []
    for target, samples in target_samples:
        metric = target.get_metric()
        family = metric.get_family(target.parameters)
        selector_fields = {"bounded": metric.is_bounded, **target.selector_fields}
        methods = get_methods(MethodSelector(family, clustered, comparison_kind, target.scale, **selector_fields))
        default = target.default or next(iter(methods))
        candidates = [name for name in target.candidates if name in methods and _RunState.includes_candidates]
        for name in dict.fromkeys(filter(None, (default, target.textbook, *candidates))):
            key = Key(target.label or metric.name, name, name == default, name == target.textbook)
            paired = comparison_kind == "paired"
            cases.append(
                (key, target, Estimand(metric, methods[name], samples, target.parameters, target.scale, paired))
            )
    estimands = [estimand for _, _, estimand in cases]
    unit_count = 1 + max(int(sample.unit.max(initial=0)) for estimand in estimands for sample in estimand.samples)
    resampling = Resampling(np.zeros(unit_count, np.intp), RESAMPLES, int(rng.integers(2**31)) if rng else 0)
    results = evaluate_estimands(estimands, resampling)
    return {
        key: build_trial(result.inference, target.truth, target.get_sides())
        for (key, target, _), result in zip(cases, results, strict=True)
    }


def build_trial(inference, truth, sides):
    """Return the `Trial` of an `Inference`, or of None for a withheld interval."""
    if inference is None:
        return Trial((False,) * len(sides), (math.inf,) * len(sides), is_withheld=True)
    limits = {side: inference.limit(ALPHA, side) for side in Side}
    distances = tuple(side * (truth - limits[side]) for side in sides)
    return Trial(tuple(distance < -1e-12 for distance in distances), distances, limits[Side.BELOW] - limits[Side.ABOVE])


def measure_cell(cell, grid, replicate_fraction=1.0):
    """Return the `Measurement` of each `Key` in `cell`, which belongs to the grid named `grid`."""
    _RunState.includes_candidates = grid == "selection"
    if cell.enumerate_outcomes:
        replicates = 0
        outcomes = itertools.islice(cell.enumerate_outcomes(), choose_size(None, _SMOKE_REPLICATES))
    else:
        replicates = choose_size(math.ceil(cell.replicates * replicate_fraction), _SMOKE_REPLICATES)
        outcomes = [(1.0, np.random.default_rng(zlib.crc32(f"{grid} {cell.setting}".encode())))] * replicates
    weights, trials = defaultdict(list), defaultdict(list)
    for weight, outcome in outcomes:
        for key, trial in cell.run_trial(outcome).items():
            weights[key].append(weight)
            trials[key].append(trial)
    textbook_distances = {
        key.quantity: _compute_detectable_distances(trials[key], weights[key]) for key in trials if key.is_textbook
    }
    return {
        key: _summarise_trials(trials[key], np.array(weights[key]), textbook_distances.get(key.quantity), replicates)
        for key in trials
    }


def _compute_detectable_distances(trials, weights):
    """Return, as power levels × sides, the distance from the truth of the null value rejected with that power."""
    distances = np.array([trial.limit_distances for trial in trials])
    if not distances.size:
        return None
    return np.quantile(distances, _POWER_LEVELS, axis=0, weights=weights, method="inverted_cdf")


def _summarise_trials(trials, weights, textbook_distances, replicates):
    type_i_error = np.average([trial.type_i_errors for trial in trials], axis=0, weights=weights).max()
    widths = np.array([trial.width for trial in trials])
    has_width = ~np.isnan(widths)
    median_width = power = size_ratio = math.nan
    if has_width.any():
        median_width = np.quantile(widths[has_width], 0.5, weights=weights[has_width], method="inverted_cdf")
    if textbook_distances is not None and np.isfinite(textbook_distances).all():
        distances = np.array([trial.limit_distances for trial in trials])
        rejections = (distances[:, None] <= textbook_distances).mean(axis=1)
        power = np.average(rejections, axis=0, weights=weights).min()
        with np.errstate(divide="ignore", invalid="ignore"):
            ratios = _compute_detectable_distances(trials, weights).mean(axis=0) / textbook_distances.mean(axis=0)
        size_ratio = ratios.max() ** 2
    withheld_fraction = np.average([trial.is_withheld for trial in trials], weights=weights)
    return Measurement(replicates, *map(float, (type_i_error, power, median_width, size_ratio, withheld_fraction)))
