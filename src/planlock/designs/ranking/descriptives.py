"""Scores are comparable only within a query, so a ranking study has no pooled tables or curves."""

from planlock.designs.hooks.descriptives import OutcomeDescriber
from planlock.protocol.endpoint import Endpoint


class RankingDescriber(OutcomeDescriber):
    allows_pooled_rows = False

    def is_measurement(self, endpoint: Endpoint) -> bool:
        return False
