"""Each reader's estimates, the variance components and the average ROC curves of a reader study."""

import math

import numpy as np

from planlock.catalogue.specs import ReaderEffects
from planlock.designs.hooks.descriptives import DescriptionRequest, LayoutDescriber, RecordFields
from planlock.designs.readers.reading_design import compute_reading_blocks
from planlock.results.descriptives import CohortCounts, Curve
from planlock.results.designs import ReaderAnalysis, ReaderEstimates, VarianceComponents
from planlock.results.findings import Findings
from planlock.stats.inference import NoIntervalError
from planlock.stats.metrics.curve import Auc
from planlock.stats.metrics.readers import ReaderAverage
from planlock.stats.readers.variance import Jackknife

# The steps of an average ROC curve are equal in the sum of the two rates, which runs from 0 to 2.
_CURVE_STEP_COUNT = 100


class ReadersDescriber(LayoutDescriber):
    # Pooled reads would count each case once for each reader.
    allows_pooled_rows = False
    repeats_reference = True

    def build_findings(self, request: DescriptionRequest) -> RecordFields:
        plan, statistics = request.plan, request.statistics
        analyses = {}
        for name, endpoint in plan.endpoints.items():
            if endpoint.readers:
                sides = [side for side in statistics[name] if isinstance(side, ReaderAverage)]
                analyses[name] = _compute_reader_analysis(sides, endpoint.readers)
                if analyses[name].roc and plan.data.reading_design == "incomplete":
                    analyses[name] = analyses[name].model_copy(update={"min_class_size": _find_min_class_size(sides)})
        return {"readers": analyses, "reading_blocks": compute_reading_blocks(plan, request.cohort)}

    def redact_findings(self, findings: Findings) -> RecordFields:
        analyses = {}
        for name, analysis in findings.readers.items():
            if findings.endpoints[name].withheld:
                analyses[name] = ReaderAnalysis(readers=tuple(map(_redact_estimates, analysis.readers)))
            else:
                curves = _select_curve_points(analysis, findings.descriptives.cohort, findings.min_subject_count)
                analyses[name] = analysis.model_copy(update={"roc": curves})
        return {"readers": analyses}


def _compute_reader_analysis(sides: list[ReaderAverage], effects: ReaderEffects) -> ReaderAnalysis:
    codes = sorted({code for side in sides for code in side.by_reader})
    estimates_only = ReaderAnalysis(readers=tuple(_build_reader_estimates(code, sides, None) for code in codes))
    if not all(math.isfinite(side.estimate) for side in sides):
        return estimates_only
    try:
        jackknife = Jackknife.from_averages(*sides)
        average_error, components = jackknife.estimate_variance(effects), jackknife.estimate_components()
        reader_errors = np.sqrt(jackknife.compute_contrasts()[1].diagonal()).tolist()
    except NoIntervalError:
        return estimates_only
    return ReaderAnalysis(
        readers=tuple(
            _build_reader_estimates(code, sides, error) for code, error in zip(codes, reader_errors, strict=True)
        ),
        standard_error=math.sqrt(average_error.variance),
        df=average_error.df if math.isfinite(average_error.df) else None,
        components=VarianceComponents(cases=jackknife.case_count, **components._asdict()) if components else None,
        roc=tuple(filter(None, map(_compute_average_roc, sides))),
    )


def _build_reader_estimates(code: int, sides: list[ReaderAverage], standard_error: float | None) -> ReaderEstimates:
    statistics = [side.by_reader.get(code) for side in sides]
    estimates = [statistic.estimate if statistic else math.nan for statistic in statistics]
    return ReaderEstimates(
        number=code + 1,
        cases=tuple(len(statistic.unit) if statistic else 0 for statistic in statistics),
        estimates=tuple(estimate if math.isfinite(estimate) else None for estimate in estimates),
        standard_error=standard_error,
    )


def _compute_average_roc(side: ReaderAverage) -> Curve | None:
    """Average along lines of slope -1, which preserves the area (Chen and Samuelson, Br J Radiol 2014;87:20140016)."""
    curves = [statistic.roc for statistic in side.by_reader.values() if isinstance(statistic, Auc)]
    if not curves:
        return None
    rate_sums = np.linspace(0, 2, _CURVE_STEP_COUNT + 1)
    sensitivity = np.mean([np.interp(rate_sums, x + y, y) for x, y in curves], axis=0)
    return Curve(x=tuple((rate_sums - sensitivity).round(6)), y=tuple(sensitivity.round(6)))


def _find_min_class_size(sides: list[ReaderAverage]) -> int:
    curves = (statistic for side in sides for statistic in side.by_reader.values() if isinstance(statistic, Auc))
    return min(len(placements) for curve in curves for placements in curve.placements)


def _redact_estimates(reader: ReaderEstimates) -> ReaderEstimates:
    return ReaderEstimates(number=reader.number, cases=reader.cases, estimates=(None,) * len(reader.cases))


def _select_curve_points(analysis: ReaderAnalysis, cohort: CohortCounts, min_case_count: int) -> tuple[Curve, ...]:
    """Keep points that are `min_case_count` cases apart, even if all those cases are in the smaller class."""
    if not (analysis.roc and cohort.reference):
        return ()
    omitted_count = cohort.subjects - min(min(reader.cases) for reader in analysis.readers)
    smaller_class_size = min(cohort.reference.positive, cohort.reference.negative) - omitted_count
    smaller_class_size = analysis.min_class_size or smaller_class_size
    if smaller_class_size < min_case_count:
        return ()
    stride = math.ceil(min_case_count * _CURVE_STEP_COUNT / (2 * smaller_class_size))
    indices = [*range(0, _CURVE_STEP_COUNT - stride + 1, stride), _CURVE_STEP_COUNT]
    return tuple(
        Curve(x=tuple(curve.x[index] for index in indices), y=tuple(curve.y[index] for index in indices))
        for curve in analysis.roc
    )
