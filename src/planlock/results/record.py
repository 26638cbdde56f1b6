"""The base class of every part of results.json, and the field marker that the audit's comparison reads."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    def to_bytes(self) -> bytes:
        return self.model_dump_json(indent=2).encode() + b"\n"


class ProseMarker:
    """Marks a text field that a later release may reword. A recomputation does not compare it."""


Prose = Annotated[str | None, ProseMarker]
ProseList = Annotated[tuple[str, ...], ProseMarker]
