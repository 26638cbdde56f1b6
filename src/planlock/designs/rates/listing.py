"""The R code that recomputes a rate."""

from collections.abc import Sequence
from typing import override

from planlock.designs.hooks.listing import OutcomeLister
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan


class RatesLister(OutcomeLister):
    @override
    def list_r_scripts(self, plan: Plan, endpoint: Endpoint) -> Sequence[str]:
        return ("trials.R",)
