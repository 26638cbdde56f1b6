"""Print a study's sample sizes."""

from planlock.cli.tables import show_table
from planlock.cli.terminal import stderr, stdout
from planlock.document.blocks import Code, Paragraph, to_spans
from planlock.document.formats import strip_control_characters
from planlock.reporting import sizes
from planlock.results.sizing import Sizing


def show_sizing(sizing: Sizing) -> None:
    for index, sentence in enumerate(sizes.describe_enrolment(sizing)):
        stdout.print(strip_control_characters(sentence), style=None if index else "bold", soft_wrap=False)
    simulated = sizes.build_simulation_tables(sizing.simulation) if sizing.simulation else ()
    for block in (*sizes.build_size_blocks(sizing), *sizes.build_subgroup_blocks(sizing), *simulated):
        if isinstance(block, Paragraph):
            text = "".join(f"`{span.text}`" if isinstance(span, Code) else str(span) for span in to_spans(block.text))
            stdout.print(strip_control_characters(f"{block.lead} {text}".strip()), soft_wrap=False)
        else:
            show_table(block)
    for warning in sizing.warnings:
        stderr.print(strip_control_characters(warning), style="yellow", soft_wrap=False)
