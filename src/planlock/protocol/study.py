"""The `study` section: what the study is."""

from typing import Annotated, Literal

from pydantic import Field

from planlock.protocol.scalars import CASE_INSENSITIVE, ONE_OR_MANY, Text
from planlock.protocol.section import Section

GuidelineName = Literal["stard_ai", "tripod_ai", "consort_ai", "consort_2025"]
Guideline = Annotated[GuidelineName, CASE_INSENSITIVE]


class Study(Section):
    id: Text = Field(description="A short name that no other study in the directory has.")
    title: Text = Field(description="The title of the report.")
    guidelines: Annotated[tuple[Guideline, ...], ONE_OR_MANY] | None = Field(
        None, description="The reporting guidelines to follow. By default, those that fit the design."
    )
    intended_use: Text | None = Field(None, description="What the model is for, for whom, and who uses it.")
    data_source: Text | None = Field(None, description="Where the test set comes from, with any credit owed.")
    objectives: Text | None = Field(None, description="What the study sets out to show, in words.")
    timing: Annotated[Literal["prospective", "retrospective"], CASE_INSENSITIVE] | None = Field(
        None, description="Whether the data were collected after the study was planned, or before."
    )
    sampling: Annotated[Literal["consecutive", "random", "convenience", "enriched"], CASE_INSENSITIVE] | None = Field(
        None, description="How subjects were chosen. `enriched` covers case-control designs too."
    )
    setting: Text | None = Field(None, description="The kind of care, and the sites.")
    dates: Text | None = Field(None, description="When subjects are recruited and followed up.")
    eligibility: Text | None = Field(None, description="Which people are included and excluded.")
    data_eligibility: Text | None = Field(None, description="Which inputs, such as images, are included and excluded.")
    index_masking: Text | None = Field(None, description="What is hidden from those who run or read the model.")
    reference_masking: Text | None = Field(None, description="What is hidden from those who assess the reference.")
    allocation: Text | None = Field(None, description="A trial's design and allocation ratio.")
    masking: Text | None = Field(None, description="Who in a trial does not know the arm.")
    interim_analyses: Text | None = Field(None, description="Any interim looks and stopping rules.")
    registration: Text | None = Field(None, description="The registry and the study's number there.")
    protocol_access: Text | None = Field(None, description="Where the full study protocol can be read.")
