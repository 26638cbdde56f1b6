"""Evaluates all quantities of a study on one set of bootstrap draws."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from planlock.analysis.samples import SampleBuilder
from planlock.catalogue.procedures import EXACT_TESTS
from planlock.catalogue.specs import Side
from planlock.protocol.claims import Claim, Level, Target
from planlock.protocol.nulls import Null, get_better_side
from planlock.protocol.plan import Plan
from planlock.protocol.policies import Policies
from planlock.rows.cohort import Cohort
from planlock.stats.infer import Estimand, EstimationResult, Resampling, evaluate_estimands
from planlock.stats.inference import combine_sides
from planlock.stats.levels import estimate_interaction
from planlock.stats.resampling.strata import stratify_by_outcome
from planlock.stats.scales import compute_contrast
from planlock.stats.statistic import IndexArray


class EvaluationRequest(NamedTuple):
    target: Target
    policies: Policies
    claim: Claim | None = None


class DirectionalResult(NamedTuple):
    """A quantity under one imputation direction. For a comparison, `parts` holds each side on its own."""

    result: EstimationResult
    parts: tuple[EstimationResult, ...]


@dataclass(frozen=True)
class EndpointEvaluation:
    claim: Claim | None
    results_by_side: Mapping[Side, DirectionalResult]
    """By the side of the null hypothesis. The two differ only for equivalence under worst-case imputation."""
    resampling: Resampling | None = None

    def map_results(self, transform: Callable[[EstimationResult], EstimationResult]) -> EndpointEvaluation:
        """Return the evaluation of the same claim with `transform` applied to each distinct result, without parts."""
        results = {id(directional): directional.result for directional in self.results_by_side.values()}
        transformed = {key: DirectionalResult(transform(result), ()) for key, result in results.items()}
        by_side = {side: transformed[id(directional)] for side, directional in self.results_by_side.items()}
        return replace(self, results_by_side=by_side)

    def _compute_p_value(self, null: Null) -> float | None:
        result = self.results_by_side[null.side].result
        if self.claim and self.claim.hypothesis.test and all(len(statistic.unit) for statistic in result.statistics):
            test = EXACT_TESTS[self.claim.hypothesis.test].function()
            return test(*result.statistics, null.side)
        return result.inference.p_value(*null) if result.inference else None

    @cached_property
    def _least_favorable_test(self) -> tuple[float | None, Null | None]:
        """The largest p-value with its null hypothesis, or the first null hypothesis that has no p-value."""
        if not self.claim:
            return None, None
        tests = [(self._compute_p_value(null), null) for null in self.claim.nulls]
        return max(tests, key=lambda test: np.inf if test[0] is None else test[0])

    @property
    def p_value(self) -> float | None:
        return self._least_favorable_test[0]

    @property
    def deciding_result(self) -> DirectionalResult:
        """The result under the imputation direction that decides the hypothesis."""
        null = self._least_favorable_test[1]
        return self.results_by_side[null.side if null else Side.ABOVE]

    @property
    def result(self) -> EstimationResult:
        """The deciding estimate, with each confidence limit from the imputation that is worst on its side."""
        above, below = (self.results_by_side[side].result.inference for side in Side)
        if above is below or not (above and below):
            return self.deciding_result.result
        combined = combine_sides({Side.ABOVE: above, Side.BELOW: below})
        return replace(self.deciding_result.result, inference=combined)

    @property
    def meets_estimate_requirement(self) -> bool:
        """Whether the point estimate reaches `estimate_must_reach`. True if the hypothesis has no such requirement."""
        if not self.claim or self.claim.hypothesis.estimate_must_reach is None:
            return True
        required, result = self.claim.hypothesis.estimate_must_reach, self.deciding_result.result
        estimate = result.estimate
        if estimate is None:
            # A ratio with a zero denominator is stored as None, but is larger than any requirement.
            sides = [statistic.estimate for statistic in result.statistics]
            estimate = float(compute_contrast(sides, result.estimand.scale))
        # The tolerance lets 0.95 - 0.90 reach 0.05.
        return self.claim.nulls[0].side * (estimate - required) >= -1e-12 * max(abs(required), 1)

    def is_borderline(self, level: float) -> bool:
        """Return whether another bootstrap seed could reverse the decision at the one-sided `level`."""
        null = self._least_favorable_test[1]
        if not (self.claim and null and level > 0):
            return False
        # Neither an exact test nor a missed `estimate_must_reach` depends on the draws.
        if self.claim.hypothesis.test or not self.meets_estimate_requirement:
            return False
        return self.deciding_result.result.is_borderline(*null, level)


def evaluate_endpoints(
    plan: Plan, cohort: Cohort, requests: Sequence[EvaluationRequest], *, include_parts: bool = True
) -> list[EndpointEvaluation]:
    """Return one evaluation for each of `requests`. `include_parts` also estimates each side of a comparison."""
    builder = SampleBuilder(plan, cohort)
    directions_by_request = [_get_imputation_directions(builder, request) for request in requests]
    estimand_groups = [
        {
            direction: build_estimands(builder, request, direction, include_parts)
            for direction in dict.fromkeys(directions.values())
        }
        for request, directions in zip(requests, directions_by_request, strict=True)
    ]
    estimands = [estimand for groups in estimand_groups for group in groups.values() for estimand in group]
    resampling = Resampling(_get_strata(plan, cohort), plan.bootstrap.resamples, plan.bootstrap.seed)
    results = iter(evaluate_estimands(estimands, resampling))
    evaluations = []
    for request, directions, groups in zip(requests, directions_by_request, estimand_groups, strict=True):
        by_direction = {
            direction: _build_directional_result(plan, request.target, [next(results) for _ in group])
            for direction, group in groups.items()
        }
        by_side = {side: by_direction[direction] for side, direction in directions.items()}
        evaluations.append(EndpointEvaluation(request.claim, by_side, resampling))
    return evaluations


def _get_imputation_directions(builder: SampleBuilder, request: EvaluationRequest) -> dict[Side, Side]:
    """Return, for a claim on each side, the direction in which worst-case imputation moves the estimate."""
    name = request.target.endpoint
    is_equivalence = request.claim is not None and len(request.claim.nulls) == 2
    if is_equivalence and builder.is_direction_dependent(name, request.policies):
        return {side: Side(-side) for side in Side}
    return dict.fromkeys(Side, Side(-get_better_side(builder.plan.endpoints[name])))


def _is_interaction(plan: Plan, target: Target) -> bool:
    return len(target.levels) == 2 and plan.endpoints[target.endpoint].comparison_kind != "single"


def build_estimands(
    builder: SampleBuilder, request: EvaluationRequest, imputation_direction: Side, include_parts: bool
) -> list[Estimand]:
    """Return the requested quantity followed by its sides. For an interaction, return only its two sides."""
    plan, (name, levels) = builder.plan, request.target
    endpoint = plan.endpoints[name]

    def build_level_estimand(level: Level | None, direction: Side) -> Estimand:
        samples = builder.build_samples(name, level, request.policies, direction)
        paired = endpoint.comparison_kind == "paired"
        return Estimand(endpoint.spec, plan.get_method(endpoint), samples, endpoint.parameters, endpoint.scale, paired)

    first = build_level_estimand(levels[0] if levels else None, imputation_direction)
    if len(levels) < 2:
        if endpoint.comparison_kind == "single" or not include_parts or endpoint.spec.function is None:
            return [first]
        side = replace(first, method=plan.get_side_method(endpoint), scale="difference", paired=False)
        return [first, *(replace(side, samples=(sample,)) for sample in first.samples)]
    second = build_level_estimand(levels[1], Side(-imputation_direction))
    if _is_interaction(plan, request.target):
        return [first, second]
    method = plan.get_contrast_method(plan.subgroups[levels[0].subgroup], name)
    contrast = replace(first, method=method, samples=first.samples + second.samples)
    return [contrast, first, second] if include_parts else [contrast]


def _build_directional_result(plan: Plan, target: Target, results: list[EstimationResult]) -> DirectionalResult:
    if not _is_interaction(plan, target):
        return DirectionalResult(results[0], tuple(results[1:]))
    method = plan.get_contrast_method(plan.subgroups[target.levels[0].subgroup], target.endpoint)
    return DirectionalResult(estimate_interaction(results[0], results[1], method), tuple(results))


def _get_strata(plan: Plan, cohort: Cohort) -> IndexArray:
    if plan.bootstrap.stratify:
        return stratify_by_outcome(cohort.rows.truth.values, cohort.unit)
    unit = cohort.unit if cohort.resampling_unit is None else cohort.resampling_unit
    return np.zeros(unit.max(initial=0) + 1, np.intp)
