"""The enrolment of a whole study, and the resulting power and precision of each endpoint and subgroup."""

import math
from collections.abc import Mapping
from functools import cached_property

import numpy as np
from scipy import special

from planlock.designs.registry import get_layout
from planlock.planning.endpoint import EndpointSizer
from planlock.planning.levels import compute_planning_levels
from planlock.planning.views import list_sizing_views
from planlock.protocol.claims import Level, Target
from planlock.protocol.plan import Plan
from planlock.protocol.power_targets import list_co_primary_endpoints
from planlock.protocol.sizing import MAX_SUBJECT_COUNT
from planlock.results.sizing import EndpointSize, ExpectedPrecision, PlannedEndpoint, PlannedSize, Sizing, SubgroupSize
from planlock.stats.sizing.search import find_first_true
from planlock.synthetic.assumptions import CannotPlanError
from planlock.synthetic.draw import build_simulation_plan, get_level_proportions

_CURVE_POINTS, _MAX_EXACT_CURVE_POINTS = 16, 1500


class StudySizer:
    """Sizes every endpoint of `plan` that has assumptions, and finds the number to enrol."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self._levels = plan, compute_planning_levels(plan)
        views = list_sizing_views(build_simulation_plan(plan))
        view_plans = {name: view.plan for view in views for name in view.plan.endpoints}
        self._sizers = {
            name: EndpointSizer(view_plans[name], name, endpoint.assume, self._levels.get(Target(name)))
            for name, endpoint in plan.endpoints.items()
            if endpoint.assume
        }
        self._endpoint_sizes = {name: _compute_endpoint_size(sizer) for name, sizer in self._sizers.items()}
        self._endpoint_sizes |= {
            name: EndpointSize(reason="It has no `assume`.")
            for name, endpoint in plan.endpoints.items()
            if endpoint.hypothesis and not endpoint.assume
        }
        self.subjects, self.set_by = self._compute_enrolment()
        self.enrolled = plan.sample_size.subjects or self.subjects

    @cached_property
    def _co_primaries(self) -> list[str]:
        """The co-primary endpoints, or an empty list unless all have a sample size."""
        names = list_co_primary_endpoints(self.plan)
        return names if all(self._endpoint_sizes[name].subjects for name in names) else []

    def compute_joint_power(self, enrolled: int | None) -> float | None:
        """Return the product of the co-primaries' powers: exact for independent tests, low for correlated ones."""
        if not (self._co_primaries and enrolled):
            return None
        return math.prod(self._sizers[name].compute_expected_power(enrolled) for name in self._co_primaries)

    def _compute_enrolment(self) -> tuple[int | None, tuple[str, ...]]:
        """Return the enrolment and the endpoints that determine it; None if a primary endpoint has no sample size."""
        subjects_by_endpoint = {name: size.subjects for name, size in self._endpoint_sizes.items() if size.subjects}
        if not subjects_by_endpoint or any(
            size.reason and self.plan.endpoints[name].role == "primary" for name, size in self._endpoint_sizes.items()
        ):
            return None, ()
        largest = max(subjects_by_endpoint, key=subjects_by_endpoint.__getitem__)
        target, minimum = self.plan.sample_size.power, subjects_by_endpoint[largest]
        joint = minimum
        if self._co_primaries:
            joint = find_first_true(
                lambda enrolled: (self.compute_joint_power(enrolled) or 0) >= target,
                minimum,
                MAX_SUBJECT_COUNT,
                minimum,
            )
        return (joint, tuple(self._co_primaries)) if joint > minimum else (minimum, (largest,))

    def _compute_power(self, name: str) -> float | None:
        sizer = self._sizers[name]
        if not (self.enrolled and self._endpoint_sizes[name].subjects and sizer.endpoint.hypothesis):
            return None
        return round(sizer.compute_expected_power(self.enrolled), 4)

    def build_planned_size(self) -> PlannedSize:
        endpoints = {
            name: PlannedEndpoint(
                needed=self._endpoint_sizes[name].needed,
                power=self._compute_power(name),
                events=self._endpoint_sizes[name].events,
                basis=self._endpoint_sizes[name].basis,
            )
            for name, sizer in self._sizers.items()
            if sizer.has_target
        }
        return PlannedSize(subjects=self.enrolled, endpoints=endpoints)

    def build_sizing(self, *, curves: bool = False) -> Sizing:
        size, screened = self.plan.sample_size, None
        if self.enrolled and size.prevalence and size.enriched_to:
            rarity = max(size.enriched_to / size.prevalence, (1 - size.enriched_to) / (1 - size.prevalence))
            screened = math.ceil(self.enrolled * rarity - 1e-6)
        return Sizing(
            subjects=self.subjects,
            enrolled=self.enrolled,
            set_by=self.set_by,
            screened=screened,
            joint_power=self.compute_joint_power(self.enrolled),
            endpoints={
                name: self._build_endpoint_size(name, curves)
                for name in self.plan.endpoints
                if name in self._endpoint_sizes
            },
            subgroups={
                name: self._build_subgroup_size(name, self.enrolled) for name in self.plan.subgroups if self.enrolled
            },
            plan=self.plan,
        )

    def _build_endpoint_size(self, name: str, curve: bool) -> EndpointSize:
        endpoint_size, sizer = self._endpoint_sizes[name], self._sizers.get(name)
        updates: dict[str, object] = {
            "curve": _compute_size_curve(sizer) if curve and sizer and endpoint_size.needed else ()
        }
        if sizer and self.enrolled and not endpoint_size.reason:
            updates |= {
                "rows": sizer.compute_expected_rows(self.enrolled),
                "power": self._compute_power(name),
                "half_width": sizer.compute_expected_half_width(self.enrolled),
                "chance_of_enough": sizer.compute_sufficiency_probability(self.enrolled)
                if endpoint_size.needed
                else None,
            }
        return endpoint_size.model_copy(update=updates)

    def _build_subgroup_size(self, subgroup_name: str, enrolled: int) -> SubgroupSize:
        subgroup = self.plan.subgroups[subgroup_name]
        fractions = dict(
            zip(subgroup.level_names, get_level_proportions(self.plan, subgroup_name).tolist(), strict=True)
        )
        names = [name for name in subgroup.endpoints if name in self._sizers and not self._endpoint_sizes[name].reason]
        layout = get_layout(self.plan).simulator()
        names = [name for name in names if layout.can_size_subgroups(self.plan.endpoints[name])]
        # Levels of equal size have equal expectations.
        by_fraction = {
            fraction: {
                name: self._compute_level_expectation(name, Level(subgroup_name, level), enrolled * fraction)
                for name in names
            }
            for fraction, level in {fraction: level for level, fraction in fractions.items()}.items()
        }
        levels = {level: by_fraction[fraction] for level, fraction in fractions.items()}
        powers = {name: self._compute_equivalence_power(subgroup_name, name, levels) for name in names}
        return SubgroupSize(
            shares=fractions,
            levels=levels,
            equivalence_power={name: power for name, power in powers.items() if power is not None},
        )

    def _compute_level_expectation(self, name: str, level: Level, enrolled: float) -> ExpectedPrecision:
        """Without a claim in the level, the power is that of the endpoint's own test at its own alpha."""
        sizer, alpha = self._sizers[name], self._levels.get(Target(name, (level,)))
        try:
            power = sizer.compute_expected_power(enrolled, alpha) if sizer.endpoint.hypothesis else None
        except CannotPlanError:
            power = None
        return ExpectedPrecision(
            rows=sizer.compute_expected_rows(enrolled),
            power=power,
            half_width=sizer.compute_expected_half_width(enrolled),
        )

    def _compute_equivalence_power(
        self, subgroup_name: str, name: str, levels: Mapping[str, Mapping[str, ExpectedPrecision]]
    ) -> float | None:
        """2 Φ(margin / SE - z) - 1 for the two one-sided tests, with each level's SE read from its half-width."""
        hypothesis = self.plan.subgroups[subgroup_name].hypothesis
        widths = sorted(expected[name].half_width or math.inf for expected in levels.values())
        pairs = (level for target, level in self._levels.items() if len(target.levels) == 2)
        if not (hypothesis and hypothesis.margin) or math.isinf(widths[-1]) or not (alpha := min(pairs, default=0)):
            return None
        error = math.hypot(*widths[-2:]) / special.ndtri(
            (1 + self.plan.get_confidence_level(self.plan.endpoints[name])) / 2
        )
        return max(2 * float(special.ndtr(hypothesis.margin / error + special.ndtri(alpha))) - 1, 0.0)


def _compute_endpoint_size(sizer: EndpointSizer) -> EndpointSize:
    size = EndpointSize(level=sizer.level)
    try:
        if sizer.has_target:
            size = EndpointSize(
                level=sizer.level, needed=sizer.required_rows, events=sizer.required_events, basis=sizer.basis
            )
            return size.model_copy(update={"subjects": sizer.required_subjects})
        sizer.compute_expected_rows(1)
    except CannotPlanError as error:
        return size.model_copy(update={"reason": str(error)})
    return size


def _compute_size_curve(sizer: EndpointSizer) -> tuple[tuple[int, float], ...]:
    hypothesis, required_rows = sizer.endpoint.hypothesis, sizer.required_rows
    low, high = max(math.ceil(required_rows * 0.45), 3), math.floor(required_rows * 1.5)
    function = sizer.get_power_function() if hypothesis else sizer.precision.half_width
    is_sawtooth = (
        hypothesis and sizer.get_power_function().basis == "exact" and sizer.endpoint.comparison_kind == "single"
    )
    points = min(high - low + 1, _MAX_EXACT_CURVE_POINTS if is_sawtooth else _CURVE_POINTS)
    sizes = sorted({required_rows, *np.linspace(low, high, points).round().astype(int).tolist()})
    return tuple((rows, round(value, 6)) for rows in sizes if math.isfinite(value := function(rows)))
