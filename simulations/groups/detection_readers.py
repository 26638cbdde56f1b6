"""Lesion detection by random readers: the gain between two equal modalities, and one modality's average."""

from dataclasses import replace
from functools import cache, partial, reduce

import numpy as np
from scipy import special

from benchmarks.measure import choose_size
from planlock.catalogue.metrics import METRICS
from planlock.catalogue.readers import to_reader_average_metric
from planlock.stats.detection.metrics import build_detection_sample, get_sample_scores
from planlock.stats.ragged import RaggedArray
from simulations.groups.detection import METRIC_PARAMETERS, Setting, draw_samples
from simulations.harness import Cell, Group, Target, evaluate_targets

_READER_SD, _INTERACTION_SD = 0.15, 0.08
_REPORTING_SETTING = Setting(50, 80, 2.2, -1.1, 0.8, 0.4, 0.8, 0.9)
_METRIC_NAMES = ("lesion_sensitivity", "false_positives_per_case", "sensitivity_at_false_positives", "wafroc")
_AVERAGES = {name: to_reader_average_metric(METRICS[name]) for name in _METRIC_NAMES}


def combine_readers(samples):
    """Return the reads of all `samples`, each of which is one reader's."""
    scores = (reduce(RaggedArray.append_rows, arrays) for arrays in zip(*map(get_sample_scores, samples), strict=True))
    reader_count, first = len(samples), samples[0]
    sample = build_detection_sample(np.tile(first.truth, reader_count), *scores, np.tile(first.unit, reader_count))
    return replace(sample, group=np.repeat(np.arange(reader_count), len(first.unit)))


@cache
def compute_true_averages(setting):
    nodes, weights = special.roots_hermitenorm(3)
    scale = choose_size(150_000, 1_000) // setting.diseased_count
    samples = draw_samples(setting, np.random.default_rng(1), scale, nodes * np.hypot(_READER_SD, _INTERACTION_SD))
    return {
        name: np.average(
            [METRICS[name].build_statistic(sample, **METRIC_PARAMETERS[name]).estimate for sample in samples],
            weights=weights,
        )
        for name in _METRIC_NAMES
    }


def run_trial(setting, reader_count, rng):
    shifts = rng.normal(0, _READER_SD, reader_count) + rng.normal(0, _INTERACTION_SD, (2, reader_count))
    samples = draw_samples(setting, rng, shifts=shifts.ravel())
    sides = combine_readers(samples[:reader_count]), combine_readers(samples[reader_count:])
    trials = {}
    for kind, compared_sides in {"single": sides[:1], "unpaired": sides}.items():
        targets = [
            Target(
                metric,
                compute_true_averages(setting)[name] if kind == "single" else 0.0,
                "obuchowski_rockette",
                parameters=METRIC_PARAMETERS[name],
                label=f"{name}, readers’ {'average' if kind == 'single' else 'gain'}",
                selector_fields={"readers": "random"},
            )
            for name, metric in _AVERAGES.items()
        ]
        trials |= evaluate_targets(
            [(target, compared_sides) for target in targets], clustered=True, comparison_kind=kind
        )
    return trials


GROUP = Group(
    selection=[
        Cell("6 readers, 60 + 60 cases", partial(run_trial, Setting(60, 60, 2.0, -1.0, 0.6, 0.3, 1.0, 0.7), 6), 1000),
    ],
    reporting=[
        Cell(f"6 readers, 50 + 80 cases{note}", partial(run_trial, _REPORTING_SETTING, 6), replicates)
        for note, replicates in {"": 1000, ", replication": 4000}.items()
    ],
)
