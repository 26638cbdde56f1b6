"""`planlock report` on the screening example, against WeasyPrint alone on the same HTML.

Target: at most twice WeasyPrint's time. planlock also reads the results, draws the figures, and writes the HTML, CSV
and Word files. WeasyPrint is handed finished markup, figures and fonts, and makes the same PDF/A.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from pypdf import PdfReader

import planlock
from benchmarks.measure import PLANLOCK_COMMAND, choose_size, measure_process_cost, print_table
from planlock.document.render import Renderer
from planlock.reporting.study_report import build_study_report
from tests.studies import ROOT

TARGET = 2
WEASYPRINT = """import sys, weasyprint
weasyprint.HTML(sys.argv[1]).write_pdf(sys.argv[2], pdf_variant="pdf/a-2b", full_fonts=True)"""


def run_benchmark():
    with tempfile.TemporaryDirectory() as scratch:
        directory = Path(shutil.copytree(ROOT / "protocols" / choose_size("screening", "wdbc"), Path(scratch, "study")))
        planlock.lock(directory / "protocol.yaml")
        results = planlock.run(directory / "protocol.yaml", directory / "out", report=False)
        report_cost = measure_process_cost(*PLANLOCK_COMMAND, "report", directory / "out")
        text = json.loads((directory / "out" / "report-inputs.json").read_bytes())["text"]
        markup, assets = Renderer(build_study_report(results, text)).render_print_html()
        for address, content in assets.items():
            (directory / address.removeprefix("asset:")).write_bytes(content)
        (directory / "alone.html").write_text(markup.replace("asset:", ""), encoding="utf-8")
        weasyprint_cost = measure_process_cost(
            sys.executable, "-c", WEASYPRINT, directory / "alone.html", directory / "alone.pdf"
        )
        pages = len(PdfReader(directory / "out" / "report.pdf").pages)
        assert pages == len(PdfReader(directory / "alone.pdf").pages)
    ratio = report_cost.seconds / weasyprint_cost.seconds
    print_table(
        ["Pages", "planlock report, s", "WeasyPrint alone, s", "Ratio", "Peak MB"],
        [[pages, report_cost.seconds, weasyprint_cost.seconds, ratio, report_cost.megabytes]],
    )
    return ratio <= TARGET
