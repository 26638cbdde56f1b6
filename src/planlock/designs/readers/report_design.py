"""The observed reading design of a reader study."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from planlock.designs.readers.report_results import PROSE
from planlock.document import formats
from planlock.document.blocks import Block, Row, Table, build_columns
from planlock.narrative.terms import get_terms
from planlock.results.results import Results


def build_design_blocks(results: Results) -> Iterator[Block]:
    """Yield the observed design, with a table unless it is fully crossed."""
    plan, blocks = results.plan, results.reading_blocks
    if not blocks:
        return
    reader_count, case_count = sum(len(block.readers) for block in blocks), sum(block.cases for block in blocks)
    read_count = sum(sum(block.reads) for block in blocks)
    crossed_count = reader_count * case_count * len(blocks[0].reads)
    yield PROSE.render_paragraph(
        "observed_design",
        plan,
        read_count=read_count,
        crossed_count=crossed_count,
        block_count=len(blocks),
        has_crossed_blocks=all(min(block.reads) == len(block.readers) * block.cases for block in blocks),
    )
    if read_count == crossed_count:
        return
    case = get_terms(plan).subject
    cases_title = formats.format_sentence_case(case.plural)
    read_titles = [f"Reads, {name}" for name in plan.arms.names] if plan.arms else ["Reads"]
    columns = build_columns(
        "Readers", cases_title, f"{cases_title} per reader", f"Readers per {case.singular}", *read_titles
    )
    rows: list[Row] = [
        [
            _format_reader_numbers(block.readers),
            formats.format_count(block.cases),
            _format_range(*block.cases_per_reader),
            _format_range(*block.readers_per_case),
            *map(formats.format_count, block.reads),
        ]
        for block in blocks
    ]
    yield Table("reading-design", "Reading design", columns, rows, [PROSE.render_text("reading_blocks", plan)])


def _format_range(minimum: int, maximum: int) -> str:
    return f"{minimum:,}" if minimum == maximum else f"{minimum:,}–{maximum:,}"


def _format_reader_numbers(numbers: Sequence[int]) -> str:
    """Return increasing `numbers` with each consecutive run as a range, such as "1–3, 7"."""
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda item: item[1] - item[0]))
    return ", ".join(_format_range(run[0], run[-1]) for run in runs)
