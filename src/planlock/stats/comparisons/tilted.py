"""A score interval for any comparison, from the subjects' influence on it.

Wald intervals fail where a model's rare failures are missing from the sample: the estimate is then too good and its
variance too small. A score interval takes the variance at the null value instead, as Wilson's does for a proportion.
"""

import math

import numpy as np

from planlock.catalogue.specs import UNBOUNDED, Scale
from planlock.stats.comparisons.contrast import compute_gradient, compute_side_influences, compute_z_score
from planlock.stats.inference import LOG, Inference, NoIntervalError, invert_score_test, transform_inference
from planlock.stats.intervals.effective_size import count_subjects
from planlock.stats.intervals.max_influence import compute_max_subject_influence, split_units_by_class
from planlock.stats.statistic import FloatArray, Statistic, SumsStatistic


def _count_smaller_class_subjects(statistic: Statistic) -> int:
    """In the smaller class."""
    min_count = min(count_subjects(unit) for unit in split_units_by_class(statistic))
    if min_count < 2:
        raise NoIntervalError(
            f"A variance needs at least two subjects on each side, and in each class that is used; found {min_count}."
        )
    return min_count


def _compute_curvature(statistic: Statistic, errors: FloatArray) -> float:
    """The estimate's second derivative by t under the weights 1 + t errors. Rank statistics are taken as linear."""
    largest = float(np.abs(errors).max())
    if not (isinstance(statistic, SumsStatistic) and largest):
        return 0.0
    sums, step = statistic.sums, 0.01 / largest
    perturbations = step * errors[sums.unit]
    weighted = [perturbations, *(perturbations * term for term in sums.terms)]
    change = np.array([np.bincount(sums.group, term, sums.groups) for term in weighted])
    below, at, above = statistic.formula(sums.observed + change[..., None] * (-1, 0, 1))
    return float(below - 2 * at + above) / step**2


def infer_tilted_score(first: Statistic, second: Statistic, scale: Scale) -> Inference:
    """Inverts x / sqrt(V + k |x|) against t(K - 1), where x is the estimate minus the null value; of logs for a ratio.

    V = sum(e²) for the subjects' influence e. Weights of 1 + t e (a first-order exponential tilt; Efron, Can J Stat
    1981;9:139) move the estimate by t V and its variance by t D, where D = sum(e³) + 2 Q and Q is the estimate's
    second derivative by t. One unobserved subject with the maximum influence c toward the null is added to both:
    k = max(0, (c³ ∓ D) / (V + c²)), with minus for a null below the estimate.
    """
    weights = compute_gradient(first.estimate, second.estimate, scale)
    counts = _count_smaller_class_subjects(first), _count_smaller_class_subjects(second)
    first_influence, second_influence = (
        weight * math.sqrt(count / (count - 1)) * influence
        for weight, count, influence in zip(weights, counts, compute_side_influences(first, second), strict=True)
    )
    errors = first_influence - second_influence
    squares = errors * errors
    variance = float(squares.sum())
    max_influence = max(
        weights[0] * compute_max_subject_influence(first), weights[1] * compute_max_subject_influence(second)
    )
    if not variance + max_influence**2:
        raise NoIntervalError("The values do not vary on either side, so they show nothing about the uncertainty.")
    centre = first.estimate - second.estimate
    curvature = weights[0] * _compute_curvature(first, errors) - weights[1] * _compute_curvature(second, errors)
    if scale == "ratio":
        centre = math.log(first.estimate / second.estimate)
        curvature -= variance * float((errors * (first_influence + second_influence)).sum())
    drift = float((squares * errors).sum()) + 2 * curvature

    def compute_z(null: float) -> float:
        difference = centre - null
        growth = (max_influence**3 - math.copysign(1, difference) * drift) / (variance + max_influence**2)
        return compute_z_score(difference, variance + max(growth, 0) * abs(difference))

    inference = invert_score_test(centre, compute_z, UNBOUNDED, df=min(counts) - 1)
    return transform_inference(inference, LOG) if scale == "ratio" else inference
