"""Seeded synthetic studies of one endpoint, analysed with the planned method, and the size that they require."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import batched

import numpy as np

from planlock.analysis.evaluation import EvaluationRequest, build_estimands, evaluate_endpoints
from planlock.analysis.samples import SampleBuilder
from planlock.catalogue.specs import Side
from planlock.parallel import map_in_parallel
from planlock.planning.linearization import (
    compute_influence_sums,
    count_influential_units,
    estimate_sums_at_true_value,
    rescale_influence_sums,
)
from planlock.progress import track_progress
from planlock.protocol.claims import Target
from planlock.protocol.policies import Policies
from planlock.protocol.power_targets import compute_assumed_effect
from planlock.protocol.sizing import Assume
from planlock.stats.infer import EstimationResult, build_statistics
from planlock.stats.inference import IDENTITY, LOG
from planlock.stats.scales import compute_contrast
from planlock.stats.sizing.latent import RandomStream
from planlock.stats.statistic import FloatArray, Statistic
from planlock.synthetic.assumptions import CannotPlanError
from planlock.synthetic.generator import StudyGenerator
from planlock.synthetic.size_functions import MAX_PLANNED_ROW_COUNT, TOO_MANY_ROWS_MESSAGE

_PRECISION_STUDY_COUNT = 240
_PILOT_STUDY_COUNT = 40
_BATCH_COUNT = 12
_CHUNK_STUDY_COUNT = 50
# Faster studies finish before worker processes have repaid their start. The results are the same either way.
_MIN_PARALLEL_SECONDS_PER_STUDY = 0.0008
# Differs from the seed of `plan --simulate`, so that a simulation checks a size on studies that did not choose it.
_SEED = 20_211
_MIN_SUBJECT_COUNT = 5
# Large studies are drawn until this many units carry their variance, which then has a relative error under 0.9%.
_POPULATION_INFLUENTIAL_COUNT = 12_000
_MIN_LARGE_STUDY_COUNT, _MAX_LARGE_STUDY_COUNT = 12, 256

type ResultSummary = Callable[[EstimationResult], float]


class EndpointSimulator:
    """Draws and analyses studies that have endpoint `name` alone."""

    def __init__(self, generator: StudyGenerator, name: str, assume: Assume, rows_per_subject: float) -> None:
        self._generator, self._plan = generator, generator.plan
        self.endpoint, self.assume = self._plan.endpoints[name], assume
        self.transform = (IDENTITY if self.endpoint.scale == "difference" else LOG).forward
        self._seconds_per_study = 0.0
        self._request = EvaluationRequest(Target(name), Policies.from_data_section(self._plan.data))
        self.denominator_fraction = generator.compute_denominator_fraction(name)
        self.is_nearly_linear = generator.is_nearly_linear(name)
        self._rows_per_subject = rows_per_subject * self.denominator_fraction
        # With some hundreds of rows in the rarest group the scaling is accurate, and larger studies only take longer.
        rarest_count = 150 if self._plan.get_method(self.endpoint).uses_resamples else 400
        self.max_row_count = min(max(10 * rarest_count, rarest_count / generator.get_rarest_fraction(name)), 100_000)

    def draw_results(
        self, row_count: float, study_indices: Sequence[int]
    ) -> tuple[float, Iterator[EstimationResult | None]]:
        """Return the drawn row count, at most `max_row_count`, and each study's result (None without an interval)."""
        subject_count = max(round(min(row_count, self.max_row_count) / self._rows_per_subject), _MIN_SUBJECT_COUNT)
        results = (self._evaluate_study(subject_count, study_index) for study_index in study_indices)
        return subject_count * self._rows_per_subject, results

    def _evaluate_study(self, subject_count: int, study_index: int) -> EstimationResult | None:
        cohort = self._generator.draw_cohort(subject_count, RandomStream(_SEED, study_index))
        result = evaluate_endpoints(self._plan, cohort, [self._request], include_parts=False)[0].result
        return result if result.inference and result.estimate is not None else None

    @cached_property
    def true_value(self) -> float:
        return self.transform(compute_assumed_effect(self.endpoint, self.assume.value, self.assume.versus))

    def compute_error(self, statistics: Sequence[Statistic]) -> float:
        """Return the estimate minus the true value, on the scale of `transform`."""
        estimate = compute_contrast([statistic.estimate for statistic in statistics], self.endpoint.scale)
        return self.transform(float(estimate)) - self.true_value

    @cached_property
    def row_influence_sums(self) -> FloatArray:
        """The population's `compute_influence_sums`, rescaled to a study of one row."""
        subject_count = round(self.max_row_count / self._rows_per_subject)
        errors, study_sums, total_sums = [], [], np.zeros(3)
        for study_index in range(_MAX_LARGE_STUDY_COUNT):
            cohort = self._generator.draw_cohort(subject_count, RandomStream(_SEED + 1, 2 * study_index))
            estimand = build_estimands(SampleBuilder(self._plan, cohort), self._request, Side.ABOVE, False)[0]
            statistics = build_statistics(estimand, {})
            errors.append(self.compute_error(statistics))
            study_sums.append(compute_influence_sums(statistics, estimand.scale))
            total_sums += study_sums[-1]
            is_precise = count_influential_units(total_sums) >= _POPULATION_INFLUENTIAL_COUNT
            if is_precise and len(errors) >= _MIN_LARGE_STUDY_COUNT:
                break
        sums = estimate_sums_at_true_value(np.array(errors), np.array(study_sums))
        return rescale_influence_sums(sums, 1 / (subject_count * self._rows_per_subject))

    def evaluate_studies(
        self, row_count: float, study_indices: range, summarize: ResultSummary
    ) -> tuple[float, FloatArray]:
        """Return the drawn row count and each study's summary, which is infinite for a study without an interval."""
        summarize_chunk = partial(self._summarize_studies, row_count, summarize)
        if len(study_indices) > _CHUNK_STUDY_COUNT and self._seconds_per_study > _MIN_PARALLEL_SECONDS_PER_STUDY:
            chunks = list(batched(study_indices, _CHUNK_STUDY_COUNT, strict=False))
            drawn_counts, summaries = zip(*map_in_parallel(summarize_chunk, chunks, total=len(chunks)), strict=True)
            return drawn_counts[0], np.concatenate(summaries)
        start_time = time.process_time()
        result = summarize_chunk(study_indices)
        self._seconds_per_study = (time.process_time() - start_time) / len(study_indices)
        return result

    def _summarize_studies(
        self, row_count: float, summarize: ResultSummary, study_indices: Sequence[int]
    ) -> tuple[float, FloatArray]:
        drawn_count, results = self.draw_results(row_count, study_indices)
        summaries = np.array([summarize(result) if result else np.inf for result in results])
        return drawn_count, np.where(np.isnan(summaries), np.inf, summaries)

    def solve_row_count(
        self, compute_factor: ResultSummary, fraction: float, study_count: int
    ) -> tuple[int, FloatArray]:
        """Return the row count that suffices for `fraction` of `study_count` studies, and each study's requirement.

        `compute_factor` returns a study's required size divided by its drawn size.
        """
        row_count = 200.0
        for attempt in range(8):
            pilot_indices = range(attempt * _PILOT_STUDY_COUNT, (attempt + 1) * _PILOT_STUDY_COUNT)
            drawn_count, factors = self.evaluate_studies(row_count, pilot_indices, compute_factor)
            step = min(max(compute_quantile(factors, fraction), 1 / 8), 8)
            # Damping stops the oscillation in very small studies, whose limits shrink faster than 1 / √n.
            row_count = drawn_count * (step if attempt < 2 else math.sqrt(step))
            if attempt and 0.8 < step < 1.25:
                break
        required_counts, batch_size = np.empty(0), study_count // _BATCH_COUNT
        with track_progress(f"Sizing {self._request.target}", _BATCH_COUNT) as advance:
            for start in range(0, study_count, batch_size):
                drawn_count, factors = self.evaluate_studies(
                    row_count, range(start, start + batch_size), compute_factor
                )
                required_counts = np.append(required_counts, drawn_count * factors)
                row_count = compute_quantile(required_counts, fraction)
                advance(1)
        if not math.isfinite(row_count):
            raise CannotPlanError("Its method gives too few studies an interval.")
        if row_count > MAX_PLANNED_ROW_COUNT:
            raise CannotPlanError(TOO_MANY_ROWS_MESSAGE)
        return math.ceil(max(row_count, _MIN_SUBJECT_COUNT * self._rows_per_subject)), required_counts

    def _get_half_width(self, result: EstimationResult) -> float:
        assert result.inference
        lower, upper = result.inference.compute_interval(self._plan.get_confidence_level(self.endpoint))
        return (upper - lower) / 2

    def compute_half_width(self, row_count: float) -> float:
        """Return the median half-width of the confidence interval at `row_count` rows."""
        drawn_count, half_widths = self.evaluate_studies(row_count, range(_PILOT_STUDY_COUNT), self._get_half_width)
        return compute_quantile(half_widths, 0.5) * math.sqrt(drawn_count / row_count)

    def find_required_rows(self, half_width: float) -> int:
        """Return the row count at which the median half-width is `half_width`."""

        def compute_factor(result: EstimationResult) -> float:
            return (self._get_half_width(result) / half_width) ** 2

        return self.solve_row_count(compute_factor, 0.5, _PRECISION_STUDY_COUNT)[0]


def compute_quantile(values: FloatArray, fraction: float) -> float:
    return float(np.quantile(values, fraction, method="higher"))
