"""Reader studies, in the model of Roe and Metz (Acad Radiol 1997;4:298)."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from planlock.catalogue.metrics import METRICS
from planlock.catalogue.readers import READER_MARGIN_METHOD, READER_MEAN_METHOD, to_reader_average_metric
from planlock.stats.statistic import Sample
from simulations.harness import Cell, Group, Target, evaluate_targets

MARGIN = 0.05
TEXTBOOK = "obuchowski_rockette"
# The case, case-by-condition, case-by-reader and residual parts of a rating's variance, at their high correlation.
CASE_EFFECT_SDS = np.sqrt([0.3, 0.3, 0.2, 0.2])
THRESHOLD = 0.8
LOG_TIME_RATIO = 0.1


class ReaderStudy(NamedTuple):
    reader_count: int
    class_size: int
    auc: float
    """Of the tested condition. That of the other is higher by `MARGIN`."""
    reader_variance: float
    """Of readers, and of readers by condition. If it is zero, the readers are analysed as fixed."""

    @property
    def reader_effects(self):
        return "random" if self.reader_variance else "fixed"

    def __str__(self):
        return (
            f"{self.reader_count} {self.reader_effects} readers, {self.class_size} cases in each class, AUC {self.auc}"
        )


def draw_noise(study, truth, rng):
    """Return standard normal values as conditions × readers × cases."""
    reader_count, case_count = study.reader_count, len(truth)
    shapes = [(1, 1, case_count), (2, 1, case_count), (1, reader_count, case_count), (2, reader_count, case_count)]
    case_effects = sum(sd * rng.normal(size=shape) for sd, shape in zip(CASE_EFFECT_SDS, shapes, strict=True))
    reader_effects = rng.normal(size=(1, reader_count, 2)) + rng.normal(size=(2, reader_count, 2))
    total = case_effects + np.sqrt(study.reader_variance) * reader_effects[..., truth.astype(int)]
    return total / np.sqrt(1 + 2 * study.reader_variance)


def run_trial(study, rng):
    truth = np.arange(2 * study.class_size) < study.class_size
    noise, shifts = draw_noise(study, truth, rng), np.sqrt(2) * ndtri([study.auc, study.auc + MARGIN])
    ratings = shifts[:, None, None] * truth + noise
    reader, case = np.indices(noise.shape[1:]).reshape(2, -1)

    def build_target_samples(metric, label, true_value, outputs, **fields):
        spec, selector_fields = to_reader_average_metric(METRICS[metric]), {"readers": study.reader_effects}
        candidates = ("obuchowski_rockette_wilson", "obuchowski_rockette_hall")
        target = Target(spec, true_value, TEXTBOOK, candidates, label=label, selector_fields=selector_fields, **fields)
        return target, tuple(
            Sample(truth=truth[case], output=output.ravel(), unit=case, group=reader) for output in outputs
        )

    calls, sensitivities = ratings >= THRESHOLD, ndtr(shifts - THRESHOLD)
    # Log reading times have a mean of 0 and a standard deviation of 0.6 in the first condition, and are 10% longer in
    # the second.
    log_times = 0.6 * noise + np.array([0, LOG_TIME_RATIO])[:, None, None]
    mean_time_difference = np.exp(0.6**2 / 2) * (1 - np.exp(LOG_TIME_RATIO))
    equal_ratings = shifts[1] * truth + noise
    at_margin = {"default": READER_MARGIN_METHOD}
    single = [
        build_target_samples("auc", "readers’ AUC", study.auc, ratings[:1]),
        build_target_samples("sensitivity", "readers’ sensitivity", sensitivities[0], calls[:1]),
        build_target_samples("mean", "readers’ log time", 0, log_times[:1], default=READER_MEAN_METHOD),
    ]
    compared = [
        build_target_samples("auc", "readers’ AUCs, superiority", 0, equal_ratings),
        build_target_samples("auc", "readers’ AUCs, margin", -MARGIN, ratings, **at_margin),
        build_target_samples(
            "sensitivity", "readers’ sensitivities, margin", -np.diff(sensitivities)[0], calls, **at_margin
        ),
        build_target_samples("mean", "readers’ log times", -LOG_TIME_RATIO, log_times),
        build_target_samples("mean", "readers’ untransformed times", mean_time_difference, np.exp(log_times)),
    ]
    single.append(
        build_target_samples(
            "mean", "readers’ untransformed time", np.exp(0.6**2 / 2), np.exp(log_times[:1]), default=READER_MEAN_METHOD
        )
    )
    trials = evaluate_targets(single, clustered=True)
    return trials | evaluate_targets(compared, clustered=True, comparison_kind="paired")


def run_time_trial(study, rng):
    """Evaluate only the mean of the untransformed reading times of `run_trial`."""
    truth = np.arange(2 * study.class_size) < study.class_size
    times = np.exp(0.6 * draw_noise(study, truth, rng)[0])
    reader, case = np.indices(times.shape).reshape(2, -1)
    target = Target(
        to_reader_average_metric(METRICS["mean"]),
        np.exp(0.6**2 / 2),
        TEXTBOOK,
        label="readers’ untransformed time",
        default=READER_MEAN_METHOD,
        selector_fields={"readers": study.reader_effects},
    )
    sample = Sample(truth=truth[case], output=times.ravel(), unit=case, group=reader)
    return evaluate_targets([(target, (sample,))], clustered=True)


def build_cells(replicates, *studies, is_stress=False):
    return [Cell(str(study), partial(run_trial, study), replicates, is_stress) for study in studies]


GROUP = Group(
    selection=build_cells(
        1000,
        ReaderStudy(5, 50, 0.9, 0.056),
        ReaderStudy(5, 50, 0.9, 0),
        ReaderStudy(6, 60, 0.78, 0.011),
        ReaderStudy(6, 60, 0.88, 0.03),
        ReaderStudy(12, 55, 0.85, 0.056),
        ReaderStudy(4, 70, 0.87, 0),
    ),
    reporting=[
        *build_cells(
            4000,
            ReaderStudy(7, 55, 0.8, 0.011),
            ReaderStudy(6, 55, 0.89, 0.03),
            ReaderStudy(10, 50, 0.86, 0.056),
            ReaderStudy(4, 60, 0.88, 0),
        ),
        *build_cells(3000, ReaderStudy(3, 20, 0.88, 0.056), is_stress=True),
    ],
)
