"""The model of free-response data from which studies are sized, simulated and rehearsed.

A mark has a level: the false positives per case at the threshold at which it appears. A case's false positives are a
Poisson process in the level, whose intensity is gamma distributed with mean 1 and variance k. The logarithm of a
lesion's level is normal, so the FROC curve is Φ((log f - location) / spread).
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from planlock.catalogue.detection import CPM_RATES
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.sizing import Assume
from planlock.rows.rows import CONTROL_ARM, TEST_ARM
from planlock.stats.statistic import FloatArray
from planlock.synthetic.assumptions import CannotPlanError

type Source = tuple[str, int]
"""A model's name and an arm."""

DEFAULT_SPREAD = 2.5
_DEFAULT_DISPERSION = 0.5
# The location, log spread and log operating level that a fit keeps as far as the assumptions leave them open.
_DEFAULT_PARAMETERS = np.array([-2.5, math.log(DEFAULT_SPREAD), 0.0])
_DEFAULT_WEIGHTS = np.array([1e-5, 1e-3, 1e-4])
_FIT_TOLERANCE = 5e-4
_QUADRATURE_POINTS = (np.arange(1000) + 0.5) / 1000


@dataclass(frozen=True)
class FrocModel:
    location: float
    spread: float
    operating_level: float
    """The false positives per case at the model's threshold or, without one, among all its marks."""
    max_level: float
    """The level beyond which no mark is recorded."""
    dispersion: float

    def compute_sensitivity(self, level: float) -> float:
        return float(special.ndtr((math.log(min(level, self.max_level)) - self.location) / self.spread))

    def _compute_unmarked_probability(self, level: FloatArray | float) -> FloatArray:
        """Return the probability that a case has no false positive up to `level`."""
        if not self.dispersion:
            return np.asarray(np.exp(-level))
        return np.asarray((1 + self.dispersion * level) ** (-1 / self.dispersion))

    def compute_true_value(self, endpoint: Endpoint) -> float:
        match endpoint.metric:
            case "false_positives_per_case":
                return self.operating_level
            case "lesion_sensitivity":
                return self.compute_sensitivity(self.operating_level)
            case "sensitivity_at_false_positives" | "cpm":
                return float(np.mean([self.compute_sensitivity(rate) for rate in list_rates(endpoint)]))
        # The number of lesions is independent of their levels, so the two AFROC areas are equal.
        marked = self.compute_sensitivity(self.max_level)
        levels = np.exp(self.location + self.spread * special.ndtri(marked * _QUADRATURE_POINTS))
        tie_probability = (1 - marked) * self._compute_unmarked_probability(self.max_level)
        return float(marked * self._compute_unmarked_probability(levels).mean() + tie_probability / 2)


def list_rates(endpoint: Endpoint) -> Sequence[float]:
    return (endpoint.target,) if endpoint.target else CPM_RATES


def list_sources(endpoint: Endpoint) -> list[Source]:
    """Return the source of each side of `endpoint`. An endpoint of one arm is taken to be of the test arm."""
    if endpoint.between:
        return [(str(endpoint.model), TEST_ARM), (str(endpoint.model), CONTROL_ARM)]
    return [(name, TEST_ARM) for name in endpoint.model_names]


def _fit_model(plan: Plan, model_name: str, targets: Mapping[str, float]) -> FrocModel:
    """Return a model under which each endpoint named in `targets` has its value."""
    dispersion = plan.sample_size.false_positive_dispersion
    curve_endpoints = [endpoint for endpoint in plan.endpoints.values() if endpoint.spec.input_kind == "scored_marks"]
    # Twice the highest rate, so that a simulated curve rarely ends before it.
    curve_level = 2 * max((max(list_rates(endpoint)) for endpoint in curve_endpoints), default=0)
    # Without a threshold, the marks that a reader chose to place are all that the curve has.
    has_further_marks = plan.models[model_name].threshold is not None or (
        not plan.data.reader and all(plan.endpoints[name] in curve_endpoints for name in targets)
    )

    def build_model(parameters: FloatArray) -> FrocModel:
        spread, level = np.exp(parameters[1:]).tolist()
        max_level = max(level, curve_level) if has_further_marks else level
        return FrocModel(
            parameters[0], spread, level, max_level, _DEFAULT_DISPERSION if dispersion is None else dispersion
        )

    def compute_errors(parameters: FloatArray) -> list[float]:
        model = build_model(parameters)
        return [model.compute_true_value(plan.endpoints[name]) / value - 1 for name, value in targets.items()]

    def compute_residuals(parameters: FloatArray) -> FloatArray:
        return np.append(compute_errors(parameters), _DEFAULT_WEIGHTS * (parameters - _DEFAULT_PARAMETERS))

    fit = optimize.least_squares(
        compute_residuals,
        _DEFAULT_PARAMETERS,
        bounds=([-40, -2, -8], [20, 3, 6]),
        gtol=1e-14,
    )
    if max(map(abs, compute_errors(fit.x)), default=0) > _FIT_TOLERANCE:
        values = ", ".join(f"{name}={value:g}" for name, value in targets.items())
        raise CannotPlanError(f"No FROC curve that planlock can draw gives `{model_name}` the values {values}.")
    return build_model(fit.x)


def fit_models(plan: Plan, assumptions: Mapping[str, Assume]) -> dict[Source, FrocModel]:
    """Return the model of each source. The control arm is like the test arm, unless an endpoint compares them."""
    targets: dict[Source, dict[str, float]] = {
        (name, TEST_ARM): {} for name, model in plan.models.items() if model.marks
    }
    for name, assume in assumptions.items():
        for source, value in zip(list_sources(plan.endpoints[name]), assume.side_values, strict=False):
            targets.setdefault(source, {})[name] = value
    models = {source: _fit_model(plan, source[0], values) for source, values in targets.items()}
    return {(name, CONTROL_ARM): model for (name, _), model in models.items()} | models
