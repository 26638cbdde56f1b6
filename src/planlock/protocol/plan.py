"""The top-level model of a protocol."""

from typing import Annotated

from pydantic import Field

from planlock.catalogue.methods import get_methods
from planlock.catalogue.specs import ComparisonKind, Method, MethodSelector
from planlock.protocol.arms import Arms
from planlock.protocol.caching import cache_by_identity
from planlock.protocol.data import Data, Exclusion
from planlock.protocol.detection import Matching
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.evidence import Safeguards
from planlock.protocol.masks import Masks
from planlock.protocol.model import Model
from planlock.protocol.operating_point import OperatingPoint
from planlock.protocol.reference import Reference
from planlock.protocol.section import Named, Section, declare_added_key
from planlock.protocol.sizing import SampleSize
from planlock.protocol.study import Study
from planlock.protocol.subgroup import Grouping, Subgroup
from planlock.protocol.testing import Bootstrap, Testing
from planlock.protocol.view_keys import AnalysisSet


class Plan(Section):
    """An analysis plan for planlock."""

    format: Annotated[int, Field(ge=1, le=1)] = Field(description="The version of the protocol language: 1.")
    study: Study = Field(description="What the study is.")
    data: Data = Field(description="The test set and how its rows are counted.")
    reference: Reference | None = Field(None, description="What the models are judged against.")
    references: Named[Reference] = declare_added_key({}, description="In place of `reference`: several, by name.")
    analysis_sets: Named[AnalysisSet] = declare_added_key({}, description="Further exclusions for some endpoints.")
    models: Named[Model] = Field({}, description="The models and comparators, by name.")
    masks: Masks | None = Field(None, description="How segmentation masks are scored.")
    matching: Matching | None = declare_added_key(None, description="How marks are matched to lesions.")
    arms: Arms | None = Field(None, description="The two arms of a trial.")
    endpoints: Named[Endpoint] = Field(description="What is estimated and tested, by name and in order.")
    subgroups: Named[Subgroup] = Field({}, description="Divisions of the rows in which endpoints are repeated.")
    baseline: Named[Grouping] = declare_added_key(
        {}, description="The baseline table’s columns, by title. One without `levels` or `cuts` is a number."
    )
    testing: Testing = Field(default_factory=Testing, description="Control of the error rate.")
    bootstrap: Bootstrap = Field(default_factory=Bootstrap, description="Resampling, for methods that need it.")
    sample_size: SampleSize = Field(default_factory=SampleSize, description="What the study is sized on.")
    evidence: Safeguards = Field(default_factory=Safeguards, description="What a run must be shown first.")

    @property
    def has_views(self) -> bool:
        """Whether the plan uses a key that can give its endpoints different cohorts. See `planlock.protocol.views`."""
        has_view_keys = any(endpoint.has_view_keys for endpoint in self.endpoints.values())
        return bool(self.references or self.analysis_sets or has_view_keys)

    @property
    def row_subgroups(self) -> dict[str, Subgroup]:
        """The subgroups that divide the rows, and not the records of a child table."""
        return {name: subgroup for name, subgroup in self.subgroups.items() if not subgroup.table}

    @property
    def all_exclusions(self) -> tuple[Exclusion, ...]:
        """The exclusions of `data` and of every analysis set."""
        return (*self.data.exclude, *(step for entry in self.analysis_sets.values() for step in entry.exclude))

    @property
    def has_roll_up(self) -> bool:
        sections = [self.data, *self.endpoints.values(), *(model.operating_point for model in self.models.values())]
        return any(getattr(section, "roll_up", None) not in (None, "none") for section in sections)

    @property
    def has_secondary_inputs(self) -> bool:
        """Whether an endpoint that is not primary may be able to use a row that no primary endpoint can."""
        primary_inputs, other_inputs = set[object](), set[object]()
        default_models = tuple(self.models) if len(self.models) == 1 else ()
        for name, endpoint in self.endpoints.items():
            inputs: object = name
            if endpoint.needs_reference or endpoint.measure:
                models = tuple(endpoint.model_names) or default_models
                inputs = models, endpoint.measure, endpoint.query, bool(self.data.reader and endpoint.between)
            (primary_inputs if endpoint.role == "primary" else other_inputs).add(inputs)
        return bool(primary_inputs and other_inputs - primary_inputs)

    def get_reference_name(self, section: Endpoint | OperatingPoint) -> str | None:
        """Return the name in `references` that `section` gives, or else the only one there is."""
        return next(iter(self.references)) if len(self.references) == 1 else section.reference

    def apply_view_keys(self, section: Endpoint | OperatingPoint) -> Plan:
        """Return the plan with the `reference` and the `data` that apply to `section`. Unknown names are ignored."""
        data_update = {
            key: value
            for key in ("on_missing", "on_indeterminate", "roll_up")
            if (value := getattr(section, key, None))
        }
        if not (data_update or self.references or self.analysis_sets):
            return self
        if section.roll_up == "none":
            data_update["roll_up"] = None
        if isinstance(section, Endpoint) and section.analysis_set in self.analysis_sets:
            data_update["exclude"] = (*self.data.exclude, *self.analysis_sets[section.analysis_set].exclude)
        return self.model_copy(
            update={
                "data": self.data.model_copy(update=data_update),
                "reference": self.references.get(self.get_reference_name(section) or "", self.reference),
                "references": {},
                "analysis_sets": {},
            }
        )

    def get_method_selector(self, endpoint: Endpoint, comparison_kind: ComparisonKind | None = None) -> MethodSelector:
        """Return the properties of `endpoint` that determine its interval methods.

        `comparison_kind` replaces the endpoint's own, for one side of a comparison or a contrast of subgroup levels.
        """
        plan, family = self.apply_view_keys(endpoint), endpoint.spec.get_family(endpoint.parameters)
        # In a reader study, standalone models on their own are analysed on one row for each case.
        clustered = plan.data.is_clustered and bool(endpoint.readers or not self.data.reader)
        scale = "difference" if comparison_kind else endpoint.scale
        comparison_kind = comparison_kind or endpoint.comparison_kind
        bounded = endpoint.spec.is_bounded and (not clustered or endpoint.query in (None, self.data.cluster))
        selector = MethodSelector(family, clustered, comparison_kind, scale, endpoint.readers, bounded=bounded)
        for section in (plan.data, plan.arms, plan.reference, endpoint):
            if section:
                selector = section.refine_method_selector(selector)
        return selector

    @cache_by_identity
    def get_method(self, endpoint: Endpoint) -> Method:
        return choose_method(self.get_method_selector(endpoint), endpoint.interval)

    def get_side_method(self, endpoint: Endpoint) -> Method:
        """Return the method for the estimate of each model or arm in a comparison."""
        return choose_method(self.get_method_selector(endpoint, "single"), endpoint.side_interval)

    @cache_by_identity
    def get_contrast_method(self, subgroup: Subgroup, endpoint: str) -> Method:
        """Return the method for the difference of `endpoint` between two levels of `subgroup`."""
        return choose_method(self.get_contrast_selector(self.endpoints[endpoint]), subgroup.intervals.get(endpoint))

    def get_contrast_selector(self, endpoint: Endpoint) -> MethodSelector:
        return self.get_method_selector(endpoint, "unpaired" if endpoint.comparison_kind == "single" else "interaction")

    @cache_by_identity
    def needs_reference(self, endpoint: Endpoint) -> bool:
        """Return whether `endpoint` excludes the rows that have no reference."""
        if self.data.verification:
            return True
        return endpoint.needs_reference or any(self.models[name].mask for name in endpoint.model_names)

    def has_asymmetric_null(self, endpoint: Endpoint) -> bool:
        """Return whether the two sides differ under the null: by a margin, or because one is a standalone model."""
        standalone = any(self.models[name].standalone for name in endpoint.model_names)
        return standalone or bool(endpoint.hypothesis and endpoint.hypothesis.margin)

    def filters_subjects(self, endpoint: Endpoint) -> bool:
        """Return whether `endpoint.where` excludes subjects. In a reader study, every case is read in both arms."""
        modality_column = self.arms.column if self.arms and self.data.reader else None
        return any(column != modality_column for column in endpoint.where or ())

    def get_confidence_level(self, endpoint: Endpoint) -> float:
        return endpoint.confidence or self.testing.confidence


def choose_method(selector: MethodSelector, name: str | None) -> Method:
    """Return the method `name` for `selector`, or the first in the catalogue if `name` is None."""
    methods = get_methods(selector)
    return methods[name or next(iter(methods))]
