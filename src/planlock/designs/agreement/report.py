"""Report content of a method comparison."""

from collections.abc import Iterator
from functools import partial
from typing import override

from planlock.catalogue.agreement import CORRELATION_FAMILIES, PASSING_BABLOK_FAMILIES
from planlock.designs.agreement.report_figures import (
    draw_difference_plot,
    draw_percent_difference_plot,
    draw_regression_plot,
    format_line_label,
)
from planlock.designs.continuous.report import ContinuousReporter
from planlock.document.blocks import FULL_WIDTH, Figure, Paragraph
from planlock.document.figures.plots import compute_size_with_legend
from planlock.narrative import outline
from planlock.narrative.outline import PlanPart, ResultPart, Subsection
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.series import list_series
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.results.results import Results

_PROSE = ProseTemplate("designs/agreement")
_PLOTS = Subsection(outline.RESULTS, 56, "method-comparison", "Difference and regression plots")


def _build_methods_paragraph(plan: Plan) -> Iterator[Paragraph]:
    families = {endpoint.spec.family for endpoint in plan.endpoints.values()}
    yield _PROSE.render_paragraph(
        "methods",
        plan,
        lead="Method comparison.",
        has_limits="agreement_limit" in families,
        has_deming="deming" in families,
        has_passing_bablok=not families.isdisjoint(PASSING_BABLOK_FAMILIES),
        has_correlation=not families.isdisjoint(CORRELATION_FAMILIES),
        has_tolerance=any(endpoint.tolerance for endpoint in plan.endpoints.values()),
    )


def _list_limit_intervals(results: Results, model_name: str) -> list[tuple[float, float]]:
    """Return the confidence intervals of the model's planned limits of agreement on all rows."""
    return [
        (finding.lower, finding.upper)
        for name, endpoint in results.plan.endpoints.items()
        if endpoint.spec.family == "agreement_limit" and endpoint.model_names == [model_name]
        if not (endpoint.where or results.plan.arms)
        for finding in [results.endpoints[name]]
        if finding.lower is not None and finding.upper is not None
    ]


def _build_plots(results: Results) -> Iterator[Figure]:
    for series in list_series(results):
        agreement = series.descriptives.agreement
        if not agreement:
            continue
        intervals = _list_limit_intervals(results, series.model_name)
        note = _PROSE.render_text("difference_plot", results.plan, count=agreement.rows, has_intervals=bool(intervals))
        draw = partial(draw_difference_plot, agreement, intervals)
        yield Figure(f"differences-{series.id}", f"Difference plot ({series.label}).", draw, (FULL_WIDTH, 3.1), note)
        size = compute_size_with_legend(["Identity", *map(format_line_label, agreement.lines)])
        draw, note = partial(draw_regression_plot, agreement), _PROSE.render_text("regression_plot", results.plan)
        yield Figure(f"regression-{series.id}", f"Regression plot ({series.label}).", draw, size, note)
        if agreement.mean_edges[0] >= 0:
            caption, note = f"Percent difference plot ({series.label}).", _PROSE.render_text("percent_plot")
            yield Figure(
                f"percent-differences-{series.id}",
                caption,
                partial(draw_percent_difference_plot, agreement),
                size,
                note,
            )


class AgreementReporter(ContinuousReporter):
    plan_parts = (
        *ContinuousReporter.plan_parts,
        PlanPart(outline.ESTIMATION, _build_methods_paragraph, "Method comparison"),
    )
    result_parts = (ResultPart(_PLOTS, _build_plots),)

    @override
    def describe_simulated_outputs(self, plan: Plan, endpoint: Endpoint) -> str:
        return _PROSE.render_text("simulated_pairs", plan)
