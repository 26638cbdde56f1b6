"""Hooks that compute descriptive statistics and design-specific findings, and classify estimates for withholding."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.results.descriptives import ModelDescriptives
from planlock.results.findings import Findings
from planlock.rows.cohort import Cohort
from planlock.stats.statistic import BoolArray, Statistic

type RecordFields = dict[str, object]


@dataclass(frozen=True)
class DescriptionRequest:
    """The rows to describe: the whole cohort, or one group of its layout."""

    plan: Plan
    cohort: Cohort
    min_subject_count: int
    """The subjects that each published step, bin, point and mean must cover. See `planlock.rows.disclosure`."""
    statistics: Mapping[str, Sequence[Statistic]] = frozendict()
    """In `build_findings`: the sides of each endpoint."""
    counts_only: bool = False
    """In `build_findings`: whether to omit curves and means, which could be subtracted from another view's."""

    @cached_property
    def complete_case_plan(self) -> Plan:
        """The plan with missing and indeterminate outputs excluded, for summaries of the outputs as observed."""
        data = self.plan.data.model_copy(update={"on_missing": "exclude", "on_indeterminate": "exclude"})
        return self.plan.model_copy(update={"data": data})


class OutcomeDescriber:
    """Descriptive statistics for one outcome type."""

    allows_pooled_rows = True
    """Whether summaries over all rows are meaningful. If not, no model of the study is described."""
    averages_over_readers = False
    """Whether `build_findings` also applies where the layout allows no pooled rows."""

    def count_model_results(self, request: DescriptionRequest, model_name: str) -> RecordFields:
        """Return the fields of `ModelDescriptives` that are contingency tables."""
        return {}

    def describe_model(self, request: DescriptionRequest, model_name: str) -> RecordFields:
        """Return the fields of `ModelDescriptives` that are curves, distributions or means."""
        return {}

    def describe_model_pairs(self, request: DescriptionRequest) -> RecordFields:
        """Return the fields of `Descriptives` that relate two models."""
        return {}

    def build_findings(self, request: DescriptionRequest) -> RecordFields:
        """Return the fields that this outcome type adds to `Findings`, for the whole cohort."""
        return {}

    def is_measurement(self, endpoint: Endpoint) -> bool:
        """Return whether `endpoint` summarises measured values, and so is withheld for few subjects. Counts are not."""
        return True

    def is_order_statistic(self, endpoint: Endpoint) -> bool:
        """Return whether the estimate and the limits of `endpoint` are values of single subjects, as a median's are."""
        return False

    def redact_stored_model(self, stored: ModelDescriptives, min_row_count: int) -> RecordFields:
        """Return replacements for the fields of `stored` that release 0.1.0 wrote at full resolution."""
        return {}


class LayoutDescriber:
    """Descriptive statistics for one study layout. The defaults treat all rows as one group."""

    allows_pooled_rows = True
    """Whether summaries over all rows are meaningful. If not, no model of the study is described."""
    repeats_reference = False
    """Whether all rows of a subject repeat one reference value, which is then counted once."""

    def split_rows(self, plan: Plan, cohort: Cohort) -> dict[str, BoolArray]:
        """Return the row mask of each group that is described separately, by name."""
        return {}

    def build_findings(self, request: DescriptionRequest) -> RecordFields:
        """Return the fields that this layout adds to `Findings`."""
        return {}

    def redact_findings(self, findings: Findings) -> RecordFields:
        """Return the fields of `build_findings` after disclosure control at `findings.min_subject_count`."""
        return {}
