"""The types of catalogue entries."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial
from typing import Concatenate, Literal

from planlock.catalogue.origins import Origin
lazy from planlock.stats.inference import Inference
lazy from planlock.stats.statistic import Sample, Statistic

Direction = Literal["higher", "lower"]
Scale = Literal["difference", "ratio", "odds_ratio"]
# `paired` compares two models on the same rows. `unpaired` compares two sets of rows, which may share clusters.
# `interaction` is a comparison in one set of rows minus the same comparison in another.
ComparisonKind = Literal["single", "paired", "unpaired", "interaction"]
# What a metric reads from a row: a yes-or-no call, a ranking score, a risk, a number to set against the reference,
# a per-case measure, an event that needs no model, or the follow-up of a time-to-event reference alone.
InputKind = Literal["call", "score", "probability", "value", "measure", "event", "follow_up", "marks", "scored_marks"]
# `marks` are those at a model's threshold, and `scored_marks` are all its marks with their scores.
# Whether a reader study speaks of readers like these, or of these readers only.
ReaderEffects = Literal["random", "fixed"]

# A reference is a lambda that returns a lazily imported function: mypy checks it, and only calling it loads numpy.
# These are `type` aliases because `dataclass` evaluates annotations, which would resolve the lazy imports.
type StatisticBuilder = Callable[Concatenate[Sample, ...], Statistic]
type StatisticReference = Callable[[], StatisticBuilder]
type AverageReference = Callable[[], Callable[Concatenate[StatisticBuilder, Sample, ...], Statistic]]
type JointFitReference = Callable[[], Callable[Concatenate[Sample, Sample, Scale, ...], Statistic]]
type ExtremeRowsReference = Callable[[], Callable[[Sample, Sample, bool], Sample]]
type InferenceReference = Callable[[], Callable[..., Inference]]
type ExactTestReference = Callable[[], Callable[..., float | None]]


class Side(IntEnum):
    """Where a claim puts the true value, relative to the null value."""

    ABOVE = 1
    BELOW = -1

    @classmethod
    def from_better(cls, better: str | None) -> Side:
        """Return the side on which values are better, for a `better` of "higher" or "lower". None gives `ABOVE`."""
        return cls.BELOW if better == "lower" else cls.ABOVE


def _return_value[T](value: T) -> T:
    return value


class _PicklableEntry:
    def __getstate__(self) -> dict[str, object]:
        """Replace each reference by one to its resolved function, since a lambda cannot be pickled for a worker."""
        return {
            name: partial(_return_value, value()) if callable(value) else value for name, value in vars(self).items()
        }


@dataclass(frozen=True)
class Metric(_PicklableEntry):
    """A quantity to estimate, with every fact about it that code outside the catalogue needs."""

    name: str
    title: str
    definition: str
    function: StatisticReference | None
    """Takes a `Sample` and the parameters. None if only a comparison has a value, as for a hazard ratio."""
    input_kind: InputKind
    family: str
    """Metrics of one family share their interval methods."""
    better: Direction | None = "higher"
    """None where the plan states the direction, or where `ideal` is set."""
    ideal: float | None = None
    """The best value of a metric that has no better direction."""
    bounds: tuple[float, float] = (0.0, 1.0)
    required_parameters: tuple[str, ...] = ()
    optional_parameters: frozendict[str, float | None] = frozendict()
    """Parameters that may be left out, with the value that is then locked."""
    family_by_parameter: frozendict[str, str] = frozendict()
    """Parameters that move the metric to another family when they are given."""
    allows_reversal: bool = False
    """Whether an endpoint may state the opposite of `better`, as for the time to a desirable event."""
    has_worst_case: bool = True
    """Whether the most wrong output for a row is the one that makes the metric worst, and leaves it finite."""
    combined_by: AverageReference | None = None
    """For an average over readers or classes: takes the resolved `function`, the `Sample` and the parameters."""
    joint_fit: JointFitReference | None = None
    """For a comparison that is one fit on both samples: takes them, the scale and the parameters.

    The estimate of its `Statistic` is the difference or ratio itself, not its logarithm.
    """
    comparison_family: str | None = None
    """The family whose methods take the statistic of `joint_fit`, if it is not `family`."""
    adjustment_keys: tuple[str, ...] = ()
    """Which of the endpoint keys `adjust` and `stratify` apply to a comparison of parallel groups."""
    extreme_rows: ExtremeRowsReference | None = None
    """If a worst case is not an extreme `Sample.output`: takes the sample, one subject's rows, and whether the model
    is to be perfect on them or to fail totally."""
    outcome: str | None = None
    """The name of an outcome type that has its own definitions, such as `auc` at a horizon. None if shared."""
    supports_sampling_weights: bool = False
    """Whether its functions apply `Sample.sampling_weight`. Otherwise a weighted sample is an error."""
    weighted_by: AverageReference | None = None
    """If `function` ignores sampling weights: takes it, a weighted `Sample` and the parameters, and applies them."""
    reference_class: int | None = None
    """The reference class (1 positive, 0 negative) whose rows are the denominator, if only one is."""
    ignores_reference: bool = False
    """Whether it counts a model's results in every row, with or without a reference."""
    predicted_class: int | None = None
    """The predicted class (1 positive, 0 negative) whose rows are the denominator, if only one is."""
    threshold_class: int | None = None
    """For a point of the ROC curve, the reference class whose scores determine the threshold."""
    is_percentage: bool = False
    """Whether reports print it as a percentage."""
    depends_on_prevalence: bool = False
    """Whether reports cite it as a result that holds only at the study's prevalence."""
    reflects_discrimination: bool = False
    """For a metric of risks, whether an assumed value determines the separation of the classes in planning."""
    assumes_sd: bool = False
    """Whether planning takes the standard deviation of the rows' values from `assume.sd`."""
    agreement_title: str | None = None
    """Its title where the comparator is not a reference standard."""
    comparator_input_kind: InputKind | None = None
    """For a metric whose first side depends on the outputs of `versus`: what it reads from those."""
    per_query: bool = False
    """Whether it ranks the rows within each query, so that a query is included or excluded whole."""
    aliases: tuple[str, ...] = ()
    citation: str = ""

    @property
    def is_bounded(self) -> bool:
        """Whether both `bounds` are finite."""
        return all(map(math.isfinite, self.bounds))

    def get_family(self, parameters: Mapping[str, object]) -> str:
        """Return the family that applies when `parameters` are given."""
        return next((family for name, family in self.family_by_parameter.items() if name in parameters), self.family)

    def build_statistic(self, sample: Sample, /, **parameters: object) -> Statistic:
        """Bind the metric to the rows of `sample`."""
        self._validate_sampling_weights(sample)
        if self.function is None:
            raise ValueError(f"Metric `{self.name}` was given 1 sample, expected the 2 samples of a comparison.")
        if self.combined_by:
            return self.combined_by()(self.function(), sample, **parameters)
        if sample.is_weighted and self.weighted_by:
            statistic = self.weighted_by()(self.function(), sample, **parameters)
        else:
            statistic = self.function()(sample, **parameters)
        statistic.design = sample.design
        return statistic

    def build_joint_statistic(self, first: Sample, second: Sample, scale: Scale, /, **parameters: object) -> Statistic:
        """Fit the comparison of `first` with `second` on `scale`."""
        self._validate_sampling_weights(first, second)
        if self.joint_fit is None:
            raise ValueError(f"Metric `{self.name}` has joint_fit=None, expected a function.")
        statistic = self.joint_fit()(first, second, scale, **parameters)
        statistic.design = first.design
        return statistic

    def _validate_sampling_weights(self, *samples: Sample) -> None:
        if (self.combined_by or not self.supports_sampling_weights) and any(sample.is_weighted for sample in samples):
            raise ValueError(f"Metric `{self.name}` does not support sampling weights, expected sampling_weight=None.")


@dataclass(frozen=True)
class MethodSelector:
    """All that decides which interval methods apply. It never depends on the test data."""

    family: str
    clustered: bool
    comparison_kind: ComparisonKind = "single"
    scale: Scale = "difference"
    readers: ReaderEffects | None = None
    weighted: bool = False
    """Whether the rows have sampling weights."""
    bounded: bool = False
    """Whether the metric has finite bounds. For a metric of queries, each must also be an independent unit."""


@dataclass(frozen=True)
class Method(_PicklableEntry):
    """One way to compute an interval and its test. Entries may share a name if they support different selectors."""

    name: str
    title: str
    """A noun phrase that follows "the", such as "Wilson score interval"."""
    function: InferenceReference = field(compare=False)
    """See `planlock.stats.infer` for its arguments. Not compared, so that an unpickled copy equals its entry."""
    families: tuple[str, ...] | None
    """None for every family."""
    comparison_kinds: tuple[ComparisonKind, ...] = ("single",)
    scales: tuple[Scale, ...] = ("difference", "ratio")
    independent: bool = True
    clustered: bool = False
    uses_resamples: bool = False
    is_studentised: bool = False
    """Whether its `Replicates` also hold the standard error of a mean in each resample."""
    supports_claims: bool = True
    supports_sampling_weights: bool = False
    needs_sampling_weights: bool = False
    """Whether it supports only a `weighted` selector."""
    needs_bounds: bool = False
    """Whether it supports only a `bounded` selector. Its function then takes the metric's bounds."""
    is_slow: bool = False
    """Whether it is left out of the alternative intervals of a large sample, for its running time."""
    readers: ReaderEffects | None = None
    """Reads are never independent, so a readers' average has methods of its own and no others."""
    citation: str = ""
    origin: Origin = field(kw_only=True)
    """Whether it is exact, published or planlock's own. Built by a `mark_` function of `catalogue.origins`."""
    is_conventional: bool = False
    """Whether it is the textbook method. Results show the first such entry of a selector beside the planned one."""

    def supports(self, selector: MethodSelector) -> bool:
        return (
            (self.families is None or selector.family in self.families)
            and selector.comparison_kind in self.comparison_kinds
            and selector.scale in self.scales
            and selector.readers == self.readers
            and (selector.bounded or not self.needs_bounds)
            and (self.clustered if selector.clustered else self.independent)
            and (self.supports_sampling_weights if selector.weighted else not self.needs_sampling_weights)
        )


@dataclass(frozen=True, kw_only=True)
class CatalogueSection:
    """The entries that one module adds to the catalogue."""

    metrics: tuple[Metric, ...] = ()
    methods: tuple[Method, ...] = ()


PROPORTION_FAMILIES = ("proportion", "predictive_value")
"""The families whose estimate is a count of rows over a count of rows."""
NON_NEGATIVE: tuple[float, float] = (0.0, math.inf)
UNBOUNDED: tuple[float, float] = (-math.inf, math.inf)
