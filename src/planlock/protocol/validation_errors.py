"""Convert pydantic's validation errors to messages for the author of a protocol."""

import re
from collections.abc import Iterator
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from planlock.errors import Problem, suggest_choice
from planlock.protocol.plan import Plan
from planlock.protocol.section import Section
from planlock.protocol.source import KeyPath, ProtocolSource
from planlock.protocol.wording import format_list
from planlock.text import quote_for_message

_EXPECTED_VALUES = {
    "dict_type": "keys with values, such as `{key: value}`",
    "model_type": "keys with values, such as `{key: value}`",
    "tuple_type": "a list, such as `[a, b]`",
    "string_type": "one piece of text; quote it if it holds a colon or brackets",
    "string_too_short": "a value, or remove the key",
    "string_pattern_mismatch": "the 64 hexadecimal digits of a SHA-256 digest",
    "too_short": "at least one entry",
    "float_parsing": "a number, such as 0.85",
    "float_type": "a number, such as 0.85",
    "int_parsing": "a whole number",
    "int_type": "a whole number",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
}


def _iter_union_members(annotation: Any) -> Iterator[Any]:
    if get_origin(annotation) in (Annotated, Union, UnionType):
        for argument in get_args(annotation):
            yield from _iter_union_members(argument)
    else:
        yield annotation


def _get_fields(kind: Any) -> dict[str, FieldInfo]:
    is_section = isinstance(kind, type) and issubclass(kind, Section)
    return {field.alias or name: field for name, field in kind.model_fields.items()} if is_section else {}


def _get_child_type(kind: Any, part: str | int) -> Any:
    if get_origin(kind) in (dict, tuple):
        return get_args(kind)[1 if get_origin(kind) is dict else 0]
    field = _get_fields(kind).get(str(part))
    return field.annotation if field else None


def _get_sibling_fields(path: KeyPath) -> dict[str, FieldInfo]:
    """Return the fields, by key, of the section that contains `path`."""
    section_types: list[Any] = [Plan]
    for part in path[:-1]:
        section_types = [inner for kind in section_types for inner in _iter_union_members(_get_child_type(kind, part))]
    return {key: field for kind in section_types for key, field in _get_fields(kind).items()}


def _get_unknown_key_hint(path: KeyPath) -> str:
    """Name the subsection that has the key at `path`, or else the closest key at its own level."""
    key, sibling_fields = str(path[-1]), _get_sibling_fields(path)
    parent_keys = [f"`{name}`" for name in sibling_fields if key in _get_sibling_fields((*path[:-1], name, key))]
    return f"It belongs under {format_list(parent_keys, 'or')}." if parent_keys else suggest_choice(key, sibling_fields)


def get_key_path(error: ErrorDetails) -> KeyPath:
    """Return the location of `error`, without pydantic's markers for a union member or a mapping key."""
    return tuple(part for part in error["loc"] if not re.fullmatch(r"<[a-z_]+>|\[key\]", str(part)))


def _describe_input(value: object) -> str:
    if not isinstance(value, str):
        return "This value"
    return quote_for_message(value) if value else "An empty value"


def convert_validation_error(error: ErrorDetails, source: ProtocolSource) -> Problem:
    path, given = get_key_path(error), error["input"]
    value = _describe_input(given)
    match error["type"]:
        case "extra_forbidden" if path in source.valueless_keys:
            hint = "Put quotes around text that holds a comma, brackets around a list, and a space after each colon."
            return source.create_problem(path, "This is read as a key without a value.", hint)
        case "extra_forbidden":
            return source.create_problem(path, "This key is not known.", _get_unknown_key_hint(path))
        case "missing":
            field = _get_sibling_fields(path).get(str(path[-1]))
            return source.create_problem(path, "This key is missing.", f"Add it. {(field and field.description) or ''}")
        case "literal_error":
            choices = error["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
            return source.create_problem(path, f"{value} is not allowed here.", suggest_choice(str(given), choices))
        case "value_error":
            message, _, hint = str(error["ctx"]["error"]).partition(". ")
            return source.create_problem(path, f"{message}.", hint)
        case kind if kind in _EXPECTED_VALUES:
            return source.create_problem(path, f"{value} does not fit here.", f"Write {_EXPECTED_VALUES[kind]}.")
    return source.create_problem(path, f"{value} does not fit here.", f"{error['msg'].replace('Input', 'It', 1)}.")
