"""Simulated reader studies of one endpoint, crossed or split-plot, from a Roe-Metz model fitted to its pilot."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self, override

import numpy as np

from planlock.designs.multiclass.generator import assign_classes, get_class_proportions
from planlock.designs.readers.sizing import get_group_count, get_pilot_components
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.sizing import Assume
from planlock.rows.cohort import Cohort
from planlock.stats.readers.roe_metz import RoeMetzModel, fit_roe_metz_model, list_variance_terms
from planlock.stats.readers.split_plot import assign_reads
from planlock.stats.sizing.latent import RandomStream
from planlock.stats.statistic import FloatArray, IndexArray
from planlock.synthetic.assumptions import CannotPlanError
from planlock.synthetic.draw import SimulatedRows, build_simulated_cohort, draw_classes
from planlock.synthetic.fitting import get_prevalence
from planlock.synthetic.generator import StudyGenerator

# A misfit is noted if it exceeds this fraction of the pilot's reader and error terms together.
_FIT_TOLERANCE = 0.1


class Reads(NamedTuple):
    """The rows of a study. An endpoint of one modality has all its rows in the test arm."""

    case: IndexArray
    reader: IndexArray
    arm: IndexArray
    reader_count: int
    case_classes: IndexArray
    """The reference class of each case."""


@dataclass(frozen=True)
class ReaderGenerator[Model: RoeMetzModel](StudyGenerator):
    """Draws endpoint `name` alone, because a pilot's components say nothing of its dependence on other endpoints."""

    plan: Plan
    name: str
    values: tuple[float, ...]
    """The true value of each side."""
    model: Model

    @classmethod
    @abstractmethod
    def build_model(cls, plan: Plan, endpoint: Endpoint, values: tuple[float, ...]) -> Model:
        """Return the model in which the sides have `values`, before its variances are fitted."""

    @abstractmethod
    def attach_outputs(self, cohort: Cohort, reads: Reads, stream: RandomStream) -> Cohort:
        """Return `cohort` with the drawn values that the endpoint reads."""

    @classmethod
    def list_missing_keys(cls, plan: Plan, endpoint: Endpoint) -> list[str]:
        """Return the keys that the model needs, apart from the pilot and the reading design, and `plan` lacks."""
        if not endpoint.needs_reference or endpoint.spec.input_kind == "value":
            return []
        if plan.reference and plan.reference.classes:
            return [] if plan.sample_size.class_proportions else ["`sample_size.class_proportions`"]
        return [] if plan.sample_size.positive_proportion else ["`sample_size.prevalence`"]

    @classmethod
    def get_positive_fraction(cls, plan: Plan, endpoint: Endpoint) -> float:
        """Return the `prevalence` at which the model's components are computed."""
        if endpoint.class_ and plan.reference:
            return float(get_class_proportions(plan)[plan.reference.classes.index(endpoint.class_)])
        return get_prevalence(plan)

    @classmethod
    def validate_assumptions(cls, plan: Plan, name: str) -> None:
        """Raise `CannotPlanError` unless the assumptions determine the model of endpoint `name`."""
        endpoint = plan.endpoints[name]
        if not endpoint.assume:
            raise CannotPlanError("It has no `assume`.")
        get_pilot_components(plan, endpoint.assume)
        get_group_count(plan)
        if missing_keys := cls.list_missing_keys(plan, endpoint):
            raise CannotPlanError(f"It needs {', and '.join(missing_keys)}.")

    @classmethod
    def from_assumption(cls, plan: Plan, name: str, assume: Assume) -> Self:
        endpoint = plan.endpoints[name]
        values = assume.side_values
        lower, upper = endpoint.spec.bounds
        if not all(lower < value < upper for value in values):
            raise CannotPlanError(
                f"`{name}` assumes {values}, expected values strictly between {lower:g} and {upper:g}."
            )
        pilot, case_count = get_pilot_components(plan, assume)
        if endpoint.readers == "fixed":
            pilot = pilot._replace(var_reader=0.0, var_interaction=None if len(values) == 1 else 0.0)
        model = cls.build_model(plan, endpoint, values)
        model = fit_roe_metz_model(model, pilot, case_count, cls.get_positive_fraction(plan, endpoint))
        if endpoint.readers == "fixed":
            model = replace(model, variances=(0.0, 0.0, *model.variances[2:]))
        return cls(plan, name, values, model)

    @property
    def endpoint(self) -> Endpoint:
        return self.plan.endpoints[self.name]

    @override
    def with_assumptions(self, assumptions: Mapping[str, Assume]) -> Self:
        return self.from_assumption(self.plan, self.name, assumptions[self.name])

    @override
    def compute_true_values(self, name: str) -> list[float]:
        return list(self.values)

    @override
    def draw_cohort(self, subject_count: int, stream: RandomStream) -> Cohort:
        plan, reader_count = self.plan, self.plan.sample_size.readers or 0
        # Sorting by class stratifies the rotation of cases among the groups.
        case_classes = np.sort(_draw_case_classes(plan, subject_count, stream))
        read_mask = assign_reads(np.arange(subject_count), reader_count, get_group_count(plan))
        case, reader, arm = np.nonzero(np.repeat(read_mask[..., None], 2 if self.endpoint.between else 1, axis=2))
        cohort = build_simulated_cohort(
            plan, SimulatedRows(case, case_classes[case].astype(np.float64), arm, {}), stream
        )
        cohort = replace(cohort, rows=replace(cohort.rows, reader=reader))
        return self.attach_outputs(cohort, Reads(case, reader, arm, reader_count, case_classes), stream)

    def select_reads(self, sides: FloatArray, item: IndexArray, reader: IndexArray, arm: IndexArray) -> FloatArray:
        """Return one row for each column that the endpoint reads, from `sides` of shape (sides, items, readers)."""
        return np.asarray(sides[arm, item, reader][None] if self.endpoint.between else sides[:, item, reader])

    @override
    def iter_notes(self) -> Iterator[str]:
        yield "Reads follow a Roe–Metz model fitted to the assumed values and the pilot’s variance components."
        subgroups = self.plan.row_subgroups.values()
        if any(subgroup.claim or subgroup.hypothesis for subgroup in subgroups):
            yield "Every subgroup is simulated as one that divides the cases, not the readers."
        assert self.endpoint.assume
        pilot, case_count = get_pilot_components(self.plan, self.endpoint.assume)
        fitted = self.model.compute_components(case_count, self.get_positive_fraction(self.plan, self.endpoint))
        expected = list_variance_terms(pilot)
        differences = (list_variance_terms(fitted) - expected)[int(self.endpoint.readers == "fixed") :]
        if np.abs(differences).max() > _FIT_TOLERANCE * expected[:2].sum():
            terms = ", ".join(f"{key} {value:.2g}" for key, value in fitted._asdict().items() if value is not None)
            yield (
                f"The model cannot give {self.name} the pilot’s components at the assumed value, so its simulated and "
                f"computed power differ. It has {terms}."
            )


def list_standalone_sides(plan: Plan, endpoint: Endpoint) -> tuple[bool, ...]:
    """Return, for each side of `endpoint`, whether it is a standalone model."""
    if endpoint.versus:
        return tuple(plan.models[name].standalone for name in endpoint.model_names)
    return (False, False) if endpoint.between else (False,)


def _draw_case_classes(plan: Plan, case_count: int, stream: RandomStream) -> IndexArray:
    if plan.reference and plan.reference.classes:
        return assign_classes(plan, stream.draw_uniform(case_count))
    return draw_classes(plan, case_count, stream)
