"""Sample size and synthetic data for a binary outcome."""

import contextlib
from collections.abc import Hashable, Iterator, Mapping
from typing import override

import numpy as np

from planlock.designs.binary.band_generator import BandGenerator, rescale_to_assumed_bands, validate_band_assumptions
from planlock.designs.binary.riley_sizing import build_riley_precision
from planlock.designs.hooks.simulate import LatentSimulator
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
from planlock.protocol.sizing import Assume
from planlock.rows.rows import OutputKey
from planlock.synthetic.assumptions import CannotPlanError, Source
from planlock.synthetic.bands import spread_over_bands
from planlock.synthetic.generator import StudyGenerator
from planlock.synthetic.latent_generator import build_endpoint_plan
from planlock.synthetic.reference_labels import list_reference_labels
from planlock.synthetic.size_functions import PrecisionFunction
from planlock.synthetic.table import SyntheticTable


class BinarySimulator(LatentSimulator):
    @override
    def get_population_key(self, plan: Plan, name: str) -> Hashable:
        # One score could rarely have the assumed values of its bands and of its other endpoints at once.
        return name if plan.endpoints[name].band else LatentSimulator.create_generator

    @override
    def validate_assumptions(self, plan: Plan, name: str) -> None:
        if plan.endpoints[name].band:
            validate_band_assumptions(plan, name)
        else:
            super().validate_assumptions(plan, name)

    @override
    def create_generator(self, plan: Plan, assumptions: Mapping[str, Assume]) -> StudyGenerator:
        name = next(iter(assumptions))
        if plan.endpoints[name].band:
            return BandGenerator.from_assumption(plan, name, assumptions[name])
        return super().create_generator(plan, assumptions)

    @override
    def create_endpoint_generator(self, plan: Plan, name: str, assume: Assume) -> StudyGenerator:
        if not plan.endpoints[name].band:
            return super().create_endpoint_generator(plan, name, assume)
        validate_band_assumptions(plan, name)
        return BandGenerator.from_assumption(build_endpoint_plan(plan, name), name, assume)

    @override
    def create_precision_function(self, plan: Plan, name: str, assume: Assume) -> PrecisionFunction | None:
        return build_riley_precision(plan, plan.endpoints[name], assume)

    @override
    def get_class_fraction(self, plan: Plan, endpoint: Endpoint, assume: Assume) -> float | None:
        if endpoint.spec.reference_class is None:
            return None
        prevalence = plan.sample_size.positive_proportion
        if not prevalence:
            raise CannotPlanError("The number to enrol needs `sample_size.prevalence`.")
        return prevalence if endpoint.spec.reference_class else 1 - prevalence

    @override
    def iter_latent_sources(self, plan: Plan) -> Iterator[Source]:
        if not (plan.reference and plan.reference.classes):
            for name, model in plan.models.items():
                if model.label or model.score or model.probability:
                    yield OutputKey(name)

    @override
    def write_reference(self, table: SyntheticTable) -> None:
        reference = table.plan.reference
        if reference and reference.positive:
            table.write_reference_labels(table.rows.truth.astype(np.intp), list_reference_labels(table))

    @override
    def write_model(self, table: SyntheticTable, name: str, model: Model) -> None:
        assert model.column
        values = spread_over_bands(table.plan, name, table.rows.outputs[OutputKey(name)])
        # A rehearsal needs data even if the assumptions are incomplete or contradict each other.
        with contextlib.suppress(CannotPlanError):
            values = rescale_to_assumed_bands(table.plan, name, values, table.rows.truth)
        if model.label:
            cells = table.draw_labels(model.label, values.astype(np.intp), [model.negative, model.positive])
        else:
            cells = table.format_numbers(model.column, values)
        table.write_output(model.column, cells, model.indeterminate)
