"""The keys with which an endpoint selects its own reference, analysis set, unit of analysis and missing-data policy."""

from typing import Annotated

from pydantic import Field

from planlock.protocol.data import Exclusion, MissingPolicy, Policy
from planlock.protocol.extension import EndpointKeys
from planlock.protocol.operating_point import RollUpOverride
from planlock.protocol.scalars import CASE_INSENSITIVE, Text
from planlock.protocol.section import Section, declare_added_key


class AnalysisSet(Section):
    title: Text | None = Field(None, description="What the report calls it, such as `Per-protocol set`.")
    exclude: tuple[Exclusion, ...] = Field((), description="Exclusions in order, applied after those of `data`.")


class ViewKeys(EndpointKeys):
    reference: Text | None = declare_added_key(
        None, description="Which of `references` applies. May be left out where there is one."
    )
    analysis_set: Text | None = declare_added_key(
        None, description="Which of `analysis_sets` applies. By default, all rows that `data.exclude` leaves."
    )
    on_missing: MissingPolicy | None = declare_added_key(
        None, description="Replaces `data.on_missing` for this endpoint."
    )
    on_indeterminate: Annotated[Policy, CASE_INSENSITIVE] | None = declare_added_key(
        None, description="Replaces `data.on_indeterminate` for this endpoint."
    )
    roll_up: RollUpOverride | None = declare_added_key(
        None, description="Replaces `data.roll_up` for this endpoint; `none` analyses the rows themselves."
    )

    @property
    def has_view_keys(self) -> bool:
        return bool(self.reference or self.analysis_set or self.on_missing or self.on_indeterminate or self.roll_up)
