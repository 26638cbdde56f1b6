"""The assumed proportions of a model's risk bands, and outputs that lie in them."""

import numpy as np

from planlock.protocol.bands import Bands
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
from planlock.stats.statistic import FloatArray
from planlock.synthetic.assumptions import CannotPlanError


def get_bands(plan: Plan, model_name: str) -> Bands:
    bands = plan.models[model_name].bands
    assert bands
    return bands


def get_band_proportions(plan: Plan, model_name: str) -> FloatArray:
    """Return `sample_size.band_proportions` in the order of the model's bands, scaled to a sum of 1."""
    names, stated = get_bands(plan, model_name).names, plan.sample_size.band_proportions
    if not all(name in stated for name in names):
        raise CannotPlanError(f"It needs `sample_size.band_proportions`, for {', '.join(names)}.")
    proportions = np.array([stated[name] for name in names])
    return np.asarray(proportions / proportions.sum())


def convert_to_band_outputs(model: Model, quantiles: FloatArray, proportions: FloatArray) -> FloatArray:
    """Return the outputs at `quantiles` of a distribution that is uniform within each band and has `proportions`."""
    assert model.bands
    cuts = model.bands.cuts
    outer_width = (cuts[-1] - cuts[0]) / len(cuts) or abs(cuts[0]) or 1.0
    lowest, highest = (0.0, 1.0) if model.probability else (cuts[0] - outer_width, cuts[-1] + outer_width)
    return np.interp(quantiles, np.append(0, proportions.cumsum()), [lowest, *cuts, highest])


def compute_quantile_ranks(values: FloatArray) -> FloatArray:
    return np.asarray((values.argsort().argsort() + 0.5) / max(len(values), 1))


def spread_over_bands(plan: Plan, model_name: str, values: FloatArray) -> FloatArray:
    """Return scores rescaled to fill the bands of the model, unless a threshold or a risk fixes their scale."""
    model = plan.models[model_name]
    if not (model.bands and model.score) or model.operating_point:
        return values
    proportions = np.array([plan.sample_size.band_proportions.get(name, 1.0) for name in model.bands.names])
    return convert_to_band_outputs(model, compute_quantile_ranks(values), proportions / proportions.sum())
