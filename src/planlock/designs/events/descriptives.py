"""Events have no model to describe."""

from planlock.designs.hooks.descriptives import OutcomeDescriber
from planlock.protocol.endpoint import Endpoint


class EventsDescriber(OutcomeDescriber):
    def is_measurement(self, endpoint: Endpoint) -> bool:
        return False
