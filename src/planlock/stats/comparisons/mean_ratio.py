"""The ratio of two means of independent subjects."""

import math

from planlock.catalogue.specs import Scale, Side
from planlock.stats.comparisons.wald import infer_paired_t, infer_welch
from planlock.stats.inference import Inference, NoIntervalError
from planlock.stats.scales import compute_contrast_influence
from planlock.stats.statistic import RowMean

# Positive values have an influence below 1 on the log ratio. `math.exp` overflows above 709.
_MAX_LOG_INFLUENCE = 700


def infer_paired(first: RowMean, second: RowMean, scale: Scale) -> Inference:
    """`infer_paired_t` after `_shift_limits` with c = 2/3."""
    return _shift_limits(infer_paired_t(first, second, scale), first, second, 2 / 3)


def infer_unpaired(first: RowMean, second: RowMean, scale: Scale) -> Inference:
    """`infer_welch` after `_shift_limits` with c = 1/2."""
    return _shift_limits(infer_welch(first, second, scale), first, second, 1 / 2)


def _shift_limits(inference: Inference, first: RowMean, second: RowMean, added_count: float) -> Inference:
    """Multiply each limit by exp(c g), for c = `added_count` and the most adverse influence g on the log ratio.

    A sample of skewed values often lacks its largest ones, and then has both too low a mean and too low a variance.
    Fay and Feuer (Stat Med 1997;16:791) likewise add the largest weight to a weighted rate.
    """
    influence = compute_contrast_influence([first, second], "ratio") * second.estimate / first.estimate
    if abs(influence).max() > _MAX_LOG_INFLUENCE:
        raise NoIntervalError("A mean is too close to zero, relative to its values, for an interval of the log ratio.")
    factors = {side: math.exp(-side * added_count * float((-side * influence).max())) for side in Side}
    return Inference(
        lambda alpha, side: inference.limit(alpha, side) * factors[side],
        lambda null, side: inference.p_value(null / factors[side], side),
    )
