"""A protocol file as plain text values, with the line of each key."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

from planlock.errors import Problem, ProtocolError
from planlock.protocol.section import Section
from planlock.protocol.syntax import UnsupportedYamlError, compose_document
from planlock.text import decode_text

KeyPath = tuple[str | int, ...]

MAX_FILE_BYTES = 2**20


@dataclass
class ProtocolSource:
    """Every scalar stays text, because YAML's own typing reads `no` as false and `010` as 8."""

    file: str
    values: Any = None
    lines: dict[KeyPath, int] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    scalars: dict[KeyPath, yaml.ScalarNode] = field(default_factory=dict)
    unspaced_commas: dict[KeyPath, list[bool]] = field(default_factory=dict)
    """For each list, whether each of its commas stands between digits with no space, as a decimal comma would."""
    valueless_keys: set[KeyPath] = field(default_factory=set)
    """The keys in flow mappings that have no colon. Usually each is the rest of a value that a comma split."""

    def create_problem(self, path: KeyPath, message: str, hint: str) -> Problem:
        """Return an error at the line of `path`, or of the nearest enclosing key that the file contains."""
        line = next((self.lines[path[:end]] for end in range(len(path), 0, -1) if path[:end] in self.lines), 1)
        key = ".".join(str(part) if str(part).isprintable() else repr(part) for part in path)
        return Problem(self.file, line, key, message, hint)

    def convert_node(self, node: yaml.Node, path: KeyPath) -> Any:
        """Return `node` as dicts, lists and strings, and record the lines and errors under `path`."""
        if isinstance(node, yaml.MappingNode):
            return self._convert_mapping(node, path)
        if isinstance(node, yaml.SequenceNode):
            self.lines.update({(*path, index): item.start_mark.line + 1 for index, item in enumerate(node.value)})
            self.unspaced_commas[path] = [_is_split_number(*pair) for pair in pairwise(node.value)]
            return [self.convert_node(item, (*path, index)) for index, item in enumerate(node.value)]
        assert isinstance(node, yaml.ScalarNode)
        self.scalars[path] = node
        return self._convert_scalar(node, path)

    def _convert_scalar(self, node: yaml.Node, path: KeyPath) -> str:
        if re.search(r"[\0-\x08\x0b-\x1f\x7f\ud800-\udfff]", node.value):
            hint = "Inside double quotes a backslash starts a code. Use single quotes, or write paths with /."
            self.problems.append(self.create_problem(path, "This text holds a character that cannot be printed.", hint))
        return str(node.value).encode(errors="replace").decode()

    def _convert_mapping(self, node: yaml.MappingNode, path: KeyPath) -> dict[str, Any]:
        mapping = {}
        for key_node, value in _list_mapping_entries(node):
            if not isinstance(key_node, yaml.ScalarNode):
                raise UnsupportedYamlError(key_node.start_mark, "A key must be a name.", "Check the brackets.")
            key = self._convert_scalar(key_node, path).strip()
            earlier_line = self.lines.get((*path, key))
            self.lines[*path, key] = key_node.start_mark.line + 1
            if key in mapping:
                message = f"The key is already given on line {earlier_line}."
                self.problems.append(self.create_problem((*path, key), message, "Keep one of the two."))
            if _is_plain(value, "~|null"):
                hint = "Remove the key, or put the word in quotes."
                self.problems.append(self.create_problem((*path, key), f"`{value.value}` may mean no value.", hint))
            if node.flow_style and _is_plain(value, ""):
                self.valueless_keys.add((*path, key))
            mapping[key] = self.convert_node(value, (*path, key))
        return mapping


def _is_plain(node: yaml.Node, pattern: str) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style and bool(re.fullmatch(pattern, node.value))


def _is_split_number(left: yaml.Node, right: yaml.Node) -> bool:
    adjacent = right.start_mark.index == left.end_mark.index + 1
    return adjacent and _is_plain(left, r"[-+−–]?[0-9][0-9,]*") and _is_plain(right, r"[0-9]+([eE][-+]?[0-9]+| ?%)?")


def _list_mapping_entries(node: yaml.MappingNode) -> list[tuple[yaml.Node, yaml.Node]]:
    """YAML reads `{goal: 0,05}` as `goal: 0` and a key `05` without a value. This rejoins such numbers."""
    entries: list[tuple[yaml.Node, yaml.Node]] = []
    for key, value in node.value:
        if entries and node.flow_style and _is_plain(value, "") and _is_split_number(entries[-1][1], key):
            number = entries[-1][1]
            number.value, number.end_mark = f"{number.value},{key.value}", key.end_mark
        else:
            entries.append((key, value))
    return entries


def get_typed_value(section: object, path: KeyPath) -> object:
    """Return the value at `path` in the validated `section`, or None if there is none."""
    value = section
    for key in path:
        if isinstance(value, dict):
            value = value.get(key)
        elif isinstance(value, tuple):
            value = value[key] if isinstance(key, int) and key < len(value) else None
        elif isinstance(value, Section):
            fields = type(value).model_fields
            value = {fields[name].alias or name: field_value for name, field_value in value}.get(str(key))
        else:
            return None
    return value


def read_source(path: Path) -> ProtocolSource:
    """Parse the YAML file `path`. Raise `ProtocolError` if it cannot be read or has a syntax error."""
    source, text = ProtocolSource(str(path)), _read_text(path)
    try:
        root = compose_document(text)
        source.values = source.convert_node(root, ()) if root else {}
    except UnsupportedYamlError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        problem = Problem(source.file, line, "", str(error.problem), str(error.note))
        raise ProtocolError.from_problems([problem]) from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:  # An escape such as \U99999999 is a ValueError.
        raise ProtocolError.from_problems([_convert_syntax_error(source.file, text, error)]) from error
    return source


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise ProtocolError(f"{path}: The file cannot be read ({error.strerror}). Check the path.") from error
    if len(content) > MAX_FILE_BYTES:
        raise ProtocolError(
            f"{path}: It has more than {MAX_FILE_BYTES:,} bytes, which is the limit. Is it the protocol?"
        )
    if (decoded := decode_text(content)) is None:
        raise ProtocolError(f"{path}: This is not plain text. Save it as a text file in UTF-8.")
    return decoded[0]


def _convert_syntax_error(file: str, text: str, error: Exception) -> Problem:
    if isinstance(error, yaml.reader.ReaderError):
        line = text.count("\n", 0, text.find(chr(error.character))) + 1
        return Problem(file, line, "", f"The character U+{error.character:04X} cannot be printed.", "Delete it.")
    mark, context_mark = getattr(error, "problem_mark", None), getattr(error, "context_mark", None)
    context = ""
    if mark and context_mark and context_mark.line < mark.line:
        context = f", in what starts on line {context_mark.line + 1}"
    message = f"This is not valid YAML: {getattr(error, 'problem', error)}{context}."
    hint = "Check the indentation and brackets. Put single quotes around text with a colon or a leading symbol."
    return Problem(file, mark and mark.line + 1, "", message, hint)
