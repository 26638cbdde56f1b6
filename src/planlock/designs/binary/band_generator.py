"""Simulated studies of one risk band, in which the latent model draws membership of the band as a positive result.

For a band that holds the proportion s of the rows, at the prevalence π, Bayes' theorem gives
P(band | positive) = r s / π and P(band | negative) = (1 - r) s / (1 - π), where r is the band's risk. A likelihood
ratio L means the risk r = L π / (L π + 1 - π).
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self, override

import numpy as np

from planlock.protocol.endpoint import Endpoint
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
from planlock.protocol.sizing import Assume
from planlock.rows.cohort import Cohort
from planlock.rows.rows import OutputKey
from planlock.stats.sizing.latent import RandomStream
from planlock.stats.statistic import FloatArray
from planlock.synthetic.assumptions import CannotPlanError, sort_assumptions, validate_assumptions
from planlock.synthetic.bands import compute_quantile_ranks, convert_to_band_outputs, get_band_proportions, get_bands
from planlock.synthetic.draw import build_simulated_cohort, draw_latent_study
from planlock.synthetic.fitting import get_prevalence
from planlock.synthetic.generator import StudyGenerator
from planlock.synthetic.population import Population, build_population


def _get_band_proportion(plan: Plan, endpoint: Endpoint) -> float:
    model_name = str(endpoint.model)
    return float(get_band_proportions(plan, model_name)[get_bands(plan, model_name).get_index(str(endpoint.band))])


def compute_band_rates(plan: Plan, endpoint: Endpoint, value: float) -> tuple[float, float]:
    """Return the probability of the band among negatives and among positives, if `endpoint` has the true `value`."""
    proportion, prevalence = _get_band_proportion(plan, endpoint), get_prevalence(plan)
    risk = value if endpoint.metric == "band_risk" else value * prevalence / (value * prevalence + 1 - prevalence)
    rates = (1 - risk) * proportion / (1 - prevalence), risk * proportion / prevalence
    if not all(0 < rate < 1 for rate in rates):
        raise CannotPlanError(
            f"With {endpoint.metric}={value:g}, a band with {proportion:.3g} of the rows would hold {rates[1]:.0%} of "
            f"the positives and {rates[0]:.0%} of the negatives at a prevalence of {prevalence:g}. "
            "Make `assume`, `sample_size.band_proportions` and the prevalence agree."
        )
    return rates


def _build_membership_plan(plan: Plan, name: str, assume: Assume) -> Plan:
    """Return the plan in which a positive result means the band, with its assumed sensitivity and specificity."""
    endpoint = plan.endpoints[name]
    assert endpoint.assume
    negative_rates, positive_rates = np.transpose(
        [compute_band_rates(plan, endpoint, value) for value in assume.side_values]
    )
    endpoints = {}
    for metric, rates in (("sensitivity", positive_rates), ("specificity", 1 - negative_rates)):
        rate_assume = endpoint.assume.model_copy(update=dict(zip(("value", "versus"), rates.tolist(), strict=False)))
        endpoints[metric] = endpoint.model_copy(update={"metric": metric, "band": None, "assume": rate_assume})
    models = dict.fromkeys(endpoint.model_names, Model(label="band"))
    return plan.model_copy(update={"endpoints": endpoints, "models": models})


def validate_band_assumptions(plan: Plan, name: str) -> None:
    """Raise `CannotPlanError` unless the assumptions determine the membership of the band of endpoint `name`."""
    assume = plan.endpoints[name].assume
    if not assume:
        raise CannotPlanError("It has no `assume`.")
    if not plan.sample_size.positive_proportion:
        raise CannotPlanError("It needs `sample_size.prevalence` and `band_proportions`.")
    validate_assumptions(_build_membership_plan(plan, name, assume), "sensitivity")


def rescale_to_assumed_bands(plan: Plan, model_name: str, values: FloatArray, truth: FloatArray) -> FloatArray:
    """Return `values` rescaled within each class, so that the model's bands have their assumed risks.

    They are unchanged unless the model's assumption of highest priority is of a band. The bands without an assumption
    divide the rest of each class. Raise `CannotPlanError` if none is left for them.
    """
    assumptions = {
        name: assume
        for name, assume in sort_assumptions(plan).items()
        if model_name in plan.endpoints[name].model_names
    }
    if not (assumptions and plan.endpoints[next(iter(assumptions))].band):
        return values
    proportions = get_band_proportions(plan, model_name)
    rates = np.full((2, len(proportions)), np.nan)
    for name, assume in reversed(assumptions.items()):
        endpoint = plan.endpoints[name]
        if endpoint.band:
            value = assume.side_values[endpoint.model_names.index(model_name)]
            rates[:, get_bands(plan, model_name).get_index(endpoint.band)] = compute_band_rates(plan, endpoint, value)
    outputs = np.empty(len(values))
    for class_code, class_rates in enumerate(rates):
        is_free, remainder = np.isnan(class_rates), 1 - np.nansum(class_rates)
        if is_free.any() and remainder <= 0:
            raise CannotPlanError(f"The assumed bands of `{model_name}` hold more than all rows of a class.")
        class_rates[is_free] = remainder * proportions[is_free] / proportions[is_free].sum()
        quantiles = compute_quantile_ranks(values[truth == class_code])
        outputs[truth == class_code] = convert_to_band_outputs(
            plan.models[model_name], quantiles, class_rates / class_rates.sum()
        )
    return outputs


@dataclass(frozen=True)
class BandGenerator(StudyGenerator):
    plan: Plan
    name: str
    assume: Assume
    population: Population

    @classmethod
    def from_assumption(cls, plan: Plan, name: str, assume: Assume) -> Self:
        membership_plan = _build_membership_plan(plan, name, assume)
        return cls(plan, name, assume, build_population(membership_plan, sort_assumptions(membership_plan)))

    @override
    def draw_cohort(self, subject_count: int, stream: RandomStream) -> Cohort:
        rows = draw_latent_study(self.population, subject_count, stream).to_simulated_rows(self.population)
        endpoint, outputs = self.plan.endpoints[self.name], dict(rows.outputs)
        for key in map(OutputKey, endpoint.model_names):
            bands = get_bands(self.plan, key.model)
            index, band_outputs = (
                bands.get_index(str(endpoint.band)),
                [np.nextafter(bands.cuts[0], -np.inf), *bands.cuts],
            )
            outputs[key] = np.where(outputs[key], band_outputs[index], band_outputs[index - 1])
        return build_simulated_cohort(self.plan, replace(rows, outputs=outputs), stream)

    @override
    def compute_true_values(self, name: str) -> list[float]:
        return list(self.assume.side_values)

    @override
    def with_assumptions(self, assumptions: Mapping[str, Assume]) -> Self:
        return self.from_assumption(self.plan, self.name, assumptions[self.name])

    @override
    def compute_denominator_fraction(self, name: str) -> float:
        endpoint = self.plan.endpoints[name]
        return _get_band_proportion(self.plan, endpoint) if endpoint.metric == "band_risk" else 1.0

    @override
    def get_rarest_fraction(self, name: str) -> float:
        negative_rate, positive_rate = compute_band_rates(self.plan, self.plan.endpoints[name], self.assume.value)
        prevalence = get_prevalence(self.plan)
        return min(negative_rate * (1 - prevalence), positive_rate * prevalence) / self.compute_denominator_fraction(
            name
        )

    @override
    def iter_notes(self) -> Iterator[str]:
        if self.plan.endpoints[self.name].comparison_kind != "single":
            yield f"For {self.name}, the band holds the same proportion of the rows on both sides."
