"""Validation, defaults and warnings for trials with parallel arms."""

from collections.abc import Iterator
from typing import override

from planlock.catalogue.methods import get_cluster_randomised_method
from planlock.catalogue.specs import MethodSelector
from planlock.designs.hooks.rules import LayoutRules, SubjectGroup
from planlock.errors import suggest_choice
from planlock.protocol.allocation import compute_arm_fractions
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.scalars import normalize_label
from planlock.protocol.source import KeyPath
from planlock.protocol.study import GuidelineName
from planlock.protocol.violations import RuleViolation, Violations

MIN_VALIDATED_CLUSTER_COUNT = 20
"""The fewest randomised clusters, in both arms together, at which the simulations measured the type I error."""


class ParallelArmsRules(LayoutRules):
    requirement = "`arms`"
    endpoint_keys = ["arm"]

    @override
    def list_guidelines(self, endpoint: Endpoint) -> list[GuidelineName]:
        return ["consort_ai"]

    @override
    def list_keys_excluding_weights(self, plan: Plan) -> list[str]:
        return ["arms"] if plan.arms else []

    @override
    def apply_endpoint_defaults(self, endpoint: Endpoint, plan: Plan) -> Endpoint:
        """Give `arm` the spelling that it has in `arms.test`."""
        for name in plan.arms.test_names if plan.arms and endpoint.arm else ():
            if normalize_label(name) == normalize_label(str(endpoint.arm)):
                return endpoint.model_copy(update={"arm": name})
        return endpoint

    @override
    def get_default_method(
        self, selector: MethodSelector, endpoint: Endpoint, plan: Plan, *, is_contrast: bool
    ) -> str | None:
        return get_cluster_randomised_method(selector) if plan.arms and plan.arms.randomised_by else None

    @override
    def validate_plan(self, plan: Plan) -> Violations:
        if not (plan.arms and plan.arms.randomised_by):
            return
        path, column = ("arms", "randomised_by"), plan.arms.randomised_by
        if normalize_label(column) == normalize_label(plan.arms.column):
            yield RuleViolation(path, f"`{column}` holds the arm.", "Name the column of sites, wards or clinicians.")
        if normalize_label(column) == normalize_label(plan.data.id or ""):
            message = f"`{column}` is different in every row, so its clusters have one subject each."
            yield RuleViolation(path, message, "Use `randomised: true` instead.")
        if plan.bootstrap.stratify:
            message = "Whole clusters are resampled, and a cluster has no outcome class."
            yield RuleViolation(("bootstrap", "stratify"), message, "Remove it.")

    @override
    def validate_endpoint(self, path: KeyPath, endpoint: Endpoint, plan: Plan) -> Violations:
        test_names = plan.arms.test_names if plan.arms else ()
        if endpoint.arm and not endpoint.between:
            hint = "Add `between: arms` or, to describe one arm, use `where`."
            yield RuleViolation((*path, "arm"), "`arm` names the test arm of a comparison.", hint)
        elif endpoint.arm and endpoint.arm not in test_names:
            message = f"`{endpoint.arm}` is not in `arms.test`."
            yield RuleViolation((*path, "arm"), message, suggest_choice(endpoint.arm, test_names))
        elif endpoint.between and not endpoint.arm and len(test_names) > 1:
            message = "There are several test arms, and the endpoint does not say which it compares."
            yield RuleViolation(path, message, f"Add `arm`, one of: {', '.join(test_names)}.")

    @override
    def restrict_limiting_group(self, group: SubjectGroup, endpoint: Endpoint, plan: Plan) -> SubjectGroup:
        if not endpoint.between:
            return group
        proportion = group.proportion * min(compute_arm_fractions(plan))
        return SubjectGroup(proportion, f"{group.description} in the smaller arm")

    @override
    def collect_plan_warnings(self, plan: Plan) -> Iterator[str]:
        size = plan.sample_size
        if not (plan.arms and plan.arms.randomised_by):
            return
        for name, subgroup in plan.subgroups.items():
            if subgroup.hypothesis and any(plan.endpoints[endpoint].between for endpoint in subgroup.endpoints):
                yield (
                    f"Subgroup `{name}`: a hypothesis on the difference of an effect between levels is not estimable "
                    f"unless `{subgroup.column}` is constant within each cluster."
                )
        if not (size.subjects and size.cluster_size):
            yield (
                f"The error rate of a cluster-randomised trial is established from {MIN_VALIDATED_CLUSTER_COUNT} "
                "clusters up. Give `sample_size.subjects` and `cluster_size` to have the number checked."
            )
            return
        fractions = compute_arm_fractions(plan)
        cluster_count = round(size.subjects / size.cluster_size * (fractions[0] + fractions[-1]))
        if cluster_count < MIN_VALIDATED_CLUSTER_COUNT:
            yield (
                f"The plan expects about {cluster_count} clusters in a comparison, and the error rate is established "
                f"from {MIN_VALIDATED_CLUSTER_COUNT} up."
            )
