"""A bivariate normal population of the reference and a model's value, fitted to the assumptions of a plan."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special
from scipy.optimize import least_squares

from planlock.catalogue.agreement import CORRELATION_FAMILIES, REGRESSION_FAMILIES
from planlock.protocol.wording import format_list, format_number
from planlock.stats.agreement import moments
from planlock.stats.agreement.differences import AGREEMENT_QUANTILE
from planlock.stats.statistic import FloatArray
from planlock.synthetic.assumptions import AssumedMetricValue, CannotPlanError

_QUADRATURE_SCORES = special.ndtri((np.arange(400) + 0.5) / 400)
# Assumptions are written to two or three digits, so those that follow from others agree only this well.
_TOLERANCE = 0.03


class PairPopulation(NamedTuple):
    """The reference x is normal, and y - x has the mean `bias` and the standard deviation `sd`."""

    reference_mean: float
    reference_sd: float
    bias: float
    sd: float
    sd_ratio: float
    """SD(y) / SD(x)."""

    @property
    def difference_slope(self) -> float:
        """The slope of the least-squares regression of y - x on x."""
        return (self.sd_ratio**2 - 1 - (self.sd / self.reference_sd) ** 2) / 2

    @property
    def residual_variance(self) -> float:
        """The variance of y given x. The population exists only if it is positive."""
        return self.sd**2 - (self.difference_slope * self.reference_sd) ** 2

    def compute_values(self, reference_scores: FloatArray, residual_scores: FloatArray) -> FloatArray:
        """Return y for standard normal scores of x, and of y given x."""
        mean = self.reference_mean + self.bias + (1 + self.difference_slope) * self.reference_sd * reference_scores
        return mean + math.sqrt(self.residual_variance) * residual_scores

    def compute_metric(self, assumed: AssumedMetricValue) -> float:
        """Return the population value of the metric of `assumed`, with its parameters."""
        name, standardised_bias = assumed.metric.name, self.bias / self.sd
        match name:
            case "bias":
                return self.bias
            case "lower_agreement_limit":
                return self.bias - AGREEMENT_QUANTILE * self.sd
            case "upper_agreement_limit":
                return self.bias + AGREEMENT_QUANTILE * self.sd
            case "rmse":
                return math.hypot(self.bias, self.sd)
            case "mae":
                spread = self.sd * math.sqrt(2 / math.pi) * math.exp(-(standardised_bias**2) / 2)
                return spread + self.bias * math.erf(standardised_bias / math.sqrt(2))
            case "within_tolerance":
                return self._compute_proportion_within(assumed)
        x_variance, y_mean = self.reference_sd**2, self.reference_mean + self.bias
        y_variance, covariance = self.sd_ratio**2 * x_variance, (1 + self.difference_slope) * x_variance
        values = moments.Moments(*np.array([math.inf, self.reference_mean, y_mean, x_variance, y_variance, covariance]))
        if name == "pearson":
            return covariance / math.sqrt(x_variance * y_variance)
        if name in ("icc", "ccc"):
            # The two have the same limit in large samples.
            return float(moments.compute_ccc(values))
        # The Passing-Bablok slope b makes y - b x independent of y + x.
        slope = (y_variance + covariance) / (x_variance + covariance)
        if assumed.metric.family == "deming":
            with np.errstate(divide="ignore", invalid="ignore"):
                slope = float(moments.compute_deming_slope(values, float(str(assumed.parameters["error_ratio"]))))
        return slope if name.endswith("slope") else y_mean - slope * self.reference_mean

    def _compute_proportion_within(self, assumed: AssumedMetricValue) -> float:
        limit, mean, sd = np.array([assumed.parameters["tolerance"]], float), np.array([self.bias]), self.sd
        if assumed.parameters.get("relative"):
            limit = limit * np.abs(self.reference_mean + self.reference_sd * _QUADRATURE_SCORES)
            mean = mean + self.difference_slope * self.reference_sd * _QUADRATURE_SCORES
            sd = math.sqrt(max(self.residual_variance, 1e-12 * self.sd**2))
        return float(np.mean(special.ndtr((limit - mean) / sd) - special.ndtr((-limit - mean) / sd)))


def _list_free_parameters(assumed: AssumedMetricValue) -> tuple[str, ...]:
    """Return the fields of `PairPopulation` that can give the metric its value, in order of preference."""
    if assumed.metric.family in REGRESSION_FAMILIES:
        return ("sd_ratio",) if assumed.metric.name.endswith("slope") else ("bias",)
    if assumed.metric.family == "agreement_limit":
        return "bias", "sd"
    return ("bias",) if assumed.metric.name == "bias" else ("sd", "bias")


def _compute_residual(population: PairPopulation, assumed: AssumedMetricValue) -> float:
    """Return the error in `assumed`, relative to the precision with which such a value is stated."""
    scale = population.sd
    if assumed.metric.family in (*CORRELATION_FAMILIES, "proportion"):
        scale = 3 * (1 - assumed.value)
    elif assumed.metric.name.endswith("slope"):
        scale = 0.1
    return (population.compute_metric(assumed) - assumed.value) / scale


def _solve_parameters(initial: PairPopulation, assumed_values: Sequence[AssumedMetricValue]) -> PairPopulation:
    """Return `initial` with one parameter solved for each of `assumed_values`, as long as one is free."""
    assigned: dict[str, AssumedMetricValue] = {}
    for assumed in sorted(assumed_values, key=lambda assumed: len(_list_free_parameters(assumed))):
        is_repeated = any(
            (assumed.metric, assumed.parameters) == (other.metric, other.parameters) for other in assigned.values()
        )
        free_names = [name for name in _list_free_parameters(assumed) if name not in assigned]
        if free_names and not is_repeated:
            assigned[free_names[0]] = assumed

    def build_population(steps: FloatArray) -> PairPopulation:
        step = dict.fromkeys(("bias", "sd", "sd_ratio"), 0.0) | dict(zip(assigned, steps.tolist(), strict=True))
        sd, sd_ratio = (
            initial.sd * math.exp(min(step["sd"], 50)),
            initial.sd_ratio * math.exp(min(step["sd_ratio"], 50)),
        )
        return initial._replace(bias=initial.bias + step["bias"] * initial.sd, sd=sd, sd_ratio=sd_ratio)

    def compute_residuals(steps: FloatArray) -> list[float]:
        return [_compute_residual(build_population(steps), assumed) for assumed in assigned.values()]

    if not assigned:
        return initial
    # A symmetric metric has no gradient at a bias of 0.
    return build_population(least_squares(compute_residuals, np.full(len(assigned), 0.1)).x)


def _estimate_initial_sd(reference_mean: float, reference_sd: float, assumed: AssumedMetricValue) -> float:
    if assumed.metric.name == "within_tolerance":
        unit = math.hypot(reference_mean, reference_sd) if assumed.parameters.get("relative") else 1.0
        return unit * float(str(assumed.parameters["tolerance"])) / 2
    return assumed.value if assumed.metric.name in ("mae", "rmse") else reference_sd / 5


def fit_pair_population(
    reference: tuple[float, float],
    required: Sequence[AssumedMetricValue],
    optional: Sequence[AssumedMetricValue],
    initial: PairPopulation | None = None,
) -> PairPopulation:
    """Return a population in which all `required` values hold, and the `optional` ones too if they can.

    `reference` is the mean and the SD of x. A parameter that no assumption moves is that of `initial`, which
    by default has a bias of 0 and an SD ratio of 1.
    """
    all_values = [*required, *optional]
    sds = [assumed.sd for assumed in all_values if assumed.sd]
    sds += [_estimate_initial_sd(*reference, assumed) for assumed in all_values]
    initial = initial or PairPopulation(*reference, 0.0, next(iter(sds), reference[1] / 5), 1.0)
    for assumed_values in (all_values, required):
        population = _solve_parameters(initial, assumed_values)
        has_values = all(abs(_compute_residual(population, assumed)) <= _TOLERANCE for assumed in assumed_values)
        has_sd = all(math.isclose(assumed.sd, population.sd, rel_tol=_TOLERANCE) for assumed in required if assumed.sd)
        if has_values and has_sd and population.residual_variance > 0:
            return population
    descriptions = [
        f"`{assumed.endpoint}` the value {format_number(assumed.value)}"
        + (f" with an SD of {format_number(assumed.sd)}" if assumed.sd else "")
        for assumed in required
    ]
    raise CannotPlanError(
        f"No bivariate normal population gives {format_list(descriptions)}. Make the assumptions agree."
    )
