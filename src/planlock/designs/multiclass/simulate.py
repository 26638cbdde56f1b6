"""Sample size and synthetic data for several classes."""

import contextlib
from collections.abc import Mapping
from typing import override

import numpy as np
from scipy import special

from planlock.catalogue.specs import Metric
from planlock.designs.hooks.simulate import OutcomeSimulator
from planlock.designs.multiclass.generator import MulticlassGenerator, assign_classes
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
from planlock.protocol.scalars import normalize_label
from planlock.protocol.sizing import Assume
from planlock.stats.sizing.latent import RandomStream
from planlock.stats.statistic import FloatArray, IndexArray
from planlock.synthetic.assumptions import (
    CannotPlanError,
    list_arm_codes,
    sort_assumptions,
    validate_cluster_assumptions,
)
from planlock.synthetic.generator import StudyGenerator
from planlock.synthetic.pool_generator import validate_pool_assumptions
from planlock.synthetic.table import SyntheticTable

_CLASS_SEPARATION = 2.2


class MulticlassSimulator(OutcomeSimulator):
    @override
    def validate_assumptions(self, plan: Plan, name: str) -> None:
        spec = plan.endpoints[name].spec
        if _measures_calibration(spec):
            raise CannotPlanError(
                f"Simulated class probabilities are calibrated, so they cannot have an assumed `{spec.name}`. "
                "Declare that class against the rest as a binary reference, with `sample_size.risks`."
            )
        validate_cluster_assumptions(plan)
        if not plan.sample_size.class_proportions:
            raise CannotPlanError("It needs `sample_size.class_proportions`.")
        validate_pool_assumptions(plan, name)

    @override
    def create_generator(self, plan: Plan, assumptions: Mapping[str, Assume]) -> StudyGenerator:
        return MulticlassGenerator.from_assumptions(plan, assumptions)

    @override
    def get_class_fraction(self, plan: Plan, endpoint: Endpoint, assume: Assume) -> float | None:
        if not endpoint.class_ or endpoint.spec.reference_class is None:
            return None
        if plan.filters_subjects(endpoint):
            raise CannotPlanError(
                "One `share` cannot describe both `where` and `class`, so there is no number to enrol."
            )
        fraction = assume.share or plan.sample_size.class_proportions.get(endpoint.class_)
        if not fraction:
            raise CannotPlanError("The number to enrol needs `share` in `assume`: the rows of its class.")
        return fraction if endpoint.spec.reference_class else 1 - fraction

    @override
    def write_reference(self, table: SyntheticTable) -> None:
        reference = table.plan.reference
        if reference and reference.classes:
            class_codes = assign_classes(table.plan, table.draw_subject_uniforms())
            table.write_reference_labels(class_codes, [[name] for name in reference.classes])

    @override
    def write_model(self, table: SyntheticTable, name: str, model: Model) -> None:
        assert table.plan.reference
        classes = table.plan.reference.classes
        separation = _fit_separation(table.plan, name, table.rows.arm)
        probabilities = _draw_class_probabilities(table.reference_codes, len(classes), separation, table.stream)
        if model.label:
            cells = table.draw_labels(model.label, probabilities.argmax(axis=0), [[label] for label in classes])
            table.write_output(model.label, cells, model.indeterminate)
        code_by_label = {normalize_label(label): code for code, label in enumerate(classes)}
        for label, column in model.probabilities.items():
            # A row has all of its probabilities or none, so no cell is left empty.
            table.set_column(column, table.format_numbers(column, probabilities[code_by_label[normalize_label(label)]]))


def _measures_calibration(spec: Metric) -> bool:
    return spec.input_kind == "probability" and not spec.reflects_discrimination


def _fit_separation(plan: Plan, model_name: str, arm: IndexArray) -> FloatArray:
    """Return, for each row of a rehearsal, the separation that gives the model its first assumed value."""
    for name, assume in sort_assumptions(plan).items():
        endpoint = plan.endpoints[name]
        has_classes = endpoint.class_ or endpoint.average
        if (
            model_name not in endpoint.model_names
            or not has_classes
            or endpoint.query
            or _measures_calibration(endpoint.spec)
        ):
            continue
        with contextlib.suppress(CannotPlanError):
            separations = MulticlassGenerator.from_assumptions(plan, {name: assume}).separations[name]
            is_control = (arm == list_arm_codes(plan.arms)[-1]) & bool(endpoint.between)
            return np.where(is_control, separations[-1], separations[endpoint.model_names.index(model_name)])
    return np.full(len(arm), _CLASS_SEPARATION)


def _draw_class_probabilities(
    class_codes: IndexArray, class_count: int, separation: FloatArray, stream: RandomStream
) -> FloatArray:
    """Return calibrated probabilities of shape (classes, rows) for rows of the reference classes `class_codes`."""
    noise = stream.draw_normal(class_count * len(class_codes)).reshape(class_count, -1)
    evidence = noise + separation * (np.arange(class_count)[:, None] == class_codes)
    return np.asarray(special.softmax(separation * evidence, axis=0))
