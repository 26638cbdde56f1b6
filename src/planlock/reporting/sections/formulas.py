"""The origin of each tested method, and the formula of every interval method with a step of planlock's own."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from planlock.catalogue.methods import get_methods
from planlock.catalogue.metrics import METRICS
from planlock.catalogue.specs import Method, MethodSelector
from planlock.document.blocks import Paragraph
from planlock.narrative import outline
from planlock.narrative.outline import ResultPart, Subsection
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.series import list_series
from planlock.protocol.plan import choose_method
from planlock.reporting.sections.diagnostics import list_tested_origins, substitute_terms
from planlock.reporting.sections.methods import list_planned_methods
from planlock.results.diagnostics import MethodOrigin
from planlock.results.results import Results
from planlock.results.views import list_view_results

_PROSE = ProseTemplate("diagnostics")
_SUBSECTION = Subsection(outline.STATISTICAL_METHODS, 45, "formulas", "Origins and formulas of the intervals")
# A shorter passage is repeated, since a reference to it would save little.
_MIN_SHARED_LENGTH = 120


def _iter_descriptive_methods(results: Results) -> Iterator[Method]:
    """Yield the methods of the accuracy tables, the tables of risk bands and the FROC bands of one view."""
    data = results.plan.data
    for descriptives in (series.descriptives for series in list_series(results)):
        estimates = [*descriptives.accuracy.items(), *descriptives.worst_case.items()]
        for band in descriptives.bands.bands if descriptives.bands else ():
            estimates += [("band_risk", band.risk), ("band_likelihood_ratio", band.likelihood_ratio)]
        for metric_name, estimate in estimates:
            selector = MethodSelector(METRICS[metric_name].family, data.is_clustered, weighted=data.is_weighted)
            yield get_methods(selector)[estimate.method]
    band_titles = {summary.band_method for summary in results.detection}
    for readers in (None, "random") if band_titles else ():
        method = choose_method(MethodSelector("froc", True, readers=readers), None)
        if method.title in band_titles:
            yield method


def _list_origins(results: Results) -> list[tuple[str, MethodOrigin]]:
    """Return each method's title and origin once, starting with those of the tested hypotheses."""
    methods = list_planned_methods(results.plan)
    for _, view_results in list_view_results(results):
        methods += _iter_descriptive_methods(view_results)
    origins = list_tested_origins(results)
    for method in methods:
        kind, implementation, formula = method.origin.kind, method.origin.implementation, method.origin.formula
        if formula:
            origin = MethodOrigin(kind=kind, implementation=implementation or None, formula=formula)
            origins.append((method.title, origin))
    return list(dict.fromkeys(origins))


def extract_shared_passages(formulas: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return `formulas` with a numbered reference for each passage that several contain, and those passages."""
    sentence_lists = [re.split(r"(?<=\.) (?=[A-Z])", formula) for formula in formulas]

    def find_formula_indices(sentence: str) -> list[int]:
        return [index for index, sentences in enumerate(sentence_lists) if sentence in sentences]

    numbers: dict[str, int] = {}
    shortened_formulas = []
    for sentences in sentence_lists:
        parts = []
        for indices, group in groupby(sentences, find_formula_indices):
            passage = " ".join(group)
            if len(indices) > 1 and len(passage) >= _MIN_SHARED_LENGTH:
                passage = f"Definition {numbers.setdefault(passage, len(numbers) + 1)} applies."
            parts.append(passage)
        shortened_formulas.append(" ".join(parts))
    return shortened_formulas, list(numbers)


def _build_formulas(results: Results) -> Iterator[Paragraph]:
    plan, origins = results.plan, _list_origins(results)
    formulas, passages = extract_shared_passages(
        [substitute_terms(plan, origin.formula or "") for _, origin in origins]
    )
    for (title, origin), formula in zip(origins, formulas, strict=True):
        yield _PROSE.render_paragraph("origin", title=substitute_terms(plan, title), origin=origin, formula=formula)
    for number, passage in enumerate(passages, 1):
        yield _PROSE.render_paragraph("definition", lead=f"Definition {number}.", formula=passage)


PARTS = (ResultPart(_SUBSECTION, _build_formulas),)
