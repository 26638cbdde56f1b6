"""The `data` section: the test set and how its rows are counted."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from planlock.protocol.conditions import Where
from planlock.protocol.derivation import DeriveKeys
from planlock.protocol.sampling import SamplingKeys
from planlock.protocol.scalars import CASE_INSENSITIVE, NonEmptyValues, Text, Values
from planlock.protocol.section import Section, declare_added_key

Policy = Literal["exclude", "positive", "negative", "worst_case"]
MissingPolicy = Annotated[Literal["refuse", "exclude", "worst_case"], CASE_INSENSITIVE]


class Exclusion(Section):
    reason: Text = Field(description="The words in the flow diagram.")
    where: Where = Field(description="Rows that match in every column named are excluded.")


class Labels(Section):
    file: Text = Field(description="The file that holds the reference, relative to the protocol.")
    sheet: Text | None = Field(None, description="Its sheet, where a workbook has several that could be meant.")
    per: Annotated[Literal["id", "cluster"], CASE_INSENSITIVE] = Field(
        "id", description="The column that joins the files. With `cluster`, a subject's label holds for all its rows."
    )
    on_unmatched: Annotated[Literal["refuse", "missing"], CASE_INSENSITIVE] = Field(
        "refuse", description="With `missing`, a row of only one file is counted, and its other cells have no value."
    )


class Data(DeriveKeys, SamplingKeys):
    file: Text = Field(description="The test set, relative to the protocol. It need not exist until the run.")
    sheet: Text | None = Field(None, description="Its sheet, where a workbook has several that could be meant.")
    labels: Labels | None = Field(None, description="A second file that holds the reference, such as a custodian's.")
    decimal: Annotated[Literal["point", "comma"], CASE_INSENSITIVE] | None = Field(
        None, description="The decimal mark. Needed only where the data leave it open, as `1,234` does."
    )
    id: Text | None = Field(None, description="A column whose value is different in every row.")
    cluster: Text | None = Field(None, description="The column that names the subject, where one has several rows.")
    reader: Text | None = Field(None, description="In a reader study, the column of readers. `cluster` names the case.")
    reading_design: Annotated[Literal["crossed", "incomplete"], CASE_INSENSITIVE] = declare_added_key(
        "crossed", description="`incomplete` if not every reader is assigned every case, as in a split-plot study."
    )
    row_name: Text | None = declare_added_key(
        None, description="What the report calls a row, such as `eye`. Write an irregular plural as `focus/foci`."
    )
    subject_name: Text | None = declare_added_key(
        None, description="What the report calls a subject, such as `patient`."
    )
    independent: bool = Field(
        False, description="Declares that each row is a different subject, where no column says so."
    )
    missing: Values = Field((), description="Spellings of no value, besides the empty cell.")
    levels: dict[Text, NonEmptyValues] = declare_added_key(
        {}, description="By column, every value that it may hold. Any other is bad data, in every use of the column."
    )
    on_missing: MissingPolicy = Field(
        "refuse", description="How a row without a model output or an event value is counted."
    )
    on_indeterminate: Annotated[Policy, CASE_INSENSITIVE] | None = Field(
        None, description="How an indeterminate output is counted. Required if a model lists any."
    )
    exclude: tuple[Exclusion, ...] = Field((), description="Exclusions in order; each is a box of the flow diagram.")
    roll_up: Annotated[Literal["any_positive", "maximum", "mean"], CASE_INSENSITIVE] | None = Field(
        None, description="Combines each subject's rows into one before the analysis. Needs `cluster`."
    )
    positive_reference_decides: bool = declare_added_key(
        False,
        description="In a roll-up, a positive row makes the subject’s reference positive even if another row has "
        "none. True by default in a new plan.",
        new_default=lambda plan, data: plan.has_roll_up and not data.verification,
    )
    positive_output_decides: bool = declare_added_key(
        False, description="The same for a positive result or an event, where another row is missing or indeterminate."
    )
    flow: Annotated[Literal["any_endpoint", "primary_endpoints"], CASE_INSENSITIVE] = declare_added_key(
        "any_endpoint",
        description="Whose rows the flow diagram counts as analysed. `primary_endpoints` by default in a new plan.",
        new_default=lambda plan, _: "primary_endpoints" if plan.has_secondary_inputs else "any_endpoint",
    )

    @model_validator(mode="after")
    def _validate_join_column(self) -> Self:
        if self.labels and not self.join_column:
            raise ValueError(
                f"The labels are joined on `{self.labels.per}`, which is not given. "
                "Add `id: COLUMN`, or `cluster: COLUMN` with `per: cluster` under `labels`."
            )
        return self

    @property
    def join_column(self) -> str | None:
        return self.cluster if self.labels and self.labels.per == "cluster" else self.id

    @property
    def is_clustered(self) -> bool:
        """Whether the analysed rows may share a subject."""
        return self.cluster is not None and self.roll_up is None
