"""Hooks for sample size, simulated studies and the synthetic table of a rehearsal.

Any method raises `CannotPlanError` if the plan's assumptions do not determine its result.
"""

from collections.abc import Hashable, Iterator, Mapping
from pathlib import Path

import numpy as np

from planlock.protocol.endpoint import Endpoint
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
from planlock.protocol.sizing import Assume
from planlock.stats.sizing.latent import RandomStream
from planlock.stats.statistic import IndexArray
from planlock.synthetic.assumptions import CannotPlanError, Source, validate_assumptions
from planlock.synthetic.draw import allocate_arms, draw_cluster_sizes
from planlock.synthetic.generator import StudyGenerator
from planlock.synthetic.latent_generator import LatentGenerator, build_endpoint_plan
from planlock.synthetic.population import build_population
from planlock.synthetic.size_functions import PowerFunction, PrecisionFunction
from planlock.synthetic.table import SyntheticTable


class ClosedFormSizing:
    """Formulas that size an endpoint. Where both methods return None, it is sized by enumeration or simulation."""

    def create_power_function(self, plan: Plan, name: str, assume: Assume, level: float) -> PowerFunction | None:
        """Return the power of endpoint `name` at the one-sided `level`, as a function of its row count."""
        return None

    def create_precision_function(self, plan: Plan, name: str, assume: Assume) -> PrecisionFunction | None:
        """Return the half-width of the interval of endpoint `name`, as a function of its row count."""
        return None


class OutcomeSimulator(ClosedFormSizing):
    """The default refuses to simulate, so that a new outcome type is never drawn from another's model."""

    max_rehearsal_subject_count: int | None = None
    """A limit for outcomes whose synthetic data are slow to write or to score."""

    def validate_assumptions(self, plan: Plan, name: str) -> None:
        """Raise `CannotPlanError` unless a whole study with endpoint `name` can be drawn without guessing."""
        raise CannotPlanError(f"planlock has no model from which to simulate `{plan.endpoints[name].metric}`.")

    def get_population_key(self, plan: Plan, name: str) -> Hashable:
        """Return a key that endpoint `name` shares with those that one generator draws. Others are independent."""
        return type(self).create_generator

    def create_generator(self, plan: Plan, assumptions: Mapping[str, Assume]) -> StudyGenerator:
        """Return a generator of whole studies in which `assumptions`, by endpoint, are true.

        The endpoints have the same `get_population_key`.
        """
        raise CannotPlanError("planlock has no model from which to simulate these endpoints.")

    def create_endpoint_generator(self, plan: Plan, name: str, assume: Assume) -> StudyGenerator:
        """Return a generator of studies that have endpoint `name` alone."""
        self.validate_assumptions(plan, name)
        return self.create_generator(build_endpoint_plan(plan, name), {name: assume})

    def get_class_fraction(self, plan: Plan, endpoint: Endpoint, assume: Assume) -> float | None:
        """Return the fraction of subjects in the one reference class that `endpoint` reads, or None if it reads all."""
        return None

    def get_rows_per_subject(self, endpoint: Endpoint) -> float | None:
        """Return what one subject adds to the size of `endpoint`, if that is not the layout's number of rows."""
        return None

    def compute_event_fraction(self, plan: Plan, name: str, assume: Assume) -> float | None:
        """Return the expected number of events for each row of endpoint `name`, if its size is stated in events too."""
        return None

    def iter_latent_sources(self, plan: Plan) -> Iterator[Source]:
        """Yield the outputs that this type reads from `SyntheticTable.rows`."""
        return iter(())

    def get_query_row_count(self, plan: Plan) -> int | None:
        """Return the number of rows for each synthetic subject, if its rows must differ in their reference class."""
        return None

    def write_reference(self, table: SyntheticTable) -> None:
        """Write the reference columns, if the plan's reference is of this type."""

    def write_model(self, table: SyntheticTable, name: str, model: Model) -> None:
        """Write the output columns of model `name`."""

    def write_endpoint(self, table: SyntheticTable, endpoint: Endpoint) -> None:
        """Write the columns that `endpoint` names itself."""

    def write_files(self, table: SyntheticTable, directory: Path) -> None:
        """Write any further input files into `directory`, and the columns that refer to them."""


class LatentSimulator(OutcomeSimulator):
    """The base of the outcome types that `LatentGenerator` draws together."""

    def validate_assumptions(self, plan: Plan, name: str) -> None:
        validate_assumptions(plan, name)

    def create_generator(self, plan: Plan, assumptions: Mapping[str, Assume]) -> StudyGenerator:
        return LatentGenerator(plan, build_population(plan, assumptions))

    def create_endpoint_generator(self, plan: Plan, name: str, assume: Assume) -> StudyGenerator:
        only_class = plan.endpoints[name].spec.reference_class
        validate_assumptions(plan, name, any_prevalence=only_class is not None)
        return LatentGenerator(build_endpoint_plan(plan, name), build_population(plan, {name: assume}), only_class)


class LayoutSimulator(ClosedFormSizing):
    """The defaults leave the drawing of studies to the outcome type."""

    def get_population_key(self, simulator: OutcomeSimulator, plan: Plan, name: str) -> Hashable:
        """Return a key that endpoint `name` shares with those that one generator draws."""
        return simulator.get_population_key(plan, name)

    def create_generator(
        self, simulator: OutcomeSimulator, plan: Plan, assumptions: Mapping[str, Assume]
    ) -> StudyGenerator:
        """Return a generator of whole studies. `simulator` belongs to the outcome type of the tested endpoints."""
        return simulator.create_generator(plan, assumptions)

    def create_endpoint_generator(
        self, simulator: OutcomeSimulator, plan: Plan, name: str, assume: Assume
    ) -> StudyGenerator:
        """Return a generator of studies that have endpoint `name` alone."""
        return simulator.create_endpoint_generator(plan, name, assume)

    def validate_assumptions(self, simulator: OutcomeSimulator, plan: Plan, name: str) -> None:
        """Raise `CannotPlanError` unless `create_generator` can draw endpoint `name` without guessing."""
        simulator.validate_assumptions(plan, name)

    def get_rows_per_subject(self, plan: Plan) -> float:
        """Return the mean number of rows that one subject adds to the size of an endpoint."""
        return (plan.sample_size.rows_per_subject or 1.0) if plan.data.is_clustered else 1.0

    def get_enrolled_fraction(self, plan: Plan, endpoint: Endpoint) -> float:
        """Return the fraction of the enrolled subjects who are in the groups that `endpoint` reads."""
        return 1.0

    def can_size_subgroups(self, endpoint: Endpoint) -> bool:
        """Return whether a subgroup level that holds a fraction of the subjects is sized as a smaller study."""
        return True

    def draw_row_counts(self, plan: Plan, subject_count: int, stream: RandomStream) -> IndexArray | int:
        """Return the number of rows of each subject in a synthetic table."""
        return draw_cluster_sizes(plan, subject_count, stream)

    def assign_arms(self, plan: Plan, subject: IndexArray) -> IndexArray:
        """Return the arm of each row, given its `subject`."""
        return np.asarray(allocate_arms(plan, int(subject[-1]) + 1)[subject])

    def write_columns(self, table: SyntheticTable) -> None:
        """Write the columns that the layout names. It is called before any model's columns are written."""
