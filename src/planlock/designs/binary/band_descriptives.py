"""The table of a model's risk bands."""

from functools import partial

import numpy as np

from planlock.designs.binary.accuracy import estimate_descriptive_metric
from planlock.designs.hooks.descriptives import DescriptionRequest
from planlock.protocol.bands import Bands
from planlock.protocol.plan import Plan
from planlock.results.bands import RiskBand, RiskBands, TrendTest
from planlock.rows.rows import OutputKey
from planlock.stats.inference import NoIntervalError
from planlock.stats.metrics.bands import assign_bands
from planlock.stats.statistic import BoolArray, FloatArray, Sample
from planlock.stats.trend import compute_cochran_armitage_test, compute_slope_test


def get_oriented_cuts(bands: Bands, sign: int) -> FloatArray:
    """Return the cuts on the scale of the scores times `sign`, where each still starts an interval."""
    cuts = np.array(bands.cuts)
    return cuts if sign > 0 else np.nextafter(-cuts, np.inf)


def describe_bands(request: DescriptionRequest, model_name: str, bands: Bands) -> RiskBands:
    plan, cohort = request.complete_case_plan, request.cohort
    scores, reference = cohort.rows.outputs[OutputKey(model_name, None)], cohort.rows.truth

    def build_sample(row_mask: BoolArray) -> Sample:
        band_index = assign_bands(scores.values[row_mask], bands.cuts).astype(np.float64)
        return Sample(truth=reference.values[row_mask] == 1, output=band_index, unit=cohort.unit[row_mask])

    row_mask = cohort.analysed & scores.present & reference.present
    sample, records = cohort.build_weighted_sample(build_sample, row_mask, scores.present), []
    for index, name in enumerate(bands.names):
        band_sample = sample.map_outputs(partial(np.equal, index))
        truth = sample.truth[band_sample.output]
        records.append(
            RiskBand(
                name=name,
                positive=int(truth.sum()),
                negative=int((~truth).sum()),
                risk=estimate_descriptive_metric(plan, "band_risk", band_sample),
                likelihood_ratio=estimate_descriptive_metric(plan, "band_likelihood_ratio", band_sample),
            )
        )
    return RiskBands(bands=tuple(records), trend=_test_trend(plan, sample))


def _test_trend(plan: Plan, sample: Sample) -> TrendTest:
    test, compute_test = TrendTest(method="cochran_armitage"), compute_cochran_armitage_test
    if plan.data.is_weighted or plan.data.is_clustered:
        test = TrendTest(method="survey_slope" if plan.data.is_weighted else "sandwich_slope")
        compute_test = compute_slope_test
    try:
        return test.model_copy(update=compute_test(sample)._asdict())
    except NoIntervalError as error:
        return test.model_copy(update={"reason": str(error)})
