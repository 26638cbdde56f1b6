"""Multi-reader multi-case studies: several readers read the same cases, in one or two modalities."""

from planlock.designs.base import StudyLayout
lazy from planlock.designs.readers.descriptives import ReadersDescriber
lazy from planlock.designs.readers.listing import ReadersLister
lazy from planlock.designs.readers.load import ReadersLoader
lazy from planlock.designs.readers.report import ReadersReporter
lazy from planlock.designs.readers.rules import ReadersRules
lazy from planlock.designs.readers.samples import ReadersSampler
lazy from planlock.designs.readers.simulate import ReadersSimulator

READERS = StudyLayout(
    name="readers",
    matches_plan=lambda plan: bool(plan.data.reader),
    rules=lambda: ReadersRules(),
    loader=lambda: ReadersLoader(),
    sampler=lambda: ReadersSampler(),
    describer=lambda: ReadersDescriber(),
    simulator=lambda: ReadersSimulator(),
    reporter=lambda: ReadersReporter(),
    lister=lambda: ReadersLister(),
)
