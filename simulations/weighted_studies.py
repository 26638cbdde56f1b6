"""Synthetic studies with sampling weights, for the groups `weights` and `weighted_comparisons`."""

from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from scipy import special
from scipy.stats import qmc

from benchmarks.measure import choose_size
from planlock.catalogue.metrics import METRICS
from planlock.catalogue.specs import PROPORTION_FAMILIES, Side
from planlock.stats.sampling_design import StratifiedDesign, build_two_phase_design
from planlock.stats.scales import compute_contrast
from planlock.stats.statistic import Sample
from simulations.harness import Cell, Target, evaluate_targets
from simulations.populations import join_descriptions

DICE = replace(METRICS["mean"], name="bounded mean", bounds=(0.0, 1.0), better="higher")
_LABEL_PREFIXES = {"single": "", "paired": "paired ", "unpaired": "subgroups' "}


@dataclass(frozen=True)
class Setting:
    design: str
    """`two-phase` and `by result` select by a model's result, as the plan declares, `case-control` by the
    reference, and `unequal` by a continuous covariate of the score."""
    subject_count: int
    """Before selection."""
    prevalence: float
    separation: float
    fraction: float
    """The probability of selection in the subsampled stratum, or its mean."""
    rows_per_subject: int = 1
    icc: float = 0.5
    """The fraction of the score's variance that belongs to the subject, and on which `unequal` selects."""
    correlation: float = 0.7
    """Of the two models' scores, within a class."""
    separation_ratio: float = 0.85
    """The second model's separation over the first's."""
    subgroup_ratio: int = 0
    """If not 0, there are two subgroups, and the second has this multiple of the first's `subject_count`."""
    is_mirrored: bool = False
    """Whether the highest scores have the largest weights, and not the lowest."""
    selecting_model: int = 0
    """The index of the model by whose result `two-phase` and `by result` select."""
    score_step: float = 0.0
    """The multiple to which the curve metrics' scores are rounded."""

    def __str__(self):
        return join_descriptions(
            f"{self.design}, {self.subject_count} subjects of {self.rows_per_subject} rows, prevalence "
            f"{self.prevalence}, separation {self.separation}, {self.fraction:.0%} selected",
            self.icc != Setting.icc and f"ICC {self.icc}",
            self.correlation != Setting.correlation and f"correlation {self.correlation}",
            self.separation_ratio != Setting.separation_ratio and f"separation ratio {self.separation_ratio}",
            self.subgroup_ratio and f"subgroups of 1 to {self.subgroup_ratio}",
            self.is_mirrored and "mirrored",
            self.selecting_model and "selected by the second model",
            self.score_step and f"scores in steps of {self.score_step}",
        )


SELECTION_SETTINGS = (
    Setting("two-phase", 750, 0.11, 2.1, 0.13),
    Setting("two-phase", 280, 0.32, 1.8, 0.28, 3),
    Setting("two-phase", 500, 0.45, 1.7, 0.35, is_mirrored=True),
    Setting("two-phase", 500, 0.25, 1.5, 0.4, correlation=0.9),
    Setting("by result", 650, 0.18, 1.7, 0.22),
    Setting("case-control", 1000, 0.065, 1.6, 0.11),
    Setting("case-control", 900, 0.08, 1.5, 0.12),
    Setting("case-control", 600, 0.1, 1.6, 0.15, 4),
    Setting("unequal", 750, 0.32, 1.8, 0.27),
    Setting("unequal", 750, 0.32, 1.8, 0.27, is_mirrored=True),
    Setting("unequal", 380, 0.4, 1.7, 0.26, 4),
    Setting("unequal", 380, 0.4, 1.7, 0.26, 4, is_mirrored=True),
    Setting("unequal", 500, 0.35, 1.8, 0.3, 2, correlation=0.85),
    Setting("unequal", 600, 0.4, 2.0, 0.25, 20, 0.1),
    Setting("two-phase", 900, 0.1, 1.9, 0.2),
    Setting("two-phase", 340, 0.28, 2.0, 0.24, 2),
    Setting("by result", 560, 0.22, 1.85, 0.26, correlation=0.75),
    Setting("by result", 520, 0.5, 1.6, 0.3, is_mirrored=True),
    Setting("case-control", 1200, 0.055, 1.8, 0.09, correlation=0.75),
    Setting("unequal", 800, 0.36, 1.6, 0.24, correlation=0.6),
    Setting("unequal", 420, 0.42, 1.6, 0.28, 3, 0.4),
    Setting("unequal", 440, 0.45, 1.85, 0.27, 3, 0.6, is_mirrored=True),
    Setting("two-phase", 285, 0.31, 1.92, 0.265, 3, score_step=0.5),
    Setting("two-phase", 750, 0.11, 2.1, 0.13, score_step=1),
    Setting("by result", 650, 0.18, 1.7, 0.22, score_step=0.4),
    Setting("case-control", 940, 0.069, 1.68, 0.1, score_step=0.5),
    Setting("case-control", 900, 0.08, 1.5, 0.12, score_step=1),
    Setting("unequal", 750, 0.32, 1.8, 0.27, score_step=0.7),
    Setting("unequal", 365, 0.385, 1.77, 0.26, 4, score_step=0.5),
    Setting("unequal", 380, 0.4, 1.7, 0.26, 4, is_mirrored=True, score_step=0.35),
    Setting("two-phase", 960, 0.12, 1.92, 0.23, correlation=0.76),
    Setting("two-phase", 290, 0.27, 1.71, 0.32, 2, 0.38, correlation=0.84),
    Setting("two-phase", 560, 0.4, 1.87, 0.33, correlation=0.73, is_mirrored=True),
    Setting("by result", 500, 0.21, 1.83, 0.25, correlation=0.67),
    Setting("case-control", 990, 0.08, 1.6, 0.11, correlation=0.81),
    Setting("case-control", 750, 0.11, 1.99, 0.16, 3, 0.38, correlation=0.82),
    Setting("unequal", 700, 0.35, 1.94, 0.24, correlation=0.85),
    Setting("unequal", 380, 0.41, 1.96, 0.3, 4, 0.56, correlation=0.68),
    Setting("unequal", 870, 0.33, 1.94, 0.27, correlation=0.8, is_mirrored=True),
    Setting("unequal", 590, 0.41, 1.62, 0.26, 2, 0.39, correlation=0.84, is_mirrored=True),
    Setting("two-phase", 460, 0.27, 1.86, 0.23, 2, 0.51, correlation=0.81, score_step=0.91),
    Setting("by result", 410, 0.21, 1.73, 0.26, correlation=0.71, score_step=0.56),
    Setting("case-control", 790, 0.08, 1.85, 0.12, correlation=0.79, score_step=0.6),
    Setting("unequal", 400, 0.4, 1.64, 0.3, 2, 0.43, correlation=0.61, score_step=0.77),
    Setting("two-phase", 700, 0.2, 1.9, 0.25, selecting_model=1),
    Setting("two-phase", 760, 0.18, 1.8, 0.27, correlation=0.62, selecting_model=1),
    Setting("by result", 620, 0.2, 2.0, 0.24, correlation=0.65, selecting_model=1),
)
# Of two nearly identical or nearly perfect models, few rows are discordant.
SIMILAR_SELECTION_SETTINGS = (
    Setting("unequal", 800, 0.36, 1.8, 0.27, correlation=0.99, separation_ratio=0.95),
    Setting("case-control", 1000, 0.08, 1.8, 0.11, correlation=0.995, separation_ratio=0.9),
    Setting("two-phase", 600, 0.2, 1.9, 0.3, correlation=0.98, separation_ratio=0.92),
    Setting("unequal", 850, 0.34, 1.9, 0.26, correlation=0.985, separation_ratio=0.93),
    Setting("two-phase", 550, 0.22, 1.8, 0.33, correlation=0.975, separation_ratio=0.94),
    Setting("unequal", 800, 0.36, 1.8, 0.27, correlation=0.98, separation_ratio=0.93, is_mirrored=True),
    Setting("unequal", 420, 0.4, 1.8, 0.28, 3, correlation=0.98, separation_ratio=0.94),
    Setting("case-control", 1000, 0.08, 1.8, 0.11, correlation=1, separation_ratio=0.9),
    Setting("unequal", 800, 0.36, 1.8, 0.27, correlation=1, separation_ratio=0.9),
)
ACCURATE_SELECTION_SETTINGS = (
    Setting("case-control", 800, 0.09, 3.6, 0.2, separation_ratio=0.8),
    Setting("unequal", 800, 0.36, 3.3, 0.27, correlation=0.85),
    Setting("case-control", 850, 0.085, 3.4, 0.17, correlation=0.8),
    Setting("two-phase", 600, 0.2, 3.2, 0.3, correlation=0.8),
    Setting("two-phase", 600, 0.2, 3.3, 0.22, correlation=0.75, selecting_model=1),
    Setting("two-phase", 600, 0.2, 4.2, 0.15, separation_ratio=1, selecting_model=1),
    Setting("two-phase", 600, 0.2, 3.6, 0.15, correlation=0.9, separation_ratio=1, selecting_model=1),
    Setting("by result", 600, 0.2, 3.6, 0.15, correlation=0.9, separation_ratio=1, selecting_model=1),
)
# The reporting settings were drawn at random from the ranges of the selection grid, after the constants were fixed.
REPORTING_SETTINGS = (
    Setting("two-phase", 900, 0.13, 1.98, 0.21, correlation=0.8),
    Setting("two-phase", 320, 0.28, 1.95, 0.29, 3, 0.37, correlation=0.7),
    Setting("two-phase", 540, 0.45, 1.51, 0.32, correlation=0.82, is_mirrored=True),
    Setting("by result", 520, 0.2, 1.82, 0.25, correlation=0.76),
    Setting("case-control", 930, 0.07, 1.67, 0.11, correlation=0.73),
    Setting("case-control", 690, 0.12, 1.6, 0.16, 4, 0.54, correlation=0.85),
    Setting("unequal", 730, 0.35, 1.57, 0.27, correlation=0.75),
    Setting("unequal", 440, 0.4, 1.57, 0.29, 3, 0.6, correlation=0.78),
    Setting("unequal", 870, 0.32, 1.63, 0.27, correlation=0.86, is_mirrored=True),
    Setting("unequal", 590, 0.4, 1.65, 0.28, 2, 0.54, correlation=0.82, is_mirrored=True),
    Setting("two-phase", 800, 0.21, 1.7, 0.29, correlation=0.66, selecting_model=1),
    Setting("by result", 670, 0.19, 2.07, 0.22, correlation=0.61, selecting_model=1),
    Setting("two-phase", 450, 0.29, 1.89, 0.26, 2, 0.57, correlation=0.77, score_step=0.42),
    Setting("by result", 650, 0.19, 1.73, 0.24, correlation=0.71, score_step=0.75),
    Setting("case-control", 940, 0.07, 1.85, 0.11, correlation=0.73, score_step=0.76),
    Setting("unequal", 430, 0.42, 1.68, 0.27, 2, 0.43, correlation=0.61, score_step=0.67),
)
SIMILAR_REPORTING_SETTINGS = (
    Setting("unequal", 840, 0.35, 1.88, 0.27, correlation=0.988, separation_ratio=0.93),
    Setting("two-phase", 560, 0.21, 1.55, 0.29, correlation=0.978, separation_ratio=0.91),
    Setting("case-control", 1000, 0.08, 1.76, 0.12, correlation=0.984, separation_ratio=0.94),
)
ACCURATE_REPORTING_SETTINGS = (
    Setting("unequal", 800, 0.35, 3.08, 0.28, correlation=0.62),
    Setting("case-control", 840, 0.08, 3.6, 0.18, correlation=0.61),
    Setting("two-phase", 570, 0.21, 3.41, 0.19, correlation=0.7, selecting_model=1),
)


class Population(NamedTuple):
    truth: np.ndarray
    scores: np.ndarray
    """Two models by rows."""
    noise: np.ndarray
    """The subject's part of the first model's score."""
    subject: np.ndarray


def build_population(setting, subject, normals):
    """Return the rows for 4 standard `normals` each, of which the first two are constant within a `subject`."""
    truth = special.ndtr(normals[0]) < setting.prevalence
    first = np.sqrt(setting.icc) * normals[1] + np.sqrt(1 - setting.icc) * normals[2]
    second = setting.correlation * first + np.sqrt(1 - setting.correlation**2) * normals[3]
    shifts = setting.separation * np.outer([1, setting.separation_ratio], truth)
    return Population(truth, np.array([first, second]) + shifts, normals[1], subject)


def draw_population(setting, rng):
    subject_count = setting.subject_count * (1 + setting.subgroup_ratio)
    subject = np.repeat(np.arange(subject_count), setting.rows_per_subject)
    by_subject = rng.normal(size=(2, subject_count))[:, subject]
    return build_population(setting, subject, np.vstack([by_subject, rng.normal(size=(2, len(subject)))]))


def build_samples(setting, population):
    """Return, for each of the two models, its `Sample` by input kind. The risks of the first model are calibrated."""
    samples = []
    for scores in population.scores:
        logits = special.logit(setting.prevalence) + setting.separation * (scores - setting.separation / 2)
        outputs = {
            "call": scores >= setting.separation / 2,
            "score": np.round(scores / setting.score_step) if setting.score_step else scores,
            "probability": special.expit(logits),
            "measure": np.exp(scores / 3),
            # Skewed to the left.
            DICE.name: special.expit(1.5 + 0.8 * scores),
        }
        side = {
            kind: Sample(truth=population.truth, output=output, unit=population.subject)
            for kind, output in outputs.items()
        }
        samples.append(side | {"value": Sample(truth=np.zeros(len(scores)), output=scores, unit=population.subject)})
    return samples


def select_samples(target, sides):
    metric = target.get_metric()
    return tuple(side.get(metric.name) or side[metric.input_kind] for side in sides)


def draw_design(setting, population, rng):
    """Return the design, the selected rows of `population`, and their indices in the design."""
    subject = population.subject
    is_called = population.scores[setting.selecting_model] >= setting.separation / 2
    is_positive = population.truth if setting.design == "case-control" else is_called
    stratum = is_positive.astype(np.intp)
    probability = np.where(is_positive == setting.is_mirrored, setting.fraction, 1)
    if setting.design == "two-phase":
        is_verified = rng.random(len(subject)) < probability
        rows = np.flatnonzero(is_verified)
        return build_two_phase_design(stratum, subject, is_verified), rows, rows
    if setting.design == "unequal":
        stratum, slope = np.zeros(len(subject), np.intp), -0.6 if setting.is_mirrored else 0.6
        probability = np.clip(setting.fraction * np.exp(slope * population.noise - 0.18), setting.fraction / 4, 1)
    rows = np.flatnonzero(rng.random(subject[-1] + 1)[subject] < probability)
    _, first_rows, cluster = np.unique(subject[rows], return_index=True, return_inverse=True)
    weight = 1 / probability[rows]
    cluster_counts = np.bincount(stratum[rows][first_rows]).astype(float)
    if setting.design != "unequal":
        # A stratified variance treats the strata's proportions of the population as known.
        weight = (compute_stratum_proportions(setting) / cluster_counts)[stratum[rows]]
    design = StratifiedDesign(stratum=stratum[rows], cluster=cluster, weight=weight, cluster_counts=cluster_counts)
    return design, rows, np.arange(len(rows))


def compute_stratum_proportions(setting):
    proportion = setting.prevalence
    if setting.design == "by result":
        shift = setting.separation * setting.separation_ratio**setting.selecting_model
        call_rates = special.ndtr(np.array([shift, 0]) - setting.separation / 2)
        proportion = call_rates @ [setting.prevalence, 1 - setting.prevalence]
    return np.array([1 - proportion, proportion])


def select_sides(samples_by_model, comparison_kind):
    """Return the samples of each side: two subgroups both have those of the first model."""
    first, second = samples_by_model
    return {"single": [first], "paired": [first, second], "unpaired": [first, first]}[comparison_kind]


def draw_sides(setting, comparison_kind, rng):
    """Return one study's weighted samples by input kind, for each side of a comparison."""
    population = draw_population(setting, rng)
    design, rows, design_rows = draw_design(setting, population, rng)
    subgroup = population.subject[rows] >= setting.subject_count
    unverified_rows = np.flatnonzero(design.weight == 0)

    def apply_design(sample, in_domain):
        if len(unverified_rows):
            unverified = sample.subset(unverified_rows).attach_design(design, unverified_rows)
            sample = replace(sample, unverified=unverified)
        return sample.subset(rows[in_domain]).attach_design(design, design_rows[in_domain])

    sides = []
    for index, samples in enumerate(select_sides(build_samples(setting, population), comparison_kind)):
        in_domain = (subgroup == index) | (comparison_kind != "unpaired")
        model_index = index * (comparison_kind == "paired")
        if setting.design == "by result" and model_index == setting.selecting_model:
            samples = samples | {"call": replace(samples["call"], defines_strata=True)}
        sides.append({kind: apply_design(sample, in_domain) for kind, sample in samples.items()})
    return sides


def build_target(comparison_kind, metric, scale="difference", **parameters):
    """Return a `Target` without its true value. A comparison has both sides: superiority, and a claim at a margin."""
    metric = METRICS[metric] if isinstance(metric, str) else metric
    is_single = comparison_kind == "single"
    return Target(
        metric,
        np.nan,
        "korn_graubard" if metric.get_family(parameters) in PROPORTION_FAMILIES and is_single else "survey_t",
        parameters=parameters,
        scale=scale,
        sides=() if is_single else tuple(Side),
        label=join_descriptions(
            f"weighted {_LABEL_PREFIXES[comparison_kind]}{metric.name}",
            "prevalence" in parameters and "at a stated prevalence",
            scale == "ratio" and scale,
        ),
        selector_fields={"weighted": True},
    )


def set_true_values(setting, comparison_kind, targets):
    """Return `targets` with their values in a quasi-random population, whose error is far below a random one's."""
    normals = special.ndtri(qmc.Sobol(4, rng=1).random_base2(choose_size(19, 11))).T
    sides = build_samples(setting, build_population(setting, np.arange(normals.shape[1]), normals))

    def compute_true_value(target):
        samples = select_samples(target, select_sides(sides, comparison_kind))
        values = [target.get_metric().build_statistic(sample, **target.parameters).estimate for sample in samples]
        return float(compute_contrast(values, target.scale))

    return [replace(target, truth=compute_true_value(target)) for target in targets]


def build_cells(settings, comparison_kind, targets, replicates):
    """Return a cell for each of `settings`. One with tied scores has only the `targets` that are points of a curve."""

    @cache
    def get_targets(setting):
        selected = [target for target in targets if not setting.score_step or target.metric.family == "curve_point"]
        return set_true_values(setting, comparison_kind, selected)

    def run_trial(setting, rng):
        sides = draw_sides(setting, comparison_kind, rng)
        cases = [(target, select_samples(target, sides)) for target in get_targets(setting)]
        return evaluate_targets(cases, clustered=setting.rows_per_subject > 1, comparison_kind=comparison_kind)

    return [Cell(str(setting), partial(run_trial, setting), replicates) for setting in settings]
