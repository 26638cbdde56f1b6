"""One group of subjects, on which every model is evaluated."""

from planlock.designs.base import StudyLayout
lazy from planlock.designs.single_arm.report import SingleArmReporter

SINGLE_ARM = StudyLayout(
    name="single_arm",
    matches_plan=lambda plan: not plan.arms and not plan.data.reader,
    reporter=lambda: SingleArmReporter(),
)
