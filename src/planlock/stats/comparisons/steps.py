"""Comparisons of estimates that move in steps: a median, and a point of the ROC curve.

Their influence assumes a smooth distribution. Where many values tie, one subject can move the estimate a whole step.
"""

import math

import numpy as np

from planlock.catalogue.specs import Scale
from planlock.stats.comparisons.mover import build_mover_inference
from planlock.stats.comparisons.tilted import infer_tilted_score
from planlock.stats.inference import Inference, combine_widest
from planlock.stats.intervals.curve import infer_profile_score
from planlock.stats.intervals.median import infer_order_statistics
from planlock.stats.metrics.curve import CurvePoint
from planlock.stats.metrics.values import Median
from planlock.stats.metrics.weighted import WeightedStatistic
from planlock.stats.statistic import Statistic


def infer_tilted_or_mover(first: Median | CurvePoint, second: Median | CurvePoint, scale: Scale) -> Inference:
    """`infer_tilted_score`, widened to the sides' opposite limits where one is tied: both may be a step off at once."""
    smooth = infer_tilted_score(first, second, scale)
    if not (is_tied(first) or is_tied(second)):
        return smooth
    return combine_widest(
        smooth,
        build_mover_inference(
            (first.estimate, second.estimate), (_infer_side(first), _infer_side(second)), -1.0, scale
        ),
    )


def _infer_side(side: Median | CurvePoint) -> Inference:
    return infer_order_statistics(side) if isinstance(side, Median) else infer_profile_score(side)


def is_tied(side: Statistic) -> bool:
    """Whether one step within two standard errors of the estimate's rank spans √n / 2 rows, a standard error.

    In a weighted sample, rows are counted on the scale of Kish's effective sample size.
    """
    if isinstance(side, WeightedStatistic):
        side = side.bound_statistic
    if isinstance(side, Median):
        rows = len(side.values)
        low, high = np.quantile(side.values, np.clip([0.5 - rows**-0.5, 0.5 + rows**-0.5], 0, 1), method="nearest")
        step = np.unique(side.values[(side.values >= low) & (side.values <= high)], return_counts=True)[1].max() - 1
    elif isinstance(side, CurvePoint):
        rows = int(side.positives.sum())
        false_rates = side.roc[0]
        low, high = side.window
        step = side.positives[(false_rates[1:] >= low) & (false_rates[:-1] <= high) & (side.negatives > 0)].max(
            initial=0
        )
        if side.weight is not None:
            weight = side.weight[side.truth]
            rows_per_weight = weight.sum() / (weight @ weight)
            # The tolerance keeps a step that is exactly at the threshold independent of the scale of the weights.
            return bool(step * rows_per_weight >= math.sqrt(weight.sum() * rows_per_weight) / 2 - 1e-9)
    else:
        return False
    return bool(step >= math.sqrt(rows) / 2)
