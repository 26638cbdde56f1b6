"""Converts an `EstimationResult` to the stored `Estimate`."""

import math
from collections.abc import Iterable, Mapping

import numpy as np

from planlock.catalogue.specs import Method
from planlock.results.estimate import Estimate, Interval, ResampleSummary
from planlock.stats.infer import Estimand, EstimationResult
from planlock.stats.inference import Inference

OTHER_LEVELS = (0.90, 0.95, 0.99)


def to_finite_or_none(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def build_estimate_record(
    estimand: Estimand,
    result: EstimationResult,
    confidence: float,
    *,
    parts: Mapping[str, EstimationResult] | None = None,
    other_methods: Iterable[Method] = (),
) -> Estimate:
    """Return the record at the two-sided `confidence`.

    `parts` are the results of a comparison's sides, by name. `other_methods` fill `other_intervals`.
    """
    lower, upper = compute_limits(result.inference, confidence)
    subjects_by_side = result.get_row_subjects()
    subjects = np.concatenate(subjects_by_side[:1] if estimand.paired else subjects_by_side)
    unbounded_reason = "The confidence interval is unbounded on one side." if lower is None or upper is None else None
    replicates = result.replicates
    notes = [note for statistic in result.statistics for note in statistic.notes]
    if result.inference and result.inference.fallback_name:
        notes.append(f"The limits are those of the planned method’s fallback, {result.inference.fallback_name}.")
    return Estimate(
        metric=estimand.metric.name,
        method=estimand.method.name,
        confidence=confidence,
        estimate=result.estimate,
        lower=lower,
        upper=upper,
        n=len(subjects),
        subjects=int(np.count_nonzero(np.bincount(subjects))),
        events=result.event_count,
        reason=result.reason or unbounded_reason,
        notes=tuple(dict.fromkeys(notes)),
        resamples=ResampleSummary(drawn=len(replicates.values), undefined=replicates.undefined) if replicates else None,
        parts={name: build_estimate_record(side.estimand, side, confidence) for name, side in (parts or {}).items()},
        other_intervals=tuple(
            Interval(method=name, confidence=level, lower=low, upper=high)
            for name, inference in result.compute_alternative_inferences(other_methods).items()
            for level in sorted({*OTHER_LEVELS, confidence})
            for low, high in [compute_limits(inference, level)]
        ),
    )


def compute_limits(inference: Inference | None, confidence: float) -> tuple[float | None, float | None]:
    lower, upper = inference.compute_interval(confidence) if inference else (math.nan, math.nan)
    return to_finite_or_none(lower), to_finite_or_none(upper)
