"""ROC, precision-recall, calibration and decision curves, on the cuts of one `SubjectPartition` of the scores.

Only ratios of counts are rounded, since they are equal on every machine. Sums of risks are stored unrounded, because
rounding could turn a difference in the last bit into one that an audit reports.
"""

from collections.abc import Iterable

import numpy as np

from planlock.designs.binary.curve_bands import compute_calibration_band
from planlock.results.descriptives import (
    MIN_SUBJECT_COUNT,
    ClassCounts,
    ClassProportions,
    ConfidenceBand,
    Curve,
    RankingCurves,
    RiskDescriptives,
    RiskGroup,
)
from planlock.rows.disclosure import SubjectPartition
from planlock.stats.intervals.proportion import invert_wilson_test
from planlock.stats.statistic import BoolArray, FloatArray, IndexArray, Sample

MAX_STEPS_PER_CLASS = 120
RISK_GROUP_COUNT = 10
SMOOTHING_SPAN = 0.75

_RISK_THRESHOLDS = np.arange(1, 100) / 100
_RISK_BIN_COUNT = 1000
_BINS_PER_GRID_STEP = 10
_MIN_BANDWIDTH_IN_BINS = 50
_MAX_AREA_LOSS = 0.02


def partition_scores(
    sample: Sample, threshold: float | None, min_subject_count: int, band_cuts: Iterable[float] = ()
) -> SubjectPartition:
    """Return a partition of the oriented scores of `sample`, cut at any operating point `threshold` and `band_cuts`.

    A single-class tail of the scores is merged with the nearest rows of the other class. It stays separate only if
    the classes do not overlap, or if merging would remove more than 0.02 of the area under the ROC curve.
    """
    partition = SubjectPartition(sample.output, sample.unit, min_subject_count, sample.truth)
    if threshold is not None:
        partition.add_published_cut(threshold)
    for cut in band_cuts:
        partition.add_published_cut(cut)
    positives, negatives = sample.output[sample.truth], sample.output[~sample.truth]
    if not (len(positives) and len(negatives)):
        return partition
    lowest, highest = positives.min(), negatives.max()
    area_losses = np.array(
        [
            np.mean(negatives < lowest) * np.mean(positives == lowest) / 2,
            np.mean(positives > highest) * np.mean(negatives == highest) / 2,
        ]
    )
    tail_thresholds = np.array([lowest, np.nextafter(highest, np.inf)])
    is_separate = (area_losses > _MAX_AREA_LOSS) | (highest <= lowest)
    partition.add_cuts(tail_thresholds[is_separate], allow_single_class=True)
    return partition


def describe_ranking(
    sample: Sample, partition: SubjectPartition, called_positive: ClassCounts | None
) -> RankingCurves | None:
    """Return points of the empirical ROC and precision-recall curves, or None if they would be trivial."""
    positives, negatives = _sort_by_class(sample)
    if not (len(positives) and len(negatives)):
        return None
    steps = np.arange(MAX_STEPS_PER_CLASS)
    scores = np.concatenate([values[steps * (len(values) - 1) // steps[-1]] for values in (positives, negatives)])
    thresholds = np.unique([scores, np.nextafter(scores, np.inf)])
    if partition.min_subject_count > 1:
        thresholds = _select_roc_thresholds(positives, negatives, thresholds, partition)
        # `partition` omits the imputed rows, and may hold an operating point that is close to an end.
        all_rows = SubjectPartition(sample.output, sample.unit, partition.min_subject_count)
        all_rows.add_cuts(thresholds)
        if not all_rows.thresholds:
            return None
        thresholds = np.array([-np.inf, *all_rows.thresholds, np.inf])
    false_positives, true_positives = np.unique(
        [_sum_at_or_above(sample, class_mask, thresholds) for class_mask in (~sample.truth, sample.truth)], axis=1
    )
    sensitivity = true_positives / true_positives[-1]
    precision = true_positives[1:] / (true_positives + false_positives)[1:]
    return RankingCurves(
        rows=ClassCounts(positive=len(positives), negative=len(negatives)),
        roc=_build_rounded_curve(false_positives / false_positives[-1], sensitivity),
        precision_recall=_build_rounded_curve(sensitivity[1:], precision),
        called_positive=called_positive,
        weighted_rows=compute_class_proportions(sample, np.ones_like(sample.truth)),
    )


def compute_class_proportions(sample: Sample, row_mask: BoolArray) -> ClassProportions | None:
    """Return the weight of each class within `row_mask` over that of all rows, or None if `sample` has no weights."""
    weight = sample.sampling_weight
    if weight is None or not len(weight):
        return None
    positive, negative = (weight[row_mask & rows].sum() / weight.sum() for rows in (sample.truth, ~sample.truth))
    return ClassProportions(positive=positive, negative=negative)


def describe_risks(sample: Sample, partition: SubjectPartition, is_clustered: bool) -> RiskDescriptives:
    """Return the calibration and decision curves of the risks in `sample`.

    Net benefit is (TP - FP t / (1 - t)) / n at threshold t (Vickers and Elkin, Med Decis Making 2006;26:565).
    """
    weight = _get_weights(sample)
    total, positive_total, negative_total = weight.sum(), weight[sample.truth].sum(), weight[~sample.truth].sum()
    is_published = partition.add_cuts(_RISK_THRESHOLDS)
    odds = _RISK_THRESHOLDS / (1 - _RISK_THRESHOLDS)
    true_positives, false_positives = (
        _sum_at_or_above(sample, class_mask, _RISK_THRESHOLDS) for class_mask in (sample.truth, ~sample.truth)
    )
    benefit = true_positives - false_positives * odds
    groups = _build_risk_groups(sample, partition, has_intervals=not (is_clustered or sample.is_weighted))
    smooth, smooth_band = _smooth_event_rates(sample, partition)
    return RiskDescriptives(
        groups=groups,
        smooth=smooth,
        smooth_band=smooth_band,
        net_benefit=_build_rounded_curve(_RISK_THRESHOLDS[is_published], benefit[is_published] / total),
        net_benefit_of_all=_build_rounded_curve(_RISK_THRESHOLDS, (positive_total - negative_total * odds) / total),
    )


def _select_roc_thresholds(
    positives: FloatArray, negatives: FloatArray, candidates: FloatArray, partition: SubjectPartition
) -> FloatArray:
    """Return the cuts of `partition` and the `candidates` that it accepts. All three arrays are sorted.

    While the curve lacks more than 0.02 of its area, its furthest points are added even if a step then has one class.
    """

    def compute_rates(thresholds: FloatArray) -> tuple[FloatArray, FloatArray]:
        descending = np.sort(np.append(thresholds, [-np.inf, np.inf]))[::-1]
        x, y = (_count_at_or_above(scores, descending) / len(scores) for scores in (negatives, positives))
        return x, y

    # The ends of the overlap of the classes come first, which keeps the merged tails short.
    overlap_ends = [np.nextafter(positives[0], np.inf), negatives[-1]]
    thresholds = np.concatenate([partition.thresholds, overlap_ends, candidates])
    thresholds = thresholds[partition.add_cuts(thresholds)]
    full_x, full_y = compute_rates(candidates)
    is_untried = np.ones(len(candidates), np.bool_)
    while is_untried.any():
        x, y = compute_rates(thresholds)
        if abs(float(np.trapezoid(full_y, full_x) - np.trapezoid(y, x))) <= _MAX_AREA_LOSS:
            break
        # Along lines of slope -1, in the order of `candidates`.
        distances = abs(full_y - np.interp(full_x + full_y, x + y, y))[-2:0:-1]
        index = np.argmax(np.where(is_untried, distances.round(12), -1))
        is_untried[index] = False
        if partition.add_cuts(candidates[[index]], allow_single_class=True).all():
            thresholds = np.append(thresholds, candidates[index])
    return thresholds


def _sort_by_class(sample: Sample) -> tuple[FloatArray, FloatArray]:
    return np.sort(sample.output[sample.truth]), np.sort(sample.output[~sample.truth])


def _count_at_or_above(sorted_values: FloatArray, thresholds: FloatArray) -> IndexArray:
    return len(sorted_values) - np.searchsorted(sorted_values, thresholds)


def _get_weights(sample: Sample) -> FloatArray:
    return np.ones(len(sample.output)) if sample.sampling_weight is None else sample.sampling_weight


def _sum_at_or_above(sample: Sample, class_mask: BoolArray, thresholds: FloatArray) -> FloatArray:
    """Return, for each of `thresholds`, the number or the total weight of the rows in `class_mask` that reach it."""
    scores = sample.output[class_mask]
    counts = _count_at_or_above(np.sort(scores), thresholds)
    if sample.sampling_weight is None:
        return counts.astype(np.float64)
    return np.append(0, sample.sampling_weight[class_mask][np.argsort(-scores, kind="stable")].cumsum())[counts]


def _build_rounded_curve(x: FloatArray, y: FloatArray) -> Curve:
    return Curve(x=x.round(4).tolist(), y=y.round(4).tolist())


def _build_risk_groups(sample: Sample, partition: SubjectPartition, *, has_intervals: bool) -> tuple[RiskGroup, ...]:
    """Group the rows by decile of risk. A decile that `partition` rejects moves to the nearest of its cuts."""
    sorted_risks = np.sort(sample.output)
    row_count = len(sorted_risks)
    deciles = sorted_risks[np.arange(RISK_GROUP_COUNT) * row_count // RISK_GROUP_COUNT]
    is_accepted = partition.add_cuts(deciles)
    cuts = np.append(0, sorted_risks.searchsorted(partition.thresholds))
    decile_starts = sorted_risks.searchsorted(deciles)
    nearest_cuts = cuts[abs(cuts - decile_starts[:, None]).argmin(axis=1)]
    starts = [0]
    for start in sorted(map(int, np.where(is_accepted, decile_starts, nearest_cuts))):
        if min(start - starts[-1], row_count - start) >= MIN_SUBJECT_COUNT:
            starts.append(start)
    sizes = np.diff(starts, append=row_count)
    weight = _get_weights(sample)
    if sample.is_weighted:
        weight = weight[np.argsort(sample.output, kind="stable")]
    totals = np.add.reduceat(weight, starts)
    events_above = _sum_at_or_above(sample, sample.truth, sorted_risks[starts])
    event_rates = np.minimum((events_above - np.append(events_above[1:], 0)) / totals, 1)
    mean_risks = np.add.reduceat(weight * sorted_risks, starts) / totals
    groups = []
    for size, mean_risk, event_rate in zip(sizes.tolist(), mean_risks, event_rates, strict=True):
        lower, upper = invert_wilson_test(event_rate, size).compute_interval(0.95) if has_intervals else (None, None)
        groups.append(RiskGroup(rows=size, mean_risk=mean_risk, observed=event_rate, lower=lower, upper=upper))
    return tuple(groups)


def _smooth_event_rates(sample: Sample, partition: SubjectPartition) -> tuple[Curve, ConfidenceBand | None]:
    """Fit local lines with tricube weights to the nearest 75% of the rows (Cleveland, JASA 1979;74:829).

    Risks are rounded to three decimals, so the time hardly depends on the number of rows. Each outcome is replaced
    by the event rate of its interval of `partition`, because the curve is linear in the outcomes and can be inverted.
    """
    bins = np.rint(sample.output * _RISK_BIN_COUNT).astype(np.intp)
    row_weight = _get_weights(sample)
    outcomes = partition.average_within_intervals(sample.output, row_weight * sample.truth)
    if sample.is_weighted:
        outcomes *= row_weight / partition.average_within_intervals(sample.output, row_weight)
    row_counts, event_counts = np.bincount(bins, row_weight), np.bincount(bins, outcomes)
    hidden_count = partition.min_subject_count // 2
    first_bin, last_bin = np.bincount(bins).cumsum().searchsorted([hidden_count + 1, len(bins) - hidden_count])
    grid = np.arange(-(-first_bin // _BINS_PER_GRID_STEP) * _BINS_PER_GRID_STEP, last_bin + 1, _BINS_PER_GRID_STEP)
    occupied_bins = np.flatnonzero(row_counts)
    row_counts, event_counts = row_counts[occupied_bins], event_counts[occupied_bins]
    rates, squared_weights = [], []
    for centre in grid:
        offset = (occupied_bins - centre).astype(np.float64)
        order = np.argsort(abs(offset), kind="stable")
        span_end = order[np.searchsorted(row_counts[order].cumsum(), SMOOTHING_SPAN * row_counts.sum())]
        bandwidth = max(abs(offset[span_end]) + 1, _MIN_BANDWIDTH_IN_BINS)
        weight = np.clip(1 - (abs(offset) / bandwidth) ** 3, 0, None) ** 3
        mean_offset, mean_rate = np.array([row_counts * offset, event_counts]) @ weight / (row_counts @ weight)
        centred_offset = offset - mean_offset
        slope, outcome_weights = 0.0, weight / (row_counts @ weight)
        if np.count_nonzero(weight) > 1:
            offset_variation = (weight * row_counts) @ centred_offset**2
            slope = (weight * event_counts) @ centred_offset / offset_variation
            outcome_weights -= mean_offset * weight * centred_offset / offset_variation
        squared_weights.append(row_counts * outcome_weights**2)
        rates.append(min(1.0, max(0.0, mean_rate - slope * mean_offset)))
    smooth = Curve(x=(grid / _RISK_BIN_COUNT).tolist(), y=tuple(rates))
    return smooth, compute_calibration_band(smooth, np.array(squared_weights), occupied_bins / _RISK_BIN_COUNT, sample)
