"""An entry of the `endpoints` section: one quantity to estimate, and any hypothesis about it."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, WithJsonSchema, model_validator
from pydantic.json_schema import SkipJsonSchema

from planlock.catalogue.classes import Average, to_multiclass_metric
from planlock.catalogue.measures import find_measure
from planlock.catalogue.methods import METHODS
from planlock.catalogue.metrics import ALIASES, METRICS, get_metrics
from planlock.catalogue.readers import to_reader_average_metric
from planlock.catalogue.specs import ComparisonKind, Direction, MethodSelector, Metric, ReaderEffects, Scale
from planlock.errors import suggest_choice
from planlock.protocol.adjustment import AdjustmentKeys
from planlock.protocol.agreement import AgreementKeys
from planlock.protocol.bands import BandKeys
from planlock.protocol.bounds import BoundsKeys
from planlock.protocol.caching import cache_by_identity
from planlock.protocol.column_keys import ColumnKeys
from planlock.protocol.conditions import ValueSet, Where
from planlock.protocol.model import Model
from planlock.protocol.scalars import CASE_INSENSITIVE, Number, PositiveNumber, Proportion, Text, WholeNumber
from planlock.protocol.section import Section, declare_added_key
from planlock.protocol.sizing import Assume
from planlock.protocol.survival import HorizonKeys, SurvivalEndpointKeys
from planlock.protocol.trial_keys import TrialKeys
from planlock.protocol.view_keys import ViewKeys

Role = Literal["primary", "secondary", "descriptive"]


def _validate_metric_name(name: str) -> str:
    if name not in METRICS and name not in ALIASES:
        raise ValueError(f"There is no metric `{name}`. {suggest_choice(name, [*METRICS, *ALIASES])}")
    return ALIASES.get(name, name)


MetricName = Annotated[
    str, AfterValidator(_validate_metric_name), CASE_INSENSITIVE, WithJsonSchema({"enum": [*METRICS, *ALIASES]})
]
MethodName = Annotated[str, CASE_INSENSITIVE, WithJsonSchema({"enum": sorted({method.name for method in METHODS})})]


class Hypothesis(Section):
    type: Annotated[Literal["superiority", "non_inferiority", "equivalence"], CASE_INSENSITIVE] = Field(
        description="The kind of claim."
    )
    goal: Number | None = Field(None, description="The performance goal of one model. A comparison has none.")
    margin: PositiveNumber | None = Field(
        None, description="A positive distance on the worse side; with `scale: ratio`, the null ratio itself."
    )
    estimate_must_reach: Number | None = Field(None, description="A value that the point estimate must also reach.")
    test: Annotated[Literal["mcnemar_exact", "fisher_exact", "log_rank"], CASE_INSENSITIVE] | None = Field(
        None, description="An exact or log-rank test that decides superiority in place of the interval."
    )
    rationale: Text | None = Field(None, description="Why this goal or margin is clinically acceptable.")


class MetricParameters(AgreementKeys, HorizonKeys):
    """The keys of an endpoint that are passed to the metric's function."""

    prevalence: Proportion | None = Field(None, description="The prevalence at which a predictive value is stated.")
    target: PositiveNumber | None = Field(
        None, description="The specificity, the sensitivity or the false positives per case that are held fixed."
    )
    min_specificity: Proportion | None = Field(None, description="Where a partial AUC stops.")
    bins: Annotated[WholeNumber, Field(ge=1, le=1000)] | None = Field(None, description="The number of bins of ECE.")
    risk_threshold: Proportion | None = Field(None, description="The risk at which net benefit is computed.")
    k: Annotated[WholeNumber, Field(ge=1)] | None = Field(None, description="How many of a query’s top rows are shown.")
    weights: Annotated[Literal["linear", "quadratic"], CASE_INSENSITIVE] | None = Field(
        None, description="For kappa among ordered classes: how a disagreement’s cost grows with its distance."
    )

    @property
    @cache_by_identity
    def parameters(self) -> frozendict[str, object]:
        values = {name: getattr(self, name) for name in MetricParameters.model_fields}
        return frozendict({name: value for name, value in values.items() if value is not None})


@cache
def _build_metric_spec(
    name: str,
    outcome: str | None,
    average: Average | None,
    readers: ReaderEffects | None,
    measure: str | None,
    is_ratio: bool,
) -> Metric:
    metric = get_metrics(outcome).get(name, METRICS[name])
    if average:
        metric = to_multiclass_metric(metric, average)
    if readers:
        metric = to_reader_average_metric(metric)
    if metric.input_kind != "measure":
        return metric
    if known_measure := find_measure(measure or ""):
        is_bounded = all(map(math.isfinite, known_measure.bounds))
        return replace(metric, better=known_measure.better, bounds=known_measure.bounds, has_worst_case=is_bounded)
    lower, upper = metric.bounds
    # A ratio is meaningful only if no value is negative, which the loaders verify.
    return replace(metric, bounds=(max(lower, 0.0) if is_ratio else lower, upper), has_worst_case=False)


class Endpoint(
    SurvivalEndpointKeys, TrialKeys, AdjustmentKeys, ViewKeys, BoundsKeys, BandKeys, ColumnKeys, MetricParameters
):
    metric: MetricName = Field(description="What is estimated.")
    title: Text | None = Field(None, description="What the report calls it, such as `Adenoma detection rate`.")
    role: Annotated[Role, CASE_INSENSITIVE] = Field(
        "descriptive", description="The stage in which a hypothesis is tested."
    )
    model: Text | None = Field(None, description="The model under test. May be left out where there is one.")
    versus: Text | None = Field(None, description="A second model, compared on the same rows.")
    between: Annotated[Literal["arms"], CASE_INSENSITIVE] | None = Field(
        None, description="Compares test with control arm."
    )
    scale: Annotated[Scale, CASE_INSENSITIVE] = Field("difference", description="The scale of a comparison.")
    where: Where | None = Field(None, description="Restricts the endpoint to rows with these values.")
    measure: Text | None = Field(None, description="Which of the model's `measures` is summarised.")
    event: Annotated[Where, Field(max_length=1)] | None = Field(
        None, description="The column, and its values, that a `proportion` counts."
    )
    non_event: ValueSet = Field(
        (),
        description="The other values of that column. By default 0 for an event of 1, or all others for a condition.",
    )
    query: Text | None = Field(None, description="The column that says which rows are ranked together.")
    class_: Text | None = Field(None, alias="class", description="One of several classes, taken against the rest.")
    average: Annotated[Average, CASE_INSENSITIVE] | None = Field(
        None, description="How several classes are combined. `overall` is the default of accuracy and kappa."
    )
    readers: Annotated[ReaderEffects, CASE_INSENSITIVE] | None = Field(
        None, description="In a reader study: `random` (the default) generalises to other readers, `fixed` does not."
    )
    better: Annotated[Direction, CASE_INSENSITIVE] | None = Field(
        None, description="The direction, where the metric has none."
    )
    hypothesis: Hypothesis | None = Field(None, description="The claim to test.")
    assume: Assume | None = Field(None, description="The true values on which the study is sized.")
    interval: MethodName | None = Field(None, description="The interval method. The default is resolved at the lock.")
    side_interval: MethodName | None = Field(None, description="The method for each side of a comparison on its own.")
    confidence: Annotated[Number, Field(ge=0.5, lt=1)] | None = Field(
        None, description="The level of a descriptive endpoint's interval. Otherwise it is 1 - 2 alpha."
    )
    outcome: SkipJsonSchema[Text | None] = declare_added_key(
        None, description="Set at the lock: the outcome type whose own definition of `metric` applies."
    )

    @model_validator(mode="after")
    def _validate_target(self) -> Self:
        if self.target and self.target >= 1 and self.metric != "sensitivity_at_false_positives":
            raise ValueError(f"`target` is {self.target:g}, expected a proportion less than 1. Write 0.9 for 90%.")
        return self

    @property
    @cache_by_identity
    def spec(self) -> Metric:
        """The metric, with the range and direction of any measure, and averaged over any classes or readers."""
        metric = _build_metric_spec(
            self.metric, self.outcome, self.average, self.readers, self.measure, self.scale == "ratio"
        )
        return self.refine_metric(metric)

    def refine_method_selector(self, selector: MethodSelector) -> MethodSelector:
        selector, family = super().refine_method_selector(selector), self.spec.comparison_family
        return replace(selector, family=family) if family and selector.comparison_kind == "unpaired" else selector

    @property
    def is_in_unit_interval(self) -> bool:
        """Whether the metric's range lies within [0, 1]."""
        low, high = self.spec.bounds
        return low >= 0 and high <= 1

    @property
    def needs_reference(self) -> bool:
        return self.spec.input_kind not in ("measure", "event") and not self.spec.ignores_reference

    @property
    def comparison_kind(self) -> ComparisonKind:
        if self.versus:
            return "paired"
        return "unpaired" if self.between or self.bands else "single"

    @property
    def model_names(self) -> list[str]:
        return [name for name in (self.model, self.versus) if name]

    def is_standalone(self, models: Mapping[str, Model]) -> bool:
        """Return whether the endpoint has a model, and all of its models are `standalone`."""
        return bool(self.model_names) and all(name in models and models[name].standalone for name in self.model_names)
