"""The origin of each tested hypothesis's method, its conventional analysis, design effect and tipping point."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from planlock.catalogue.methods import get_methods
from planlock.document import formats
from planlock.document.blocks import Block, Cell, Row, Table, build_columns
from planlock.narrative import outline
from planlock.narrative.outline import ResultPart, Subsection
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.quantities import Quantity, get_target_quantity
from planlock.narrative.tables import Footnotes
from planlock.narrative.terms import get_terms
from planlock.protocol.claims import Target, group_claims_by_stage
from planlock.protocol.plan import Plan
from planlock.results.diagnostics import MethodDiagnostics, MethodOrigin
from planlock.results.results import Results

_PROSE = ProseTemplate("diagnostics")
_SUBSECTION = Subsection(outline.RESULTS, 45, "robustness", "Robustness of the tests")
_ORIGIN_LABELS = {"exact": "exact", "published": "published", "own": "planlock’s own"}


class _TestedQuantity(NamedTuple):
    target: Target
    quantity: Quantity
    diagnostics: MethodDiagnostics

    @property
    def origin_label(self) -> str:
        return _ORIGIN_LABELS[self.diagnostics.origin.kind]

    @property
    def conventional_interval(self) -> str:
        conventional = self.diagnostics.conventional
        return self.quantity.notation.format_interval(conventional.lower, conventional.upper) if conventional else ""

    def get_method_title(self, name: str) -> str:
        """Return the title of the method `name` for this quantity, or `name` if this release has no such method."""
        plan, endpoint = self.quantity.plan, self.quantity.endpoint
        is_contrast = self.quantity.is_contrast
        methods = get_methods(
            plan.get_contrast_selector(endpoint) if is_contrast else plan.get_method_selector(endpoint)
        )
        return methods[name].title if name in methods else name


def _list_tested_quantities(results: Results) -> list[_TestedQuantity]:
    targets = (claim.target for claims in group_claims_by_stage(results.plan).values() for claim in claims)
    quantities = {target: get_target_quantity(results, target) for target in targets}
    return [
        _TestedQuantity(target, quantity, quantity.finding.diagnostics)
        for target, quantity in quantities.items()
        if quantity.finding.diagnostics
    ]


def list_tested_origins(results: Results) -> list[tuple[str, MethodOrigin]]:
    """Return the title and the stored origin of the method of each tested hypothesis."""
    return [
        (tested.get_method_title(tested.quantity.finding.method), tested.diagnostics.origin)
        for tested in _list_tested_quantities(results)
    ]


def describe_diagnostics(results: Results) -> Iterator[str]:
    """Yield one line of plain text for each tested endpoint. Hypotheses in subgroups are left to the report."""
    for tested in _list_tested_quantities(results):
        if not tested.target.levels:
            yield formats.strip_control_characters(_PROSE.render_text("summary", results.plan, tested=tested))


def substitute_terms(plan: Plan, text: str) -> str:
    """Return `text`, from the catalogue, with the nouns of `plan` in place of "row" and "subject"."""
    terms = get_terms(plan)
    text = re.sub(r"\bsubject(s?)\b", lambda match: terms.subject.plural if match[1] else terms.subject.singular, text)
    return terms.unit.substitute_rows(text)


def _build_row(tested: _TestedQuantity, footnotes: Footnotes) -> Row:
    quantity, diagnostics = tested.quantity, tested.diagnostics
    conventional, clustering, tipping_point = (
        diagnostics.conventional,
        diagnostics.clustering,
        diagnostics.tipping_point,
    )
    planned_cell, conventional_cell = Cell(quantity.interval, tested.origin_label), Cell("")
    verdict = ""
    if conventional:
        remark = f"The {tested.get_method_title(conventional.method)}."
        conventional_cell = footnotes.annotate_cell(
            Cell(tested.conventional_interval), remarks=[substitute_terms(quantity.plan, remark)]
        )
        verdict = "Yes" if conventional.agrees else f"No: {'met' if conventional.met else 'not met'}"
    tipping_cell = Cell("")
    if tipping_point and tipping_point.subjects:
        tipping_cell = Cell(formats.format_count(tipping_point.subjects))
    elif tipping_point:
        tipping_cell = footnotes.annotate_cell(
            Cell(formats.NOT_AVAILABLE), remarks=[substitute_terms(quantity.plan, tipping_point.reason or "")]
        )
    return [
        Cell(quantity.title, " − ".join(level.name for level in tested.target.levels)),
        planned_cell,
        conventional_cell,
        verdict,
        f"{clustering.design_effect:.2f}" if clustering else "",
        formats.format_count(round(clustering.effective_size)) if clustering else "",
        tipping_cell,
    ]


def _build_diagnostics(results: Results) -> Iterator[Block]:
    plan, tested_quantities = results.plan, _list_tested_quantities(results)
    if not tested_quantities:
        return
    footnotes, level = Footnotes(plan), formats.format_confidence_level(plan.testing.confidence)
    rows = [_build_row(tested, footnotes) for tested in tested_quantities]
    columns = build_columns(
        "Endpoint",
        f"Planned {level} CI",
        f"Conventional {level} CI",
        "Same conclusion",
        "Design effect",
        "Effective N",
        "Tipping point",
    )
    all_diagnostics = [tested.diagnostics for tested in tested_quantities]
    yield _PROSE.render_paragraph("introduction", plan, tested_quantities=tested_quantities)
    notes = [_PROSE.render_text("table_note", plan, all_diagnostics=all_diagnostics), *footnotes.notes]
    yield Table("test-robustness", "Methods and robustness of the tests", columns, rows, notes).drop_empty_columns()


PARTS = (ResultPart(_SUBSECTION, _build_diagnostics),)
