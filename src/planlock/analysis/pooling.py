"""Random-effects pooling of one endpoint over the levels of a subgroup."""

from collections.abc import Mapping

import numpy as np

from planlock.analysis.records import to_finite_or_none
from planlock.results.subgroups import PooledEstimate
from planlock.stats.agreement.pooling import fit_random_effects, select_pooling_link, transform_level_estimate
from planlock.stats.infer import EstimationResult
from planlock.stats.levels import has_shared_subjects

_SHARED_SUBJECTS_REASON = "Some subjects have rows in more than one level, and pooling needs independent levels."


def pool_levels(results: Mapping[str, EstimationResult], confidence: float) -> PooledEstimate:
    """Return the pooled estimate of `results`, by level name, with intervals at the two-sided `confidence`."""
    estimand = next(iter(results.values())).estimand
    is_difference = estimand.comparison_kind != "single" and estimand.scale == "difference"
    scale, link = select_pooling_link(estimand.bounds, is_difference=is_difference)
    inputs = {name: pair for name, result in results.items() if (pair := transform_level_estimate(result, link))}
    omitted_levels = tuple(name for name in results if name not in inputs)
    record = PooledEstimate(scale=scale, confidence=confidence, omitted_levels=omitted_levels)
    if len(inputs) < 2:
        reason = f"Pooling needs at least two levels with an estimate and a variance; found {len(inputs)}."
        return record.model_copy(update={"reason": reason})
    if has_shared_subjects([results[name] for name in inputs]):
        return record.model_copy(update={"reason": _SHARED_SUBJECTS_REASON})
    estimates, variances = np.array(list(inputs.values())).T
    fit = fit_random_effects(estimates, variances)
    values = {"estimate": fit.mean}
    values["lower"], values["upper"] = fit.compute_confidence_limits(confidence)
    if fit.level_count > 2:
        values["prediction_lower"], values["prediction_upper"] = fit.compute_prediction_limits(confidence)
    weights = 1 / (variances + fit.tau2)
    return record.model_copy(
        update={
            **{key: to_finite_or_none(np.clip(link.inverse(value), *estimand.bounds)) for key, value in values.items()},
            "tau2": fit.tau2,
            "i2": fit.i2,
            "weights": dict(zip(inputs, (weights / weights.sum()).tolist(), strict=True)),
            "reason": None if fit.level_count > 2 else "A prediction interval needs at least three levels.",
        }
    )
