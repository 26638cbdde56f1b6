"""Tables whose records each belong to one row of the test set. They are part of the test set."""

from typing import ClassVar

from pydantic import Field

from planlock.protocol.scalars import Text
from planlock.protocol.section import Section


class ChildTableSource(Section):
    """A section that can name a child table. Every such file is hashed, bound and packaged with `data.file`."""

    kind: ClassVar[str]
    """What the records are, in the plural."""

    file: Text | None = Field(None, description="The table, relative to the protocol. It is part of the test set.")
    sheet: Text | None = Field(None, description="Its sheet, where a workbook has several that could be meant.")

    @property
    def role(self) -> str:
        """The key of the file's digest in the log and in the results."""
        return f"{self.kind}:{self.file}"
