"""Studies whose outputs are correlated on a latent normal scale: scores, results, events and numeric values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self, final, override

from planlock.protocol.plan import Plan
from planlock.protocol.sizing import Assume
from planlock.rows.cohort import Cohort
from planlock.stats.sizing.latent import RandomStream
from planlock.synthetic.draw import build_simulated_cohorts, draw_latent_study
from planlock.synthetic.fitting import get_prevalence
from planlock.synthetic.generator import StudyGenerator
from planlock.synthetic.population import Population, build_population


@final
@dataclass(frozen=True)
class LatentGenerator(StudyGenerator):
    plan: Plan
    population: Population
    only_class: int | None = None
    """The one reference class to draw, for an endpoint that reads no other."""

    @override
    def draw_cohort(self, subject_count: int, stream: RandomStream) -> Cohort:
        return self.draw_variant_cohorts([self], subject_count, stream)[0]

    @override
    def draw_variant_cohorts(self, variants: Sequence[Self], subject_count: int, stream: RandomStream) -> list[Cohort]:
        # Variants differ only in their quantile tables, so they share the latent values.
        latent_rows = draw_latent_study(self.population, subject_count, stream, self.only_class)
        simulated = [latent_rows.to_simulated_rows(variant.population) for variant in variants]
        return build_simulated_cohorts(self.plan, simulated, stream)

    @override
    def compute_true_values(self, name: str) -> list[float]:
        return self.population.compute_true_values(name)

    @override
    def with_assumptions(self, assumptions: Mapping[str, Assume]) -> Self:
        sources = list(self.population.tables)
        tables = build_population(self.population.plan, assumptions, sources).tables
        return replace(self, population=replace(self.population, tables={source: tables[source] for source in sources}))

    @override
    def compute_denominator_fraction(self, name: str) -> float:
        return self.population.compute_denominator_fraction(name) if self.only_class is None else 1.0

    @override
    def is_nearly_linear(self, name: str) -> bool:
        endpoint = self.plan.endpoints[name]
        selector = self.plan.get_method_selector(endpoint)
        # With fixed class sizes the influence values overstate the variance, unless the metric is within classes.
        is_within_classes = endpoint.spec.reference_class is not None or selector.family == "auc"
        if (
            # The influence values of a weighted sample belong to rows, not to clusters.
            (selector.weighted and selector.clustered)
            or endpoint.spec.joint_fit
            or (self.plan.sample_size.enriched_to and not is_within_classes)
        ):
            return False
        return selector.family in ("proportion", "auc", "mean") and not self.plan.get_method(endpoint).uses_resamples

    @override
    def get_rarest_fraction(self, name: str) -> float:
        endpoint, fractions = self.plan.endpoints[name], [0.5]
        if endpoint.needs_reference and endpoint.spec.input_kind != "value" and endpoint.spec.reference_class is None:
            fractions.append(get_prevalence(self.plan))
        if endpoint.assume and endpoint.spec.family == "proportion":
            fractions.append(endpoint.assume.value)
        return min(min(fraction, 1 - fraction) for fraction in fractions)


def build_endpoint_plan(plan: Plan, name: str) -> Plan:
    """Return `plan` with endpoint `name` alone, on all rows and without subgroups."""
    endpoint = plan.endpoints[name].model_copy(update={"where": None})
    return plan.model_copy(update={"endpoints": {name: endpoint}, "subgroups": {}})
