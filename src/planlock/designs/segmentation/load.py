"""Read the columns of mask paths, and compute each case's measures from the masks."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import override

import numpy as np

from planlock.designs.hooks.load import OutcomeLoader
from planlock.designs.segmentation.values import get_mask_values
from planlock.protocol.conditions import list_named_labels
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
from planlock.protocol.reference import Reference
from planlock.rows.context import LoadContext
from planlock.rows.rows import ColumnValues, OutputKey, Rows
from planlock.tables.source import DataFiles
from planlock.tables.table import UNLISTED, Table
lazy from planlock.designs.segmentation.files import add_mask_digests
lazy from planlock.designs.segmentation.scoring import score_masks


class SegmentationLoader(OutcomeLoader):
    @override
    def add_linked_files(self, files: DataFiles, plan: Plan) -> DataFiles:
        sources = (plan.reference, *plan.models.values())
        return add_mask_digests(files, plan, [source.mask for source in sources if source and source.mask])

    @override
    def matches_reference(self, reference: Reference) -> bool:
        return bool(reference.mask)

    @override
    def list_reference_columns(self, reference: Reference) -> Sequence[str]:
        return [str(reference.mask)]

    @override
    def load_reference(self, table: Table, reference: Reference) -> ColumnValues:
        """Return 1 for each row that names a reference mask."""
        codes = table.parse_labels(str(reference.mask), list_named_labels(reference.indeterminate))
        return ColumnValues(np.where(codes == UNLISTED, 1.0, np.nan), codes >= 0)

    @override
    def list_model_columns(self, model: Model) -> Sequence[str]:
        return [str(model.mask)]

    @override
    def load_outputs(self, context: LoadContext, models: Mapping[str, Model]) -> dict[OutputKey, ColumnValues]:
        return score_masks(context.table, context.files, context.plan, context.dask)

    @override
    def add_endpoint_data(self, context: LoadContext, rows: Rows, endpoint_names: Sequence[str]) -> Rows:
        """Under `masks.both_empty: exclude`, restrict each endpoint to the cases in which some mask has its structure.

        A case stays in a comparison if either model's mask has the structure, or that false positive would be lost.
        """
        where = dict(rows.where)
        for name in endpoint_names:
            endpoint = context.plan.endpoints[name]
            is_excluded = np.ones(len(rows), np.bool_)
            for model_name in endpoint.model_names:
                column = get_mask_values(rows, OutputKey(model_name, endpoint.measure))
                is_excluded &= column.is_excluded if column else False
            if is_excluded.any():
                where[name] = rows.get_scope_mask(name) & ~is_excluded
        return replace(rows, where=where)
