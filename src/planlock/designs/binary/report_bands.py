"""The definition of each model's risk bands, and the table of their observed risks."""

from collections.abc import Iterator
from itertools import pairwise

from planlock.catalogue.methods import get_methods
from planlock.catalogue.metrics import METRICS
from planlock.catalogue.specs import MethodSelector
from planlock.document import formats
from planlock.document.blocks import Paragraph, Row, Table, build_columns
from planlock.narrative import outline
from planlock.narrative.outline import PlanPart, ResultPart
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.series import list_series
from planlock.narrative.terms import get_terms
from planlock.protocol.bands import Bands
from planlock.protocol.plan import Plan
from planlock.results.bands import BandEstimate, RiskBand
from planlock.results.results import Results

_PROSE = ProseTemplate("designs/bands")


def _format_ranges(bands: Bands) -> dict[str, str]:
    """Return the outputs that each band holds, by its name."""
    cuts = [formats.format_exact(cut) for cut in bands.cuts]
    ranges = [f"< {cuts[0]}", *(f"{low} to < {high}" for low, high in pairwise(cuts)), f"≥ {cuts[-1]}"]
    return dict(zip(bands.names, ranges, strict=True))


def _build_definitions(plan: Plan) -> Iterator[Paragraph]:
    for name, model in plan.models.items():
        if model.bands:
            bands = [f"{band} ({text})" for band, text in _format_ranges(model.bands).items()]
            yield _PROSE.render_paragraph("definition", plan, name=name, bands=bands)


def _build_band_row(band: RiskBand, range_text: str) -> Row:
    risk, ratio = band.risk, band.likelihood_ratio
    notation = formats.Notation(formats.choose_interval_decimals(ratio.estimate, ratio.lower, ratio.upper))
    return [
        band.name,
        range_text,
        f"{band.positive:,}/{band.positive + band.negative:,}",
        formats.PERCENT(risk.estimate),
        formats.PERCENT.format_interval(risk.lower, risk.upper),
        notation(ratio.estimate),
        notation.format_interval(ratio.lower, ratio.upper),
    ]


def _get_method_title(plan: Plan, metric_name: str, estimate: BandEstimate) -> str:
    selector = MethodSelector(METRICS[metric_name].family, plan.data.is_clustered, weighted=plan.data.is_weighted)
    return get_methods(selector)[estimate.method].title


def _build_tables(results: Results) -> Iterator[Table]:
    plan = results.plan
    interval_title = f"{formats.format_confidence_level(plan.testing.confidence)} CI"
    titles = ("Band", "Output", "n/N", "Observed risk", interval_title, "Likelihood ratio", interval_title)
    for series in list_series(results):
        summary, bands = series.descriptives.bands, series.model.bands
        if not (summary and bands):
            continue
        ranges, trend = _format_ranges(bands), summary.trend
        rows = [_build_band_row(band, ranges[band.name]) for band in summary.bands]
        methods_note = _PROSE.render_text(
            "methods",
            plan,
            risk_method=_get_method_title(plan, "band_risk", summary.bands[0].risk),
            ratio_method=_get_method_title(plan, "band_likelihood_ratio", summary.bands[0].likelihood_ratio),
        )
        trend_note = _PROSE.render_text(
            "trend",
            plan,
            trend=trend,
            statistic=formats.format_decimal(trend.statistic, 2),
            p_value=formats.format_p_value(trend.p_value),
            reason=get_terms(plan).unit.substitute_rows(trend.reason or ""),
        )
        caption = f"Observed risk by risk band ({series.label})"
        yield Table(f"risk-bands-{series.id}", caption, build_columns(*titles), rows, [methods_note, trend_note])


DEFINITION_PART = PlanPart(outline.MODELS, _build_definitions, check_heading="Models")
TABLE_PART = ResultPart(outline.MODEL_OUTPUTS, _build_tables)
