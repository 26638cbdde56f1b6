"""Report content of rates."""

from collections.abc import Iterator
from typing import override

from planlock.designs.hooks.report import OutcomeReporter
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.quantities import Quantity
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan

_PROSE = ProseTemplate("designs/trials")


class RatesReporter(OutcomeReporter):
    @override
    def list_endpoint_notes(self, quantity: Quantity) -> Iterator[str]:
        yield _PROSE.render_text("rate_note", quantity.plan, endpoint=quantity.endpoint)

    @override
    def describe_simulated_outputs(self, plan: Plan, endpoint: Endpoint) -> str:
        return _PROSE.render_text("simulated_counts", plan, assume=endpoint.assume)
