"""`planlock plan`."""

from contextlib import nullcontext
from pathlib import Path

from planlock.document.model import Paper
from planlock.errors import ProtocolError, UsageError
from planlock.files import StrPath, compute_sha256, write_file_atomically
from planlock.locking.store import get_lock_directory, get_plan_file_name, serialize_plan
from planlock.locking.verified import load_lock_if_exists
from planlock.parallel import preload_workers
from planlock.plan_checks.load import read_protocol
from planlock.plan_checks.warnings import collect_plan_warnings
from planlock.plan_checks.warnings.planning import collect_power_warnings
from planlock.planning.sizes import StudySizer
from planlock.protocol.plan import Plan
from planlock.provenance.history import History
from planlock.results.sizing import Simulation, Sizing
from planlock.synthetic.assumptions import CannotPlanError
from planlock.workflow.lock import build_stored_plan, resolve_protocol
from planlock.workflow.output import validate_paths_absent
lazy from planlock.document.render import Renderer
lazy from planlock.planning.simulate import create_study_generator, simulate_studies
lazy from planlock.reporting.analysis_plan import build_analysis_plan
lazy from planlock.reporting.author_text import get_author_text_path, read_author_text

PLAN_FILE_NAMES = ("plan.json", "plan.html", "plan.pdf")
_MONTE_CARLO_ERROR = 0.01
MAX_STUDY_COUNT = 1_000_000
MAX_SIMULATED_SUBJECT_COUNT = 1_000_000


def plan(
    protocol: StrPath,
    *,
    out: StrPath | None = None,
    simulate: bool = False,
    studies: int = 2000,
    seed: int = 0,
    dask: str | None = None,
    paper: Paper = "letter",
) -> Sizing:
    """Sizes a study from its assumptions. It reads no test data, and locks nothing.

    Args:
        protocol: The protocol's path.
        out: A directory for the analysis plan, as `plan.pdf`, `plan.html` and the `plan.json` that its digest is of.
        simulate: Also analyses `studies` synthetic studies as assumed, and as many at each margin.
        studies: How many to simulate in each setting.
        seed: Fixes the simulation. The sizes do not depend on it.
        dask: The address of a Dask scheduler to simulate on.
        paper: The paper size of the PDF.
    """
    path = Path(protocol)
    if out:
        validate_paths_absent(Path(out), PLAN_FILE_NAMES)
    if not (100 <= studies <= MAX_STUDY_COUNT and seed >= 0):
        raise UsageError(f"`--studies` must be from 100 to {MAX_STUDY_COUNT:,}, and `--seed` must not be negative.")
    written = read_protocol(path)
    with preload_workers("planlock.planning.simulate") if simulate and not dask else nullcontext():
        sizing = StudySizer(resolve_protocol(written, path)).build_sizing(curves=bool(out))
    simulation = _run_simulation(sizing, studies, seed, dask) if simulate else None
    sizing = sizing.model_copy(update={"simulation": simulation, "warnings": _collect_warnings(sizing)})
    return _write_plan_documents(sizing, written, path, Path(out), paper) if out else sizing


def _collect_warnings(sizing: Sizing) -> tuple[str, ...]:
    """Return the warnings of `check`, and those on endpoints that `sample_size.subjects` leaves underpowered."""
    powers = {name: size.power for name, size in sizing.endpoints.items() if size.power is not None}
    return (*collect_plan_warnings(sizing.plan), *collect_power_warnings(sizing.plan, powers, _MONTE_CARLO_ERROR))


def _run_simulation(sizing: Sizing, studies: int, seed: int, dask: str | None) -> Simulation:
    try:
        assumed = create_study_generator(sizing.plan)
        if not sizing.enrolled or sizing.enrolled > MAX_SIMULATED_SUBJECT_COUNT:
            reasons = [f"Endpoint `{name}`: {size.reason}\n" for name, size in sizing.endpoints.items() if size.reason]
            raise CannotPlanError(
                f"{''.join(reasons)}Give `sample_size.subjects`, at most {MAX_SIMULATED_SUBJECT_COUNT:,}."
            )
    except CannotPlanError as error:
        raise ProtocolError(f"This plan cannot be simulated.\n{error}") from error
    return simulate_studies(assumed, sizing.enrolled, studies, seed, dask)


def _write_plan_documents(
    sizing: Sizing, written: Plan, protocol: Path, output_directory: Path, paper: Paper
) -> Sizing:
    lock = load_lock_if_exists(get_lock_directory(protocol))
    if lock and not lock.get_protocol_changes(written):
        stored, content = lock.plan, lock.files[get_plan_file_name(lock.version)]
        standing = f"Locked as version {lock.version}."
    else:
        stored = build_stored_plan(written, protocol)
        content = serialize_plan(stored)
        standing = (
            f"Not locked when this was written. {'Amending' if lock else 'Locking'} it unchanged gives this digest."
        )
    if lock and (evidence := History(lock, lock.log).build_evidence()).opened_at:
        late = stored is not lock.plan or evidence.versions[-1].after_opening
        standing += f" The test set was opened on {evidence.opened_at:%Y-%m-%d}"
        standing += ", before this version: it is not a pre-specified plan." if late else ", before this was printed."
    sizing = sizing.model_copy(update={"plan": stored, "plan_sha256": compute_sha256(content)})
    rendering = Renderer(build_analysis_plan(sizing, standing, read_author_text(get_author_text_path(protocol))), paper)
    for name, file in zip(PLAN_FILE_NAMES, (content, rendering.render_html(), rendering.render_pdf()), strict=True):
        write_file_atomically(output_directory / name, file)
    return sizing
