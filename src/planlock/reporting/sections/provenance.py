"""The integrity of the plan, the history of the study, and how to reproduce its results."""

from collections.abc import Iterator

from planlock.document import formats
from planlock.document.blocks import Block, Code, Fact, Facts, Paragraph
from planlock.narrative import outline
from planlock.narrative.outline import ResultPart
from planlock.narrative.prose import ProseTemplate
from planlock.reporting.evidence import INTEGRITY_LEVELS, build_history_tables
from planlock.results.results import Results

_PROSE = ProseTemplate("appendices")


def _build_amendment_summary(results: Results) -> Iterator[Paragraph]:
    if results.evidence:
        yield _PROSE.render_paragraph("amendments", amendments=results.evidence.versions[1:])


def _build_integrity(results: Results) -> Iterator[Block]:
    if results.evidence:
        level = INTEGRITY_LEVELS[results.evidence.level]
        yield _PROSE.render_paragraph(
            "integrity", lead=f"{level.title}.", level=level, levels=INTEGRITY_LEVELS.values()
        )
        yield _PROSE.render_paragraph("safeguards", results.plan, lead="Safeguards.", safeguards=results.plan.evidence)
    else:
        yield _PROSE.render_paragraph("no_lock")
    yield Facts(list(_build_digest_facts(results)))


def _build_digest_facts(results: Results) -> Iterator[Fact]:
    provenance = results.provenance
    yield Fact("Plan SHA-256", Code(results.plan_sha256))
    for file in results.data_files:
        yield Fact(f"{file.role.partition(':')[0].capitalize()} file", file.description or file.name)
        if file.sha256 != results.data_sha256:
            yield Fact("File SHA-256", Code(file.sha256))
    covers_more_files = len(results.data_files) == 1 and results.data_files[0].sha256 != results.data_sha256
    scope = _PROSE.render_text("data_digest_scope") if covers_more_files else ""
    yield Fact("Data SHA-256", [Code(results.data_sha256), f" {scope}".rstrip()])
    if results.post_hoc and results.post_hoc.new_data:
        yield Fact("Original data", Code(results.post_hoc.original.data_sha256))
    yield Fact("Run", formats.format_timestamp(provenance.run_at))
    yield Fact("Software", ", ".join(f"{name} {version}" for name, version in provenance.versions.items()))


def _build_history(results: Results) -> Iterator[Block]:
    evidence = results.evidence
    if not evidence:
        return
    events = [entry.event for entry in evidence.log]
    yield _PROSE.render_paragraph(
        "history",
        evidence=evidence,
        run_number=events.count("run_started"),
        unfinished_count=events.count("run_started") - 1 - events.count("run_finished"),
        data_set_count=len({entry.data_sha256 for entry in evidence.log if entry.event == "data_opened"}),
        late_count=sum(attestation.standing == "late" for attestation in evidence.attestations),
    )
    yield from build_history_tables(evidence)


def _build_reproduction(results: Results) -> Iterator[Paragraph]:
    if not results.evidence:
        return
    kinds = {attestation.kind for attestation in results.evidence.attestations}
    is_option_needed = {
        "--labels FILE": any(file.role == "labels" for file in results.data_files),
        "--original-data FILE": bool(results.post_hoc and results.post_hoc.new_data),
        "--signers YOUR_ALLOWED_SIGNERS": bool(kinds & {"signature", "release"}),
        "--roots YOUR_ROOT_CERTIFICATES": "time_stamp" in kinds,
        f"--digest {results.plan_sha256}": True,
    }
    options = [option for option, is_needed in is_option_needed.items() if is_needed]
    yield _PROSE.render_paragraph("reproduction")
    yield Paragraph(" \\\n  ".join(["planlock audit DIRECTORY --data FILE", *options]), style="command")


PARTS = (
    ResultPart(outline.PLAN_CHANGES, _build_amendment_summary),
    ResultPart(outline.INTEGRITY, _build_integrity, anchors=("provenance",)),
    ResultPart(outline.HISTORY, _build_history),
    ResultPart(outline.REPRODUCTION, _build_reproduction),
)
