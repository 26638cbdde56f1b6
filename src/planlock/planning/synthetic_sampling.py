"""The sampling weights, strata and unverified rows of a synthetic test set."""

import numpy as np

from planlock.cohort.columns import list_reference_columns
from planlock.protocol.views import list_views
from planlock.synthetic.sampling import draw_verified_mask, draw_weights
from planlock.synthetic.table import SyntheticTable


def write_sampling_columns(table: SyntheticTable) -> None:
    """Write the columns of the sampling design. It runs last, since a stratum may be any other column."""
    plan, data = table.plan, table.plan.data
    if not data.is_weighted:
        return
    uniforms = table.draw_subject_uniforms()
    stratum = np.zeros(len(uniforms), np.intp)
    for column in data.stratum_columns:
        table.set_column(column, table.choose_values({"stratum A": 1, "stratum B": 1}))
        cells = table.get_column(column)
        # A stratum cannot be missing, and is a property of the subject unless single rows are verified.
        cells[cells == ""] = cells[cells != ""][0]
        if data.weight or data.roll_up:
            cells[:] = cells[np.searchsorted(table.subject, table.subject)]
        stratum = np.unique([stratum.astype(str), cells.astype(str)], axis=1, return_inverse=True)[1]
    if data.weight:
        table.set_column(data.weight, table.format_numbers(data.weight, draw_weights(plan, uniforms)))
        return
    is_verified = draw_verified_mask(plan, stratum, table.subject, uniforms)
    for view in list_views(plan):
        for column in list_reference_columns(view.plan):
            table.get_column(column)[~is_verified] = ""
