"""Metrics of the 2×2 table of results against the reference (Altman and Bland, BMJ 1994;308:1552 and 309:102)."""

from collections.abc import Callable

import numpy as np

from planlock.stats.statistic import (
    ONE_CLASS,
    BoolArray,
    FloatArray,
    GroupedWeightedSums,
    RowMean,
    Sample,
    Statistic,
    SumsStatistic,
)


class TwoByTwo(SumsStatistic):
    """A formula of the counts TP, FN, FP and TN, in that order."""

    def __init__(
        self,
        sample: Sample,
        formula: Callable[[FloatArray, FloatArray, FloatArray, FloatArray], FloatArray],
        undefined_reason: str,
    ) -> None:
        self.sample = sample
        sums = GroupedWeightedSums(sample.unit, group=2 * ~sample.truth + ~sample.output, groups=4)
        super().__init__(sums, lambda totals: formula(*totals[0]), undefined_reason)
        self.tp, self.fn, self.fp, self.tn = map(int, sums.observed.flat)


class LikelihoodRatio(TwoByTwo):
    """P(result | reference-positive) / P(result | reference-negative), for the positive or the negative result."""

    def __init__(self, sample: Sample, *, positive: bool) -> None:
        self.positive = positive
        super().__init__(sample, lambda *counts: np.divide(*_compute_call_rates(positive, *counts)), ONE_CLASS)
        if self.tp + self.fn and self.fp + self.tn:
            result_label = "positive" if positive else "negative"
            self.undefined_reason = (
                f"No reference-negative row has a {result_label} result, so the ratio has no finite value."
            )


class PredictiveValueAt(TwoByTwo):
    """The probability that a positive, or a negative, result is correct at `prevalence`, by Bayes' rule."""

    def __init__(self, sample: Sample, prevalence: float, *, positive: bool) -> None:
        self.prevalence = prevalence
        self.positive = positive

        def apply_bayes_rule(*counts: FloatArray) -> FloatArray:
            positive_rate, negative_rate = _compute_call_rates(positive, *counts)
            diseased, healthy = prevalence * positive_rate, (1 - prevalence) * negative_rate
            return (diseased if positive else healthy) / (diseased + healthy)

        result_label = "positive" if positive else "negative"
        super().__init__(
            sample, apply_bayes_rule, f"It needs rows of both reference classes and at least one {result_label} result."
        )


def _compute_call_rates(
    positive: bool, tp: FloatArray, fn: FloatArray, fp: FloatArray, tn: FloatArray
) -> tuple[FloatArray, FloatArray]:
    return (tp if positive else fn) / (tp + fn), (fp if positive else tn) / (fp + tn)


def _build_proportion_correct(sample: Sample, mask: BoolArray, description: str) -> RowMean:
    return RowMean((sample.output == sample.truth)[mask], sample.unit[mask], f"There are no {description}.")


def build_sensitivity(sample: Sample) -> RowMean:
    """TP / (TP + FN)."""
    return _build_proportion_correct(sample, sample.truth, "reference-positive rows")


def build_specificity(sample: Sample) -> RowMean:
    """TN / (TN + FP)."""
    return _build_proportion_correct(sample, ~sample.truth, "reference-negative rows")


def build_ppv(sample: Sample, prevalence: float | None = None) -> Statistic:
    """TP / (TP + FP), or at a prevalence π: π Se / (π Se + (1 - π) (1 - Sp))."""
    if prevalence is None:
        return _build_proportion_correct(sample, sample.output, "positive results")
    return PredictiveValueAt(sample, prevalence, positive=True)


def build_npv(sample: Sample, prevalence: float | None = None) -> Statistic:
    """TN / (TN + FN), or at a prevalence π: (1 - π) Sp / ((1 - π) Sp + π (1 - Se))."""
    if prevalence is None:
        return _build_proportion_correct(sample, ~sample.output, "negative results")
    return PredictiveValueAt(sample, prevalence, positive=False)


def build_accuracy(sample: Sample) -> RowMean:
    """(TP + TN) / N."""
    return RowMean(sample.output == sample.truth, sample.unit)


def build_balanced_accuracy(sample: Sample) -> TwoByTwo:
    """(Se + Sp) / 2."""
    return TwoByTwo(sample, lambda tp, fn, fp, tn: (tp / (tp + fn) + tn / (fp + tn)) / 2, ONE_CLASS)


def build_f1(sample: Sample) -> TwoByTwo:
    """2 TP / (2 TP + FP + FN)."""
    reason = "There are no reference-positive rows and no positive results."
    return TwoByTwo(sample, lambda tp, fn, fp, tn: 2 * tp / (2 * tp + fp + fn), reason)


def build_mcc(sample: Sample) -> TwoByTwo:
    """(TP TN - FP FN) / sqrt of the product of the four margins (Matthews, Biochim Biophys Acta 1975;405:442)."""
    return TwoByTwo(
        sample,
        lambda tp, fn, fp, tn: (tp * tn - fp * fn) / np.sqrt((tp + fn) * (fp + tn) * ((tp + fp) * (fn + tn))),
        "It needs rows of both reference classes and results of both kinds.",
    )


def build_kappa(sample: Sample) -> TwoByTwo:
    """(observed - chance agreement) / (1 - chance agreement) (Cohen, Educ Psychol Meas 1960;20:37)."""
    return TwoByTwo(
        sample,
        lambda tp, fn, fp, tn: 2 * (tp * tn - fp * fn) / ((tp + fp) * (fp + tn) + (tp + fn) * (fn + tn)),
        "The reference and the results together hold fewer than two classes.",
    )


def build_lr_positive(sample: Sample) -> LikelihoodRatio:
    """Se / (1 - Sp)."""
    return LikelihoodRatio(sample, positive=True)


def build_lr_negative(sample: Sample) -> LikelihoodRatio:
    """(1 - Se) / Sp."""
    return LikelihoodRatio(sample, positive=False)
