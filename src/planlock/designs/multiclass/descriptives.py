"""Confusion matrices."""

import numpy as np

from planlock.designs.hooks.descriptives import DescriptionRequest, OutcomeDescriber, RecordFields
from planlock.protocol.endpoint import Endpoint
from planlock.results.designs import ConfusionMatrix
from planlock.rows.rows import OutputKey


class MulticlassDescriber(OutcomeDescriber):
    def build_findings(self, request: DescriptionRequest) -> RecordFields:
        plan, rows = request.plan, request.cohort.rows
        class_count = len(plan.reference.classes) if plan.reference else 0
        row_mask = request.cohort.analysed & rows.truth.present
        matrices = {}
        for name, model in plan.models.items():
            if class_count and model.provides_input("call"):
                # The last column counts the missing and indeterminate outputs.
                column = np.nan_to_num(rows.outputs[OutputKey(name)].values[row_mask], nan=class_count)
                cells = (rows.truth.values[row_mask] * (class_count + 1) + column).astype(np.intp)
                counts = np.bincount(cells, minlength=class_count * (class_count + 1)).reshape(class_count, -1)
                matrices[name] = ConfusionMatrix(counts=counts[:, :-1].tolist(), no_output=counts[:, -1].tolist())
        return {"confusion": matrices}

    def is_measurement(self, endpoint: Endpoint) -> bool:
        return endpoint.spec.input_kind == "probability"
