"""Commands that render and package documents."""

from pathlib import Path
from typing import Annotated

import typer

import planlock
from planlock.cli.options import LabelsOption, OutputDirectoryArgument
from planlock.cli.terminal import stdout
from planlock.document.model import Paper

commands = typer.Typer()


@commands.command("report")
def write_report(
    output_directory: OutputDirectoryArgument,
    paper: Annotated[Paper | None, typer.Option(case_sensitive=False, help="Another paper size.")] = None,
) -> None:
    """Render the report again from results.json, without the data."""
    paths = planlock.report(output_directory, paper=paper)
    for location in sorted({path if path.parent == output_directory else path.parent for path in paths}):
        stdout.print(f"Wrote {location}")


@commands.command("listing")
def write_listing(
    output_directory: OutputDirectoryArgument,
    data: Annotated[Path, typer.Option(metavar="FILE", help="The test set that was analysed.")],
    out: Annotated[Path, typer.Option(metavar="FILE.csv", help="A new file outside DIR.")],
    labels: LabelsOption = None,
) -> None:
    """Write every record with its analysed values, exclusion reason and classification."""
    for path in planlock.listing(output_directory, out, data=data, labels=labels):
        stdout.print(f"Wrote {path}, which holds patient data.")


@commands.command("package")
def write_package(
    output_directory: OutputDirectoryArgument,
    out: Annotated[Path, typer.Option(metavar="FILE.zip", help="The archive to write.")],
    data: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Include this test set, which is patient data.")
    ] = None,
    labels: LabelsOption = None,
) -> None:
    """Write one archive for a reviewer: the output, the plan, pinned requirements and instructions."""
    path = planlock.package(output_directory, out, data=data, labels=labels)
    stdout.print(f"Wrote {path}, {'with' if data else 'without'} the test set.")
