"""The R code of a reader study."""

from collections.abc import Sequence
from typing import override

from planlock.designs.hooks.listing import Lister
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan


class ReadersLister(Lister):
    @override
    def list_r_scripts(self, plan: Plan, endpoint: Endpoint) -> Sequence[str]:
        return ("readers.R",)
