"""Read the arm of each row, and any randomised cluster."""

from collections.abc import Sequence
from dataclasses import replace
from typing import override

import numpy as np

from planlock.designs.hooks.load import LayoutLoader
from planlock.designs.parallel_arms.clusters import CLUSTERS_KEY, RandomisedClusters, get_clusters
from planlock.protocol.plan import Plan
from planlock.rows.columns import read_label_codes
from planlock.rows.context import LoadContext
from planlock.rows.groups import validate_constant_within_groups
from planlock.rows.identifiers import read_identifier_codes
from planlock.rows.rows import Rows
from planlock.stats.statistic import BoolArray, IndexArray
from planlock.tables.table import MISSING


class ParallelArmsLoader(LayoutLoader):
    """`plan.arms` may be None here, because a reader study with one modality inherits these methods."""

    @override
    def list_columns(self, plan: Plan) -> Sequence[str]:
        return list(filter(None, (plan.arms.column, plan.arms.randomised_by))) if plan.arms else []

    @override
    def add_layout_data(self, context: LoadContext, rows: Rows) -> Rows:
        arms = context.plan.arms
        if arms is None:
            return rows
        codes = read_label_codes(context.table, arms.column, arms.names)
        context.table.add_cell_errors(codes == MISSING, arms.column, "names no arm.", "Fill it in.")
        rows = replace(rows, arm=codes)
        return self._add_clusters(context, rows, arms.randomised_by) if arms.randomised_by else rows

    def _add_clusters(self, context: LoadContext, rows: Rows, column: str) -> Rows:
        table, full_table = context.table, context.full_table
        codes = read_identifier_codes(table, column)
        hint = "Give all of a subject's rows one cluster."
        validate_constant_within_groups(table, rows.subject, [(column, codes)], "differs within a subject.", hint)
        # A row whose cluster is missing has been reported already.
        has_cluster = table.parse_labels(column, ()) != MISSING
        validate_constant_within_groups(
            table.select_rows(has_cluster),
            codes[has_cluster],
            [(self.list_columns(context.plan)[0], rows.arm[has_cluster])],
            f"differs from the first row with the same {column}, but a cluster is randomised as a whole.",
            "Record the arm to which the cluster was randomised.",
        )
        is_named, _ = full_table.read_without_errors(lambda cells: cells.parse_labels(column, ()) != MISSING)
        allocated_counts = tuple(
            len(full_table.select_rows(arm_mask & is_named).get_cells(column).unique())
            for arm_mask in self.get_flow_masks(context).values()
        )
        return replace(
            rows, design_data={**rows.design_data, CLUSTERS_KEY: RandomisedClusters(codes, allocated_counts)}
        )

    @override
    def get_resampling_units(self, plan: Plan, rows: Rows) -> IndexArray | None:
        clusters = get_clusters(rows)
        return np.unique(clusters.codes, return_inverse=True)[1] if clusters else None

    @override
    def get_flow_masks(self, context: LoadContext) -> dict[str, BoolArray]:
        arms = context.plan.arms
        if arms is None:
            return {}
        codes, _ = context.full_table.read_without_errors(lambda rows: rows.parse_labels(arms.column, arms.names))
        return {name: codes == code for code, name in enumerate(arms.names)}
