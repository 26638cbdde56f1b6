"""Contingency tables, score distributions and curves of models against a binary reference."""

import numpy as np

from planlock.designs.binary.accuracy import estimate_descriptive_metrics
from planlock.designs.binary.band_descriptives import describe_bands, get_oriented_cuts
from planlock.designs.binary.curve_bands import compute_roc_band
from planlock.designs.binary.curves import compute_class_proportions, describe_ranking, describe_risks, partition_scores
from planlock.designs.hooks.descriptives import DescriptionRequest, OutcomeDescriber, RecordFields
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.policies import Policies
from planlock.results.descriptives import (
    MIN_SUBJECT_COUNT,
    ClassCounts,
    ModelDescriptives,
    PairedResultCounts,
    RankingCurves,
    ReferenceCounts,
    ResultCounts,
    ScoreHistograms,
    UnverifiedResultCounts,
    WeightedResults,
)
from planlock.rows.cohort import Cohort
from planlock.rows.disclosure import SubjectPartition
from planlock.rows.histograms import build_histogram, compute_round_edges, merge_bins
from planlock.rows.rows import OutputKey
from planlock.rows.samples import build_model_sample, impute_outputs
from planlock.stats.intervals.effective_size import count_subjects
from planlock.stats.statistic import BoolArray, Sample


class BinaryDescriber(OutcomeDescriber):
    def count_model_results(self, request: DescriptionRequest, model_name: str) -> RecordFields:
        fields = self._count_calls(request, model_name)
        bands = request.plan.models[model_name].bands
        if bands and _has_binary_reference(request.plan):
            fields["bands"] = describe_bands(request, model_name, bands)
        return fields

    def _count_calls(self, request: DescriptionRequest, model_name: str) -> RecordFields:
        plan, cohort = request.complete_case_plan, request.cohort
        if not (_has_binary_reference(plan) and plan.models[model_name].provides_input("call")):
            return {}
        sample = build_model_sample(plan, cohort, model_name, "call")
        output, reference = cohort.rows.outputs[OutputKey(model_name)], cohort.rows.truth
        row_mask = cohort.analysed & reference.present
        counts = ResultCounts(
            positive=_count_by_class(sample.truth[sample.output]),
            negative=_count_by_class(sample.truth[~sample.output]),
            indeterminate=_count_by_class(reference.values[output.indeterminate & row_mask] == 1),
            missing=_count_by_class(reference.values[output.missing & ~output.indeterminate & row_mask] == 1),
        )
        fields: RecordFields = {"calls": counts}
        positive, negative = (compute_class_proportions(sample, rows) for rows in (sample.output, ~sample.output))
        if positive and negative:
            fields["weighted_calls"] = WeightedResults(positive=positive, negative=negative)
        if not plan.data.is_weighted:
            fields["accuracy"] = estimate_descriptive_metrics(plan, _list_accuracy_metrics(plan), sample)
        return fields | _describe_unverified_rows(plan, cohort, model_name, sample)

    def describe_model(self, request: DescriptionRequest, model_name: str) -> RecordFields:
        plan, cohort, model = request.plan, request.cohort, request.plan.models[model_name]
        if not (_has_binary_reference(plan) and model.provides_input("score")):
            return {}
        observed = build_model_sample(request.complete_case_plan, cohort, model_name, "score")
        if request.min_subject_count > 1 and count_subjects(observed.unit) < request.min_subject_count:
            return {}
        threshold = None if model.threshold is None else model.sign * model.threshold
        band_cuts = get_oriented_cuts(model.bands, model.sign).tolist() if model.bands else ()
        partition = partition_scores(observed, threshold, request.min_subject_count, band_cuts)
        # Earlier summaries have the first choice of cuts. The ROC curve comes last, because it can use any cut.
        fields: RecordFields = {"scores": _describe_scores(observed, partition, model.sign)}
        if model.provides_input("probability"):
            risks = build_model_sample(plan, cohort, model_name, "probability")
            if len(risks.output) >= MIN_SUBJECT_COUNT:
                fields["risks"] = describe_risks(risks, partition, plan.data.is_clustered)
        called_positive = weighted_called_positive = None
        if model.provides_input("call"):
            results = build_model_sample(plan, cohort, model_name, "call")
            called_positive = _count_by_class(results.truth[results.output])
            weighted_called_positive = compute_class_proportions(results, results.output)
        scores = build_model_sample(plan, cohort, model_name, "score")
        if ranking := describe_ranking(scores, partition, called_positive):
            roc_band = compute_roc_band(ranking.roc, scores)
            fields["ranking"] = ranking.model_copy(
                update={"weighted_called_positive": weighted_called_positive, "roc_band": roc_band}
            )
        return fields

    def describe_model_pairs(self, request: DescriptionRequest) -> RecordFields:
        """Cross-tabulate the results of each two models that an endpoint compares on all rows."""
        if not _has_binary_reference(request.plan):
            return {}
        endpoint_by_pair = {
            (endpoint.model, endpoint.versus): name
            for name, endpoint in request.plan.endpoints.items()
            if endpoint.model
            and endpoint.versus
            and endpoint.spec.input_kind == "call"
            and endpoint.needs_reference
            and not endpoint.where
        }
        return {
            "pairs": tuple(_count_paired_results(request, name, *pair) for pair, name in endpoint_by_pair.items()),
            "weighted_prevalence": _compute_weighted_prevalence(request.cohort),
        }

    def is_measurement(self, endpoint: Endpoint) -> bool:
        return endpoint.spec.input_kind == "probability"

    def redact_stored_model(self, stored: ModelDescriptives, min_row_count: int) -> RecordFields:
        """Keep the ROC curve only: the other curves cannot be moved to its cuts without the data."""
        return {
            "ranking": stored.ranking and _redact_stored_ranking(stored.ranking, min_row_count),
            "scores": None,
            "risks": None,
        }


def _has_binary_reference(plan: Plan) -> bool:
    return bool(plan.reference and plan.reference.positive)


def _list_accuracy_metrics(plan: Plan) -> list[str]:
    if plan.reference and plan.reference.standard:
        return ["sensitivity", "specificity", "ppv", "npv", "lr_positive", "lr_negative"]
    return ["sensitivity", "specificity", "accuracy"]


def _describe_unverified_rows(plan: Plan, cohort: Cohort, model_name: str, verified: Sample) -> RecordFields:
    """Describe the rows that have a result but no reference. `verified` holds the rows that have both."""
    output, reference = cohort.rows.outputs[OutputKey(model_name)], cohort.rows.truth
    is_unverified = ~reference.present & output.present
    if not is_unverified.any():
        return {}
    results = impute_outputs(output, plan.models[model_name], "call", Policies("exclude", "exclude"), is_unverified)
    row_masks = {"positive": output.present & results, "negative": output.present & ~results, "no": ~output.present}
    disposition = {
        result: ReferenceCounts(
            **dict(_count_by_class(reference.values[row_mask & reference.present] == 1)),
            unknown=int(np.count_nonzero(row_mask & ~reference.present)),
        )
        for result, row_mask in row_masks.items()
    }
    unverified = UnverifiedResultCounts(
        positive=disposition["positive"].unknown, negative=disposition["negative"].unknown
    )
    fields: RecordFields = {"calls_without_reference": unverified, "disposition": disposition}
    if not plan.data.is_weighted:
        worst_case = Sample(
            truth=np.append(verified.truth, ~results[is_unverified]),
            output=np.append(verified.output, results[is_unverified]),
            unit=np.append(verified.unit, cohort.unit[is_unverified]),
        )
        fields["worst_case"] = estimate_descriptive_metrics(plan, ("sensitivity", "specificity"), worst_case)
    return fields


def _compute_weighted_prevalence(cohort: Cohort) -> float | None:
    reference = cohort.rows.truth
    row_mask = cohort.analysed & reference.present
    if not (cohort.design and row_mask.any()):
        return None
    return float(np.average(reference.values[row_mask], weights=cohort.design.weight[row_mask]))


def _count_by_class(truth: BoolArray) -> ClassCounts:
    positive_count = int(np.count_nonzero(truth))
    return ClassCounts(positive=positive_count, negative=len(truth) - positive_count)


def _describe_scores(sample: Sample, partition: SubjectPartition, sign: int) -> ScoreHistograms | None:
    """`sign` converts the oriented scores of `sample` back to the model's scale."""
    if not len(sample.output):
        return None
    scores = sample.output * sign
    edges = merge_bins(scores, compute_round_edges(scores), partition, sign)
    return ScoreHistograms(
        positive=build_histogram(scores[sample.truth], edges), negative=build_histogram(scores[~sample.truth], edges)
    )


def _count_paired_results(
    request: DescriptionRequest, endpoint_name: str, model_name: str, comparator_name: str
) -> PairedResultCounts:
    plan, rows, policies = request.plan, request.cohort.rows, Policies("exclude", "exclude")
    row_mask = rows.get_usable_mask(plan, endpoint_name, policies)
    truth = rows.truth.values == 1
    first, second = (
        impute_outputs(rows.outputs[OutputKey(name)], plan.models[name], "call", policies, ~truth)
        for name in (model_name, comparator_name)
    )
    return PairedResultCounts(
        model=model_name,
        versus=comparator_name,
        both=_count_by_class(truth[row_mask & first & second]),
        model_only=_count_by_class(truth[row_mask & first & ~second]),
        versus_only=_count_by_class(truth[row_mask & ~first & second]),
        neither=_count_by_class(truth[row_mask & ~first & ~second]),
    )


def _redact_stored_ranking(stored: RankingCurves, min_row_count: int) -> RankingCurves | None:
    """Rebuild the curves from one row for each stored count, scored by its step of the ROC curve."""
    true_positives = np.rint(np.array(stored.roc.y) * stored.rows.positive).astype(np.intp)
    false_positives = np.rint(np.array(stored.roc.x) * stored.rows.negative).astype(np.intp)
    step_scores = -np.arange(1.0, len(true_positives))
    scores = np.concatenate([np.repeat(step_scores, np.diff(counts)) for counts in (true_positives, false_positives)])
    sample = Sample(truth=np.arange(len(scores)) < true_positives[-1], output=scores, unit=np.arange(len(scores)))
    threshold = None
    if stored.called_positive:
        called_count = stored.called_positive.positive + stored.called_positive.negative
        threshold = -float(abs(true_positives + false_positives - called_count).argmin())
    return describe_ranking(sample, partition_scores(sample, threshold, min_row_count), stored.called_positive)
