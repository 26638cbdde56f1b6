"""The errors that users see, each with its exit status."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import ClassVar, Self


@dataclass(frozen=True)
class Problem:
    """One error in a user's file: its location, a message, and a hint on how to correct it (`remedy`)."""

    file: str
    line: int | None
    key: str
    message: str
    remedy: str

    def __str__(self) -> str:
        location = f"{self.file}, line {self.line}" if self.line else self.file
        return ": ".join(filter(None, [location, self.key, f"{self.message} {self.remedy}"]))


def _format_repeats(problems: Sequence[Problem]) -> str:
    """Return the first of `problems`, which differ only in their lines, followed by the other lines."""
    other_lines = [str(problem.line) for problem in problems[1:] if problem.line]
    if not other_lines:
        return str(problems[0])
    return f"{problems[0]} The same in line{'s' if len(other_lines) > 1 else ''} {', '.join(other_lines)}."


class PlanlockError(Exception):
    """An error whose message says what is wrong and how to correct it. The CLI exits with `exit_status`."""

    exit_status: ClassVar[int]
    problems: Sequence[Problem] = ()

    @classmethod
    def from_problems(cls, problems: Sequence[Problem], omitted_count: int = 0) -> Self:
        """Build an error with one line for each distinct problem, and a count of those that are not listed."""
        repeats: dict[Problem, list[Problem]] = {}
        for problem in problems:
            repeats.setdefault(replace(problem, line=None), []).append(problem)
        lines = [_format_repeats(group) for group in repeats.values()]
        if omitted_count:
            lines.append(f"There are {omitted_count:,} more problems." if omitted_count > 1 else "There is 1 more.")
        error = cls("\n".join(lines))
        error.problems = problems
        return error


class UsageError(PlanlockError):
    """An argument or option is invalid, or the environment lacks something that the command needs."""

    exit_status = 2


class ProtocolError(PlanlockError):
    """The protocol is not a valid plan."""

    exit_status = 2


class LockError(PlanlockError):
    """There is no lock, the plan or the lock has changed, or the data are not those bound to the plan."""

    exit_status = 3


class DataError(PlanlockError):
    """The data cannot be read as the plan declares them."""

    exit_status = 4


def suggest_choice(word: str, choices: Iterable[str]) -> str:
    """Return a hint for a `word` that is not among `choices`: the closest choice, or all of them."""
    choice_list = list(choices)
    matches = get_close_matches(word.lower(), choice_list, n=1, cutoff=0.7)
    return f"Did you mean `{matches[0]}`?" if matches else f"Choose from: {', '.join(choice_list)}."


def build_missing_extra_error(feature: str, extra: str) -> UsageError:
    return UsageError(f'{feature} needs an extra. In the planlock directory, run: pip install ".[{extra}]"')
