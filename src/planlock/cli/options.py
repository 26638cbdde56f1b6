"""The arguments and options that commands in several modules share."""

from pathlib import Path
from typing import Annotated

import typer

from planlock.document.model import Paper


def validate_utf8_option(text: str | None) -> str | None:
    """Return `text`, which will be stored in the lock, unless it cannot be encoded as UTF-8."""
    if text and text.encode(errors="replace").decode() != text:
        raise typer.BadParameter("It is not valid UTF-8. Set the terminal to UTF-8, and type it again.")
    return text


ProtocolArgument = Annotated[Path, typer.Argument(metavar="PROTOCOL", help="The protocol, a YAML file.")]
OutputDirectoryArgument = Annotated[Path, typer.Argument(metavar="DIR", help="An output directory of `run`.")]

DaskOption = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Score masks on the Dask cluster there.")]
DataOption = Annotated[Path | None, typer.Option(metavar="FILE", help="The test set, if not where the plan says.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
LabelsOption = Annotated[Path | None, typer.Option(metavar="FILE", help="The file of labels, if not beside the data.")]
OutOption = Annotated[Path, typer.Option(metavar="DIR", help="A new directory for the results and the report.")]
PaperOption = Annotated[Paper, typer.Option(case_sensitive=False, help="The paper size.")]
ReportOption = Annotated[bool, typer.Option(help="Write the PDF, HTML, tables and figures.")]
