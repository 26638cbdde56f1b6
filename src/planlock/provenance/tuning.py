"""Choose thresholds on tuning data, and keep those data disjoint from the test set."""

from pathlib import Path

from planlock.errors import DataError, LockError, ProtocolError
from planlock.protocol.child_files import list_child_tables
from planlock.protocol.operating_point import OperatingPoint, Tuned
from planlock.protocol.plan import Plan
lazy from planlock.cohort.identifiers import read_identifiers
lazy from planlock.cohort.tuning import load_tuning_rows
lazy from planlock.stats.sizing.threshold import choose_threshold
lazy from planlock.tables.source import DataFiles, open_data_file


def is_test_set(path: Path, plan: Plan, protocol_directory: Path) -> bool:
    """Return whether `path` is, or links to, the plan's data file, labels file or a child table. No file is opened."""
    planned_paths = [protocol_directory / plan.data.file]
    if plan.data.labels:
        planned_paths.append(protocol_directory / plan.data.labels.file)
    planned_paths += [protocol_directory / str(source.file) for _, source in list_child_tables(plan)]
    return any(_is_same_file(path, planned_path) for planned_path in planned_paths)


def _is_same_file(first: Path, second: Path) -> bool:
    return first.resolve() == second.resolve() or (first.exists() and second.exists() and first.samefile(second))


def _get_tuning_rules(plan: Plan) -> dict[str, tuple[OperatingPoint, str]]:
    """Return, by model name, each operating point that has a rule, and the name of its tuning file."""
    points = {name: model.operating_point for name, model in plan.models.items()}
    return {name: (point, point.data) for name, point in points.items() if point and point.data}


def resolve_thresholds(plan: Plan, protocol_directory: Path) -> Plan:
    """Return `plan` with the threshold that each operating point's rule selects in its tuning file."""
    models = dict(plan.models)
    for name, (point, file_name) in _get_tuning_rules(plan).items():
        path = protocol_directory / file_name
        if is_test_set(path, plan, protocol_directory):
            raise ProtocolError(
                f"models.{name}.operating_point.data: {file_name} is the test set. A threshold that is chosen on the "
                "test set overestimates the model's performance. Name a file of other subjects."
            )
        tuned_point = _resolve_operating_point(plan, name, point, path)
        models[name] = models[name].model_copy(update={"operating_point": tuned_point})
    return plan.model_copy(update={"models": models})


def _resolve_operating_point(plan: Plan, model_name: str, point: OperatingPoint, path: Path) -> OperatingPoint:
    files = open_data_file(path, point.sheet)
    truth, scores = load_tuning_rows(files, plan, model_name)
    positive_count, negative_count = int(truth.sum()), int((~truth).sum())
    if not (positive_count and negative_count):
        raise DataError(
            f"{path}: A threshold needs positive and negative rows with a score from `{model_name}`, but there are "
            f"{positive_count:,} and {negative_count:,}. Add some."
        )
    chosen = choose_threshold(truth, scores, point.rule or "", point.target)
    if not chosen:
        raise DataError(f"{path}: No score of `{model_name}` gives a {point.rule} of {point.target:g}. Lower `target`.")
    sensitivity, specificity = chosen.true_positives / positive_count, chosen.true_negatives / negative_count
    if sensitivity + specificity <= 1 and not point.target:
        raise DataError(
            f"{path}: No score of `{model_name}` does better than chance. Check `positive_when` and the labels."
        )
    tuned = Tuned(
        sha256=files.sha256,
        positives=positive_count,
        negatives=negative_count,
        true_positives=chosen.true_positives,
        true_negatives=chosen.true_negatives,
    )
    return point.model_copy(update={"threshold": plan.models[model_name].sign * chosen.score, "tuned": tuned})


def get_tuning_digests(plan: Plan) -> set[str]:
    return {point.tuned.sha256 for point, _ in _get_tuning_rules(plan).values() if point.tuned}


def get_tuning_files(plan: Plan) -> list[str]:
    return list(dict.fromkeys(file_name for _, file_name in _get_tuning_rules(plan).values()))


def read_tuning_subjects(plan: Plan, protocol_directory: Path) -> set[str]:
    """Return the identifiers in the tuning files, or none if the plan has neither `cluster` nor `id`.

    Raise `LockError` if a file is missing or differs from its locked digest.
    """
    subjects: set[str] = set()
    column = plan.data.cluster or plan.data.id
    if not column:
        return subjects
    for point, file_name in _get_tuning_rules(plan).values():
        path = protocol_directory / file_name
        files = open_data_file(path, point.sheet) if path.exists() else None
        if not files or (point.tuned and files.sha256 != point.tuned.sha256):
            raise LockError(
                f"{path} is missing, or has changed since the lock. The run needs these tuning data to verify that "
                "the test set shares no subject with them. Restore the file, or amend the plan."
            )
        subjects |= read_identifiers(files, column, plan)
    return subjects


def validate_not_tuning_data(tuning_digests: set[str], files: DataFiles) -> None:
    if tuning_digests & set(files.digests.values()):
        raise DataError(
            f"{files.path} holds the data on which the threshold was chosen. The test set must be other data."
        )
