"""Matching cell texts to the plan's labels."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from planlock.protocol.scalars import normalize_label

MISSING = -1
UNLISTED = -2

# As spreadsheets save them in English, German, French, Spanish, Italian, Portuguese and Dutch.
_TRUE_TEXTS = ("true", "wahr", "vrai", "verdadero", "vero", "verdadeiro", "waar")
_FALSE_TEXTS = ("false", "falsch", "faux", "falso", "onwaar")
_TRUTH_VALUES = dict.fromkeys(_TRUE_TEXTS, Decimal(1)) | dict.fromkeys(_FALSE_TEXTS, Decimal(0))
# A leading zero marks a code, not a number: `007` is not `7`.
_NUMBER = re.compile(r"[+-]?(0|[1-9][0-9]*)(\.[0-9]+)?(e[+-]?[0-9]{1,3})?")


def parse_label_number(label: str) -> Decimal | None:
    key = normalize_label(label).replace(",", ".").replace("−", "-")
    return Decimal(key) if _NUMBER.fullmatch(key) else None


def parse_truth_or_number(label: str) -> Decimal | None:
    """As `parse_label_number`, with 1 for TRUE and 0 for FALSE."""
    return _TRUTH_VALUES.get(normalize_label(label), parse_label_number(label))


def compute_label_codes(texts: Sequence[str], listed: Sequence[str], missing: Sequence[str]) -> list[int]:
    """Return, for each of a column's distinct `texts`, its index in `listed`, or `MISSING`, or `UNLISTED`.

    The closest spelling decides: the same text, then the same but for case and spacing, then the same number.
    """
    code_by_text = dict.fromkeys(("", *missing), MISSING) | {label: code for code, label in enumerate(listed)}
    code_by_key = {normalize_label(label): code for label, code in code_by_text.items()}
    # Among the grades 0, 1 and 2, TRUE could mean either of two.
    is_binary = {parse_label_number(label) for label in listed} <= {None, 0, 1}
    parse_number = parse_truth_or_number if is_binary else parse_label_number
    code_by_number: dict[Decimal | None, int] = {}
    for label, code in code_by_text.items():
        if (number := parse_number(label)) is not None:
            code_by_number[number] = code if code_by_number.get(number, MISSING) == MISSING else UNLISTED
    numbers = [parse_number(text) if code_by_number else None for text in texts]
    spelling_counts = Counter(numbers)

    def get_code(text: str, number: Decimal | None) -> int:
        if (code := code_by_text.get(text, code_by_key.get(normalize_label(text)))) is not None:
            return code
        code = code_by_number.get(number, UNLISTED)
        # Where a column holds both 1.1 and 1.10, they are versions or codes, and differ.
        if code >= 0 and number and spelling_counts[number] > 1 and number != int(number):
            return UNLISTED
        return code

    return list(map(get_code, texts, numbers, strict=True))
