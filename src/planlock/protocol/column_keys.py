"""The keys of an endpoint that summarises a column, and those that set the unit in which it is printed."""

from typing import Annotated

from pydantic import AfterValidator

from planlock.protocol.extension import EndpointKeys
from planlock.protocol.scalars import Text, WholeNumber
from planlock.protocol.section import declare_added_key

RATE_DENOMINATORS = (100, 1000, 10_000, 100_000, 1_000_000)


def _validate_denominator(per: int) -> int:
    if per not in RATE_DENOMINATORS:
        raise ValueError(f"`per` is {per}, expected a power of ten from 100 to 1000000. Write, say, `per: 1000`.")
    return per


class ColumnKeys(EndpointKeys):
    column: Text | None = declare_added_key(
        None, description="The column of numbers that is summarised, in place of a model’s `measure`."
    )
    unit: Text | None = declare_added_key(None, description="The unit of a measured value, such as `min` or `mm`.")
    per: Annotated[WholeNumber, AfterValidator(_validate_denominator)] | None = declare_added_key(
        None, description="Prints a proportion or a rate per this many, such as 1000. Goals and margins stay per 1."
    )
