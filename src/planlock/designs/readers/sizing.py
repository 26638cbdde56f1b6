"""Power and precision of a reader study, as functions of its cases."""

import math
from functools import partial

from scipy import special

from planlock.catalogue.matched_points import MATCHED_FAMILY
from planlock.catalogue.readers import RANGE_AWARE_READER_METHODS, READER_MARGIN_METHOD
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.nulls import Null, get_null_hypotheses
from planlock.protocol.plan import Plan
from planlock.protocol.power_targets import compute_assumed_effect
from planlock.protocol.sizing import Assume
from planlock.results.sizing import SizingBasis
from planlock.stats.comparisons.mover import build_mover_inference
from planlock.stats.inference import LOGIT, apply_t_distribution
from planlock.stats.intervals.delta import build_link_inference
from planlock.stats.intervals.ranged import infer_wilson_from_variance
from planlock.stats.readers.power import compute_planned_variance, compute_reader_power
from planlock.stats.readers.variance import ReaderVarianceComponents, VarianceEstimate
from planlock.stats.sizing.search import find_first_true
from planlock.synthetic.assumptions import CannotPlanError
from planlock.synthetic.size_functions import MAX_PLANNED_ROW_COUNT, PrecisionFunction

# The variance of a binormal AUC A is nearly proportional to this power of A (1 - A).
_AUC_VARIANCE_EXPONENT = 1.5
_MIN_SIDE_FRACTION = 0.05
_LOG_METHOD = "obuchowski_rockette_log"
_TOO_FEW_READERS_MESSAGE = "No number of cases is enough for so few readers. Raise `sample_size.readers`."


def get_group_count(plan: Plan) -> int:
    """Return the number of split-plot groups, which is 1 in a crossed design."""
    if plan.data.reading_design == "incomplete" and not plan.sample_size.reader_groups:
        raise CannotPlanError(
            "An incomplete design is sized as a split-plot one. It needs `sample_size.reader_groups`."
        )
    return plan.sample_size.reader_groups or 1


def get_pilot_components(plan: Plan, assume: Assume) -> tuple[ReaderVarianceComponents, int]:
    """Return the variance components in `assume`, and the number of cases from which they were estimated."""
    if not (assume.pilot and plan.sample_size.readers):
        raise CannotPlanError("It needs `pilot` in `assume`, and `sample_size.readers`.")
    components = assume.pilot.model_dump(exclude={"cases"}, exclude_none=True)
    return ReaderVarianceComponents(**{"var_reader": 0.0, **components}), assume.pilot.cases


def _compute_planned_error(plan: Plan, endpoint: Endpoint, assume: Assume, case_count: float) -> VarianceEstimate:
    components, pilot_case_count = get_pilot_components(plan, assume)
    assert plan.sample_size.readers
    assert endpoint.readers
    return compute_planned_variance(
        components, pilot_case_count, case_count, plan.sample_size.readers, endpoint.readers, get_group_count(plan)
    )


def _get_ratio_sides(assume: Assume) -> tuple[float, float]:
    if assume.versus is None or min(assume.value, assume.versus) <= 0:
        raise CannotPlanError("A ratio needs `value` and `versus` above 0 in `assume`.")
    return assume.value, assume.versus


def _convert_to_difference(endpoint: Endpoint, assume: Assume, threshold: float) -> float:
    """Return the difference of the two sides that is as many standard errors from the truth as `threshold` is.

    By the delta method, log(a / b) has the variance of a - b over a b, if each side's is proportional to its value.
    """
    if endpoint.scale == "difference":
        return threshold
    value, versus = _get_ratio_sides(assume)
    return value - versus - math.sqrt(value * versus) * math.log(value / versus / threshold)


def build_reader_precision(plan: Plan, endpoint: Endpoint, assume: Assume) -> PrecisionFunction:
    def compute_half_width(case_count: float) -> float:
        error = _compute_planned_error(plan, endpoint, assume, case_count)
        quantile = float(special.stdtrit(error.df, (1 + plan.get_confidence_level(endpoint)) / 2))
        half_width = quantile * math.sqrt(error.variance)
        if endpoint.scale == "difference":
            return half_width
        value, versus = _get_ratio_sides(assume)
        return value / versus * math.sinh(half_width / math.sqrt(value * versus))

    if assume.half_width and compute_half_width(MAX_PLANNED_ROW_COUNT) > assume.half_width:
        raise CannotPlanError(_TOO_FEW_READERS_MESSAGE)
    return PrecisionFunction("variance_components", compute_half_width)


class ReaderPower:
    basis: SizingBasis = "variance_components"
    sizes_averaged = 16

    def __init__(self, plan: Plan, endpoint: Endpoint, assume: Assume, level: float) -> None:
        self._plan, self._endpoint, self._assume, self._level = plan, endpoint, assume, level

    def __call__(self, rows: float) -> float:
        """The two tests of equivalence are taken never to fail together, which can only understate the power."""
        endpoint, assume = self._endpoint, self._assume
        error = _compute_planned_error(self._plan, endpoint, assume, rows)
        convert = partial(_convert_to_difference, endpoint, assume)
        effect = convert(compute_assumed_effect(endpoint, assume.value, assume.versus))
        nulls = (null._replace(value=convert(null.value)) for null in get_null_hypotheses(endpoint))
        distances = (
            null.side * (effect - null.value) - self._compute_range_offset(null, rows, error) for null in nulls
        )
        reader_count = self._plan.sample_size.readers or 0
        type_ii_error = sum(
            1 - compute_reader_power(distance, error, self._level, reader_count) for distance in distances
        )
        if endpoint.hypothesis and (required := endpoint.hypothesis.estimate_must_reach) is not None:
            distance = abs(effect - convert(required))
            type_ii_error = max(type_ii_error, float(special.ndtr(-distance / math.sqrt(error.variance))))
        return max(1 - type_ii_error, 0.0)

    def _compute_range_offset(self, null: Null, case_count: float, error: VarianceEstimate) -> float:
        """Return how much farther from the null the estimate must lie than under the textbook interval."""
        assume, (value, side) = self._assume, null
        method_name = self._plan.get_method(self._endpoint).name
        if method_name == _LOG_METHOD:
            return side * (assume.value - value - assume.value * math.log(assume.value / value))
        if method_name not in RANGE_AWARE_READER_METHODS or not assume.pilot:
            return 0.0
        is_logit = method_name == READER_MARGIN_METHOD
        half_width = -float(special.stdtrit(error.df, self._level)) * math.sqrt(error.variance)
        if assume.versus is None and is_logit:
            logit_distance = LOGIT.forward(assume.value) - LOGIT.forward(value)
            return side * (assume.value - value - logit_distance * assume.value * (1 - assume.value))
        if assume.versus is None:
            return half_width * (math.sqrt(value * (1 - value) / (assume.value * (1 - assume.value))) - 1)
        reader_variance = max(assume.pilot.var_reader or 0, 0) + max(assume.pilot.var_interaction or 0, 0)
        single_modality = {"var_reader": reader_variance, "var_interaction": None, "cov1": None, "cov3": None}
        one_side = assume.model_copy(update={"pilot": assume.pilot.model_copy(update=single_modality)})
        variance = _compute_planned_error(self._plan, self._endpoint, one_side, case_count).variance
        # At the critical value each side has moved by half the shortfall, and its variance has changed with it.
        shortfall = assume.value - assume.versus - (value + side * half_width)
        moved = (assume.value - shortfall / 2, assume.versus + shortfall / 2)
        estimates = (min(max(moved[0], 0.001), 0.999), min(max(moved[1], 0.001), 0.999))
        exponent = _AUC_VARIANCE_EXPONENT if self._endpoint.spec.family in ("auc", "afroc") else 1.0
        weights = [(estimate * (1 - estimate)) ** exponent for estimate in estimates]
        if self._endpoint.spec.family == MATCHED_FAMILY:
            # The model's side also has its threshold's error. The readers' side has about Cov3 and all reader variance.
            shared_variance = max(assume.pilot.cov3 or 0, 0) * assume.pilot.cases / case_count
            readers_variance = shared_variance + 2 * reader_variance / (self._plan.sample_size.readers or 1)
            readers_fraction = min(max(readers_variance / (2 * variance), _MIN_SIDE_FRACTION), 0.5)
            weights = [weights[0] * (1 - readers_fraction), weights[1] * readers_fraction]
        variances = [2 * variance * weight / sum(weights) for weight in weights]
        first, second = (
            build_link_inference(estimate, side_variance, error.df, (0.0, 1.0))
            if is_logit
            else apply_t_distribution(infer_wilson_from_variance(estimate, side_variance, case_count), error.df)
            for estimate, side_variance in zip(estimates, variances, strict=True)
        )
        correlation = (sum(variances) - error.variance) / (2 * math.sqrt(math.prod(variances)))
        both = build_mover_inference(estimates, (first, second), min(max(correlation, -1.0), 1.0))
        return max(side * (estimates[0] - estimates[1] - both.limit(self._level, side)) - half_width, 0)

    def find_required_rows(self, target: float) -> int:
        case_count = find_first_true(lambda case_count: self(case_count) >= target, 10, MAX_PLANNED_ROW_COUNT, 64)
        if case_count > MAX_PLANNED_ROW_COUNT:
            raise CannotPlanError(_TOO_FEW_READERS_MESSAGE)
        return case_count
