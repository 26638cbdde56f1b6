"""The R code of a method comparison. The listing needs no further column."""

from collections.abc import Sequence
from typing import override

from planlock.designs.hooks.listing import OutcomeLister
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan


class AgreementLister(OutcomeLister):
    @override
    def list_r_scripts(self, plan: Plan, endpoint: Endpoint) -> Sequence[str]:
        return ("agreement.R",)
