"""The planned sizes that a report sets against the achieved ones."""

import logging

from planlock.protocol.plan import Plan
from planlock.results.sizing import PlannedSize
lazy from planlock.planning.sizes import StudySizer

logger = logging.getLogger("planlock")


def compute_planned_size(plan: Plan) -> PlannedSize | None:
    """What `planlock plan` finds from the same assumptions. None where there are none."""
    if not any(endpoint.assume for endpoint in plan.endpoints.values()):
        return None
    try:
        return StudySizer(plan).build_planned_size()
    except Exception as error:
        # No verdict depends on these figures, so nothing here may cost a run its results.
        logger.warning("The report will lack the planned sizes, which could not be computed: %r", error)
        return None
