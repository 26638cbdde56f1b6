"""The result and the classification of each record under a binary model."""

from collections.abc import Sequence
from typing import override

import numpy as np

from planlock.designs.hooks.listing import OutcomeLister
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.policies import Policies
from planlock.rows.listing import ListingColumns, decode_labels
from planlock.rows.rows import OutputKey, Rows
from planlock.rows.samples import impute_outputs
from planlock.stats.metrics.bands import assign_bands

BINARY_SCRIPTS = ("classification.R", "curves.R", "risks.R", "bands.R")
# Indexed by 2 × reference + result.
_CLASSIFICATIONS = ("true negative", "false positive", "false negative", "true positive")


class BinaryLister(OutcomeLister):
    @override
    def build_output_columns(self, plan: Plan, rows: Rows, key: OutputKey) -> ListingColumns:
        """Add the observed result. Nothing is imputed, because the worst case depends on the endpoint."""
        columns = super().build_output_columns(plan, rows, key)
        model, output = plan.models[key.model], rows.outputs[key]
        if model.bands:
            band_index = np.where(output.present, assign_bands(output.values, model.bands.cuts), np.nan)
            columns[f"band.{key.model}"] = decode_labels(band_index, model.bands.names)
        if not model.provides_input("call"):
            return columns
        is_positive = impute_outputs(output, model, "call", Policies("exclude", "exclude"), output.present)
        result = np.where(output.present, is_positive, np.nan)
        columns[f"result.{key.model}"] = decode_labels(result, ("negative", "positive"))
        if plan.reference and plan.reference.positive:
            columns[f"classification.{key.model}"] = decode_labels(2 * rows.truth.values + result, _CLASSIFICATIONS)
        return columns

    @override
    def list_r_scripts(self, plan: Plan, endpoint: Endpoint) -> Sequence[str]:
        return BINARY_SCRIPTS
