"""All documents of an output directory."""

from collections.abc import Iterator

from planlock.document.model import Document, Paper
lazy from planlock.document.pdf_process import start_pdf_process
lazy from planlock.document.render import Renderer
lazy from planlock.document.spreadsheet import to_csv
lazy from planlock.document.word.writer import render_word_document, render_word_tables

HTML_FILE, PDF_FILE, WORD_FILE, WORD_TABLES_FILE = "report.html", "report.pdf", "report.docx", "tables/tables.docx"
SYSTEM_DEPENDENT_FILES = (PDF_FILE, WORD_FILE)
"""Their bytes depend on the system's fonts and rasteriser, and they are not written if a font is missing."""


def render_files(document: Document, paper: Paper) -> Iterator[tuple[str, bytes]]:
    """Each file with its path in the output directory. `SYSTEM_DEPENDENT_FILES` come last."""
    renderer = Renderer(document, paper)
    with start_pdf_process() as submit_pdf:
        wait_for_pdf = submit_pdf(*renderer.render_print_html())
        for number, table in enumerate(document.tables, start=1):
            yield f"tables/{number:02}-{table.id}.csv", to_csv(table, document)
        yield WORD_TABLES_FILE, render_word_tables(document, paper)
        for number, (name, svg) in enumerate(renderer.svgs.items(), start=1):
            yield f"figures/{number:02}-{name}.svg", svg.encode()
        yield HTML_FILE, renderer.render_html()
        yield WORD_FILE, render_word_document(document, paper)
        yield PDF_FILE, wait_for_pdf()
