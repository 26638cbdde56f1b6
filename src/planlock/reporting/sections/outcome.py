"""The outcome of a study and the notices that qualify it, the same in the report and in the terminal."""

from collections import Counter
from collections.abc import Iterator

from planlock.narrative.post_hoc import has_post_hoc_analyses
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.quantities import build_verdict_cell
from planlock.results.claims import Finding
from planlock.results.results import Results

_PROSE = ProseTemplate("synopsis")


def get_banner(results: Results) -> str:
    """Return the warning for every page, table and figure, or ""."""
    if results.rehearsal:
        return "Rehearsal"
    return "Includes post hoc analyses" if has_post_hoc_analyses(results) else ""


def collect_notices(results: Results) -> dict[str, str]:
    """Return the notices that precede the outcome, by heading."""
    notices, evidence = {}, results.evidence
    if results.rehearsal:
        notices["Rehearsal."] = _PROSE.render_text("rehearsal", results=results)
    if evidence and evidence.already_seen:
        notices["Already seen."] = _PROSE.render_text("already_seen")
    latest = evidence.versions[-1] if evidence else None
    if latest and latest.after_opening and not (latest.after_results or results.post_hoc):
        notices["Amended before any result."] = _PROSE.render_text("administrative_amendment")
    if results.post_hoc:
        notices["Changed after the test set was opened."] = _PROSE.render_text(
            "post_hoc", post_hoc=results.post_hoc, has_changed_analyses=has_post_hoc_analyses(results)
        )
    return notices


def describe_outcome(results: Results) -> str:
    return _PROSE.render_text("outcome", results=results, post_hoc=results.post_hoc)


def describe_verdict_counts(results: Results) -> Iterator[str]:
    """Yield one sentence for each family of hypotheses, which counts its verdicts."""
    families: dict[str, list[Finding]] = {"primary": [], "secondary": [], "subgroup": []}
    for name, finding in results.endpoints.items():
        families.setdefault(results.plan.endpoints[name].role, []).append(finding)
    for subgroup in results.subgroups.values():
        families["subgroup"] += subgroup.contrasts
        families["subgroup"] += [finding for findings in subgroup.levels.values() for finding in findings.values()]
    is_after_change = has_post_hoc_analyses(results)
    for family, findings in families.items():
        counts = Counter(build_verdict_cell(finding).text for finding in findings if finding.verdict)
        if counts:
            sentence = _PROSE.render_text("verdict_counts", family=family, counts=counts)
            yield f"After the change, {sentence[0].lower()}{sentence[1:]}" if is_after_change else sentence
            is_after_change = False
