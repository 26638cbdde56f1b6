"""Synthetic data for rows that are ranked within queries."""

from collections.abc import Mapping
from typing import override

from planlock.designs.binary.simulate import BinarySimulator
from planlock.designs.hooks.simulate import OutcomeSimulator
from planlock.designs.ranking.generator import RankingGenerator
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
from planlock.protocol.sizing import Assume
from planlock.synthetic.assumptions import CannotPlanError
from planlock.synthetic.generator import StudyGenerator
from planlock.synthetic.pool_generator import validate_pool_assumptions
from planlock.synthetic.table import SyntheticTable

_MAX_QUERY_ROW_COUNT = 200


class RankingSimulator(OutcomeSimulator):
    @override
    def validate_assumptions(self, plan: Plan, name: str) -> None:
        endpoint, size = plan.endpoints[name], plan.sample_size
        if endpoint.class_ or endpoint.query != plan.data.cluster:
            raise CannotPlanError("planlock simulates a ranking only for a binary reference and one query per subject.")
        validate_pool_assumptions(plan, name)
        if not (size.rows_per_subject and size.positive_proportion and size.icc is not None):
            raise CannotPlanError("It needs `sample_size.rows_per_subject`, `prevalence` (of relevant rows) and `icc`.")
        if (relevant_count := size.rows_per_subject * size.positive_proportion) < 0.99:
            raise CannotPlanError(
                f"`rows_per_subject` × `prevalence` is {relevant_count:.2g}, expected 1 or more relevant rows."
            )

    @override
    def create_generator(self, plan: Plan, assumptions: Mapping[str, Assume]) -> StudyGenerator:
        return RankingGenerator.from_assumptions(plan, assumptions)

    @override
    def get_rows_per_subject(self, endpoint: Endpoint) -> float:
        """The size is a number of queries."""
        return 1.0

    @override
    def get_query_row_count(self, plan: Plan) -> int:
        largest_k = max(endpoint.k or 1 for endpoint in plan.endpoints.values())
        return min(2 * largest_k, _MAX_QUERY_ROW_COUNT) + 2

    @override
    def write_model(self, table: SyntheticTable, name: str, model: Model) -> None:
        BinarySimulator().write_model(table, name, model)

    @override
    def write_endpoint(self, table: SyntheticTable, endpoint: Endpoint) -> None:
        table.set_column(endpoint.query, table.subject_names)
