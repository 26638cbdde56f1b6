"""Hooks for validation, defaults and warnings. `lock` imports them, so they must not import numpy, scipy or pyarrow.

`validate_*`, `apply_*` and `get_*` are also called on invalid plans. `collect_*` receive a resolved, valid plan.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar, NamedTuple

from planlock.catalogue.specs import MethodSelector
from planlock.errors import suggest_choice
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
from planlock.protocol.reference import Reference
from planlock.protocol.source import KeyPath
from planlock.protocol.study import GuidelineName
from planlock.protocol.violations import RuleViolation

RARE_FAILURE_WARNING = (
    "if one model or arm fails outright on a few cases, a sample may hold none of them, and then no method controls "
    "the type I error of a difference of means. Enrol enough subjects to expect four such failures."
)


class SubjectGroup(NamedTuple):
    """A proportion of the analysed subjects, with the plural noun phrase that a warning uses for them."""

    proportion: float
    description: str


class MetricRange(NamedTuple):
    """The bounds of a metric, with the hint for a planned value outside them."""

    low: float
    high: float
    hint: str


class DesignRules:
    """The hooks that outcome types and study layouts share.

    Keys are field names. A key that is set, is not common to all designs, and is listed by neither the outcome type
    nor the layout, is a violation.
    """

    requirement: ClassVar[str] = ""
    """What selects this design, to complete the hint "It applies only with ..."."""
    endpoint_keys: ClassVar[Sequence[str]] = ()
    model_keys: ClassVar[Sequence[str]] = ()

    def apply_endpoint_defaults(self, endpoint: Endpoint, plan: Plan) -> Endpoint:
        """Return `endpoint` with the defaults of this design's keys. `model` and `better` are already resolved."""
        return endpoint

    def get_default_method(
        self, selector: MethodSelector, endpoint: Endpoint, plan: Plan, *, is_contrast: bool
    ) -> str | None:
        """Return the name of the default method, or None for the first catalogue entry that supports `selector`.

        `is_contrast` is true when `selector` compares two subgroup levels. The layout takes precedence.
        """
        return None

    def list_guidelines(self, endpoint: Endpoint) -> Iterable[GuidelineName]:
        """Return the reporting guidelines that `endpoint` adds to the default of `study.guidelines`."""
        return ()

    def list_assumption_keys(self, endpoint: Endpoint) -> Iterable[str]:
        """Return the design-specific keys of `assume` that apply to `endpoint`."""
        return ()

    def list_file_paths(self, plan: Plan) -> Iterable[tuple[KeyPath, str]]:
        """Return the key and the value of each design-specific file path in `plan`. They must be relative."""
        return ()

    def list_keys_excluding_weights(self, plan: Plan) -> Iterable[str]:
        """Return this design's keys that are set in `plan` and cannot be combined with sampling weights."""
        return ()

    def validate_plan(self, plan: Plan) -> Iterable[RuleViolation]:
        """Validate across sections. It is called on the plan's layout, and on every outcome type, in use or not."""
        return ()

    def validate_endpoint(self, path: KeyPath, endpoint: Endpoint, plan: Plan) -> Iterable[RuleViolation]:
        """Validate the design-specific keys of `endpoint`, and that the plan has the reference that it needs."""
        return ()

    def collect_plan_warnings(self, plan: Plan) -> Iterable[str]:
        """Return complete warnings. It is called only on the designs that `plan` uses."""
        return ()


class OutcomeRules(DesignRules, ABC):
    """Validation, defaults and warnings for one outcome type."""

    output_keys: ClassVar[Sequence[str]] = ()
    """The keys of a model that name its output. A model sets exactly one."""
    reference_source_keys: ClassVar[Sequence[str]] = ()
    """The keys of `reference` that name its source. A reference sets exactly one."""
    reference_keys: ClassVar[Sequence[str]] = ()
    accepts_indeterminate_condition: ClassVar[bool] = False
    """Whether its loader evaluates a condition under `indeterminate`. Otherwise only a list is valid."""
    input_hints: ClassVar[Mapping[str, str]] = {}
    """By input kind, the keys that a model needs to provide that input."""

    def matches_reference(self, reference: Reference) -> bool:
        """Return whether this type validates `reference`. The first match in registry order applies."""
        return any(getattr(reference, key) for key in self.reference_source_keys)

    def requires_model(self, endpoint: Endpoint) -> bool:
        """Return whether `endpoint` evaluates a model. If not, `model` has no default and is a violation."""
        return True

    def apply_plan_defaults(self, plan: Plan) -> Plan:
        """Return `plan` with defaults outside its endpoints. It is called on every outcome type, in use or not."""
        return plan

    def validate_reference(self, path: KeyPath, reference: Reference, plan: Plan) -> Iterable[RuleViolation]:
        """Validate a reference that has exactly one source and for which `matches_reference` is true."""
        return ()

    def validate_model(self, path: KeyPath, model: Model, plan: Plan) -> Iterable[RuleViolation]:
        """Validate a model of this type that has exactly one output."""
        return ()

    @abstractmethod
    def validate_endpoint(self, path: KeyPath, endpoint: Endpoint, plan: Plan) -> Iterable[RuleViolation]:
        """Validate the design-specific keys of `endpoint`, and that the plan has the reference that it needs."""

    def validate_model_input(self, path: KeyPath, endpoint: Endpoint, plan: Plan) -> Iterable[RuleViolation]:
        """Validate that the model at `path`, whose last key is `model` or `versus`, provides the metric's input."""
        name, input_kind = getattr(endpoint, str(path[-1])), endpoint.spec.input_kind
        if path[-1] == "versus":
            input_kind = endpoint.spec.comparator_input_kind or input_kind
        model = plan.models.get(name)
        if model is None:
            yield RuleViolation(path, f"There is no model `{name}`.", suggest_choice(name, plan.models))
        elif not model.provides_input(input_kind):
            message = f"`{endpoint.metric}` cannot be computed from `{name}`."
            yield RuleViolation(path, message, f"Give it {self.input_hints[input_kind]}.")

    def get_attainable_range(self, endpoint: Endpoint) -> MetricRange:
        """Return the range of the endpoint's metric for one model or arm."""
        return MetricRange(*endpoint.spec.bounds, "Check the scale: write 0.85 for 85%.")

    def get_limiting_group(self, endpoint: Endpoint, plan: Plan) -> SubjectGroup:
        """Return the smallest group of subjects on whose size the type I error of `endpoint` depends."""
        return SubjectGroup(1.0, "subjects")

    def collect_goal_warnings(self, endpoint: Endpoint, plan: Plan) -> Iterable[str]:
        """Return warnings on a test against a performance goal. Each follows "Endpoint `name`: "."""
        return ()

    def collect_comparison_warnings(self, endpoint: Endpoint, plan: Plan) -> Iterable[str]:
        """Return warnings on a test between models, arms or subgroup levels. Each follows "Endpoint `name`: "."""
        return ()


class LayoutRules(DesignRules):
    """Validation, defaults and warnings for one study layout."""

    def restrict_limiting_group(self, group: SubjectGroup, endpoint: Endpoint, plan: Plan) -> SubjectGroup:
        """Return the part of `group` that the smaller side of `endpoint` analyses."""
        return group

    def replaces_goal_warnings(self, endpoint: Endpoint) -> bool:
        """Return whether `collect_plan_warnings` replaces the general warnings on a test against a performance goal."""
        return False
