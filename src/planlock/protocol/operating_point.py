"""The threshold of a score: a stated value, or a rule that the lock applies to tuning data."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from planlock.protocol.scalars import CASE_INSENSITIVE, Digest, Number, Text, WholeNumber
from planlock.protocol.section import Section, declare_added_key

Rule = Literal["youden", "sensitivity", "specificity"]
RollUpOverride = Annotated[Literal["any_positive", "maximum", "mean", "none"], CASE_INSENSITIVE]


class Tuned(Section):
    """The digest of the tuning data, and the counts at the chosen threshold."""

    sha256: Digest
    positives: WholeNumber
    negatives: WholeNumber
    true_positives: WholeNumber
    true_negatives: WholeNumber


class OperatingPoint(Section):
    threshold: Number | None = Field(
        None, description="Positive at or above it; at or below it with `positive_when: low`."
    )
    rule: Annotated[Rule, CASE_INSENSITIVE] | None = Field(
        None, description="In place of `threshold`: how the lock chooses one on the tuning data."
    )
    target: Annotated[Number, Field(gt=0, le=1)] | None = Field(
        None, description="The sensitivity or specificity that the rule must reach."
    )
    data: Text | None = Field(None, description="The tuning data, relative to the protocol. Never the test set.")
    sheet: Text | None = Field(None, description="Its sheet, where a workbook has several that could be meant.")
    reference: Text | None = declare_added_key(None, description="Which of `references` the rule reads.")
    roll_up: RollUpOverride | None = declare_added_key(None, description="Replaces `data.roll_up` in the tuning data.")
    tuned: SkipJsonSchema[Tuned | None] = None

    @model_validator(mode="after")
    def _validate_threshold_source(self) -> Self:
        if not self.rule:
            if self.threshold is None or self.target or self.data or self.sheet or self.tuned:
                raise ValueError("Give either `threshold`, or `rule` with `data`.")
        elif not self.data:
            raise ValueError("A rule needs tuning data. Add `data: FILE`, which must not be the test set.")
        elif self.rule == "youden" and self.target:
            raise ValueError("Youden’s rule has no target. Remove `target`.")
        elif self.rule != "youden" and not self.target:
            raise ValueError(f"The rule needs the {self.rule} to reach. Add, for example, `target: 0.90`.")
        return self

    @property
    def rule_description(self) -> str:
        """A sentence on how a rule chooses the threshold; empty for a stated one."""
        if not self.rule:
            return ""
        objective = "the highest sum of sensitivity and specificity (Youden’s rule)"
        if self.target:
            maximized_metric = "specificity" if self.rule == "sensitivity" else "sensitivity"
            objective = f"the highest {maximized_metric} at a {self.rule} of at least {self.target:.12g}"
        tuned = self.tuned
        if not tuned:
            return f"The lock will fix the threshold at the score in {self.data} that gives {objective}."
        return (
            f"The threshold is the score in the tuning data, {self.data}, that gives {objective}. There it classifies "
            f"{tuned.true_positives:,} of {tuned.positives:,} positives and {tuned.true_negatives:,} of "
            f"{tuned.negatives:,} negatives correctly. That file’s SHA-256 is {tuned.sha256}."
        )
