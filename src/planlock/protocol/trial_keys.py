"""The endpoint keys that name a test arm and the exposure of a rate."""

from planlock.protocol.extension import EndpointKeys
from planlock.protocol.scalars import Text
from planlock.protocol.section import declare_added_key


class TrialKeys(EndpointKeys):
    arm: Text | None = declare_added_key(
        None, description="With several test arms: the one that `between: arms` compares with the control arm."
    )
    exposure: Text | None = declare_added_key(None, description="For `rate`: the column of each row’s time at risk.")
