"""Metrics of predicted risks that need no model fit (Steyerberg et al., Epidemiology 2010;21:128)."""

from dataclasses import replace

import numpy as np

from planlock.stats.metrics.confusion import TwoByTwo
from planlock.stats.statistic import NO_ROWS, ONE_CLASS, FloatArray, GroupedWeightedSums, RowMean, Sample, SumsStatistic

_EPSILON = float(np.finfo(np.float64).eps)


def clip_risks(sample: Sample) -> tuple[FloatArray, tuple[str, ...]]:
    """Return the risks clipped to [eps, 1 - eps], as in scikit-learn, and notes that count the clipped rows."""
    risks = np.clip(sample.output, _EPSILON, 1 - _EPSILON)
    moved = risks != sample.output
    counts = {
        "Rows with a risk of 0 or 1, which was moved inward by 2.2e-16 to have a finite logarithm: {:,}.": moved,
        "Rows among them with the opposite outcome: {:,}. They weigh heavily on log loss and the calibration slope, "
        "which then depend on that distance.": moved & ((risks > 0.5) != sample.truth),
    }
    return risks, tuple(note.format(rows.sum()) for note, rows in counts.items() if rows.any())


def build_brier_score(sample: Sample) -> RowMean:
    """The mean of (risk - outcome)² (Brier, Mon Weather Rev 1950;78:1)."""
    return RowMean((sample.output - sample.truth) ** 2, sample.unit)


def build_log_loss(sample: Sample) -> RowMean:
    """The mean of -ln(the probability given to the outcome that occurred)."""
    risks, notes = clip_risks(sample)
    loss = RowMean(-np.where(sample.truth, np.log(risks), np.log1p(-risks)), sample.unit)
    loss.notes = notes
    return loss


class NetBenefitAtPrevalence(TwoByTwo):
    """π Se - (1 - π) (1 - Sp) t / (1 - t), at the `prevalence` π and the `risk_threshold` t."""

    def __init__(self, sample: Sample, risk_threshold: float, prevalence: float) -> None:
        self.coefficients = gain, harm = prevalence, (1 - prevalence) * risk_threshold / (1 - risk_threshold)
        super().__init__(
            replace(sample, output=sample.output >= risk_threshold),
            lambda tp, fn, fp, tn: gain * tp / (tp + fn) - harm * fp / (fp + tn),
            ONE_CLASS,
        )


def build_net_benefit(sample: Sample, risk_threshold: float, prevalence: float | None = None) -> SumsStatistic:
    """(TP - FP t / (1 - t)) / N, treating at a risk of t or more (Vickers and Elkin, Med Decis Making 2006;26:565)."""
    if prevalence is not None:
        return NetBenefitAtPrevalence(sample, risk_threshold, prevalence)
    return _build_mean_benefit(sample, risk_threshold)


def _build_mean_benefit(sample: Sample, risk_threshold: float) -> RowMean:
    benefit = np.where(sample.truth, 1.0, -risk_threshold / (1 - risk_threshold))
    return RowMean(np.where(sample.output >= risk_threshold, benefit, 0.0), sample.unit)


class StandardisedNetBenefit(SumsStatistic):
    """Net benefit over the prevalence (Kerr et al., J Clin Oncol 2016;34:2534)."""

    def __init__(self, sample: Sample, risk_threshold: float) -> None:
        self.positives = sample.unit[sample.truth]
        self.worst_error = max(1.0, risk_threshold / (1 - risk_threshold))
        """What a missed event, or else a false positive, costs in true positives."""
        sums = GroupedWeightedSums(
            sample.unit, _build_mean_benefit(sample, risk_threshold).values, group=sample.truth, groups=2
        )
        super().__init__(sums, _compute_benefit_per_event, "There are no reference-positive rows.")


def _compute_benefit_per_event(totals: FloatArray) -> FloatArray:
    return np.asarray(totals[1].sum(axis=0) / np.where(totals[0, 1] > 0, totals[0, 1], np.nan))


def build_observed_expected(sample: Sample) -> SumsStatistic:
    """The number of events over the sum of the risks."""
    sums = GroupedWeightedSums(sample.unit, sample.output, group=sample.truth, groups=2)
    return SumsStatistic(sums, lambda totals: totals[0, 1] / totals[1].sum(axis=0), "No row has a risk above zero.")


class Ece(SumsStatistic):
    """sum over bins of |events - sum of risks| / N (Naeini et al., Proc AAAI 2015:2901).

    The bins are of equal width and closed on the right. `sums.group` is each row's bin, and `residuals` its
    outcome minus its risk.
    """

    def __init__(self, sample: Sample, bins: int = 10) -> None:
        self.sample = sample
        self.residuals = sample.truth - sample.output
        group = np.searchsorted(np.arange(1, bins) / bins, sample.output)
        sums = GroupedWeightedSums(sample.unit, self.residuals, group=group, groups=bins)
        super().__init__(sums, lambda totals: np.abs(totals[1]).sum(axis=0) / totals[0].sum(axis=0), NO_ROWS)
