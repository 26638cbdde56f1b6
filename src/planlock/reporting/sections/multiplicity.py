"""The steps by which each family of hypotheses reached its verdicts."""

from collections.abc import Iterator

from planlock.document import formats
from planlock.document.blocks import Cell, Column, Group, Row, Table, build_columns
from planlock.narrative import outline
from planlock.narrative.outline import ResultPart
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.quantities import Quantity, build_verdict_cell, get_target_quantity
from planlock.protocol.claims import Target, group_claims_by_stage
from planlock.results.claims import ProcedureStep, StageFinding
from planlock.results.results import Results

_PROSE = ProseTemplate("results")
_PROCEDURE_TITLES = frozendict(
    all="co-primary",
    fixed_sequence="fixed sequence",
    graph="graphical procedure",
    benjamini_hochberg="Benjamini–Hochberg, exploratory",
)


def _build_decision_table(results: Results) -> Iterator[Table]:
    if sum(len(stage.steps) for stage in results.stages) < 2:
        return
    claims, has_bounds = group_claims_by_stage(results.plan), False
    rows: list[Row | Group] = []
    for stage in results.stages:
        targets = {str(claim.target): claim.target for claim in claims[stage.stage]}
        rows.append(Group(_format_stage_title(stage)))
        for step in stage.steps:
            quantity = get_target_quantity(results, targets[step.hypothesis])
            rows.append(_build_step_row(quantity, targets[step.hypothesis], step))
            has_bounds |= quantity.finding.simultaneous is not None
    columns = [*build_columns("Hypothesis", "p", "Local α", "Adjusted p", "Simultaneous bound"), Column("Result")]
    notes = [_PROSE.render_text("decisions", has_bounds=has_bounds)]
    yield Table("decisions", "Hypothesis tests, in the order of testing", columns, rows, notes).drop_empty_columns()


def _format_stage_title(stage: StageFinding) -> str:
    details = [f"α = {formats.format_exact(stage.alpha)}" if stage.opened else "not tested"]
    if len(stage.steps) > 1 or stage.exploratory:
        details.insert(0, _PROCEDURE_TITLES.get(stage.procedure, stage.procedure.capitalize()))
    return f"{stage.stage.removesuffix('s').capitalize()} family ({'; '.join(details)})"


def _build_step_row(quantity: Quantity, target: Target, step: ProcedureStep) -> Row:
    level_text = ""
    if target.levels:
        level_text = f"{target.levels[0].subgroup}: {' − '.join(level.name for level in target.levels)}"
    return [
        Cell(quantity.title, level_text),
        quantity.p_value,
        formats.format_alpha(step.level, step.p_value),
        quantity.p_adjusted,
        _format_simultaneous_bounds(quantity),
        build_verdict_cell(quantity.finding),
    ]


def _format_simultaneous_bounds(quantity: Quantity) -> str:
    bounds = quantity.finding.simultaneous
    if not bounds:
        return ""
    limits = ((">", bounds.lower), ("<", bounds.upper))
    text = " ".join(f"{sign} {quantity.notation(limit)}" for sign, limit in limits if limit is not None)
    return text or formats.NOT_AVAILABLE


PARTS = (ResultPart(outline.MULTIPLICITY, _build_decision_table),)
