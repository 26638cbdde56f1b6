"""Intervals for averages over classes, and for kappa among several."""

import math
from collections.abc import Sequence
from typing import cast

import numpy as np

from planlock.catalogue.specs import Side
from planlock.stats.inference import Inference, build_wald_inference
from planlock.stats.intervals.curve import compute_leave_one_out_precision, infer_guarded_beta
from planlock.stats.intervals.delta import infer_delta_method
from planlock.stats.intervals.effective_size import compute_kish_size, count_subjects
from planlock.stats.intervals.max_influence import compute_max_subject_influence
from planlock.stats.intervals.ranged import cap_limit, infer_guarded_wilson
from planlock.stats.metrics.classes import ClassAverage, Kappa
from planlock.stats.metrics.curve import AveragePrecision
from planlock.stats.statistic import IndexArray

_KAPPA_BOUNDS = (-1.0, 1.0)


def infer_kappa_wilson(kappa: Kappa) -> Inference:
    """`infer_guarded_wilson` with one unobserved error of the largest cost."""
    return infer_guarded_wilson(kappa, _KAPPA_BOUNDS, _compute_kappa_worst_case_size(kappa), unobserved_errors=1)


def _compute_kappa_worst_case_size(kappa: Kappa) -> float:
    # Kappa's range is 2 wide.
    return 2 / compute_max_subject_influence(kappa)


def infer_kappa_delta_method(kappa: Kappa) -> Inference:
    """`infer_delta_method`, with a lower limit of at most that of perfect agreement."""
    inference = infer_delta_method(_KAPPA_BOUNDS, infer_kappa_wilson, kappa)
    worst_case_size = _compute_kappa_worst_case_size(kappa)
    return cap_limit(inference, Side.ABOVE, _KAPPA_BOUNDS, worst_case_size, count_subjects(kappa.unit) - 1)


def infer_proportion_wilson(average: ClassAverage) -> Inference:
    """`infer_guarded_wilson` with one unobserved error in the proportion where it costs most."""
    return infer_guarded_wilson(
        average,
        (0.0, 1.0),
        _compute_worst_case_size(average, [part.unit for part in average.parts]),
        unobserved_errors=1,
    )


def _compute_worst_case_size(average: ClassAverage, units: Sequence[IndexArray] = ()) -> float:
    """Return min(n_k / s_k), the inverse of the largest effect of one subject; s_k is the weight of class k.

    n_k is the Kish size of `units`, by default those of class k. A rare class without an error shows no variance.
    """
    units = units or [average.unit[average.sample.truth == code] for code in range(len(average.parts))]
    sizes = np.array([compute_kish_size(unit) if len(unit) else 1 for unit in units])
    return float(1 / (average.class_weights / sizes).max())


def infer_score_wilson(average: ClassAverage) -> Inference:
    """`infer_guarded_wilson` for an average of F1 scores or of AUCs."""
    return infer_guarded_wilson(average, (0.0, 1.0), _compute_worst_case_size(average))


def infer_score_delta_method(average: ClassAverage) -> Inference:
    """`infer_delta_method`, with a lower limit of at most that of an average of 1."""
    inference = infer_delta_method((0.0, 1.0), infer_score_wilson, average)
    worst_case_size = _compute_worst_case_size(average)
    return cap_limit(inference, Side.ABOVE, (0.0, 1.0), worst_case_size, count_subjects(average.unit) - 1)


def infer_precision_beta(average: ClassAverage) -> Inference:
    """`infer_guarded_beta` for an average of average precisions."""
    parts = zip(average.class_weights.tolist(), average.parts, strict=True)
    unbiased = sum(
        weight * compute_leave_one_out_precision(cast(AveragePrecision, part)) for weight, part in parts if weight
    )
    return infer_guarded_beta(average, min(unbiased, 1.0), _compute_worst_case_size(average))


def infer_fleiss_cohen_everitt(kappa: Kappa) -> Inference:
    """κ ± z SE on the large-sample variance, which is the sum of squared influences (Psychol Bull 1969;72:323)."""
    return build_wald_inference(kappa.estimate, math.sqrt(np.sum(kappa.row_influence**2)), bounds=_KAPPA_BOUNDS)
