"""An endpoint's `assume` and the `sample_size` section: what the study is sized on. Neither affects an analysis."""

import math
from statistics import NormalDist, fmean
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from planlock.protocol.agreement import AgreementSizingKeys
from planlock.protocol.detection import LesionSizingKeys
from planlock.protocol.pilot import Pilot
from planlock.protocol.scalars import CASE_INSENSITIVE, Number, PositiveNumber, Proportion, Text, WholeNumber
from planlock.protocol.section import Section, declare_added_key
from planlock.protocol.survival import FollowUpSizingKeys

MAX_SUBJECT_COUNT = 10_000_000
# The smallest number of subjects in a class at which the simulations measured the type I error.
MIN_VALIDATED_SAMPLE_SIZE = 50

Fraction = Annotated[Number, Field(ge=0, lt=1)]
TargetProbability = Annotated[Number, Field(ge=0.5, le=0.99)]


class Assume(Section):
    value: Number = Field(
        description="The assumed value of the metric: in a comparison, of the model or arm under test."
    )
    versus: Number | None = Field(None, description="In a comparison, the assumed value of the other model or arm.")
    half_width: PositiveNumber | None = Field(None, description="Half the width that the interval should have.")
    sd: PositiveNumber | None = Field(
        None, description="The standard deviation of a measure, or of the error for `bias`."
    )
    failure_rate: Fraction = declare_added_key(
        0.0,
        description="For the mean of a bounded measure: the proportion of cases at the worst bound. "
        "`value` and `sd` include them.",
    )
    correlation: Annotated[Number, Field(gt=-1, lt=1)] | None = Field(
        None, description="Between two models on rows of one class, on a latent normal scale."
    )
    discordance: Proportion | None = Field(
        None,
        description="In place of `correlation`: the proportion of the endpoint’s rows on which two results differ.",
    )
    sensitivity: Proportion | None = Field(
        None, description="For a metric that depends on it, such as `ppv` or `f1`; at a matched point, the readers’."
    )
    specificity: Proportion | None = Field(
        None, description="For a metric that depends on it, such as `npv`; at a matched point, the readers’."
    )
    share: Proportion | None = Field(
        None, description="The proportion of the rows that `where` keeps, or that are of `class`."
    )
    exposure: PositiveNumber | None = declare_added_key(None, description="For `rate`: a subject’s mean exposure.")
    dispersion: Annotated[Number, Field(ge=0, le=100)] | None = declare_added_key(
        None, description="For `rate`: a count with mean μ has the variance μ + dispersion × μ². 0 is Poisson."
    )
    pilot: Pilot | None = Field(None, description="For a reader study: the variance components of a pilot.")
    source: Text | None = Field(None, description="Where these figures come from.")

    @property
    def side_values(self) -> tuple[float, ...]:
        """The assumed value of each side: `value` and, in a comparison, `versus`."""
        return (self.value,) if self.versus is None else (self.value, self.versus)


class Risks(Section):
    """The distribution of a risk model's predictions."""

    logit_normal: tuple[Number, PositiveNumber] | None = Field(None, description="The mean and SD of their logits.")
    beta: tuple[PositiveNumber, PositiveNumber] | None = Field(
        None, description="The two shapes of a beta distribution."
    )

    @model_validator(mode="after")
    def _validate_distribution(self) -> Self:
        if bool(self.logit_normal) == bool(self.beta):
            raise ValueError("Give either `logit_normal: [mean, sd]` or `beta: [a, b]`.")
        return self

    @property
    def mean(self) -> float:
        if self.beta:
            return self.beta[0] / sum(self.beta)
        logits = NormalDist(*self.logit_normal or ()).quantiles(1000)
        return fmean((1 + math.tanh(logit / 2)) / 2 for logit in logits)


class SampleSize(AgreementSizingKeys, LesionSizingKeys, FollowUpSizingKeys):
    power: TargetProbability = Field(
        0.80, description="The target power for each hypothesis, and for co-primaries together."
    )
    prevalence: Proportion | None = Field(None, description="The proportion of reference-positive subjects.")
    enriched_to: Proportion | None = Field(
        None, description="Their proportion in the test set, where the design fixes it."
    )
    dropout: Fraction = Field(0.0, description="The proportion of enrolled subjects who will not be analysed.")
    chance_of_enough: TargetProbability = Field(
        0.80, description="The probability of reaching each endpoint’s required size."
    )
    rows_per_subject: Annotated[Number, Field(ge=1, le=1000)] | None = Field(
        None, description="The mean number of rows of a subject, where `data` has a `cluster`."
    )
    rows_sd: Annotated[Number, Field(ge=0, le=1000)] = Field(0.0, description="The SD of that number.")
    cluster_size: Annotated[Number, Field(ge=1, le=100_000)] | None = declare_added_key(
        None, description="With `arms.randomised_by`: the mean number of subjects that a cluster enrols."
    )
    cluster_size_sd: Annotated[Number, Field(ge=0, le=100_000)] = declare_added_key(
        0.0, description="The SD of that number."
    )
    icc: Fraction | None = Field(
        None,
        description="The correlation of two rows or lesions of one subject, or two subjects of a randomised cluster.",
    )
    design_effect: Annotated[Number, Field(ge=1, le=100)] | None = declare_added_key(
        None, description="With sampling weights or `verification`: the factor by which they multiply a variance."
    )
    class_proportions: dict[Text, Proportion] = declare_added_key(
        {}, description="With several `classes`: each one’s proportion of the subjects."
    )
    band_proportions: dict[Text, Proportion] = declare_added_key(
        {}, description="With risk `bands`: each one’s proportion of the rows."
    )
    allocation: Annotated[Number, Field(ge=0.05, le=20)] = Field(
        1.0, description="Subjects in each test arm for each one in the control arm."
    )
    readers: Annotated[WholeNumber, Field(ge=2, le=1000)] | None = Field(None, description="The number of readers.")
    reader_groups: Annotated[WholeNumber, Field(ge=1, le=1000)] | None = declare_added_key(
        None, description="In a split-plot study: the number of groups of readers, each with its own cases."
    )
    scores: Annotated[Literal["exponential", "binormal"], CASE_INSENSITIVE] = Field(
        "exponential", description="The shape of the ROC curve: Hanley and McNeil’s, or equal-variance binormal."
    )
    risks: Risks | None = Field(None, description="The distribution of predicted risks, for Riley’s criteria.")
    shares: dict[Text, dict[Text, Proportion]] = Field(
        {}, description="By subgroup, each level’s proportion of the subjects. Equal where left out."
    )
    prevalences: dict[Text, Proportion] = declare_added_key(
        {}, description="By name, the proportion of positives under each of `references` but the primary one."
    )
    retained: dict[Text, Proportion] = declare_added_key(
        {}, description="By analysis set, the proportion of the analysed subjects that it keeps. All where left out."
    )
    subjects: Annotated[WholeNumber, Field(ge=2, le=MAX_SUBJECT_COUNT)] | None = Field(
        None, description="The number that the study will enrol, where that is already decided."
    )
    rationale: Text | None = Field(None, description="Why the study has this size.")

    @property
    def positive_proportion(self) -> float | None:
        """The proportion of reference-positive subjects in the test set."""
        return self.enriched_to or self.prevalence
