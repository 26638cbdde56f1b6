"""Everything that follows from the plan and the data alone, and so everything that an audit recomputes."""

from typing import Literal

from planlock.protocol.data import Policy
from planlock.results.baseline import Baseline
from planlock.results.claims import Finding, StageFinding
from planlock.results.descriptives import Descriptives
from planlock.results.designs import ConfusionMatrix, ReaderAnalysis, ReadingBlock
from planlock.results.detection import DetectionSummary
from planlock.results.flow import Flow
from planlock.results.record import Record
from planlock.results.subgroups import SubgroupFinding
from planlock.results.survival import SurvivalFindings
from planlock.results.trials import TrialFindings

RollUpSource = Literal["reference", "outputs"]


class Threshold(Record):
    threshold: float


class SensitivityAnalysis(Record):
    """The endpoints under a policy other than the planned one. These have no verdict."""

    outputs: Literal["missing", "indeterminate"]
    policy: Policy
    rows: int
    """The number of rows with such an output."""
    endpoints: dict[str, Finding]


class RollUpAnalysis(Record):
    """The endpoints under the opposite of `data.positive_reference_decides` or `data.positive_output_decides`."""

    source: RollUpSource
    positive_decides: bool
    subjects: int
    """The subjects with both a positive row and a missing or indeterminate row."""
    endpoints: dict[str, Finding]


class ViewFindings(Record):
    """A view other than the primary one. `planlock.results.views` joins it with its estimates."""

    endpoints: tuple[str, ...]
    findings: Findings


class Findings(Record):
    """With several views, `endpoints`, `stages` and `subgroups` cover them all, and other fields the primary one."""

    success: bool | None
    flow: Flow
    operating_points: dict[str, Threshold]
    endpoints: dict[str, Finding]
    stages: tuple[StageFinding, ...] = ()
    subgroups: dict[str, SubgroupFinding] = {}
    sensitivity_analyses: tuple[SensitivityAnalysis, ...] = ()
    roll_up_analyses: tuple[RollUpAnalysis, ...] = ()
    other_views: tuple[ViewFindings, ...] = ()
    baseline: Baseline | None = None
    min_subject_count: int = 1
    """The subjects that each curve step and each mean must cover. 1 withholds nothing, as in release 0.1.0."""
    descriptives: Descriptives
    readers: dict[str, ReaderAnalysis] = {}
    """By endpoint, in a reader study."""
    detection: tuple[DetectionSummary, ...] = ()
    reading_blocks: tuple[ReadingBlock, ...] = ()
    confusion: dict[str, ConfusionMatrix] = {}
    """By model, in a multiclass study."""
    survival: SurvivalFindings | None = None
    trial: TrialFindings | None = None
