"""The keys of the `data` section that describe how the rows were sampled."""

from dataclasses import replace

from pydantic import Field

from planlock.catalogue.specs import MethodSelector
from planlock.protocol.extension import SelectorKeys
from planlock.protocol.scalars import Text, Values
from planlock.protocol.section import Section, declare_added_key


class Verification(Section):
    strata: Values = Field(
        min_length=1, description="The columns within whose combinations rows were selected at random for verification."
    )


class SamplingKeys(SelectorKeys):
    weight: Text | None = declare_added_key(
        None, description="The column of sampling weights: the inverse of each row’s probability of selection."
    )
    stratum: Text | None = declare_added_key(
        None, description="With `weight`, the column of the strata within which the sample was drawn."
    )
    stratified_by: Values = declare_added_key(
        (),
        description="With `stratum`, the models whose binary results, at this plan’s thresholds, defined the strata.",
    )
    verification: Verification | None = declare_added_key(
        None, description="Declares a two-phase design, in which the rows without a reference are unverified."
    )

    @property
    def is_weighted(self) -> bool:
        """Whether estimates use sampling weights, either read from `weight` or estimated by `verification`."""
        return bool(self.weight or self.verification)

    @property
    def stratum_columns(self) -> tuple[str, ...]:
        if self.verification:
            return self.verification.strata
        return (self.stratum,) if self.stratum else ()

    @property
    def sampling_columns(self) -> tuple[str, ...]:
        return (self.weight, *self.stratum_columns) if self.weight else self.stratum_columns

    def refine_method_selector(self, selector: MethodSelector) -> MethodSelector:
        selector = super().refine_method_selector(selector)
        return replace(selector, weighted=True) if self.is_weighted else selector
