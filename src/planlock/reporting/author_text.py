"""The author's text and its location in the report. It is outside the lock, so a correction is no amendment."""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from planlock.errors import Problem, ProtocolError, suggest_choice
from planlock.protocol.plan import Plan
from planlock.protocol.source import read_source
from planlock.resources import load_yaml_resource
lazy from planlock.document.blocks import Block, Fact, Facts, Paragraph, split_paragraphs
lazy from planlock.narrative import outline
lazy from planlock.narrative.prose import PROSE_DIRECTORY
lazy from planlock.reporting.checklists import get_topics

AUTHOR_TEXT_FILE = "author-text.yaml"
"""The file's name in an output directory."""
EMPTY_AUTHOR_TEXT = b"""\
# Your text for the report, such as `funding: None.` `planlock check --checklist` lists the keys.
# After editing this file, run `planlock report` on this directory.
"""
# The groups of author_text.yaml that are not subsections.
_TITLE_BLOCK, _SYNOPSIS = "title-block", "synopsis"


def get_author_text_path(protocol: Path) -> Path:
    return protocol.with_suffix(".text.yaml")


def get_author_text_anchor(key: str) -> str:
    return f"statement-{key}"


@cache
def _load_headings() -> dict[str, dict[str, str]]:
    """Return the run-in heading of each key, grouped by subsection id."""
    return dict(load_yaml_resource(PROSE_DIRECTORY / "author_text.yaml"))


def _list_located_keys() -> list[str]:
    return [key for headings in _load_headings().values() for key in headings]


def read_author_text(path: Path) -> dict[str, str]:
    """Return the non-empty texts in `path`, by key. The file need not exist."""
    if not path.exists():
        return {}
    source = read_source(path)
    if not isinstance(source.values, dict):
        hint = "Write lines such as `funding: None.`; `planlock check --checklist` lists the keys."
        raise ProtocolError.from_problems([Problem(source.file, 1, "", "The author’s text has no keys.", hint)])
    known_keys, problems = list(dict.fromkeys([*_list_located_keys(), *get_topics()])), list(source.problems)
    for key, value in source.values.items():
        if key not in known_keys:
            message = f"`{key}` is not a key of the author’s text."
            problems.append(source.create_problem((key,), message, suggest_choice(key, known_keys)))
        elif not isinstance(value, str | None):
            problems.append(source.create_problem((key,), "The value is not plain text.", "Put `|` after the colon."))
    if problems:
        raise ProtocolError.from_problems(problems)
    return {key: value.strip() for key, value in source.values.items() if value and value.strip()}


def _build_paragraphs(headings: Mapping[str, str], text: Mapping[str, str]) -> Iterator[Paragraph]:
    for key, heading in headings.items():
        if key in text:
            yield from split_paragraphs(text[key], f"{heading}.", get_author_text_anchor(key))


def build_title_block(text: Mapping[str, str]) -> Iterator[Facts]:
    headings = _load_headings()[_TITLE_BLOCK]
    if facts := [Fact(label, text[key], get_author_text_anchor(key)) for key, label in headings.items() if key in text]:
        yield Facts(facts)


def build_abstract(text: Mapping[str, str]) -> Iterator[Paragraph]:
    return _build_paragraphs(_load_headings()[_SYNOPSIS], text)


def build_author_content(plan: Plan, text: Mapping[str, str]) -> list[tuple[outline.Subsection, Block]]:
    """Return each paragraph of `text` with its subsection. A key without a location goes under other information."""
    located_keys = _list_located_keys()
    groups = [
        (outline.get_subsection(subsection_id), headings)
        for subsection_id, headings in _load_headings().items()
        if subsection_id not in (_TITLE_BLOCK, _SYNOPSIS)
    ]
    other_topics = {key: topic for key, topic in get_topics(plan).items() if key not in located_keys}
    groups.append((outline.OTHER_INFORMATION, other_topics))
    return [(subsection, block) for subsection, headings in groups for block in _build_paragraphs(headings, text)]
