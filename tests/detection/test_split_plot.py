"""Detection in a split-plot reader study, against a jackknife that recomputes each figure of merit."""

from itertools import product

import numpy as np
import pytest
from scipy import stats

from tests.detection.test_studies import READER_SECTIONS, run_study

CASE_COUNT, READER_COUNT, UNMARKED = 24, 4, 0
METRICS = ("wafroc", "lesion_sensitivity", "false_positives_per_case")
LESION_COUNTS = [case % 2 * (1 + case % 3) for case in range(CASE_COUNT)]


def draw_reads():
    """Return the lesion ratings and false-positive ratings by (case, reader, aid), for two blocks of two readers."""
    generator = np.random.default_rng(0)
    return {
        (case, reader, aid): (generator.integers(0, 5, LESION_COUNTS[case]), generator.integers(1, 4, case % 5 // 2))
        if generator.random() < 0.8
        else (np.full(LESION_COUNTS[case], UNMARKED), np.array([2]))
        for case, reader, aid in product(range(CASE_COUNT), range(READER_COUNT), ("yes", "no"))
        if 2 * case // CASE_COUNT == reader // 2
    }


def compute_metrics(reads, reader, aid, deleted_case):
    ratings = [value for key, value in reads.items() if key[1:] == (reader, aid) and key[0] != deleted_case]
    normal_maxima = [false_positives.max(initial=UNMARKED) for lesions, false_positives in ratings if not len(lesions)]
    signs = [np.sign(lesions[:, None] - normal_maxima).mean() for lesions, _ in ratings if len(lesions)]
    is_detected = np.concatenate([lesions for lesions, _ in ratings]) > UNMARKED
    rate = np.mean([len(false_positives) for _, false_positives in ratings])
    return np.array([(1 + np.mean(signs)) / 2, is_detected.mean(), rate])


def compute_differences(reads, deleted_case=None):
    """Return aided minus unaided, with shape (readers, metrics)."""
    return np.array(
        [
            compute_metrics(reads, reader, "yes", deleted_case) - compute_metrics(reads, reader, "no", deleted_case)
            for reader in range(READER_COUNT)
        ]
    )


def format_csv(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


def test_split_plot_intervals_equal_those_of_an_explicit_jackknife(tmp_path):
    reads, marks = draw_reads(), []
    for key, (lesions, false_positives) in reads.items():
        marks += [(*key, lesion, rating) for lesion, rating in enumerate(lesions) if rating > UNMARKED]
        marks += [(*key, "", rating) for rating in false_positives]
    lesion_rows = [(case, lesion) for case, count in enumerate(LESION_COUNTS) for lesion in range(count)]
    files = {
        "cases.csv": format_csv("id,reader,aid", reads),
        "lesions.csv": format_csv("case,id", lesion_rows),
        "marks.csv": format_csv("case,reader,aid,lesion,score", marks),
    }
    sections = READER_SECTIONS | {
        "data": READER_SECTIONS["data"] | {"reading_design": "incomplete"},
        "models": {"readers": READER_SECTIONS["models"]["readers"]},
        "endpoints": {metric: {"metric": metric, "between": "arms"} for metric in METRICS},
    }
    findings = run_study(tmp_path, files, **sections).endpoints

    differences = compute_differences(reads)
    for index, metric in enumerate(METRICS):
        # Lesion sensitivity does not use the cases without lesions.
        cases = [case for case in range(CASE_COUNT) if LESION_COUNTS[case] or metric != "lesion_sensitivity"]
        jackknife_values = np.array([compute_differences(reads, case)[:, index] for case in cases])
        covariances = np.cov(jackknife_values.T, bias=True) * (len(cases) - 1)
        reader_variance = differences[:, index].var(ddof=1) / READER_COUNT
        variance = reader_variance + max(covariances[np.triu_indices(READER_COUNT, 1)].mean(), 0)
        df = (READER_COUNT - 1) * (variance / reader_variance) ** 2
        expected = stats.t.interval(0.95, df, differences[:, index].mean(), np.sqrt(variance))
        assert (findings[metric].lower, findings[metric].upper) == pytest.approx(expected)
