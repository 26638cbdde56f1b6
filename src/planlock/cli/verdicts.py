"""Print the summary of hypothesis tests."""

from rich import box
from rich.table import Column, Table
from rich.text import Text

from planlock.cli.terminal import stdout
from planlock.document import formats
from planlock.narrative.post_hoc import get_endpoint_post_hoc_label
from planlock.narrative.quantities import build_verdict_cell, list_endpoint_quantities
from planlock.reporting.sections.diagnostics import describe_diagnostics
from planlock.reporting.sections.outcome import collect_notices, describe_outcome, describe_verdict_counts
from planlock.results.results import Results

_STYLES = {"met": "bold green", "not-met": "bold red", "open": "bold yellow"}


def show_verdicts(results: Results) -> None:
    numeric_columns = (
        Column(title, justify="right", no_wrap=True) for title in ("Estimate", "CI", "Level", "Goal/margin")
    )
    columns = Column("Endpoint", overflow="fold"), *numeric_columns, Column("Result", min_width=9)
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for quantity in list_endpoint_quantities(results):
        verdict, post_hoc_label = (
            build_verdict_cell(quantity.finding),
            get_endpoint_post_hoc_label(results, quantity.name),
        )
        table.add_row(
            Text(formats.strip_control_characters(quantity.name) + (f" ({post_hoc_label})" if post_hoc_label else "")),
            quantity.estimate,
            quantity.interval,
            formats.format_confidence_level(quantity.finding.confidence),
            "\n".join(filter(None, [quantity.goal.text, quantity.goal.detail])),
            Text(", ".join(filter(None, [verdict.text, verdict.detail])), _STYLES.get(verdict.style, "")),
        )
    for heading, text in collect_notices(results).items():
        stdout.print(heading, text, style="bold yellow")
    stdout.print(table, soft_wrap=False)
    for line in describe_diagnostics(results):
        stdout.print(Text(line), soft_wrap=False)
    stdout.print(describe_outcome(results), style="bold")
    stdout.print(*describe_verdict_counts(results), soft_wrap=False)
