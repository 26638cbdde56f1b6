"""Split the text of a numeric table cell into its numbers, for the columns of a CSV file."""

import re

COMPONENT_NAMES = ("relation", "value", "lower", "upper", "n", "N", "percent", "SD", "unit")

_NUMBER = r"[−-]?(?:\d+(?:,\d{3})*(?:\.\d+)?|∞)"
_UNIT = r"(?P<unit>%| pp| per [\d,]+)?"
_INTERVAL = rf"(?P<lower>{_NUMBER}) to (?P<upper>{_NUMBER})"
_FRACTION = r"(?P<n>[\d,]+)/(?P<N>[\d,]+)"
_VALUE = rf"(?P<value>{_NUMBER}){_UNIT}"
_PATTERNS = (
    rf"(?:(?P<relation>[<>≤≥±]) ?)?{_VALUE}",
    _INTERVAL + _UNIT,
    _FRACTION,
    rf"{_VALUE} \({_INTERVAL}\)",
    rf"{_VALUE} \({_FRACTION}\)",
    rf"(?P<n>[\d,]+) \((?P<percent>{_NUMBER})%\)",
    rf"{_VALUE} \((?P<SD>{_NUMBER})\)",
)
_FOOTNOTE_MARKS = re.compile(r"( \[[a-z]+\])+$")


def parse_numbers(text: str) -> dict[str, str]:
    """Return the components of a cell such as "86.3% (44/51)" by name, or nothing if it has no known form.

    Numbers keep their printed digits. An infinite limit is omitted.
    """
    text = _FOOTNOTE_MARKS.sub("", text.replace("\u00a0", " "))
    for pattern in _PATTERNS:
        if match := re.fullmatch(pattern, text):
            components = {name: part for name, part in match.groupdict().items() if part and "∞" not in part}
            return {name: part.strip().replace("−", "-").replace(",", "") for name, part in components.items()}
    return {}
