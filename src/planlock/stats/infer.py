"""The entry point of the statistics: `evaluate_estimands` returns each estimand's estimate and inference.

A method's function returns an `Inference` or raises `NoIntervalError`. Its arguments are:

- `(statistic)` for one sample, or `(statistic, bounds)` if the method has `needs_bounds`;
- `(first, second, scale)` for a contrast of two statistics;
- `(statistic, scale)` for a comparison that is one fit on both samples (`Metric.joint_fit`);
- `(replicates)` if the method has `uses_resamples`;
- `(estimates, inferences, correlation)` of two levels for an interaction, from `planlock.stats.levels`.

No method receives an undefined statistic. A ratio's denominator may be zero, and the estimate of a closed-form
method's only statistic may be infinite.
"""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import special

from planlock.catalogue.specs import ComparisonKind, Method, Metric, Scale, Side
from planlock.stats.inference import Inference, NoIntervalError, clip_inference
from planlock.stats.resampling.replicates import Replicates
from planlock.stats.scales import compute_contrast, compute_contrast_bounds
from planlock.stats.statistic import BoolArray, FloatArray, IndexArray, RowMean, Sample, Statistic
lazy from planlock.stats.resampling import engine, studentised

MAX_UNDEFINED_FRACTION = 0.01
"""The fraction of undefined resamples above which an interval is withheld."""
_JACKKNIFE_GROUPS = 20
_MAX_SLOW_METHOD_ROWS = 10_000


@dataclass(frozen=True)
class Estimand:
    """A metric on one sample, or its difference or ratio between two: the first minus, or over, the second."""

    metric: Metric
    method: Method
    samples: tuple[Sample, ...]
    parameters: Mapping[str, object] = field(default_factory=dict)
    scale: Scale = "difference"
    paired: bool = False
    """Whether the two samples are two models on the same rows, in the same order."""

    @property
    def comparison_kind(self) -> ComparisonKind:
        if len(self.samples) == 1:
            return "single"
        return "paired" if self.paired else "unpaired"

    @property
    def is_joint_fit(self) -> bool:
        """Whether the comparison is one statistic of both samples, not a contrast of two statistics."""
        return len(self.samples) == 2 and self.metric.joint_fit is not None

    @property
    def bounds(self) -> tuple[float, float]:
        """The range of the metric, or of its difference or ratio."""
        if len(self.samples) == 1:
            return self.metric.bounds
        return compute_contrast_bounds(self.metric.bounds, self.scale)


@dataclass(frozen=True)
class Resampling:
    """The parameters of the bootstrap draws that all estimands of a study share."""

    strata: IndexArray
    """The stratum of each unit; all zero without stratification."""
    resamples: int
    seed: int


@dataclass(frozen=True)
class EstimationResult:
    estimand: Estimand
    statistics: tuple[Statistic, ...]
    """One for each sample, or the only one of a joint fit."""
    estimate: float | None
    inference: Inference | None = None
    reason: str | None = None
    """Why the estimate or its inference is absent."""
    replicates: Replicates | None = None

    @property
    def event_count(self) -> int | None:
        """The numerator, where the estimate is one plain proportion."""
        match self.statistics:
            case [RowMean(values=values)] if values.dtype == np.bool_:
                return int(values.sum())
        return None

    def get_row_subjects(self) -> tuple[IndexArray, ...]:
        """Return, for each of `statistics`, the subject of each row in its denominator."""
        samples = self.estimand.samples
        if all(sample.subject is None for sample in samples):
            return tuple(statistic.unit for statistic in self.statistics)
        # Only the metric knows which rows are in its denominator, so it is bound again with subjects as units.
        by_subject = tuple(
            sample if sample.subject is None else replace(sample, unit=sample.subject) for sample in samples
        )
        return tuple(statistic.unit for statistic in build_statistics(replace(self.estimand, samples=by_subject), {}))

    def apply_method(self, method: Method) -> EstimationResult:
        """Return the result of `method` on the same statistics and resamples."""
        return _build_result(replace(self.estimand, method=method), self.statistics, self.replicates)

    def compute_alternative_inferences(self, methods: Iterable[Method]) -> dict[str, Inference]:
        """Return, by name, the inference of each of `methods` that gives one without further resampling.

        A method with `is_slow` is omitted above `_MAX_SLOW_METHOD_ROWS` rows.
        """
        inferences = {}
        for method in methods:
            if method == self.estimand.method:
                inferences[method.name] = self.inference
            elif not method.is_slow or len(self.statistics[0].unit) <= _MAX_SLOW_METHOD_ROWS:
                inferences[method.name] = self.apply_method(method).inference
        return {name: inference for name, inference in inferences.items() if inference}

    @property
    def resample_count(self) -> int:
        """The number of resamples that the inference uses."""
        return len(self.replicates.values) if self.replicates else 0

    def subset_resamples(self, mask: BoolArray) -> EstimationResult:
        """Return the result computed from only the resamples where `mask` is true."""
        if not self.replicates:
            return self
        return _build_result(self.estimand, self.statistics, self.replicates.subset(mask))

    def is_borderline(self, null: float, side: Side, alpha: float) -> bool:
        """Whether another seed could reverse the verdict: the p-value is within Monte Carlo error of alpha.

        The error of the p-value's normal score comes from a grouped jackknife over the resamples, which serves any
        method, and the margin is its 99% t interval.
        """
        resample_count = self.resample_count
        if not (resample_count and self.inference):
            return False

        def to_normal_score(p_value: float) -> float:
            return float(special.ndtri(min(max(p_value, 1e-12), 1 - 1e-12)))

        distance = abs(to_normal_score(self.inference.p_value(null, side)) - to_normal_score(alpha))
        # Beyond 10 standard errors of a tail proportion the jackknife is unnecessary.
        if distance > 10 * math.sqrt(alpha / resample_count) * math.sqrt(2 * math.pi) * math.exp(
            to_normal_score(alpha) ** 2 / 2
        ):
            return False
        scores = []
        for group in range(_JACKKNIFE_GROUPS):
            mask = np.arange(resample_count) % _JACKKNIFE_GROUPS != group
            inference = self.subset_resamples(mask).inference
            if inference is None:
                return True
            scores.append(to_normal_score(inference.p_value(null, side)))
        error = math.sqrt((_JACKKNIFE_GROUPS - 1) * np.var(scores))
        return bool(distance <= special.stdtrit(_JACKKNIFE_GROUPS - 1, 0.995) * error)


def evaluate_estimands(estimands: Sequence[Estimand], resampling: Resampling) -> list[EstimationResult]:
    """Evaluate `estimands` on one set of draws. Those with the same `Sample` object share its statistic."""
    for estimand in estimands:
        _validate_sampling_weights(estimand)
    statistic_cache: dict[Hashable, Statistic] = {}
    bound = [(estimand, build_statistics(estimand, statistic_cache)) for estimand in estimands]
    resampled = [
        statistic
        for estimand, statistics in bound
        if _needs_resamples(estimand, statistics)
        for statistic in statistics
    ]
    error_statistics = {
        statistics[0]: studentised.build_standard_error(statistics[0])
        for estimand, statistics in bound
        if estimand.method.is_studentised and _needs_resamples(estimand, statistics)
    }
    values = _resample_statistics([*dict.fromkeys(resampled), *error_statistics.values()], resampling)
    results = []
    for estimand, statistics in bound:
        replicates = None
        if _needs_resamples(estimand, statistics):
            sides = tuple(values[statistic] for statistic in statistics)
            errors = values[error_statistics[statistics[0]]] if estimand.method.is_studentised else None
            replicates = Replicates(statistics, estimand.scale, sides, resampling.strata, estimand.bounds, errors)
        results.append(_build_result(estimand, statistics, replicates))
    return results


def _validate_sampling_weights(estimand: Estimand) -> None:
    if not estimand.method.supports_sampling_weights and any(sample.is_weighted for sample in estimand.samples):
        raise ValueError(
            f"Method `{estimand.method.name}` does not support sampling weights. "
            "Expected a method selected with MethodSelector(weighted=True)."
        )


def build_statistics(estimand: Estimand, cache: dict[Hashable, Statistic]) -> tuple[Statistic, ...]:
    """Return one statistic for each sample, or the only one of a joint fit, from `cache` where it is present."""
    metric, parameters = estimand.metric, frozendict(estimand.parameters)
    key: Hashable
    if estimand.is_joint_fit:
        first, second = estimand.samples
        key = (metric, first, second, estimand.scale, parameters)
        if key not in cache:
            cache[key] = metric.build_joint_statistic(first, second, estimand.scale, **parameters)
        return (cache[key],)
    statistics = []
    for sample in estimand.samples:
        key = (metric, sample, parameters)
        if key not in cache:
            cache[key] = metric.build_statistic(sample, **parameters)
        statistics.append(cache[key])
    return tuple(statistics)


def _resample_statistics(statistics: Sequence[Statistic], resampling: Resampling) -> dict[Statistic, FloatArray]:
    if not statistics:
        return {}
    values = engine.compute_replicates(statistics, resampling.strata, resampling.resamples, resampling.seed)
    return dict(zip(statistics, values, strict=True))


def _needs_resamples(estimand: Estimand, statistics: Sequence[Statistic]) -> bool:
    return estimand.method.uses_resamples and _can_apply_method(estimand, statistics)


def _can_apply_method(estimand: Estimand, statistics: Sequence[Statistic]) -> bool:
    """Whether the estimates are valid input to the method. The ratio 0 / 0 is, since a method may bound it."""
    first, *others = (statistic.estimate for statistic in statistics)
    if not others:
        return math.isfinite(first) if estimand.method.uses_resamples else not math.isnan(first)
    return math.isfinite(first) and math.isfinite(others[0]) and (estimand.scale == "difference" or others[0] >= 0)


def _get_undefined_reason(statistics: Sequence[Statistic]) -> str:
    for statistic in statistics:
        if not math.isfinite(statistic.estimate):
            return statistic.undefined_reason
    return f"The ratio’s denominator is {'negative' if statistics[-1].estimate < 0 else 'zero'}."


def _build_result(
    estimand: Estimand, statistics: tuple[Statistic, ...], replicates: Replicates | None
) -> EstimationResult:
    value = float(compute_contrast([statistic.estimate for statistic in statistics], estimand.scale))
    is_finite = math.isfinite(value) and all(math.isfinite(statistic.estimate) for statistic in statistics)
    reason = None if is_finite else _get_undefined_reason(statistics)
    inference = None
    if _can_apply_method(estimand, statistics):
        try:
            inference = _apply_method(estimand, statistics, replicates)
        except NoIntervalError as error:
            reason = reason or str(error)
    return EstimationResult(estimand, statistics, value if is_finite else None, inference, reason, replicates)


def _apply_method(estimand: Estimand, statistics: tuple[Statistic, ...], replicates: Replicates | None) -> Inference:
    method = estimand.method.function()
    if not estimand.method.uses_resamples:
        if estimand.method.needs_bounds:
            return method(*statistics, estimand.bounds)
        is_single = estimand.comparison_kind == "single"
        inference = method(*statistics) if is_single else method(*statistics, estimand.scale)
        return clip_inference(inference, estimand.bounds)
    if not replicates:
        raise NoIntervalError("This method needs resamples, and none were drawn.")
    if replicates.undefined > MAX_UNDEFINED_FRACTION * len(replicates.values):
        raise NoIntervalError(
            f"The estimate is undefined in {replicates.undefined:,} of {len(replicates.values):,} resamples. "
            f"Above {MAX_UNDEFINED_FRACTION:.0%} the interval is withheld."
        )
    return method(replicates)
