"""The keys that divide a model's output into risk bands, and select one for an endpoint."""

from itertools import pairwise
from typing import Annotated, Self

from pydantic import Field, model_validator

from planlock.protocol.extension import EndpointKeys
from planlock.protocol.scalars import ONE_OR_MANY, Number, Text, Values, normalize_label
from planlock.protocol.section import Section, declare_added_key

MAX_CUTS = 19


class Bands(Section):
    cuts: Annotated[tuple[Number, ...], Field(min_length=1, max_length=MAX_CUTS), ONE_OR_MANY] = Field(
        description="Increasing values of the model’s output. Each cut starts a band."
    )
    names: Values = Field(description="The name of each band, from the lowest output to the highest.")

    @model_validator(mode="after")
    def _validate_bands(self) -> Self:
        if any(low >= high for low, high in pairwise(self.cuts)):
            raise ValueError(f"`cuts` is {list(self.cuts)}. Give the cuts in increasing order, each once.")
        if len(self.names) != len(self.cuts) + 1:
            raise ValueError(
                f"`names` has {len(self.names)} entries, and `cuts` defines {len(self.cuts) + 1} bands. "
                "Give one name for each band."
            )
        if len(set(map(normalize_label, self.names))) < len(self.names):
            raise ValueError(f"`names` is [{', '.join(self.names)}]. Give each band a different name.")
        return self

    def get_index(self, name: str) -> int:
        """Return the index of band `name`. An output is in band `searchsorted(cuts, output, side="right")`."""
        return self.names.index(name)


class ModelBandKeys(Section):
    bands: Bands | None = declare_added_key(None, description="Divides a score or a probability into risk bands.")


class BandKeys(EndpointKeys):
    band: Text | None = declare_added_key(None, description="One of the names in the model’s `bands`.")
