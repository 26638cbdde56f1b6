"""Studies drawn with replacement from a large seeded pool of subjects, whose metrics are therefore known exactly."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self, override

import numpy as np
from scipy.optimize import brentq

from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.sizing import Assume
from planlock.rows.cohort import Cohort
from planlock.rows.rows import ColumnValues, OutputKey
from planlock.stats.sizing.latent import RandomStream
from planlock.stats.statistic import BoolArray, FloatArray, IndexArray, Sample, Statistic
from planlock.synthetic.assumptions import CannotPlanError, list_arm_codes
from planlock.synthetic.draw import SimulatedRows, allocate_arms, build_simulated_cohort
from planlock.synthetic.generator import StudyGenerator
from planlock.synthetic.separate_outputs import separate_endpoint_models

_POOL_SEED = 20_212
_SEPARATION_RANGE = (0.0, 8.0)


def validate_pool_assumptions(plan: Plan, name: str) -> None:
    """Raise `CannotPlanError` unless endpoint `name` has the design and the assumptions that any pool needs."""
    endpoint = plan.endpoints[name]
    if not endpoint.assume:
        raise CannotPlanError("It has no `assume`.")
    if plan.data.is_weighted:
        raise CannotPlanError(f"planlock has no model of this `{endpoint.metric}` with sampling weights.")
    if endpoint.versus and endpoint.assume.correlation is None:
        raise CannotPlanError("It needs `correlation` in `assume`.")


def _list_side_models(endpoint: Endpoint) -> list[str]:
    return list(endpoint.model_names) * (2 if endpoint.between else 1)


def _select_by_arm(test: ColumnValues, control: ColumnValues, is_control: BoolArray) -> ColumnValues:
    selected = replace(test, values=np.where(is_control, control.values, test.values))
    if test.probabilities is None or control.probabilities is None:
        return selected
    return replace(selected, probabilities=np.where(is_control[:, None], control.probabilities, test.probabilities))


@dataclass(frozen=True)
class PoolGenerator(StudyGenerator):
    """Each side of an endpoint is normal noise plus a separation, which is solved to give the assumed value."""

    plan: Plan
    subject: IndexArray
    """Of each row in the pool, in increasing order."""
    truth: IndexArray
    noise: Mapping[str, tuple[FloatArray, ...]]
    """By endpoint and side, as are `separations` and `outputs`."""
    separations: Mapping[str, tuple[float, ...]]
    outputs: Mapping[str, tuple[ColumnValues, ...]]

    @classmethod
    @abstractmethod
    def draw_pool(cls, plan: Plan, stream: RandomStream) -> tuple[IndexArray, IndexArray]:
        """Return the subject and the reference class of each row."""

    @classmethod
    @abstractmethod
    def draw_noise(cls, plan: Plan, subject: IndexArray, truth: IndexArray, stream: RandomStream) -> FloatArray:
        """Return the standard normal noise of one model, whose first axis runs over rows."""

    @abstractmethod
    def build_output(self, model_name: str, noise: FloatArray, separation: float) -> ColumnValues:
        """Return the outputs of a model whose signal is `separation` SDs of `noise`."""

    @abstractmethod
    def build_sample(self, endpoint: Endpoint, model_name: str, output: ColumnValues) -> Sample:
        """Return the whole pool as the metric of `endpoint` reads it."""

    @classmethod
    def from_assumptions(cls, plan: Plan, assumptions: Mapping[str, Assume]) -> Self:
        stream = RandomStream(_POOL_SEED, 0)
        subject, truth = cls.draw_pool(plan, stream)
        model_names = dict.fromkeys(model for name in assumptions for model in plan.endpoints[name].model_names)
        model_noise = {model: cls.draw_noise(plan, subject, truth, stream) for model in model_names}
        noise = {}
        for name, assume in assumptions.items():
            first, *others = (model_noise[model] for model in _list_side_models(plan.endpoints[name]))
            # A subject is in one arm only, so the arms can share the pool's noise.
            correlation = 1.0 if plan.endpoints[name].between else assume.correlation or 0.0
            noise[name] = (first, *(correlation * first + math.sqrt(1 - correlation**2) * other for other in others))
        return cls(separate_endpoint_models(plan, assumptions), subject, truth, noise, {}, {}).with_assumptions(
            assumptions
        )

    @override
    def with_assumptions(self, assumptions: Mapping[str, Assume]) -> Self:
        separations, outputs = dict(self.separations), dict(self.outputs)
        for name, assume in assumptions.items():
            model_names, values = _list_side_models(self.plan.endpoints[name]), (assume.value, assume.versus or 0.0)
            sides = zip(model_names, self.noise[name], values, strict=False)
            separations[name] = tuple(self._solve_separation(name, *side) for side in sides)
            outputs[name] = tuple(map(self.build_output, model_names, self.noise[name], separations[name], strict=True))
        return replace(self, separations=separations, outputs=outputs)

    def _solve_separation(self, name: str, model_name: str, noise: FloatArray, value: float) -> float:
        def compute_residual(separation: float) -> float:
            output = self.build_output(model_name, noise, separation)
            return self._build_statistic(name, model_name, output).estimate - value

        try:
            return float(brentq(compute_residual, *_SEPARATION_RANGE, xtol=1e-4))
        except ValueError:
            raise CannotPlanError(
                f"No distribution that planlock can draw gives `{name}` the value {value:g}."
            ) from None

    def _build_statistic(self, name: str, model_name: str, output: ColumnValues) -> Statistic:
        endpoint = self.plan.endpoints[name]
        return endpoint.spec.build_statistic(self.build_sample(endpoint, model_name, output), **endpoint.parameters)

    def _list_side_statistics(self, name: str) -> list[Statistic]:
        sides = zip(_list_side_models(self.plan.endpoints[name]), self.outputs[name], strict=True)
        return [self._build_statistic(name, *side) for side in sides]

    @override
    def compute_true_values(self, name: str) -> list[float]:
        return [statistic.estimate for statistic in self._list_side_statistics(name)]

    @override
    def compute_denominator_fraction(self, name: str) -> float:
        return len(self._list_side_statistics(name)[0].unit) / (int(self.subject[-1]) + 1)

    @override
    def draw_cohort(self, subject_count: int, stream: RandomStream) -> Cohort:
        drawn = (stream.draw_uniform(subject_count) * (self.subject[-1] + 1)).astype(np.intp)
        starts, stops = np.searchsorted(self.subject, [drawn, drawn + 1])
        subject = np.repeat(np.arange(subject_count), stops - starts)
        indices = starts[subject] + np.arange(len(subject)) - np.searchsorted(subject, subject)
        endpoints = {name: self.plan.endpoints[name] for name in self.noise}
        arm = allocate_arms(self.plan, subject_count)[subject]
        simulated = SimulatedRows(subject, self.truth[indices].astype(np.float64), arm, {})
        cohort = build_simulated_cohort(self.plan.model_copy(update={"endpoints": endpoints}), simulated, stream)
        is_control = arm == list_arm_codes(self.plan.arms)[-1]
        outputs: dict[OutputKey, ColumnValues] = {}
        for name, endpoint in endpoints.items():
            sides = [output.take_rows(indices) for output in self.outputs[name]]
            columns = [_select_by_arm(sides[0], sides[1], is_control)] if endpoint.between else sides
            outputs.update(zip(map(OutputKey, endpoint.model_names), columns, strict=True))
        queries = {name: subject for name, endpoint in endpoints.items() if endpoint.query}
        return replace(cohort, rows=replace(cohort.rows, outputs=outputs, queries=queries))

    @override
    def iter_notes(self) -> Iterator[str]:
        if len(self.noise) > 1:
            yield "Endpoints of one model share its noise, and each has the separation that gives its assumed value."
