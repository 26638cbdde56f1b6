"""Guesses the role of each column of a development table, for a draft protocol.

It reads how values are distributed within a column, and never how a model's output relates to the reference.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from planlock.errors import DataError
from planlock.protocol.scalars import normalize_label
from planlock.stats.statistic import FloatArray
from planlock.tables.cells.column import Column
from planlock.tables.data_file import DataFile
from planlock.tables.parsers import read_sheet
from planlock.text import quote_for_message

MAX_LEVEL_COUNT = 12
_MISSING_SPELLINGS = {"na", "n/a", "<na>", "nan", "null", ".", "?"}
_SUBJECT_WORDS = {"patient", "subject", "participant", "person", "mrn", "pid", "pat", "usubjid", "subjid", "patientid"}
_IDENTIFIER_WORDS = {"id", "uid", "uuid", "file", "filename", "path", "accession", "case", "image", "exam", "study"}
_TRUTH_WORDS = {"truth", "true", "reference", "gold", "gt", "label"}
_REFERENCE_WORDS = _TRUTH_WORDS | {"diagnosis", "outcome", "target", "disease"}
_REFERENCE_WORDS |= {"y", "dx", "ref", "finding", "pathology", "biopsy", "histology", "class", "grade", "actual"}
_SUBGROUP_WORDS = {"sex", "gender", "age", "race", "ethnicity", "site", "hospital", "centre", "center", "country"}
_SUBGROUP_WORDS |= {"scanner", "vendor", "manufacturer", "view", "laterality", "fold", "split", "version", "bmi"}
_KEY_WORDS = {"id", "uid", "uuid", "no", "nr", "num", "number", "code", "key", "name", "hash"}
_OUTPUT_WORDS = {"score", "prob", "probability", "proba", "risk", "pred", "prediction", "predicted", "logit", "output"}
_OUTPUT_WORDS |= {"ai", "model", "confidence"}


@dataclass(frozen=True)
class ColumnProfile:
    name: str
    texts: Sequence[str]
    """One for each row, and empty where the value is missing."""
    numbers: FloatArray
    """NaN where a cell is not a number."""
    levels: Sequence[str]
    """The distinct values in sorted order, with one spelling of each."""

    @property
    def words(self) -> set[str]:
        return {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", self.name)}

    @property
    def missing_count(self) -> int:
        return self.texts.count("")

    @property
    def is_numeric(self) -> bool:
        """Whether nearly all values are numbers. A few may be text such as `error` or `>89`."""
        return bool(self.levels) and np.isfinite(self.numbers).sum() > 0.9 * (len(self.texts) - self.missing_count)

    @property
    def is_fractional(self) -> bool:
        return self.is_numeric and bool(np.nanmax(self.numbers % 1) > 0)

    @property
    def is_probability(self) -> bool:
        return self.is_fractional and bool(np.nanmin(self.numbers) >= 0 and np.nanmax(self.numbers) <= 1)

    @property
    def is_categorical(self) -> bool:
        return 2 <= len(self.levels) <= min(MAX_LEVEL_COUNT, len(self.texts) // 3) and not self.is_fractional

    @property
    def is_identifier(self) -> bool:
        return not (self.missing_count or self.is_fractional or self.is_categorical) and len(self.levels) > 1

    @property
    def has_repeated_values(self) -> bool:
        return 1 < len(self.levels) < len(self.texts) - self.missing_count

    @property
    def has_identifier_name(self) -> bool:
        """True for `patient` or `anon_exam_id`, and False for `patient_weight`, `exam_date` or `site_id`."""
        nouns = self.words & (_SUBJECT_WORDS | _IDENTIFIER_WORDS)
        is_key = self.words == nouns or bool(self.words & _KEY_WORDS)
        return bool(nouns) and is_key and not self.words & (_SUBGROUP_WORDS | _OUTPUT_WORDS)

    def list_non_numeric_values(self) -> list[str]:
        values = {text for text, number in zip(self.texts, self.numbers, strict=True) if text and np.isnan(number)}
        return sorted(values)[:MAX_LEVEL_COUNT]


@dataclass(frozen=True)
class TableProfile:
    row_count: int
    identifier: ColumnProfile | None
    cluster: ColumnProfile | None
    reference: ColumnProfile
    outputs: Sequence[ColumnProfile]
    subgroups: Sequence[ColumnProfile]
    age: ColumnProfile | None
    unused: Sequence[ColumnProfile]
    missing_spellings: Sequence[str]

    @property
    def cluster_candidates(self) -> list[str]:
        """The unused columns whose values repeat as a subject's identifier would, whatever their names."""
        return [column.name for column in self.unused if column.has_repeated_values and not column.is_fractional]

    @property
    def age_cuts(self) -> list[int]:
        """The tertiles of the age column, rounded to five years."""
        tertiles: list[float] = np.nanquantile(self.age.numbers, [1 / 3, 2 / 3]).tolist() if self.age else []
        return sorted({5 * round(tertile / 5) for tertile in tertiles})

    @property
    def icc(self) -> float | None:
        """The ICC of the first output's ranks within subjects, after centring each reference class, floored at 0.

        It is the one-way estimate (MSB - MSW) / (MSB + (m₀ - 1) MSW), with m₀ = (N - Σm² / N) / (k - 1).
        """
        if not (self.cluster and self.outputs[0].is_numeric):
            return None
        present = np.isfinite(self.outputs[0].numbers)
        scores = self.outputs[0].numbers[present]
        ranks = np.searchsorted(np.sort(scores), scores).astype(float)
        class_codes, subjects = (
            np.unique(np.array(column.texts)[present], return_inverse=True)[1]
            for column in (self.reference, self.cluster)
        )
        residuals = ranks - (np.bincount(class_codes, ranks) / np.bincount(class_codes))[class_codes]
        sizes = np.bincount(subjects)
        row_count, subject_count = len(residuals), len(sizes)
        if not (1 < subject_count < row_count and residuals.any()):
            return None
        means = np.bincount(subjects, residuals) / sizes
        between = sizes @ means**2 / (subject_count - 1)
        within = np.sum((residuals - means[subjects]) ** 2) / (row_count - subject_count)
        mean_size = (row_count - sizes @ sizes / row_count) / (subject_count - 1)
        return min(max(float((between - within) / (between + (mean_size - 1) * within)), 0.0), 0.99)


def build_table_profile(file: DataFile) -> TableProfile:
    """Return the likely role of each column of `file`. Raise `DataError` if it has no likely reference or output."""
    columns = read_sheet(file, ()).build_columns("data")
    missing_spellings: set[str] = set()
    remaining = [_build_column_profile(name, column, missing_spellings) for name, column in columns.items()]
    row_count = len(remaining[0].texts)

    def take_best(candidates: list[ColumnProfile], words: set[str]) -> ColumnProfile | None:
        """Remove and return the first candidate with one of `words` in its name, or else the first."""
        best = max(candidates, key=lambda column: bool(column.words & words), default=None)
        remaining[:] = [column for column in remaining if column is not best]
        return best

    repeated = [column for column in remaining if column.has_identifier_name and column.has_repeated_values]
    repeated = [column for column in repeated if column.words & _SUBJECT_WORDS or not column.is_categorical]
    # The coarsest grouping holds the dependence: patients, not their examinations.
    cluster = take_best(sorted(repeated, key=lambda column: len(column.levels)), _SUBJECT_WORDS)
    identifiers = [column for column in remaining if column.is_identifier and not column.words & _OUTPUT_WORDS]
    identifier = take_best([column for column in identifiers if len(column.levels) == row_count], _IDENTIFIER_WORDS)
    labels = [column for column in remaining if column.is_categorical and not column.words & _OUTPUT_WORDS]
    labels = [column for column in labels if not column.words & _SUBGROUP_WORDS]
    labels.sort(key=lambda column: (not set(column.levels) <= {"0", "1"}, len(column.levels)))
    reference = take_best(labels, _REFERENCE_WORDS)
    if not (reference and reference.words & _REFERENCE_WORDS):
        _validate_reference_level_count(file, remaining)
    outputs = _find_outputs(remaining)
    if not (reference and outputs):
        role = "model output, such as `score`" if reference else f"reference with 2 to {MAX_LEVEL_COUNT} labels"
        raise DataError(
            f"{file.path}: No column looks like a {role}. The columns are {', '.join(columns)}. "
            "Rename one, or for another kind of outcome start from `planlock init DIR --template NAME`."
        )
    remaining[:] = [column for column in remaining if not any(column is output for output in outputs)]
    age = take_best([column for column in remaining if "age" in column.words and column.is_numeric], set())
    subgroups = [column for column in remaining if column.is_categorical]
    subgroups = [column for column in subgroups if column.words & _SUBGROUP_WORDS or not column.words & _OUTPUT_WORDS]
    unused = [column for column in remaining if not any(column is subgroup for subgroup in subgroups)]
    return TableProfile(
        row_count, identifier, cluster, reference, outputs, subgroups, age, unused, sorted(missing_spellings)
    )


def _validate_reference_level_count(file: DataFile, columns: Sequence[ColumnProfile]) -> None:
    """Raise `DataError` if a column that is named as the reference has more than `MAX_LEVEL_COUNT` values."""
    for column in columns:
        is_key_or_output = column.words & (_KEY_WORDS | _OUTPUT_WORDS)
        if column.words & _TRUTH_WORDS and not is_key_or_output and len(column.levels) > MAX_LEVEL_COUNT:
            raise DataError(
                f"{file.path}: Column {quote_for_message(column.name)} looks like the reference and has "
                f"{len(column.levels):,} values, but a draft takes at most {MAX_LEVEL_COUNT}. For measurements, start "
                "from `planlock init DIR --template method-comparison`. For classes, see docs/classes-and-ranking.md."
            )


def _find_outputs(columns: Sequence[ColumnProfile]) -> list[ColumnProfile]:
    """Return the named scores and the probabilities, or else the named labels, or else the non-integer columns."""
    columns = [column for column in columns if not column.words & _SUBGROUP_WORDS]
    named = [column for column in columns if column.words & _OUTPUT_WORDS]
    scores = [column for column in named if column.is_numeric and not column.is_categorical]
    probabilities = [column for column in columns if column.is_probability and not column.words & _OUTPUT_WORDS]
    labels = [column for column in named if column.is_categorical]
    return scores + probabilities or labels or [column for column in columns if column.is_fractional]


def _build_column_profile(name: str, column: Column, missing_spellings: set[str]) -> ColumnProfile:
    """Return the profile of `column`, and add its spellings of a missing value to `missing_spellings`."""
    texts = [text or "" for text in column.cells.to_pylist()]
    spelling_by_label: dict[str, str] = {}
    for text, _ in Counter(filter(None, texts)).most_common():
        spelling_by_label.setdefault(normalize_label(text), text)
    missing = {label: spelling_by_label.pop(label) for label in _MISSING_SPELLINGS & spelling_by_label.keys()}
    missing_spellings.update(
        spelling for label, spelling in missing.items() if label not in map(normalize_label, missing_spellings)
    )
    if missing:
        texts = ["" if normalize_label(text) in missing else text for text in texts]
    return ColumnProfile(name, texts, column.numbers.values, sorted(spelling_by_label.values()))
