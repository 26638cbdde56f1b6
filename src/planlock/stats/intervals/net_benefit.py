"""An interval for net benefit at a stated prevalence, which is a linear function of two proportions."""

import numpy as np

from planlock.stats.comparisons.mover import build_mover_inference
from planlock.stats.inference import Inference, Link, transform_inference
from planlock.stats.intervals.proportion import infer_wilson
from planlock.stats.metrics.risk import NetBenefitAtPrevalence
from planlock.stats.statistic import RowMean


def infer_mover_wilson(benefit: NetBenefitAtPrevalence) -> Inference:
    """MOVER (Zou and Donner, Stat Med 2008;27:1693) for a Se - b (1 - Sp), from the Wilson limits of each term."""
    sample, unit_count = benefit.sample, int(benefit.unit.max()) + 1
    rates = [RowMean(sample.output[rows], sample.unit[rows]) for rows in (sample.truth, ~sample.truth)]
    gain, harm = (
        (coefficient * rate.estimate, _scale_inference(infer_wilson(rate), coefficient))
        for rate, coefficient in zip(rates, benefit.coefficients, strict=True)
    )
    first, second = (rate.compute_unit_influence(unit_count) for rate in rates)
    norm = float(np.sqrt((first**2).sum() * (second**2).sum()))
    correlation = float((first * second).sum()) / norm if norm else 0.0
    return build_mover_inference((gain[0], harm[0]), (gain[1], harm[1]), correlation)


def _scale_inference(inference: Inference, factor: float) -> Inference:
    return transform_inference(inference, Link(lambda value: value / factor, lambda value: value * factor))
