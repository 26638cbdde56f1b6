"""The R code of a ranking, which may be of one class among several."""

from collections.abc import Sequence
from typing import override

from planlock.designs.binary.listing import BINARY_SCRIPTS, BinaryLister
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan


class RankingLister(BinaryLister):
    @override
    def list_r_scripts(self, plan: Plan, endpoint: Endpoint) -> Sequence[str]:
        return (*BINARY_SCRIPTS, "classes.R") if endpoint.class_ else BINARY_SCRIPTS
