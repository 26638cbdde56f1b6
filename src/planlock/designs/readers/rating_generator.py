"""Simulated reader studies in which a read is one rating, result, class or value."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import override

import numpy as np
from scipy import special

from planlock.designs.readers.generator import ReaderGenerator, Reads, list_standalone_sides
from planlock.designs.readers.rules import get_matched_rate_name
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.rows.cohort import Cohort
from planlock.rows.rows import ColumnValues, OutputKey
from planlock.stats.readers.matched_point_model import MatchedPointModel
from planlock.stats.readers.roe_metz import MetricKind, RoeMetzModel
from planlock.stats.sizing.latent import RandomStream
from planlock.stats.statistic import BoolArray, FloatArray, IndexArray
from planlock.synthetic.assumptions import CannotPlanError
from planlock.synthetic.fitting import get_positive_cutoff

_KINDS_BY_METRIC: Mapping[str, MetricKind] = frozendict(
    auc="auc",
    sensitivity="proportion",
    specificity="proportion",
    accuracy="proportion",
    proportion="proportion",
    positive_rate="proportion",
    mean="mean",
    bias="mean",
    mae="positive_mean",
)


@dataclass(frozen=True)
class RatingGenerator(ReaderGenerator[RoeMetzModel]):
    @classmethod
    @override
    def validate_assumptions(cls, plan: Plan, name: str) -> None:
        if (metric := plan.endpoints[name].metric) not in _KINDS_BY_METRIC:
            raise CannotPlanError(
                f"planlock has no model of readers’ `{metric}`: no key of `assume` gives the distribution of their "
                "outputs. `plan` without `--simulate` sizes it from `pilot`."
            )
        super().validate_assumptions(plan, name)

    @classmethod
    @override
    def build_model(cls, plan: Plan, endpoint: Endpoint, values: tuple[float, ...]) -> RoeMetzModel:
        return RoeMetzModel(_KINDS_BY_METRIC[endpoint.metric], values, list_standalone_sides(plan, endpoint))

    @override
    def attach_outputs(self, cohort: Cohort, reads: Reads, stream: RandomStream) -> Cohort:
        endpoint, classes = self.endpoint, reads.case_classes[reads.case]
        positive_code = _get_positive_code(self.plan, endpoint)
        sides = self.model.draw_outputs(reads.case_classes == positive_code, reads.reader_count, stream)
        columns = self.select_reads(sides, reads.case, reads.reader, reads.arm)
        if not endpoint.model:
            values = ColumnValues.from_values(np.heaviside(columns[0], 0) if endpoint.event else columns[0])
            return replace(cohort, rows=replace(cohort.rows, endpoint_values={self.name: values}))
        keys = (OutputKey(name, endpoint.measure) for name in endpoint.model_names)
        outputs = {key: self._build_output(key, latent, classes) for key, latent in zip(keys, columns, strict=True)}
        return replace(cohort, rows=replace(cohort.rows, outputs=outputs))

    def _build_output(self, key: OutputKey, latent: FloatArray, classes: IndexArray) -> ColumnValues:
        """For a proportion that reads the reference, `latent` is positive where the result is correct."""
        plan, endpoint = self.plan, self.endpoint
        match endpoint.spec.input_kind:
            case "score":
                return _convert_scores(plan, key, latent)
            case "call" if endpoint.average and plan.reference:
                predicted = (classes + (latent <= 0)) % len(plan.reference.classes)
                return ColumnValues.from_values(predicted.astype(np.float64))
            case "call":
                is_target = endpoint.spec.ignores_reference or classes == _get_positive_code(plan, endpoint)
                return _convert_results(plan, endpoint, key, (latent > 0) == is_target)
            case "value":
                return ColumnValues.from_values(classes + latent)
        return ColumnValues.from_values(latent)


@dataclass(frozen=True)
class MatchedPointGenerator(ReaderGenerator[MatchedPointModel]):
    @classmethod
    @override
    def list_missing_keys(cls, plan: Plan, endpoint: Endpoint) -> list[str]:
        key = get_matched_rate_name(endpoint)
        rate_keys = [] if getattr(endpoint.assume, key) else [f"the readers’ `{key}` in `assume`"]
        return [*rate_keys, *super().list_missing_keys(plan, endpoint)]

    @classmethod
    @override
    def get_positive_fraction(cls, plan: Plan, endpoint: Endpoint) -> float:
        fraction = super().get_positive_fraction(plan, endpoint)
        return fraction if _compares_positives(endpoint) else 1 - fraction

    @classmethod
    @override
    def build_model(cls, plan: Plan, endpoint: Endpoint, values: tuple[float, ...]) -> MatchedPointModel:
        matched_rate = getattr(endpoint.assume, get_matched_rate_name(endpoint))
        return MatchedPointModel("proportion", values, (True, False), matched_rate=matched_rate)

    @override
    def attach_outputs(self, cohort: Cohort, reads: Reads, stream: RandomStream) -> Cohort:
        plan, endpoint = self.plan, self.endpoint
        is_positive = reads.case_classes == _get_positive_code(plan, endpoint)
        sides = self.model.draw_outputs(is_positive == _compares_positives(endpoint), reads.reader_count, stream)
        scores, ratings = np.where(is_positive[:, None], sides, -sides)[:, reads.case, reads.reader]
        model_key, reader_key = map(OutputKey, endpoint.model_names)
        outputs = {
            model_key: _convert_scores(plan, model_key, scores),
            reader_key: _convert_results(plan, endpoint, reader_key, ratings > 0),
        }
        return replace(cohort, rows=replace(cohort.rows, outputs=outputs))

    @override
    def iter_notes(self) -> Iterator[str]:
        yield from super().iter_notes()
        rate_name = get_matched_rate_name(self.endpoint)
        yield f"For {self.name}, all readers have the same true {rate_name}, and the model’s ROC curve is binormal."


def _compares_positives(endpoint: Endpoint) -> bool:
    return get_matched_rate_name(endpoint) == "specificity"


def _get_positive_code(plan: Plan, endpoint: Endpoint) -> int:
    return plan.reference.classes.index(endpoint.class_) if plan.reference and endpoint.class_ else 1


def _convert_scores(plan: Plan, key: OutputKey, scores: FloatArray) -> ColumnValues:
    """Return the outputs that rank as `scores`. Among several classes, only the endpoint's own column is read."""
    model = plan.models[key.model]
    if not model.probabilities:
        return ColumnValues.from_values(model.sign * scores)
    probabilities = np.broadcast_to(special.expit(scores)[:, None], (len(scores), len(model.probabilities)))
    return replace(ColumnValues.from_values(np.zeros(len(scores))), probabilities=probabilities)


def _convert_results(plan: Plan, endpoint: Endpoint, key: OutputKey, is_positive: BoolArray) -> ColumnValues:
    """Return outputs whose result is positive, or is the endpoint's class, where `is_positive` is true."""
    model = plan.models[key.model]
    if model.label or endpoint.class_:
        code = _get_positive_code(plan, endpoint)
        return ColumnValues.from_values(np.where(is_positive, float(code), float(code == 0)))
    return ColumnValues.from_values(model.sign * (get_positive_cutoff(plan, key) + np.where(is_positive, 1.0, -1.0)))
