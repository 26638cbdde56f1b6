"""The interface through which sizing and simulation draw studies of any design."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Self

from planlock.protocol.plan import Plan
from planlock.protocol.sizing import Assume
from planlock.rows.cohort import Cohort
from planlock.stats.sizing.latent import RandomStream


class StudyGenerator(ABC):
    """A population in which the endpoints have their assumed values. It is pickled for the worker processes."""

    plan: Plan
    """The plan under which the drawn cohorts are analysed."""

    @abstractmethod
    def draw_cohort(self, subject_count: int, stream: RandomStream) -> Cohort:
        """Return a study of `subject_count` analysed subjects. All randomness comes from `stream`."""

    def draw_variant_cohorts(self, variants: Sequence[Self], subject_count: int, stream: RandomStream) -> list[Cohort]:
        """Return `draw_cohort` of each of `variants` from the same draws. They come from `with_assumptions`."""
        return [variant.draw_cohort(subject_count, stream) for variant in stream.iter_replays(variants)]

    @abstractmethod
    def compute_true_values(self, name: str) -> list[float]:
        """Return the population value of endpoint `name`, or of each of the two sides that it compares."""

    @abstractmethod
    def with_assumptions(self, assumptions: Mapping[str, Assume]) -> Self:
        """Return the population with these endpoints moved to other values. Raise `CannotPlanError` if none exists."""

    def iter_notes(self) -> Iterator[str]:
        """Yield sentences on any properties of the population that the plan's assumptions do not state."""
        return iter(())

    def compute_denominator_fraction(self, name: str) -> float:
        """Return the expected fraction of the drawn rows that are in the denominator of endpoint `name`."""
        return 1.0

    def is_nearly_linear(self, name: str) -> bool:
        """Return whether the estimate of endpoint `name` is unbiased, with the variance that its influence values give.

        Its power is then approximated from a few studies.
        """
        return False

    def get_rarest_fraction(self, name: str) -> float:
        """Return the fraction of the rows of endpoint `name` in the smallest informative group, such as the events."""
        return 0.5
