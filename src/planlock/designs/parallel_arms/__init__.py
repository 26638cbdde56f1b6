"""Subjects allocated to test arms or a control arm, singly or in clusters."""

from planlock.designs.base import StudyLayout
lazy from planlock.designs.parallel_arms.descriptives import ParallelArmsDescriber
lazy from planlock.designs.parallel_arms.listing import ParallelArmsLister
lazy from planlock.designs.parallel_arms.load import ParallelArmsLoader
lazy from planlock.designs.parallel_arms.report import ParallelArmsReporter
lazy from planlock.designs.parallel_arms.rules import ParallelArmsRules
lazy from planlock.designs.parallel_arms.samples import ParallelArmsSampler
lazy from planlock.designs.parallel_arms.simulate import ParallelArmsSimulator

PARALLEL_ARMS = StudyLayout(
    name="parallel_arms",
    matches_plan=lambda plan: bool(plan.arms) and not plan.data.reader,
    rules=lambda: ParallelArmsRules(),
    loader=lambda: ParallelArmsLoader(),
    sampler=lambda: ParallelArmsSampler(),
    describer=lambda: ParallelArmsDescriber(),
    simulator=lambda: ParallelArmsSimulator(),
    reporter=lambda: ParallelArmsReporter(),
    lister=lambda: ParallelArmsLister(),
)
