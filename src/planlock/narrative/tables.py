"""Cells, column headings and footnotes of tables of estimates."""

from collections.abc import Iterable
from dataclasses import replace
from statistics import mode
from string import ascii_lowercase

from planlock.document import formats
from planlock.document.blocks import Cell
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.quantities import Quantity
from planlock.narrative.terms import get_terms, parse_noun
from planlock.protocol.plan import Plan
from planlock.results.estimate import Estimate

_PROSE = ProseTemplate("table_notes")


def format_counts(estimate: Estimate) -> str:
    """Return "44/51" for a plain proportion, and otherwise the denominator alone."""
    return formats.format_count(estimate.n) if estimate.events is None else f"{estimate.events:,}/{estimate.n:,}"


def get_counts_heading(estimates: Iterable[Estimate]) -> str:
    return "N" if all(estimate.events is None for estimate in estimates) else "n/N"


def get_interval_heading(quantities: Iterable[Quantity]) -> str:
    """Return a heading such as "95% CI", for the most common confidence level."""
    return f"{mode(quantity.confidence_level for quantity in quantities)} CI"


def build_interval_cell(quantity: Quantity, heading: str) -> Cell:
    """Return the interval, with its confidence level if `heading` states another."""
    details = []
    if heading != f"{quantity.confidence_level} CI":
        details.append(f"{quantity.confidence_level} CI")
    # Where an exact test decides, the interval may disagree with the verdict.
    if quantity.finding.hypothesis and quantity.finding.hypothesis.test:
        details.append("descriptive")
    return Cell(quantity.interval, ", ".join(details))


class Footnotes:
    """The lettered footnotes of one table. Equal remarks share a letter."""

    def __init__(self, plan: Plan | None = None) -> None:
        """With a `plan`, stored remarks name its unit of analysis."""
        self._unit = get_terms(plan).unit if plan else parse_noun("row")
        self._letters: dict[str, str] = {}

    def annotate_cell(self, cell: Cell, estimate: Estimate | None = None, remarks: Iterable[str] = ()) -> Cell:
        """Return `cell` with a letter for each of `remarks` and for each remark that `estimate` stores."""
        remarks = list(remarks)
        if estimate:
            remarks += map(self._unit.substitute_rows, filter(None, [estimate.reason, *estimate.notes]))
            if estimate.resamples and estimate.resamples.undefined:
                remarks.append(_PROSE.render_text("undefined_resamples", resamples=estimate.resamples))
        letters = [self._letters.setdefault(remark, self._get_next_letter()) for remark in remarks]
        return replace(cell, text=cell.text + "".join(f"\u00a0[{letter}]" for letter in letters))

    def _get_next_letter(self) -> str:
        repeat_count, index = divmod(len(self._letters), len(ascii_lowercase))
        return ascii_lowercase[index] * (repeat_count + 1)

    @property
    def notes(self) -> list[str]:
        return [f"[{letter}] {remark}" for remark, letter in self._letters.items()]
