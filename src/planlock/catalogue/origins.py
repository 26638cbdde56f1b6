"""Where an interval method comes from, and how a reviewer can reproduce it."""

from dataclasses import dataclass
from typing import Literal

OriginKind = Literal["exact", "published", "own"]


@dataclass(frozen=True)
class Origin:
    kind: OriginKind
    """`exact`: published, with no large-sample approximation. `published`: as in its source. `own`: planlock's."""
    implementation: str = ""
    """The outside function that gives the same limits, such as `R stats::t.test`. Empty if none is known."""
    formula: str = ""
    """Sentences that define the limits, for the report. Required for `own`, and for any step that planlock adds."""

    def __post_init__(self) -> None:
        if self.kind == "own" and not self.formula:
            raise ValueError("An Origin with kind='own' has an empty `formula`, expected the method's definition.")


def mark_exact(implementation: str = "", formula: str = "") -> Origin:
    return Origin("exact", implementation, formula)


def mark_published(implementation: str = "", formula: str = "") -> Origin:
    return Origin("published", implementation, formula)


def mark_own(formula: str) -> Origin:
    return Origin("own", formula=formula)
