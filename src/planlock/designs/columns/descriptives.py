"""A column has no model to describe."""

from typing import override

from planlock.designs.hooks.descriptives import OutcomeDescriber
from planlock.protocol.endpoint import Endpoint


class ColumnsDescriber(OutcomeDescriber):
    @override
    def is_order_statistic(self, endpoint: Endpoint) -> bool:
        return endpoint.spec.family == "median"
