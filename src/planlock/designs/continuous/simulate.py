"""Synthetic data for numeric values and per-case measures."""

from collections.abc import Iterator
from typing import override

from planlock.designs.hooks.simulate import LatentSimulator
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
from planlock.rows.rows import OutputKey
from planlock.synthetic.assumptions import Source
from planlock.synthetic.table import SyntheticTable


def _get_output_columns(name: str, model: Model) -> dict[OutputKey, str]:
    if model.mask:
        return {}
    if model.value:
        return {OutputKey(name): model.value}
    return {OutputKey(name, measure): column for measure, column in model.measures.items()}


class ContinuousSimulator(LatentSimulator):
    @override
    def iter_latent_sources(self, plan: Plan) -> Iterator[Source]:
        for name, model in plan.models.items():
            yield from _get_output_columns(name, model)

    @override
    def write_reference(self, table: SyntheticTable) -> None:
        reference = table.plan.reference
        if reference and reference.value:
            cells = table.format_numbers(reference.value, table.rows.truth)
            uniforms = table.draw_subject_uniforms()
            table.set_column(
                reference.value, table.add_indeterminate(reference.value, cells, reference.indeterminate, uniforms)
            )

    @override
    def write_model(self, table: SyntheticTable, name: str, model: Model) -> None:
        for key, column in _get_output_columns(name, model).items():
            table.write_output(column, table.format_numbers(column, table.rows.outputs[key]), model.indeterminate)
