"""Synthetic data for binary events."""

from collections.abc import Iterator
from typing import override

import numpy as np

from planlock.designs.hooks.simulate import LatentSimulator
from planlock.protocol.conditions import matches_label
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.synthetic.assumptions import Event, Source
from planlock.synthetic.table import SyntheticTable


class EventsSimulator(LatentSimulator):
    @override
    def iter_latent_sources(self, plan: Plan) -> Iterator[Source]:
        for endpoint in plan.endpoints.values():
            yield from (Event(column, values) for column, values in (endpoint.event or {}).items())

    @override
    def write_endpoint(self, table: SyntheticTable, endpoint: Endpoint) -> None:
        for column, values in (endpoint.event or {}).items():
            has_event = table.rows.outputs[Event(column, values)].astype(np.intp)
            examples = table.get_column_labels(column).examples
            non_event = endpoint.non_event or [label for label in examples if not matches_label(values, label)] or [""]
            table.write_output(column, table.draw_labels(column, has_event, [non_event, values]))
