"""The `arm`, `exposure` and `covariates` arguments of `planlock.estimate`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from planlock.catalogue.specs import Metric
from planlock.catalogue.trials import LOCATION_SHIFT, RATE, to_adjusted_metric, to_stratified_metric
from planlock.errors import UsageError
from planlock.rows.arrays import LoadedArrays
from planlock.rows.covariates import MAX_CATEGORY_COUNT, build_covariate_matrix
from planlock.stats.trials.columns import COVARIATES_COLUMN, STRATUM_COLUMN

ARM_COLUMN = "arm"
"""The key of `Sample.columns` that is True in the test arm."""
_COVARIATE_PREFIX = "covariates."


def resolve_arm_metric(metric: Metric, arrays: Mapping[str, ArrayLike | None], *, is_adjusted: bool) -> Metric:
    """Return `metric` as the keywords in `arrays` adjust or stratify it. Raise `UsageError` if they do not apply."""
    given = {name for name, values in arrays.items() if values is not None}
    if (metric.name == RATE) != ("exposure" in given):
        raise UsageError("`rate` needs `exposure`, each row’s time at risk, and no other metric takes it.")
    if metric.name == RATE and "versus" in given:
        raise UsageError("`rate` takes no `versus`. Compare two groups with `arm`.")
    if "arm" not in given:
        if is_adjusted or metric.name == LOCATION_SHIFT:
            subject = "`covariates`" if is_adjusted else f"`{metric.name}`"
            raise UsageError(f"{subject} needs `arm`, which is True in the test arm and False in the control arm.")
        return metric
    if metric.input_kind == "follow_up":
        raise UsageError(f"`{metric.name}` takes no `arm`. Give the groups as `prediction`.")
    if conflicts := sorted(given & {"versus", "weight"}):
        raise UsageError(f"`arm` cannot be combined with `{conflicts[0]}`. Remove one.")
    if is_adjusted and "adjust" not in metric.adjustment_keys:
        raise UsageError(f"`{metric.name}` takes no `covariates`, which is for `proportion`, `mean` and `rate`.")
    if "stratum" not in given:
        return to_adjusted_metric(metric, allows_unadjusted=True) if is_adjusted else metric
    if "stratify" not in metric.adjustment_keys or is_adjusted or "cluster" in given:
        raise UsageError(
            "With `arm`, `stratum` is for an unadjusted `proportion` of independent rows. Use `covariates`."
        )
    return to_stratified_metric(metric)


def get_covariate_arrays(covariates: Mapping[str, ArrayLike] | None) -> dict[str, ArrayLike]:
    """Return each of `covariates` under the name that error messages give it."""
    if covariates is None:
        return {}
    if not (isinstance(covariates, Mapping) and covariates):
        raise UsageError("`covariates` must map names to columns, as in `{'age': frame['age']}`.")
    return {f"{_COVARIATE_PREFIX}{name}": values for name, values in covariates.items()}


def add_arm_columns(arrays: LoadedArrays, covariate_names: list[str]) -> LoadedArrays:
    """Return `arrays` with the arm, the strata and the design matrix. A covariate of text is categorical."""
    columns = arrays.columns
    if "arm" not in columns:
        return arrays
    hint = "Give booleans, such as `arm == 'assisted'`, with True for the test arm."
    design_columns: dict[str, NDArray[Any]] = {ARM_COLUMN: columns.get_booleans("arm", hint)}
    if "stratum" in columns:
        design_columns[STRATUM_COLUMN] = columns.get_category_codes("stratum")
    numeric = [columns.get_numbers(name) for name in covariate_names if not columns.has_text(name)]
    categorical = []
    for name in filter(columns.has_text, covariate_names):
        codes = columns.get_category_codes(name)
        message = f"is beyond the first {MAX_CATEGORY_COUNT} levels"
        columns.add_cell_errors(codes >= MAX_CATEGORY_COUNT, name, message, "Merge levels, or give numbers.")
        categorical.append(codes.astype(np.float64))
    if covariate_names:
        design_columns[COVARIATES_COLUMN] = build_covariate_matrix(numeric, categorical)
    return replace(arrays, design_columns=arrays.design_columns | design_columns)
