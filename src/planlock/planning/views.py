"""Sample size and simulation for a plan with several views."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self, override

from planlock.protocol.plan import Plan
from planlock.protocol.sizing import Assume
from planlock.protocol.views import list_views
from planlock.rows.cohort import Cohort
from planlock.stats.sizing.latent import RandomStream
from planlock.synthetic.generator import StudyGenerator


class SizingView(NamedTuple):
    plan: Plan
    """The view's plan, whose `sample_size` has the prevalence of its reference and the dropout of its analysis set."""
    retained_fraction: float


def list_sizing_views(plan: Plan) -> list[SizingView]:
    """Return the views of `plan` with `sample_size.prevalences` and `sample_size.retained` applied."""
    sizing_views = []
    for view in list_views(plan):
        size, update = plan.sample_size, {}
        retained_fraction = size.retained.get(view.analysis_set or "", 1.0)
        if retained_fraction < 1:
            update["dropout"] = 1 - (1 - size.dropout) * retained_fraction
        if view.reference_name in size.prevalences:
            # Enrichment fixes the class sizes of the primary reference only.
            size = size.model_copy(update={"prevalence": size.prevalences[view.reference_name], "enriched_to": None})
        view_plan = view.plan.model_copy(update={"sample_size": size.model_copy(update=update)})
        sizing_views.append(SizingView(view_plan, retained_fraction))
    return sizing_views


class ViewGenerator(NamedTuple):
    generator: StudyGenerator
    retained_fraction: float
    endpoint_names: tuple[str, ...]
    """The tested endpoints that it draws."""


@dataclass(frozen=True)
class MultiViewGenerator(StudyGenerator):
    """Draws each view, and each population within a view, independently. No assumption states their dependence."""

    plan: Plan
    views: tuple[ViewGenerator, ...]

    @classmethod
    def from_views(cls, plan: Plan, views: Sequence[ViewGenerator]) -> Self:
        """Return the generator whose plan has any copies of models that the generators of `views` made."""
        models, endpoints = dict(plan.models), dict(plan.endpoints)
        for view in views:
            models = view.generator.plan.models | models
            for name in view.endpoint_names:
                endpoint = view.generator.plan.endpoints[name]
                update = {"model": endpoint.model, "versus": endpoint.versus}
                endpoints[name] = endpoints[name].model_copy(update=update)
        return cls(plan.model_copy(update={"models": models, "endpoints": endpoints}), tuple(views))

    @override
    def iter_notes(self) -> Iterator[str]:
        yield from dict.fromkeys(note for view in self.views for note in view.generator.iter_notes())
        if len(self.views) > 1:
            groups = "; ".join(", ".join(view.endpoint_names) for view in self.views)
            yield (
                f"These groups of endpoints are simulated independently: {groups}. Positive dependence would raise "
                "the probability that all are met, and lower that of any."
            )

    @override
    def draw_cohort(self, subject_count: int, stream: RandomStream) -> Cohort:
        cohorts: dict[str, Cohort] = {}
        for generator, retained_fraction, endpoint_names in self.views:
            retained_count = max(int((stream.draw_uniform(subject_count) < retained_fraction).sum()), 1)
            cohorts |= dict.fromkeys(endpoint_names, generator.draw_cohort(retained_count, stream))
        return replace(next(iter(cohorts.values())), other_views=cohorts)

    @override
    def compute_true_values(self, name: str) -> list[float]:
        return next(view for view in self.views if name in view.endpoint_names).generator.compute_true_values(name)

    @override
    def with_assumptions(self, assumptions: Mapping[str, Assume]) -> Self:
        views = []
        for view in self.views:
            moved = {name: assume for name, assume in assumptions.items() if name in view.endpoint_names}
            views.append(view._replace(generator=view.generator.with_assumptions(moved)) if moved else view)
        return replace(self, views=tuple(views))
