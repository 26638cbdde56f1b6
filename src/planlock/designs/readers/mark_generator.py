"""Simulated reader studies in which a read is a set of marks. Only the marks that the endpoint reads are drawn."""

from dataclasses import dataclass, replace
from typing import override

import numpy as np

from planlock.designs.detection.generator import attach_lesions, convert_to_scores, draw_false_positives, draw_lesions
from planlock.designs.detection.population import DEFAULT_SPREAD, list_rates
from planlock.designs.detection.simulate import list_missing_lesion_keys
from planlock.designs.detection.values import LesionValues, MarkValues
from planlock.designs.readers.generator import ReaderGenerator, Reads, list_standalone_sides
from planlock.designs.readers.sizing import get_pilot_components
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.rows.cohort import Cohort
from planlock.rows.rows import OutputKey
from planlock.stats.detection.matching import FALSE_POSITIVE
from planlock.stats.ragged import RaggedArray
from planlock.stats.readers.free_response_models import FalsePositiveModel, FrocPointModel, SiteModel
from planlock.stats.sizing.latent import RandomStream
from planlock.stats.statistic import FloatArray, IndexArray
from planlock.synthetic.assumptions import CannotPlanError


@dataclass(frozen=True)
class MarkGenerator(ReaderGenerator[SiteModel]):
    @classmethod
    @override
    def list_missing_keys(cls, plan: Plan, endpoint: Endpoint) -> list[str]:
        return list_missing_lesion_keys(plan, endpoint, has_clusters=False)

    @classmethod
    @override
    def build_model(cls, plan: Plan, endpoint: Endpoint, values: tuple[float, ...]) -> SiteModel:
        is_standalone, size = list_standalone_sides(plan, endpoint), plan.sample_size
        correlation = size.icc or 0.0
        match endpoint.metric:
            case "false_positives_per_case":
                assert endpoint.assume
                pilot, case_count = get_pilot_components(plan, endpoint.assume)
                return FalsePositiveModel.from_counts(values, is_standalone, pilot.var_error * case_count)
            case "lesion_sensitivity":
                model = SiteModel("proportion", values, is_standalone, site_correlation=correlation)
            case "afroc" | "wafroc":
                model = SiteModel("auc", values, is_standalone, site_correlation=correlation)
            case "sensitivity_at_false_positives" | "cpm":
                rates = tuple(list_rates(endpoint))
                model = FrocPointModel(
                    "proportion",
                    values,
                    is_standalone,
                    site_correlation=correlation,
                    rates=rates,
                    spread=DEFAULT_SPREAD,
                )
            case _:
                raise CannotPlanError(f"planlock has no model of readers’ `{endpoint.metric}`.")
        return model.with_lesion_counts(size.lesions_per_case or 1.0, weight_by_case=endpoint.metric == "wafroc")

    @override
    def attach_outputs(self, cohort: Cohort, reads: Reads, stream: RandomStream) -> Cohort:
        model, has_lesion = self.model, reads.case_classes == 1
        lesions = draw_lesions(self.plan, has_lesion, stream)
        sites = self._list_sites(lesions)
        sides = model.draw_site_outputs(sites.row_indices, sites.values >= 0, reads.reader_count, stream)
        read_sites = replace(sites, values=np.arange(len(sites.values))).take_rows(reads.case)
        row_indices, assignments = read_sites.row_indices, sites.values[read_sites.values]
        latent = self.select_reads(sides, read_sites.values, reads.reader[row_indices], reads.arm[row_indices])
        # As in the detection model, a mark's level is the false positives per case from which it appears.
        levels = np.exp(-DEFAULT_SPREAD * latent)
        if isinstance(model, FrocPointModel):
            # Beyond the highest rate, so that a simulated curve rarely ends before it.
            max_level = max(model.rates) + min(max(model.rates), 2)
            shared = draw_false_positives(np.ones(len(has_lesion)), max_level, stream).take_rows(reads.case)
            levels = np.hstack([levels, np.tile(shared.values, (len(levels), 1))])
            row_indices = np.append(row_indices, shared.row_indices)
            assignments = np.append(assignments, np.full(len(shared.values), FALSE_POSITIVE))
        outputs = {
            OutputKey(name): self._build_marks(name, model_levels, row_indices, assignments, len(reads.case))
            for name, model_levels in zip(self.endpoint.model_names, levels, strict=True)
        }
        return attach_lesions(
            self.plan, cohort, LesionValues.from_lesions(lesions.take_rows(reads.case)), outputs, stream
        )

    def _list_sites(self, lesions: RaggedArray) -> RaggedArray:
        """Return each case's sites, as the position of a lesion or `FALSE_POSITIVE`."""
        if isinstance(self.model, FalsePositiveModel):
            counts = np.full(len(lesions.counts), self.model.site_count)
            return RaggedArray(counts, np.full(counts.sum(), FALSE_POSITIVE))
        # An AFROC area reads the highest false positive of each case without lesions.
        counts = np.maximum(lesions.counts, self.model.kind == "auc")
        sites = RaggedArray(counts, np.empty(counts.sum()))
        return replace(sites, values=np.where(lesions.counts[sites.row_indices], sites.positions, FALSE_POSITIVE))

    def _build_marks(
        self, name: str, levels: FloatArray, row_indices: IndexArray, assignments: IndexArray, row_count: int
    ) -> MarkValues:
        kept = np.arange(len(levels)) if self.endpoint.spec.input_kind == "scored_marks" else np.flatnonzero(levels < 1)
        scores = convert_to_scores(self.plan.models[name], levels[kept])
        return MarkValues.from_marks(row_indices[kept], scores, assignments[kept], kept, np.zeros(row_count, np.bool_))
