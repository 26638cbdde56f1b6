"""results.json: the record of a run, of which every document is a view."""

from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from planlock.errors import UsageError
from planlock.protocol.plan import Plan
from planlock.results.claims import Finding
from planlock.results.data_files import FileRecord
from planlock.results.evidence import Evidence, PostHoc
from planlock.results.findings import Findings
from planlock.results.record import Record
from planlock.results.sizing import PlannedSize
from planlock.results.tabular import Row, build_data_frame, format_html_table

RESULTS_FILE = "results.json"


class Provenance(Record):
    data_file: str
    locked_at: datetime | None
    """Null in a rehearsal."""
    run_at: datetime
    versions: dict[str, str]


class Results(Findings):
    format: Literal[1] = 1
    plan_sha256: str
    data_sha256: str
    data_files: tuple[FileRecord, ...] = ()
    rehearsal: Literal["synthetic", "development"] | None = None
    """What a rehearsal ran on. A rehearsal has no lock and no evidence, and is not a study."""
    post_hoc: PostHoc | None = None
    """Null unless the plan or the data were changed once the test set was open."""
    evidence: Evidence | None = None
    planned_size: PlannedSize | None = None
    provenance: Provenance
    plan: Plan

    @property
    def release(self) -> str | None:
        """The planlock version that wrote these results."""
        return self.provenance.versions.get("planlock")

    def list_rows(self) -> list[Row]:
        """Return one row for each endpoint, overall and then in each subgroup level."""
        groups: list[tuple[str | None, str | None, dict[str, Finding]]] = [(None, None, self.endpoints)]
        for subgroup, subgroup_finding in self.subgroups.items():
            groups += [(subgroup, level, findings) for level, findings in subgroup_finding.levels.items()]
        return [
            {"endpoint": name, "subgroup": subgroup, "level": level, **finding.to_row()}
            | {key: getattr(finding, key) for key in ("p_value", "p_adjusted", "verdict", "supports_claim")}
            for subgroup, level, findings in groups
            for name, finding in findings.items()
        ]

    def to_pandas(self) -> Any:
        return build_data_frame(self.list_rows())

    def _repr_html_(self) -> str:
        caption = self.plan.study.title
        if self.rehearsal:
            caption += f" (dry run on {self.rehearsal} data)"
        elif self.post_hoc:
            caption += " (with post hoc changes)"
        if self.evidence and self.evidence.already_seen:
            caption += " (data already seen)"
        return format_html_table(self.list_rows(), caption)


def read_results(output_directory: Path) -> tuple[Results, bytes]:
    """Return the results in `output_directory`, with the bytes that they were parsed from."""
    path = output_directory / RESULTS_FILE
    try:
        content = path.read_bytes()
        return Results.model_validate_json(content), content
    except OSError as error:
        raise UsageError(f"{path} cannot be read ({error.strerror}). Name the directory that `run` wrote.") from error
    except ValidationError as error:
        first_error = error.errors()[0]
        key = ".".join(map(str, first_error["loc"]))
        error_summary = f"{key}: {first_error['msg']}" if key else first_error["msg"]
        raise UsageError(
            f"{path} is damaged, or from a later release ({error_summary}). Restore it from a copy."
        ) from error
