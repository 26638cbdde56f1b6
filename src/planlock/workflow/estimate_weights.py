"""The `weight` and `stratum` arguments of `planlock.estimate`."""

import numpy as np

from planlock.catalogue.specs import Metric
from planlock.errors import UsageError
from planlock.rows.arrays import ArrayColumns
from planlock.rows.groups import validate_constant_within_groups
from planlock.stats.sampling_design import StratifiedDesign
from planlock.stats.statistic import FloatArray, IndexArray


def validate_weight_arguments(metric: Metric, *, has_weight: bool, has_stratum: bool, stratify: bool) -> None:
    if has_stratum and not has_weight:
        raise UsageError("`stratum` is given without `weight`. Add the sampling weights, or remove it.")
    if has_weight and (metric.combined_by or not metric.supports_sampling_weights):
        raise UsageError(f"Here `{metric.name}` cannot take sampling weights. Remove `weight`.")
    if has_weight and stratify:
        raise UsageError("With `weight`, no interval uses the bootstrap. Use `stratum` in place of `stratify`.")


def read_design_keys(columns: ArrayColumns) -> list[FloatArray | IndexArray]:
    """Return the weight and the stratum code of each row, or an empty list without `weight`."""
    if "weight" not in columns:
        return []
    weight = columns.get_numbers("weight")
    columns.add_cell_errors(weight <= 0, "weight", "is not positive.", "Give inverse probabilities of selection.")
    stratum = columns.get_identifier_codes("stratum") if "stratum" in columns else np.zeros(len(weight), np.intp)
    # The scale of the weights is arbitrary, and this one cannot overflow.
    return [weight / weight.max(), stratum]


def build_array_design(columns: ArrayColumns, order: IndexArray, cluster: IndexArray) -> StratifiedDesign:
    """Return the design of the rows of `columns` in `order`. `cluster` is the subject of each sorted row."""
    weight, stratum = read_design_keys(columns)
    stratum, file_order = stratum.astype(np.intp), np.argsort(order)
    message, hint = "differs within a cluster.", "Give all of a subject's rows one stratum."
    validate_constant_within_groups(columns, cluster[file_order], [("stratum", stratum)], message, hint)
    cluster_counts = np.bincount(stratum[order][np.unique(cluster, return_index=True)[1]]).astype(np.float64)
    message, hint = "has a stratum of only one subject.", "A variance needs two; merge it with a similar stratum."
    columns.add_cell_errors(cluster_counts[stratum] < 2, "stratum" if "stratum" in columns else "weight", message, hint)
    return StratifiedDesign(
        stratum=stratum[order], cluster=cluster, weight=weight[order].astype(np.float64), cluster_counts=cluster_counts
    )
