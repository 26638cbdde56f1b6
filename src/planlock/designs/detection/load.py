"""Read the lesions and the marks, from child tables or from masks, and match them."""

from collections.abc import Mapping, Sequence
from typing import override

import numpy as np

from planlock.designs.hooks.load import OutcomeLoader
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
from planlock.protocol.reference import Reference
from planlock.rows.rows import ColumnValues, OutputKey, Rows
lazy from planlock.designs.detection.components import add_mask_detections
lazy from planlock.designs.detection.tables import add_table_detections
lazy from planlock.designs.segmentation.files import add_mask_digests
lazy from planlock.rows.context import LoadContext
lazy from planlock.tables.source import DataFiles
lazy from planlock.tables.table import Table


class DetectionLoader(OutcomeLoader):
    """Matching needs the lesions and the marks together, so `add_endpoint_data` sets the reference and the outputs."""

    @override
    def add_linked_files(self, files: DataFiles, plan: Plan) -> DataFiles:
        assert plan.reference
        columns = [*self.list_reference_columns(plan.reference)]
        columns += [column for model in plan.models.values() for column in self.list_model_columns(model)]
        return add_mask_digests(files, plan, columns) if columns else files

    @override
    def matches_reference(self, reference: Reference) -> bool:
        return bool(reference.lesions)

    @override
    def list_reference_columns(self, reference: Reference) -> Sequence[str]:
        return [reference.lesions.mask] if reference.lesions and reference.lesions.mask else []

    @override
    def load_reference(self, table: Table, reference: Reference) -> ColumnValues:
        return ColumnValues.from_values(np.full(len(table), np.nan))

    @override
    def list_model_columns(self, model: Model) -> Sequence[str]:
        return [model.marks.mask] if model.marks and model.marks.mask else []

    @override
    def load_outputs(self, context: LoadContext, models: Mapping[str, Model]) -> dict[OutputKey, ColumnValues]:
        return {}

    @override
    def list_input_columns(self, plan: Plan, endpoint: Endpoint) -> Sequence[str]:
        """A table of marks leaves no row without a value, so its entry is never reported."""
        return [next(iter(self.list_model_columns(plan.models[name])), "") for name in endpoint.model_names]

    @override
    def add_endpoint_data(self, context: LoadContext, rows: Rows, endpoint_names: Sequence[str]) -> Rows:
        # Child records cannot be assigned to rows whose identifiers are invalid.
        context.table.raise_if_errors()
        reference = context.plan.reference
        if not (reference and reference.lesions):
            # A view with another reference keeps the models that no endpoint evaluates.
            return rows
        add_detections = add_mask_detections if reference.lesions.mask else add_table_detections
        return add_detections(context, rows, reference.lesions)
