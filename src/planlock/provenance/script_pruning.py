"""Remove from verify.R the definitions that a study does not use, so that a reviewer has less to read.

It relies on the layout of templates/verify/: a top-level statement starts in the first column, after its comment.
"""

import re
from collections.abc import Collection

_STATEMENT = re.compile(r"(?:^#.*\n)*(?:^[^\s#].*\n(?:\n*^[ })].*\n)*)?\n*", re.MULTILINE)
_COMMENT = re.compile(r"^ *#.*\n", re.MULTILINE)
_ASSIGNMENT = re.compile(r"(\w+) <- ")
_REGISTRATION = re.compile(r'define_\w+\(("\w+")|for \(method in c\(([^)]*)\)')
# An identifier, or the name of a metric or method, which keeps its quotation marks.
_SYMBOL = re.compile(r'"\w+"|\w+')
_EMPTY_SECTION = re.compile(r"^# ---- .*\n(?:#.*\n)*\n+(?=# ---- )", re.MULTILINE)


def prune_script(script: str, unused_names: Collection[str]) -> str:
    """Return `script` without the registrations of the metrics and methods `unused_names`, unless other code names
    them, and without the assignments that no remaining code refers to.
    """
    statements = _STATEMENT.findall(script)
    codes = [re.sub(r"METRICS\$(\w+)", r'"\1"', _COMMENT.sub("", statement)) for statement in statements]
    unused_symbols = {f'"{name}"' for name in unused_names}
    pending = {index: _list_defined_symbols(code, unused_symbols) for index, code in enumerate(codes)}
    referenced: set[str] = set()
    while reached := [index for index, symbols in pending.items() if not symbols or symbols & referenced]:
        for index in reached:
            referenced.update(_SYMBOL.findall(codes[index]))
            del pending[index]
    kept_text = "".join(statement for index, statement in enumerate(statements) if index not in pending)
    return _EMPTY_SECTION.sub("", re.sub(r"(?<!\n)\n(?=# ---- )", "\n\n\n", kept_text))


def _list_defined_symbols(code: str, unused_symbols: set[str]) -> set[str]:
    """Return the symbols of which one must be referred to for the statement `code` to stay, or none if it must."""
    if assignment := _ASSIGNMENT.match(code):
        return {assignment[1]}
    if registration := _REGISTRATION.match(code):
        symbols = set(_SYMBOL.findall(registration[1] or registration[2]))
        return symbols if symbols <= unused_symbols else set()
    return set()
