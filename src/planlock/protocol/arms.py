"""The `arms` section: the groups of rows that `between: arms` compares."""

from dataclasses import replace
from typing import Annotated, override

from pydantic import BeforeValidator, Field

from planlock.catalogue.specs import MethodSelector
from planlock.protocol.extension import SelectorKeys
from planlock.protocol.scalars import Text
from planlock.protocol.section import declare_added_key

MAX_TEST_ARM_COUNT = 12


def _unwrap_single_value(value: object) -> object:
    return value[0] if isinstance(value, (list, tuple)) and len(value) == 1 else value


TestArms = Annotated[
    Text | Annotated[tuple[Text, ...], Field(min_length=1, max_length=MAX_TEST_ARM_COUNT)],
    BeforeValidator(_unwrap_single_value),
]


class Arms(SelectorKeys):
    column: Text = Field(description="The column that holds each row's arm.")
    test: TestArms = Field(description="The value of the arm under test, or a list of several that share the control.")
    control: Text = Field(description="The value of the control arm.")
    randomised: bool = declare_added_key(False, description="Declares that subjects were randomised to the arms.")
    randomised_by: Text | None = declare_added_key(
        None, description="In a cluster-randomised trial, the column of the clusters that were randomised."
    )

    @property
    def test_names(self) -> tuple[str, ...]:
        return (self.test,) if isinstance(self.test, str) else self.test

    @property
    def names(self) -> tuple[str, ...]:
        """The test arms and then the control arm. A row's arm code is its index here."""
        return (*self.test_names, self.control)

    @property
    def is_randomised(self) -> bool:
        return self.randomised or self.randomised_by is not None

    def get_compared_names(self, test_name: str | None) -> tuple[str, str]:
        """Return the test arm `test_name`, which is an endpoint's `arm`, or else the first, and the control arm."""
        return test_name or self.test_names[0], self.control

    def get_compared_codes(self, test_name: str | None) -> tuple[int, int]:
        """Return the indices in `names` of `get_compared_names(test_name)`."""
        return self.names.index(test_name) if test_name in self.test_names else 0, len(self.test_names)

    @override
    def refine_method_selector(self, selector: MethodSelector) -> MethodSelector:
        selector = super().refine_method_selector(selector)
        return replace(selector, clustered=True, bounded=False) if self.randomised_by else selector
