"""Find text values that YAML truncates, splits, joins or unescapes although they may be meant literally."""

import re
from collections.abc import Iterator
from copy import deepcopy
from functools import reduce
from operator import getitem

import yaml
from pydantic import ValidationError

from planlock.errors import Problem
from planlock.protocol.plan import Plan
from planlock.protocol.source import KeyPath, ProtocolSource, get_typed_value
from planlock.protocol.validation_errors import get_key_path
from planlock.text import quote_for_message

_COMMENT = re.compile(r"(?P<gap> +|\n +)#(?P<text>[^\n\0]*)")
_LOWERCASE_IDENTIFIER = re.compile(r"[a-z0-9_./-]+")
# The escapes that give white space. `ProtocolSource` rejects those that give other control characters.
_WHITESPACE_ESCAPE = re.compile(r"(?<!\\)\\[tnNLP_]")


def find_ambiguous_text(source: ProtocolSource, plan: Plan) -> Iterator[Problem]:
    """Yield an error for each ambiguous text value in `source`, whose typed form is `plan`."""
    yield from _find_truncated_values(source)
    for path, node in source.scalars.items():
        value = get_typed_value(plan, path)
        is_list_of_one = isinstance(value, tuple) and len(value) == 1 and isinstance(value[0], str)
        if not (isinstance(value, str) or is_list_of_one):
            continue
        if node.style == '"':
            yield from _check_quoted_text(source, path, node)
        elif not node.style and (is_list_of_one or isinstance(path[-1], int)):
            yield from _check_list_value(source, path, node, has_brackets=not is_list_of_one)


def _is_probable_text(value: str, gap: str, comment: str) -> bool:
    """Return whether `#` and `comment`, which follow `value` after the white space `gap`, read as part of `value`."""
    if gap != " ":
        # An aligned comment is deliberate, unless it is a number such as `#4` that continues a phrase.
        return " " in value and comment[:1].isdigit()
    words = comment.split()
    if not words or words[0] == "of":  # `Patient #`, `Total # of lesions`
        return True
    has_digit = any(character.isdigit() for character in words[0])
    if not comment.startswith(" "):  # `Ward #B`, but not `case #comment`
        return " " in value or has_digit or len(words[0]) == 1 or not words[0].islower()
    if has_digit:  # `IRB # 2024-117`, but not `rating # 0 to 100` or `patient # 2 eyes each`
        is_sentence = len(words) > 2 or words[0].startswith(("0-", "0–", "0.."))
        return not (is_sentence and _LOWERCASE_IDENTIFIER.fullmatch(value))
    starts_sentence = words[0] in ("a", "A", "I") and len(words) > 1
    return len(words[0]) == 1 and words[0].isalpha() and not starts_sentence  # `Trial # B`


def _find_truncated_values(source: ProtocolSource) -> Iterator[Problem]:
    """Report a comment that reads as part of its value, if the key also accepts the value with the comment."""
    comments: dict[KeyPath, str] = {}
    full_values = deepcopy(source.values)
    for path, node in source.scalars.items():
        match = _COMMENT.match(node.end_mark.buffer or "", node.end_mark.index)
        if match and not node.style and _is_probable_text(node.value, match["gap"], match["text"]):
            comments[path] = f"#{match['text'].rstrip()}"
            reduce(getitem, path[:-1], full_values)[path[-1]] = f"{node.value} {comments[path]}"
    if not comments:
        return
    try:
        Plan.model_validate(full_values)
    except ValidationError as validation_error:
        # A number or a choice word cannot contain `#`, so what follows it is a comment.
        for error in validation_error.errors():
            path = get_key_path(error)
            comments.pop(path, None)
            if path[-1:] == (0,):  # A list of one value that is written without brackets.
                comments.pop(path[:-1], None)
    for path, comment in comments.items():
        value = quote_for_message(source.scalars[path].value)
        message = f"{quote_for_message(comment)} would be dropped as a comment, which leaves {value}."
        hint = "Put quotes around the whole value or, if this is a comment, around the value alone."
        yield source.create_problem(path, message, hint)


def _get_source_text(node: yaml.Node) -> str:
    return (node.start_mark.buffer or "")[node.start_mark.index : node.end_mark.index]


def _check_quoted_text(source: ProtocolSource, path: KeyPath, node: yaml.ScalarNode) -> Iterator[Problem]:
    source_text = _get_source_text(node)
    if source_text.startswith('"'):
        escape = _WHITESPACE_ESCAPE.search(source_text)
        # In a sentence, an escape is probably deliberate. In a path or a label, it is a literal backslash.
        if escape and " " not in source_text:
            message = f"Inside double quotes, `{escape[0]}` in {quote_for_message(source_text)} becomes white space."
            yield source.create_problem(path, message, "Use single quotes, or write paths with /.")
    elif re.match(r"[“„«][^“„«”»]*[^\s“„«”»][”“»]\s.*[“„«]|‘[^‘’]*’\s.*‘", source_text):
        message = f"{quote_for_message(source_text)} would lose its first and last quotation marks."
        yield source.create_problem(path, message, "Put straight single quotes around the whole value.")


def _check_list_value(
    source: ProtocolSource, path: KeyPath, node: yaml.ScalarNode, *, has_brackets: bool
) -> Iterator[Problem]:
    value = quote_for_message(node.value)
    if re.search(r"\n\s*-", _get_source_text(node)):
        hint = "Start each entry with `- `, at the same indentation."
        yield source.create_problem(path, f"Several lines are read as the one value {value}.", hint)
    elif not has_brackets and "," in node.value:
        hint = "Put brackets around a list, or quotes around one value."
        yield source.create_problem(path, f"{value} could be one value or several.", hint)
    elif re.fullmatch("00+", node.value) and _follows_digit_and_comma(node):
        hint = "Put quotes around a value that holds a comma, or a space after the comma."
        yield source.create_problem(path, f"{value} could be the end of the previous value.", hint)


def _follows_digit_and_comma(node: yaml.Node) -> bool:
    start = node.start_mark.index
    return bool(re.fullmatch("[0-9],", (node.start_mark.buffer or "")[start - 2 : start]))
