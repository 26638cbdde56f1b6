"""The types of a protocol's values. YAML gives every scalar as text, and these say how to read it."""

import re
import unicodedata
from typing import Annotated

from pydantic import BeforeValidator, Field, StringConstraints


def _normalize_choice(value: object) -> object:
    """Normalize a choice word, such as `Non-inferiority` or `fixed sequence`, to lower case with underscores."""
    return re.sub(r"[- ]+", "_", normalize_label(value)) if isinstance(value, str) else value


def _wrap_in_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _normalize_number(value: object) -> object:
    """Normalize `0,05`, `5%` and a typographic minus. `find_ambiguous_numbers` rejects an ambiguous percentage."""
    if not isinstance(value, str):
        return value
    text = re.sub(r"^[−–]", "-", value.strip())
    if re.fullmatch(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}", text):
        plain, decimal = text.replace(",", ""), text.replace(",", ".")
        raise ValueError(f"`{text}` could have a decimal comma or a thousands mark. Write {plain} or {decimal}.")
    if percentage := re.fullmatch(r"([-+]?[0-9]*[.,]?[0-9]+)\s*%", text):
        text = f"{percentage[1]}e-2"
    return text.replace(",", ".") if re.fullmatch(r"[-+]?[0-9]+,[0-9]+([eE][-+]?[0-9]+)?", text) else text


def _normalize_integer(value: object) -> object:
    """Normalize `10,000`, `10.000`, `10 000` and `1e4`."""
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"[1-9][0-9]{0,2}([.,'’\s])[0-9]{3}(\1[0-9]{3})*", value):
        return re.sub(r"\D", "", value)
    if match := re.fullmatch(r"([0-9])[eE]\+?([0-9]{1,2})", value):
        return int(match[1]) * 10 ** int(match[2])
    return value


CASE_INSENSITIVE = BeforeValidator(_normalize_choice)
ONE_OR_MANY = BeforeValidator(_wrap_in_list)

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Values = Annotated[tuple[Text, ...], ONE_OR_MANY]
NonEmptyValues = Annotated[tuple[Text, ...], Field(min_length=1), ONE_OR_MANY]
Number = Annotated[float, BeforeValidator(_normalize_number)]
PositiveNumber = Annotated[Number, Field(gt=0)]
Proportion = Annotated[Number, Field(gt=0, lt=1)]
# JSON readers agree on integers only up to 2^53.
WholeNumber = Annotated[int, Field(ge=0, lt=2**53), BeforeValidator(_normalize_integer)]
Digest = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$"), CASE_INSENSITIVE]

TRUE_WORDS = frozenset({"yes", "y", "true", "checked", "ja", "oui", "si", "sim", "wahr", "vrai"})
FALSE_WORDS = frozenset({"no", "n", "false", "unchecked", "nein", "non", "nee", "nao", "falsch", "faux"})
_TYPOGRAPHY = str.maketrans("’‘–−", "''--", "\u200b\ufeff")


def normalize_label(text: str) -> str:
    """Return the comparison key of a header or a label: NFC, case-folded, with white space collapsed."""
    if not text.isascii():
        # macOS writes ö as two characters, and autocorrection curls apostrophes and lengthens hyphens.
        text = unicodedata.normalize("NFC", text).translate(_TYPOGRAPHY)
    return " ".join(text.split()).casefold()
