"""Validation and warnings for rows that are ranked within queries."""

from collections.abc import Iterator

from planlock.designs.binary.rules import BinaryRules
from planlock.designs.hooks.rules import RARE_FAILURE_WARNING
from planlock.designs.multiclass.rules import MulticlassRules
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.reference import Reference
from planlock.protocol.source import KeyPath
from planlock.protocol.violations import RuleViolation, Violations

# The relevant rows are the positives of a binary reference, or one `class` of a multiclass reference.
_CLASS_RULES = MulticlassRules()


class RankingRules(BinaryRules):
    requirement = "a ranking metric, such as `recall_at_k`"
    endpoint_keys = ["query", *MulticlassRules.endpoint_keys]

    def matches_reference(self, reference: Reference) -> bool:
        return False

    def apply_endpoint_defaults(self, endpoint: Endpoint, plan: Plan) -> Endpoint:
        return _CLASS_RULES.apply_endpoint_defaults(endpoint, plan)

    def list_assumption_keys(self, endpoint: Endpoint) -> Iterator[str]:
        return _CLASS_RULES.list_assumption_keys(endpoint)

    def validate_endpoint(self, path: KeyPath, endpoint: Endpoint, plan: Plan) -> Violations:
        yield from _CLASS_RULES.validate_endpoint(path, endpoint, plan)
        if not endpoint.query:
            message = f"`{endpoint.metric}` needs the column that says which rows are ranked together."
            yield RuleViolation(path, message, "Add `query: COLUMN`.")
        elif not plan.data.is_clustered or plan.data.reader:
            hint = (
                f"Under `data`, give `cluster: {endpoint.query}` or the column of users, and no `roll_up` or `reader`."
            )
            yield RuleViolation((*path, "query"), "The rows of a query must be resampled together.", hint)

    def collect_goal_warnings(self, endpoint: Endpoint, plan: Plan) -> Iterator[str]:
        if plan.get_method(endpoint).name != "gaffke":
            yield (
                "if a few users get none of their relevant rows, a sample may hold no such user, and the interval is "
                "then optimistic. Enrol enough users to expect four of them."
            )

    def collect_comparison_warnings(self, endpoint: Endpoint, plan: Plan) -> Iterator[str]:
        yield RARE_FAILURE_WARNING
