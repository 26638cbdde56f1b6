"""Distributions of per-case measures, and the agreement of numeric outputs with the reference."""

import math

import numpy as np

from planlock.catalogue.measures import find_measure
from planlock.designs.hooks.descriptives import DescriptionRequest, OutcomeDescriber, RecordFields
from planlock.protocol.endpoint import Endpoint
from planlock.results.descriptives import (
    MIN_SUBJECT_COUNT,
    MIN_SUMMARY_SUBJECT_COUNT,
    Agreement,
    Distribution,
    Histogram,
    ModelDescriptives,
)
from planlock.rows.disclosure import SubjectPartition, pool_sparse_cells
from planlock.rows.histograms import MAX_BIN_COUNT, build_histogram, compute_round_edges, find_bins, merge_bins
from planlock.rows.rows import OutputKey
from planlock.rows.samples import build_model_sample
from planlock.rows.summaries import summarize_values
from planlock.stats.intervals.effective_size import count_subjects
from planlock.stats.statistic import BoolArray, FloatArray, IndexArray, Sample


class ContinuousDescriber(OutcomeDescriber):
    def describe_model(self, request: DescriptionRequest, model_name: str) -> RecordFields:
        plan, model = request.complete_case_plan, request.plan.models[model_name]
        if plan.data.is_weighted:
            # Unweighted means and limits of agreement could be taken for estimates.
            return {}
        distributions = {
            name: self.describe_measure(request, OutputKey(model_name, name), request.cohort.analysed)
            for name in model.measures
        }
        fields: RecordFields = {"measures": {name: summary for name, summary in distributions.items() if summary}}
        if plan.reference and plan.reference.value and model.provides_input("value"):
            sample = build_model_sample(plan, request.cohort, model_name, "value")
            if _can_publish_mean(request, sample.unit):
                fields["agreement"] = describe_agreement(sample, request.min_subject_count)
        return fields

    def is_order_statistic(self, endpoint: Endpoint) -> bool:
        return endpoint.spec.family == "median"

    def redact_stored_model(self, stored: ModelDescriptives, min_row_count: int) -> RecordFields:
        measures = {
            name: _redact_stored_distribution(summary, min_row_count) for name, summary in stored.measures.items()
        }
        return {
            "measures": measures,
            "agreement": stored.agreement and _redact_stored_agreement(stored.agreement, min_row_count),
        }

    def describe_measure(
        self, request: DescriptionRequest, key: OutputKey, is_applicable: BoolArray
    ) -> Distribution | None:
        """Summarise the measure `key` in the rows where `is_applicable` is true. Return None if none has a value."""
        column = request.cohort.rows.outputs[key]
        row_mask = is_applicable & column.present
        if not row_mask.any():
            return None
        values, unit = column.values[row_mask], request.cohort.unit[row_mask]
        measure = find_measure(key.measure or "")
        worst_value = math.inf
        if measure:
            worst_value = max(measure.bounds) if measure.better == "lower" else min(measure.bounds)
        has_mean = _can_publish_mean(request, unit) and bool(np.isfinite(values).all())
        summary = summarize_values(values) if count_subjects(unit) >= MIN_SUMMARY_SUBJECT_COUNT else None
        is_failure = values == worst_value
        return Distribution(
            histogram=_build_merged_histogram(values, unit, compute_round_edges(values), request.min_subject_count),
            mean=float(values.mean()) if has_mean else None,
            sd=float(values.std(ddof=1)) if has_mean else None,
            failures=int(np.count_nonzero(is_failure)) if math.isfinite(worst_value) or is_failure.any() else None,
            absent=int(np.count_nonzero(is_applicable & ~column.present)),
            quartiles=summary.quartiles if summary else None,
        )


def describe_agreement(sample: Sample, min_subject_count: int) -> Agreement:
    """Return the bias, the bias ± 1.96 SD and the binned differences (Bland and Altman, Lancet 1986;1:307)."""
    differences, means = sample.output - sample.truth, (sample.output + sample.truth) / 2
    bias, half_width = float(differences.mean()), 1.96 * float(differences.std(ddof=1))
    mean_edges, difference_edges = compute_round_edges(means, 2 * MAX_BIN_COUNT), compute_round_edges(differences)
    agreement = Agreement(
        rows=len(means),
        bias=bias,
        lower=bias - half_width,
        upper=bias + half_width,
        mean_edges=mean_edges.tolist(),
        difference_edges=difference_edges.tolist(),
        cells=(),
    )
    x_bin, y_bin = find_bins(means, mean_edges), find_bins(differences, difference_edges)
    return _replace_cells(agreement, x_bin, y_bin, sample.unit, min_subject_count)


def _can_publish_mean(request: DescriptionRequest, unit: IndexArray) -> bool:
    return len(unit) >= MIN_SUBJECT_COUNT and count_subjects(unit) >= request.min_subject_count


def _build_merged_histogram(
    values: FloatArray, unit: IndexArray, edges: FloatArray, min_subject_count: int
) -> Histogram:
    return build_histogram(values, merge_bins(values, edges, SubjectPartition(values, unit, min_subject_count)))


def _replace_cells(
    agreement: Agreement, x_bin: IndexArray, y_bin: IndexArray, unit: IndexArray, min_subject_count: int
) -> Agreement:
    """Return `agreement` with pooled cells, and without the outer edges, which would locate the extreme values."""
    cells = pool_sparse_cells(x_bin, y_bin, unit, min_subject_count)
    if min_subject_count == 1:
        return agreement.model_copy(update={"cells": tuple(cells)})
    x_bins, y_bins, _ = zip(*cells, strict=True)
    first_x, first_y = min(x_bins), min(y_bins)
    return agreement.model_copy(
        update={
            "cells": tuple((x - first_x, y - first_y, row_count) for x, y, row_count in cells),
            "mean_edges": agreement.mean_edges[first_x : max(x_bins) + 2],
            "difference_edges": agreement.difference_edges[first_y : max(y_bins) + 2],
        }
    )


def _redact_stored_distribution(stored: Distribution, min_row_count: int) -> Distribution:
    edges = np.array(stored.histogram.edges)
    values = np.repeat(edges[:-1], stored.histogram.counts)
    update: RecordFields = {"histogram": _build_merged_histogram(values, np.arange(len(values)), edges, min_row_count)}
    if len(values) < min_row_count:
        update |= {"mean": None, "sd": None}
    return stored.model_copy(update=update)


def _redact_stored_agreement(stored: Agreement, min_row_count: int) -> Agreement | None:
    if stored.rows < min_row_count:
        return None
    x_bin, y_bin, row_counts = np.array(stored.cells).T
    unit = np.arange(stored.rows)
    return _replace_cells(stored, x_bin.repeat(row_counts), y_bin.repeat(row_counts), unit, min_row_count)
