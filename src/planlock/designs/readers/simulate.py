"""Sample size and synthetic data for a reader study."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, override

import numpy as np

from planlock.catalogue.detection import DETECTION_FAMILIES
from planlock.catalogue.matched_points import MATCHED_FAMILY
from planlock.designs.hooks.simulate import OutcomeSimulator
from planlock.designs.parallel_arms.simulate import ParallelArmsSimulator
from planlock.designs.readers.generator import ReaderGenerator
from planlock.designs.readers.mark_generator import MarkGenerator
from planlock.designs.readers.rating_generator import MatchedPointGenerator, RatingGenerator
from planlock.designs.readers.sizing import ReaderPower, build_reader_precision
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.sizing import Assume
from planlock.stats.readers.split_plot import assign_reads
from planlock.stats.sizing.latent import RandomStream
from planlock.stats.statistic import BoolArray, IndexArray
from planlock.synthetic.generator import StudyGenerator
from planlock.synthetic.latent_generator import build_endpoint_plan
from planlock.synthetic.size_functions import PowerFunction, PrecisionFunction
from planlock.synthetic.table import SyntheticTable, iter_groupings

_DEFAULT_READER_COUNT = 5


def _list_reader_names(plan: Plan) -> Sequence[str]:
    """Return the levels of a subgroup on the reader column, or else numbers from 1."""
    for grouping in iter_groupings(plan, plan.data.reader or ""):
        if grouping.levels:
            return grouping.levels
    return [str(index + 1) for index in range(plan.sample_size.readers or _DEFAULT_READER_COUNT)]


def _count_modalities(plan: Plan) -> int:
    return 2 if plan.arms else 1


def _assign_rehearsal_reads(plan: Plan, case_count: int) -> BoolArray:
    reader_count = len(_list_reader_names(plan))
    default_group_count = 2 if plan.data.reading_design == "incomplete" else 1
    group_count = min(plan.sample_size.reader_groups or default_group_count, reader_count)
    return assign_reads(np.arange(case_count), reader_count, group_count)


def _select_generator_type(endpoint: Endpoint) -> type[ReaderGenerator[Any]]:
    if endpoint.spec.family in DETECTION_FAMILIES:
        return MarkGenerator
    return MatchedPointGenerator if endpoint.spec.family == MATCHED_FAMILY else RatingGenerator


def _remove_readers(plan: Plan) -> Plan:
    """Return `plan` as a study without readers, since a standalone endpoint is analysed on one row for each case."""
    data = plan.data.model_copy(update={"reader": None, "cluster": None})
    # A comparison of modalities says nothing of a standalone model, and needs the arms.
    endpoints = {
        name: endpoint.model_copy(update={"assume": None}) if endpoint.between else endpoint
        for name, endpoint in plan.endpoints.items()
    }
    return plan.model_copy(update={"data": data, "arms": None, "endpoints": endpoints})


class ReadersSimulator(ParallelArmsSimulator):
    @override
    def create_power_function(self, plan: Plan, name: str, assume: Assume, level: float) -> PowerFunction | None:
        endpoint = plan.endpoints[name]
        return ReaderPower(plan, endpoint, assume, level) if endpoint.readers else None

    @override
    def create_precision_function(self, plan: Plan, name: str, assume: Assume) -> PrecisionFunction | None:
        endpoint = plan.endpoints[name]
        return build_reader_precision(plan, endpoint, assume) if endpoint.readers else None

    @override
    def get_population_key(self, simulator: OutcomeSimulator, plan: Plan, name: str) -> Hashable:
        return name if plan.endpoints[name].readers else simulator.get_population_key(_remove_readers(plan), name)

    @override
    def validate_assumptions(self, simulator: OutcomeSimulator, plan: Plan, name: str) -> None:
        if plan.endpoints[name].readers:
            _select_generator_type(plan.endpoints[name]).validate_assumptions(plan, name)
        else:
            simulator.validate_assumptions(_remove_readers(plan), name)

    @override
    def create_generator(
        self, simulator: OutcomeSimulator, plan: Plan, assumptions: Mapping[str, Assume]
    ) -> StudyGenerator:
        name = next(iter(assumptions))
        if not plan.endpoints[name].readers:
            return simulator.create_generator(_remove_readers(plan), assumptions)
        return _select_generator_type(plan.endpoints[name]).from_assumption(plan, name, assumptions[name])

    @override
    def create_endpoint_generator(
        self, simulator: OutcomeSimulator, plan: Plan, name: str, assume: Assume
    ) -> StudyGenerator:
        if not plan.endpoints[name].readers:
            return simulator.create_endpoint_generator(_remove_readers(plan), name, assume)
        self.validate_assumptions(simulator, plan, name)
        return self.create_generator(simulator, build_endpoint_plan(plan, name), {name: assume})

    @override
    def get_rows_per_subject(self, plan: Plan) -> float:
        return 1.0

    @override
    def can_size_subgroups(self, endpoint: Endpoint) -> bool:
        # The plan does not say whether a subgroup divides the cases or the readers.
        return not endpoint.readers

    @override
    def draw_row_counts(self, plan: Plan, subject_count: int, stream: RandomStream) -> IndexArray:
        return _assign_rehearsal_reads(plan, subject_count).sum(axis=1) * _count_modalities(plan)

    @override
    def assign_arms(self, plan: Plan, subject: IndexArray) -> IndexArray:
        return np.arange(len(subject)) % _count_modalities(plan)

    @override
    def write_columns(self, table: SyntheticTable) -> None:
        super().write_columns(table)
        plan = table.plan
        names = np.array(_list_reader_names(plan), object)
        reader = np.nonzero(_assign_rehearsal_reads(plan, int(table.subject[-1]) + 1))[1]
        table.set_column(plan.data.reader, names[np.repeat(reader, _count_modalities(plan))])
        table.allows_missing = False
        for model in plan.models.values():
            if model.standalone:
                table.subject_level_columns.update(
                    filter(None, (model.column, *model.probabilities.values(), *model.measures.values()))
                )
