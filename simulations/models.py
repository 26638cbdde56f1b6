"""Synthetic populations with two models, and cells that evaluate the first alone or compare it with the second."""

import math
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np
from scipy import special
from sklearn.datasets import load_breast_cancer

from benchmarks.measure import choose_size
from planlock.catalogue.specs import Side
from planlock.stats.statistic import Sample
from simulations.harness import Cell, Target, evaluate_targets
from simulations.populations import SamplingDesign, join_descriptions


@dataclass(frozen=True)
class Population:
    design: SamplingDesign
    """Of each arm, where there are two."""
    layout: Literal["single", "paired", "arms", "shared"] = "single"
    """With `shared`, each row of a subject falls on either side at random."""
    correlation: float = 0.5
    """Between the two models' latent values."""

    def draw_latent(self, rng, unit):
        """Return standard normal values as models × rows."""
        first, noise = (self.design.draw_normals(rng, unit) for _ in range(2))
        return np.array([first, self.correlation * first + math.sqrt(1 - self.correlation**2) * noise])

    def draw_rows(self, rng, unit):
        """Return each row's reference value and, for each input kind, the outputs as models × rows."""
        raise NotImplementedError

    def draw_samples(self, rng):
        """Return, for each input kind, the tuple of one or two samples."""
        arm_count = 2 if self.layout == "arms" else 1
        unit = replace(self.design, subject_count=arm_count * self.design.subject_count).draw_units(rng)
        truth, outputs = self.draw_rows(rng, unit)
        selections = [slice(None)] * (1 if self.layout == "single" else 2)
        if self.layout in ("arms", "shared"):
            is_first = unit % 2 == 0 if self.layout == "arms" else rng.random(len(unit)) < 0.5
            selections = [is_first, ~is_first]
        return {
            input_kind: tuple(
                Sample(truth=truth[rows], output=output[rows], unit=unit[rows])
                for output, rows in zip(model_outputs, selections, strict=False)
            )
            for input_kind, model_outputs in outputs.items()
        }

    def format_values(self, values):
        return " and ".join(map(str, values[: 1 if self.layout == "single" else 2]))

    def __str__(self):
        layouts = {"paired": f"paired, r {self.correlation}", "arms": "two arms", "shared": "subjects on both sides"}
        return join_descriptions(str(self.design), layouts.get(self.layout))


@dataclass(frozen=True, kw_only=True)
class Events(Population):
    """An event in each row, where a latent normal value is below its quantile."""

    proportions: tuple[float, ...]
    size_effect: float = 0.0
    """The increase of the latent value for each row of a subject above the usual 4, so that large subjects do worse."""

    def draw_rows(self, rng, unit):
        latent = self.draw_latent(rng, unit) + self.size_effect * (np.bincount(unit)[unit] - 4)
        events = latent < special.ndtri(self.proportions)[:, None]
        return np.ones(len(unit), bool), {"event": events}

    def __str__(self):
        size_effect = self.size_effect and "larger subjects do worse"
        return join_descriptions(self.format_values(self.proportions), super().__str__(), size_effect)


@dataclass(frozen=True, kw_only=True)
class Classifiers(Population):
    """Binormal scores. Calls have equal sensitivity and specificity, and risks are calibrated if the spread is 1."""

    aucs: tuple[float, ...]
    prevalence: float = 0.2
    spread: float = 1.0
    """The standard deviation of the positives' scores, where that of the negatives is 1."""
    undetected_fraction: float = 0.0
    """The fraction of positives that the first model scores as it does negatives, which makes its scores bimodal."""
    inverted_fraction: float = 0.0
    """The fraction of positives that the first model scores below every negative."""
    overconfidence: float = 1.0
    """The factor on the first model's log odds."""
    grade_width: float = 0.0
    """If set, scores are rounded to multiples of it."""
    has_mixed_subjects: bool = False
    """Whether a subject can have rows of both classes."""

    def draw_rows(self, rng, unit):
        def draw_subject_flags(probability):
            return (rng.random(unit[-1] + 1) < probability)[unit]

        truth = draw_subject_flags(self.prevalence)
        if self.has_mixed_subjects:
            truth = rng.random(len(unit)) < self.prevalence
        latent = self.draw_latent(rng, unit)
        shift = special.ndtri(np.resize(self.aucs, 2))[:, None] * math.hypot(1, self.spread)
        scores = np.where(truth, shift + self.spread * latent, latent)
        scores[0] = np.where(draw_subject_flags(self.undetected_fraction), latent[0], scores[0])
        scores[0] -= 12 * (truth & draw_subject_flags(self.inverted_fraction))
        log_odds = shift * (scores - shift / 2) + special.logit(self.prevalence)
        return truth, {
            "score": np.round(scores / self.grade_width) if self.grade_width else scores,
            "call": scores > shift / (1 + self.spread),
            "probability": special.expit(log_odds * [[self.overconfidence], [1]]).clip(1e-12, 1 - 1e-12),
        }

    def __str__(self):
        return join_descriptions(
            f"AUC {self.format_values(self.aucs)}, prevalence {self.prevalence}",
            super().__str__(),
            self.spread != 1 and f"spread {self.spread}",
            self.undetected_fraction and f"{self.undetected_fraction:.0%} of positives score as negatives",
            self.inverted_fraction and f"{self.inverted_fraction:.0%} of positives score below every negative",
            self.overconfidence != 1 and f"log odds × {self.overconfidence}",
            self.grade_width and f"ties of width {self.grade_width}",
            self.has_mixed_subjects and "both classes in a subject",
        )


@dataclass(frozen=True, kw_only=True)
class ResampledFeatures(Population):
    """Two features of the Wisconsin breast cancer data as scores, resampled with replacement."""

    features: tuple[str, str]

    @cache  # noqa: B019
    def load_scores(self):
        data = load_breast_cancer()
        return data.target == 0, data.data.T[[list(data.feature_names).index(name) for name in self.features]]

    def draw_rows(self, rng, unit):
        truth, scores = self.load_scores()
        rows = rng.integers(len(truth), size=len(unit))
        return truth[rows], {"score": scores[:, rows]}

    def __str__(self):
        return f"Wisconsin data, {self.format_values(self.features)}, {super().__str__()}"


ERROR_DISTRIBUTIONS = {
    "normal": lambda normals: normals,
    "t(5)": lambda normals: special.stdtrit(5, special.ndtr(normals)),
    "logistic": lambda normals: special.logit(special.ndtr(normals)),
    "exponential": lambda normals: -special.log_ndtr(-normals) - 0.5,
    "log-normal": lambda normals: np.exp(0.4 * normals) - 1,
    # The low digits of a normal value are uniform, and independent of its size.
    "2% sixfold": lambda normals: normals * np.where(1e4 * normals % 1 < 0.02, 6, 1),
}


@dataclass(frozen=True, kw_only=True)
class Measurements(Population):
    """Errors against a numeric reference, and a Dice-like measure that is logit-normal around 0.88."""

    distribution: str = "normal"
    error_ratio: float = 1.0
    """The scale of the first model's errors, where that of the second is 1."""
    failure_fractions: tuple[float, float] = (0.0, 0.0)
    """For each model, the fraction of subjects whose measure is zero. The more reliable model's failures are shared."""
    tie_width: float = 0.0
    """If set, the measure is rounded to multiples of it."""

    def draw_rows(self, rng, unit):
        latent, scales = self.draw_latent(rng, unit), np.array([[self.error_ratio], [1]])
        has_failed = rng.random(unit[-1] + 1)[unit] < np.array(self.failure_fractions)[:, None]
        measures = special.expit(2 + 0.7 * scales * latent) * ~has_failed
        return np.zeros(len(unit)), {
            "value": scales * ERROR_DISTRIBUTIONS[self.distribution](latent),
            "measure": np.round(measures / self.tie_width) * self.tie_width if self.tie_width else measures,
        }

    def __str__(self):
        return join_descriptions(
            f"{self.distribution} errors",
            self.error_ratio != 1 and f"error ratio {self.error_ratio}",
            super().__str__(),
            self.tie_width and f"ties of width {self.tie_width}",
            any(self.failure_fractions) and f"total failures {self.format_values(self.failure_fractions)}",
        )


def build_target(metric, textbook, *candidates, **fields):
    """Return a `Target` whose true value `build_cell` fills in."""
    return Target(metric, math.nan, textbook, candidates, **fields)


def set_true_contrast(target, first, second):
    """Return `target` with the contrast as its truth. A claim points from there toward equality, as at a margin.

    A `target` that states its `sides` keeps them.
    """
    sides = tuple(Side) if math.isclose(first, second, abs_tol=0.002) else (Side(1 if first < second else -1),)
    return replace(
        target, truth=first / second if target.scale == "ratio" else first - second, sides=target.sides or sides
    )


def _set_true_values(population, targets):
    """Return `targets` with their values in a sample so large that its error is a few percent of a study's."""
    is_size_informative = getattr(population, "size_effect", 0)
    design = replace(population.design, icc=population.design.icc if is_size_informative else None)
    design = replace(design, subject_count=choose_size(400_000, 2000))
    layout = "single" if population.layout == "single" else "paired"
    samples = replace(population, design=design, layout=layout).draw_samples(np.random.default_rng(0))
    resolved = []
    for target in targets:
        metric = target.get_metric()
        values = [metric.build_statistic(sample, **target.parameters).estimate for sample in samples[metric.input_kind]]
        resolved.append(replace(target, truth=values[0]) if layout == "single" else set_true_contrast(target, *values))
    return resolved


def build_cell(population, targets, replicates, *, is_stress=False, note=""):
    comparison_kind = population.layout if population.layout in ("single", "paired") else "unpaired"
    get_targets = cache(lambda: _set_true_values(population, targets))

    def run_trial(rng):
        samples = population.draw_samples(rng)
        target_samples = [(target, samples[target.get_metric().input_kind]) for target in get_targets()]
        clustered = population.design.is_clustered
        return evaluate_targets(target_samples, rng, clustered=clustered, comparison_kind=comparison_kind)

    return Cell(join_descriptions(str(population), note), run_trial, replicates, is_stress)
