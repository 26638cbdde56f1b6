"""Incomplete reader designs, and a standalone model at its readers' operating points, in a Roe-Metz model."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from planlock.catalogue.metrics import METRICS
from planlock.catalogue.readers import READER_MARGIN_METHOD, to_reader_average_metric
from planlock.stats.readers.matched_point import READER_CALLS
from planlock.stats.readers.split_plot import assign_reads
from planlock.stats.statistic import Sample
from simulations.groups.readers import MARGIN, TEXTBOOK, THRESHOLD, ReaderStudy, draw_noise
from simulations.harness import Cell, Group, Target, evaluate_targets

MODEL_AUC_ADVANTAGE = 0.03
_NORMAL_QUANTILES = ndtri((np.arange(2000) + 0.5) / 2000)


class IncompleteStudy(NamedTuple):
    study: ReaderStudy
    group_count: int
    missing_fraction: float = 0.0
    """The probability that a planned read is absent, independently in each modality."""

    def __str__(self):
        return f"{self.study}, {self.group_count} groups, {self.missing_fraction:.0%} of reads absent"


def compute_matched_difference(study, reader_shift, model_shift):
    """Return the mean over readers of the model's sensitivity at the reader's specificity, minus the reader's."""
    reader_sd = np.sqrt(2 * study.reader_variance)
    false_positive_deviates = reader_sd * _NORMAL_QUANTILES - THRESHOLD * np.sqrt(1 + reader_sd**2)
    return ndtr(model_shift + false_positive_deviates).mean() - ndtr(reader_shift - THRESHOLD)


def run_trial(design, rng):
    study = design.study
    truth = np.arange(2 * study.class_size) < study.class_size
    noise, shifts = draw_noise(study, truth, rng), np.sqrt(2) * ndtri([study.auc, study.auc + MARGIN])
    ratings = shifts[:, None, None] * truth + noise
    planned = assign_reads(np.arange(len(truth)), study.reader_count, design.group_count).T
    read_masks = planned & (rng.random(noise.shape) >= design.missing_fraction)

    def build_sample(output, read_mask, **columns):
        reader, case = np.nonzero(read_mask)
        columns = frozendict({name: values[read_mask] for name, values in columns.items()})
        return Sample(truth=truth[case], output=output[read_mask], unit=case, group=reader, columns=columns)

    def build_target(metric, label, true_value, default="", textbook=TEXTBOOK):
        spec, fields = to_reader_average_metric(METRICS[metric]), {"readers": study.reader_effects}
        return Target(spec, true_value, textbook, label=label, default=default, selector_fields=fields)

    def build_samples(outputs):
        return tuple(map(build_sample, outputs, read_masks, strict=False))

    calls, sensitivity_difference = ratings >= THRESHOLD, -np.diff(ndtr(shifts - THRESHOLD))[0]
    single = [(build_target("auc", "incomplete design: AUC", study.auc), build_samples(ratings[:1]))]
    compared = [
        (build_target("auc", "incomplete design: AUCs, superiority", 0), build_samples(shifts[1] * truth + noise)),
        (build_target("auc", "incomplete design: AUCs, margin", -MARGIN, READER_MARGIN_METHOD), build_samples(ratings)),
        (
            build_target(
                "sensitivity", "incomplete design: sensitivities, margin", sensitivity_difference, READER_MARGIN_METHOD
            ),
            build_samples(calls),
        ),
    ]
    # The model and the readers share `case_noise`.
    model_shift = np.sqrt(2) * ndtri(study.auc + MODEL_AUC_ADVANTAGE)
    case_noise = rng.normal(size=len(truth))
    skill = np.sqrt(2 * study.reader_variance) * rng.normal(size=(study.reader_count, 2))[:, truth.astype(int)]
    reader_noise = np.sqrt(0.6) * case_noise + np.sqrt(0.4) * rng.normal(size=planned.shape) + skill
    reader_calls = shifts[0] * truth + reader_noise / np.sqrt(1 + 2 * study.reader_variance) >= THRESHOLD
    scores = model_shift * truth + np.sqrt(0.5) * (case_noise + rng.normal(size=len(truth)))
    matched_samples = (
        build_sample(np.broadcast_to(scores, planned.shape), read_masks[0], **{READER_CALLS: reader_calls}),
        build_sample(reader_calls, read_masks[0]),
    )
    difference = compute_matched_difference(study, shifts[0], model_shift)
    metric, label = "sensitivity_at_reader_specificity", "model at the readers’ specificity"
    model_sensitivity = difference + ndtr(shifts[0] - THRESHOLD)
    single.append((build_target(metric, label, model_sensitivity, textbook=""), matched_samples[:1]))
    compared.append((build_target(metric, f"{label}, difference", difference, textbook=""), matched_samples))
    trials = evaluate_targets(single, clustered=True)
    return trials | evaluate_targets(compared, clustered=True, comparison_kind="paired")


def build_cells(replicates, *designs, note=""):
    return [Cell(f"{design}{note}", partial(run_trial, design), replicates) for design in designs]


_REPORTING_DESIGNS = (
    IncompleteStudy(ReaderStudy(6, 70, 0.8, 0.011), 2),
    IncompleteStudy(ReaderStudy(12, 100, 0.88, 0.056), 4),
    IncompleteStudy(ReaderStudy(8, 55, 0.83, 0.03), 1, 0.2),
    IncompleteStudy(ReaderStudy(4, 80, 0.87, 0), 2),
)

GROUP = Group(
    selection=build_cells(
        500,
        IncompleteStudy(ReaderStudy(6, 50, 0.85, 0.03), 1),
        IncompleteStudy(ReaderStudy(9, 60, 0.85, 0.03), 3),
    ),
    reporting=[*build_cells(1000, *_REPORTING_DESIGNS), *build_cells(4000, *_REPORTING_DESIGNS, note=", replication")],
)
