"""The chapters and subsections of a clinical study report, and the parts that fill them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from planlock.document.blocks import Block
from planlock.protocol.plan import Plan
lazy from planlock.results.results import Results

type Scope = Literal["plan", "primary_view", "each_view"]
"""What a shared part receives of a plan with several views. A design's parts always receive each view that uses it."""


@dataclass(frozen=True, order=True)
class Chapter:
    position: int
    id: str
    title: str
    is_appendix: bool = False


@dataclass(frozen=True, order=True)
class Subsection:
    """A subsection appears if it has content. A design declares its own, with a `position` between those below."""

    chapter: Chapter
    position: int
    id: str
    title: str = ""
    """May contain a field of `Terms` in braces. If empty, the content stands directly under the chapter's title."""


@dataclass(frozen=True)
class PlanPart:
    """Content that follows from the plan alone. It appears in the report and in the analysis plan."""

    subsection: Subsection
    build: Callable[[Plan], Iterable[Block]]
    check_heading: str = ""
    """The heading under which `planlock check` prints the part's paragraphs. If empty, it omits them."""
    scope: Scope = "plan"


@dataclass(frozen=True)
class ResultPart:
    """Content that needs results. It appears in the report only."""

    subsection: Subsection
    build: Callable[[Results], Iterable[Block]]
    applies: Callable[[Plan], object] = lambda plan: True
    anchors: tuple[str, ...] = ()
    """The ids that `build` yields whenever the part `applies`, and to which a checklist item may point."""
    scope: Scope = "plan"


INTRODUCTION = Chapter(1, "introduction", "Introduction")
METHODS = Chapter(2, "methods", "Methods")
STATISTICAL_METHODS = Chapter(3, "statistical-methods", "Statistical methods")
RESULTS = Chapter(4, "results", "Results")

BACKGROUND = Subsection(INTRODUCTION, 10, "background")

STUDY_DESIGN = Subsection(METHODS, 10, "study-design", "Study design")
POPULATION = Subsection(METHODS, 20, "population", "Study population")
MODELS = Subsection(METHODS, 30, "models", "Device and comparators")
REFERENCE = Subsection(METHODS, 40, "reference", "{reference}")

ENDPOINTS = Subsection(STATISTICAL_METHODS, 10, "endpoints", "Endpoints and hypotheses")
ANALYSIS_SETS = Subsection(STATISTICAL_METHODS, 20, "analysis-sets", "Analysis set and unit of analysis")
MISSING_DATA = Subsection(STATISTICAL_METHODS, 30, "missing-data", "Missing data")
ESTIMATION = Subsection(STATISTICAL_METHODS, 40, "estimation", "Estimation")
TESTING = Subsection(STATISTICAL_METHODS, 50, "testing", "Hypothesis tests and multiplicity")
SUBGROUP_METHODS = Subsection(STATISTICAL_METHODS, 60, "subgroup-methods", "Subgroup analyses")
SAMPLE_SIZE = Subsection(STATISTICAL_METHODS, 70, "sample-size", "Sample size")
PLAN_CHANGES = Subsection(STATISTICAL_METHODS, 80, "plan-changes", "Amendments and protocol deviations")

DISPOSITION = Subsection(RESULTS, 10, "disposition", "Disposition")
BASELINE = Subsection(RESULTS, 20, "baseline", "Baseline characteristics")
ENDPOINT_RESULTS = Subsection(RESULTS, 30, "endpoint-results", "Endpoints")
MULTIPLICITY = Subsection(RESULTS, 40, "multiplicity", "Multiplicity")
MODEL_OUTPUTS = Subsection(RESULTS, 60, "model-outputs", "Descriptive analyses of model results")
SUBGROUP_RESULTS = Subsection(RESULTS, 70, "subgroups", "Subgroups")
SENSITIVITY_ANALYSES = Subsection(RESULTS, 80, "sensitivity-analyses", "Sensitivity analyses")
SAFETY = Subsection(RESULTS, 90, "safety", "Adverse events and error analysis")

LIMITATIONS = Subsection(Chapter(5, "limitations", "Limitations"), 10, "cautions")
CONCLUSIONS = Subsection(Chapter(6, "conclusions", "Conclusions"), 10, "claims")
OTHER_INFORMATION = Subsection(Chapter(7, "other-information", "Other information"), 10, "declarations")

PROVENANCE = Chapter(8, "provenance", "Plan integrity and reproducibility", is_appendix=True)
INTEGRITY = Subsection(PROVENANCE, 10, "integrity", "Plan integrity")
HISTORY = Subsection(PROVENANCE, 20, "history", "History")
REPRODUCTION = Subsection(PROVENANCE, 30, "reproduction", "Reproducing the results")


def get_subsection(subsection_id: str) -> Subsection:
    """Return the subsection of this module with the id `subsection_id`."""
    subsections = {value.id: value for value in globals().values() if isinstance(value, Subsection)}
    return subsections[subsection_id]
