"""The sample size of one endpoint, by a formula of its design, by enumeration or by simulation."""

import math
from functools import cached_property, partial

import numpy as np

from planlock.designs.registry import get_layout, get_outcome_type
from planlock.planning.endpoint_simulator import EndpointSimulator
from planlock.planning.exact import ExactPower, can_enumerate, compute_exact_half_width
from planlock.planning.simulated_power import SimulatedPower
from planlock.protocol.plan import Plan
from planlock.protocol.power_targets import get_unattainable_power_reason
from planlock.protocol.sizing import MAX_SUBJECT_COUNT, Assume
from planlock.results.sizing import SizingBasis
from planlock.stats.sizing.binomial import compute_binomial_tail, list_probable_counts
from planlock.stats.sizing.search import find_first_true
from planlock.synthetic.assumptions import CannotPlanError
from planlock.synthetic.size_functions import PowerFunction, PrecisionFunction


class EndpointSizer:
    """Sizes endpoint `name` at the one-sided `level`. Raises `CannotPlanError` where `assume` is insufficient."""

    def __init__(self, plan: Plan, name: str, assume: Assume, level: float | None) -> None:
        self.plan, self.name, self.assume, self.level = plan, name, assume, level
        self.endpoint = plan.endpoints[name]
        self.has_target = bool(self.endpoint.hypothesis or assume.half_width)
        self._layout = get_layout(plan).simulator()
        self._outcome = get_outcome_type(plan, self.endpoint).simulator()
        self._rows_per_subject = self._outcome.get_rows_per_subject(self.endpoint) or self._layout.get_rows_per_subject(
            plan
        )
        self._power_by_level: dict[float, PowerFunction] = {}

    @cached_property
    def _simulator(self) -> EndpointSimulator:
        generator = self._layout.create_endpoint_generator(self._outcome, self.plan, self.name, self.assume)
        return EndpointSimulator(generator, self.name, self.assume, self._rows_per_subject)

    def get_power_function(self, level: float | None = None) -> PowerFunction:
        """Return the power function at `level`, which defaults to the endpoint's own."""
        level = level or self.level
        if not level:
            raise CannotPlanError("No alpha reaches it.")
        if reason := get_unattainable_power_reason(self.endpoint):
            raise CannotPlanError(f"{reason} No size gives it power.")
        if level not in self._power_by_level:
            self._power_by_level[level] = self._create_power_function(level)
        return self._power_by_level[level]

    def _create_power_function(self, level: float) -> PowerFunction:
        for design in (self._layout, self._outcome):
            if function := design.create_power_function(self.plan, self.name, self.assume, level):
                return function
        if can_enumerate(self.plan, self.endpoint):
            return ExactPower(self.plan, self.name, self.assume, level)
        return SimulatedPower(self._simulator, level, self.plan.sample_size.power)

    @cached_property
    def precision(self) -> PrecisionFunction:
        for design in (self._layout, self._outcome):
            if function := design.create_precision_function(self.plan, self.name, self.assume):
                return function
        if can_enumerate(self.plan, self.endpoint) and self.endpoint.comparison_kind == "single":
            half_width = partial(compute_exact_half_width, self.plan, self.endpoint, self.assume.value)
            return PrecisionFunction("exact", half_width)
        return PrecisionFunction("simulated", self._simulator.compute_half_width, self._simulator.find_required_rows)

    @cached_property
    def required_rows(self) -> int:
        """The rows in the endpoint's denominator that give both the target power and the target half-width."""
        row_counts = []
        if self.endpoint.hypothesis:
            row_counts.append(self.get_power_function().find_required_rows(self.plan.sample_size.power))
        if self.assume.half_width:
            row_counts.append(self.precision.find_required_rows(self.assume.half_width))
        return max(row_counts)

    @property
    def required_events(self) -> int | None:
        """The expected number of events in `required_rows`, for an outcome type that counts them."""
        fraction = self._outcome.compute_event_fraction(self.plan, self.name, self.assume)
        return None if fraction is None else math.floor(self.required_rows * fraction + 1e-9)

    @property
    def basis(self) -> tuple[SizingBasis, ...]:
        bases = [self.get_power_function().basis] if self.endpoint.hypothesis else []
        if self.assume.half_width:
            bases.append(self.precision.basis)
        return tuple(dict.fromkeys(bases))

    def _get_binomial_parameters(self, enrolled_count: float) -> tuple[int, float]:
        """Return (n, p) of the binomial number of enrolled subjects who enter the endpoint's denominator."""
        size = self.plan.sample_size
        probability = (1 - size.dropout) * self._layout.get_enrolled_fraction(self.plan, self.endpoint)
        if self.plan.filters_subjects(self.endpoint):
            if not self.assume.share:
                raise CannotPlanError("The number to enrol needs `share` in `assume`: the rows that `where` keeps.")
            probability *= self.assume.share
        class_fraction = self._outcome.get_class_fraction(self.plan, self.endpoint, self.assume)
        if class_fraction is None:
            if self.endpoint.spec.family in ("predictive_value", "curve_point"):
                probability *= self._simulator.denominator_fraction
            return round(enrolled_count), probability
        if size.enriched_to:
            # Enrichment fixes the number of subjects in each class.
            return math.floor(enrolled_count * class_fraction + 1e-9), probability
        return round(enrolled_count), probability * class_fraction

    def compute_expected_rows(self, enrolled_count: float) -> float:
        return math.prod(self._get_binomial_parameters(enrolled_count)) * self._rows_per_subject

    def compute_sufficiency_probability(self, enrolled_count: int) -> float:
        """Return the probability that `enrolled_count` subjects give at least `required_rows`."""
        required_subjects = math.ceil(self.required_rows / self._rows_per_subject - 1e-9)
        return compute_binomial_tail(required_subjects, *self._get_binomial_parameters(enrolled_count))

    @cached_property
    def required_subjects(self) -> int:
        """The enrolment that gives `required_rows` with the probability `sample_size.chance_of_enough`."""

        def is_sufficient(enrolled_count: int) -> bool:
            return self.compute_sufficiency_probability(enrolled_count) >= self.plan.sample_size.chance_of_enough

        subject_count = find_first_true(is_sufficient, 2, MAX_SUBJECT_COUNT, self.required_rows)
        if subject_count > MAX_SUBJECT_COUNT:
            raise CannotPlanError(f"It would take more than {MAX_SUBJECT_COUNT:,} subjects. Check the assumptions.")
        return subject_count

    def compute_expected_power(self, enrolled_count: float, level: float | None = None) -> float:
        """Return the power averaged over the number of rows that `enrolled_count` subjects give."""
        power = self.get_power_function(level)
        counts, weights = list_probable_counts(*self._get_binomial_parameters(enrolled_count), power.sizes_averaged)
        powers = [power(count * self._rows_per_subject) if count > 1 else 0.0 for count in counts.tolist()]
        return float(np.dot(weights, powers))

    def compute_expected_half_width(self, enrolled_count: float) -> float | None:
        """Return the half-width at the expected row count, or None if the assumptions do not determine it."""
        try:
            row_count = self.compute_expected_rows(enrolled_count)
            half_width = self.precision.half_width(row_count) if row_count >= 3 else math.inf
        except CannotPlanError:
            return None
        return half_width if math.isfinite(half_width) else None
