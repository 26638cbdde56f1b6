"""Intervals for one area under the ROC curve."""

import math

import numpy as np

from planlock.catalogue.specs import Side
from planlock.stats.inference import LOGIT, Inference, build_wald_inference, combine_widest, invert_score_test
from planlock.stats.intervals.effective_size import compute_kish_size
from planlock.stats.intervals.variance import compute_auc_components
from planlock.stats.metrics.curve import Auc


def infer_wald(auc: Auc) -> Inference:
    """A ± z SE, clipped to [0, 1], on DeLong's variance or, for clustered rows, Obuchowski's."""
    return build_wald_inference(auc.estimate, math.sqrt(compute_auc_components(auc).variance), bounds=(0.0, 1.0))


def compute_newcombe_variance_factor(area: float, rows: float) -> float:
    """The factor by which Newcombe's variance for m + n rows exceeds θ (1 - θ) / (m n)."""
    return 1 + (rows / 2 - 1) * ((1 - area) / (2 - area) + area / (1 + area))


def _invert_newcombe_test(area: float, m: float, n: float) -> Inference:
    def compute_z(null: float) -> float:
        return (area - null) / math.sqrt(null * (1 - null) * compute_newcombe_variance_factor(null, m + n) / (m * n))

    return invert_score_test(area, compute_z, (0.0, 1.0))


def infer_newcombe(auc: Auc) -> Inference:
    """Inverts (A - θ) / sqrt(V(θ)), method 5 of Newcombe, Stat Med 2006;25:559.

    V(θ) = θ (1 - θ) [1 + ((m + n) / 2 - 1) ((1 - θ) / (2 - θ) + θ / (1 + θ))] / (m n).
    """
    return _invert_newcombe_test(auc.estimate, *map(len, auc.placements))


def _compute_effective_class_size(auc: Auc, side: int) -> float:
    """Return the row count of the positives (`side` 0) or negatives (1) over their design effect, at least 1.

    As in `compute_guarded_size`, half of a subject is added whose placements all deviate by one half.
    """
    placements, unit = auc.placements[side], auc.unit[auc.truth != side]
    components, typical_rows = placements - placements.mean(), len(unit) / compute_kish_size(unit)
    by_subject = (np.bincount(unit, components) ** 2).sum() + typical_rows**2 / 8
    return len(unit) / max(float(by_subject / ((components**2).sum() + typical_rows / 8)), 1.0)


def infer_guarded_logit(auc: Auc) -> Inference:
    """The wider, on each side, of logit(A) ± t SE / (A (1 - A)) and Newcombe's interval at the effective sizes.

    The variance is DeLong's or Obuchowski's, with Welch's degrees of freedom.
    """
    components, area = compute_auc_components(auc), auc.estimate
    score_inference = _invert_newcombe_test(
        area, _compute_effective_class_size(auc, 0), _compute_effective_class_size(auc, 1)
    )
    if not components.variance:
        return score_inference
    return combine_widest(
        score_inference,
        build_wald_inference(area, math.sqrt(components.variance) / (area * (1 - area)), df=components.df, link=LOGIT),
    )


def build_exact_rule_inference(area: float, subject_count: int) -> Inference:
    """The lower limit A α^(1/n) for n = `subject_count`, and its mirror image as the upper limit.

    With probability α, a sample of n has none of a fraction 1 - α^(1/n) of subjects that the model ranks last.
    """

    def compute_limit(alpha: float, side: Side) -> float:
        factor = math.pow(alpha, 1 / subject_count)
        return area * factor if side is Side.ABOVE else 1 - (1 - area) * factor

    def compute_p_value(null: float, side: Side) -> float:
        null_value, estimate = (null, area) if side is Side.ABOVE else (1 - null, 1 - area)
        return (max(null_value, 0.0) / estimate) ** subject_count if 0 < estimate > null_value else 1.0

    return Inference(compute_limit, compute_p_value)


def infer_logit(auc: Auc) -> Inference:
    """logit(A) ± t SE / (A (1 - A)), on DeLong's or Obuchowski's variance with Welch's degrees of freedom.

    If the variance is zero, the exact rule for the subjects of the smaller class applies.
    """
    components, area = compute_auc_components(auc), auc.estimate
    if not components.variance:
        return build_exact_rule_inference(area, min(components.present))
    standard_error = math.sqrt(components.variance) / (area * (1 - area))
    return build_wald_inference(area, standard_error, df=components.df, link=LOGIT)


def infer_capped_logit(auc: Auc) -> Inference:
    """The wider, on each side, of `infer_logit` and the exact rule for the subjects of the smaller class."""
    subject_count = min(compute_auc_components(auc).present)
    return combine_widest(infer_logit(auc), build_exact_rule_inference(auc.estimate, subject_count))
