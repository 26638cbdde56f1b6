"""Operating characteristics of a plan, from whole synthetic studies that are decided by the code of a run."""

import math
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from planlock.analysis.execute import iter_supported_claims
from planlock.designs.hooks.simulate import OutcomeSimulator
from planlock.designs.registry import get_layout, get_outcome_type
from planlock.parallel import map_in_parallel
from planlock.planning.exact import compute_assumed_discordance
from planlock.planning.views import MultiViewGenerator, SizingView, ViewGenerator, list_sizing_views
from planlock.protocol.claims import Target, group_claims_by_stage
from planlock.protocol.nulls import get_null_hypotheses
from planlock.protocol.plan import Plan
from planlock.protocol.power_targets import compute_assumed_effect
from planlock.protocol.sizing import Assume
from planlock.results.sizing import NullScenario, SimulatedRate, Simulation
from planlock.rows.cohort import Cohort
from planlock.stats.sizing.latent import RandomStream
from planlock.stats.statistic import BoolArray
from planlock.synthetic.assumptions import CannotPlanError, sort_assumptions
from planlock.synthetic.draw import build_simulation_plan
from planlock.synthetic.generator import StudyGenerator

_MAX_STUDIES_PER_TASK = 50
_MAX_ROWS_PER_TASK = 1_000_000


class _Scenario(NamedTuple):
    generator: StudyGenerator
    targets: Collection[Target] | None = None
    """The claims that are counted; None for all."""


@dataclass(frozen=True)
class _Task:
    scenarios: Sequence[_Scenario]
    """The assumed population, followed by its variants."""
    subject_count: int
    seed: int
    study_indices: range


def create_study_generator(plan: Plan) -> StudyGenerator:
    """Return a generator of studies in which every tested endpoint of `plan` has its assumed value."""
    tested = {claim.target.endpoint for claims in group_claims_by_stage(plan).values() for claim in claims}
    if not tested:
        raise CannotPlanError("It tests no hypothesis, so a study can neither succeed nor fail.")
    views = [view for view in list_sizing_views(plan) if not tested.isdisjoint(view.plan.endpoints)]
    messages = []
    for view in views:
        for name in filter(tested.__contains__, view.plan.endpoints):
            try:
                _validate_endpoint(view.plan, name)
            except CannotPlanError as error:
                messages.append(f"Endpoint `{name}`: {error}")
    if messages:
        raise CannotPlanError("\n".join(messages))
    generators = [generator for view in views for generator in _iter_view_generators(view, tested)]
    if len(generators) == 1 and not plan.has_views:
        return generators[0].generator
    return MultiViewGenerator.from_views(build_simulation_plan(plan), generators)


def _iter_view_generators(view: SizingView, tested: set[str]) -> Iterator[ViewGenerator]:
    """Yield a generator for each group of the `tested` endpoints of `view` that has a joint model."""
    plan, layout = build_simulation_plan(view.plan), get_layout(view.plan).simulator()
    groups: dict[Hashable, tuple[OutcomeSimulator, dict[str, Assume]]] = {}
    for name, assume in sort_assumptions(plan).items():
        if name in tested:
            simulator = get_outcome_type(plan, plan.endpoints[name]).simulator()
            groups.setdefault(layout.get_population_key(simulator, plan, name), (simulator, {}))[1][name] = assume
    for simulator, assumptions in groups.values():
        generator = layout.create_generator(simulator, plan, assumptions)
        yield ViewGenerator(generator, view.retained_fraction, tuple(assumptions))


def _validate_endpoint(plan: Plan, name: str) -> None:
    endpoint = plan.endpoints[name]
    get_layout(plan).simulator().validate_assumptions(get_outcome_type(plan, endpoint).simulator(), plan, name)
    assert endpoint.assume
    if plan.filters_subjects(endpoint) and not endpoint.assume.share:
        raise CannotPlanError("It needs `share` in `assume`: the rows that `where` keeps.")
    if endpoint.assume.discordance:
        compute_assumed_discordance(plan, name, endpoint.assume)


def simulate_studies(
    generator: StudyGenerator,
    subject_count: int,
    study_count: int,
    seed: int,
    dask: str | None = None,
    *,
    margins: bool = True,
) -> Simulation:
    """Return the power and, with `margins`, the type I error of studies that enrol `subject_count` subjects.

    Each study has its own random stream, so the result does not depend on how the studies are divided among workers.
    `dask` is the address of a cluster.
    """
    plan = generator.plan
    stages = group_claims_by_stage(plan)
    targets = [claim.target for claims in stages.values() for claim in claims]
    tested = [target.endpoint for target in targets if margins and not target.levels]
    null_sets: list[tuple[str, ...]] = [(name,) for name in tested]
    if len(tested) > 1:
        null_sets.append(tuple(tested))
    scenarios, null_masks = [_Scenario(generator)], {}
    for names in null_sets:
        if null_generator := _move_to_margins(generator, names):
            null_masks[names] = _find_true_nulls(null_generator, names, targets)
            scenarios.append(_Scenario(null_generator, set(compress(targets, null_masks[names]))))
    claims, *null_claims = _run_tasks(scenarios, subject_count, study_count, seed, dask)
    error_rates = {
        names: _compute_claim_rate(scenario_claims[:, mask])
        for (names, mask), scenario_claims in zip(null_masks.items(), null_claims, strict=True)
    }
    return Simulation(
        studies=study_count,
        subjects=subject_count,
        seed=seed,
        success=_compute_claim_rate(claims[:, : len(stages["primary"])]),
        claims={str(target): _compute_claim_rate(claims[:, [column]]) for column, target in enumerate(targets)},
        margins=tuple(_build_null_scenario(names, error_rates.get(names)) for names in null_sets),
        notes=(*generator.iter_notes(), *_iter_notes(plan, targets)),
    )


def _build_null_scenario(names: tuple[str, ...], error_rate: SimulatedRate | None) -> NullScenario:
    reason = None if error_rate else "No distribution that planlock can draw has these values."
    return NullScenario(at_margin=names, false_claim=error_rate, reason=reason)


def _draw_cohorts(task: _Task, study_index: int) -> list[Cohort]:
    """Return the study `study_index` of each scenario."""
    # Even indices give independent studies, not antithetic pairs, so that the binomial standard error is exact.
    stream = RandomStream(task.seed, 2 * study_index)
    generators = [scenario.generator for scenario in task.scenarios]
    analysed_count = task.subject_count
    if dropout := generators[0].plan.sample_size.dropout:
        analysed_count = max(int((stream.draw_uniform(task.subject_count) >= dropout).sum()), 1)
    return generators[0].draw_variant_cohorts(generators, analysed_count, stream)


def _simulate_claims(task: _Task) -> BoolArray:
    """Return an array of shape (scenarios, studies, hypotheses) that is true where a claim is supported."""
    # Drawing all studies first is faster than alternating with the analysis.
    cohorts_by_scenario = zip(*(_draw_cohorts(task, study_index) for study_index in task.study_indices), strict=True)
    return np.array(
        [
            list(iter_supported_claims(generator.plan, cohorts, targets))
            for (generator, targets), cohorts in zip(task.scenarios, cohorts_by_scenario, strict=True)
        ]
    )


def _run_tasks(
    scenarios: Sequence[_Scenario], subject_count: int, study_count: int, seed: int, dask: str | None
) -> list[BoolArray]:
    plan = scenarios[0].generator.plan
    row_count = len(scenarios) * subject_count * get_layout(plan).simulator().get_rows_per_subject(plan)
    chunk_size = min(_MAX_STUDIES_PER_TASK, math.ceil(_MAX_ROWS_PER_TASK / row_count))
    tasks = [
        _Task(scenarios, subject_count, seed, range(study_count)[start : start + chunk_size])
        for start in range(0, study_count, chunk_size)
    ]
    claims = map_in_parallel(_simulate_claims, tasks, total=len(tasks), description="Simulating studies", dask=dask)
    return list(np.concatenate(claims, axis=1))


def _compute_claim_rate(claims: BoolArray) -> SimulatedRate:
    """Return the proportion of studies (rows of `claims`) with any claim, and its Monte Carlo standard error."""
    rate = float(claims.any(axis=1).mean())
    return SimulatedRate(share=rate, error=math.sqrt(rate * (1 - rate) / len(claims)))


def _move_to_margins(generator: StudyGenerator, names: Sequence[str]) -> StudyGenerator | None:
    """Return `generator` with the endpoints `names` at their null values, or None if no such population exists.

    Single values move first. A comparison then moves its comparator, which leaves the earlier gates open.
    """
    endpoints, moved = generator.plan.endpoints, generator
    assumptions: dict[str, Assume] = {}
    try:
        for name in sorted(names, key=lambda name: endpoints[name].comparison_kind != "single"):
            assumptions[name] = _build_margin_assumption(moved, name)
            moved = generator.with_assumptions(assumptions)
    except CannotPlanError:
        return None
    return moved


def _build_margin_assumption(generator: StudyGenerator, name: str) -> Assume:
    endpoint = generator.plan.endpoints[name]
    assume = endpoint.assume
    assert assume
    effect = compute_assumed_effect(endpoint, assume.value, assume.versus)
    null = min((null.value for null in get_null_hypotheses(endpoint)), key=lambda value: abs(value - effect))
    # The dependence between the sides may be impossible at other values, and the generator has it already.
    cleared = {"correlation": None, "discordance": None, "sensitivity": None, "specificity": None}
    if endpoint.comparison_kind == "single":
        return assume.model_copy(update={**cleared, "value": null})
    # Rounding removes the error of computing a value from quantiles.
    value, versus = (float(f"{side:.3g}") for side in generator.compute_true_values(name))
    is_ratio = endpoint.scale == "ratio"
    null_versus = value / null if is_ratio else value - null
    lower_bound, upper_bound = endpoint.spec.bounds
    if lower_bound < null_versus < upper_bound and not endpoint.between:
        return assume.model_copy(update={**cleared, "value": value, "versus": null_versus})
    null_value = versus * null if is_ratio else versus + null
    if endpoint.scale == "odds_ratio":
        null_value = versus * null / (1 - versus + versus * null)
    return assume.model_copy(update={**cleared, "value": null_value, "versus": versus})


def _find_true_nulls(generator: StudyGenerator, moved_names: Sequence[str], targets: Sequence[Target]) -> list[bool]:
    """Return whether each target's null hypothesis is true. Moving one endpoint can move another on the same output."""

    def is_in_null(name: str) -> bool:
        endpoint = generator.plan.endpoints[name]
        value, *versus = generator.compute_true_values(name)
        effect = compute_assumed_effect(endpoint, value, versus[0] if versus else None)
        return any(side * (effect - null) <= 1e-3 * abs(value) for null, side in get_null_hypotheses(endpoint))

    tested = [target.endpoint for target in targets if not target.levels]
    true_nulls = {name for name in tested if name in moved_names or is_in_null(name)}
    # Subgroup levels have equal true values, so a null hypothesis of non-equivalence is false.
    return [len(target.levels) < 2 and target.endpoint in true_nulls for target in targets]


def _iter_notes(plan: Plan, targets: Sequence[Target]) -> Iterator[str]:
    if any(target.levels for target in targets):
        yield "All levels of a subgroup have the same true values, so no margin between levels is tried."
    if any(plan.get_method(plan.endpoints[target.endpoint]).uses_resamples for target in targets):
        yield f"Each study draws {plan.bootstrap.resamples:,} resamples."
