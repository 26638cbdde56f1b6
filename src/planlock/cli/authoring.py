"""Commands for writing a protocol."""

import json
from pathlib import Path
from textwrap import TextWrapper
from typing import Annotated

import typer

import planlock
from planlock.cli.options import ProtocolArgument
from planlock.cli.terminal import stdout

commands = typer.Typer()

_MAX_TEXT_WIDTH = 100


@commands.command("check")
def check_protocol(
    protocol: ProtocolArgument,
    data: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Test this file's form, showing no outcome or score. This is logged."),
    ] = None,
    labels: Annotated[Path | None, typer.Option(metavar="FILE", help="The labels, if in a second file.")] = None,
    checklist: Annotated[bool, typer.Option("--checklist", help="List the unanswered checklist items.")] = False,
) -> None:
    """Validate a protocol, and describe its plan in sentences."""
    result = planlock.check(protocol, data=data, labels=labels)
    stdout.print(f"{protocol} is a valid plan: {result.plan.study.title}", style="bold green")
    if result.data:
        stdout.print(f"\nThe data fit the plan. Their SHA-256 is\n{result.data.sha256}", style="green")
        _print_section("How they were read", [file.description for file in result.data.files])
        stdout.print("\nThis check is in the study's log. It does not bind the plan to these data.")
        _print_section("Warnings", result.warnings, "yellow")
        return
    for heading, paragraphs in result.sentences.items():
        _print_section(heading, paragraphs)
    text_path = protocol.with_suffix(".text.yaml")
    if result.checklist_summary:
        hint = " `--checklist` lists the others." if result.unanswered and not checklist else ""
        stdout.print(f"\nThe report will answer {result.checklist_summary}.{hint}")
    if checklist:
        _print_section(f"To answer under these keys in {text_path} (which is not locked)", result.unanswered)
    _print_section("Warnings", result.warnings, "yellow")


def _print_section(heading: str, paragraphs: list[str], style: str = "") -> None:
    if paragraphs:
        stdout.print(f"\n{heading}", style=f"bold {style}")
    width = min(stdout.width, _MAX_TEXT_WIDTH)
    wrapper = TextWrapper(width, "  - ", "    ", break_long_words=False, break_on_hyphens=False)
    for paragraph in paragraphs:
        stdout.print(wrapper.fill(paragraph), style=style)


@commands.command("schema")
def print_schema() -> None:
    """Print the protocol's JSON Schema, for editors."""
    typer.echo(json.dumps(planlock.schema(), indent=2))
