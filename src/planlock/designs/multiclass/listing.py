"""The predicted class of each record, and its probabilities."""

from collections.abc import Sequence
from typing import override

import numpy as np

from planlock.designs.binary.listing import BINARY_SCRIPTS
from planlock.designs.hooks.listing import OutcomeLister
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.rows.listing import ListingColumns, decode_labels
from planlock.rows.rows import OutputKey, Rows


class MulticlassLister(OutcomeLister):
    @override
    def build_output_columns(self, plan: Plan, rows: Rows, key: OutputKey) -> ListingColumns:
        """`reference` and `output.MODEL` hold an index from 0 into `reference.classes`."""
        assert plan.reference
        classes, output = plan.reference.classes, rows.outputs[key]
        columns = super().build_output_columns(plan, rows, key)
        if output.probabilities is not None:
            for label, probabilities in zip(classes, output.probabilities.T, strict=True):
                columns[f"probability.{key.model}.{label}"] = probabilities
        is_correct = np.where(output.present & rows.truth.present, output.values == rows.truth.values, np.nan)
        return columns | {
            f"result.{key.model}": decode_labels(output.values, classes),
            f"classification.{key.model}": decode_labels(is_correct, ("incorrect", "correct")),
        }

    @override
    def list_r_scripts(self, plan: Plan, endpoint: Endpoint) -> Sequence[str]:
        return (*BINARY_SCRIPTS, "classes.R")
